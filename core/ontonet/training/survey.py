"""The loss as a quadratic in the output weights: what adding or removing a signal would change."""

from functools import cached_property

import numpy as np
from scipy.linalg import lapack

from ontonet.arrays import Flags, Floats, Integers
from ontonet.compiled.jit import kernel, part
from ontonet.compiled.nodes import Nodes
from ontonet.training.draft import OFF
from ontonet.training.residuals import Residuals

ROUNDING = 2e-5  # added to the Gram matrix's diagonal, relatively, since its products are float32
PANEL = 128


class Survey:
    """Of the draft's live signals, and after them any candidates. Gains and charges are in nats.

    All outputs share one Gram matrix, under their mean curvature; `share` corrects its diagonal for each.
    """

    def __init__(self, residuals: Residuals, candidates: Nodes | None = None, held: int = 0) -> None:
        """The draft's first `held` nodes are left out: their weights stay as they are."""
        draft = self.draft = residuals.draft
        nodes, live = draft.nodes, draft.ridge < OFF
        if held:
            nodes, live[draft.n_inputs + 1 :][:held] = nodes.take(np.arange(held, nodes.n)), False
        self.live = live.nonzero()[0]
        m = self.m = len(self.live)
        bias, outputs = m - nodes.n - 1, len(draft.weights)
        nodes = nodes if candidates is None else nodes.join(candidates)

        def sums(chunk: slice) -> tuple[Floats, Floats, Floats | float]:
            x = residuals.rows.x[:, chunk]
            signals = np.empty((bias + 1 + nodes.n, x.shape[1]), np.float32)
            signals[:bias], signals[bias] = x[self.live[:bias]], 1
            draft.values(nodes, x, signals[bias + 1 :])
            pull = signals @ residuals.slopes[:, chunk].T
            own = np.square(signals) @ residuals.curvatures[:, chunk].T if outputs > 1 else 0.0
            signals *= np.sqrt(residuals.curvature[chunk])
            return signals @ signals.T, pull, own

        n = bias + 1 + nodes.n
        self.gram, self.pull, own = np.zeros((n, n)), np.zeros((n, outputs)), np.full((n, outputs), 1e-9)
        for gram, slope, curvature in residuals.spread(sums, residuals.chunks()):
            self.gram += gram
            self.pull -= slope
            own += curvature
        self.share = own * (outputs / own.sum(axis=1, keepdims=True))
        self.gram.ravel()[:: n + 1] *= 1 + ROUNDING
        self.pull[:m] -= (draft.ridge * draft.weights).T[self.live]
        self.means = self._expanded(self.gram[bias, :m] / (self.gram[bias, bias] + 1e-30))
        self.whiten = _inverse_root(self.gram[:m, :m], draft.ridge[self.live])

    def _expanded(self, live: Floats) -> Floats:
        """[..., signals] from [live signals, ...]."""
        every = np.zeros((*live.shape[1:], len(self.draft.ridge)), np.float32)
        every[..., self.live] = live.T
        return every

    @cached_property
    def variances(self) -> Floats:
        """[signals] of the output weights' posterior."""
        return self._expanded(np.einsum("ij,ij->j", self.whiten, self.whiten))

    def newton_step(self) -> Floats:
        """[outputs, signals]"""
        return self._expanded(self.whiten.T @ (self.whiten @ self.pull[: self.m]))

    def select(self, charges: Floats, count: int) -> tuple[Integers, Floats]:
        """The best candidates in order, by forward selection, and each one's first gain less its charge."""
        gram, pull, _ = self._projected
        chosen, gains = np.empty(min(count, len(gram)), np.intp), np.empty(len(gram))
        room = (np.empty((len(chosen), len(gram))), gram.diagonal().copy())
        ridge, share = self.draft.node_ridge, self.share[self.m :]
        _forward_selection(gram, pull.copy(), share, charges.astype(float), ridge, *room, chosen, gains)
        return chosen, gains

    def step_with(self, chosen: Integers) -> tuple[Floats, Floats]:
        """The Newton step for the present signals, and for these candidates, once they are added."""
        gram, pull, overlap = self._projected
        root = _inverse_root(gram[chosen][:, chosen], np.full(len(chosen), self.draft.node_ridge))
        new = root.T @ (root @ pull[chosen])
        return self.newton_step() - self._expanded(self.whiten.T @ (overlap[:, chosen] @ new)), new.T

    @cached_property
    def _projected(self) -> tuple[Floats, Floats, Floats]:
        """The candidates' Gram matrix and pull, less what the present signals can do."""
        m = self.m
        overlap = self.whiten @ self.gram[:m, m:]
        pull = self.pull[m:] - overlap.T @ (self.whiten @ self.pull[:m])
        return self.gram[m:, m:] - overlap.T @ overlap, pull, overlap

    def eliminate(self, charges: Floats, least: int = 0) -> tuple[Flags, Floats]:
        """Optimal brain surgery: the signals worth less than their charges, and weights that do without them.

        At least `least` go, the cheapest for their charges first. A signal with no charge always stays.
        """
        covariance, left = self.whiten.T @ self.whiten, np.arange(self.m)
        weights, charges = self.draft.weights.T[self.live].astype(float, order="C"), charges[self.live]
        while True:  # the covariance is brought up to date once for each panel of removals, by BLAS
            panel, gone = np.zeros((PANEL, len(left))), np.zeros(len(left), bool)
            costs, variances = charges[left].astype(float), covariance.diagonal().copy()
            _backward_elimination(covariance, variances, weights, self.share[left], costs, least, panel, gone)
            kept = (~gone).nonzero()[0]
            left, weights, panel, least = left[kept], weights[kept], panel[:, kept], least - PANEL
            if len(gone) - len(kept) < PANEL:
                break
            covariance = covariance.take(kept, 0).take(kept, 1)
            covariance -= panel.T @ panel
        removed, every = np.ones(self.m), np.zeros((self.m, weights.shape[1]))
        removed[left], every[left] = 0, weights
        return self._expanded(removed) > 0, self._expanded(every)


