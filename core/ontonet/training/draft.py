"""A network in training: float32 arrays in the kernels' layout, and the priors learned with it."""

from typing import NamedTuple

import numpy as np

from ontonet.arrays import Flags, Floats, Integers
from ontonet.compiled.nodes import Nodes, fill_values, pack, workspace
from ontonet.network import Network, Node
from ontonet.training.descent import Scratch, fill_scores, to_slopes
from ontonet.training.losses import Loss
from ontonet.training.pool import Pool, pool_of
from ontonet.training.rows import Rows
from ontonet.training.threads import Spread

OFF = 1e9  # the ridge of an input that the linear path leaves out
SHARE = 32_768  # rows that one thread scores at a time


class Draft(NamedTuple):
    """Its signals are its inputs, a row of ones, and its nodes. Its last inputs may be frozen nodes."""

    pool: Pool
    loss: Loss
    nodes: Nodes
    weights: Floats  # [outputs, signals]
    ridge: Floats  # [signals] the precision of each weight's prior
    tables: tuple[Floats, ...]  # [outputs, levels] each
    dispersion: float = 1.0  # the loss over this is a log likelihood; for squared loss, the noise's variance
    frozen: tuple[Node, ...] = ()
    n_links: int = 0  # the first frozen nodes may be enhanced inputs

    @property
    def n_inputs(self) -> int:
        """Which is also the place of the bias among the signals."""
        return len(self.ridge) - len(self.nodes.kinds) - 1

    @property
    def n_nodes(self) -> int:
        return self.nodes.n + len(self.frozen) - self.n_links

    @property
    def stored_outputs(self) -> int:
        return max(len(self.weights) - 1, 1)

    def node_sizes(self, nodes: Nodes) -> Integers:
        """[nodes] the numbers that each stores, or a few more."""
        listed = self.pool.is_box[nodes.kinds] | (nodes.sizes != self.n_inputs) | bool(self.frozen)
        return self.pool.freedoms(nodes) + nodes.sizes * listed + self.stored_outputs  # type: ignore[no-any-return]

    @property
    def n_parameters(self) -> int:
        """As `Network` counts them, or a few more."""
        inputs, outputs = self.n_inputs - len(self.frozen), self.stored_outputs
        linear = min(inputs * outputs, int((self.ridge[:inputs] < OFF).sum()) * (outputs + 1))
        levels = sum(table.shape[1] for table in self.tables if table.any())
        frozen = sum(
            node.weights.size + node.settings.size + len(node.inputs) + outputs for node in self.frozen
        )
        return int((1 + levels) * outputs + linear + frozen + self.node_sizes(self.nodes).sum())

    def extended(self, rows: Rows) -> Rows:
        """The rows, with the values of the frozen nodes among their inputs."""
        if len(rows.x) == self.n_inputs:
            return rows
        pending = self.frozen[len(rows.x) - self.n_inputs :]
        network = Network(len(rows.x), pending, np.zeros((self.n_inputs, 1)), np.zeros(1))
        x = np.zeros((self.n_inputs, rows.x.shape[1]), np.float32)
        x[: len(rows.x)] = rows.x
        for layer in network.layers:
            nodes = [pending[number] for number in layer]
            pool = pool_of(tuple(dict.fromkeys(node.function for node in nodes)))  # links have their own
            packed = pack(nodes, pool.functions, np.float32)
            x[np.add(layer, len(rows.x))] = self._replace(pool=pool).values(packed, x)
        return Rows(x, rows.codes, rows.target, rows.weight, rows.n)

    def scratch(self) -> Scratch:
        (outputs, signals), memo = self.weights.shape, 2 + self.nodes.settings.shape[1]
        memos = 2 * signals + outputs
        room = workspace(memos + self.nodes.n * memo + self.nodes.weights.size)
        room[self.n_inputs] = 1
        scores = room[2 * signals : memos]
        return Scratch(
            room[:signals], room[memos:], scores, room[signals : 2 * signals], np.empty_like(self.weights)
        )

    def values(self, nodes: Nodes, x: Floats, out: Floats | None = None) -> Floats:
        """[nodes, rows] of any nodes from the pool."""
        out = np.empty((nodes.n, x.shape[1]), np.float32) if out is None else out
        fill_values(self.pool.kernels, nodes, np.ascontiguousarray(x), workspace(len(x)), out)
        return out

    def offset(self, rows: Rows) -> Floats:
        """[outputs, rows] what the level tables add; [0, rows] if there are none."""
        if not self.tables:
            return rows.target[:0]
        return sum(table.take(codes, 1) for table, codes in zip(self.tables, rows.codes, strict=True))  # type: ignore[return-value]

    def scores(self, rows: Rows, spread: Spread = map) -> Floats:
        scores, x = np.empty_like(rows.target), self.extended(rows).x

        def fill(start: int) -> None:
            fill_scores(
                self.pool.kernels, self.nodes, self.weights, x, start, start + SHARE, self.scratch(), scores
            )

        list(spread(fill, range(0, x.shape[1], SHARE)))
        return scores + self.offset(rows) if self.tables else scores

    def derivatives(self, scores: Floats, rows: Rows) -> tuple[Floats, Floats]:
        """[outputs, rows] the loss's slopes and curvatures by the scores, before the rows' weights."""
        slopes = scores.copy()
        to_slopes(self.loss.compiled, slopes, rows.target, 0, np.empty_like(rows.weight))
        return slopes, self.loss.curvature(slopes, rows.target)

    def without(self, removed: Flags) -> "Draft":
        """Less the nodes, and the inputs of the linear path, that are marked [signals]."""
        first = self.n_inputs + 1
        kept = ~removed
        kept[:first] = True
        weights, ridge = (self.weights * ~removed).compress(kept, 1), np.where(removed, OFF, self.ridge)[kept]
        return self._replace(nodes=self.nodes.take(kept[first:].nonzero()[0]), weights=weights, ridge=ridge)

    def add(self, nodes: Nodes, weights: Floats) -> "Draft":
        return self._replace(
            nodes=self.nodes.join(nodes),
            weights=np.concatenate([self.weights, weights], axis=1, dtype=np.float32),
            ridge=np.concatenate([self.ridge, np.full(nodes.n, self.node_ridge)]),
        )

    @property
    def node_ridge(self) -> float:
        """The precision of a new node's weight. Later nodes correct less, so it rises with their number."""
        start, rise = (1.5, 0.1) if self.loss.classifies else (3.0, 0.6)
        return float(start * (1 + self.nodes.n / 10) ** rise)
