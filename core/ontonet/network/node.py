"""One hidden node, and the evaluation of many that share a transfer function."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ontonet.arrays import Floats, Integers
from ontonet.transfer import TransferFunction


@dataclass(frozen=True, eq=False)
class Node:
    function: TransferFunction
    inputs: Integers  # [m] the signals that it reads
    weights: Floats  # [m, len(function.per_input)]
    settings: Floats  # [len(function.per_node)]

    def reads_all(self, n_inputs: int) -> bool:
        """Whether it reads the network's inputs in their order, and so needs no list of them."""
        return len(self.inputs) == n_inputs and self.inputs.tolist() == list(range(n_inputs))


class Group:
    """Nodes of one function that do not read each other, with all their terms side by side."""

    def __init__(self, nodes: Sequence[Node], signals: Sequence[int]) -> None:
        sizes = [len(node.inputs) for node in nodes]
        self.function = nodes[0].function
        self.signals = np.array(signals)
        self.starts = np.cumsum([0, *sizes[:-1]])
        self.inputs = np.concatenate([node.inputs for node in nodes])
        self.following = np.roll(self.inputs, -1)
        self.following[self.starts - 1] = np.roll(self.inputs[self.starts], 1)  # each node wraps round alone
        self.weights = list(np.concatenate([node.weights for node in nodes]).T[..., None])
        settings = np.array([node.settings for node in nodes]).T[..., None]
        self.settings = list(settings)
        self.term_settings = list(settings.repeat(sizes, axis=1))

    def evaluate(self, signals: Floats) -> None:
        """Fill in these nodes' rows of signals [inputs + nodes, rows]."""
        activation, following = self.function.activation, None
        if activation.rotation:
            following = signals[self.following]
            if activation.rotation == "open":
                following[self.starts - 1] = 0
        terms = self.function.terms(signals[self.inputs], following, self.weights, self.term_settings)
        gather = np.multiply if activation.product else np.add
        totals = [gather.reduceat(term, self.starts) for term in terms]
        signals[self.signals] = self.function.finish(totals, self.settings)
