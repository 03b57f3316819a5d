"""Proposes nodes of every function in the pool for what the network still gets wrong."""

from dataclasses import replace

import numpy as np

from ontonet.arrays import Floats, Integers
from ontonet.compiled.nodes import Nodes
from ontonet.training.boxes import Grid, Search, binned, list_boxes, place_edges, search_boxes
from ontonet.training.draft import OFF, Draft
from ontonet.training.knobs import T
from ontonet.training.rows import Rows
from ontonet.training.starts import random_nodes
from ontonet.training.survey import Survey
from ontonet.training.tuning import tune


def _screen(survey: Survey, nodes: Nodes, n_rows: int = 10**9) -> tuple[Floats, Floats]:
    """Each node's gain, and output weights, if it were added alone and only the bias were refitted."""
    rows, w, g = survey.rows, survey.curvature, survey.slopes
    if rows.x.shape[1] > n_rows:
        rows, w, g = replace(rows, x=rows.x[:, :n_rows].copy()), w[:n_rows], g[:, :n_rows]
    values = survey.draft.values(nodes, rows)
    values -= (values @ w / w.sum())[:, None]
    pull = values @ g.T
    stiffness = np.square(values, out=values) @ w + T.lv
    return np.square(pull).sum(axis=1) / stiffness, -pull.T / stiffness


def dense_candidates(survey: Survey, kinds: Integers, count: int, rng: np.random.Generator) -> Nodes:
    draft, rows = survey.draft, survey.rows
    each = max(1, int(count * T.cmul / len(kinds) + 0.7))
    tries = each * T.screen + 4
    mass = np.abs(survey.slopes).sum(axis=0).cumsum(dtype=float)
    anchors, others = mass.searchsorted(rng.random((2, len(kinds) * tries)) * mass[-1])
    nodes = random_nodes(draft.pool, kinds.repeat(tries), rows.x, anchors, others, draft.relevance, rng)
    gains, weights = _screen(survey, nodes, 2048)
    best = (gains.reshape(-1, tries).argsort()[:, -each:] + tries * np.arange(len(kinds))[:, None]).ravel()
    first = draft.first_node
    bare = replace(
        draft,
        nodes=draft.pool.empty(),
        weights=np.zeros((len(draft.weights), first), np.float32),
        ridge=draft.ridge[:first],
    )
    team = bare.add(nodes.take(best), weights[:, best] * (0.5 / len(best) ** 0.5), T.lv)
    steps = int(T.csteps * max(1, rows.n / 1024) ** 0.5)
    return tune(team, rows, steps, rng, offset=survey.scores, rate=2.0).nodes


def box_candidates(
    survey: Survey, grid: Grid, kinds: Integers, count: int, rng: np.random.Generator
) -> Nodes:
    draft, rows, nodes = survey.draft, survey.rows, survey.draft.nodes
    trials, d, depth = int(T.trials0 + T.trials * count), len(rows.x), T.depth
    paths, given = np.zeros((trials, depth, 3), np.intp), np.zeros(trials, np.intp)
    mass = np.square(survey.slopes).sum(axis=1).cumsum() ** 1.0
    outputs = mass.searchsorted(rng.random(trials) * mass[-1] * 0.999999)
    boxes = np.flatnonzero(draft.pool.is_box[nodes.kinds])
    if len(boxes):
        parents = boxes[rng.integers(len(boxes), size=int(trials * T.parents))]
        firsts = (nodes.sizes.cumsum() - nodes.sizes)[parents]
        heirs = slice(trials - len(parents), trials)
        keys = rng.random((len(parents), depth), np.float32)
        place_edges(
            grid, nodes.sizes[parents], nodes.inputs, nodes.weights, firsts, keys, paths[heirs], given[heirs]
        )
    allowed = rng.random((trials, depth, d), np.float32) - rng.random(
        (trials, depth, 1), np.float32
    ) * np.float32(0.7)
    allowed[0] = np.abs(allowed[0])
    lengths = np.full(trials, depth)
    search = Search(
        rows.x,
        *binned(grid, rows),
        survey.slopes.copy(),
        survey.curvatures,
        np.empty(rows.n, np.uint32),
        np.empty((len(grid.cuts), 2), np.float32),
    )
    search_boxes(grid, search, outputs, allowed, paths, given, lengths, T.hrows, T.lv + 1.0, T.shrink)
    sizes, edges = np.empty(trials * depth, np.intp), np.empty((trials * depth * depth, 3), np.intp)
    n_boxes, n_edges = list_boxes(paths, given, lengths, sizes, edges)
    inputs, bins, above = edges[:n_edges].T
    first, last = grid.starts[inputs], grid.starts[inputs + 1] - 1
    softness = np.array([[0.01], [T.soft]])
    reach = ((last - first + 1) * softness).astype(np.intp)
    span = grid.levels[np.minimum(bins + 1 + reach, last)] - grid.levels[np.maximum(bins - reach, first)]
    weights = np.zeros((2, n_edges, nodes.weights.shape[1]), np.float32)
    weights[..., 0] = np.minimum(grid.cuts[bins], grid.levels[last])
    weights[..., 1] = (16 * above - 8) / np.maximum(span, 1e-4)
    settings = np.zeros((2 * n_boxes, nodes.settings.shape[1]), np.float32)
    both = Nodes(
        kinds[:1].repeat(2 * n_boxes),
        np.concatenate([sizes[:n_boxes]] * 2),
        settings,
        np.concatenate([inputs] * 2),
        weights.reshape(2 * n_edges, -1),
    )
    sharp, soft = _screen(survey, both)[0].reshape(2, -1)
    chosen = np.arange(n_boxes) + n_boxes * (soft + 2 * T.soften > sharp)
    worth = np.maximum(sharp, soft) / 2 - charges(draft, both, rows.n)[:n_boxes]
    return both.take(chosen[worth.argsort()[-(8 + int(count * T.keep * 40)) :]])


def charges(draft: Draft, nodes: Nodes, n_rows: int) -> Floats:
    """[nodes] the gain, in nats, that a node must show to pay for its freedom."""
    d, outputs = draft.first_node - 1, len(draft.weights)
    free = np.minimum(
        nodes.sizes * draft.pool.weights.counts[nodes.kinds] + draft.pool.settings.counts[nodes.kinds],
        n_rows / 20,
    )
    searched = T.edge * nodes.sizes * (1 + 0.5 * np.log(d))
    return T.pen * (
        np.where(draft.pool.is_box[nodes.kinds], searched, 0.5 * free) + 0.5 * outputs
    ) + T.size * draft.node_sizes(nodes)
