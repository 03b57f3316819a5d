"""The probability above which the second of two classes is predicted."""

import numpy as np

from ontonet.arrays import Floats, Integers

N_PARTS = 5


def best_threshold(classes: Integers, chances: Floats, weights: Floats | None, metric: str) -> float:
    """Midway between two neighbouring chances, where the metric peaks; of equal peaks, the nearest to 0.5."""
    from sklearn.metrics import confusion_matrix_at_thresholds

    if not 0 < classes.sum() < len(classes):
        return 0.5
    _, fp, _, tp, lowest = confusion_matrix_at_thresholds(
        classes, chances, pos_label=1, sample_weight=weights
    )
    fp, tp = np.append(0, fp), np.append(0, tp)
    thresholds = np.concatenate([[1.0], (lowest[:-1] + lowest[1:]) / 2, [0.0]])
    merit = {
        "accuracy": tp - fp,
        "balanced_accuracy": tp / tp[-1] - fp / fp[-1],
        "f1": tp / (tp + fp + tp[-1]),
    }[metric]
    best = thresholds[merit >= merit.max() - 1e-12]
    return float(best[np.abs(best - 0.5).argmin()])


def honest_decisions(classes: Integers, chances: Floats, weights: Floats | None, metric: str) -> Integers:
    """Each row decided by a threshold that was tuned on other rows, so that tuning cannot flatter a score."""
    parts = np.empty(len(classes), np.intp)
    parts[np.argsort(classes, kind="stable")] = np.arange(len(classes)) % N_PARTS
    thresholds = [
        best_threshold(classes[others], chances[others], None if weights is None else weights[others], metric)
        for others in (parts != part for part in range(N_PARTS))
    ]
    return (chances > np.array(thresholds)[parts]).astype(np.intp)
