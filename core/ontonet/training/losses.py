"""Losses. Their slopes are in `descent`, which needs them compiled; the rest is here."""

import math
from dataclasses import dataclass, replace
from typing import ClassVar, Self

import numpy as np
from scipy import special

from ontonet.arrays import Floats
from ontonet.training.problem import Problem

SQUARED, HUBER, QUANTILE, POISSON, LOGISTIC, SOFTMAX = range(6)


@dataclass(frozen=True)
class Loss:
    """The squared loss, and the base of the others. Arrays are [outputs, rows].

    Training sees the target as (target − origin) / unit.
    """

    code: ClassVar[int] = SQUARED
    classifies: ClassVar[bool] = False

    origin: float = 0.0
    unit: float = 1.0
    n_outputs: int = 1
    width: float = 1.0  # where Huber's loss turns straight, or how far the quantile's corner is rounded
    quantile: float = 0.5

    @property
    def compiled(self) -> tuple[int, float, float]:
        return self.code, self.width, self.quantile

    def targets(self, target: Floats) -> Floats:
        return ((target - self.origin) / self.unit).astype(np.float32)[None]

    def constant(self, mean: Floats) -> Floats:
        """The score that predicts this mean of the targets."""
        return mean

    def values(self, scores: Floats, target: Floats) -> Floats:
        """[rows]; comparable between rounds."""
        return np.square(scores[0] - target[0])  # type: ignore[no-any-return]

    def curvature(self, slopes: Floats, target: Floats) -> Floats:
        return np.ones_like(slopes)

    def adapted(self, errors: Floats) -> Self:
        """The loss to train on, given the errors that remain."""
        return self

    def expected(self, scores: Floats) -> Floats:
        """The targets that these scores would fit perfectly."""
        return scores

    def for_imitation(self) -> "Loss":
        """The loss by which one network learns another's expected targets."""
        return self

    def reported(self, mean: float) -> float:
        return float(mean**0.5 * self.unit)

    def merit(self, mean: float) -> float:
        """The logarithm of the mean loss, scaled so that 0.01 is 1% of what is reported."""
        return 0.5 * math.log(max(mean, 0) + 1e-12)

    def published(self, scores: Floats, origin: bool = True) -> Floats:
        """Scores, or without the origin weights, in the terms of `Network`."""
        return scores.astype(float) * self.unit + self.origin * origin  # type: ignore[no-any-return]

    def internal(self, scores: Floats, origin: bool = True) -> Floats:
        return ((scores - self.origin * origin) / self.unit).astype(np.float32)


def _typical(errors: Floats) -> float:
    """The standard deviation of normal errors with this median size."""
    return max(1.48 * float(np.median(np.abs(errors))), 1e-3)


class Huber(Loss):
    code = HUBER

    def values(self, scores: Floats, target: Floats) -> Floats:
        return np.abs(scores[0] - target[0])  # type: ignore[no-any-return]

    def curvature(self, slopes: Floats, target: Floats) -> Floats:
        return np.full_like(slopes, 0.8)  # the share of normal errors that fall within the width

    def adapted(self, errors: Floats) -> Self:
        return replace(self, width=1.345 * _typical(errors))  # 95% efficient under normal errors

    def for_imitation(self) -> Loss:
        return Loss(self.origin, self.unit)

    def reported(self, mean: float) -> float:
        return mean * self.unit

    def merit(self, mean: float) -> float:
        return math.log(mean + 1e-6)


class Quantile(Huber):
    code = QUANTILE

    def values(self, scores: Floats, target: Floats) -> Floats:
        error = target[0] - scores[0]
        return np.maximum(self.quantile * error, (self.quantile - 1) * error)  # type: ignore[no-any-return]

    def curvature(self, slopes: Floats, target: Floats) -> Floats:
        rise = slopes + self.quantile  # the mean of this curvature is the errors' density at the quantile
        return np.full_like(slopes, max(float(np.mean(rise * (1 - rise))), 1e-3) / self.width)

    def adapted(self, errors: Floats) -> Self:
        return replace(self, width=0.05 * _typical(errors - np.median(errors)))


