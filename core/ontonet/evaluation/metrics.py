"""Scores of predictions against a target, by scikit-learn's metrics."""

from typing import Any, Literal

import numpy as np

from ontonet.arrays import Flags, Floats, Integers
from ontonet.evaluation.targets import Target
from ontonet.model.report import Confusion, ResidualBin, Scores

ClassMetric = Literal["accuracy", "balanced_accuracy", "f1", "roc_auc", "log_loss"]
NumberMetric = Literal["rmse", "mae", "r2", "pinball_loss", "poisson_deviance"]
HIGHER_IS_BETTER = frozenset({"accuracy", "balanced_accuracy", "f1", "roc_auc", "r2"})

N_RESIDUAL_BINS = 20
FEWEST_IN_BIN = 5  # so that no bin shows a single row
MOST_CONFUSED_CLASSES = 100  # beyond this, the matrix would outweigh the network in a model file


def class_scores(target: Target, probabilities: Floats, decided: Integers) -> Scores:
    """From probabilities [rows, classes]. F1 and AUC are the second class's of two, or macro averages."""
    from sklearn import metrics

    truth, weights = target.classes, target.weights
    present = np.flatnonzero(np.bincount(truth))
    binary = probabilities.shape[1] == 2
    _, recall, f1, support = metrics.precision_recall_fscore_support(
        truth, decided, labels=np.arange(probabilities.shape[1]), sample_weight=weights, zero_division=0
    )
    areas = [
        _roc_area(truth == number, probabilities[:, number], 1.0 if weights is None else weights)
        for number in (() if len(present) < 2 else [1] if binary else present)
    ]
    # metrics.log_loss would build a table of rows by classes only to pick these.
    chances = probabilities[np.arange(len(truth)), truth].clip(np.finfo(float).eps)
    return _plain(
        accuracy=np.average(recall, weights=support),
        balanced_accuracy=recall[present].mean(),
        f1=f1[1] if binary else f1[np.union1d(present, decided)].mean(),
        roc_auc=np.mean(areas) if areas else np.nan,
        log_loss=np.average(-np.log(chances), weights=weights),
    )


def number_scores(target: Target, predicted: Floats, loss: str, quantile: float) -> Scores:
    from sklearn import metrics

    truth, weighted = target.values, {"sample_weight": target.weights}
    scores = {
        "rmse": metrics.root_mean_squared_error(truth, predicted, **weighted),
        "mae": metrics.mean_absolute_error(truth, predicted, **weighted),
        "r2": metrics.r2_score(truth, predicted, **weighted) if np.ptp(truth) else np.nan,
    }
    if loss == "quantile":
        scores["pinball_loss"] = metrics.mean_pinball_loss(truth, predicted, alpha=quantile, **weighted)
    if loss == "poisson" and truth.min() >= 0:
        rates = predicted.clip(np.finfo(float).eps)
        scores["poisson_deviance"] = metrics.mean_poisson_deviance(truth, rates, **weighted)
    return _plain(**scores)


def error_of(target: Target, predicted: Floats | Integers) -> float:
    """The share of wrong classes, or the root mean squared error."""
    if target.labels:
        return float(np.average(predicted != target.values, weights=target.weights))
    return float(np.average((predicted - target.values) ** 2, weights=target.weights) ** 0.5)


def best_constant(target: Target, loss: str, quantile: float) -> Floats:
    """The classes' shares [classes], or the one number [1] that suits the loss."""
    if target.labels:
        totals = np.bincount(target.classes, target.weights, len(target.labels))
        return np.asarray(totals / totals.sum())
    if loss in ("huber", "quantile"):
        return np.asarray(
            np.quantile(target.values, [quantile], weights=target.weights, method="inverted_cdf")
        )
    return np.array([np.average(target.values, weights=target.weights)])


def confusion_of(target: Target, decided: Integers) -> Confusion | None:
    """Rows, or their own weights, by true class and then predicted class."""
    n = len(target.labels)
    if n > MOST_CONFUSED_CLASSES:
        return None
    counts: Any = np.bincount(
        target.classes * n + decided, target.row_weights, n * n
    )  # whole unless weighted
    return Confusion(labels=list(target.labels), counts=counts.reshape(n, n).tolist())


def residuals_of(target: Target, predicted: Floats) -> list[ResidualBin]:
    """Bins of rows by prediction, with the deciles and median of actual minus predicted."""
    n_bins = min(N_RESIDUAL_BINS, len(target) // FEWEST_IN_BIN)
    bins = []
    for rows in np.array_split(np.argsort(predicted), n_bins) if n_bins else ():
        actual, mean = target.values[rows], float(predicted[rows].mean())
        low, median, high = np.quantile(actual - predicted[rows], [0.1, 0.5, 0.9]).tolist()
        bins.append(
            ResidualBin(
                n_rows=len(rows),
                predicted=mean,
                actual=float(actual.mean()),
                low=low,
                median=median,
                high=high,
            )
        )
    return bins


def _roc_area(is_member: Flags, chances: Floats, weights: Floats | float) -> float:
    """As metrics.roc_auc_score, whose checks, once for each class, can take longer than a small fit."""
    ranks = np.unique(chances, return_inverse=True)[1]
    members, others = (np.bincount(ranks, weights * side) for side in (is_member, ~is_member))
    return float(members @ (others.cumsum() - others / 2) / (members.sum() * others.sum()))


def _plain(**scores: Any) -> Scores:
    return {name: float(score) if np.isfinite(score) else None for name, score in scores.items()}
