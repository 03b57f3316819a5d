"""How often intervals cover fresh rows, and how well probabilities match what happens.

python -m benchmarks.uncertainty [--data FOLDER] [--effort balanced] [--min-rows 4000]
"""

import argparse
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.model_selection import train_test_split

from benchmarks.data_sets import bundled, stored
from ontonet import InputWarning, OntoClassifier, OntoRegressor

COVERAGES = (0.5, 0.9, 0.99)
N_BINS = 10


def coverages(model: OntoRegressor, X: pd.DataFrame, y: np.ndarray) -> str:
    bounds = {coverage: model.predict_interval(X, coverage).T for coverage in COVERAGES}
    return "  ".join(
        f"{coverage:.0%} covers {np.mean((lower <= y) & (y <= upper)):.1%}"
        for coverage, (lower, upper) in bounds.items()
    )


def calibration(model: OntoClassifier, X: pd.DataFrame, y: np.ndarray) -> str:
    """The mean gap between the stated chance of the predicted class and how often it is right."""
    stated, right = model.predict_proba(X).max(axis=1), model.predict(X) == y
    bins = np.array_split(np.argsort(stated), N_BINS)
    gap = np.mean([abs(stated[rows].mean() - right[rows].mean()) for rows in bins])
    return f"states {stated.mean():.1%}  is right {right.mean():.1%}  calibration error {gap:.1%}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--data", type=Path)
    parser.add_argument("--effort", default="balanced")
    parser.add_argument("--task", choices=["classification", "regression"])
    parser.add_argument("--min-rows", type=int, default=4_000)
    arguments = parser.parse_args()
    warnings.simplefilter("ignore", InputWarning)
    for data in stored(arguments.data) if arguments.data else bundled():
        name, X, y, task = data.name, data.X, data.y, "regression" if data.regression else "classification"
        if len(y) <= arguments.min_rows or arguments.task not in (None, task):
            continue
        X_train, X_fresh, y_train, y_fresh = train_test_split(X, y, test_size=0.3, random_state=0)
        kind, measure = (OntoRegressor, coverages) if task == "regression" else (OntoClassifier, calibration)
        model = kind(effort=arguments.effort, random_state=0).fit(X_train, y_train)
        print(f"{name:<20}{len(y_fresh):>7,} fresh rows  {measure(model, X_fresh, y_fresh)}", flush=True)


if __name__ == "__main__":
    main()