class Poisson(Loss):
    code = POISSON

    def constant(self, mean: Floats) -> Floats:
        return np.log(np.maximum(mean, 1e-6))

    def expected(self, scores: Floats) -> Floats:
        return np.exp(np.minimum(scores, 15))

    def values(self, scores: Floats, target: Floats) -> Floats:
        y, score = target[0], np.minimum(scores[0], 20)
        return 2 * (np.exp(score) - y + y * (np.log(np.maximum(y, 1e-30)) - score))  # type: ignore[no-any-return]

    def curvature(self, slopes: Floats, target: Floats) -> Floats:
        return np.maximum(slopes + target, 1e-6)

    def reported(self, mean: float) -> float:
        return mean * self.unit

    def published(self, scores: Floats, origin: bool = True) -> Floats:
        return scores.astype(float) + np.log(self.unit) * origin  # type: ignore[no-any-return]

    def internal(self, scores: Floats, origin: bool = True) -> Floats:
        return (scores - np.log(self.unit) * origin).astype(np.float32)  # type: ignore[no-any-return]


class Logistic(Loss):
    code = LOGISTIC
    classifies = True

    def constant(self, mean: Floats) -> Floats:
        return np.log(mean + 1e-6) - np.log(1 - mean + 1e-6)  # type: ignore[no-any-return]

    def expected(self, scores: Floats) -> Floats:
        return special.expit(scores)  # type: ignore[no-any-return]

    def values(self, scores: Floats, target: Floats) -> Floats:
        score = scores[0]
        return np.log1p(np.exp(-np.minimum(np.abs(score), 30))) + np.maximum(score, 0) - score * target[0]  # type: ignore[no-any-return]

    def curvature(self, slopes: Floats, target: Floats) -> Floats:
        probability = slopes + target
        return np.maximum(probability - probability * probability, 1e-6)

    def reported(self, mean: float) -> float:
        return mean

    def merit(self, mean: float) -> float:
        return math.log(mean + 0.005)  # on a solved problem, surer probabilities are not worth more nodes


class Softmax(Logistic):
    """Trains an output for every class, so that the priors favour none; `Network` drops the first."""

    code = SOFTMAX

    def targets(self, target: Floats) -> Floats:
        return (target == np.arange(self.n_outputs)[:, None]).astype(np.float32)  # type: ignore[no-any-return]

    def constant(self, mean: Floats) -> Floats:
        return np.log(mean + 1e-6)  # type: ignore[no-any-return]

    def expected(self, scores: Floats) -> Floats:
        return special.softmax(scores, axis=0)  # type: ignore[no-any-return]

    def values(self, scores: Floats, target: Floats) -> Floats:
        scores = scores - scores.max(axis=0)
        return np.log(np.exp(np.maximum(scores, -30)).sum(axis=0)) - np.einsum("kn,kn->n", scores, target)  # type: ignore[no-any-return]

    def published(self, scores: Floats, origin: bool = True) -> Floats:
        return scores[1:].astype(float) - scores[0]  # type: ignore[no-any-return]

    def internal(self, scores: Floats, origin: bool = True) -> Floats:
        every = np.concatenate([np.zeros_like(scores[:1]), scores])
        return (every - every.mean(axis=0)).astype(np.float32)  # type: ignore[no-any-return]


def loss_of(problem: Problem, target: Floats, quantile: float) -> Loss:
    """The problem's loss, scaled to these of its targets."""
    if problem.loss in ("logistic", "softmax"):
        return Softmax(n_outputs=problem.n_classes) if problem.n_classes > 2 else Logistic()
    largest = float(np.abs(target).max()) or 1.0  # dividing by it first keeps huge targets from overflowing
    mean, spread = float((target / largest).mean()) * largest, float((target / largest).std()) * largest
    if problem.loss == "poisson":
        return Poisson(unit=mean or 1.0)
    kind = {"squared": Loss, "huber": Huber, "quantile": Quantile}[problem.loss]
    return kind(mean, spread or largest, quantile=quantile)
