"""From a network's scores to numbers, probabilities and classes."""

from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ontonet.arrays import Floats, Integers
from ontonet.tables.cells import Label

Link: TypeAlias = Literal["identity", "log", "logit"]

LARGEST_EXPONENT = 230.0  # the log link gives at most 1e100, so that a prediction is always finite


@dataclass(eq=False, slots=True)
class Prediction:
    predictions: NDArray[Any]  # [rows] labels or numbers
    classes: tuple[Label, ...] | None
    probabilities: Floats | None  # [rows, classes]
    warnings: list[str]
    lower: Floats | None = None
    upper: Floats | None = None

    def to_dict(self) -> dict[str, Any]:
        reply = {
            "predictions": self.predictions.tolist(),
            "classes": None if self.classes is None else list(self.classes),
            "probabilities": None if self.probabilities is None else self.probabilities.tolist(),
            "warnings": self.warnings,
        }
        if self.lower is not None and self.upper is not None:
            reply |= {"lower": self.lower.tolist(), "upper": self.upper.tolist()}
        return reply


def link_of(loss: str) -> Link:
    return "logit" if loss in ("logistic", "softmax") else "log" if loss == "poisson" else "identity"


def expected(scores: Floats, link: Link) -> Floats:
    """Numbers [rows], or probabilities [rows, classes], from scores [outputs, rows]."""
    if link != "logit":
        numbers: Floats = scores[0] if link == "identity" else np.exp(np.minimum(scores[0], LARGEST_EXPONENT))
        return numbers
    chances = np.zeros((len(scores) + 1, scores.shape[1]))
    chances[1:] = scores
    chances -= np.maximum.reduce(chances)
    np.exp(chances, out=chances)
    chances /= np.add.reduce(chances)
    return chances.T


def decide(probabilities: Floats, threshold: float | None) -> Integers:
    """Class numbers [rows]: the likeliest, or the second of two if its probability is above the threshold."""
    if probabilities.shape[1] > 2:
        likeliest: Integers = probabilities.argmax(axis=1)
        return likeliest
    return (probabilities[:, 1] > (probabilities[:, 0] if threshold is None else threshold)).astype(np.intp)
