"""A fitted network. It predicts in float64, and needs numba only for large batches."""

from collections import defaultdict
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any, Self

import numpy as np

from ontonet.arrays import Floats, Integers
from ontonet.network.node import Group, Node

# From so many rows, or terms times rows, the compiled kernels repay the time that they take to load.
COMPILED_ROWS, COMPILED_TERMS = 16_384, 30_000_000
CHUNK_TERMS = 1 << 16  # terms times rows evaluated at once, so that numpy's temporaries stay in cache


@dataclass(frozen=True, eq=False)
class Network:
    """scores = bias + weights·signals + one row of each level table.

    The signals are the inputs, then the nodes' values. A node may read any earlier signal, which is how
    cascades and enhanced inputs are stored. A regressor has one output, on the link scale in the target's
    units. A classifier has one for each class but the first: its log-odds against that class.
    """

    n_inputs: int
    nodes: tuple[Node, ...]
    weights: Floats  # [inputs + nodes, outputs]; the inputs' rows are the linear path, and may be zero
    bias: Floats  # [outputs]
    tables: tuple[Floats, ...] = ()  # [levels, outputs] for each row of the encoder's codes
    n_links: int = 0  # the first nodes may be enhanced inputs, which do not count as hidden nodes

    @property
    def n_outputs(self) -> int:
        return len(self.bias)

    @property
    def n_nodes(self) -> int:
        return len(self.nodes) - self.n_links

    @cached_property
    def n_parameters(self) -> int:
        """Every number needed to predict, with the indices of inputs wherever only some are read."""
        outputs, used = self.n_outputs, int(self.weights[: self.n_inputs].any(axis=1).sum())
        linear = min(self.n_inputs * outputs, used * (outputs + 1))
        hidden = sum(
            node.weights.size
            + node.settings.size
            + outputs
            + len(node.inputs) * (not node.reads_all(self.n_inputs))
            for node in self.nodes
        )
        return outputs + linear + hidden + sum(table.size for table in self.tables if table.any())

    @cached_property
    def n_terms(self) -> int:
        """Each input of each node: the work that a row takes."""
        return sum(len(node.inputs) for node in self.nodes)

    @cached_property
    def layers(self) -> list[list[int]]:
        """The nodes' numbers, layer by layer: each reads only inputs and earlier layers."""
        depth = np.zeros(self.n_inputs + len(self.nodes), int)
        layers = defaultdict(list)
        for number, node in enumerate(self.nodes):
            depth[self.n_inputs + number] = depth[node.inputs].max() + 1
            layers[depth[self.n_inputs + number]].append(number)
        return [layers[level] for level in sorted(layers)]

    def signals(self, values: Floats) -> Floats:
        """[inputs + nodes, rows] from encoded values [inputs, rows]."""
        signals = np.empty((len(self.weights), values.shape[1]))
        signals[: self.n_inputs] = values
        for start in range(0, values.shape[1], self._chunk_rows):
            for group in self._groups:
                group.evaluate(signals[:, start : start + self._chunk_rows])
        return signals

    def scores(self, values: Floats, codes: Integers | None = None) -> Floats:
        """[outputs, rows] from encoded values [inputs, rows] and level codes [tables, rows]."""
        n_rows = values.shape[1]
        is_large = n_rows >= COMPILED_ROWS or n_rows * self.n_terms >= COMPILED_TERMS
        scores = (self.compiled if is_large else self)._weighted_signals(values)
        scores += self.bias[:, None]
        for table, levels in zip(self.tables, () if codes is None else codes, strict=True):
            scores += table[levels].T
        return scores

    @cached_property
    def compiled(self) -> "Network":
        """The same network on compiled kernels at every batch size. Loading them takes a moment."""
        if not self.nodes:
            return self
        from ontonet.compiled.predicting import CompiledNetwork

        return CompiledNetwork(**self.__getstate__())

    def to_dict(self) -> dict[str, Any]:
        from ontonet.network.document import write

        return write(self)

    @classmethod
    def from_dict(cls, document: Any) -> Self:
        """Raises InputError unless the document is a whole, finite, well-connected network."""
        from ontonet.network.document import read

        return cls(**read(document))

    def __getstate__(self) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    def _weighted_signals(self, values: Floats) -> Floats:
        scores = np.empty((self.n_outputs, values.shape[1]))
        for start in range(0, values.shape[1], self._chunk_rows):
            rows = slice(start, start + self._chunk_rows)
            scores[:, rows] = self.weights.T @ self.signals(values[:, rows])
        return scores

    @cached_property
    def _groups(self) -> list[Group]:
        members = defaultdict(list)
        for depth, layer in enumerate(self.layers):
            for number in layer:
                members[depth, self.nodes[number].function].append(number)
        return [
            Group([self.nodes[j] for j in js], [self.n_inputs + j for j in js]) for js in members.values()
        ]

    @cached_property
    def _chunk_rows(self) -> int:
        return max(64, CHUNK_TERMS // max([self.n_inputs, 1, *(len(group.inputs) for group in self._groups)]))
