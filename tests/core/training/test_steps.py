"""The engine's fast paths, each against a plain calculation."""

import numpy as np
import pytest

from ontonet.compiled.nodes import pack
from ontonet.network import Node
from ontonet.training.boxes import grid_of
from ontonet.training.candidates import box_candidates
from ontonet.training.conversion import freeze, merge, publish, reopen
from ontonet.training.linear import constant
from ontonet.training.losses import Huber, Logistic, Loss, Poisson, Quantile, Softmax
from ontonet.training.pool import pool_of
from ontonet.training.residuals import Residuals
from ontonet.training.rows import Rows
from ontonet.training.survey import PANEL, Survey
from ontonet.transfer import resolve_pool
from tests.core.training.problems import inputs, noise

POOL = pool_of(resolve_pool(["tanh", "bicentral_two_slope"]))
X = inputs(1024, 4)


def rows_of(target):
    return Rows(X, np.empty((0, 1024), np.int32), np.atleast_2d(target).astype("f"), np.ones(1024, "f"), 1024)


def planes(count, seed, n_inputs=4):
    rng = np.random.default_rng(seed)
    nodes = [
        Node(POOL.functions[0], np.arange(n_inputs), rng.normal(size=(n_inputs, 1)), rng.normal(size=1))
        for _ in range(count)
    ]
    return pack(nodes, POOL.functions, np.float32)


def draft_of(rows, count, seed=0, loss=None):
    empty = constant(POOL, loss or Loss(), rows, ())
    return empty.add(planes(count, seed), np.random.default_rng(seed).normal(size=(len(rows.target), count)))


def ridge_fit(signals, ridge, y):
    weights = np.linalg.solve(signals @ signals.T + np.diag(ridge), signals @ y)
    return weights, 0.5 * (np.sum((weights @ signals - y) ** 2) + ridge @ weights**2)


def test_selection_gains_are_what_a_refit_removes():
    y = np.abs(X[0]) + X[1] * X[2]
    rows, candidates = rows_of(y), planes(12, seed=1)
    draft = draft_of(rows, 3)
    chosen, gains = Survey(Residuals(draft, rows, draft.scores(rows)), candidates).select(np.zeros(12), 2)
    present, offered = np.vstack([np.ones(1024), draft.values(draft.nodes, X)]), draft.values(candidates, X)

    def left(added):
        ridge = np.append(draft.ridge[4:], [draft.node_ridge] * len(added))
        return ridge_fit(np.vstack([present, offered[added]]), ridge, y)[1]

    assert gains == pytest.approx([left([]) - left([j]) for j in range(12)], rel=0.01, abs=0.01)
    assert chosen[0] == gains.argmax()
    assert chosen[1] == min(set(range(12)) - {chosen[0]}, key=lambda j: left([chosen[0], j]))


def test_elimination_removes_the_idle_node_and_refits_the_rest():
    draft = draft_of(rows_of(X[0]), 4)
    signals = np.vstack([np.ones(1024), draft.values(draft.nodes, X)])
    y = np.array([0.5, 1, -1, 0, 2]) @ signals + noise(1024)
    draft.weights[0, 4:] = ridge_fit(signals, draft.ridge[4:], y)[0]
    survey = Survey(Residuals(draft, rows_of(y), draft.scores(rows_of(y))))
    removed, weights = survey.eliminate(np.array([0, 0, 0, 0, 0, 1, 1, 1, 1.0]))
    kept = np.array([0, 1, 2, 4])
    assert removed.nonzero()[0].tolist() == [7]
    assert weights[0, 4 + kept] == pytest.approx(
        ridge_fit(signals[kept], draft.ridge[4 + kept], y)[0], abs=1e-3
    )


def test_elimination_over_several_panels_leaves_the_weights_of_a_refit():
    rows = rows_of(X[0] * X[1] + noise(1024))
    draft = draft_of(rows, 2 * PANEL + 40)
    signals = np.vstack([X, np.ones(1024), draft.values(draft.nodes, X)])
    draft = draft._replace(weights=ridge_fit(signals, draft.ridge, rows.target[0])[0][None].astype("f"))
    charges = 1e-12 * (np.arange(len(signals)) > 4)
    survey = Survey(Residuals(draft, rows, draft.scores(rows)))
    removed, weights = survey.eliminate(charges, least=2 * PANEL + 10)
    refit = ridge_fit(signals[~removed], draft.ridge[~removed], rows.target[0])[0]
    assert removed.sum() == 2 * PANEL + 10
    assert weights[0] @ signals == pytest.approx(refit @ signals[~removed], abs=0.01)


def test_the_search_finds_a_planted_box():
    inside = (X[1] > 0.4) & (X[3] < -0.2)
    rows = rows_of(3.0 * inside)
    draft = draft_of(rows, 0)
    residuals = Residuals(draft, rows, draft.scores(rows))
    boxes = box_candidates(residuals, grid_of(X), np.array([1]), 4, 1.0, np.random.default_rng(0))
    assert ((draft.values(boxes, X) > 0.5) == inside).mean(axis=1).max() > 0.99


@pytest.mark.parametrize(
    ("loss", "factor"),
    [
        (Loss(), 2),
        (Poisson(), 2),
        (Logistic(), 1),
        (Softmax(n_outputs=3), 1),
        (Quantile(width=1e-4, quantile=0.8), 1),
    ],
)
def test_slopes_are_those_of_the_loss(loss, factor):
    rows = rows_of(loss.targets((X[3] > 0) * 1))
    scores = X[: loss.n_outputs].copy()
    slopes, _ = draft_of(rows, 0, loss=loss).derivatives(scores, rows)
    nudge = 1e-6 * (np.arange(loss.n_outputs) == 0)[:, None]
    rise = loss.values(scores + nudge, rows.target) - loss.values(scores - nudge, rows.target)
    assert np.quantile(np.abs(factor * slopes[0] - rise / 2e-6), 0.99) < 1e-3


def test_huber_slopes_stop_at_its_width():
    rows = rows_of(X[0])
    slopes, _ = draft_of(rows, 0, loss=Huber(width=0.5)).derivatives(X[1:2].copy(), rows)
    assert slopes[0] == pytest.approx(np.clip(X[1] - X[0], -0.5, 0.5))


@pytest.mark.parametrize("loss", [Loss(origin=7.0, unit=3.0), Softmax(n_outputs=5)])
def test_merged_published_and_reopened_drafts_keep_their_scores(loss):
    rows = rows_of(loss.targets((X[3] > 0) * 1))
    flat = draft_of(rows, 3, loss=loss)
    deep = freeze(draft_of(rows, 2, seed=1, loss=loss)).add(planes(2, 2, 6), np.ones((loss.n_outputs, 2)))
    expected = loss.published(0.25 * flat.scores(rows) + 0.75 * deep.scores(rows))
    network = publish(merge([flat, deep], [0.25, 0.75]))
    assert network.scores(X) == pytest.approx(expected, abs=1e-3)
    assert publish(reopen(network, constant(POOL, loss, rows, ()))).scores(X) == pytest.approx(
        expected, abs=1e-3
    )
