"""Sevinç's (2018) study of four activation functions in an extreme learning machine, and ours beside it.

python -m benchmarks.activations [--data FOLDER] [--folds 10] [--shares 0.6 1.3 2.0] [--most-rows 800]

The folder should hold the study's ten sets, under the names below. Without one, it runs on those of them
that scikit-learn bundles. Figures are accuracies, averaged over the sets.

The paper's protocol: 10-fold cross-validation, uniform random weights, no ridge, no scaling that it mentions,
and the mean over node counts from 60% to 200% of the rows.
"""

import argparse
import itertools
import warnings
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import linalg, special
from sklearn.model_selection import StratifiedKFold

from benchmarks.data_sets import DataSet, bundled, stored
from ontonet import InputWarning, OntoClassifier

SETS = ["iris", "monk1", "monk2", "monk3", "ionosphere", "wdbc", "pima", "wisconsin", "waveform", "spambase"]
PUBLISHED = {"sigmoid": 69.86, "sine": 69.75, "tanh": 41.11, "hardlim": 52.29}
FUNCTIONS = {"sigmoid": special.expit, "sine": np.sin, "tanh": np.tanh, "hardlim": lambda a: 1.0 * (a >= 0)}
OVERFLOW = np.log(np.finfo(float).max)  # beyond it the paper's Eq. 4, (eˣ − e⁻ˣ) / (eˣ + e⁻ˣ), is ∞ / ∞


def with_id(data: DataSet, X: np.ndarray, rng: np.random.Generator) -> np.ndarray | None:
    """The paper's Table 1 counts an id among the features of five sets. These stand in for those ids."""
    if data.name.startswith("monk"):
        return np.column_stack([X, 1 + np.arange(len(X))])
    if data.name in ("wdbc", "wisconsin"):
        return np.column_stack([X, rng.integers(100_000, 10_000_000, len(X))])
    return None


def plain_machine(
    X, y, train, test, name: str, share: float, rng: np.random.Generator
) -> tuple[float, float]:
    """Its accuracy; and the same if a tanh that overflows, and so spoils the solve, scores nothing."""
    n_nodes = round(share * len(y))
    inner = X @ rng.uniform(-1, 1, (X.shape[1], n_nodes)) + rng.random(n_nodes)
    hidden, targets = FUNCTIONS[name](inner), 2 * np.eye(y.max() + 1)[y[train]] - 1
    cutoff = np.finfo(float).eps * max(len(train), n_nodes)
    weights = linalg.lstsq(hidden[train], targets, cutoff, check_finite=False)[0]
    accuracy = np.mean((hidden[test] @ weights).argmax(axis=1) == y[test])
    return accuracy, accuracy * (name != "tanh" or np.abs(inner[train]).max() < OVERFLOW)


def study(data: DataSet, arguments: argparse.Namespace) -> Iterator[tuple[str, str, float]]:
    """(protocol, function, accuracy) for each fit."""
    rng = np.random.default_rng(0)
    rows = np.sort(rng.permutation(len(data.y))[: arguments.most_rows])
    frame, y = data.X.iloc[rows], data.y[rows]
    X = frame.to_numpy(float)
    X = np.where(np.isnan(X), np.nanmedian(X, axis=0), X)
    labelled = with_id(data, X, rng)
    folds = list(StratifiedKFold(10, shuffle=True, random_state=0).split(X, y))[: arguments.folds]
    for (train, test), name in itertools.product(folds, FUNCTIONS):
        for share in arguments.shares:
            raw = plain_machine(X, y, train, test, name, share, rng)
            ids = raw if labelled is None else plain_machine(labelled, y, train, test, name, share, rng)
            yield "its protocol", name, raw[0]
            yield "with ids", name, ids[0]
            yield "with ids, and Eq. 4 as printed", name, ids[1]
        for strategy in ("elm", "grow"):
            model = OntoClassifier(strategy=strategy, pool=[name], random_state=0)
            yield (
                f"ours: {strategy}",
                name,
                model.fit(frame.iloc[train], y[train]).score(frame.iloc[test], y[test]),
            )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--data", type=Path)
    parser.add_argument("--folds", type=int, default=10, help="how many of the ten to score")
    parser.add_argument("--shares", type=float, nargs="+", default=[0.6, 1.3, 2.0], help="nodes per row")
    parser.add_argument("--most-rows", type=int, default=800, help="a larger set is sampled")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore", InputWarning)
    sets = stored(arguments.data) if arguments.data else bundled()
    means = {}
    for data in (each for each in sets if each.name in (*SETS, "breast_cancer")):
        fits = pd.DataFrame(study(data, arguments), columns=["protocol", "function", "accuracy"])
        means[data.name] = 100 * fits.pivot_table("accuracy", "protocol", "function", sort=False)
        print(f"{data.name}\n{means[data.name].round(1)}\n", flush=True)
    overall = pd.concat([pd.DataFrame(PUBLISHED, ["its Table 2"]), sum(means.values()) / len(means)])
    print(f"mean of {len(means)} sets\n{overall.round(2)}")


if __name__ == "__main__":
    main()
