"""Strategy `elm` against hpelm: the same number of sigmoid nodes and the same ridge, on one thread.

python -m benchmarks.elm [--data FOLDER] [--only NAME ...] [--nodes 400 1600] [--ridge 0.01]

Ours is a whole `fit`, encoding included: with `validation="none"`, which solves once as hpelm does, and by
default, which also solves for held-out folds. hpelm gets scaled numbers, ready made. Times are CPU times.
The error is the test rows' error rate, or their root mean squared error; the ratio is ours to hpelm's.
"""

import argparse
import contextlib
import io
import time
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.preprocessing import StandardScaler
from threadpoolctl import threadpool_limits

from benchmarks.data_sets import DataSet, bundled, stored
from ontonet import OntoClassifier, OntoRegressor

SETS = ["pima", "spambase", "kin8nm", "letter", "california_housing", "digits", "friedman", "mixed"]
REPEATS = 3


def timed(fit: Callable[[int], Any], error: Callable[[Any], float]) -> tuple[float, float]:
    """The least time, and the mean error, over a few seeds."""
    seconds, errors = [], []
    for seed in range(REPEATS):
        started = time.process_time()
        model = fit(seed)
        seconds.append(time.process_time() - started)
        errors.append(error(model))
    return min(seconds), float(np.mean(errors))


def race(data: DataSet, n_nodes: int, ridge: float) -> list[tuple[float, float]]:
    """Seconds and error: hpelm's, ours with no validation, and ours by default."""
    import hpelm

    (train, test), y = data.splits()[0], data.y
    numbers = pd.get_dummies(data.X, dtype=float)
    numbers = StandardScaler().fit_transform(numbers.fillna(numbers.median()))
    frame, scaled = data.X.iloc[train], numbers[train]
    targets = ((y - y.mean()) / y.std())[train, None] if data.regression else np.eye(y.max() + 1)[y[train]]

    def error(predicted: np.ndarray) -> float:
        return (
            np.sqrt(np.mean((predicted - y[test]) ** 2)) if data.regression else np.mean(predicted != y[test])
        )

    def ours(validation: str, seed: int) -> Any:
        kind = OntoRegressor if data.regression else OntoClassifier
        model = kind(strategy="elm", pool=["sigmoid"], max_nodes=n_nodes, ridge=ridge, random_state=seed)
        return model.set_params(validation=validation).fit(frame, y[train])

    def our_error(model: Any) -> float:
        return error(model.predict(data.X.iloc[test]))

    def theirs(seed: int) -> Any:
        np.random.seed(seed)
        with contextlib.redirect_stdout(io.StringIO()):
            model = hpelm.ELM(scaled.shape[1], targets.shape[1], norm=ridge)
            model.add_neurons(n_nodes, "sigm")
            model.train(scaled, targets, "r")
        return model

    def their_error(model: Any) -> float:
        scores = model.predict(numbers[test])
        return error(scores[:, 0] * y.std() + y.mean() if data.regression else scores.argmax(axis=1))

    return [timed(theirs, their_error), *(timed(partial(ours, how), our_error) for how in ("none", "auto"))]


def cells(ratios: Any) -> str:
    return " | ".join(f"{speed:.1f} | {error:.2f}" for speed, error in ratios)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--data", type=Path)
    parser.add_argument("--only", nargs="+", default=SETS)
    parser.add_argument("--nodes", type=int, nargs="+", default=[400, 1600])
    parser.add_argument("--ridge", type=float, default=0.01)
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    print("| set | rows | nodes | hpelm, ms | times as fast | error ratio | with folds | error ratio |")
    print("|---" * 8 + "|")
    ratios = []
    sets = stored(arguments.data) if arguments.data else bundled()
    for data in sorted((each for each in sets if each.name in arguments.only), key=lambda each: len(each.y)):
        for n_nodes in arguments.nodes:
            with threadpool_limits(1):
                (their_seconds, their_error), *ours = race(data, n_nodes, arguments.ridge)
            ratios.append([(their_seconds / seconds, error / their_error) for seconds, error in ours])
            size = f"{len(data.y):,} | {n_nodes:,} | {1000 * their_seconds:.0f}"
            print(f"| {data.name} | {size} | {cells(ratios[-1])} |", flush=True)
    print(f"| geometric mean | | | | {cells(np.exp(np.log(ratios).mean(axis=0)))} |")


if __name__ == "__main__":
    main()
