import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from ontonet.errors import InputError
from ontonet.explain import describe, description, importances
from ontonet.model import Model
from ontonet.model.deferred import Deferred
from ontonet.transfer import transfer_functions
from tests.core.explain.known import ROWS, SIGNAL, model, node, rule, scaled, share
from tests.core.handmade import mixed_rows, random_model

TWO_RULES = model(
    [rule(("weight", "<", 60)), rule(("dose", ">", 0.0061), ("smoker = yes", "<", 0.5))], [1, 5]
)


def only_node(one, effect=1.0, **options):
    return description(model([one], [effect], **options))["nodes"][0]


def with_insights(model, insights):
    return replace(model, measured=Deferred(lambda: model.report.model_copy(update={"insights": insights})))


def test_a_rule_is_in_the_users_units_with_its_share_and_effect():
    first, second = description(TWO_RULES)["nodes"]
    assert (first["node"], first["text"], second["text"]) == (
        2,
        "dose > 0.0061 and smoker is no",
        "weight < 60",
    )
    assert first["share"] == pytest.approx(share(lambda row: row["dose"] > 0.0061 and row["smoker"] == "no"))
    assert first["effect"] == pytest.approx([5], rel=0.01)
    assert first["agreement"] == 1


@pytest.mark.parametrize(
    ("edges", "text"),
    [
        ([("weight", ">", 65), ("weight", "<", 80)], "65 < weight < 80"),
        ([("weight", ">", 65), ("weight", ">", 75)], "weight > 75"),
        ([("weight", ">", 65), ("dose", "<", 900), ("colour = red", ">", -1)], "weight > 65"),
        ([("children", ">", 1.7)], "children > 1"),
        ([("children", "<", 1.2)], "children < 2"),
        ([("colour = red", "<", 0.5)], "colour is not red"),
        ([("colour = red", ">", 0.5), ("colour = blue", "<", 0.5)], "colour is red"),
        ([("height", ">", 180)], "height > 180"),
        ([("height", "<", 180)], "(height < 180 or missing)"),
        ([("height", "<", 180), ("height is missing", "<", 0.5)], "height < 180 and height is known"),
    ],
)
def test_edges_read_as_a_person_would_write_them(edges, text):
    described = only_node(rule(*edges))
    assert (described["text"], described["agreement"]) == (text, 1)


def test_a_two_sided_bicentral_node_is_a_rule_too():
    low, high = scaled("weight", 60), scaled("weight", 75)
    interval = node("bicentral", ["weight"], [[(low + high) / 2, 500, (high - low) / 2]])
    assert only_node(interval)["text"] == "60 < weight < 75"


def test_soft_rules_agree_less_and_the_whole_agreement_is_what_crisp_rules_give():
    soft = model([rule(("weight", ">", 70), ("noise", ">", 0), slope=1.0)], [4])
    whole = description(soft)
    _, _, weight, _, _, _, noise = whole["nodes"][0]["text"].split()
    covered = np.array([row["weight"] > float(weight) and row["noise"] > float(noise) for row in ROWS])
    predicted = soft.predict(ROWS)
    crisp = np.where(covered, predicted[covered].mean(), predicted[~covered].mean())
    assert whole["crisp"]["value"] == pytest.approx(1 - np.var(predicted - crisp) / predicted.var(), abs=1e-3)
    assert 0.5 < whole["nodes"][0]["agreement"] < 0.95


def test_a_direction_names_its_main_inputs_with_their_signs():
    described = only_node(node("tanh", ["noise", "weight", "children"], [[0.01], [-2], [1]], [0]))
    assert described["kind"] == "direction"
    assert [phrase.split(" (")[0] for phrase in described["text"].split(", ")] == [
        "direction: low weight",
        "high children",
        "1 more",
    ]
    assert described["effect"][0] > 1


def test_a_prototype_gives_its_centre_in_the_users_units():
    described = only_node(node("gaussian", ["weight", "smoker = yes"], [[scaled("weight", 83)], [1]], [1]))
    assert described["text"] == "prototype: weight = 83, smoker is yes"


def test_a_rule_may_read_an_earlier_node():
    later = node("bicentral_two_slope", [len(SIGNAL)], [[0.5, 100]])
    texts = [each["text"] for each in description(model([rule(("weight", ">", 70)), later], [0, 1]))["nodes"]]
    assert texts == ["node 1 > 0.5", "weight > 70"]


def test_an_enhanced_input_is_named_by_what_it_is_made_of():
    product = node("pairs:identity", ["weight", "noise"], [[1], [1]], [0])
    linked = model([product, node("tanh", [len(SIGNAL)], [[1]], [0])], [3, 1])
    linked = replace(linked, network=replace(linked.network, n_links=1))
    assert [(each["kind"], each["text"]) for each in description(linked, ROWS)["nodes"]] == [
        ("link", "enhanced input: weight × noise"),
        ("direction", "direction: high link 1 (weight × noise) (100%)"),
    ]


