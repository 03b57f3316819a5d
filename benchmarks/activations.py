"""Sevinç's (2018) study of four activation functions in an extreme learning machine, and ours beside it.

python -m benchmarks.activations [--data FOLDER] [--most-rows 800] [--by-set]

The folder should hold the study's ten sets, under the names below. Without one, it runs on those of them
that scikit-learn bundles. Figures are accuracies in per cent.

The paper's protocol: 10-fold cross-validation, random weights, no ridge, no scaling that it mentions, and
the mean over node counts from 60% to 200% of the rows. Here each fold takes one of ten such counts.
"""

import argparse
import itertools
import warnings
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import special
from sklearn.model_selection import StratifiedKFold
from threadpoolctl import threadpool_limits

from benchmarks.data_sets import DataSet, bundled, stored
from ontonet import InputWarning, OntoClassifier

SETS = ["iris", "monk1", "monk2", "monk3", "ionosphere", "wdbc", "pima", "wisconsin", "waveform", "spambase"]
PUBLISHED = {"sigmoid": 69.86, "sine": 69.75, "tanh": 41.11, "hardlim": 52.29}
FUNCTIONS = {"sigmoid": special.expit, "sine": np.sin, "tanh": np.tanh, "hardlim": lambda a: 1.0 * (a >= 0)}
NODES_PER_ROW = np.linspace(0.6, 2.0, 10)
OVERFLOW = np.log(np.finfo(float).max)  # beyond it the paper's Eq. 4, (eˣ − e⁻ˣ) / (eˣ + e⁻ˣ), is ∞ / ∞


def with_id(name: str, X: np.ndarray, rng: np.random.Generator) -> np.ndarray | None:
    """The paper's Table 1 counts an id among the features of five sets. These stand in for those ids."""
    if name.startswith("monk"):
        return np.column_stack([X, 1 + np.arange(len(X))])
    if name in ("wdbc", "wisconsin"):
        return np.column_stack([X, rng.integers(100_000, 10_000_000, len(X))])
    return None


def plain_machine(X, y, train, test, name: str, n_nodes: int, rng) -> tuple[float, bool]:
    """Its accuracy, and whether Eq. 4 as printed would have overflowed."""
    inner = X @ rng.uniform(-1, 1, (X.shape[1], n_nodes)) + rng.random(n_nodes)
    hidden, targets = FUNCTIONS[name](inner), 2 * np.eye(y.max() + 1)[y[train]] - 1
    weights = np.linalg.lstsq(hidden[train], targets)[0]
    accuracy = np.mean((hidden[test] @ weights).argmax(axis=1) == y[test])
    return accuracy, name == "tanh" and np.abs(inner[train]).max() > OVERFLOW


def study(data: DataSet, most_rows: int) -> Iterator[tuple[str, str, str, float]]:
    """(set, protocol, function, accuracy) for each fit."""
    rng = np.random.default_rng(0)
    rows = np.sort(rng.permutation(len(data.y))[:most_rows])
    frame, y = data.X.iloc[rows], data.y[rows]
    X = frame.to_numpy(float)
    X = np.where(np.isnan(X), np.nanmedian(X, axis=0), X)
    labelled = with_id(data.name, X, rng)
    folds = zip(StratifiedKFold(10, shuffle=True, random_state=0).split(X, y), NODES_PER_ROW, strict=True)
    for ((train, test), share), name in itertools.product(folds, FUNCTIONS):
        n_nodes = round(share * len(y))
        raw = plain_machine(X, y, train, test, name, n_nodes, rng)
        ids = raw if labelled is None else plain_machine(labelled, y, train, test, name, n_nodes, rng)
        accuracies = {
            "its protocol, raw inputs": raw[0],
            "the same, with id columns": ids[0],
            "the same, and an overflow of Eq. 4 scores 0": 0.0 if ids[1] else ids[0],
        }
        ours = {
            "our `elm`, its sizes, `ridge=0`": OntoClassifier(
                strategy="elm", max_nodes=n_nodes, ridge=0, linear_path=False, validation="none"
            ),
            "our `elm`, defaults": OntoClassifier(strategy="elm"),
            "our `grow`, defaults": OntoClassifier(),
        }
        for protocol, model in ours.items():
            model.set_params(pool=[name], random_state=0).fit(frame.iloc[train], y[train])
            accuracies[protocol] = model.score(frame.iloc[test], y[test])
        yield from ((data.name, protocol, name, 100 * each) for protocol, each in accuracies.items())


def show(title: str, table: pd.DataFrame) -> None:
    print(f"| {title} | {' | '.join(table.columns)} |\n" + "|---" * (1 + table.shape[1]) + "|")
    for label, row in table.iterrows():
        print(f"| {label} | {' | '.join(f'{value:.1f}' for value in row)} |")
    print()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--data", type=Path)
    parser.add_argument("--most-rows", type=int, default=800, help="a larger set is sampled")
    parser.add_argument("--by-set", action="store_true", help="also print each protocol's table of sets")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore", InputWarning)
    sets = stored(arguments.data) if arguments.data else bundled()
    with threadpool_limits(1):
        fits = pd.DataFrame(
            [
                fit
                for data in sets
                if data.name in (*SETS, "breast_cancer")
                for fit in study(data, arguments.most_rows)
            ],
            columns=["set", "protocol", "function", "accuracy"],
        )
    means = fits.pivot_table("accuracy", "protocol", "function", sort=False)
    show("protocol", pd.concat([pd.DataFrame(PUBLISHED, ["its Table 2"]), means]))
    for protocol, own in fits.groupby("protocol", sort=False) if arguments.by_set else ():
        show(protocol, own.pivot_table("accuracy", "set", "function", sort=False))


if __name__ == "__main__":
    main()
