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


def coverages(model: OntoRegressor, X: pd.DataFrame, y: np.ndarray) -> list[float]:
    bounds = [model.predict_interval(X, coverage).T for coverage in COVERAGES]
    return [np.mean((lower <= y) & (y <= upper)) for lower, upper in bounds]


def calibration(model: OntoClassifier, X: pd.DataFrame, y: np.ndarray) -> list[float]:
    """The mean gap between the stated chance of the predicted class and how often it is right."""
    stated, right = model.predict_proba(X).max(axis=1), model.predict(X) == y
    bins = np.array_split(np.argsort(stated), N_BINS)
    gap = np.mean([abs(stated[rows].mean() - right[rows].mean()) for rows in bins])
    return [stated.mean(), right.mean(), gap]


TASKS = {
    "regression": (OntoRegressor, coverages, "50% intervals cover | 90% | 99%"),
    "classification": (OntoClassifier, calibration, "stated chance | how often right | mean gap by decile"),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--data", type=Path)
    parser.add_argument("--effort", default="balanced")
    parser.add_argument("--task", choices=TASKS)
    parser.add_argument("--min-rows", type=int, default=4_000)
    arguments = parser.parse_args()
    warnings.simplefilter("ignore", InputWarning)
    sets = [
        data
        for data in (stored(arguments.data) if arguments.data else bundled())
        if len(data.y) > arguments.min_rows
    ]
    for task in [arguments.task] if arguments.task else TASKS:
        kind, measure, headings = TASKS[task]
        print(f"\n| data set | fresh rows | {headings} |\n|---|---|---|---|---|")
        for data in (data for data in sets if data.regression == (task == "regression")):
            X, X_fresh, y, y_fresh = train_test_split(data.X, data.y, test_size=0.3, random_state=0)
            model = kind(effort=arguments.effort, random_state=0).fit(X, y)
            shares = " | ".join(f"{share:.1%}" for share in measure(model, X_fresh, y_fresh))
            print(f"| {data.name} | {len(y_fresh):,} | {shares} |", flush=True)


if __name__ == "__main__":
    main()
