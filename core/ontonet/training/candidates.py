"""Proposes nodes for what the network still gets wrong: dense ones by training, boxes by search."""

import math
from collections.abc import Callable

import numpy as np

from ontonet.arrays import Floats, Integers
from ontonet.compiled.nodes import Nodes
from ontonet.training.boxes import Grid, Search, binned, list_boxes, place_edges, search_boxes
from ontonet.training.draft import Draft
from ontonet.training.pool import UNUSED, Pool
from ontonet.training.residuals import CHUNK, Residuals
from ontonet.training.starts import random_nodes
from ontonet.training.tuning import tune
from ontonet.transfer import Role

TRIES = 5  # random dense nodes are screened for each one that is trained
TEAM_STEPS = 40  # of that training, on a small table
MOST_EDGES = 6  # of a box
SHARP, SOFT = 0.01, 0.2  # an edge's half-width, as a share of its input's bins
SOFT_BONUS = 0.3  # nats; a sharp edge must win by this, since it was placed to fit the noise too
FAR = 3.0  # the reach that puts an interval's other edge beyond most of the data


def charges(draft: Draft, nodes: Nodes, n_rows: int, wary: float = 1.0) -> Floats:
    """[nodes] the gain, in nats, that a node's freedom would bring it on noise alone, scaled down.

    `wary` multiplies the part that is due to a dense node's parameters.
    """
    fitted = wary * 0.5 * np.minimum(draft.pool.freedoms(nodes), n_rows / 20)
    searched = 1.2 * nodes.sizes * (1 + 0.5 * np.log(draft.n_inputs))
    return 0.3 * (np.where(draft.pool.is_box[nodes.kinds], searched, fitted) + 0.5 * len(draft.weights))


def dense_candidates(
    residuals: Residuals,
    kinds: Integers,
    count: float,
    care: float,
    relevance: Floats,
    rng: np.random.Generator,
    interrupted: Callable[[], object],
) -> Nodes:
    """Start many nodes of each kind at rows that are badly fitted, and train the most promising together."""
    draft, rows = residuals.draft, residuals.rows
    each = math.ceil(count / len(kinds))
    tries = each * TRIES + 4
    pairs = _draw(np.abs(residuals.slopes).sum(axis=0), (2, len(kinds) * tries), rng)
    nodes = random_nodes(draft.pool, kinds.repeat(tries), rows.x, pairs, rng, relevance, 1 + draft.nodes.n)
    gains, weights = residuals.screen(nodes, CHUNK)
    best = (gains.reshape(-1, tries).argsort()[:, -each:] + tries * np.arange(len(kinds))[:, None]).ravel()
    first = draft.n_inputs + 1
    team = draft._replace(
        nodes=nodes.take(best),
        weights=np.concatenate(
            [0 * draft.weights[:, :first], weights[:, best] * (0.5 / len(best) ** 0.5)], axis=1
        ),
        ridge=np.concatenate([draft.ridge[:first], np.full(len(best), draft.node_ridge)]),
    )
    steps = int(care * TEAM_STEPS * max(1, rows.n / 1024) ** 0.5)
    return tune(team, rows, steps, rng, interrupted, rate=1.7, offset=residuals.scores).nodes


def box_candidates(
    residuals: Residuals, grid: Grid, kinds: Integers, count: float, care: float, rng: np.random.Generator
) -> Nodes:
    """Search for boxes, give each sharp or soft edges as suits it, and keep the most promising."""
    draft = residuals.draft
    sizes, (inputs, bins, above) = _searched(residuals, grid, int(4 + 2 * care * count), rng)
    first, last = grid.starts[inputs], grid.starts[inputs + 1] - 1
    reach = ((last - first + 1) * np.array([[SHARP], [SOFT]])).astype(np.intp)
    span = grid.levels[np.minimum(bins + 1 + reach, last)] - grid.levels[np.maximum(bins - reach, first)]
    thresholds = np.minimum(grid.cuts[bins], grid.levels[last])
    slopes = (16 * above - 8) / np.maximum(span, 1e-4)
    n = len(sizes)
    kinds, sizes, inputs = (np.tile(each, 2) for each in (np.resize(kinds, n), sizes, inputs))
    both = _from_edges(draft.pool, kinds, sizes, inputs, np.tile(thresholds, 2), slopes.ravel())
    worth = (residuals.screen(both)[0] - charges(draft, both, residuals.rows.n)).reshape(2, n)
    chosen = np.arange(n) + n * (worth[1] + SOFT_BONUS > worth[0])
    return both.take(chosen[worth.max(axis=0).argsort()[-int(8 + 4 * count) :]])


