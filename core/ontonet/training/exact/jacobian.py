"""A network as a function of one flat vector of parameters, with its derivatives row by row."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ontonet.arrays import Floats
from ontonet.network import Network, Node
from ontonet.transfer.derivatives import Dual
from ontonet.transfer.primitives import Value

LARGEST = 1e6


class Flat:
    """The vector holds each node's weights and settings, then the output weights and the bias.

    Links stay as they are, and so do inputs that the linear path leaves out.
    """

    def __init__(self, network: Network) -> None:
        self.template, self.first = network, network.n_inputs + network.n_links
        self.nodes = network.nodes[network.n_links :]
        is_node = np.arange(len(network.weights)) >= self.first
        self.live = np.flatnonzero(is_node | network.weights.any(axis=1))  # signals that reach the outputs
        own = [np.concatenate([node.weights.T, node.settings], axis=None) for node in self.nodes]
        self.starts = np.cumsum([0, *map(len, own)]).tolist()
        self.vector = np.concatenate([*own, network.weights[self.live], network.bias], axis=None)
        parameters = [
            parameter
            for node in self.nodes
            for parameter in (
                *(p for p in node.function.per_input for _ in node.inputs),
                *node.function.per_node,
            )
        ]
        self.low, self.high = np.full(len(self.vector), -LARGEST), np.full(len(self.vector), LARGEST)
        self.low[: len(parameters)] = [max(parameter.low, -LARGEST) for parameter in parameters]
        self.high[: len(parameters)] = [min(parameter.high, LARGEST) for parameter in parameters]

    def network(self, vector: Floats) -> Network:
        nodes = [replace(node, weights=w[..., 0].T, settings=s) for node, w, s in self._parts(vector)]
        weights, bias = self._output_layer(vector)
        links = self.template.nodes[: self.template.n_links]
        return replace(self.template, nodes=(*links, *nodes), weights=weights, bias=bias)

    def scores(self, vector: Floats, x: Floats) -> Floats:
        """[outputs, rows] from x [inputs + links, rows], without the level tables."""
        signals = self._signals(x)
        for signal, (node, weights, settings) in enumerate(self._parts(vector), self.first):
            terms = node.function.terms(*_operands(node, signals), weights, settings)
            totals = [t.prod(axis=0) if node.function.activation.product else t.sum(axis=0) for t in terms]
            signals[signal] = node.function.finish(totals, settings.tolist())
        weights, bias = self._output_layer(vector)
        return weights.T @ signals + bias[:, None]

    def jacobian(self, vector: Floats, x: Floats) -> Floats:
        """[parameters, outputs, rows] the scores' derivatives."""
        signals, (weights, bias) = self._signals(x), self._output_layer(vector)
        own, by_input = np.zeros((self.starts[-1], x.shape[1])), []
        for j, (node, slots, settings) in enumerate(self._parts(vector)):
            out, deep = own[self.starts[j] : self.starts[j + 1]], bool(node.inputs.max() >= self.first)
            signals[self.first + j], slopes = _differentiated(node, signals, slots, settings, out, deep)
            by_input.append(slopes)
        jacobian = np.zeros((len(vector), len(bias), x.shape[1]))
        by_node = np.repeat(weights[self.first :, :, None], x.shape[1], axis=2)
        for j, node in reversed(list(enumerate(self.nodes))):
            part = slice(self.starts[j], self.starts[j + 1])
            np.multiply(own[part, None], by_node[j], out=jacobian[part])
            for term in (node.inputs >= self.first).nonzero()[0]:
                by_node[node.inputs[term] - self.first] += by_input[j][term] * by_node[j]
        by_output = jacobian[self.starts[-1] :].reshape(-1, len(bias), len(bias), x.shape[1])
        for k in range(len(bias)):
            by_output[:-1, k, k], by_output[-1, k, k] = signals[self.live], 1
        return jacobian

    def _signals(self, x: Floats) -> Floats:
        return np.concatenate([x, np.empty((len(self.nodes), x.shape[1]))])

    def _parts(self, vector: Floats) -> Iterator[tuple[Node, Floats, Floats]]:
        """Each node, its weights [slots, inputs, 1] and its settings."""
        for node, start, end in zip(self.nodes, self.starts, self.starts[1:], strict=False):
            middle = start + node.weights.size
            yield node, vector[start:middle].reshape(-1, len(node.inputs), 1), vector[middle:end]

    def _output_layer(self, vector: Floats) -> tuple[Floats, Floats]:
        layer = vector[self.starts[-1] :].reshape(len(self.live) + 1, -1)
        weights = np.zeros(self.template.weights.shape)
        weights[self.live] = layer[:-1]
        return weights, layer[-1]


def _operands(node: Node, signals: Floats) -> tuple[Floats, Value]:
    """[inputs, rows] what the node reads, and in a rotated form each input's next."""
    x, rotation = signals[node.inputs], node.function.activation.rotation
    following = np.roll(x, -1, axis=0) if rotation else 0.0
    if rotation == "open":
        following[-1] = 0  # type: ignore[index]
    return x, following


def _differentiated(
    node: Node, signals: Floats, weights: Floats, settings: Floats, out: Floats, deep: bool
) -> tuple[Floats, Floats]:
    """The node's value, and if `deep` its derivatives by its inputs. Those by its parameters go in `out`."""
    function, (slots, size, _) = node.function, weights.shape
    x, following = _operands(node, signals)
    seeds = [Dual(setting, {slots + j: 1.0}) for j, setting in enumerate(settings.tolist())]
    operands = Dual(x, {"x": 1.0} if deep else {}), Dual(following, {"next": 1.0} if deep else {})
    terms = function.terms(*operands, [Dual(each, {j: 1.0}) for j, each in enumerate(weights)], seeds)
    product = function.activation.product
    totals = [term.value.prod(axis=0) if product else term.value.sum(axis=0) for term in terms]
    value = function.finish([Dual(total, {("total", k): 1.0}) for k, total in enumerate(totals)], seeds)

    by_weight, by_setting = out[: slots * size].reshape(slots, size, -1), out[slots * size :]
    by_input = np.zeros(x.shape if deep else 0)
    for j, row in enumerate(by_setting):
        row += value.partials.get(slots + j, 0.0)
    for k, (term, total) in enumerate(zip(terms, totals, strict=True)):
        by_term = value.partials.get(("total", k), 0.0)
        if product:
            by_term = by_term * total / np.maximum(term.value, 1e-300)
        for name, partial in term.partials.items():
            slope = by_term * partial
            if name == "x":
                by_input += slope
            elif name == "next":
                by_input[1:] += slope[:-1]
                by_input[0] += slope[-1] * (function.activation.rotation == "wrapped")
            elif name < slots:
                by_weight[name] += slope
            else:
                by_setting[name - slots] += slope.sum(axis=0)
    return value.value, by_input
