import pytest

from ontonet import load
from ontonet.explain import partial_dependence
from tests.app.samples import customers, fitted
from tests.core.handmade import mixed_rows, random_model


def test_the_model_is_described(ontonet):
    assert ontonet("explain churn.json").out == load("churn.json").describe() + "\n"
    whole = ontonet("explain churn.json customers.csv --json").json()
    assert (whole["measured_on"], whole["importances"]["columns"][0]["column"]) == ("300 given rows", "age")


def test_rows_are_counted_from_one(ontonet):
    rows = ontonet("explain spend.json customers.csv --row 300 --row 1 --json").json()["rows"]
    expected = fitted("spend").predict([customers()[-1], customers()[0]])
    assert [row["prediction"] for row in rows] == pytest.approx(expected)
    assert "The rows are 1 to 300" in ontonet("explain spend.json customers.csv --row 0").error()
    assert "needs a FILE" in ontonet("explain spend.json --row 1").error(2)


def test_the_effects_shown_add_up_to_the_predicted_classs_score(ontonet, folder, monkeypatch):
    monkeypatch.setattr("ontonet_service.cli.explaining.COLUMNS_SHOWN", 2)
    rows = [{name: row[name] for name in ("age", "income", "balance", "colour")} for row in mixed_rows(50)]
    model = random_model(rows, ["gaussian", "tanh"], ("a", "b", "c"))
    model.save("three.json")
    (folder / "one.csv").write_text("age,income,balance,colour\n80,90000,-1,green\n")
    lines = ontonet("explain three.json one.csv --row 1").out.splitlines()[2:7]
    *effects, total = (float(line.rstrip(" │█").split()[-1]) for line in lines)
    scores = model.explain([{"age": 80, "income": 90000, "balance": -1, "colour": "green"}])["rows"][0][
        "score"
    ]
    assert lines[3].startswith("2 more")
    assert [sum(effects), total] == pytest.approx([max(scores)] * 2, abs=5e-3)


def test_a_column_gets_its_partial_dependence(ontonet):
    expected = partial_dependence(load("spend.json"), "city")
    assert ontonet("explain spend.json --column city --json").json() == expected
    lines = ontonet("explain spend.json --column city").out.splitlines()[1:-1]
    assert [line.split("  ")[0] for line in lines] == expected["values"]
