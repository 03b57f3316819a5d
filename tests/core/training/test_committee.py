import numpy as np
import pytest

from ontonet.training.committee import elect
from ontonet.training.losses import loss_of
from ontonet.training.prototypes import CONE
from ontonet.training.rows import Rows
from ontonet.training.track import Jury, Lap
from tests.core.training.problems import inputs, mixed, noise, problem, rmse, trained


@pytest.fixture
def jury():
    task = problem(inputs(1024), noise(1024, 1))
    loss = loss_of(task, task.target, 0.5)
    rows = Rows(task.values, task.codes, loss.targets(task.target), np.ones(1024, np.float32), 1024)
    return Jury([rows], loss, thrift=0.01)


def lap(jury, error, size=100):
    return Lap([], (jury.target + error).astype(np.float32), size, 0, 0, 0)


def test_seats_go_to_laps_whose_errors_cancel(jury):
    winner, alike, opposite = lap(jury, 0.1), lap(jury, 0.11), lap(jury, -0.2)
    committee = elect(winner, [winner, alike, opposite], jury, seats=3)
    assert committee.shares == pytest.approx({winner: 2 / 3, opposite: 1 / 3})
    assert committee.scores == pytest.approx(jury.target, abs=1e-5)


@pytest.mark.parametrize(("error", "seated"), [(0.99, False), (0.5, True)])
def test_a_large_member_must_pay_for_its_size(jury, error, seated):
    winner, large = lap(jury, 1.0), lap(jury, error, size=100_000)
    assert (large in elect(winner, [winner], jury, 4, large).shares) == seated


def clusters(seed):
    """Rows in many small clusters, each with a value of its own."""
    centres, values = inputs(300, 12, seed=7), noise(300, 1)
    which = np.random.default_rng(seed).integers(300, size=1200)
    return centres[:, which] + 0.1 * inputs(1200, 12, seed), values[which]


def has_cones(network):
    return CONE in {node.function for node in network.nodes}


def test_best_remembers_rows_where_the_signal_is_local():
    network, (fresh, truth) = trained(problem(*clusters(0)), effort="best").network, clusters(1)
    assert has_cones(network)
    assert rmse(network.scores(fresh), truth) < 0.35


def test_best_has_no_cones_where_nodes_do_as_well():
    assert not has_cones(trained(mixed(), effort="best").network)


@pytest.mark.parametrize("options", [{"pool": ["tanh"]}, {"max_nodes": 20}, {"max_parameters": 200}])
def test_cones_never_break_a_chosen_pool_or_size(options):
    x, y = clusters(0)
    assert not has_cones(trained(problem(x[:, :500], y[:500]), effort="best", **options).network)
