import copy
import json
import math
import subprocess
import sys

import numpy as np
import pandas as pd
import polars as pl
import pytest

from ontonet.errors import InputError
from ontonet.tables import Encoder, Table
from ontonet.tables import encoder as encoder_module
from ontonet.tables.reading import read_table

N = 300


@pytest.fixture(scope="module")
def frame():
    rng = np.random.default_rng(0)
    return pd.DataFrame(
        {
            "id": np.arange(N),
            "size": rng.normal(50, 10, N),
            "price": np.where(rng.random(N) < 0.2, np.nan, rng.lognormal(7, 1, N)),
            "colour": rng.choice(["red", "grün", "NA", None], N),
            "grade": pd.Categorical(rng.choice([1, 2, 3], N)),
            "member": rng.random(N) < 0.3,
            "zip": [f"{i:05}" for i in rng.integers(100, size=N)],
            "day": np.datetime64("2021-01-01") + rng.integers(900, size=N).astype("timedelta64[D]"),
            "same": 1,
        }
    )


@pytest.fixture(scope="module")
def encoder(frame):
    return Encoder.fit(Table.from_frame(frame))


@pytest.fixture(scope="module")
def rows(frame):
    return Table.from_frame(frame).to_rows()


def inputs_of(encoder, row):
    values, _, warnings = encoder.encode_rows([row])
    return dict(zip((each.name for each in encoder.inputs), values[:, 0].tolist(), strict=True)), warnings


def fitted(**columns):
    return Encoder.fit(Table.from_frame(columns))


def test_each_input_follows_its_definition(encoder, rows):
    row = rows[0] | {"size": 61.5, "price": None, "colour": "NA", "member": True, "day": "2022-03-05"}
    inputs, _ = inputs_of(encoder, row)
    size = encoder.inputs[0]
    assert inputs["size"] == pytest.approx(size.scaling.apply(61.5), abs=1e-15)
    assert (inputs["price"], inputs["price is missing"]) == (0, 1)
    assert [inputs[f"colour = {level}"] for level in ("NA", "red", "grün")] == [1, 0, 0]
    assert (inputs["member = true"], "member = false" in inputs) == (1, False)
    assert inputs["day (cos of week)"] == pytest.approx(math.cos(math.tau * 19_056 / 7))
    assert "day (sin of day)" not in inputs


def test_the_same_rows_encode_alike_however_they_arrive(encoder, frame, rows, tmp_path):
    frame.to_csv(tmp_path / "plain", index=False)
    frame.iloc[:, ::-1].to_csv(tmp_path / "german", sep=";", decimal=",", date_format="%d.%m.%Y")
    as_text = [{name: None if value is None else f" {value} " for name, value in row.items()} for row in rows]
    tables = [Table.from_frame(pl.DataFrame(rows)), Table.from_rows(rows), Table.from_rows(as_text)]
    tables += [
        read_table(tmp_path / name, expected=kinds)
        for name in ("plain", "german")
        for kinds in (None, encoder.kinds)
    ]
    expected = encoder.encode(Table.from_frame(frame))
    for table in tables:
        values, codes, warnings = encoder.encode(table)
        assert (values == expected.values).all()
        assert (codes == expected.codes).all()
        assert warnings == []


def test_a_row_gets_what_it_gets_in_any_batch(encoder, frame, rows, monkeypatch):
    whole = encoder.encode(Table.from_frame(frame))
    alone = [encoder.encode_rows([row]) for row in rows]
    assert (np.hstack([each.values for each in alone]) == whole.values).all()
    assert (np.hstack([each.codes for each in alone]) == whole.codes).all()
    monkeypatch.setattr(encoder_module, "BLOCK_CELLS", 1)
    monkeypatch.setattr(encoder_module, "SHORTEST_BLOCK", 7)
    picked = np.arange(N)[::-3]
    some = encoder.encode(Table.from_frame(frame), np.float32, rows=picked)
    assert (some.values == whole.values[:, picked].astype(np.float32)).all()


