"""From the folds' networks to one: their mean is a better network than any, and a small one can imitate it."""

import math

import numpy as np

from ontonet.training.conversion import merge
from ontonet.training.draft import Draft
from ontonet.training.knobs import T
from ontonet.training.learner import Learner, Setting
from ontonet.training.linear import fit_tables
from ontonet.training.pruning import fit_budget, remove, remove_inputs
from ontonet.training.rows import Rows
from ontonet.training.threads import Spread
from ontonet.training.track import SMALL, Lap


def finish(
    laps: dict[Lap, float],
    rows: Rows,
    setting: Setting,
    rng: np.random.Generator,
    spread: Spread,
    *,
    sized: bool,
    seen: bool,
) -> Draft:
    """`seen` says that the folds have, between them, trained on all these rows equally."""
    total = sum(laps.values())
    members = [(draft, share / total / len(lap.drafts)) for lap, share in laps.items() for draft in lap.drafts]
    alone = sized or bool(members[0][0].frozen)
    drafts, shares = zip(*(members[:1] if alone else members), strict=True)

    def refit(job: tuple[Draft, np.random.Generator]) -> Draft:
        if setting.budget.remaining <= 0:
            return job[0]
        learner = Learner(job[0], rows, setting, job[1])
        learner.tune(T.flen, T.frate)
        fit_tables(learner)
        return learner.draft if setting.budget.remaining > 0 else job[0]  # a tuning cut short may be worse

    if (alone and len(members) > 1) or not seen or T.refit:
        drafts = tuple(spread(refit, zip(drafts, rng.spawn(len(drafts)), strict=True)))
    draft, budget = merge(drafts, shares), setting.budget
    within = draft.n_nodes <= budget.max_nodes and draft.n_parameters <= budget.max_parameters
    if within and (sized or setting.recipe.exact or budget.remaining <= 0):
        return draft
    return _distil(draft, rows, setting, rng)


def _distil(teacher: Draft, rows: Rows, setting: Setting, rng: np.random.Generator) -> Draft:
    """Remove what is not worth its numbers, and tune the rest towards the whole network's predictions."""
    scores, loss = teacher.scores(rows, setting.spread), teacher.loss
    mean_loss = rows.mean(loss.values(scores, rows.target))
    nats = rows.total * (
        math.exp(loss.merit(mean_loss)) if loss.classifies else 1.0
    )  # for each unit of merit
    taught = Rows(rows.x, rows.codes, loss.expected(scores), rows.weight * np.float32(T.trust), rows.n)
    student = Learner(teacher._replace(loss=loss.for_imitation()), taught, setting, rng, taught=True)
    for _ in range(T.stages):
        draft = student.draft
        price = T.press * T.trust * setting.recipe.thrift * nats / (draft.n_parameters + SMALL)
        remove(student, price * draft.node_sizes(draft.nodes), price * draft.stored_outputs)
        if T.inputs:
            remove_inputs(student, price * T.inputs)
        fit_budget(student)
        if student.draft is not draft:
            student.tune(T.dlen)
    return student.draft
