"""Every function on the fast path: its kernel's gradients, a fit, and a saved model."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from ontonet import load
from ontonet.compiled.jit import kernel
from ontonet.compiled.node_kernel import BLOCK, call, kernel_address
from ontonet.network import Network
from ontonet.training.exact.jacobian import Flat
from ontonet.transfer import (
    Parameter,
    find_function,
    outputs,
    primitives,
    register_output,
    transfer_functions,
)
from ontonet.transfer.derivatives import STAND_IN_SLOPE
from tests.core.samples import fit
from tests.core.transfer.nodes import random_node, values

NAMES = [*transfer_functions(), "pairs:identity"]


@kernel
def run(address, arguments):
    call(address, arguments)


def compiled(node, x, upstream):
    """The kernel's values, and its slopes of upstream · values by the weights and the settings."""
    x, weights, settings = (
        np.ascontiguousarray(each, np.float32) for each in (x, node.weights, node.settings)
    )
    value, memo = np.empty(BLOCK, np.float32), np.empty((2 + settings.size + weights.size, BLOCK), np.float32)
    slopes, upstream = (np.zeros_like(weights), np.zeros_like(settings)), upstream.astype(np.float32)
    shared = (x.ctypes.data, node.inputs.ctypes.data, len(node.inputs), weights.ctypes.data, weights.shape[1])
    address = kernel_address(node.function, training=True)
    run(address, (*shared, settings.ctypes.data, value.ctypes.data, memo.ctypes.data, 0, 0))
    run(address, (*shared, *(each.ctypes.data for each in (settings, upstream, memo, *slopes))))
    return value, np.concatenate(slopes, axis=None)


def differences(function, vector):
    return np.array(
        [(function(vector + h) - function(vector - h)) / 2e-6 for h in 1e-6 * np.eye(len(vector))]
    )


def with_stand_ins(node, monkeypatch):
    def soft(a):
        return 1 / (1 + np.exp(-STAND_IN_SLOPE * a))

    monkeypatch.setattr(outputs, "step", soft)
    output = (
        replace(node.function.output, apply=soft)
        if node.function.name == "heaviside"
        else node.function.output
    )
    return replace(node, function=replace(node.function, output=output))


@pytest.mark.parametrize("name", NAMES)
def test_a_kernel_gives_the_value_and_every_gradient(name, monkeypatch):
    rng = np.random.default_rng(2)
    node, x = random_node(find_function(name), rng, (2, 0, 3)), rng.normal(size=(4, BLOCK))
    upstream = rng.normal(size=BLOCK)
    value, slopes = compiled(node, x, upstream)
    assert value == pytest.approx(values(node, x), rel=1e-4, abs=3e-5)

    def by_differences(node):
        def total(vector):
            weights, settings = np.split(vector, [node.weights.size])
            return upstream @ values(replace(node, weights=weights.reshape(3, -1), settings=settings), x)

        return differences(total, np.concatenate([node.weights, node.settings], axis=None))

    true = by_differences(node)  # 0 for whatever only moves a step
    expected = np.where(true != 0, true, by_differences(with_stand_ins(node, monkeypatch)))
    idle = node.function.activation.rotation == "open"  # the last input has no next to be rotated with
    assert (expected == 0).sum() == idle
    assert slopes == pytest.approx(expected, rel=2e-3, abs=1e-3)


@pytest.mark.parametrize("name", [name for name in NAMES if "step" not in name and name != "heaviside"])
def test_the_jacobian_runs_through_every_layer(name):
    rng, function = np.random.default_rng(3), find_function(name)
    nodes = tuple(random_node(function, rng, inputs) for inputs in ((0, 1), (2, 0), (1, 3, 2)))
    flat, x = Flat(Network(2, nodes, rng.normal(size=(5, 2)), np.ones(2))), rng.normal(size=(2, 20))

    assert flat.scores(flat.vector, x) == pytest.approx(flat.template.scores(x))
    expected = differences(lambda vector: flat.scores(vector, x), flat.vector)
    np.testing.assert_allclose(flat.jacobian(flat.vector, x), expected, rtol=1e-4, atol=1e-5)


def fits_its_own_kind(name, tmp_path):
    rng = np.random.default_rng(4)
    node, x = random_node(find_function(name), rng, (0, 1)), rng.uniform(-3, 3, (2, 1000))
    frame = pd.DataFrame({"a": x[0], "b": x[1], "y": values(node, x)})
    model, fresh = (
        fit(frame[:700], pool=[name], task="regression", max_nodes=4, clip_inputs=False),
        frame[700:],
    )
    plane = np.column_stack([*x, np.ones(1000)])
    linear = plane[700:] @ np.linalg.lstsq(plane[:700], frame.y[:700])[0]

    assert {node.function.name for node in model.network.nodes} == {name}
    assert np.mean((model.predict(fresh) - fresh.y) ** 2) < 0.25 * np.mean((linear - fresh.y) ** 2)
    model.save(tmp_path / "model.json")
    assert np.array_equal(load(tmp_path / "model.json").predict(fresh), model.predict(fresh))
    return model, fresh


@pytest.mark.parametrize("name", NAMES)
def test_a_function_fits_its_own_kind_and_is_saved(name, tmp_path):
    fits_its_own_kind(name, tmp_path)


def test_a_registered_output_trains_saves_and_exports(tmp_path, request):
    def swish(a, k):
        return a * primitives.logistic(k * a)

    register_output("swish", swish, Parameter("k", start=1.0, low=0.1))
    request.addfinalizer(lambda: outputs.OUTPUTS.pop("swish"))
    model, fresh = fits_its_own_kind("inner:swish", tmp_path)

    exported = {}
    exec(model.export("python"), exported)
    assert exported["predict"](fresh.iloc[0].to_dict()) == pytest.approx(model.predict(fresh)[0])