def test_max_nodes_keeps_the_most_important_and_counts_the_rest():
    assert description(TWO_RULES, max_nodes=1)["nodes"] == description(TWO_RULES)["nodes"][:1]
    lesser = importances(TWO_RULES)["nodes"][1]["share"]
    assert f"Not shown: 1 node, with {lesser:.0%} of" in describe(TWO_RULES, max_nodes=1)


def test_effects_name_every_class_and_favour_none():
    described = only_node(rule(("weight", ">", 70)), [-3, -3], labels=("a", "b", "c"))
    assert described["effect"] == pytest.approx([2, -1, -1], rel=0.01)
    assert described["effect_text"].startswith("a: +2, b: -")


def test_the_linear_path_is_per_round_step_of_each_column():
    linear = model([rule(("noise", ">", 0))], [0], {"weight": 2.0, "colour = red": -1.0})
    weight, colour = description(linear)["linear"]
    lighter, heavier = linear.predict([ROWS[0] | {"weight": kg, "height": 170} for kg in (65, 75)])
    assert (weight["text"], colour["text"], colour["effect"]) == ("weight, per 10", "colour is red", [-1])
    assert weight["effect"] == pytest.approx([heavier - lighter], rel=0.01)


def test_importance_is_the_change_that_shuffling_makes():
    measured = importances(TWO_RULES)
    columns = {each["column"]: each["importance"] for each in measured["columns"]}
    light = share(lambda row: row["weight"] < 60)
    assert columns["weight"] == pytest.approx(np.sqrt(2 * light * (1 - light)), rel=0.1)
    assert [name for name, importance in columns.items() if importance][-1] == "weight"
    assert columns["noise"] == 0
    assert [each["node"] for each in measured["nodes"]] == [2, 1]
    assert sum(each["share"] for each in measured["nodes"]) == pytest.approx(1)


def test_a_column_matters_through_a_cascade():
    later = node("tanh", [len(SIGNAL)], [[1]], [0])
    assert importances(model([rule(("weight", ">", 70)), later], [0, 1]))["columns"][0] | {
        "importance": 0
    } == {
        "column": "weight",
        "importance": 0,
        "share": 1,
    }


def test_a_loaded_model_is_described_as_before_and_keeps_no_rows():
    saved = TWO_RULES.to_json()
    assert describe(Model.from_json(saved)) == describe(TWO_RULES)
    kept = json.dumps(TWO_RULES.report.insights)
    assert len(kept) < 1_500
    assert not any(repr(row[name]) in kept for row in ROWS for name in ("dose", "weight", "noise"))


def test_given_rows_are_measured_in_place_of_the_training_rows():
    light = [row for row in ROWS if row["weight"] < 59]
    whole = description(TWO_RULES, light)
    assert whole["measured_on"] == f"{len(light)} given rows"
    assert whole["nodes"][1]["share"] == 1


def test_without_measures_it_says_that_rows_are_simulated():
    whole = description(with_insights(TWO_RULES, {"columns": TWO_RULES.report.insights["columns"]}))
    assert "simulated" in whole["measured_on"]
    assert whole["nodes"][0]["share"] == pytest.approx(description(TWO_RULES)["nodes"][0]["share"], abs=0.04)


@pytest.mark.parametrize(
    ("insights", "message"),
    [(None, "Give it data"), ({"columns": []}, "damaged"), ({"columns": [{"values": [1.0]}]}, r"columns\.0")],
)
def test_absent_or_damaged_insights_are_named(insights, message):
    with pytest.raises(InputError, match=message):
        describe(with_insights(TWO_RULES, insights))


def test_every_function_is_described_on_one_screen_and_as_json():
    large = random_model(
        mixed_rows(), transfer_functions(), ("no", "yes"), cascade=True, target="a\nb\x1b[2J"
    )
    lines = describe(large).split("\n")
    assert len(lines) <= 32
    assert all(len(line) <= 100 and line.isprintable() for line in lines)
    whole = json.loads(json.dumps(description(large), allow_nan=False))
    assert sorted(each["function"] for each in whole["nodes"]) == sorted(transfer_functions())
    assert "Not shown" not in describe(large, max_nodes=None)


def test_a_large_dense_network_is_shuffled_on_enough_rows_to_rank_its_columns():
    random = np.random.default_rng(0)
    x = random.normal(size=(400, 50)) * (random.random((400, 50)) < 0.1)
    towns = [f"town {number}" for number in random.integers(60, size=400)]
    frame = pd.DataFrame(x).add_prefix("x").assign(town=towns)
    dense = random_model(frame, ["tanh"] * 800, fan_in=50)
    measured = {each["column"]: each["importance"] for each in importances(dense)["columns"]}

    for name in ("x0", "x1", "x2", "x3", "town"):
        shuffled = frame.assign(**{name: random.permutation(frame[name])})
        change = dense.predict(shuffled) - dense.predict(frame)
        assert measured[name] == pytest.approx(np.sqrt(np.mean(change**2)), rel=0.2)
