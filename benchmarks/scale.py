"""Fitting large tables, and predicting large batches, beside the peers.

python -m benchmarks.scale fit [--rows 1000000] [--columns 50]
python -m benchmarks.scale predict [--data FOLDER] [--only NAME ...]
"""

import argparse
import multiprocessing
import resource
import warnings
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks import contenders, data_sets
from benchmarks.contenders import scores, timed

TEST_ROWS = 50_000
BATCH = 100_000


def one_fit(name: str, n_rows: int, n_columns: int, **options: Any) -> tuple[float, float, float]:
    """Seconds, test error and the process's peak bytes."""
    warnings.simplefilter("ignore")
    fit, small = getattr(contenders, name), data_sets.mixed(20_000, 20)
    fit(small.X, small.y, True)
    data = data_sets.mixed(n_rows + TEST_ROWS, n_columns)
    fitted, seconds = timed(lambda: fit(data.X.iloc[:n_rows], data.y[:n_rows], True, **options))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024
    return seconds, scores(fitted.predict(data.X.iloc[n_rows:]), data.y[n_rows:], True)[0], peak


def fitting(n_rows: int, n_columns: int, limit: float) -> None:
    def run(label: str, *arguments: Any, **options: Any) -> tuple[float, float, float]:
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
            seconds, error, peak = figures = process.submit(one_fit, *arguments, **options).result()
        print(f"{label:<34}{seconds:7.1f} s  RMSE {error:.4f}  peak {peak / 1e6:,.0f} MB", flush=True)
        return figures

    print(f"The table is {n_rows:,} rows by {n_columns} columns, {n_rows * n_columns * 8 / 1e6:,.0f} MB")
    ours = run("Ontonet", "ontonet", n_rows, n_columns)
    two = run("on two threads", "ontonet", n_rows, n_columns, threads=2)
    short = run("a tenth of the rows", "ontonet", n_rows // 10, n_columns)
    wide = run("those, with ten times the columns", "ontonet", n_rows // 10, n_columns * 10)
    run(f"time_limit={limit}", "ontonet", n_rows, n_columns, time_limit=limit)
    print(f"Two threads are {ours[0] / two[0]:.2f} times as fast")
    print(f"Ten times the rows take {ours[0] / short[0]:.1f} times as long")
    print(f"Ten times the columns take {wide[0] / short[0]:.1f} times as long")
    peer = run("LightGBM", "lightgbm", n_rows, n_columns)
    print(f"Over LightGBM's: time {ours[0] / peer[0]:.2f}, RMSE {ours[1] / peer[1]:.3f}")


def predicting(sets: list[data_sets.DataSet]) -> None:
    speeds = []
    for data in sets:
        batch, seconds = data.X.sample(BATCH, replace=True, random_state=0), {}
        for name in ("balanced", "lightgbm", "catboost"):
            predict = contenders.fit(name, data.X, data.y, data.regression).predict
            repeats = 1 if name == "lightgbm" else 3  # it takes seconds, and needs no warming
            seconds[name] = min(timed(lambda p=predict, X=batch: p(X))[1] for _ in range(repeats))
        speeds.append([seconds[peer] / seconds["balanced"] for peer in ("lightgbm", "catboost")])
        print(
            f"{data.name:<22}{seconds['balanced'] * 1e3:6.1f} ms",
            *(f"{speed:7.1f}" for speed in speeds[-1]),
            flush=True,
        )
    print(
        "Times as fast as LightGBM and CatBoost, geometric mean:",
        np.exp(np.log(speeds).mean(axis=0)).round(1),
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("what", choices=["fit", "predict"])
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--columns", type=int, default=50)
    parser.add_argument("--time-limit", type=float, default=3.0)
    parser.add_argument("--data", type=Path)
    parser.add_argument("--only", nargs="+")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    if arguments.what == "fit":
        fitting(arguments.rows, arguments.columns, arguments.time_limit)
    else:
        sets = data_sets.stored(arguments.data) if arguments.data else data_sets.bundled()
        predicting([data for data in sets if not arguments.only or data.name in arguments.only])


if __name__ == "__main__":
    main()
