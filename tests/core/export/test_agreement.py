"""Every executable export is run, and gives what `predict` gives."""

import math
from dataclasses import replace

import numpy as np
import pytest

from ontonet.network import Network
from ontonet.tables import Encoder, Table
from ontonet.transfer import Parameter, primitives, register_output, transfer_functions
from ontonet.transfer.activations import ACTIVATIONS
from ontonet.transfer.outputs import OUTPUTS
from tests.core.export.runners import disagreement
from tests.core.handmade import mixed_rows, model_of, random_model

TOLERANCE = 1e-9  # the promise is 1e-6 of the output's scale; one node of 43 must not hide within it
FUNCTIONS = list(transfer_functions())
TRAINING = mixed_rows()
EXTREMES = (1e308, -1e308, math.inf, -math.inf, 1e30, -1e12, 1e-170, 5e-324, 0.0, math.nan)
ZONED = ("2021-06-01T23:30:00+05:30", "2021-06-01 01:00:00Z", "2021-06-01T01:00:00-08:00")
ODD_ROWS = [
    dict.fromkeys(TRAINING[0]),
    *(TRAINING[1] | {name: value} for name in ("age", "income", "balance") for value in EXTREMES),
    *(TRAINING[2] | dict.fromkeys(("age", "income", "balance"), value) for value in EXTREMES),
    *(
        TRAINING[3] | {"colour": text}
        for text in ("mauve", "", "?", " red\t", "\xa0green ", "RED", "dark", "NA")
    ),
    *(TRAINING[4] | {"town": text} for text in ("nowhere", "", "town 1 ", "town 10.0")),
    *(
        TRAINING[5] | {"joined": text}
        for text in ("1901-02-03", "2999-12-31 23:59:59", "2021-06-01T12:00:00.5", "", *ZONED)
    ),
]
ROWS = mixed_rows(60, seed=1) + ODD_ROWS
AWKWARD = (
    'say "hi"',
    "it's",
    "*/ x /*",
    "-- drop",
    "select",
    "prediction",
    "input",
    "年齢",
    "Größe",
    "имя",
    "two\nlines",
    "back\\slash\\",
    "??/",
    "%s {0} $1 ?",
    '"""',
    "\u202eturned",
    "_0",
    "(a|b)*",
    "=1+1",
    "long " * 11,
)


def test_every_function_agrees_on_gaps_unseen_levels_and_extremes(run):
    assert disagreement(run, random_model(TRAINING, FUNCTIONS * 2), ROWS) < TOLERANCE


def test_unclipped_extremes_agree(run):
    model = random_model(TRAINING, FUNCTIONS, clip=False, fan_in=12)
    assert disagreement(run, model, ODD_ROWS) < 1e-6


def test_activations_and_outputs_outside_the_catalogue_agree(run):
    named = transfer_functions().values()
    names = [f"{name}:identity" for name in ACTIVATIONS.keys() - {f.activation.name for f in named}]
    names += [f"inner:{name}" for name in OUTPUTS.keys() - {f.output.name for f in named}]
    assert disagreement(run, random_model(TRAINING, sorted(names) * 2), ROWS) < TOLERANCE


def test_a_cascade_of_every_function_agrees(run):
    model = random_model(TRAINING, FUNCTIONS, ("low", "middle", "high"), cascade=True)
    assert disagreement(run, model, ROWS) < TOLERANCE


def test_long_products_of_tiny_factors_agree(run):
    names = ["bicentral", "lorentzian_product", "gaussian", "bicentral_rotated_two_slope", "gaussian_bar"]
    model = random_model(TRAINING, names, fan_in=40, cascade=True)
    sharp = [
        replace(node, weights=node.weights * [1, *[8] * (node.weights.shape[1] - 1)])
        for node in model.network.nodes
    ]
    model = replace(model, network=replace(model.network, nodes=tuple(sharp)))
    assert disagreement(run, model, ROWS) < TOLERANCE


@pytest.mark.parametrize(
    "options",
    [
        {"labels": (False, True), "threshold": 0.2},
        {"labels": (-1, 7)},
        {"labels": (0.5, 1.5, 2.1)},
        {"loss": "poisson"},
    ],
    ids=str,
)
def test_links_labels_and_thresholds_agree(run, options):
    assert disagreement(run, random_model(TRAINING, ["tanh", "gaussian"], **options), ROWS) < TOLERANCE


def test_a_model_that_reads_nothing_answers_every_row_and_ties_go_to_the_first_class(run):
    table = Table.from_rows(TRAINING)
    encoder = Encoder.fit(table, ["income", "member"])
    network = Network(2, (), np.zeros((2, 2)), np.array([1.0, 1.0]))
    assert disagreement(run, model_of(table, encoder, network, "abc"), ROWS) < TOLERANCE


def test_a_registered_output_needs_no_exporter_code(run):
    def swish(a, k):
        return primitives.where(a > -k, a * primitives.logistic(k * a), -k / (1.0 - -primitives.exp(k * k)))

    register_output("exported_swish", swish, Parameter("k", start=1.0))
    try:
        model = random_model(TRAINING, ["inner:exported_swish", "cone:exported_swish", "edges:erf"])
        assert disagreement(run, model, ROWS) < TOLERANCE
    finally:
        del OUTPUTS["exported_swish"]


def test_awkward_names_levels_and_labels_change_nothing(run):
    random = np.random.default_rng(0)
    rows = [
        {
            name: AWKWARD[random.integers(len(AWKWARD))] if i % 3 == 0 else random.normal()
            for i, name in enumerate(AWKWARD)
        }
        for _ in range(100)
    ]
    model = random_model(rows, ["tanh", "bicentral_two_slope"] * 3, AWKWARD, target='*/\n\'""" --')
    assert len(set(model.predict(rows))) > 5
    assert disagreement(run, model, rows) < TOLERANCE


def test_every_spelling_of_a_level_is_that_level(run):
    training = [
        {"grade": grade, "flag": flag, "word": word}
        for grade in ("1", "2.5", "10", "-3", "0", None)
        for flag in ("true", "false", "maybe")
        for word in ("1", "01.50", "NA", "hid", "hId", None)
    ]
    model = random_model(Table.from_rows(training).with_kinds({"grade": "categorical"}), ["tanh"])
    spellings = {
        "grade": (
            "1.0",
            " 1.000 ",
            "2.50",
            "10.0",
            "100",
            "-3.0",
            "0.0",
            "1.",
            "1..0",
            "01",
            "2.5.0",
            "N/a",
            "NaN",
        ),
        "flag": ("TRUE", "fAlSe ", "MAYBE", "truer", "?"),
        "word": ("1.0", "01.50", "01.5", "NA", "na", "hid", "hId", "HID", " ? "),
    }
    rows = [training[8] | {name: text} for name, texts in spellings.items() for text in texts]
    assert disagreement(run, model, rows) < TOLERANCE
    assert (
        disagreement(run, model, [{"grade": x, "flag": x > 2, "word": 1} for x in (1.0, 2.5, 10.0)])
        < TOLERANCE
    )
