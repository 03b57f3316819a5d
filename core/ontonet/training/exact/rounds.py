"""Growth on noiseless rows: several candidates are fitted with the whole network before one is chosen."""

from collections.abc import Callable
from copy import copy
from dataclasses import replace

import numpy as np

from ontonet.compiled.nodes import unpack
from ontonet.network import Network, Node
from ontonet.training.budget import Budget
from ontonet.training.conversion import freeze, publish, reopen
from ontonet.training.draft import Draft
from ontonet.training.exact.breeding import bred
from ontonet.training.exact.marquardt import Fitted, Objective
from ontonet.training.exact.trimming import trimmed
from ontonet.training.growing import add_nodes
from ontonet.training.learner import Learner
from ontonet.training.linear import constant
from ontonet.training.links import link_values
from ontonet.training.losses import HUBER, QUANTILE, Loss
from ontonet.training.rows import Rows

Step = Callable[[Learner, int], bool]

MOST_PARAMETERS = 400  # a step solves a system of this size
MOST_WORK = 4e6  # rows × outputs × parameters × nodes; beyond it, rounds take seconds and Adam takes over
SINGLE_NODES = 12  # up to here nodes come one at a time
TRAINED = 3  # contenders from ordinary growth, beside one bred of each function
HEATS = ((8, 3), (20, 1), (60, 1))  # steps for each contender, and how many go on
SHARPENING = 60  # steps
SHARPENED = 4  # contenders
NEARLY = 0.25  # the log loss below which sharper nodes may be all that is missing
FINAL_STEPS = 400
THRIFT = 0.002  # the share of the cost that one more parameter must remove


def exactly(ordinary: Step, cascading: bool) -> Step:
    """A growing strategy's round for noiseless rows. It ends as soon as they are solved."""

    def round(learner: Learner, number: int) -> bool:
        draft, budget = learner.draft, learner.setting.budget
        if not _affordable(draft, learner.rows.n, MOST_WORK):
            return ordinary(learner, number)
        if draft.n_nodes >= budget.max_nodes:
            return False
        objective = _objective(draft, learner.rows, budget)
        present = objective.minimise(_thawed(draft), SHARPENING if number == 1 else 0)
        if present.solved and number > 1:
            return False
        best = present if present.solved else _best_addition(learner, objective)
        if best is None:
            return False
        if best.solved:
            best = objective.minimise(trimmed(best, objective).network, SHARPENING, until_solved=False)
        _adopt(learner, best.network, cascading)
        return True

    return round


def _best_addition(learner: Learner, objective: Objective) -> Fitted | None:
    """The network with the proposal that wins a few heats of ever more steps."""
    present, soft = _thawed(learner.draft), replace(objective, smooth=True)
    contenders = [soft.minimise(_with(present, nodes), 0) for nodes in _proposals(learner)]
    if not contenders:
        return None
    runners_up: list[Fitted] = []
    for steps, places in HEATS:
        contenders = sorted(
            (soft.minimise(each.network, steps, each.damping) for each in contenders), key=_rank
        )
        contenders, runners_up = contenders[:places], runners_up + contenders[places:]
    best, nearly = contenders[0], NEARLY * objective.weight.sum()
    if objective.loss.classifies and not best.solved:
        # The best soft node may be of a shape that cannot quite fit, where a runner-up's can.
        for each in [best, *sorted(runners_up, key=_rank)][:SHARPENED]:
            if each.cost < nearly and (sharp := objective.minimise(each.network, SHARPENING)).solved:
                return sharp
    return best


def polished(draft: Draft, rows: Rows, budget: Budget) -> Network:
    """The final network, tuned as far as it will go in float64."""
    if not _affordable(draft, rows.n, 4 * MOST_WORK):
        return publish(draft)
    work = rows.n * len(draft.weights) * draft.n_parameters * (draft.n_nodes + 1)
    steps = int(np.clip(20 * MOST_WORK / work, 10, FINAL_STEPS))
    fitted = _objective(draft, rows, budget).minimise(_thawed(draft), steps, until_solved=False)
    return _published(fitted.network, draft.loss)


def _affordable(draft: Draft, n_rows: int, work: float) -> bool:
    size = draft.n_parameters - sum(table.size for table in draft.tables if table.any()) + 2 * draft.n_inputs
    smooth = draft.loss.code not in (HUBER, QUANTILE)
    return (
        smooth
        and size <= MOST_PARAMETERS
        and n_rows * len(draft.weights) * size * (draft.n_nodes + 1) <= work
    )


def _objective(draft: Draft, rows: Rows, budget: Budget) -> Objective:
    x = rows.x[: draft.n_inputs - len(draft.frozen), : rows.n].astype(float)
    return Objective(
        np.vstack([x, link_values(draft.frozen[: draft.n_links], x)]),
        rows.target[:, : rows.n].astype(float),
        rows.weight[: rows.n].astype(float),
        draft.offset(rows)[:, : rows.n] if draft.tables else 0.0,
        draft.loss,
        budget.interruption,
    )


def _proposals(learner: Learner) -> list[tuple[Node, ...]]:
    """Single nodes, trained and bred; or, for a larger network, one batch of the best trained ones."""
    draft, trial, single = learner.draft, copy(learner), learner.draft.n_nodes < SINGLE_NODES
    add_nodes(trial, TRAINED if single else draft.n_nodes // 3, keep_all=True)
    trained = unpack(trial.draft.nodes, draft.pool.functions)[draft.nodes.n :]
    if not single or not trained:
        return [trained] * bool(trained)
    nodes, room = bred(learner), learner.setting.budget.max_parameters - draft.n_parameters
    nodes = nodes.take((draft.node_sizes(nodes) <= room).nonzero()[0])
    return [(node,) for node in trained + unpack(nodes, draft.pool.functions)]


def _with(network: Network, nodes: tuple[Node, ...]) -> Network:
    weights = np.pad(network.weights, ((0, len(nodes)), (0, 0)))
    return replace(network, nodes=network.nodes + nodes, weights=weights)


def _rank(fitted: Fitted) -> tuple[bool, float]:
    """The smallest that solves the rows comes first; failing that, the least cost for its size."""
    size = fitted.network.n_parameters
    return not fitted.solved, size if fitted.solved else np.log(fitted.cost + 1e-300) + THRIFT * size


def _thawed(draft: Draft) -> Network:
    """As a network in training's own units."""
    return publish(draft._replace(loss=Loss()))


def _published(network: Network, loss: Loss) -> Network:
    return replace(
        network,
        weights=np.ascontiguousarray(loss.published(network.weights.T, origin=False).T),
        bias=loss.published(network.bias),
        tables=tuple(loss.published(table.T, origin=False).T for table in network.tables),
    )


def _adopt(learner: Learner, network: Network, cascading: bool) -> None:
    """Frozen nodes may have changed too, so the learner forgets their values."""
    draft, d = learner.draft, network.n_inputs
    learner.rows = replace(learner.rows, x=learner.rows.x[:d], binned=None)
    learner.relevance = learner.relevance[:d]
    learner.grid = learner.setting.grid
    draft = reopen(_published(network, draft.loss), constant(draft.pool, draft.loss, learner.rows, ()))
    learner.adopt(freeze(draft) if cascading else draft)
