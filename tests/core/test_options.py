import pytest

from ontonet import InputError, TrainingOptions


@pytest.mark.parametrize(
    ("options", "named"),
    [
        ({"max_node": 3}, ["max_node"]),
        ({"max_nodes": -1}, ["max_nodes"]),
        ({"time_limit": float("nan")}, ["time_limit"]),
        ({"n_jobs": 0}, ["n_jobs"]),
        ({"pool": ["tahn"]}, ["pool", "tahn", "tanh"]),
        ({"pool": []}, ["pool"]),
        ({"node_counts": {"tanh": 3}}, ["node_counts", "grow"]),
        ({"strategy": "elm", "node_counts": {"tanh": 3}, "max_nodes": 2}, ["node_counts", "max_nodes"]),
        ({"strategy": "elm", "node_counts": {"tanh": 3}, "pool": ["ramp"]}, ["node_counts", "pool"]),
        ({"strategy": "elm", "loss": "huber"}, ["elm", "huber"]),
        ({"strategy": "elm", "max_nodes": 20_000}, ["elm", "max_nodes"]),
        ({"ridge": 0.0}, ["ridge", "grow"]),
        ({"quantile": 0.9}, ["quantile", "loss"]),
        ({"task": "classification", "loss": "huber"}, ["huber", "classification"]),
        ({"loss": "poisson", "class_weight": "balanced"}, ["poisson", "class_weight"]),
        ({"validation": "group"}, ["validation", "group_column"]),
        ({"validation": "none", "time_column": "day"}, ["none", "time_column"]),
        ({"validation": "none", "threshold_metric": "f1"}, ["none", "threshold_metric"]),
        ({"group_column": "shop", "time_column": "day"}, ["group_column", "time_column"]),
        ({"include": ["a"], "exclude": ["a"]}, ["include", "exclude", "'a'"]),
        ({"include": ["w"], "weight_column": "w"}, ["include", "weight_column"]),
    ],
)
def test_a_refusal_names_every_part_at_fault(options, named):
    with pytest.raises(InputError) as refusal:
        TrainingOptions.parse(options)
    assert all(word in str(refusal.value) for word in named)


def test_one_name_stands_for_a_list_of_it():
    assert TrainingOptions(pool="tanh", exclude="id") == TrainingOptions(pool=["tanh"], exclude=["id"])


def test_every_option_is_described():
    assert all(field.description for field in TrainingOptions.model_fields.values())
