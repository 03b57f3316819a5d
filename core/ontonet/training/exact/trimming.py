"""Takes from a network that has solved its rows whatever it can solve them without."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ontonet.network import Network
from ontonet.training.exact.marquardt import Fitted, Objective

STEPS = 40  # in which a smaller network must solve the rows again
MOST_TRIALS = 40  # of each kind of cut


def trimmed(fitted: Fitted, objective: Objective) -> Fitted:
    for cuts, tries in ((_less_a_node, 3), (_less_linear_path, 1), (_less_an_input, 1)):
        for _ in range(MOST_TRIALS):
            if objective.interrupted():
                return fitted
            smaller = sorted(cuts(fitted.network), key=lambda cut: objective.minimise(cut, 0).cost)
            refitted = (objective.minimise(cut, STEPS) for cut in smaller[:tries])
            if (better := next((each for each in refitted if each.solved), None)) is None:
                break
            fitted = better
    return fitted


def _less_a_node(network: Network) -> Iterator[Network]:
    for number in range(network.n_links, len(network.nodes)):
        signal, nodes = network.n_inputs + number, []
        for node in network.nodes[:number] + network.nodes[number + 1 :]:
            kept = node.inputs != signal
            nodes.append(
                replace(node, inputs=(node.inputs - (node.inputs > signal))[kept], weights=node.weights[kept])
            )
        if all(len(node.inputs) for node in nodes):
            yield replace(network, nodes=tuple(nodes), weights=np.delete(network.weights, signal, axis=0))


def _less_linear_path(network: Network) -> Iterator[Network]:
    weights = network.weights.copy()
    if weights[: network.n_inputs].any():
        weights[: network.n_inputs] = 0
        yield replace(network, weights=weights)


def _less_an_input(network: Network) -> Iterator[Network]:
    for number, node in list(enumerate(network.nodes))[network.n_links :]:
        for term in range(len(node.inputs)) if len(node.inputs) > 1 else ():
            less = replace(
                node, inputs=np.delete(node.inputs, term), weights=np.delete(node.weights, term, axis=0)
            )
            yield replace(network, nodes=(*network.nodes[:number], less, *network.nodes[number + 1 :]))
