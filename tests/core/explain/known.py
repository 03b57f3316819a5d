"""A model whose meaning is known, because its nodes are set by hand in the columns' own units."""

import numpy as np

from ontonet.network import Network, Node
from ontonet.tables import Encoder, Table
from ontonet.transfer import find_function
from tests.core.handmade import model_of

_random = np.random.default_rng(0)
ROWS = [
    {
        "dose": float(_random.lognormal(-5, 1)),
        "weight": float(_random.normal(70, 10)),
        "children": int(_random.integers(5)),
        "height": None if _random.random() < 0.2 else float(_random.normal(170, 10)),
        "smoker": str(_random.choice(["no", "no", "yes"])),
        "colour": str(_random.choice(["red", "green", "blue"])),
        "noise": float(_random.normal()),
    }
    for _ in range(1_000)
]
TABLE = Table.from_rows(ROWS)
ENCODER = Encoder.fit(TABLE)
SIGNAL = {each.name: number for number, each in enumerate(ENCODER.inputs)}


def scaled(name, value):
    each = ENCODER.inputs[SIGNAL[name]]
    return float(each.scaling.apply(value)) if hasattr(each, "scaling") else value


def rule(*edges, slope=2_000.0):
    """From edges such as ("dose", ">", 0.01)."""
    weights = [[scaled(name, value), slope if side == ">" else -slope] for name, side, value in edges]
    return node("bicentral_two_slope", [name for name, _, _ in edges], weights)


def node(function, names, weights, settings=()):
    inputs = np.array([SIGNAL.get(name, name) for name in names])
    return Node(find_function(function), inputs, np.array(weights, float), np.array(settings, float))


def model(nodes, effects, linear=None, **options):
    effects = np.array(effects, float).reshape(len(nodes), -1)
    weights = np.vstack([np.zeros((len(SIGNAL), effects.shape[1])), effects])
    for name, weight in (linear or {}).items():
        weights[SIGNAL[name]] = weight
    network = Network(len(SIGNAL), tuple(nodes), weights, np.full(effects.shape[1], -1.0))
    return model_of(TABLE, ENCODER, network, **options)


def share(test):
    return np.mean([test(row) for row in ROWS])
