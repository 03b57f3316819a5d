"""Adding nodes: candidates of every function compete on the loss that they would remove."""

import math

import numpy as np

from ontonet.arrays import Floats, Integers
from ontonet.compiled.nodes import Nodes
from ontonet.training.candidates import box_candidates, charges, dense_candidates
from ontonet.training.learner import Learner
from ontonet.training.linear import reweighed
from ontonet.training.losses import HUBER, SQUARED
from ontonet.training.outcome import Contender
from ontonet.training.residuals import Residuals
from ontonet.training.survey import Survey

BATCH, MOST_BATCHES = 64, 4  # many nodes are added in batches, each found on what the one before has left
MANY_NODES, NEWEST = 800, 200  # in a network this large, candidates are weighed against the newest nodes only


def next_count(learner: Learner) -> int:
    """How many nodes a round adds: a share of those there, and more at once for many rows or classes."""
    recipe, draft = learner.setting.recipe, learner.draft
    opening = 0 if recipe.exact else max(min(len(draft.weights) // 2, 16), int((learner.rows.n / 500) ** 0.5))
    return max(recipe.fewest, round(draft.n_nodes * recipe.growth), opening)


def add_nodes(learner: Learner, count: int, kinds: Integers | None = None, keep_all: bool = False) -> bool:
    """Add the best `count` that the budget allows, and drop dead nodes. False if none could be added."""
    batches = min(math.ceil(count / BATCH), MOST_BATCHES)
    for batch in range(batches):
        if batch and learner.draft.loss.code in (SQUARED, HUBER):
            learner.adopt(learner.draft)
        elif batch:
            learner.tune(0.15)
        if not _add_batch(learner, len(range(batch, count, batches)), kinds, keep_all):
            return batch > 0
    return batches > 0


def _add_batch(learner: Learner, count: int, kinds: Integers | None, keep_all: bool) -> bool:
    draft, budget = learner.draft, learner.setting.budget
    count = min(count, budget.max_nodes - draft.n_nodes)
    if count <= 0 or not draft.n_inputs:
        return False
    residuals = learner.residuals()
    candidates = _propose(learner, residuals, learner.setting.kinds if kinds is None else kinds, count)
    room = budget.max_parameters - draft.n_parameters
    if room < np.inf:
        candidates = candidates.take((draft.node_sizes(candidates) <= room).nonzero()[0])
    if not candidates.n or budget.interruption():
        return False
    survey = Survey(residuals, candidates, held=0 if draft.nodes.n < MANY_NODES else draft.nodes.n - NEWEST)
    chosen, gains = survey.select(charges(draft, candidates, learner.rows.n, learner.setting.wary), count)
    if room < np.inf:
        chosen = chosen[draft.node_sizes(candidates)[chosen].cumsum() <= room]
    learner.contenders += _contenders(learner, candidates, gains, chosen)

    grown = reweighed(draft, survey)
    weights: Floats = np.zeros((len(draft.weights), len(chosen)))
    if draft.loss.code in (SQUARED, HUBER):
        step, weights = survey.step_with(chosen)
        grown = grown._replace(weights=grown.weights + step)
    grown = grown.add(candidates.take(chosen), weights)
    dead = np.zeros(len(grown.ridge), bool)
    old = slice(draft.n_inputs + 1, len(draft.ridge))
    dead[old] = np.square(draft.weights[:, old]).sum(axis=0) < 0.2 * survey.variances[old]
    if dead.any() and not keep_all:
        grown.weights[:, draft.n_inputs] += grown.weights[:, old] @ (survey.means * dead[: old.stop])[old]
        grown = grown.without(dead)
    learner.draft = grown  # only a classifier reads the scores before tuning, and its new weights are 0
    return True


def _propose(learner: Learner, residuals: Residuals, kinds: Integers, count: int) -> Nodes:
    pool, care, rng = learner.draft.pool, learner.setting.recipe.care, learner.rng
    dense, boxes = kinds[~pool.is_box[kinds] | pool.is_interval[kinds]], kinds[pool.is_box[kinds]]
    candidates, interrupted = pool.no_nodes, learner.setting.budget.interruption
    if len(boxes):
        candidates = box_candidates(residuals, learner.grid, boxes, count, care, rng)
    if len(dense) or candidates.n < count:
        found = dense_candidates(
            residuals, dense if len(dense) else kinds, count, care, learner.relevance, rng, interrupted
        )
        candidates = candidates.join(found)
    return candidates


def _contenders(learner: Learner, candidates: Nodes, gains: Floats, chosen: Integers) -> list[Contender]:
    draft, kinds = learner.draft, candidates.kinds.tolist()
    winners, per_row = candidates.kinds[chosen].tolist(), draft.dispersion / learner.rows.total
    best = dict(sorted(zip(kinds, gains.tolist(), strict=True)))
    return [
        Contender(
            function=draft.pool.functions[kind].name,
            candidates=kinds.count(kind),
            gain=gain * per_row,
            won=winners.count(kind),
        )
        for kind, gain in best.items()
    ]
