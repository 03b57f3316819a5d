"""Random nodes that start from the data: each passes through, or is centred on, a row."""

import numpy as np

from ontonet.arrays import Floats, Integers
from ontonet.compiled.nodes import Nodes
from ontonet.training.knobs import T
from ontonet.training.pool import ANCHOR, UNUSED, Pool
from ontonet.transfer import Role

MOST_INPUTS = 64


def random_nodes(
    pool: Pool,
    kinds: Integers,
    x: Floats,
    anchors: Integers,
    others: Integers,
    relevance: Floats,
    rng: np.random.Generator,
) -> Nodes:
    n, d = len(kinds), len(x)
    centre, other = x.take(anchors, 1).T, x.take(others, 1).T
    share, style, sharpness = rng.random((3, n, 1), np.float32)
    share = np.minimum((share / T.sparse) ** 2, MOST_INPUTS / d)
    keys = rng.random((n, d), np.float32) / relevance
    read = (keys < share) | (keys <= np.partition(keys, min(1, d - 1))[:, min(1, d - 1), None])
    read |= (read.sum(axis=1, keepdims=True) > 0.6 * d) & (d <= MOST_INPUTS)
    sizes = read.sum(axis=1)
    sharpness = np.exp(1.6 * sharpness - 0.6)

    direction = np.where(style < 0.5, centre - other, 0) + rng.standard_normal((n, d), np.float32) * np.where(
        style < 0.5, 0.05, 1
    )
    direction = (direction * read).astype(np.float32)
    sample = x[:, :128]
    direction *= (
        1.3 * sharpness * pool.widths[kinds, None] / ((direction @ sample).std(axis=1, keepdims=True) + 0.1)
    )
    scale = sharpness[:, 0] / np.sqrt(read @ sample.var(axis=1) + 0.1)

    owners, inputs = read.nonzero()
    by_term = np.zeros((len(owners), UNUSED + 1), np.float32)
    by_term[:, Role.DIRECTION] = direction[read]
    by_term[:, Role.CENTRE] = by_term[:, Role.THRESHOLD] = centre[read]
    by_term[:, Role.SCALE] = scale[owners]
    by_node = np.zeros((n, UNUSED + 1), np.float32)
    by_node[:, Role.OFFSET] = -np.einsum("nd,nd->n", direction, centre)
    by_node[:, Role.SCALE] = scale
    term_kinds = kinds[owners]
    weights = (
        by_term[np.arange(len(owners))[:, None], pool.weights.roles[term_kinds]]
        + pool.weights.priors[ANCHOR, term_kinds]
    )
    settings = (
        by_node[np.arange(n)[:, None], pool.settings.roles[kinds]] + pool.settings.priors[ANCHOR, kinds]
    )
    return Nodes(kinds, sizes, settings, np.ascontiguousarray(inputs), weights)
