"""The parts of a network that need no nodes: the linear path, the level tables, and the weights' priors."""

import numpy as np
from scipy import special, stats

from ontonet.arrays import Floats, Integers
from ontonet.training.draft import OFF, Draft
from ontonet.training.learner import Learner
from ontonet.training.losses import LOGISTIC, SQUARED, Loss
from ontonet.training.pool import Pool
from ontonet.training.residuals import Residuals
from ontonet.training.rows import Rows
from ontonet.training.survey import Survey

MOST_LINEAR = 256  # inputs on the linear path; a round's cost grows with the square of this
FALSE_DISCOVERIES = 0.2  # the share of idle inputs that a very wide table may put on it
LINEAR_FREEDOM, NODE_FREEDOM = (
    3.0,
    20.0,
)  # of the Student-t priors: few inputs matter, but most nodes do
BIAS_RIDGE = 1e-3
TABLE_EVIDENCE = 3.0  # standard errors by which levels must differ before a table is worth its numbers


def constant(pool: Pool, loss: Loss, rows: Rows, n_levels: tuple[int, ...]) -> Draft:
    weights = np.zeros((loss.n_outputs, len(rows.x) + 1), np.float32)
    weights[:, -1] = loss.constant(rows.target @ rows.weight / rows.total)
    tables = tuple(np.zeros((loss.n_outputs, levels), np.float32) for levels in n_levels)
    return Draft(pool, loss, pool.no_nodes, weights, np.append(np.full(len(rows.x), OFF), BIAS_RIDGE), tables)


def fit_linear(learner: Learner) -> None:
    """Open the linear path of a constant draft, fit it with the tables, and note which inputs matter."""
    residuals, d = learner.residuals(), learner.draft.n_inputs
    gains = residuals.screen_inputs()
    evidence = (gains + residuals.screen_inputs(power=2)) / len(learner.scores)
    if d <= MOST_LINEAR:
        _open(learner, np.arange(d))
        _refit(learner)
    else:
        for _ in range(4):  # each fit uncovers inputs that stronger ones hid
            _open(learner, _discoveries(learner.draft, gains))
            gains = learner.residuals().screen_inputs()
        evidence += 10 * d / MOST_LINEAR * (learner.draft.ridge[:d] < OFF)
    relevance = np.sqrt(1 + evidence)
    learner.relevance = relevance / relevance.mean()


def _discoveries(draft: Draft, gains: Floats) -> Integers:
    """Inputs off the linear path whose gains are unlikely to be chance, as far as there is room."""
    off = (draft.ridge[: draft.n_inputs] >= OFF).nonzero()[0]
    off = off[np.argsort(-gains[off], kind="stable")]
    chances = special.gammaincc(draft.stored_outputs / 2, gains[off].astype(float))
    found = off[stats.false_discovery_control(chances) < FALSE_DISCOVERIES]
    return found[: MOST_LINEAR - (draft.n_inputs - len(off))]  # type: ignore[no-any-return]


def _open(learner: Learner, inputs: Integers) -> None:
    ridge = learner.draft.ridge.copy()
    ridge[inputs] = 2.0
    learner.draft = learner.draft._replace(ridge=ridge)
    _refit(learner)


def _refit(learner: Learner) -> None:
    survey, loss = Survey(learner.residuals()), learner.draft.loss
    if loss.code in (SQUARED, LOGISTIC):
        learner.adopt(learner.draft._replace(weights=learner.draft.weights + survey.newton_step()))
    if loss.code != SQUARED:
        learner.tune(0.3, rate=2.0)
    fit_tables(learner)
    learner.draft = reweighed(learner.draft, survey)


def reweighed(draft: Draft, survey: Survey) -> Draft:
    """Set each weight's ridge from its size, under heavy-tailed priors; the linear path's by its evidence."""
    d, outputs, ridge = draft.n_inputs, draft.stored_outputs, draft.ridge.copy()
    sizes, on = np.einsum("kj,kj->j", draft.weights, draft.weights), ridge[:d] < OFF
    learned = np.maximum(1 - ridge[:d] * survey.variances[:d], 0)[on] * outputs
    shared = min(max((learned.sum() + 1) / (sizes[:d].sum() + 0.02), 0.02), 1e4)
    ridge[:d][on] = (LINEAR_FREEDOM + learned) / (LINEAR_FREEDOM / shared + sizes[:d][on])
    ridge[d + 1 :] = 1 / (1 / draft.node_ridge + sizes[d + 1 :] / (NODE_FREEDOM * outputs))
    return draft._replace(ridge=ridge)


def fit_tables(learner: Learner) -> None:
    """One Newton step for each level's effect, shrunk by as much as the levels' spread calls for."""
    for number, codes in enumerate(learner.rows.codes):
        draft, table = learner.draft, learner.draft.tables[number]
        residuals = Residuals(draft, learner.rows, learner.scores)
        slopes, curvatures = (
            np.array([np.bincount(codes, each, table.shape[1]) for each in part])
            for part in (residuals.slopes, residuals.curvatures)
        )
        pull = curvatures * table - slopes
        trust = 1 / (1 + curvatures / 10)  # keeps a few large levels from deciding the spread alone
        excess = (trust**2 * (pull**2 - curvatures)).sum()
        information = (trust**2 * curvatures**2).sum() + 1e-12
        real = (
            excess > TABLE_EVIDENCE * np.sqrt(2 * information)
            and draft.n_parameters + (not table.any()) * table.size <= learner.setting.budget.max_parameters
        )
        fitted = pull / (curvatures + information / excess) if real else 0 * pull
        if draft.loss.code != SQUARED and real:
            fitted = np.clip(fitted, table - 1, table + 1)  # the quadratic holds only nearby
        fitted = fitted.astype(np.float32)
        learner.scores = learner.scores + (fitted - table).take(codes, 1)
        learner.draft = draft._replace(tables=(*draft.tables[:number], fitted, *draft.tables[number + 1 :]))
