"""A network's JSON form. It is read as untrusted data: a function is only ever a name in the catalogue."""

from typing import TYPE_CHECKING, Annotated, Any

import numpy as np
from pydantic import Field

from ontonet.arrays import Floats
from ontonet.errors import InputError
from ontonet.network.node import Node
from ontonet.transfer import Parameter, find_function
from ontonet.untrusted import Strict, validated

if TYPE_CHECKING:
    from ontonet.network.network import Network

Index = Annotated[int, Field(ge=0, le=1_000_000)]
Weight = Annotated[float, Field(ge=-1e200, le=1e200)]  # times any signal, still finite
Setting = Annotated[float, Field(ge=-1e12, le=1e12)]


class _Node(Strict):
    function: str
    inputs: list[Index] | None = Field(None, min_length=1)  # None: all the network's inputs
    per_input: dict[str, list[Setting]]
    per_node: dict[str, Setting]
    weights: list[Weight]


class _Network(Strict):
    n_inputs: Index
    n_links: Index
    bias: list[Weight] = Field(min_length=1, max_length=10_000)
    linear: dict[Index, list[Weight]]
    nodes: list[_Node]
    tables: list[list[list[Weight]]]


def write(network: "Network") -> dict[str, Any]:
    linear, outgoing = np.split(network.weights, [network.n_inputs])
    return {
        "n_inputs": network.n_inputs,
        "n_links": network.n_links,
        "bias": network.bias.tolist(),
        "linear": {str(index): row.tolist() for index, row in enumerate(linear) if row.any()},
        "nodes": [
            {
                "function": node.function.name,
                "inputs": None if node.reads_all(network.n_inputs) else node.inputs.tolist(),
                "per_input": _by_name(node.function.per_input, node.weights.T),
                "per_node": _by_name(node.function.per_node, node.settings),
                "weights": weights.tolist(),
            }
            for node, weights in zip(network.nodes, outgoing, strict=True)
        ],
        "tables": [table.tolist() for table in network.tables],
    }


def read(document: Any) -> dict[str, Any]:
    """The arguments of `Network`."""
    stored = validated(_Network, document, "The network")
    n_inputs, n_outputs = stored.n_inputs, len(stored.bias)
    rows = stored.linear | {n_inputs + j: node.weights for j, node in enumerate(stored.nodes)}
    every_row = [*rows.values(), *(row for table in stored.tables for row in table)]
    _require(
        all(len(row) == n_outputs for row in every_row), "each signal and level needs a weight per output"
    )
    _require(all(index < n_inputs for index in stored.linear), "the linear path reads an unknown input")
    _require(stored.n_links <= len(stored.nodes), "n_links exceeds the number of nodes")
    _require(all(stored.tables), "a level table is empty")
    _require((n_inputs + len(stored.nodes)) * n_outputs <= 10**8, "it has over 100,000,000 weights")
    weights = np.zeros((n_inputs + len(stored.nodes), n_outputs))
    for signal, row in rows.items():
        weights[signal] = row
    return {
        "n_inputs": n_inputs,
        "nodes": tuple(_node(node, j, n_inputs) for j, node in enumerate(stored.nodes)),
        "weights": weights,
        "bias": np.array(stored.bias),
        "tables": tuple(np.array(table) for table in stored.tables),
        "n_links": stored.n_links,
    }


def _node(stored: _Node, number: int, n_inputs: int) -> Node:
    function = find_function(stored.function)
    inputs = np.arange(n_inputs) if stored.inputs is None else np.array(stored.inputs)
    _require(len(inputs) > 0 and inputs.max() < n_inputs + number, f"node {number} reads an unknown signal")
    sizes_agree = all(len(values) == len(inputs) for values in stored.per_input.values())
    _require(sizes_agree, f"node {number} needs each per-input parameter for each input")
    weights = _in_order(function.per_input, stored.per_input, number)
    return Node(function, inputs, weights.T, _in_order(function.per_node, stored.per_node, number))


def _by_name(parameters: tuple[Parameter, ...], values: Floats) -> dict[str, Any]:
    return dict(zip((parameter.name for parameter in parameters), values.tolist(), strict=True))


def _in_order(parameters: tuple[Parameter, ...], values: dict[str, Any], number: int) -> Floats:
    names = [parameter.name for parameter in parameters]
    _require(set(values) == set(names), f"node {number} needs exactly the parameters {names}")
    for parameter in parameters:
        given = np.array(values[parameter.name])
        within = np.all((given >= parameter.low - 1e-6) & (given <= parameter.high + 1e-6))  # float32 bounds
        _require(bool(within), f"node {number} has {parameter.name} out of its range")
    return np.array([values[name] for name in names], float)


def _require(holds: bool, fault: str) -> None:
    if not holds:
        raise InputError(f"The network is damaged: {fault}.")
