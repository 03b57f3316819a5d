"""One factor on a classifier's log-odds, chosen on held-out rows. It changes no decision."""

import numpy as np

from ontonet.arrays import Floats
from ontonet.evaluation.targets import Target
from ontonet.model.prediction import expected

# The prior's spread of log(factor). With none, held-out rows that happen to be separable ask for certainty.
PRIOR_SPREAD = 0.15
MOST_ROWS = 5_000  # enough to settle one number
MOST_STEPS = 8


def sharpness(scores: Floats, target: Target) -> float:
    """The factor on scores [outputs, rows] with the least log loss, by Newton's method on its logarithm."""
    rows = slice(None, None, 1 + len(target) // MOST_ROWS)
    scores, classes = scores[:, rows].astype(float), target.classes[rows]
    weights = np.ones(len(classes)) if target.weights is None else target.weights[rows]
    true_scores = scores[classes - 1, np.arange(len(classes))] * (classes > 0)
    logarithm = 0.0
    for _ in range(MOST_STEPS):
        factor = np.exp(logarithm)
        terms = expected(factor * scores, "logit").T[1:] * scores
        means = terms.sum(axis=0)
        slope = factor * (weights @ (means - true_scores))
        curvature = factor**2 * (weights @ ((terms * scores).sum(axis=0) - means**2)) + max(slope, 0)
        step = (slope + logarithm / PRIOR_SPREAD**2) / (curvature + 1 / PRIOR_SPREAD**2)
        logarithm -= step
        if abs(step) < 0.05:
            break
    return float(np.exp(logarithm))
