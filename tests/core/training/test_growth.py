import numpy as np
import pytest

from ontonet.training import Monitor
from ontonet.training.tuning import MANY_ROWS
from ontonet.transfer import DEFAULT_POOL
from tests.core.training.problems import inputs, mixed, noise, problem, rmse, rule_and_wave, trained

FRESH = inputs(4000, seed=1)


class Recorder(Monitor):
    def __init__(self, resume=None, stop_after=None):
        self.rounds, self.states, self.state, self.stop_after = [], [], resume, stop_after

    def on_round(self, round):
        self.rounds.append(round)

    def should_stop(self):
        return self.stop_after is not None and len(self.rounds) > self.stop_after

    def checkpoint(self, state):
        self.states.append(state())

    def resume(self):
        return self.state


@pytest.mark.parametrize("effort", ["fast", "balanced", "best"])
def test_a_rule_and_a_wave_get_nodes_of_both_kinds(effort):
    network = trained(mixed(), effort=effort).network
    assert {node.function.name == "bicentral_two_slope" for node in network.nodes} == {True, False}
    assert rmse(network.scores(FRESH), rule_and_wave(FRESH)) < 0.2  # a linear fit leaves 0.75


def test_noise_gets_next_to_no_nodes():
    outcome = trained(problem(inputs(), noise(scale=1)))
    assert outcome.network.n_nodes <= 2
    assert outcome.network.scores(FRESH).std() < 0.15


def test_history_tells_who_competed_and_who_won():
    monitor = Recorder()
    outcome = trained(mixed(), monitor)
    linear, first = outcome.history[:2]
    assert monitor.rounds == outcome.history
    assert (linear["n_nodes"], linear["contenders"]) == (0, [])
    assert {each["function"] for each in first["contenders"]} == set(DEFAULT_POOL)
    assert {each["function"]: each["won"] for each in first["contenders"] if each["won"]} == first["nodes"]
    assert first["held_out_loss"] < linear["held_out_loss"]
    assert outcome.stop_reason == "no_gain"


def test_held_out_scores_do_not_depend_on_their_own_targets():
    x = inputs()
    y, held = rule_and_wave(x), np.arange(1500) % 4 == 0
    shuffled = y.copy()
    shuffled[held] = y[held][::-1]
    options = {"strategy": "fixed", "node_counts": {"tanh": 3, "bicentral_two_slope": 2}}
    first, second = (trained(problem(x, each), **options) for each in (y, shuffled))
    own = slice(held.sum())
    assert rmse(first.held_scores[:, own], y[held]) < 0.5
    assert rmse(second.held_scores[:, own], y[held]) < 0.5
    assert rmse(second.held_scores[:, own], shuffled[held]) > 1.2


