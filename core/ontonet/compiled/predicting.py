"""A fitted network on compiled kernels, in float64."""

from functools import cached_property

import numpy as np
from numba import intp

from ontonet.arrays import Floats, Integers
from ontonet.compiled.jit import kernel
from ontonet.compiled.node_kernel import BLOCK, kernel_address
from ontonet.compiled.nodes import Nodes, load_block, pack, place, run, workspace
from ontonet.network import Network


class CompiledNetwork(Network):
    @cached_property
    def _packed(self) -> tuple[Integers, Nodes, Floats]:
        pool = list(dict.fromkeys(node.function for node in self.nodes))
        kernels = np.array([kernel_address(function, training=False) for function in pool])
        return kernels, pack(self.nodes, pool, float), np.ascontiguousarray(self.weights, float)

    def _weighted_signals(self, values: Floats) -> Floats:
        scores = np.empty((self.n_outputs, values.shape[1]))
        room = workspace(len(self.weights) + 1, float)
        _predict(*self._packed, np.ascontiguousarray(values, float), room[1:], room[0], scores)
        return scores


@kernel
def _predict(
    kernels: Integers,
    nodes: Nodes,
    weights: Floats,
    x: Floats,
    signals: Floats,
    total: Floats,
    scores: Floats,
) -> None:
    for start in range(0, x.shape[1], BLOCK):
        load_block(x, start, signals)
        term = intp(0)
        for node in range(len(nodes.kinds)):
            run(kernels, nodes, node, term, signals, place(signals, len(x) + node), intp(0), intp(0), intp(0))
            term += nodes.sizes[node]
        for k in range(len(scores)):
            out = scores[k, start : start + BLOCK]
            for i in range(BLOCK):
                total[i] = 0
            for j in range(len(weights)):
                weight, signal = weights[j, k], signals[j]
                if weight != 0:
                    for i in range(BLOCK):
                        total[i] += weight * signal[i]
            for i in range(len(out)):
                out[i] = total[i]
