"""Removing what is not worth its numbers: nodes, inputs of the linear path, and inputs of nodes."""

import numpy as np

from ontonet.arrays import Floats
from ontonet.compiled.nodes import Nodes
from ontonet.training.learner import Learner
from ontonet.training.residuals import CHUNK
from ontonet.training.survey import Survey

TERM_WORK = 5e7  # terms times rows that may be evaluated to judge the nodes' inputs


def remove(learner: Learner, by_node: Floats | float = 0.0, by_input: float = 0.0, least: int = 0) -> None:
    """Remove the nodes and linear inputs whose second-order saliency is below these charges, in nats.

    At least `least` go, the cheapest for their charges first; what has no charge stays.
    """
    draft = learner.draft
    charges = np.zeros(len(draft.ridge))
    charges[: draft.n_inputs - len(draft.frozen) + draft.n_links], charges[draft.n_inputs + 1 :] = (
        by_input,
        by_node,
    )
    removed, weights = Survey(learner.residuals()).eliminate(charges, least)
    if removed.any():
        learner.adopt(draft._replace(weights=weights).without(removed))


def remove_share(learner: Learner, count: int) -> None:
    """Remove the `count` nodes that do least for their size."""
    remove(learner, by_node=1e-12 * learner.draft.node_sizes(learner.draft.nodes), least=count)


def remove_inputs(learner: Learner, price: float) -> None:
    """Take from each node the inputs that earn less than `price` nats for each number that they need."""
    draft, nodes, pool = learner.draft, learner.draft.nodes, learner.draft.pool
    if nodes.sizes.max(initial=0) <= 1:
        return
    owners, saliency = nodes.owners, _term_saliency(learner)
    cost = price * (pool.weights.counts[nodes.kinds] + 1)[owners]
    ranks = np.empty(len(owners), np.intp)
    ranks[np.lexsort((saliency, owners))] = (
        np.arange(len(owners)) - (nodes.sizes.cumsum() - nodes.sizes)[owners]
    )
    # Two edges can each be idle only because of the other, so a box loses one at a time.
    most = np.where(pool.is_box[nodes.kinds], np.minimum(nodes.sizes - 1, 1), nodes.sizes - 1)
    idle = (saliency < cost) & (ranks < most[owners])
    idle &= (draft.node_sizes(nodes.keep_terms(~idle)) < draft.node_sizes(nodes))[owners]
    if idle.any():
        learner.adopt(draft._replace(nodes=nodes.keep_terms(~idle)))


def _term_saliency(learner: Learner) -> Floats:
    """[terms] the loss that comes of leaving each out, to second order, with only the bias refitted."""
    draft, residuals = learner.draft, learner.residuals()
    nodes, owners = draft.nodes, draft.nodes.owners
    lessened, changes, seen = _each_without_one(nodes), np.zeros(len(owners)), 0.0
    step = int(np.clip(2**22 // len(owners), 128, CHUNK)) // 128 * 128
    for start in range(0, int(min(max(TERM_WORK / len(lessened.inputs), 512), residuals.rows.n)), step):
        part = slice(start, start + step)
        x, curvature = residuals.rows.x[:, part], residuals.curvature[part]
        change = draft.values(lessened, x) - draft.values(nodes, x)[owners]
        change -= (change @ curvature / (curvature.sum() + 1e-20))[:, None]
        changes += np.square(change, out=change) @ curvature
        seen += float(curvature.sum())
    effects = np.square(draft.weights[:, draft.n_inputs + 1 :]).sum(axis=0)
    return 0.5 * effects[owners] * changes * residuals.curvature.sum() / (seen + 1e-20)  # type: ignore[no-any-return]


def _each_without_one(nodes: Nodes) -> Nodes:
    """For each term, its node without it."""
    owners = nodes.owners
    copies = nodes.take(owners)
    kept = np.ones(len(copies.inputs), bool)
    places = np.arange(len(owners)) - (nodes.sizes.cumsum() - nodes.sizes)[owners]
    kept[copies.sizes.cumsum() - copies.sizes + places] = False
    return copies.keep_terms(kept)


def fit_budget(learner: Learner) -> bool:
    """Remove what does least until the draft is within its limits. False if it already was."""
    budget, before = learner.setting.budget, learner.draft
    if (surplus := before.n_nodes - budget.max_nodes) > 0:
        remove_share(learner, surplus)
    while (draft := learner.draft).n_parameters > budget.max_parameters:
        sizes, each = draft.node_sizes(draft.nodes), draft.stored_outputs + 1
        least = max(
            1, int((draft.n_parameters - budget.max_parameters) / max(sizes.max(initial=0), each) / 2)
        )
        remove(learner, 1e-12 * sizes, 1e-12 * each, least)
        if learner.draft is draft:  # only tables are left to give up
            learner.adopt(draft._replace(tables=tuple(0 * table for table in draft.tables)))
            break
    return learner.draft is not before
