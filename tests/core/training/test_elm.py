from dataclasses import replace

import numpy as np
import pytest
from scipy.special import expit

from ontonet.training import Monitor
from ontonet.training.elm.least_squares import Design, systems
from tests.core.training.problems import inputs, mixed, noise, problem, rmse, trained


def elm(problem, monitor=None, **options):
    return trained(problem, monitor, strategy="elm", **options)


def ridge_fit(signals, target, weight, ridge):
    """By least squares on stacked rows: the bias, then the weights."""
    design = np.column_stack([np.ones(len(target)), signals.T]) * np.sqrt(weight)[:, None]
    penalty = np.sqrt(ridge) * np.eye(len(signals) + 1)[1:]
    return np.linalg.lstsq(
        np.vstack([design, penalty]), np.append(target * np.sqrt(weight), 0 * penalty[:, 0])
    )[0]


@pytest.mark.parametrize(
    ("n_rows", "n_nodes", "ridge"),
    [(600, 40, 1.0), (900, 200, 0.5), (600, 200, 1e-7), (80, 200, 0.1), (9000, 30, 0)],
)
def test_weights_and_held_out_scores_are_those_of_plain_ridge_regression(n_rows, n_nodes, ridge):
    weights = np.random.default_rng(0).uniform(0.2, 1.8, n_rows)
    task = replace(mixed(n_rows), weights=weights)
    outcome = elm(task, max_nodes=n_nodes, ridge=ridge)
    signals, held = outcome.network.signals(task.values), np.arange(n_rows) % 4 == 0

    def predictions(rows):
        bias, *slopes = ridge_fit(signals[:, rows], task.target[rows], weights[rows], ridge)
        return bias + slopes @ signals

    assert outcome.network.scores(task.values)[0] == pytest.approx(predictions(slice(None)), abs=3e-3)
    assert outcome.held_scores[0, : held.sum()] == pytest.approx(predictions(~held)[held], abs=3e-3, rel=1e-3)


@pytest.mark.parametrize("n_signals", [5, 50])
def test_leave_one_out_in_closed_form_matches_refitting(n_signals):
    rng, rows = np.random.default_rng(0), np.arange(30)
    signals, target, weight = rng.normal(size=(n_signals, 30)), rng.normal(size=30), rng.uniform(0.5, 2, 30)
    design = Design(lambda some: np.vstack([np.ones(30), signals, target])[:, some], weight, n_signals)
    (system,) = systems(design, [(rows, slice(None))])

    def left_out(row, ridge):
        bias, *slopes = ridge_fit(signals[:, rows != row], target[rows != row], weight[rows != row], ridge)
        return weight[row] * (bias + slopes @ signals[:, row] - target[row]) ** 2

    expected = [sum(left_out(row, ridge) for row in rows) for ridge in (0.1, 10)]
    assert system.errors(rows, np.array([0.1, 10]), left_out=True) == pytest.approx(expected)


def test_the_pseudo_inverse_passes_through_every_row_and_a_chosen_ridge_does_not():
    task = problem(inputs(100), noise(100, 1.0))
    assert rmse(elm(task, max_nodes=200, ridge=0).network.scores(task.values), task.target) < 1e-5
    assert rmse(elm(task, max_nodes=200).network.scores(task.values), task.target) > 0.7


@pytest.mark.parametrize("ridge", [None, 0, 0.1])
def test_without_the_linear_path_only_nodes_reach_the_outputs(ridge):
    task = mixed(200)
    bare, small = (elm(task, max_nodes=n, ridge=ridge, linear_path=False).network for n in (0, 20))
    assert bare.scores(task.values) == pytest.approx(task.target.mean(), abs=1e-4)
    assert not small.weights[: small.n_inputs].any()
    assert rmse(small.scores(task.values), task.target) < 0.9 * task.target.std()


def test_the_size_follows_the_target():
    x = inputs(400, 3)
    assert elm(problem(x, x[0] + noise(400))).network.n_nodes == 0
    assert elm(problem(x, np.sin(x[0] * x[1]) + noise(400))).network.n_nodes >= 50


def test_probabilities_are_calibrated_for_a_rare_class():
    x = inputs(8000, 3)
    chance = expit(x[0] + x[1] ** 2 - 3.5)
    classes = 1 * (np.random.default_rng(1).random(8000) < chance)
    stated = expit(elm(problem(x, classes, "logistic"), max_nodes=60).network.scores(x)[0])
    assert stated.mean() == pytest.approx(chance.mean(), rel=0.1)
    assert np.abs(stated - chance).mean() < 0.04


def test_steps_on_discrete_inputs_predict_as_they_were_fitted():
    x = np.round(inputs(500, 3))
    task = problem(x, np.abs(x).sum(axis=0))
    outcome = elm(task, pool=["hardlim"], max_nodes=150, ridge=0.1)
    assert rmse(outcome.network.scores(x), task.target) == pytest.approx(
        outcome.history[-1]["train_loss"], rel=0.3
    )


def test_levels_get_a_table_only_where_they_differ():
    rng = np.random.default_rng(0)
    codes, effects = rng.integers(100, size=(2, 1500), dtype=np.int32), rng.normal(size=100)
    real, idle = elm(problem(inputs(), effects[codes[0]] + noise(), codes=codes), max_nodes=10).network.tables
    assert np.corrcoef(real[:, 0], effects)[0, 1] > 0.98
    assert not idle.any()


def test_threads_do_not_change_the_machine():
    one, two = (elm(mixed(20_000), max_nodes=30, n_jobs=n).network.to_dict() for n in (1, 2))
    assert one == two


def test_a_stopped_search_keeps_its_best_machine_so_far():
    class Stopping(Monitor):
        rounds = 0

        def on_round(self, round):
            self.rounds += 1

        def should_stop(self):
            return self.rounds >= 3

    outcome = elm(mixed(), Stopping())
    assert (outcome.stop_reason, outcome.network.n_nodes) == ("stopped", outcome.history[2]["n_nodes"])
    late = elm(mixed(), max_nodes=5000, time_limit=1e-9)
    assert (late.stop_reason, late.network.n_nodes) == ("time_limit", 0)