def _searched(
    residuals: Residuals, grid: Grid, trials: int, rng: np.random.Generator
) -> tuple[Integers, Integers]:
    """The boxes' sizes, and their edges [(input, bin, above), edges]. Some start from a node's edges."""
    rows, pool, nodes = residuals.rows, residuals.draft.pool, residuals.draft.nodes
    paths, given = np.zeros((trials, MOST_EDGES, 3), np.intp), np.zeros(trials, np.intp)
    if len(boxes := pool.is_box[nodes.kinds].nonzero()[0]):
        parents = nodes.take(boxes[rng.integers(len(boxes), size=trials // 2)])
        keys, heirs = rng.random((parents.n, MOST_EDGES), np.float32), slice(trials - parents.n, trials)
        place_edges(
            grid, parents.sizes, parents.inputs, _as_edges(pool, parents), keys, paths[heirs], given[heirs]
        )
    outputs = _draw(np.einsum("kn,kn->k", residuals.slopes, residuals.slopes), trials, rng)
    shut_out = rng.random((trials, MOST_EDGES, 1), np.float32) * np.float32(0.7)  # inputs, for variety
    shut_out[0] = 0
    allowed = rng.random((trials, MOST_EDGES, len(rows.x)), np.float32) - shut_out
    room = (np.empty(rows.n, np.uint32), np.empty((len(grid.cuts), 2), np.float32))
    bins = binned(grid, rows, residuals.spread)
    search = Search(rows.x, *bins, residuals.slopes.copy(), residuals.curvatures, *room)
    lengths, ridge = np.empty(trials, np.intp), residuals.draft.node_ridge + 1.0
    search_boxes(grid, search, outputs, allowed, paths, given, lengths, ridge)
    sizes, edges = np.empty(trials * MOST_EDGES, np.intp), np.empty((trials * MOST_EDGES**2, 3), np.intp)
    n_boxes, n_edges = list_boxes(paths, given, lengths, sizes, edges)
    return sizes[:n_boxes], edges[:n_edges].T


def _from_edges(
    pool: Pool, kinds: Integers, sizes: Integers, inputs: Integers, thresholds: Floats, slopes: Floats
) -> Nodes:
    term_kinds = kinds.repeat(sizes)
    by_term, interval = np.zeros((len(inputs), UNUSED + 1), np.float32), pool.is_interval[term_kinds]
    by_term[:, Role.THRESHOLD] = thresholds + FAR * np.sign(slopes) * interval
    by_term[:, Role.SLOPE], by_term[:, Role.REACH] = np.where(interval, np.abs(slopes), slopes), FAR
    settings = pool.settings.filled(kinds, np.zeros((len(kinds), UNUSED + 1), np.float32))
    return Nodes(kinds, sizes, settings, inputs, pool.weights.filled(term_kinds, by_term))


def _as_edges(pool: Pool, boxes: Nodes) -> Floats:
    """[terms, (threshold, slope)]; of an interval, the edge that is nearer to the middle of the data."""
    edges = boxes.weights[:, :2].copy()
    if pool.is_interval.any():
        kinds = boxes.kinds.repeat(boxes.sizes)
        side = np.where(pool.is_interval[kinds], np.sign(edges[:, 0]), 1)
        edges[:, 0] -= side * (boxes.weights * (pool.weights.roles[kinds] == Role.REACH)).sum(axis=1)
        edges[:, 1] *= side
    return edges


def _draw(mass: Floats, shape: int | tuple[int, ...], rng: np.random.Generator) -> Integers:
    """Places drawn in proportion to their mass."""
    total = mass.cumsum(dtype=float)
    return total.searchsorted(rng.random(shape) * total[-1])  # type: ignore[no-any-return]