@pytest.mark.parametrize("clip", [True, False])
def test_a_long_table_gets_what_a_short_one_gets(frame, clip, monkeypatch):
    encoder = Encoder.fit(Table.from_frame(frame), clip=clip)
    odd = frame.astype({"grade": float})
    odd.loc[[3, 200], ["size", "grade", "day"]] = None
    odd.loc[[5, 6], ["price", "zip"]] = [[math.inf, "new"], [-1e308, "00001"]]
    short = encoder.encode(Table.from_frame(odd))
    monkeypatch.setattr(encoder_module, "LONG_BLOCK", 128)
    long = encoder.encode(Table.from_frame(odd))
    np.testing.assert_allclose(long.values, short.values, rtol=1e-14, equal_nan=False)
    assert (long.codes == short.codes).all()
    assert long.warnings == short.warnings
    assert len(long.warnings) == 5


@pytest.mark.parametrize(
    ("column", "spellings"),
    [
        ("grade", [1, 1.0, "1", "1.0", np.int64(1)]),
        ("member", [True, "TRUE", "true", 1, np.True_]),
        ("colour", ["grün", " grün", "gru\u0308n"]),
        ("price", [1200, "1200", "$1,200", "1 200,0"]),
    ],
)
def test_the_spellings_of_a_value_encode_alike(encoder, rows, column, spellings):
    first, *others = (inputs_of(encoder, rows[0] | {column: cell}) for cell in spellings)
    assert all(other == first for other in others)
    assert not any(column in warning for warning in first[1])


@pytest.mark.parametrize(
    ("column", "cell", "warning"),
    [
        ("size", None, "never had"),
        ("day", "", "never had"),
        ("grade", 9, "never saw: 9"),
        ("grade", "NA", "never had"),
    ],
)
def test_a_first_blank_or_unseen_level_is_neutral_and_named(encoder, rows, column, cell, warning):
    inputs, warnings = inputs_of(encoder, rows[0] | {column: cell})
    assert {value for name, value in inputs.items() if name.startswith(column)} == {0}
    assert any(f"'{column}'" in text and warning in text for text in warnings)


def test_a_column_that_is_blank_throughout_is_named(encoder, frame):
    warnings = encoder.encode(Table.from_frame(frame.assign(price=np.nan))).warnings
    assert warnings == ["Column 'price' is blank throughout. It counts as missing in every row."]


def test_one_row_with_a_familiar_gap_draws_no_warning(encoder, frame):
    row = Table.from_frame(frame.head(1).assign(price=np.nan))
    assert encoder.encode(row).warnings == encoder.encode_rows(row.to_rows()).warnings == []


@pytest.mark.parametrize("clip", [True, False])
@pytest.mark.parametrize("far", [1e4, -1e308, math.inf])
def test_a_far_value_stays_finite_and_is_named(frame, rows, clip, far):
    inputs, warnings = inputs_of(
        Encoder.fit(Table.from_frame(frame), ["size"], clip), rows[0] | {"size": far}
    )
    assert math.isfinite(inputs["size"])
    assert "'size' has values far outside" in warnings[0]


def test_an_absent_column_or_a_word_among_numbers_is_refused(encoder, rows):
    with pytest.raises(InputError, match="needs the column 'size'"):
        encoder.encode_rows([{name: value for name, value in rows[0].items() if name != "size"}])
    with pytest.raises(InputError, match="'size' should hold numbers, but has 'large' in row 2"):
        encoder.encode_rows([rows[0], rows[1] | {"size": "large"}])


def test_other_keys_may_hold_anything(encoder, rows):
    assert encoder.encode_rows([row | {"extra": {"a": []}} for row in rows]).values.shape[1] == N


