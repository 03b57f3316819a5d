"""A network in training: float32 arrays in the kernels' layout, and the priors learned with it."""

from dataclasses import dataclass, replace

import numpy as np

from ontonet.arrays import Floats, Integers
from ontonet.compiled.node_kernel import BLOCK
from ontonet.compiled.nodes import Nodes, aligned, fill_values
from ontonet.training.descent import Scratch, fill_scores, to_slopes
from ontonet.training.losses import Loss
from ontonet.training.pool import Pool
from ontonet.training.rows import Rows

OFF = 1e9  # the ridge of an input that the linear path leaves out


@dataclass(frozen=True, eq=False)
class Draft:
    pool: Pool
    loss: Loss
    nodes: Nodes
    weights: Floats  # [outputs, inputs + 1 + nodes]: the linear path, the bias, the nodes
    ridge: Floats  # [inputs + 1 + nodes] the precision of each weight's prior
    tables: tuple[Floats, ...]  # [outputs, levels] each
    relevance: Floats  # [inputs]
    dispersion: float = (
        1.0  # the loss over this is a log likelihood; under the squared loss, the noise's variance
    )

    @property
    def first_node(self) -> int:
        return self.weights.shape[1] - self.nodes.n

    @property
    def stored_outputs(self) -> int:
        return max(len(self.weights) - 1, 1)

    def node_sizes(self, nodes: Nodes) -> Integers:
        return self.pool.sizes(nodes, self.first_node - 1, self.stored_outputs)

    @property
    def n_parameters(self) -> int:
        inputs, outputs = self.first_node - 1, self.stored_outputs
        linear = min(inputs * outputs, int((self.ridge[:inputs] < OFF).sum()) * (outputs + 1))
        levels = sum(table.shape[1] for table in self.tables if table.any())
        return (1 + levels) * outputs + linear + int(self.node_sizes(self.nodes).sum())

    def scratch(self) -> Scratch:
        (outputs, signals), memo = self.weights.shape, 2 + self.nodes.settings.shape[1]
        room = aligned((2 * signals + outputs + self.nodes.n * memo, BLOCK))
        room[self.first_node - 1] = 1
        memos = room[2 * signals + outputs :].reshape(-1, memo, BLOCK)
        scores = room[2 * signals : 2 * signals + outputs]
        return Scratch(
            room[:signals], memos, scores, room[signals : 2 * signals], np.empty_like(self.weights)
        )

    def values(self, nodes: Nodes, rows: Rows, out: Floats | None = None) -> Floats:
        """[nodes, rows] of any nodes from the pool."""
        out = np.empty((nodes.n, rows.x.shape[1]), np.float32) if out is None else out
        room = aligned((len(rows.x) + 2 + nodes.settings.shape[1], BLOCK))
        fill_values(self.pool.kernels, nodes, rows.x, room[: len(rows.x)], room[len(rows.x) :], out)
        return out

    def offset(self, rows: Rows) -> Floats:
        """[outputs, rows] what the level tables add; [0, rows] if there are none."""
        if not self.tables:
            return rows.target[:0]
        return sum(table.take(codes, axis=1) for table, codes in zip(self.tables, rows.codes, strict=True))  # type: ignore[return-value]

    def scores(self, rows: Rows) -> Floats:
        scores = np.empty_like(rows.target)
        fill_scores(self.pool.kernels, self.nodes, self.weights, rows.x, self.scratch(), scores)
        return scores + self.offset(rows) if self.tables else scores

    def derivatives(self, scores: Floats, rows: Rows) -> tuple[Floats, Floats]:
        """The log likelihood's slopes and curvatures by the scores, with the rows' weights in them."""
        slopes, loss, weight = scores.copy(), self.loss, rows.weight / np.float32(self.dispersion)
        to_slopes((loss.code, loss.width, loss.quantile), slopes, rows.target, 0, np.empty_like(weight))
        return slopes * weight, loss.curvature(slopes, rows.target) * weight

    def keep(self, kept: Integers) -> "Draft":
        signals = np.concatenate([np.arange(self.first_node), self.first_node + kept])
        return replace(
            self,
            nodes=self.nodes.take(kept),
            weights=self.weights.take(signals, 1),
            ridge=self.ridge[signals],
        )

    def add(self, nodes: Nodes, weights: Floats, ridge: float) -> "Draft":
        return replace(
            self,
            nodes=self.nodes.join(nodes),
            weights=np.concatenate([self.weights, weights], axis=1, dtype=np.float32),
            ridge=np.concatenate([self.ridge, np.full(nodes.n, ridge)]),
        )
