"""Ontonet and its peers behind one face: each takes training rows and gives a predictor and its size."""

import re
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from sklearn.model_selection import train_test_split
from threadpoolctl import threadpool_limits

from benchmarks.data_sets import DataSet

LIGHTGBM = {
    "learning_rate": 0.05,
    "subsample": 0.8,
    "subsample_freq": 1,
    "colsample_bytree": 0.8,
    "reg_lambda": 1.0,
    "min_child_samples": 10,
    "verbose": -1,
}


@dataclass(frozen=True)
class Fitted:
    predict: Callable[[pd.DataFrame], np.ndarray]  # numbers, or a probability for each class
    size: Callable[[], int]  # the numbers that it must store
    nodes: int = 0


def ontonet(X: pd.DataFrame, y: np.ndarray, regression: bool, threads: int = 1, **options: Any) -> Fitted:
    from ontonet import OntoClassifier, OntoRegressor

    model = (OntoRegressor if regression else OntoClassifier)(random_state=0, n_jobs=threads, **options).fit(
        X, y
    )
    return Fitted(
        model.predict if regression else model.predict_proba, lambda: model.n_parameters_, model.n_nodes_
    )


def lightgbm(X: pd.DataFrame, y: np.ndarray, regression: bool) -> Fitted:
    """Up to 3,000 trees, stopped after 50 without gain on 15% of the rows, then refitted on all."""
    import lightgbm as library

    kind = library.LGBMRegressor if regression else library.LGBMClassifier
    plain = X.set_axis(range(X.shape[1]), axis=1)  # it refuses some characters in names
    X_fit, X_held, y_fit, y_held = train_test_split(
        plain, y, test_size=0.15, random_state=0, stratify=None if regression else y
    )
    trial = kind(n_estimators=3000, n_jobs=1, **LIGHTGBM)
    trial.fit(
        X_fit, y_fit, eval_set=[(X_held, y_held)], callbacks=[library.early_stopping(50, verbose=False)]
    )
    model = kind(n_estimators=trial.best_iteration_, n_jobs=1, **LIGHTGBM).fit(plain, y)
    predict = model.predict if regression else model.predict_proba
    return Fitted(
        lambda rows: predict(rows.set_axis(plain.columns, axis=1)),
        lambda: 3 * sum(map(int, re.findall(r"^num_leaves=(\d+)", model.booster_.model_to_string(), re.M))),
    )


def catboost(X: pd.DataFrame, y: np.ndarray, regression: bool) -> Fitted:
    """Its defaults: 1,000 symmetric trees of depth 6."""
    import catboost as library

    levels = list(X.select_dtypes("category"))

    def filled(rows: pd.DataFrame) -> pd.DataFrame:
        gappy = [name for name in levels if rows[name].hasnans]
        return rows.assign(**{name: rows[name].cat.add_categories("").fillna("") for name in gappy})

    kind = library.CatBoostRegressor if regression else library.CatBoostClassifier
    model = kind(thread_count=1, verbose=False, allow_writing_files=False).fit(
        filled(X), y, cat_features=levels
    )
    predict = model.predict if regression else model.predict_proba
    return Fitted(
        lambda rows: predict(filled(rows), thread_count=1),
        lambda: model.get_leaf_values().size + 12 * model.tree_count_,
    )


def fit(name: str, X: pd.DataFrame, y: np.ndarray, regression: bool) -> Fitted:
    """`lightgbm`, `catboost`, an effort, a strategy, or one transfer function as the whole pool."""
    if name in ("lightgbm", "catboost"):
        return {"lightgbm": lightgbm, "catboost": catboost}[name](X, y, regression)
    if name in ("fast", "balanced", "best"):
        return ontonet(X, y, regression, effort=name)
    if name in ("grow", "prune", "ontogenic", "cascade", "fixed", "elm"):
        return ontonet(X, y, regression, strategy=name)
    return ontonet(X, y, regression, pool=[name])


def timed(work: Callable[[], Any]) -> tuple[Any, float]:
    with threadpool_limits(1):
        start = time.perf_counter()
        return work(), time.perf_counter() - start


def scores(answers: np.ndarray, truth: np.ndarray, regression: bool) -> tuple[float, float]:
    """The error rate and the log loss, or the root mean squared error twice."""
    if regression:
        return (float(np.sqrt(np.mean((answers - truth) ** 2))),) * 2
    chances = np.clip(answers[np.arange(len(truth)), truth], 1e-6, 1)
    return float(np.mean(answers.argmax(axis=1) != truth)), float(-np.log(chances).mean())


def measure(name: str, data: DataSet) -> dict[str, float]:
    """Means over the data set's splits, on one thread."""
    figures = []
    for train, test in data.splits():
        X, y = data.X.iloc[train], data.y[train]
        fitted, seconds = timed(lambda X=X, y=y: fit(name, X, y, data.regression))
        error, loss = scores(fitted.predict(data.X.iloc[test]), data.y[test], data.regression)
        figures.append(
            {"error": error, "loss": loss, "size": fitted.size(), "time": seconds, "nodes": fitted.nodes}
        )
    return pd.DataFrame(figures).mean().to_dict()
