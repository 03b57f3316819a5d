"""A mark for a missing value that was named when the table was read stays a gap for the model."""

from dataclasses import replace

import numpy as np
import pytest

from ontonet.fitting import fit_table
from ontonet.model import Model
from ontonet.options import TrainingOptions
from ontonet.tables import Table, csv_chunks
from ontonet.tables.reading import ReadOptions, read_table
from tests.core.export.runners import disagreement
from tests.core.handmade import mixed_rows, random_model

MARKS = {
    "age": -999.0,
    "balance": -99.5,
    "colour": "unknown",
    "town": "-999",
    "joined": "9999-12-31T00:00:00",
}
OPTIONS = ReadOptions(missing=("-999", "-99.5", "unknown", "9999-12-31"))
BLANK = [row | {"balance": None, "town": None} if i < 9 else row for i, row in enumerate(mixed_rows(200))]
MARKED = [{name: MARKS[name] if cell is None else cell for name, cell in row.items()} for row in BLANK]


def written(folder, rows):
    path = folder / "marked.csv"
    path.write_text("".join(csv_chunks(Table.from_rows(rows))))
    return path


@pytest.fixture
def model(tmp_path):
    stored = Table.from_parquet(read_table(written(tmp_path, MARKED), OPTIONS).to_parquet())
    return Model.from_json(random_model(stored, ["tanh", "gaussian"], fan_in=20).to_json())


def test_marks_are_gaps_in_files_frames_and_rows(model, tmp_path):
    wanted = model.predict(BLANK)
    file = read_table(written(tmp_path, MARKED), expected=model.encoder.kinds)
    for data in (file, Table.from_rows(MARKED), MARKED):
        np.testing.assert_allclose(model.predict(data), wanted, atol=1e-12)
    np.testing.assert_allclose([model.answer([row]).predictions[0] for row in MARKED], wanted, atol=1e-12)
    assert model.describe(MARKED) == model.describe(BLANK)
    unmarked = replace(model, encoder=replace(model.encoder, marks=()))
    assert not np.allclose(unmarked.answer(MARKED).predictions, wanted)


def test_marks_are_gaps_in_every_export(run, model):
    assert disagreement(run, model, MARKED + BLANK) < 1e-9


def test_a_word_that_is_a_mark_is_no_error_among_numbers(model):
    exported = {}
    exec(model.export("python"), exported)
    wanted = pytest.approx(model.answer([BLANK[0] | {"age": None}]).predictions[0])
    row = BLANK[0] | {"age": "unknown"}
    assert (model.answer([row]).predictions[0], exported["predict"](row)) == (wanted, wanted)


def test_a_marked_target_is_neither_validated_on_nor_scored(tmp_path):
    table, options = read_table(written(tmp_path, MARKED), OPTIONS), TrainingOptions(max_nodes=0)
    model = fit_table(table, "age", options, validation_table=Table.from_rows(MARKED))
    n_known = sum(row["age"] is not None for row in BLANK)
    assert f"on {n_known} rows" in model.metrics["method"]
    assert model.evaluate(MARKED)["n_rows"] == n_known
    assert fit_table(Table.from_rows(MARKED), "age", options, start=model).metrics["model"]["rmse"] < 50
