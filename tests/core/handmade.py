"""Models built by hand, so that a test can choose every node."""

from dataclasses import replace

import numpy as np

from ontonet.explain.insights import measure
from ontonet.model import Model, Report
from ontonet.model.deferred import Deferred
from ontonet.network import Network, Node
from ontonet.tables import Encoder, Table
from ontonet.transfer import Role, find_function

NO_METRICS = {"model": {}, "linear_baseline": {}, "constant_baseline": {}, "method": "none"}


def model_of(table, encoder, network, labels=(), loss=None, threshold=None, target="y"):
    loss = loss or {0: "squared", 2: "logistic"}.get(len(labels), "softmax")
    model = Model(
        target=target,
        loss=loss,
        labels=tuple(labels),
        threshold=threshold,
        quantile=0.5,
        columns=table.names,
        encoder=encoder,
        network=network,
        options={},
        history=[],
        stop_reason="no_gain",
        warnings=[],
        measured=None,
    )
    return replace(
        model, measured=Deferred(lambda: Report(metrics=NO_METRICS, insights=measure(model, table)))
    )


def random_node(name, inputs, random):
    function = find_function(name)

    def draw(parameter, size):
        if parameter.role == Role.SHAPE:
            values = parameter.start + random.uniform(-0.3, 0.3, size)
        elif parameter.role in (Role.SCALE, Role.REACH):
            values = random.uniform(0.3, 1.0, size) * (2 if parameter.role == Role.REACH else 1)
        elif parameter.role == Role.SLOPE:
            values = random.uniform(1, 8, size) * (
                random.choice([-1, 1], size) if name.endswith("l_two_slope") else 1
            )
        else:
            values = random.normal(0, 0.6, size)
        return values.clip(parameter.low, parameter.high)

    weights = np.column_stack([draw(parameter, len(inputs)) for parameter in function.per_input])
    return Node(function, np.array(inputs), weights, np.array([draw(p, 1)[0] for p in function.per_node]))


def random_model(rows, names, labels=(), *, fan_in=3, cascade=False, clip=True, seed=0, **options):
    """One node of each name with random parameters, and a linear path that reads every input."""
    random, table = np.random.default_rng(seed), Table.from_frame(rows)
    encoder = Encoder.fit(table, clip=clip, forced=table.names)
    n_inputs, n_outputs, nodes = len(encoder.inputs), max(len(labels) - 1, 1), []
    for number, name in enumerate(names):
        inputs = random.choice(n_inputs, min(fan_in, n_inputs), replace=False).tolist()
        nodes.append(random_node(name, inputs + [n_inputs + number - 1] * (cascade and number > 0), random))
    weights = random.normal(0, 2 / np.sqrt(n_inputs + len(nodes) + 1), (n_inputs + len(nodes), n_outputs))
    tables = tuple(random.normal(0, 0.5, (codes.n_codes, n_outputs)) for codes in encoder.codes)
    network = Network(n_inputs, tuple(nodes), weights, random.normal(0, 0.3, n_outputs), tables)
    return model_of(table, encoder, network, labels, **options)


def mixed_rows(n_rows=400, seed=0):
    """A column of every kind, with gaps in some."""
    random = np.random.default_rng(seed)

    def gappy(value):
        return None if random.random() < 0.1 else value

    return [
        {
            "age": gappy(float(random.integers(18, 90))),
            "income": float(random.lognormal(10, 1)),
            "balance": float(random.normal() * (random.random() < 0.4)),
            "colour": gappy(str(random.choice(["red", "green", "dark blue"]))),
            "member": bool(random.random() < 0.3),
            "town": f"town {random.zipf(1.2) % 60}",
            "joined": gappy(str(np.datetime64("2020-01-01T00:00:00") + int(random.integers(10**8)))),
        }
        for _ in range(n_rows)
    ]