def _inverse_root(gram: Floats, ridge: Floats) -> Floats:
    """L⁻¹, where L·Lᵀ is the Gram matrix plus its ridge."""
    for damping in (0.0, 1e-3, 1.0):  # rounding can leave nearly equal signals slightly indefinite
        factor, failed = lapack.dpotrf(gram + np.diag(ridge + damping * np.abs(gram.diagonal())), lower=True)
        if not failed:
            return lapack.dtrtri(factor, lower=True, overwrite_c=True)[0]  # type: ignore[no-any-return]
    return np.diag(1 / np.sqrt(np.abs(gram).sum(axis=1) + ridge))


@part
def _factor_row(row: Floats, factor: Floats, turn: int, pivot: int, size: float) -> None:
    """Fill in the next row of a pivoted Cholesky factor, from the matrix's row at the pivot."""
    direction = factor[turn]
    for j in range(len(row)):
        direction[j] = row[j] / size
    for earlier in range(turn):
        overlap = factor[earlier, pivot] / size
        for j in range(len(row)):
            direction[j] -= overlap * factor[earlier, j]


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
    """Fill `chosen` and the first turn's `gains`. `left` is the variance that is still a candidate's own."""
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
        _factor_row(gram[best], basis, turn, best, size)
        direction = basis[turn]
        for j in range(len(gram)):
            if j != best:
                left[j] -= direction[j] ** 2
                for k in range(pull.shape[1]):
                    pull[j, k] -= direction[j] * pull[best, k] / size


@kernel
def _backward_elimination(
    covariance: Floats,
    variances: Floats,
    weights: Floats,
    share: Floats,
    charges: Floats,
    least: int,
    panel: Floats,
    gone: Flags,
) -> None:
    """Mark up to a panel of signals as gone. The covariance that remains is this one less panelᵀ·panel."""
    for turn in range(len(panel)):
        worst, lowest = -1, np.inf
        for j in range(len(weights)):
            if not gone[j] and charges[j] > 0:
                worth = 0.0
                for k in range(weights.shape[1]):
                    worth += weights[j, k] ** 2 * share[j, k]
                worth /= 2 * variances[j] * charges[j]
                if worth < lowest:
                    worst, lowest = j, worth
        if worst < 0 or (lowest >= 1 and turn >= least):
            return
        gone[worst], size = True, np.sqrt(variances[worst])
        _factor_row(covariance[worst], panel, turn, worst, size)
        direction = panel[turn]
        for j in range(len(weights)):
            if not gone[j]:
                variances[j] = max(variances[j] - direction[j] ** 2, 1e-30)
                for k in range(weights.shape[1]):
                    weights[j, k] -= direction[j] * weights[worst, k] / size
