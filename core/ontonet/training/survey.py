"""The loss as a quadratic in the output weights: what adding or removing a signal would change."""

import numpy as np
from scipy.linalg import lapack

from ontonet.arrays import Floats, Integers
from ontonet.compiled.jit import kernel
from ontonet.compiled.nodes import Nodes
from ontonet.training.draft import Draft
from ontonet.training.knobs import T
from ontonet.training.rows import Rows


class Survey:
    def __init__(self, draft: Draft, rows: Rows, scores: Floats) -> None:
        self.draft, self.rows, self.scores = draft, rows, scores
        self.slopes, self.curvatures = draft.derivatives(scores, rows)
        self.curvature = self.curvatures[0] if len(scores) == 1 else self.curvatures.mean(axis=0)
        self.root = np.sqrt(self.curvature)
        first = draft.first_node
        signals = np.empty((len(draft.ridge), len(self.root)), np.float32)
        signals[: first - 1], signals[first - 1] = rows.x, 1
        draft.values(draft.nodes, rows, signals[first:])
        self.pull = -(signals @ self.slopes.T) - (draft.ridge * draft.weights).T  # [signals, outputs]
        self.share = self._share(signals)
        signals *= self.root
        self.signals, self.gram = signals, (signals @ signals.T).astype(float)
        self.factorise(draft.ridge)

    def _share(self, values: Floats) -> Floats:
        """[signals, outputs] each output's own curvature along a signal, over the shared one."""
        if len(self.slopes) == 1:
            return np.ones((len(values), 1))
        own = (np.square(values) @ self.curvatures.T).astype(float) + 1e-9
        return own / own.mean(axis=1, keepdims=True)

    def factorise(self, ridge: Floats) -> None:
        matrix = self.gram.copy()
        diagonal = matrix.ravel()[:: len(matrix) + 1]
        diagonal += ridge + 2e-5 * diagonal
        factor, failed = lapack.dpotrf(matrix.T, lower=True)
        if failed:
            diagonal *= 1.01
            factor, failed = lapack.dpotrf(matrix.T, lower=True)
        self.whiten = lapack.dtrtri(factor, lower=True, overwrite_c=True)[0]

    @property
    def variances(self) -> Floats:
        return np.einsum("ij,ij->j", self.whiten, self.whiten)

    def select(self, candidates: Nodes, charges: Floats, count: int) -> tuple[Integers, Floats, Floats]:
        """The best few by forward selection, each candidate's first gain, and a Newton step."""
        values = self.draft.values(candidates, self.rows)
        pull, share = -(values @ self.slopes.T).astype(float), self._share(values)
        values *= self.root
        overlap, explained = self.whiten @ (self.signals @ values.T), self.whiten @ self.pull
        gram = (values @ values.T).astype(float)
        gram.ravel()[:: len(gram) + 1] *= 1 + 2e-5
        gram -= overlap.T @ overlap
        pull -= overlap.T @ explained
        chosen, gains = np.empty(min(count, len(gram)), np.intp), np.empty(len(gram))
        _forward_selection(
            gram,
            pull.copy(),
            share,
            charges.astype(float),
            T.lv,
            np.empty((len(chosen), len(gram))),
            gram.diagonal().copy(),
            chosen,
            gains,
        )
        new = lapack.dgesv(gram[chosen][:, chosen] + T.lv * np.eye(len(chosen)), pull[chosen])[2]
        if len(self.slopes) > 1:
            new /= np.maximum(share[chosen], 1)
        old = self.whiten.T @ (explained * (len(self.slopes) == 1) - overlap[:, chosen] @ new)
        return chosen, gains, np.concatenate([old, new]).T

    def eliminate(self, charges: Floats, least: int = 0) -> tuple[Integers, Floats]:
        """The signals that are worth less than their charges, and the weights that make up for them."""
        covariance, weights = self.whiten.T @ self.whiten, self.draft.weights.T.astype(float, order="C")
        removed = np.zeros(len(weights), bool)
        _backward_elimination(covariance, weights, self.share, charges.astype(float), least, removed)
        return removed, np.ascontiguousarray(weights.T, np.float32)


@kernel
def _forward_selection(
    gram: Floats,
    pull: Floats,
    share: Floats,
    charges: Floats,
    ridge: float,
    basis: Floats,
    left: Floats,
    chosen: Integers,
    gains: Floats,
) -> None:
    for turn in range(len(chosen)):
        best, most = 0, -np.inf
        for j in range(len(gram)):
            gain = -charges[j]
            for k in range(pull.shape[1]):
                gain += 0.5 * pull[j, k] ** 2 / (max(left[j], 0) * share[j, k] + ridge)
            if turn == 0:
                gains[j] = gain
            if gain > most:
                best, most = j, gain
        chosen[turn], charges[best] = best, 1e300
        size = np.sqrt(max(left[best], 0) + ridge)
        direction = basis[turn]
        for j in range(len(gram)):
            direction[j] = gram[best, j] / size
        for earlier in range(turn):
            factor = basis[earlier, best] / size
            for j in range(len(gram)):
                direction[j] -= factor * basis[earlier, j]
        for j in range(len(gram)):
            if j != best:
                left[j] -= direction[j] ** 2
                for k in range(pull.shape[1]):
                    pull[j, k] -= direction[j] * pull[best, k] / size


@kernel
def _backward_elimination(
    covariance: Floats, weights: Floats, share: Floats, charges: Floats, least: int, removed: Integers
) -> None:
    for turn in range(len(weights)):
        worst, lowest = -1, np.inf
        for j in range(len(weights)):
            if not removed[j] and charges[j] > 0:
                worth = 0.0
                for k in range(weights.shape[1]):
                    worth += 0.5 * weights[j, k] ** 2 * share[j, k] / (covariance[j, j] * charges[j])
                if worth < lowest:
                    worst, lowest = j, worth
        if worst < 0 or (lowest >= 1 and turn >= least):
            return
        removed[worst], column = True, covariance[worst]
        for j in range(len(weights)):
            if not removed[j]:
                factor, row = column[j] / column[worst], covariance[j]
                for k in range(weights.shape[1]):
                    weights[j, k] -= factor * weights[worst, k]
                for i in range(len(row)):
                    row[i] -= factor * column[i]
        for k in range(weights.shape[1]):
            weights[worst, k] = 0
