"""A layer of random nodes. They start from the inputs, and never see the target."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from ontonet.arrays import Floats, Integers
from ontonet.compiled.node_kernel import kernel_address
from ontonet.compiled.nodes import Nodes, fill_values, workspace
from ontonet.training.pool import Pool, pool_of
from ontonet.training.starts import random_nodes
from ontonet.transfer import TransferFunction

JITTER = 0.1  # moves a step's border off the rows of a discrete input, where rounding would pick their side
SHARING = 8  # local nodes may start as narrow as if this many shared each neighbourhood


@dataclass(frozen=True)
class Layer:
    pool: Pool
    nodes: Nodes

    @classmethod
    def of(cls, counts: dict[TransferFunction, int], x: Floats, rng: np.random.Generator) -> Self:
        """From inputs x [inputs, rows] in random order. Any first few nodes mix the functions as all do."""
        pool, quotas = pool_of(tuple(counts)), list(counts.values())
        if not len(x) or not sum(quotas):
            return cls(pool, pool.no_nodes)
        turns = np.concatenate([(np.arange(quota) + 0.5) / max(quota, 1) for quota in quotas])
        kinds = np.arange(len(quotas)).repeat(quotas)[turns.argsort(kind="stable")]
        x = x.take(np.arange(max(len(kinds), 256)), 1, mode="wrap")
        x += JITTER * (rng.random(x.shape, np.float32) - 0.5)
        pairs = np.array([np.arange(len(kinds)), rng.integers(x.shape[1], size=len(kinds))])
        return cls(pool, random_nodes(pool, kinds, x, pairs, rng, detail=1 + len(kinds) / SHARING))

    def affordable(self, room: float, outputs: int, n_inputs: int | None) -> int:
        """How many fit in `room` numbers. A node that reads all `n_inputs` needs no list of them."""
        sizes = self.nodes.sizes
        numbers = self.pool.freedoms(self.nodes) + sizes * (sizes != n_inputs) + outputs
        return int((numbers.cumsum() <= room).sum())

    def first(self, size: int, dtype: Any) -> "Layer":
        kinds, sizes, settings, inputs, weights = self.nodes
        terms = sizes[:size].sum()
        settings, weights = settings[:size].astype(dtype), weights[:terms].astype(dtype)
        return Layer(self.pool, Nodes(kinds[:size], sizes[:size], settings, inputs[:terms], weights))

    def fill(self, x: Floats, out: Floats) -> None:
        """out [nodes, rows] from x [inputs, rows], both of the nodes' type, in whole blocks."""
        if self.nodes.n:
            fill_values(self._kernels(x.dtype), self.nodes, x, workspace(len(x), x.dtype), out)

    def _kernels(self, dtype: Any) -> Integers:
        if dtype == np.float32:
            return self.pool.kernels
        return np.array([kernel_address(function, training=False) for function in self.pool.functions])