def test_stray_words_in_training_are_gaps_then_and_later():
    encoder = fitted(dose=[*map(str, range(30)), "<5"])
    assert "'<5' in row 31" in encoder.notes[0]
    inputs, warnings = inputs_of(encoder, {"dose": "<5"})
    assert inputs == {"dose": 0, "dose is missing": 1}
    assert "'<5' in row 1" in warnings[0]


def test_prediction_reads_dates_and_numbers_as_training_did():
    encoder = fitted(day=["13/01/2024", "01/02/2024"], x=["0,5", "1,25"])
    assert inputs_of(encoder, {"day": "01/02/2024", "x": "1,250"}) == inputs_of(
        encoder, {"day": "2024-02-01", "x": 1.25}
    )


def test_ids_and_constants_are_left_out_unless_forced(encoder, frame):
    assert encoder.notes == (
        "Column 'id' is left out because it identifies rows.",
        "Column 'same' is left out because it is constant.",
    )
    assert Encoder.fit(Table.from_frame(frame), ["id"], forced=["id"]).kinds == {"id": "numeric"}


def test_a_column_that_is_constant_apart_from_blanks_gives_its_flag():
    encoder = fitted(x=[1, None, 1], c=["a", "a", None])
    assert inputs_of(encoder, {"x": None, "c": "a"})[0] == {"x is missing": 1, "c is missing": 0}


def test_thousands_of_levels_give_few_indicators_and_a_row_of_codes():
    encoder = fitted(town=["capital"] * 500 + [f"t{i}" for i in range(5_000)] * 2 + ["hamlet"])
    assert ([each.name for each in encoder.inputs], encoder.codes[0].n_codes) == (["town = capital"], 5_002)
    codes = encoder.encode_rows([{"town": town} for town in ("capital", "t0", "hamlet", "new", None)]).codes
    assert codes.tolist() == [[1, 2, 0, 0, 0]]


def test_only_the_given_rows_shape_the_inputs(frame):
    table, picked = Table.from_frame(frame), np.arange(0, N, 4)
    assert Encoder.fit(table, rows=picked) == Encoder.fit(table.take(picked)) != Encoder.fit(table)


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ([1, math.inf, None, 1e308], "'x' holds infinity .* in rows 2, 4"),
        (["01/02/2024", "03/04/2024"], "'x', day and month cannot be told apart"),
    ],
)
def test_training_refuses_what_it_cannot_learn_from(values, message):
    with pytest.raises(InputError, match=message):
        fitted(x=values)


def test_an_encoder_survives_json(encoder):
    assert Encoder.from_dict(json.loads(json.dumps(encoder.to_dict(), allow_nan=False))) == encoder


def places(node):
    for key in node if isinstance(node, dict) else range(min(len(node), 4)):
        yield node, key
        if isinstance(node[key], dict | list):
            yield from places(node[key])


@pytest.mark.parametrize(
    "junk", [None, "1); DROP", 0, -1, math.nan, 1e300, 10**400, True, [], {}], ids=lambda x: str(x)[:8]
)
def test_a_damaged_document_is_refused_or_still_encodes_finite_numbers(junk):
    table = Table.from_frame({"x": [1.0, 2.0, None] * 40, "c": [f"l{i % 40}" for i in range(120)]})
    document, refused = copy.deepcopy(Encoder.fit(table).to_dict()), 0
    for node, key in list(places(document)):
        original, node[key] = node[key], junk
        try:
            assert np.isfinite(Encoder.from_dict(document).encode(table).values).all()
        except InputError:
            refused += 1
        node[key] = original
    assert refused > 20


def test_encoding_imports_nothing_heavy():
    script = """
import sys
from ontonet.tables import Encoder, Table
rows = [{"a": 1.5, "b": "x"}, {"a": 2.5, "b": "y"}]
Encoder.from_dict(Encoder.fit(Table.from_rows(rows)).to_dict()).encode_rows(rows)
print(*sys.modules)
"""
    modules = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    ).stdout
    assert not {"pandas", "pyarrow", "sklearn", "numba", "scipy", "pydantic"} & set(modules.split())
