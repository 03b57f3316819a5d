"""Nodes with every parameter away from its neutral value."""

import numpy as np

from ontonet.network import Network, Node
from ontonet.transfer import Role

RANGES = {Role.SCALE: (0.6, 1.0), Role.SLOPE: (1.5, 3.0), Role.REACH: (0.8, 1.3), Role.DIRECTION: (0.6, 1.2)}


def random_node(function, rng, inputs=(0, 1, 2)):
    def draw(parameter, size):
        if parameter.role == Role.SHAPE:
            return parameter.start * rng.uniform(0.7, 1.3, size)
        signed = parameter.role in (Role.DIRECTION, Role.BEND) or function.activation.name == "edges"
        signs = (-1) ** (1 + np.arange(size)) if signed else 1
        return signs * rng.uniform(*RANGES.get(parameter.role, (0.15, 0.4)), size) + parameter.start

    weights = np.column_stack([draw(parameter, len(inputs)) for parameter in function.per_input])
    return Node(function, np.array(inputs), weights, np.array([draw(p, 1)[0] for p in function.per_node]))


def values(node, x):
    return Network(len(x), (node,), np.zeros((len(x) + 1, 1)), np.zeros(1)).signals(x)[-1]
