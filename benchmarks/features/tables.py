"""Generated tables of awkward shapes, with a target `y`, and the file formats that they are written in."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

import arff
import numpy as np
import pandas as pd
import scipy.io.arff
from sklearn.datasets import make_classification

from benchmarks.data_sets import mixed
from benchmarks.serving import generated


def wide(n_rows: int) -> pd.DataFrame:
    data = mixed(n_rows, 500)
    return data.X.assign(y=data.y).round(4)


def many_classes(n_rows: int) -> pd.DataFrame:
    X, y = make_classification(
        n_rows, 12, n_informative=8, n_classes=30, n_clusters_per_class=1, random_state=0
    )
    return pd.DataFrame(X.round(4)).add_prefix("x").assign(y=[f"class {number}" for number in y])


def many_levels(n_rows: int) -> pd.DataFrame:
    random = np.random.default_rng(0)
    codes = (5_000 * random.random((n_rows, 3)) ** 3).astype(int)
    frame = (
        pd.DataFrame(codes)
        .add_prefix("c")
        .map("level {}".format)
        .assign(x=random.normal(size=n_rows).round(4))
    )
    signal = random.normal(size=5_000)[codes].sum(axis=1) + np.sin(2 * frame.x)
    return frame.assign(y=(signal + random.normal(size=n_rows)).round(4))


def mostly_missing(n_rows: int) -> pd.DataFrame:
    data = mixed(n_rows, 30)
    return data.X.mask(np.random.default_rng(1).random(data.X.shape) < 0.8).assign(y=data.y).round(4)


SHAPES: dict[str, tuple[Callable[[int], pd.DataFrame], int]] = {  # and the rows at 1×
    "tall": (generated, 10_000),
    "wide": (wide, 300),
    "many classes": (many_classes, 400),
    "many levels": (many_levels, 5_000),
    "mostly missing": (mostly_missing, 3_000),
    "short": (generated, 500),
}


def _write_arff(frame: pd.DataFrame, path: Path) -> None:
    kinds = [(name, "REAL" if frame[name].dtype.kind == "f" else sorted(set(frame[name]))) for name in frame]
    path.write_text(arff.dumps({"relation": "table", "attributes": kinds, "data": frame.to_numpy().tolist()}))


class Format(NamedTuple):
    write: Callable[[pd.DataFrame, Path], object]
    read: Callable[[Path], object]  # the peer
    reader: str


_CSV = Format(partial(pd.DataFrame.to_csv, index=False), pd.read_csv, "`pandas.read_csv`")
FORMATS = {
    "csv": _CSV,
    "csv.gz": _CSV._replace(write=partial(_CSV.write, compression={"method": "gzip", "compresslevel": 1})),
    "parquet": Format(pd.DataFrame.to_parquet, pd.read_parquet, "`pandas.read_parquet`"),
    "json": Format(
        lambda frame, path: frame.to_json(path, orient="records"), pd.read_json, "`pandas.read_json`"
    ),
    "jsonl": Format(
        lambda frame, path: frame.to_json(path, orient="records", lines=True),
        partial(pd.read_json, lines=True),
        "`pandas.read_json`",
    ),
    "xlsx": Format(
        lambda frame, path: frame.to_excel(path, index=False),
        partial(pd.read_excel, engine="calamine"),
        "`pandas.read_excel`",
    ),
    "arff": Format(_write_arff, scipy.io.arff.loadarff, "SciPy's `loadarff`"),
}