@pytest.mark.parametrize("n_rows", [1500, MANY_ROWS * 4 // 3 + 8])
def test_threads_do_not_change_the_network(n_rows):
    one, two = (trained(mixed(n_rows), n_jobs=n, max_nodes=12).network.to_dict() for n in (1, 2))
    assert one == two


@pytest.mark.parametrize("strategy", ["grow", "cascade", "prune"])
def test_a_resumed_fit_ends_as_an_undisturbed_one(strategy):
    undisturbed = Recorder()
    whole = trained(mixed(), undisturbed, strategy=strategy)
    resumed = Recorder(resume=undisturbed.states[2])
    assert trained(mixed(), resumed, strategy=strategy).network.to_dict() == whole.network.to_dict()
    assert resumed.rounds == whole.history[3:]


def test_a_stopped_fit_keeps_its_best_network_so_far():
    outcome = trained(mixed(), Recorder(stop_after=1))
    assert (outcome.stop_reason, len(outcome.history)) == ("stopped", 2)
    assert rmse(outcome.network.scores(FRESH), rule_and_wave(FRESH)) < 0.5


@pytest.mark.parametrize("effort", ["fast", "balanced", "best"])
def test_limits_hold_for_the_final_network(effort):
    by_nodes = trained(mixed(), effort=effort, max_nodes=2)
    assert (by_nodes.network.n_nodes, by_nodes.stop_reason) == (2, "node_limit")
    for most in (1, 4, 25):
        assert trained(mixed(), effort=effort, max_parameters=most).network.n_parameters <= most


def test_a_network_grows_further_from_where_it_was():
    small = trained(mixed(), max_nodes=1).network
    outcome = trained(mixed(), start=small)
    assert outcome.history[0]["n_nodes"] == 1
    truth = rule_and_wave(FRESH)
    assert rmse(outcome.network.scores(FRESH), truth) < 0.5 * rmse(small.scores(FRESH), truth)


def test_rows_count_by_their_weights():
    x, loud = inputs(), np.arange(1500) % 3 == 0
    weighted = problem(x, np.where(loud, x[0], -x[0]) + noise(), weights=np.where(loud, 2.98, 0.01))
    assert rmse(trained(weighted).network.scores(FRESH), FRESH[0]) < 0.1


def test_many_classes_get_log_odds_against_the_first():
    def sector(x):
        return ((np.arctan2(x[0], x[1]) + np.pi) * 6 / (2 * np.pi + 1e-5)).astype(int)

    scores = trained(problem(inputs(), sector(inputs()), "softmax")).network.scores(FRESH)
    assert np.mean(np.vstack([0 * scores[:1], scores]).argmax(axis=0) == sector(FRESH)) > 0.95


def test_a_quantile_has_its_share_of_rows_below_it():
    def target(x, seed):
        return x[0] + (1 + (x[1] > 0)) * np.random.default_rng(seed).exponential(size=x.shape[1])

    x = inputs(4000)
    network = trained(problem(x, target(x, 5), "quantile"), loss="quantile", quantile=0.9).network
    below = target(FRESH, 6) < network.scores(FRESH)[0]
    assert [below[side].mean() for side in (FRESH[1] > 0, FRESH[1] < 0)] == pytest.approx(
        [0.9, 0.9], abs=0.035
    )


def test_huber_loss_ignores_outliers():
    x = inputs()
    spoilt = np.abs(x[0]) + noise() + 50 * (np.arange(1500) % 49 == 0)
    assert rmse(trained(problem(x, spoilt, "huber")).network.scores(FRESH), np.abs(FRESH[0])) < 0.15


def test_poisson_scores_are_log_rates():
    x = inputs(4000)
    counts = np.random.default_rng(5).poisson(np.exp(2 + (x[0] > 0) + 0.3 * x[1])).astype(float)
    scores = trained(problem(x, counts, "poisson")).network.scores(FRESH)
    assert rmse(scores, 2 + (FRESH[0] > 0) + 0.3 * FRESH[1]) < 0.1


def test_a_level_table_is_kept_only_where_levels_differ():
    rng, x = np.random.default_rng(5), inputs(4000)
    codes, effects = rng.integers(200, size=(2, 4000), dtype=np.int32), rng.normal(size=200)
    telling, idle = trained(problem(x, effects[codes[0]] + noise(4000, 0.5), codes=codes)).network.tables
    assert np.corrcoef(telling[:, 0], effects)[0, 1] > 0.97
    assert not idle.any()


def test_a_few_inputs_are_found_among_many():
    x, fresh = inputs(300, 600), inputs(1000, 600, seed=1)
    network = trained(problem(x, x[7] - x[400] + noise(300, 0.5))).network
    assert rmse(network.scores(fresh), fresh[7] - fresh[400]) < 0.3


def test_a_fixed_architecture_that_a_limit_cuts_short_says_so():
    assert trained(mixed(), strategy="fixed", max_nodes=8).stop_reason == "complete"
    assert trained(mixed(), strategy="fixed", max_nodes=8, max_parameters=30).stop_reason == "parameter_limit"
