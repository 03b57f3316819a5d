from dataclasses import replace

import numpy as np
import pytest

from ontonet import load
from ontonet.options import TrainingOptions
from ontonet.training import Fold, train
from ontonet.training.links import link_values, renormalising, screened
from tests.core.samples import fit, numbers
from tests.core.training.problems import inputs, noise, problem, rmse, trained


def links_for(x, target):
    return [
        (link.function.name, link.inputs.tolist())
        for link in screened(x, target[None], np.ones(len(target)), np.inf)
    ]


@pytest.mark.parametrize(
    ("formula", "link"),
    [
        (lambda x: x[1] * x[7], ("pairs:identity", [1, 7])),
        (lambda x: x[2] ** 2, ("inner:square", [2])),
        (lambda x: x[2] ** 3, ("inner:cube", [2])),
        (lambda x: np.sin(3 * x[3]), ("sine", [3])),
        (lambda x: np.tanh(2 * x[4] - 1.7), ("tanh", [4])),
        (lambda x: np.exp(-((2 * x[5] - 1.7) ** 2)), ("window", [5])),
    ],
)
def test_screening_finds_the_planted_link_first(formula, link):
    x = inputs(1500, 10)
    assert links_for(x, x[0] + formula(x) + noise())[0] == link


def test_noise_and_outliers_get_no_links():
    x, rng = inputs(400, 10), np.random.default_rng(0)
    assert sum(len(links_for(x, x[0] + rng.standard_t(1.5, 400))) for _ in range(8)) <= 1


@pytest.mark.parametrize("strategy", ["grow", "elm"])
def test_links_alone_fit_a_product(strategy):
    x = inputs()
    network = trained(
        problem(x, x[0] * x[1] + noise()), strategy=strategy, functional_links=True, max_nodes=0
    ).network
    assert (network.n_nodes, network.n_links) == (0, 1)
    assert rmse(network.scores(x), x[0] * x[1]) < 0.03


@pytest.mark.parametrize("strategy", ["grow", "elm"])
def test_screening_never_sees_held_out_targets(strategy):
    x, rows = inputs(), np.arange(1500)
    options = TrainingOptions(strategy=strategy, functional_links=True, max_nodes=0, random_state=0)
    options = options.model_copy(update={"ridge": 1.0} if strategy == "elm" else {})
    task, folds = problem(x, x[0] + noise()), [Fold(rows[:700], rows[700:])]
    planted = replace(task, target=task.target + (rows >= 700) * 0.3 * x[1] * x[2])
    before, after = (train(each, folds, options).held_scores for each in (task, planted))
    assert after == pytest.approx(before, abs=0.02)


@pytest.mark.parametrize("alpha", [0.5, 1, 2, 7, 100])
def test_renormalised_rows_lie_on_a_sphere(alpha):
    x = inputs(200, 3).astype(float)
    (link,) = renormalising(x, TrainingOptions(renormalise=alpha))
    theta, gain, kappa, _ = link.settings
    radius = kappa ** (-1 / alpha) / link.weights[0, 0]
    extra = radius * (link_values([link], x) - theta) / gain
    assert np.linalg.norm(np.vstack([x, extra]), alpha, axis=0) == pytest.approx(np.full(200, radius))
    assert np.isfinite(link_values([link], np.full((3, 1), 1e6))).all()


@pytest.mark.parametrize("strategy", ["grow", "elm"])
def test_renormalising_lets_a_plane_cut_out_a_ball(strategy):
    x = inputs()
    inside = 1 * (np.square(x).sum(axis=0) < 4.35)
    network = trained(problem(x, inside, "logistic"), strategy=strategy, renormalise=2, max_nodes=0).network
    assert np.mean((network.scores(x)[0] > 0) == inside) > 0.88  # a plane alone gets about half


def test_links_are_saved_exported_and_grown_further(tmp_path):
    frame = numbers()
    model = fit(frame, functional_links=True, renormalise=1.5)
    assert model.network.n_links >= 2
    model.save(tmp_path / "model.json")
    assert np.array_equal(load(tmp_path / "model.json").predict(frame), model.predict(frame))
    exported = {}
    exec(model.export("python"), exported)
    assert exported["predict"](frame.iloc[0].to_dict()) == pytest.approx(model.predict(frame)[0])
    assert fit(frame, start=model).network.n_links == model.network.n_links
