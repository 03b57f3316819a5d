"""Between drafts and networks, and from several drafts to their weighted mean."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ontonet.compiled.nodes import pack, unpack
from ontonet.network import Network, Node
from ontonet.training.draft import OFF, Draft


def publish(draft: Draft) -> Network:
    d, loss = draft.n_inputs, draft.loss
    weights = loss.published(
        np.concatenate([draft.weights[:, :d], draft.weights[:, d + 1 :]], axis=1), origin=False
    )
    tables = tuple(loss.published(table, origin=False).T for table in draft.tables)
    nodes = draft.frozen + unpack(draft.nodes, draft.pool.functions)
    bias = loss.published(draft.weights[:, d])
    return Network(d - len(draft.frozen), nodes, np.ascontiguousarray(weights.T), bias, tables, draft.n_links)


def reopen(network: Network, constant: Draft) -> Draft:
    """A fitted network as a draft. Its nodes up to the last that another reads stay frozen."""
    loss, read = constant.loss, max((int(node.inputs.max()) + 1 for node in network.nodes), default=0)
    d = max(read, network.n_inputs + network.n_links)
    frozen, free = network.nodes[: d - network.n_inputs], network.nodes[d - network.n_inputs :]
    weights = loss.internal(network.weights.T, origin=False)
    weights = np.ascontiguousarray(np.insert(weights, d, loss.internal(network.bias), axis=1))
    ridge = np.where(weights.any(axis=0), 1.0, OFF)
    ridge[d], ridge[d + 1 :] = constant.ridge[-1], constant.node_ridge
    return constant._replace(
        nodes=pack(free, constant.pool.functions, np.float32),
        weights=weights,
        ridge=ridge,
        tables=tuple(np.ascontiguousarray(loss.internal(table.T, origin=False)) for table in network.tables),
        frozen=frozen,
        n_links=network.n_links,
    )


def freeze(draft: Draft) -> Draft:
    """Turn the draft's nodes into inputs, which later nodes can read."""
    d = draft.n_inputs
    order = np.r_[:d, d + 1 : len(draft.ridge), d]
    frozen = draft.frozen + unpack(draft.nodes, draft.pool.functions)
    weights = np.ascontiguousarray(draft.weights[:, order])
    return draft._replace(nodes=draft.pool.no_nodes, weights=weights, ridge=draft.ridge[order], frozen=frozen)


def merge(drafts: Sequence[Draft], shares: Sequence[float]) -> Draft:
    """One draft whose scores are the weighted sum of these drafts' scores."""
    first = drafts[0]
    if len(drafts) == 1:
        return first
    raw = first.n_inputs - len(first.frozen)
    links = dict.fromkeys(node for draft in drafts for node in draft.frozen[: draft.n_links])
    every = links | dict.fromkeys(node for draft in drafts for node in draft.frozen)
    places = {node: raw + j for j, node in enumerate(every)}
    frozen: dict[Node, Node] = {}
    weights, ridge = (
        np.zeros((len(first.weights), raw + len(every) + 1), np.float32),
        np.full(raw + len(every) + 1, OFF),
    )
    nodes, node_weights, node_ridges = [], [], []
    for draft, share in zip(drafts, shares, strict=True):
        moved = np.array([*range(raw), *(places[node] for node in draft.frozen), raw + len(every)])
        frozen |= {node: replace(node, inputs=moved[node.inputs]) for node in draft.frozen}
        weights[:, moved] += share * draft.weights[:, : len(moved)]
        ridge[moved] = np.minimum(ridge[moved], draft.ridge[: len(moved)])
        nodes.append(draft.nodes._replace(inputs=moved[draft.nodes.inputs]))
        node_weights.append(share * draft.weights[:, len(moved) :])
        node_ridges.append(draft.ridge[len(moved) :])
    tables = zip(*(draft.tables for draft in drafts), strict=True)
    return first._replace(
        nodes=nodes[0].join(*nodes[1:]),
        weights=np.concatenate([weights, *node_weights], axis=1, dtype=np.float32),
        ridge=np.concatenate([ridge, *node_ridges]),
        tables=tuple(np.tensordot(shares, each, 1).astype(np.float32) for each in tables),
        frozen=tuple(frozen[node] for node in every),
        n_links=len(links),
    )
