"""Models too large for a database's limits on depth and columns, if they were written out plainly."""

import string

import numpy as np
import pytest

from ontonet import transfer_functions
from ontonet.errors import InputError
from ontonet.export import export
from ontonet.export.formats.sql_dialects import SQLite
from tests.core.export.runners import Runners, disagreement
from tests.core.handmade import mixed_rows, random_model

MIX = ["bicentral_two_slope"] * 5 + ["tanh", "window", "ramp", "gaussian", "conic"]


def numbers(n_columns, gaps=False):
    values = np.random.default_rng(0).normal(size=(12, n_columns)).tolist()
    return [
        {f"c{j}": None if gaps and i == j % 12 else x for j, x in enumerate(row)}
        for i, row in enumerate(values)
    ]


def test_more_nodes_than_one_stage_holds(run):
    rows = numbers(4)
    assert disagreement(run, random_model(rows, ["tanh"] * 410, fan_in=1), rows) < 1e-9


def test_sqlite_agrees_when_a_large_model_hides_its_constants(monkeypatch):
    monkeypatch.setattr(SQLite, "MOST_PLAIN_NUMBERS", 0)
    rows = mixed_rows(200)
    model = random_model(rows, list(transfer_functions()), labels=(-1.5, 0.5, 2.5))
    assert "random()" in export(model, "sql")
    assert disagreement(Runners(None, None).sqlite, model, rows) < 1e-9


@pytest.mark.drill
def test_more_columns_than_postgres_allows_are_refused():
    with pytest.raises(InputError, match=r"1,664 columns that Postgres allows.*duckdb"):
        export(random_model(numbers(1_665), []), "sql", "postgres")


@pytest.mark.drill
@pytest.mark.parametrize(
    ("rows", "names", "options"),
    [
        pytest.param(numbers(16), MIX * 300, {"labels": "abc"}, id="3,000 nodes"),
        pytest.param(numbers(12), ["radial_coordinate"] * 2_500, {"fan_in": 12}, id="2,500 distances"),
        pytest.param(numbers(16), MIX * 50, {"labels": string.ascii_lowercase}, id="26 classes"),
        pytest.param(numbers(3), MIX, {"labels": range(150)}, id="150 classes"),
        pytest.param(numbers(10), MIX * 20, {"cascade": True}, id="200 layers"),
        pytest.param(numbers(2_000), MIX, {"fan_in": 200}, id="2,000 columns"),
        pytest.param(numbers(1_000, gaps=True), MIX, {"fan_in": 200}, id="1,000 columns with gaps"),
        pytest.param([{"a": f"a{i % 5_000}"} for i in range(10_000)], MIX, {}, id="5,000 levels"),
    ],
)
def test_a_large_model_runs(run, rows, names, options):
    if run.__name__ == "postgres" and len(rows[0]) > 1_600:
        pytest.skip("a Postgres table cannot have so many columns")
    assert disagreement(run, random_model(rows, names, **options), rows[:: len(rows) // 12]) < 1e-9
