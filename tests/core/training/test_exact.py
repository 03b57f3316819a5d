import numpy as np
import pytest

from ontonet import OntoClassifier
from ontonet.options import TrainingOptions
from ontonet.training import train
from tests.core.training.problems import inputs, problem, rmse


def fitted(task, **options):
    return train(task, [], TrainingOptions(validation="none", random_state=0, **options)).network


def test_a_target_of_one_node_is_recovered_to_rounding():
    x = inputs(200, 3)
    target = 50 + 3 * np.tanh(x[0] - 2 * x[1] + 0.5)
    network = fitted(problem(x, target), pool=["tanh", "gaussian"])
    assert [(node.function.name, node.inputs.tolist()) for node in network.nodes] == [("tanh", [0, 1])]
    assert rmse(network.scores(x), target) < 1e-5


def test_every_added_node_brings_a_smooth_target_closer():
    x = np.random.default_rng(13).uniform(-1, 1, (3, 216)).astype(np.float32)
    a, b, c = 3.5 + 2.5 * x.astype(float)
    target = (1 + a**0.5 + 1 / b + c**-1.5) ** 2
    options = TrainingOptions(validation="none", max_nodes=7, random_state=0)
    outcome = train(problem(x, target), [], options)
    assert (np.diff([each["train_loss"] for each in outcome.history]) < 0).all()
    assert rmse(outcome.network.scores(x), target) < 0.005 * target.std()


def test_a_fixed_architecture_is_polished():
    x = inputs(200, 2)
    target = np.exp(-np.square(x - 0.3).sum(axis=0))
    assert (
        rmse(fitted(problem(x, target), strategy="fixed", node_counts={"gaussian": 1}).scores(x), target)
        < 1e-5
    )


@pytest.mark.parametrize(
    ("rule", "n_nodes"),
    [
        (lambda x: x.sum(axis=0) > 0, 0),
        (lambda x: (x[0] > 0) & (x[1] > 0), 1),
        (lambda x: np.square(x).sum(axis=0) < 3.4, 1),
        (lambda x: x[:3].argmax(axis=0), 0),
    ],
)
def test_classes_are_solved_with_no_node_to_spare(rule, n_nodes):
    x = inputs(500, 4)
    classes = 1 * rule(x)
    network = fitted(problem(x, classes, "softmax" if classes.max() > 1 else "logistic"))
    assert np.array_equal(np.vstack([np.zeros(500), network.scores(x)]).argmax(axis=0), classes)
    assert network.n_nodes == n_nodes


@pytest.mark.parametrize("n_inputs", [10, 20])
def test_finishing_leaves_solved_rows_solved(n_inputs):
    X = np.random.default_rng(n_inputs).uniform(-1, 1, (8000, n_inputs))
    squares = np.square(X).sum(axis=1)
    X, inside = X[:4000], squares[:4000] < np.median(squares)
    model = OntoClassifier(validation="none", clip_inputs=False, random_state=0).fit(X, inside)
    assert model.score(X, inside) == 1


def test_a_cascade_solves_a_spiral():
    turn = np.linspace(1, 9, 60)
    arm = turn * np.array([np.sin(turn), np.cos(turn)]) / 4
    x, classes = np.hstack([arm, -arm]).astype(np.float32), np.repeat([0, 1], 60)
    network = fitted(problem(x, classes, "logistic"), strategy="cascade")
    assert np.array_equal(network.scores(x)[0] > 0, classes)
    assert network.n_nodes <= 6
