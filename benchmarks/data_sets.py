"""Tables to measure on: scikit-learn's bundled ones, generated ones, or a folder of your own.

A folder holds CSV files and an index.json that lists, for each, its `name`, `file`, `task`, `target` and
`categorical` columns.
"""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn import datasets
from sklearn.model_selection import KFold, StratifiedKFold


@dataclass(frozen=True)
class DataSet:
    name: str
    X: pd.DataFrame
    y: np.ndarray  # numbers, or class numbers from 0
    regression: bool

    def splits(self) -> list[tuple[np.ndarray, np.ndarray]]:
        """Of five folds: all for a small set, two for a medium one, one for a large one."""
        splitter = (KFold if self.regression else StratifiedKFold)(5, shuffle=True, random_state=0)
        return list(splitter.split(self.y, self.y))[
            : 5 if len(self.y) < 2500 else 2 if len(self.y) < 10_000 else 1
        ]


def stored(folder: Path) -> Iterator[DataSet]:
    for entry in json.loads((folder / "index.json").read_text()):
        X = pd.read_csv(folder / entry["file"], keep_default_na=False, na_values=[""])
        y, regression = X.pop(entry["target"]).to_numpy(), entry["task"] == "regression"
        X = X.astype(dict.fromkeys(entry["categorical"], "category"))
        yield DataSet(
            entry["name"],
            X,
            y.astype(float) if regression else np.unique(y, return_inverse=True)[1],
            regression,
        )


def bundled() -> Iterator[DataSet]:
    for name in ("iris", "wine", "breast_cancer", "diabetes", "digits"):
        X, y = getattr(datasets, f"load_{name}")(return_X_y=True, as_frame=True)
        yield DataSet(name, X, y.to_numpy(), name == "diabetes")
    X, y = datasets.make_friedman1(5000, noise=1.0, random_state=0)
    yield DataSet("friedman", _frame(X), y, True)
    X, y = datasets.make_classification(5000, n_informative=8, n_classes=3, flip_y=0.1, random_state=0)
    yield DataSet("clusters", _frame(X), y, False)
    yield mixed(20_000, 20)


def mixed(n_rows: int, n_columns: int) -> DataSet:
    """Planes, rules, bumps and products, in 20 of the columns."""
    rng = np.random.default_rng(0)
    X = rng.standard_normal((n_columns, n_rows))
    return DataSet("mixed", _frame(X.T), _structure(X) + 0.5 * rng.standard_normal(n_rows), True)


def hard_shapes() -> Iterator[DataSet]:
    rng = np.random.default_rng(0)

    X, levels = rng.standard_normal((20, 200_000)), _levels(rng, 200_000, [2000, 5000, 3000])
    signal = 0.6 * _structure(X) + sum(0.7 * rng.standard_normal(5000)[codes] for codes in levels)
    signal += rng.logistic(size=len(signal))
    yield DataSet(
        "rare positives, many levels", _frame(X.T, levels), 1 * (signal > np.quantile(signal, 0.99)), False
    )

    X, y = datasets.make_classification(
        20_000, 20, n_informative=12, n_classes=100, n_clusters_per_class=1, class_sep=1.5, random_state=0
    )
    yield DataSet("100 classes", _frame(X), y, False)

    X = rng.standard_normal((2000, 300))
    signal = X[:6].sum(axis=0) + 2 * (X[6:8] > 0).sum(axis=0) + 1.5 * np.abs(X[8:10]).sum(axis=0)
    yield DataSet("300 by 2,000", _frame(X.T), signal + rng.standard_normal(300), True)

    levels = _levels(rng, 20_000, rng.integers(2, 20, 60))
    signal = sum(0.4 * rng.standard_normal(20)[codes] for codes in levels[:30])
    signal += sum(
        0.7 * rng.standard_normal((20, 20))[a, b] for a, b in zip(levels[:5], levels[40:], strict=False)
    )
    y = 1 * (signal + rng.logistic(size=20_000) > np.median(signal))
    yield DataSet("60 categorical columns", _frame(np.empty((20_000, 0)), levels), y, False)

    X, signal = rng.random((6, 100_000)), np.zeros(100_000)
    for _ in range(1500):
        inputs, centre = rng.permutation(6)[:3], rng.random((3, 1))
        distance = np.abs(X[inputs] - centre)
        node = (
            (distance < 0.25).all(axis=0) if rng.random() < 0.5 else np.exp(-30 * (distance**2).sum(axis=0))
        )
        signal += rng.standard_normal() * node
    yield DataSet("1,500 nodes, low noise", _frame(X.T), signal + 0.05 * rng.standard_normal(100_000), True)

    X = rng.standard_normal((20, 20_000))
    y = np.exp(0.3 * _structure(X) + 0.5 * rng.standard_normal(20_000)) + rng.standard_t(2.5, 20_000)
    yield DataSet("heavy-tailed target", _frame(X.T), y, True)

    yield DataSet("pure noise", _frame(rng.standard_normal((5000, 20))), rng.standard_normal(5000), True)


def _structure(X: np.ndarray) -> np.ndarray:
    planes = X[0] - 0.5 * X[1] + 1.5 * np.tanh(X[2] + X[3] - X[4])
    rules = (
        2.0 * ((X[5] > 0.3) & (X[6] < 0.5)) - 1.5 * ((X[7] > 0) & (X[8] > -0.5) & (X[9] < 1)) + (X[10] > 1)
    )
    bumps = 3 * np.exp(-((X[11] - 0.5) ** 2) - X[12] ** 2) + np.sin(2 * X[13])
    return (
        planes + rules + bumps + 0.7 * X[14] * X[15] + np.abs(X[16]) * (X[17] > 0) + np.maximum(X[18], X[19])
    )


def _levels(rng: np.random.Generator, n_rows: int, counts) -> list[np.ndarray]:
    """Columns of level numbers, the first levels far more common than the last."""
    return [(count * rng.random(n_rows) ** 2).astype(int) for count in counts]


def _frame(numbers: np.ndarray, levels=()) -> pd.DataFrame:
    frame = pd.DataFrame(numbers, copy=False).add_prefix("x")
    named = {
        f"c{j}": pd.Categorical(codes).rename_categories(lambda code: f"level {code}")
        for j, codes in enumerate(levels)
    }
    return frame.assign(**named)
