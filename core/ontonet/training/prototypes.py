"""A cone at each of many rows, weighted by kernel ridge regression: a rival that remembers its neighbours.

Growth keeps only what pays for its numbers. Where the signal lies in thousands of small local details, this
member of a committee adds them all at once.
"""

import math
from collections.abc import Callable

import numpy as np
from scipy import linalg
from sklearn.metrics import euclidean_distances

from ontonet.arrays import Floats, Integers
from ontonet.compiled.nodes import pack
from ontonet.network import Node
from ontonet.options import TrainingOptions
from ontonet.training.draft import Draft
from ontonet.training.problem import Fold, Problem
from ontonet.training.residuals import CHUNK
from ontonet.training.rows import Rows
from ontonet.training.track import Jury, Lap
from ontonet.transfer import resolve_pool

(CONE,) = resolve_pool(["radial_coordinate"])
MOST_CONES = 3000
MOST_NUMBERS = 150_000
MOST_ROWS = 20_000  # beyond this, each cone stands for too many rows to add detail
RIDGES = (0.01, 0.05, 0.25, 1.25)  # in mean distances between rows
GAINS = (3, 4.5, 6.5, 9, 13)  # log-odds for a unit of a class's fitted indicator


def cones_suit(problem: Problem, options: TrainingOptions) -> bool:
    """Cones are fitted by least squares, and must not break what the user asked of the network's make-up."""
    n_inputs, n_rows = problem.values.shape
    asked = (options.pool, options.max_nodes, options.max_parameters, options.renormalise)
    return (
        n_inputs > 0
        and n_rows <= MOST_ROWS
        and problem.loss in ("squared", "logistic", "softmax")
        and options.strategy not in ("fixed", "cascade")
        and all(each is None for each in asked)
    )


class Cones:
    """Its signals are a row of ones, and the first cone less each other one, since Σ weights must be 0."""

    def __init__(self, rows: Rows, centres: Floats) -> None:
        self.rows, self.centres = rows, centres
        distances = euclidean_distances(centres)
        self.roughness = (distances[:1] + distances[:, :1] - distances) * distances.mean()

    def signals(self, chosen: Integers) -> Floats:
        distances = euclidean_distances(self.centres, self.rows.x[:, chosen].T.astype(float))
        signals = distances[:1] - distances
        signals[0] = 1
        return signals  # type: ignore[no-any-return]

    def sums(self, chosen: Integers, interrupted: Callable[[], object]) -> Floats:
        """[signals, signals + outputs] the normal equations of these rows."""
        m = len(self.centres)
        sums = np.zeros((m, m + len(self.rows.target)))
        for start in range(0, len(chosen), CHUNK):
            if interrupted():
                break
            part = chosen[start : start + CHUNK]
            root = np.sqrt(self.rows.weight[part])
            signals = self.signals(part) * root
            sums[:, :m] += signals @ signals.T
            sums[:, m:] += signals @ (self.rows.target[:, part] * root).T
        return sums

    def solve(self, sums: Floats, ridge: float) -> Floats:
        """[outputs, signals]"""
        m = len(self.centres)
        gram = sums[:, :m] + ridge * self.roughness
        gram.ravel()[:: m + 1] += 1e-11 * gram.diagonal().max()  # rounding, and centres that nearly coincide
        factor = linalg.cho_factor(gram.T, lower=True, overwrite_a=True, check_finite=False)
        return linalg.cho_solve(factor, sums[:, m:], check_finite=False).T  # type: ignore[no-any-return]

    def added_to(self, constant: Draft, weights: Floats) -> Draft:
        inputs, none = np.arange(constant.n_inputs), np.empty(0)
        nodes = [Node(CONE, inputs, centre[:, None], none) for centre in self.centres]
        by_cone = np.column_stack([weights[:, 1:].sum(axis=1), -weights[:, 1:]])
        draft = constant.add(pack(nodes, constant.pool.functions, np.float32), by_cone)
        draft.weights[:, constant.n_inputs] = weights[:, 0]
        return draft


def prototypes(
    constant: Draft,
    rows: Rows,
    folds: list[Fold],
    final_rows: Integers,
    jury: Jury,
    rng: np.random.Generator,
    interrupted: Callable[[], object],
) -> Lap | None:
    """The folds' held-out scores, with one network for all the final rows. None if cut short."""
    count = min(MOST_CONES, math.ceil(MOST_NUMBERS / (len(rows.x) + len(rows.target))))
    cones = Cones(rows, np.unique(rows.x[:, rng.permutation(final_rows)[:count]].T, axis=0).astype(float))
    whole = cones.sums(final_rows, interrupted)
    by_ridge: dict[float, list[Floats]] = {ridge: [] for ridge in RIDGES}
    for fold in folds:
        sums = whole - cones.sums(np.setdiff1d(final_rows, fold.train), interrupted)
        held = cones.signals(fold.held)
        for ridge, fitted in by_ridge.items():
            if interrupted():
                return None
            fitted.append(cones.solve(sums, ridge) @ held)

    gains, middle = (GAINS, 0.5) if constant.loss.classifies else ((1,), 0)
    scores = {
        (ridge, gain): gain * (np.hstack(fitted, dtype=np.float32) - middle)
        for ridge, fitted in by_ridge.items()
        for gain in gains
    }
    ridge, gain = min(scores, key=lambda choice: jury.loss_of(scores[choice]))
    weights = gain * cones.solve(whole, ridge)
    weights[:, 0] -= gain * middle
    return jury.lap([cones.added_to(constant, weights)], scores[ridge, gain])
