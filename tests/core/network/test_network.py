import numpy as np
import pytest

from ontonet.errors import InputError
from ontonet.network import Network, Node
from ontonet.network.network import COMPILED_ROWS
from ontonet.transfer import find_function

VALUES = np.random.default_rng(0).normal(size=(3, COMPILED_ROWS + 5))
CODES = np.arange(COMPILED_ROWS + 5)[None] % 2


def network():
    plane = Node(find_function("tanh"), np.arange(3), np.array([[1.0], [-2.0], [0.5]]), np.array([0.1]))
    rule = Node(
        find_function("bicentral_two_slope"),
        np.array([3, 1]),
        np.array([[0.2, 4.0], [1.0, -3.0]]),
        np.empty(0),
    )
    weights = np.array([[0.0], [0.7], [0.0], [2.0], [-1.0]])
    return Network(3, (plane, rule), weights, np.array([5.0]), (np.array([[0.0], [0.25]]),))


@pytest.mark.parametrize("n_rows", [1, 700, COMPILED_ROWS + 5])
def test_scores_follow_the_formula_at_any_batch_size(n_rows):
    x, codes = VALUES[:, :n_rows], CODES[:, :n_rows]
    plane = np.tanh(x[0] - 2 * x[1] + 0.5 * x[2] + 0.1)
    rule = 1 / (1 + np.exp(-4 * (plane - 0.2))) / (1 + np.exp(3 * (x[1] - 1)))
    expected = 5 + 0.7 * x[1] + 2 * plane - rule + 0.25 * codes[0]
    for each in (network(), network().compiled):
        assert np.abs(each.scores(x, codes)[0] - expected).max() < 1e-13


def test_every_stored_number_is_counted():
    bias, linear, plane, rule, table = 1, 1 + 1, 3 + 1 + 1, 2 * 3 + 1, 2
    assert network().n_parameters == bias + linear + plane + rule + table
    assert network().layers == [[0], [1]]


def test_a_network_survives_its_document():
    copy = Network.from_dict(network().to_dict())
    assert np.array_equal(
        copy.scores(VALUES[:, :9], CODES[:, :9]), network().scores(VALUES[:, :9], CODES[:, :9])
    )


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"function": "os.system"}, "unknown transfer function"),
        ({"inputs": [4, 1]}, "unknown signal"),
        ({"inputs": [1]}, "for each input"),
        ({"per_input": {"t": [0, 0]}}, "exactly the parameters"),
        ({"weights": [1, 2]}, "a weight per output"),
        ({"weights": [float("nan")]}, "nodes.1.weights"),
    ],
)
def test_a_damaged_document_is_refused_with_its_cause(change, cause):
    document = network().to_dict()
    document["nodes"][1] |= change
    with pytest.raises(InputError, match=cause):
        Network.from_dict(document)
