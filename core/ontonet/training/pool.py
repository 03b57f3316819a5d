"""The functions of a network, with their kernels and the priors on their parameters as arrays.

A parameter's prior is a column of six numbers: the stride of its steps; the precision that draws it to its
anchor; a tail, which turns the pull into precision·(p − anchor) / (1 + tail·p²), so that clear evidence can
take it far; and its bounds.
"""

from collections.abc import Callable, Sequence
from functools import lru_cache

import numpy as np

from ontonet.arrays import Floats, Integers
from ontonet.compiled.node_kernel import kernel_address
from ontonet.compiled.nodes import Nodes
from ontonet.transfer import Parameter, Role, TransferFunction

STRIDE, PRECISION, ANCHOR, TAIL, LOW, HIGH = range(6)
UNUSED = len(Role)  # the role of a slot that only wider functions fill
LARGEST = 1e7


def _prior(parameter: Parameter, width: float) -> tuple[float, ...]:
    """For inputs of unit spread, and an output function of this width."""
    stride, precision, tail = {
        Role.DIRECTION: (width, 4 / width**2, 0.5 / width**2),
        Role.OFFSET: (width, 0.05, 0),
        Role.CENTRE: (1, 0.2, 0),
        Role.SCALE: (0.5, 8, 2),
        Role.THRESHOLD: (1.5, 0, 0),
        Role.SLOPE: (0.8, 0.6, 1),
        Role.REACH: (1.5, 0, 0),
        Role.BEND: (0.3 * width, 2.5 / width**2, 0),
        Role.SHAPE: (0.5, 2, 0),
    }[parameter.role]
    return (
        stride,
        precision,
        parameter.start,
        tail,
        max(parameter.low, -LARGEST),
        min(parameter.high, LARGEST),
    )


class Slots:
    """Tables over [kinds, slots], for either the settings or the per-input weights of every function."""

    def __init__(
        self, functions: Sequence[TransferFunction], parameters: list[tuple[Parameter, ...]]
    ) -> None:
        self.counts = np.array([len(each) for each in parameters])
        self.roles = np.full((len(functions), self.counts.max()), UNUSED)
        self.priors = np.zeros((6, *self.roles.shape), np.float32)
        for kind, (function, each) in enumerate(zip(functions, parameters, strict=True)):
            for slot, parameter in enumerate(each):
                self.roles[kind, slot] = parameter.role
                self.priors[:, kind, slot] = _prior(parameter, function.output.width)
        self.multiplied = (self.roles == Role.SCALE) | (self.roles == Role.SLOPE)

    def priors_of(self, kinds: Integers, values: Floats) -> Floats:
        """[6, len(kinds), slots]. Inverse widths move by shares of themselves."""
        priors = self.priors.take(kinds, 1)
        priors[STRIDE] *= np.maximum(np.abs(values) * self.multiplied.take(kinds, 0), 1)
        return priors

    def filled(self, kinds: Integers, by_role: Floats) -> Floats:
        """[len(kinds), slots] from how far each role starts from its anchor [len(kinds), roles + 1]."""
        priors = self.priors.take(kinds, 1)
        values = by_role[np.arange(len(kinds))[:, None], self.roles.take(kinds, 0)] + priors[ANCHOR]
        return np.minimum(np.maximum(values, priors[LOW]), priors[HIGH])  # type: ignore[no-any-return]


class Pool:
    """A node's kind is its function's place here. A box is a node whose first two weights are an edge's."""

    def __init__(self, functions: tuple[TransferFunction, ...]) -> None:
        self.functions = functions
        self.kernels = np.array([kernel_address(function, training=True) for function in functions])
        self.settings = Slots(functions, [function.per_node for function in functions])
        self.weights = Slots(functions, [function.per_input for function in functions])
        self.widths = np.array([function.output.width for function in functions], np.float32)
        self.is_box = self.weights.roles[:, 0] == Role.THRESHOLD
        self.is_interval = (self.weights.roles == Role.REACH).any(axis=1)
        self._in_widths = (self.is_box[:, None] & ~self.weights.multiplied).astype(np.float32)
        none = np.empty(0, np.intp)
        settings, weights = (
            np.empty((0, each.roles.shape[1]), np.float32) for each in (self.settings, self.weights)
        )
        self.no_nodes = Nodes(none, none, settings, none, weights)

    def __reduce__(self) -> tuple[Callable[..., "Pool"], tuple[tuple[TransferFunction, ...]]]:
        return pool_of, (self.functions,)  # kernels have other addresses in another process

    def freedoms(self, nodes: Nodes) -> Integers:
        """[nodes] how many parameters each has."""
        return nodes.sizes * self.weights.counts[nodes.kinds] + self.settings.counts[nodes.kinds]  # type: ignore[no-any-return]

    def priors(self, nodes: Nodes) -> tuple[Floats, Floats]:
        """[6, parameters] for the settings, and for the weights."""
        kinds = nodes.kinds.repeat(nodes.sizes)
        by_weight = self.weights.priors_of(kinds, nodes.weights)
        if self.is_box.any():  # an edge moves in units of its width, however sharp it is
            by_weight[STRIDE] /= np.maximum(np.abs(nodes.weights[:, 1:2]) * self._in_widths.take(kinds, 0), 1)
        return self.settings.priors_of(nodes.kinds, nodes.settings).reshape(6, -1), by_weight.reshape(6, -1)


@lru_cache(maxsize=64)
def pool_of(functions: tuple[TransferFunction, ...]) -> Pool:
    return Pool(functions)
