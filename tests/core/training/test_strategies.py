import numpy as np
import pytest

from ontonet import InputError, TrainingOptions, load
from ontonet.fitting import check
from ontonet.tables import Table
from tests.core.samples import classes, fit, numbers

STRATEGIES = ["grow", "prune", "ontogenic", "cascade", "fixed", "elm"]


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_a_strategy_regresses_and_is_saved(strategy, tmp_path):
    model, fresh = fit(numbers(), strategy=strategy), numbers(seed=1)
    assert np.std(model.predict(fresh) - fresh.y) < 0.45  # a plane leaves 1.2, and the noise 0.2
    model.save(tmp_path / "model.json")
    assert np.array_equal(load(tmp_path / "model.json").predict(fresh), model.predict(fresh))


@pytest.mark.parametrize("labels", [("no", "yes"), ("low", "middle", "high")])
@pytest.mark.parametrize("strategy", STRATEGIES)
def test_a_strategy_classifies(strategy, labels):
    model, fresh = fit(classes(labels=labels), strategy=strategy), classes(seed=1, labels=labels)
    assert np.mean(model.predict(fresh) == fresh.y) > 0.8  # a plane gets about 0.7


@pytest.mark.parametrize("extras", [{}, {"functional_links": True, "renormalise": 2}, {"validation": "none"}])
@pytest.mark.parametrize("strategy", STRATEGIES)
def test_a_strategy_keeps_within_its_limits(strategy, extras):
    assert 0 < fit(numbers(150), strategy=strategy, max_nodes=2, **extras).n_nodes_ <= 2
    three = classes(150, labels=("low", "middle", "high"))
    assert 2 < fit(three, strategy=strategy, max_parameters=45, **extras).n_parameters_ <= 45


@pytest.mark.parametrize("strategy", ["fixed", "elm"])
def test_a_given_architecture_is_built_exactly(strategy):
    def kinds(**options):
        return sorted(
            node.function.name for node in fit(numbers(), strategy=strategy, **options).network.nodes
        )

    assert kinds(node_counts={"tanh": 1, "gaussian": 3}) == ["gaussian"] * 3 + ["tanh"]
    assert kinds(pool=["tanh", "gaussian"], max_nodes=4) == ["gaussian"] * 2 + ["tanh"] * 2


def test_a_cascade_has_nodes_that_read_nodes():
    assert len(fit(numbers(1000, noise=0.02), strategy="cascade").network.layers) > 1


def test_pruning_starts_large_and_ends_small():
    model = fit(numbers(), strategy="prune")
    sizes = [each["n_nodes"] for each in model.history[1:]]
    assert sizes == sorted(sizes, reverse=True)
    assert sizes[0] >= 4 * sizes[-1]
    assert sizes[0] > model.n_nodes_ > 0


@pytest.mark.parametrize(
    ("options", "parts"),
    [
        ({"strategy": "elm", "loss": "huber"}, "'elm'.*'huber'"),
        ({"strategy": "elm", "max_nodes": 20_000}, "'elm'.*max_nodes"),
        ({"strategy": "grow", "ridge": 1.0}, "ridge.*'grow'"),
        ({"strategy": "prune", "node_counts": {"tanh": 2}}, "node_counts.*'prune'"),
        ({"pool": ["radius:step"]}, "'radius'.*'step'"),
        ({"renormalise": 2, "max_parameters": 5}, "renormalise.*max_parameters"),
        ({"strategy": "fixed", "node_counts": {"tanh": 9}, "max_parameters": 20}, "node_counts.*max_param"),
    ],
)
def test_a_combination_that_cannot_work_is_refused_before_training(options, parts):
    with pytest.raises(InputError, match=parts):
        check(Table.from_frame(numbers(50)), "y", TrainingOptions.parse(options))
