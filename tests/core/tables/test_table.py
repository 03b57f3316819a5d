import csv
import io
import json
from datetime import datetime
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pytest

from ontonet.errors import InputError
from ontonet.tables import Table, csv_chunks, describe, writing
from ontonet.tables.reading import read_table

COLUMNS = {
    "count": [1, None, 3],
    "size": [0.1, 1 / 3, None],
    "price": [12.25, None, -0.5],
    "member": [True, None, False],
    "a.b": ["x", "02134", None],
    "seen": [datetime(2024, 1, 31, 12, 30), None, datetime(1960, 5, 1)],
}
AS_JSON = COLUMNS | {"seen": ["2024-01-31T12:30:00", None, "1960-05-01"]}


def contents(table):
    return {column.name: column.to_list() for column in table.columns}


@pytest.mark.parametrize(
    "frame",
    [
        pd.DataFrame(COLUMNS),
        pd.DataFrame(COLUMNS).convert_dtypes(),
        pd.DataFrame(COLUMNS).convert_dtypes(dtype_backend="pyarrow"),
        pd.DataFrame(COLUMNS).astype({"a.b": object, "count": object}),
        pd.DataFrame(COLUMNS).astype({"a.b": "category"}),
        pd.DataFrame(COLUMNS).assign(seen=lambda f: f.seen.dt.tz_localize("UTC").dt.tz_convert("Asia/Tokyo")),
        pl.DataFrame(COLUMNS),
        pl.DataFrame(COLUMNS).cast({"a.b": pl.Categorical, "price": pl.Decimal(10, 2)}),
    ],
)
def test_every_kind_of_frame_gives_the_same_table(frame):
    table = Table.from_frame(frame)
    assert contents(table) == AS_JSON
    assert [column.kind for column in table.columns] == ["numeric"] * 3 + ["categorical"] * 2 + ["date"]


def test_an_array_is_not_copied_and_keeps_its_columns():
    array = np.arange(100.0).reshape(2, 50).T
    table = Table.from_frame(array)
    assert [(column.name, column.kind) for column in table.columns] == [("x0", "numeric"), ("x1", "numeric")]
    assert np.shares_memory(table["x1"].numbers(), array)


def test_nested_lists_keep_numbers_beside_words():
    table = Table.from_frame([[np.float32(1.5), "a", Decimal("2.5")], [None, "b", Decimal(1)]], names="pqr")
    assert table["p"].to_list() == [1.5, None]
    assert table["r"].numbers().tolist() == [2.5, 1]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (np.zeros(3), "Reshape"),
        ([{"a": [1]}], "'a' holds a list"),
        ([{"a": 1}, 2], "Row 2"),
        ([{"a": 10**400}, {"a": 0.5}], "'a' holds a number that is too large"),
        ({"a": [1], "b": [1, 2]}, "'b' has 2 rows"),
        (pd.DataFrame([[1, 2]], columns=["a", "a"]), "named 'a'"),
    ],
)
def test_what_is_no_table_is_refused(data, message):
    with pytest.raises(InputError, match=message):
        Table.from_frame(data)


@pytest.mark.parametrize("labels", [(False, True), (2, 10), (0.5, 2.0), ("10", "2"), ("hId", "hid")])
def test_labels_keep_their_type_through_storage(labels):
    table = Table.from_parquet(Table.from_frame({"y": [labels[1], None, labels[0]]}).to_parquet())
    codes, found = table["y"].labels()
    assert (codes.tolist(), repr(found)) == ([1, -1, 0], repr(labels))


def test_storage_loses_nothing():
    odd = {
        "mixed": [1, "1", True],
        "huge": [2**62 + 1, None, 1],
        "edge": [np.inf, 1e308, 5e-324],
        "none": [None] * 3,
    }
    table = Table.from_frame(pl.DataFrame(COLUMNS)).with_kinds({"count": "categorical"})
    for name, values in odd.items():
        table = table.with_column(name, values)
    loaded = Table.from_parquet(table.to_parquet())
    assert repr(contents(loaded)) == repr(AS_JSON | odd)
    assert describe(loaded) == describe(table)


def test_storage_keeps_one_long_fraction_among_short_ones():
    values = np.full(1_000, 0.25)
    values[1] = np.pi
    assert (Table.from_parquet(Table.from_frame({"x": values}).to_parquet())["x"].numbers() == values).all()


def test_a_description_profiles_each_column_as_strict_json():
    table = Table.from_frame(
        {"x": [np.inf, 1, 2, 3, None], "c": ["a", "b", " a", "?", "a"], "k": [7] * 5, "d": ["01/02/2024"] * 5}
    )
    description = json.loads(json.dumps(describe(table), allow_nan=False))
    x, c, k, _ = description["columns"]
    assert (x["n_missing"], x["profile"]["quartiles"][1], sum(x["profile"]["histogram"]["counts"])) == (
        1,
        2,
        3,
    )
    assert (c["n_missing"], c["profile"]["top"][0]) == (1, {"level": "a", "count": 3})
    assert (k["used"], k["note"]) == (False, "Column 'k' is left out because it is constant.")
    assert description["preview"][0] == {"x": "inf", "c": "a", "k": 7, "d": "01/02/2024"}
    assert "inf in row 1" in description["warnings"][0]
    assert "day and month" in description["warnings"][2]


@pytest.mark.parametrize("few_rows", [0, 100])
def test_csv_reads_back_as_the_same_table(monkeypatch, tmp_path, few_rows):
    monkeypatch.setattr(writing, "FEW_ROWS", few_rows)
    for table in Table.from_frame(COLUMNS), Table.from_frame({"x": COLUMNS["count"]}):
        (tmp_path / "table").write_text("".join(csv_chunks(table)))
        assert repr(contents(read_table(tmp_path / "table"))) == repr(contents(table))


@pytest.mark.parametrize("few_rows", [0, 100])
def test_csv_keeps_formulas_as_text_and_numbers_as_numbers(monkeypatch, few_rows):
    monkeypatch.setattr(writing, "FEW_ROWS", few_rows)
    monkeypatch.setattr(writing, "CHUNK_ROWS", 2)
    table = Table.from_frame({"=h": ["=1+1", " @x", 'a;"b"', "-5", None], "n": [-1.5, None, 0.1, 2.0, 3.0]})
    assert list(csv.reader(io.StringIO("".join(csv_chunks(table))))) == [
        ["'=h", "n"],
        ["'=1+1", "-1.5"],
        ["' @x", ""],
        ['a;"b"', "0.1"],
        ["-5", "2.0"],
        ["", "3.0"],
    ]
