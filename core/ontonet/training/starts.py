"""Random nodes that start from the data: each passes through, or is centred on, a row."""

import numpy as np

from ontonet.arrays import Floats, Integers
from ontonet.compiled.nodes import Nodes
from ontonet.training.pool import UNUSED, Pool
from ontonet.transfer import Role

MOST_INPUTS = 64  # that one node starts with
PRODUCT_INPUTS = 4  # a random product of more factors is 0 nearly everywhere
SPARSE_SHARE = 0.38  # of nodes start with only some of the inputs
SAMPLE = 128  # rows that tell the spread along a direction


def random_nodes(
    pool: Pool,
    kinds: Integers,
    x: Floats,
    pairs: Integers,
    rng: np.random.Generator,
    relevance: Floats | float = 1.0,
    detail: float = 1.0,
) -> Nodes:
    """Nodes of these kinds, of mixed sparsity and width, on inputs x [inputs, rows] in random order.

    pairs [2, nodes] are rows: a node starts at the first, and half of them face away from the second.
    relevance [inputs], with mean 1, favours inputs. `detail` is about how many nodes share the space, so the
    more there are, the narrower a local node may start.
    """
    n, d = len(kinds), len(x)
    centre, other = x.take(pairs[0], 1).T, x.take(pairs[1], 1).T
    share, style, sharpness, narrowness = rng.random((4, n, 1), np.float32)
    most = np.where(pool.is_box[kinds], PRODUCT_INPUTS, MOST_INPUTS)[:, None]
    keys = rng.random((n, d), np.float32) / relevance
    second = min(1, d - 1)
    read = keys <= np.maximum(
        np.minimum((share / SPARSE_SHARE) ** 2, most / d), np.partition(keys, second)[:, second, None]
    )
    read |= (read.sum(axis=1, keepdims=True) > 0.6 * d) & (d <= most)  # listing them would cost more than all
    sizes, (owners, inputs) = read.sum(axis=1), np.divmod(read.ravel().nonzero()[0], d)
    sharpness = np.exp(1.6 * sharpness[:, 0] - 0.6)

    noise = rng.standard_normal((n, d), np.float32)
    direction = np.where(style < 0.5, centre - other + np.float32(0.05) * noise, noise) * read
    sample = x[:, :SAMPLE] - x[:, :SAMPLE].sum(axis=1, keepdims=True) / min(SAMPLE, x.shape[1])
    spread = np.sqrt(_mean_square(direction @ sample))
    direction *= (1.3 * sharpness * pool.widths[kinds] / (spread + 0.1))[:, None]
    narrowing = detail ** (narrowness[:, 0] / np.maximum(sizes, 2) ** 0.75)
    scale = sharpness * narrowing / np.sqrt(read @ _mean_square(sample) + 0.1)

    by_term, by_node = np.zeros((len(owners), UNUSED + 1), np.float32), np.zeros((n, UNUSED + 1), np.float32)
    by_term[:, Role.DIRECTION] = direction[read]
    by_term[:, Role.CENTRE] = by_term[:, Role.THRESHOLD] = centre[read]
    by_term[:, Role.SCALE] = scale[owners]
    if pool.is_box[kinds].any():
        sides = np.where(pool.is_interval[kinds[owners]], 1, np.sign(noise[read]))
        by_term[:, Role.SLOPE], by_term[:, Role.REACH] = 3 * sharpness[owners] * sides, 1 / scale[owners]
    by_node[:, Role.OFFSET] = -np.einsum("nd,nd->n", direction, centre)
    by_node[:, Role.SCALE] = scale
    return Nodes(
        kinds,
        sizes,
        pool.settings.filled(kinds, by_node),
        inputs,
        pool.weights.filled(kinds[owners], by_term),
    )


def _mean_square(values: Floats) -> Floats:
    return np.einsum("ij,ij->i", values, values) / values.shape[1]  # type: ignore[no-any-return]
