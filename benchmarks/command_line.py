"""How quickly the command line starts, and what it adds to a large prediction.

python -m benchmarks.command_line [--repeats 7]
"""

import argparse
import subprocess
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.serving import median_seconds
from ontonet import Model, OntoClassifier, OntoRegressor, load
from ontonet.tables.reading import read_table
from ontonet_service.cli import run

N_COLUMNS = 12
FEW_ROWS, TRAINING_ROWS, MANY_ROWS = 100, 2_000, 100_000
SCRIPT = "import sys, ontonet, pandas; ontonet.load(sys.argv[1]).predict(pandas.read_csv(sys.argv[2]))"


def side_by_side(repeats: int, title: str, *pair: Callable[[], object]) -> None:
    ours, theirs = (1000 * seconds for seconds in median_seconds(dict(enumerate(pair)), repeats).values())
    print(f"| {title} | {ours:,.0f} ms | {theirs:,.0f} ms | {ours / theirs:.2f} |", flush=True)


def python(*arguments: str) -> Callable[[], object]:
    return partial(subprocess.run, [sys.executable, *arguments], check=True, stdout=subprocess.DEVNULL)


def in_this_process(*arguments: str) -> None:
    if run(arguments):
        sys.exit(1)


def with_our_reader(model: Model, path: str) -> None:
    model.predict(read_table(path, expected=model.encoder.kinds))


def with_pandas(model: Model, path: str) -> None:
    model.predict(pd.read_csv(path))


def write_files(folder: Path) -> None:
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.uniform(-2, 2, (MANY_ROWS, N_COLUMNS)).round(4)).add_prefix("x")
    frame["shop"] = random.choice(["north", "south", "web"], MANY_ROWS)
    frame.to_csv(folder / "many.csv", index=False)
    frame[:FEW_ROWS].to_csv(folder / "few.csv", index=False)
    rows = frame[:TRAINING_ROWS]
    y = np.sin(2 * rows.x0) + rows.x1 * rows.x2 + (rows.shop == "web") + random.normal(0, 0.2, len(rows))
    OntoRegressor(random_state=0).fit(rows, y).save(folder / "regressor.json")
    OntoClassifier(random_state=0).fit(rows, np.where(y > 0, "yes", "no")).save(folder / "classifier.json")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=7)
    row = partial(side_by_side, parser.parse_args().repeats)
    ontonet = partial(python, "-m", "ontonet_service")
    with tempfile.TemporaryDirectory() as folder:
        write_files(Path(folder))
        few, many, out = (f"{folder}/{name}.csv" for name in ("few", "many", "out"))
        print("| command | beside | ours | theirs | ratio |\n|---|---|---|---|---|")
        row("`--help` | `import typer`", ontonet("--help"), python("-c", "import typer"))
        row(
            f"`predict`, {FEW_ROWS} rows | `import lightgbm, pandas`",
            ontonet("predict", f"{folder}/classifier.json", few),
            python("-c", "import lightgbm, pandas"),
        )
        for kind in ("regressor", "classifier"):
            model = load(path := f"{folder}/{kind}.json")
            arguments = ("predict", path, many, "--out", out)
            title = f"`predict`, {MANY_ROWS:,} rows, a {kind} of {model.n_nodes_} nodes, start-up aside"
            for name, reference in (("read_table", with_our_reader), ("pandas.read_csv", with_pandas)):
                pair = partial(in_this_process, *arguments), partial(reference, model, many)
                row(f"{title} | `{name}` and `predict`", *pair)
                title = "the same"
        row(
            "the same, with start-up | that as a script",
            ontonet(*arguments),
            python("-c", SCRIPT, path, many),
        )


if __name__ == "__main__":
    main()
