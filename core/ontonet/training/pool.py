"""The functions that compete, with their kernels and the priors on their parameters as arrays."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from ontonet.arrays import Floats, Integers
from ontonet.compiled.node_kernel import kernel_address
from ontonet.compiled.nodes import Nodes
from ontonet.training.knobs import T
from ontonet.transfer import Parameter, Role, TransferFunction

UNUSED = len(Role)
STRIDE, PRECISION, ANCHOR, TAIL, LOW, HIGH = range(6)


def _prior(parameter: Parameter, width: float) -> tuple[float, ...]:
    stride, precision, anchor, tail = {
        Role.DIRECTION: (width, T.lw / width**2, 0, 0),
        Role.OFFSET: (width, 0.05, 0, 0),
        Role.CENTRE: (1, T.lt, 0, 0),
        Role.SCALE: (0.5, T.ls * 2, 0, 0),
        Role.THRESHOLD: (T.lre, 0, 0, 0),
        Role.SLOPE: (T.lrs, T.lslope, 0, 1),
        Role.REACH: (T.lre, 0, 0, 0),
        Role.BEND: (0.3 * width, T.lbend / width**2, parameter.start, 0),
        Role.SHAPE: (0.5, 2, parameter.start, 0),
    }[parameter.role]
    return stride, precision, anchor, tail, max(parameter.low, -1e7), min(parameter.high, 1e7)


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


class Pool:
    def __init__(self, functions: tuple[TransferFunction, ...]) -> None:
        self.functions = functions
        self.kernels = np.array([kernel_address(function, training=True) for function in functions])
        self.settings = Slots(functions, [function.per_node for function in functions])
        self.weights = Slots(functions, [function.per_input for function in functions])
        self.widths = np.array([function.output.width for function in functions], np.float32)
        self.is_box = (self.weights.roles == Role.THRESHOLD).any(axis=1)

    def empty(self) -> Nodes:
        none = np.empty(0, np.intp)
        settings, weights = (
            np.empty((0, each.roles.shape[1]), np.float32) for each in (self.settings, self.weights)
        )
        return Nodes(none, none, settings, none, weights)

    def sizes(self, nodes: Nodes, n_inputs: int, n_outputs: int) -> Integers:
        """[nodes] the numbers that each stores."""
        listed = self.is_box[nodes.kinds] | (nodes.sizes != n_inputs)
        per_input = self.weights.counts[nodes.kinds] + listed
        return nodes.sizes * per_input + self.settings.counts[nodes.kinds] + n_outputs  # type: ignore[no-any-return]

    def priors(self, nodes: Nodes, relevance: Floats) -> list[Floats]:
        """[6, parameters] for the settings, and for the weights."""
        kinds = nodes.kinds.repeat(nodes.sizes)
        by_setting, by_weight = self.settings.priors.take(nodes.kinds, 1), self.weights.priors.take(kinds, 1)
        boxes = self.is_box[kinds]
        if boxes.any():
            slope = np.where(boxes, np.abs(nodes.weights[:, 1]) + 0.3, 1)[:, None]
            roles = self.weights.roles[kinds]
            by_weight[STRIDE] *= np.where(roles == Role.SLOPE, slope, 1 / slope)
        if T.ard:
            by_weight[PRECISION] /= np.where(boxes, 1, relevance[nodes.inputs])[:, None]
        return [by_setting.reshape(6, -1), by_weight.reshape(6, -1)]


pool_of = lru_cache(maxsize=64)(Pool)
