"""Each feature at a scale of 1 or 10, as four pieces of work: its peer's, and ours through each interface."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice
from typing import NamedTuple, get_args

import pandas as pd

from benchmarks.features.bench import Bench, fit_lightgbm, inputs_of
from benchmarks.features.tables import FORMATS, SHAPES
from ontonet import TrainingOptions, compare, explain, load, transfer_functions
from ontonet.export import FORMATS as EXPORTS
from ontonet.fitting import fit_table
from ontonet.options import Strategy
from ontonet.tables import describe
from ontonet.tables.reading import read_table

AWKWARD = [shape for shape in SHAPES if shape != "short"]
EXPLAINED_ROWS, EXPORTED_NODES, LISTED_JOBS = 2, 30, 10  # at 1×
POOLS, FOLDS = ["tanh", "gaussian"], 3


class Ways(NamedTuple):
    peer: Callable[[], object]
    python: Callable[[], object]
    http: Callable[[], object]
    command: Callable[[], object]


class Case(NamedTuple):
    feature: str
    table: str
    peer: str
    ways: Callable[[Bench, int], Ways]


def cases() -> Iterator[Case]:
    def case(feature, shape, peer, ways, **settings) -> Case:
        return Case(feature, shape, peer, partial(ways, shape=shape, **settings))

    for format in FORMATS:
        for shape in {"csv": AWKWARD, "xlsx": ["short"]}.get(format, ["tall"]):
            yield case(f"read {format}", shape, FORMATS[format].reader, reading, format=format)
    for shape in AWKWARD:
        yield case("train", shape, "LightGBM", training)
    variants = {
        "effort": ["fast", "best"],
        "strategy": get_args(Strategy),
        "pool": dict.fromkeys(function.family for function in transfer_functions().values()),
    }
    for option, values in variants.items():
        for value in values:
            yield case(f"train, {option} {value}", "short", "LightGBM", training, **{option: value})
    yield case("compare", "short", f"LightGBM, {len(POOLS) * FOLDS + 1} times", comparing)
    for shape in AWKWARD:
        yield case("predict", shape, "pandas and LightGBM", predicting)
    for shape in ("tall", "many classes"):
        yield case("evaluate", shape, "read and predict", evaluating)
    for shape in AWKWARD:
        yield case("describe", shape, "read and predict", describing)
    for shape in ("tall", "wide"):
        yield case("partial dependence", shape, "read and predict", depending)
    for shape in AWKWARD:
        yield case("explain rows", shape, "LightGBM's SHAP", explaining)
    pairs = [(format, "short") for format in EXPORTS]
    for format, shape in [*pairs, ("c", "wide"), ("onnx", "many classes"), ("sql", "many levels")]:
        yield case(f"export {format}", shape, "load and save", exporting, format=format)
    yield Case("list jobs", "", "`/healthz`", listing)


def reading(bench: Bench, scale: int, shape: str, format: str) -> Ways:
    file = bench.file(shape, scale, format)
    return Ways(
        lambda: FORMATS[format].read(file),
        lambda: describe(read_table(file)),
        lambda: bench.send("/datasets", file),
        lambda: bench.command("inspect", file, "--json"),
    )


def training(bench: Bench, scale: int, shape: str, **options) -> Ways:
    """From a file or a stored dataset to a stored model, with its scores and description."""
    file, dataset, options = (
        bench.file(shape, scale),
        bench.dataset(shape, scale),
        options | {"random_state": 0},
    )
    flags = [f"--{name.replace('_', '-')}={value}" for name, value in options.items()]
    return Ways(
        lambda: fit_lightgbm(pd.read_csv(file)),
        lambda: fit_table(read_table(file), "y", TrainingOptions(**options)).save(bench.out),
        lambda: bench.client.wait(bench.client.train(dataset, "y", **options)),
        lambda: bench.command("train", file, "--target=y", "--out", bench.out, *flags),
    )


def comparing(bench: Bench, scale: int, shape: str) -> Ways:
    frame, file, dataset = bench.frame(shape, scale), bench.file(shape, scale), bench.dataset(shape, scale)
    settings = {"pools": POOLS, "folds": FOLDS, "random_state": 0}
    flags = [*(f"--pools={pool}" for pool in POOLS), f"--folds={FOLDS}", "--random-state=0"]
    folds = [frame[frame.index % FOLDS != fold] for fold in range(FOLDS)]
    return Ways(
        lambda: [fit_lightgbm(rows) for rows in [*folds * len(POOLS), frame]],
        lambda: compare(inputs_of(frame), frame.y, **settings).model.save(bench.out),
        lambda: bench.client.wait(bench.client.compare(dataset, "y", **settings)),
        lambda: bench.command("compare", file, "--target=y", "--out", bench.out, *flags),
    )


def predicting(bench: Bench, scale: int, shape: str) -> Ways:
    file, peer, (_, path, address) = bench.file(shape, scale), bench.lightgbm(shape), bench.model(shape)
    bench.send(f"{address}/predict", file)  # the server loads its kernels
    return Ways(
        lambda: peer.predict(inputs_of(pd.read_csv(file))),
        _read_and_predict(bench, scale, shape),
        lambda: bench.send(f"{address}/predict", file, headers={"Accept": "text/csv"}),
        lambda: bench.command("predict", path, file, "--out", bench.out),
    )


def evaluating(bench: Bench, scale: int, shape: str) -> Ways:
    file, dataset, (model, path, address) = _with_model(bench, scale, shape)
    return Ways(
        _read_and_predict(bench, scale, shape),
        lambda: model.evaluate(read_table(file)),
        lambda: bench.call(f"{address}/evaluate", "POST", json={"dataset_id": dataset}),
        lambda: bench.command("evaluate", path, file),
    )


def describing(bench: Bench, scale: int, shape: str) -> Ways:
    """Rules and importances, measured anew on the table."""
    file, dataset, (model, path, address) = _with_model(bench, scale, shape)
    return Ways(
        _read_and_predict(bench, scale, shape),
        lambda: model.describe(read_table(file)),
        lambda: bench.call(f"{address}/description", params={"dataset_id": dataset}),
        lambda: bench.command("explain", path, file),
    )


def depending(bench: Bench, scale: int, shape: str) -> Ways:
    file, dataset, (model, path, address) = _with_model(bench, scale, shape)
    return Ways(
        _read_and_predict(bench, scale, shape),
        lambda: explain.partial_dependence(model, "x0", read_table(file)),
        lambda: bench.call(f"{address}/partial-dependence", params={"dataset_id": dataset, "column": "x0"}),
        lambda: bench.command("explain", path, file, "--column=x0"),
    )


def explaining(bench: Bench, scale: int, shape: str) -> Ways:
    frame, file = bench.frame(shape, 1).head(EXPLAINED_ROWS * scale), bench.folder / "explained.csv"
    frame.to_csv(file, index=False)
    peer, (model, path, address), rows = bench.lightgbm(shape), bench.model(shape), read_table(file).to_rows()
    return Ways(
        lambda: peer.predict(inputs_of(frame), pred_contrib=True),
        lambda: model.explain(frame),
        lambda: bench.call(f"{address}/explain", "POST", json={"rows": rows}),
        lambda: bench.command("explain", path, file, *(f"--row={row + 1}" for row in frame.index)),
    )


def exporting(bench: Bench, scale: int, shape: str, format: str) -> Ways:
    """An extreme learning machine has just the nodes that it is asked for."""
    model, path, address = bench.model(shape, strategy="elm", max_nodes=EXPORTED_NODES * scale)
    return Ways(
        lambda: load(path).save(bench.out),
        lambda: model.export(format),
        lambda: bench.call(f"{address}/export", params={"format": format}),
        lambda: bench.command("export", path, "--format", format, "--out", bench.out),
    )


def listing(bench: Bench, scale: int) -> Ways:
    count = LISTED_JOBS * scale
    for _ in range(count - len(list(bench.client.jobs()))):
        bench.client.wait(bench.client.train("iris", "species", max_nodes=0))
    return Ways(
        lambda: bench.http.get("/healthz").raise_for_status(),
        lambda: list(islice(bench.client.jobs(), count)),
        lambda: bench.call("/jobs", params={"limit": count}),
        lambda: bench.command("jobs", f"--limit={count}", "--url", bench.client.url),
    )


def _with_model(bench: Bench, scale: int, shape: str):
    return bench.file(shape, scale), bench.dataset(shape, scale), bench.model(shape)


def _read_and_predict(bench: Bench, scale: int, shape: str) -> Callable[[], object]:
    file, (model, _, _) = bench.file(shape, scale), bench.model(shape)
    return lambda: model.answer(read_table(file, expected=model.encoder.kinds))
