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
# with size Σp²/2, serves growth: it keeps nodes soft enough to move, and keeps out huge cancelling numbers
# that a float32 draft cannot hold. The loose one, with Σlog(1 + p²)/2, lets nodes sharpen at the end.
SMOOTH_PRIOR = 0.003
LOOSE_PRIOR = 0.2
SURE = 0.4  # a row's log loss when its class has two thirds of the probability
SETTLED = 0.01  # a total log loss past which steps would only inflate the scores
ROUNDING = 1e-11  # the relative squared error that float32 rows leave
STALL = 0.003  # the share of the cost that five steps must remove
CERTAIN = 1e-7  # a row whose probabilities are this close to its class adds nothing to a step
LEAST_DAMPING = 1e-14
RETRIES = 12  # of one step, each with more damping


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

    @np.errstate(all="ignore")  # a wild trial is merely refused
    def minimise(
        self, network: Network, steps: int, damping: float = 1.0, until_solved: bool = True
    ) -> Fitted:
        flat = Flat(network)
        vector = flat.vector
        scores = flat.scores(vector, self.x) + self.offset
        costs = [self._cost(scores, vector)]
        damping = min(damping, costs[0] + LEAST_DAMPING)  # more would pass for a stall
        for _ in range(steps):
            stalled = len(costs) > 5 and costs[-1] > (1 - STALL) * costs[-6]
            sure = self.loss.classifies and costs[-1] < SETTLED
            if stalled or sure or self.interrupted() or (until_solved and self._solved(scores)):
                break
            propose = self._steps_from(flat, vector, scores)
            for _ in range(RETRIES):
                trial = propose(damping)
                trial_scores = flat.scores(trial, self.x) + self.offset
                if (cost := self._cost(trial_scores, trial)) < costs[-1]:
                    break
                damping *= 4
            else:
                break
            vector, scores, damping = trial, trial_scores, max(damping / 3, LEAST_DAMPING)
            costs.append(cost)
        return Fitted(flat.network(vector), costs[-1], self._solved(scores), min(damping, 1e3))

    def _total(self, scores: Floats) -> float:
        """The loss whose slope by the scores is the expected target less the true one."""
        total = float(self.loss.values(scores, self.target) @ self.weight)
        return total if self.loss.classifies else total / 2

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

    def _steps_from(self, flat: Flat, vector: Floats, scores: Floats) -> Callable[[float], Floats]:
        """Where a Gauss-Newton step leads, for any damping.

        A second solve takes back what the scores do beyond their tangent (geodesic acceleration). Nodes that
        nearly cancel make long curved valleys, along which straight steps only crawl.
        """
        expected = self.loss.expected(scores)
        rows = np.abs(expected - self.target).max(axis=0) >= CERTAIN * self.loss.classifies
        rows[0] = True
        x, expected, target, weight = (a[..., rows] for a in (self.x, expected, self.target, self.weight))
        softmax, slopes = len(scores) > 1, expected - target
        root = np.sqrt(weight * (expected if softmax else self.loss.curvature(slopes, target)))

        def whitened(change: Floats) -> Floats:
            """Changes of scores [..., outputs, rows], flat, in units that make the loss a plain square."""
            if softmax:
                change = change - (change * expected).sum(axis=-2, keepdims=True)
            return (change * root).reshape(*change.shape[:-2], -1)

        jacobian, prior = flat.jacobian(vector, x), self._precisions(scores, vector)
        slope = jacobian.reshape(len(vector), -1) @ (slopes * weight).ravel() + prior * vector
        tangent = whitened(jacobian)
        curvature, present = tangent @ tangent.T, (scores - self.offset)[:, rows]

        def propose(damping: float) -> Floats:
            stiffness = prior + damping / (1 + vector**2)  # large numbers move by shares of themselves
            factor, step, failed = lapack.dposv(curvature + np.diag(stiffness), slope)
            if failed:
                return vector
            straight = np.clip(vector - step, flat.low, flat.high)
            bend = whitened(flat.scores(straight, x) - present) - (straight - vector) @ tangent
            return np.clip(straight - lapack.dpotrs(factor, tangent @ bend)[0], flat.low, flat.high)  # type: ignore[no-any-return]

        return propose
