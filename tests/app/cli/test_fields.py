import pytest
import typer

from ontonet.evaluation.comparison import Comparison
from ontonet.options import TrainingOptions
from ontonet.tables.reading import ReadOptions
from ontonet_service.cli.fields import with_fields_as_options


def parsed(*arguments):
    given = {}

    def command(options: TrainingOptions, reading: ReadOptions, comparison: Comparison):
        for model in (options, reading, comparison):
            given.update(model.model_dump(exclude_unset=True))

    app = typer.Typer(add_completion=False)
    app.command()(with_fields_as_options(command))
    app(arguments, standalone_mode=False)
    return given


@pytest.mark.parametrize("model", [TrainingOptions, ReadOptions, Comparison])
def test_every_field_is_an_option(ontonet, model):
    words = ontonet("compare --help").out.split()
    assert [name for name in model.model_fields if f"--{name.replace('_', '-')}" not in words] == []


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("", {}),
        ("--max-nodes 0 --n-jobs -1 --time-limit 1.5", {"max_nodes": 0, "n_jobs": -1, "time_limit": 1.5}),
        ("--no-linear-path --header", {"linear_path": False, "header": True}),
        ("--pool tanh,gaussian --pool ramp", {"pool": ["tanh", "gaussian", "ramp"]}),
        ("--exclude a,b --exclude c", {"exclude": ["a,b", "c"]}),
        ("--missing -999,0", {"missing": ("-999,0",)}),
        (
            "--strategy fixed --node-counts tanh=2,gaussian=1",
            {"strategy": "fixed", "node_counts": {"tanh": 2, "gaussian": 1}},
        ),
        ("--class-weight balanced", {"class_weight": "balanced"}),
        ("--class-weight >=50K=3", {"class_weight": {">=50K": 3}}),
        ("--kinds zip=categorical --kinds a:b:id", {"kinds": {"zip": "categorical", "a:b": "id"}}),
        ("--pools default --pools tanh,ramp", {"pools": [None, ["tanh", "ramp"]]}),
        ("--sizes 0,4,none --separator tab", {"sizes": [0, 4, None], "separator": "\t"}),
    ],
)
def test_options_become_the_fields_values(line, expected):
    assert parsed(*line.split()) == expected


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("--max-nodes many", "--max-nodes: Input should be a valid integer"),
        ("--effort hard", "--effort: Input should be 'fast', 'balanced' or 'best'"),
        ("--pool gausian", "gausian"),
        ("--class-weight yes", "--class-weight: 'yes' is not of the form NAME=VALUE"),
        ("--class-weight yes=-1", "--class-weight: Input should be greater"),
        ("--ridge 1", "ridge needs strategy 'elm'"),
    ],
)
def test_a_bad_value_is_named(ontonet, line, words):
    assert words in ontonet(f"train customers.csv -t churn -o m.json {line}").error(2)
