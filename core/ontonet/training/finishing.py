"""From the folds' networks to one: their mean is better than any, and a small network can imitate it."""

import math

import numpy as np

from ontonet.training.conversion import merge
from ontonet.training.draft import Draft
from ontonet.training.learner import Learner, Setting
from ontonet.training.linear import fit_tables
from ontonet.training.pruning import fit_budget, remove, remove_inputs
from ontonet.training.rows import Rows
from ontonet.training.threads import Spread
from ontonet.training.track import SMALL, Lap

TRUST = 10.0  # a row that a network has labelled has no noise, so it counts as this many
LAX = 0.03  # of the nodes' ridge is kept; all of it would favour twin nodes over one with both their weights


def finish(
    laps: dict[Lap, float],
    rows: Rows,
    setting: Setting,
    rng: np.random.Generator,
    spread: Spread,
    sized: bool,
) -> Draft:
    """Retune each lap's drafts on all these rows, merge them by the laps' shares, and compress the whole."""
    total = sum(laps.values())
    members = [
        (draft, share / total / len(lap.drafts)) for lap, share in laps.items() for draft in lap.drafts
    ]
    alone = sized or bool(members[0][0].frozen)
    drafts, shares = zip(*(members[:1] if alone else members), strict=True)

    def refit(job: tuple[Draft, np.random.Generator]) -> Draft:
        # An exact fit has seen these rows already, and Adam would shake it out of its narrow minimum.
        if setting.recipe.exact or setting.budget.remaining <= 0:
            return job[0]
        learner = Learner(job[0], rows, setting, job[1])
        learner.tune()
        fit_tables(learner)
        return learner.draft if setting.budget.remaining > 0 else job[0]  # a tuning cut short may be worse

    refitted = list(spread(refit, zip(drafts, rng.spawn(len(drafts)), strict=True)))
    draft, budget = merge(refitted, shares), setting.budget
    within = draft.n_nodes <= budget.max_nodes and draft.n_parameters <= budget.max_parameters
    if within and (sized or setting.recipe.exact or budget.remaining <= 0):
        return draft
    return _distil(draft, rows, setting, rng)


def _distil(teacher: Draft, rows: Rows, setting: Setting, rng: np.random.Generator) -> Draft:
    """Remove what is not worth its numbers, and tune the rest towards the whole network's predictions."""
    scores, loss = teacher.scores(rows, setting.spread), teacher.loss
    mean_loss = rows.mean(loss.values(scores, rows.target))
    nats_per_merit = rows.total * (math.exp(loss.merit(mean_loss)) if loss.classifies else 1.0)
    taught = Rows(rows.x, rows.codes, loss.expected(scores), rows.weight * np.float32(TRUST), rows.n)
    ridge = teacher.ridge.copy()
    ridge[teacher.n_inputs + 1 :] *= LAX
    student = Learner(
        teacher._replace(loss=loss.for_imitation(), ridge=ridge), taught, setting, rng, taught=True
    )
    for _ in range(2):  # tuning draws near twins together, so that a second pass can merge them
        draft = student.draft
        price = TRUST * setting.recipe.thrift * nats_per_merit / (draft.n_parameters + SMALL)
        remove(student, price * draft.node_sizes(draft.nodes), price * draft.stored_outputs)
        remove_inputs(student, price)
        fit_budget(student)
        if student.draft is draft:
            break
        student.tune(0.7)
        if setting.budget.remaining <= 0:
            break
    return student.draft
