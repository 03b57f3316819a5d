"""Levenberg-Marquardt on all of a network's parameters, through every layer."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.linalg import lapack

from ontonet.arrays import Floats
from ontonet.network import Network
from ontonet.training.exact.jacobian import Flat
from ontonet.training.losses import Loss

# The cost is the loss times 1 + prior · size / rows, so a prior fades as the rows are fitted. The smooth one,
# with size Σp²/2, keeps a classifier's nodes soft enough to move. The loose one, with Σlog(1 + p²)/2, lets
# them sharpen.
SMOOTH_PRIOR = 0.003
LOOSE_PRIOR = 0.2
SURE = 0.4  # a row's log loss when its class has two thirds of the probability
SETTLED = 0.01  # a total log loss past which steps would only inflate the scores
ROUNDING = 1e-11  # the relative squared error that float32 rows leave
STALL = 0.003  # the share of the cost that five steps must remove


@dataclass(frozen=True)
class Fitted:
    network: Network  # in training's units
    cost: float
    solved: bool  # every class is right, or the errors are down to rounding
    damping: float


@dataclass(frozen=True)
class Objective:
    x: Floats  # [inputs + links, rows]
    target: Floats  # [outputs, rows]
    weight: Floats
    offset: Floats | float  # what the level tables add
    loss: Loss
    interrupted: Callable[[], object]
    smooth: bool = False

    def minimise(
        self, network: Network, steps: int, damping: float = 1.0, until_solved: bool = True
    ) -> Fitted:
        with np.errstate(all="ignore"):  # a wild trial is merely refused
            return self._minimise(Flat(network), steps, damping, until_solved)

    def _minimise(self, flat: Flat, steps: int, damping: float, until_solved: bool) -> Fitted:
        vector = flat.vector
        scores = flat.scores(vector, self.x) + self.offset
        costs = [self._cost(scores, vector)]
        for _ in range(steps):
            stalled = len(costs) > 5 and costs[-1] > (1 - STALL) * costs[-6]
            sure = self.loss.classifies and costs[-1] < SETTLED
            if stalled or sure or self.interrupted() or (until_solved and self._solved(scores)):
                break
            slope, curvature = self._quadratic(flat, vector, scores)
            prior, scale = (
                self._precisions(scores, vector),
                1 / (1 + vector**2),
            )  # large numbers move by shares
            slope += prior * vector
            for _ in range(12):
                step, failed = lapack.dposv(curvature + np.diag(prior + damping * scale), slope)[1:]
                trial = np.clip(vector - step, flat.low, flat.high)
                trial_scores = flat.scores(trial, self.x) + self.offset
                if not failed and (cost := self._cost(trial_scores, trial)) < costs[-1]:
                    break
                damping *= 4
            else:
                break
            vector, scores, damping = trial, trial_scores, max(damping / 3, 1e-14)
            costs.append(cost)
        return Fitted(flat.network(vector), costs[-1], self._solved(scores), min(damping, 1e3))

    def _total(self, scores: Floats) -> float:
        """The loss whose slope by the scores is the expected target less the true one."""
        return float(self.loss.values(scores, self.target) @ self.weight) * (
            1 if self.loss.classifies else 0.5
        )

    def _burden(self, vector: Floats) -> float:
        size = SMOOTH_PRIOR * vector @ vector if self.smooth else LOOSE_PRIOR * np.log1p(vector**2).sum()
        return float(1 + 0.5 * size / len(self.weight))

    def _precisions(self, scores: Floats, vector: Floats) -> Floats | float:
        """Times the parameters, these are the prior's share of the cost's slope."""
        each = SMOOTH_PRIOR if self.smooth else LOOSE_PRIOR / (1 + vector**2)
        return each * (self._total(scores) / len(self.weight) / self._burden(vector))

    def _cost(self, scores: Floats, vector: Floats) -> float:
        cost = self._total(scores) * self._burden(vector)
        return cost if np.isfinite(cost) else np.inf

    def _solved(self, scores: Floats) -> bool:
        losses = self.loss.values(scores, self.target)
        return bool(losses.max() < SURE if self.loss.classifies else losses.mean() < ROUNDING)

    def _quadratic(self, flat: Flat, vector: Floats, scores: Floats) -> tuple[Floats, Floats]:
        """The loss's slope and Gauss-Newton matrix. Rows whose class is all but certain add nothing."""
        expected = self.loss.expected(scores)
        slopes = expected - self.target
        rows = np.abs(slopes).max(axis=0) >= 1e-7 * self.loss.classifies
        rows[0] = True
        expected, slopes, weight = expected[:, rows], slopes[:, rows], self.weight[rows]
        jacobian = flat.jacobian(vector, self.x[:, rows])
        slope = jacobian.reshape(len(vector), -1) @ (slopes * weight).ravel()
        if len(scores) > 1:  # softmax
            jacobian -= (jacobian * expected).sum(axis=1, keepdims=True)
            jacobian *= np.sqrt(expected * weight)
        else:
            jacobian *= np.sqrt(self.loss.curvature(slopes, self.target[:, rows]) * weight)
        root = jacobian.reshape(len(vector), -1)
        return slope, root @ root.T
