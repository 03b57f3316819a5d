"""Grows the folds in step, chooses the size from their pooled loss, and fits the final network."""

from collections import Counter
from dataclasses import replace
from functools import cache, partial

import numpy as np
from threadpoolctl import ThreadpoolController

from ontonet.compiled.nodes import unpack
from ontonet.network import Network
from ontonet.training.boxes import grid_of
from ontonet.training.draft import OFF, Draft
from ontonet.training.knobs import T
from ontonet.training.learner import Learner
from ontonet.training.losses import loss_of
from ontonet.training.outcome import Monitor, Outcome, Stage
from ontonet.training.pool import pool_of
from ontonet.training.rows import Rows
from ontonet.transfer import resolve_pool

_controller = cache(ThreadpoolController)


def publish(draft: Draft) -> Network:
    d, loss = draft.first_node - 1, draft.loss
    weights = loss.published(np.delete(draft.weights, d, axis=1), origin=False).T
    tables = tuple(loss.published(table, origin=False).T for table in draft.tables)
    return Network(
        d, unpack(draft.nodes, draft.pool.functions), weights, loss.published(draft.weights[:, d]), tables
    )


def merge(drafts):
    first = drafts[0].first_node
    base = np.mean([d.weights[:, :first] for d in drafts], axis=0)
    weights = np.concatenate([base, *(d.weights[:, first:] / len(drafts) for d in drafts)], axis=1)
    ridge = np.concatenate([drafts[0].ridge[:first], *(d.ridge[first:] for d in drafts)])
    return replace(
        drafts[0], nodes=drafts[0].nodes.join(*(d.nodes for d in drafts[1:])), weights=weights, ridge=ridge
    )


def warm_up() -> None:
    from ontonet.options import TrainingOptions
    from ontonet.training.problem import Fold, Problem

    x = np.random.default_rng(0).normal(size=(2, 64)).astype(np.float32)
    problem = Problem(x, np.empty((0, 64), np.int32), (), x[0] * x[1], "squared")
    train(problem, [Fold(np.arange(48), np.arange(48, 64))], TrainingOptions())


def train(problem, folds, options, monitor=None, start=None, *, final_rows=None, started=None) -> Outcome:
    with _controller().limit(limits=1, user_api="blas"):
        return _train(problem, folds, options, monitor or Monitor(), final_rows)


def _train(problem, folds, options, monitor, final_rows):
    x = np.ascontiguousarray(problem.values, np.float32)
    d, n = x.shape
    final_rows = np.arange(n) if final_rows is None else final_rows
    loss = loss_of(problem, problem.target[final_rows], options.quantile)
    weight = (
        np.ones(n, np.float32)
        if problem.weights is None
        else (problem.weights / problem.weights.mean()).astype(np.float32)
    )
    everything = Rows(x, problem.codes, loss.targets(problem.target), weight, n)
    pool, grid = pool_of(resolve_pool(T.pool or options.pool)), grid_of(x)
    rngs = np.random.default_rng(options.random_state).spawn(len(folds) + 1)

    def learner(chosen, rng, draft=None):
        rows = everything.take(rng.permutation(chosen))
        if draft is None:
            weights = np.zeros((loss.n_outputs, d + 1), np.float32)
            weights[:, d] = loss.constant(rows.target @ rows.weight / rows.total)
            tables = tuple(np.zeros((loss.n_outputs, levels), np.float32) for levels in problem.n_levels)
            draft = Draft(
                pool,
                loss,
                pool.empty(),
                weights,
                np.append(np.full(d, 2.0), 1e-3),
                tables,
                np.ones(d, np.float32),
            )
        return Learner(draft, rows, grid, rng)

    learners = [learner(fold.train, rng) for fold, rng in zip(folds, rngs)] or [learner(final_rows, rngs[0])]
    held = [everything.take(fold.held) for fold in folds] or [learners[0].rows]
    history, drafts, scores, losses, best, reason = [], [], [], [], 0, "no_gain"
    while True:
        for each in learners:
            each.grow() if history else each.fit_linear()
        drafts.append([each.draft for each in learners])
        outs = [each.draft.scores(rows) for each, rows in zip(learners, held)]
        losses.append(
            sum(float(loss.values(out, rows.target) @ rows.weight) for out, rows in zip(outs, held))
            / sum(rows.total for rows in held)
        )
        scores.append(
            loss.published(np.concatenate([out[:, : rows.n] for out, rows in zip(outs, held)], axis=1))
        )
        one = learners[0]
        history.append(
            {
                "round": len(history),
                "n_nodes": one.draft.nodes.n,
                "n_parameters": one.draft.n_parameters,
                "nodes": dict(Counter(pool.functions[k].name for k in one.draft.nodes.kinds.tolist())),
                "contenders": one.contenders,
                "train_loss": loss.reported(one.rows.mean(loss.values(one.scores, one.rows.target))),
                "held_out_loss": loss.reported(losses[-1]),
            }
        )
        monitor.on_round(history[-1])
        if losses[-1] < losses[best] * (1 - T.tol) - 3e-4 * loss.classifies:
            best = len(losses) - 1
        if len(losses) - 1 - best >= T.patience or len(losses) > 30:
            break
        if monitor.should_stop():
            reason = "stopped"
            break
    if T.late:
        best = max(i for i, v in enumerate(losses) if v <= losses[best] * (1 + T.late))
    chosen = drafts[best]
    if T.final == "committee":
        final = merge(chosen)
    else:
        mode = T.final if len(chosen) > 1 else "tune"
        last = learner(final_rows, rngs[-1], {"tune": chosen[0], "regrow": None}.get(mode, merge(chosen)))
        if mode == "regrow":
            last.fit_linear()
            for _ in range(best):
                last.grow()
        if mode == "merge":
            last.prune(1e-3, last.draft.nodes.n - int(np.mean([each.nodes.n for each in chosen]) * 1.0 + 0.5))
        last.prune(T.prune, linear=T.lprune)
        last.tune(T.fmul)
        final = last.draft
    path = [Stage(r, partial(publish, drafts[r][0]), scores[r]) for r in range(best + 1)]
    held_rows = np.concatenate([fold.held for fold in folds] or [np.empty(0, int)])
    return Outcome(
        publish(final),
        held_rows,
        scores[best][:, : len(held_rows)],
        scores[0][:, : len(held_rows)],
        history,
        best,
        reason,
        path,
    )
