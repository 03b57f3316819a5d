"""A server, and the files, datasets and models that the features work on. Each is made when first needed."""

import io
import sys
from contextlib import redirect_stderr, redirect_stdout
from functools import cache
from pathlib import Path

import lightgbm
import pandas as pd

from benchmarks.features.tables import FORMATS, SHAPES
from benchmarks.serving import KEY
from ontonet import Model, TrainingOptions
from ontonet.fitting import fit_table
from ontonet.tables import Table
from ontonet_service.cli import run
from ontonet_service.client import Client


class Bench:
    def __init__(self, folder: Path, http) -> None:
        self.folder, self.http, self.client = folder, http, Client(str(http.base_url), KEY, trust_env=False)
        self.out = folder / "out"
        for name in ("frame", "file", "dataset", "model", "lightgbm"):
            setattr(self, name, cache(getattr(self, name)))

    def frame(self, shape: str, scale: int) -> pd.DataFrame:
        """The smaller table is the start of the larger."""
        make, n_rows = SHAPES[shape]
        return make(10 * n_rows) if scale == 10 else self.frame(shape, 10).head(scale * n_rows)

    def file(self, shape: str, scale: int, format: str = "csv") -> Path:
        path = self.folder / f"{shape} {scale}.{format}"
        FORMATS[format].write(self.frame(shape, scale), path)
        return path

    def dataset(self, shape: str, scale: int) -> str:
        return self.client.upload(self.file(shape, scale)).id

    def model(self, shape: str, **options) -> tuple[Model, Path, str]:
        """Fitted to the smaller table: the model, its file, and its address on the server."""
        table = Table.from_frame(self.frame(shape, 1))
        model = fit_table(table, "y", TrainingOptions(random_state=0, **options))
        address = self.client.upload_model(model).id
        model.save(path := self.folder / f"{address}.json")
        return model, path, f"/models/{address}"

    def lightgbm(self, shape: str):
        return fit_lightgbm(self.frame(shape, 1))

    def call(self, path: str, method: str = "GET", **request):
        return self.http.request(method, f"/api/v1{path}", **request).raise_for_status()

    def send(self, path: str, file: Path, **request):
        with file.open("rb") as content:
            return self.call(path, "POST", files={"file": content}, **request)

    def command(self, *arguments) -> None:
        """Runs in this process: `benchmarks.command_line` times the start of a new one."""
        with redirect_stdout(io.TextIOWrapper(io.BytesIO())), redirect_stderr(io.StringIO()) as messages:
            status = run([str(each) for each in arguments])
        if status:
            sys.exit(messages.getvalue())


def inputs_of(frame: pd.DataFrame) -> pd.DataFrame:
    inputs = frame.drop(columns="y")
    return inputs.astype(dict.fromkeys(inputs.select_dtypes(exclude="number"), "category"))


def fit_lightgbm(frame: pd.DataFrame):
    """Its defaults, 100 trees with no validation, on one thread as Ontonet's are."""
    kind = lightgbm.LGBMRegressor if frame.y.dtype.kind == "f" else lightgbm.LGBMClassifier
    return kind(n_jobs=1, verbose=-1).fit(inputs_of(frame), frame.y)
