"""What each format promises beyond giving the right numbers."""

import math
import runpy
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from datetime import date

import numpy as np
import pytest
from scipy import special

from ontonet.errors import InputError
from ontonet.export import FORMATS, export, stand_ins
from ontonet.transfer import transfer_functions
from tests.core.export.runners import Runners, query
from tests.core.export.test_agreement import AWKWARD
from tests.core.handmade import mixed_rows, random_model

ROWS = mixed_rows(100)
MODEL = random_model(ROWS, ["tanh", "bicentral_two_slope", "ramp"])


@pytest.fixture
def sqlite():
    with closing(sqlite3.connect(":memory:")) as connection:
        yield connection


@pytest.fixture
def predict(tmp_path):
    (tmp_path / "model.py").write_text(export(MODEL, "python"), encoding="utf-8")
    return runpy.run_path(str(tmp_path / "model.py"))["predict"]


def test_only_onnx_is_bytes():
    assert {name: type(export(MODEL, name)) for name in FORMATS} == dict.fromkeys(FORMATS, str) | {
        "onnx": bytes
    }


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("java",), "no export format 'java'"),
        (("sql", "oracle"), "no SQL dialect"),
        (("c", "sqlite"), "not 'c'"),
    ],
)
def test_an_unknown_format_or_dialect_is_refused(arguments, message):
    with pytest.raises(InputError, match=message):
        export(MODEL, *arguments)


def test_python_reads_cells_as_the_library_does(predict):
    row = ROWS[0] | {"income": "$41,000.50", "age": "N/A", "member": "TRUE", "joined": date(2021, 3, 4)}
    assert predict(row) == pytest.approx(MODEL.answer([row]).predictions[0], abs=1e-12)


def test_python_names_an_absent_column_and_a_word_among_numbers(predict):
    with pytest.raises(KeyError, match="income"):
        predict({name: cell for name, cell in ROWS[0].items() if name != "income"})
    with pytest.raises(ValueError, match="'income' cannot hold 'plenty'"):
        predict(ROWS[0] | {"income": "plenty"})


def test_sql_carries_the_columns_to_keep(sqlite):
    rows = [row | {"row's id": 1_000 + number} for number, row in enumerate(ROWS)]
    results = query(sqlite, "?", export(MODEL, "sql", keep=["row's id", "age"]), rows)
    assert [result[:2] for result in results] == [(row["row's id"], row["age"]) for row in rows]
    assert [result[2] for result in results] == pytest.approx(MODEL.answer(rows).predictions)


def test_a_kept_column_cannot_hide_the_prediction():
    with pytest.raises(InputError, match="cannot be kept"):
        export(MODEL, "sql", keep=["Prediction"])


def test_onnx_takes_a_batch_of_no_rows(tmp_path):
    assert Runners(tmp_path, None).onnx(MODEL, []) == ([], None)


def test_sqlite_reads_an_imported_csv_whose_cells_are_all_text(sqlite):
    rows = [{name: "" if cell is None else str(cell) for name, cell in row.items()} for row in ROWS]
    rows[0]["income"] = "NA"
    results = query(sqlite, "?", export(MODEL, "sql"), rows)
    assert np.ravel(results) == pytest.approx(MODEL.answer(rows).predictions)


def test_sqlite_names_an_absent_column(sqlite):
    with pytest.raises(sqlite3.OperationalError, match=r"no such column: input\.income"):
        query(sqlite, "?", export(MODEL, "sql"), [{name: 1 for name in ROWS[0] if name != "income"}])


def test_columns_that_a_database_would_confuse_are_refused():
    model = random_model([{"x": float(i), "X": float(i % 3)} for i in range(9)], ["tanh"])
    with pytest.raises(InputError, match="cannot tell the columns 'x' and 'X' apart"):
        export(model, "sql", "duckdb")
    assert '"X"' in export(model, "sql", "postgres")


def test_text_marks_its_rounding_and_then_gives_every_digit():
    rounded, exact = export(MODEL, "text").split("EXACT FORMULAS")
    assert "Numbers are rounded" in rounded
    for weight in MODEL.network.weights.ravel().tolist():
        assert repr(abs(weight)) in exact


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="TeX is not installed")
def test_latex_compiles_with_every_function_and_awkward_names(tmp_path):
    rows = [
        row | dict.fromkeys(AWKWARD, AWKWARD[i % len(AWKWARD)]) | {"a_b^c~#&": i % 7}
        for i, row in enumerate(ROWS)
    ]
    model = random_model(rows, transfer_functions(), AWKWARD[:3], target="$\\end{document}")
    (tmp_path / "model.tex").write_text(export(model, "latex"), encoding="utf-8")
    command = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "-draftmode", "model.tex"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, errors="replace")
    assert done.returncode == 0, done.stdout[-2000:]


@pytest.mark.parametrize(("stand_in", "exact"), [(stand_ins.erf, special.erf), (stand_ins.arctan, np.arctan)])
def test_stand_ins_are_good_to_thirteen_places(stand_in, exact):
    a = np.concatenate([np.linspace(-8, 8, 2_001), np.geomspace(1e-12, 1e30, 200), [-math.pi * 1e9]])
    assert np.abs(stand_in(a) - exact(a)).max() < 1e-13


def test_exporting_a_saved_model_needs_no_training_library(tmp_path):
    MODEL.save(tmp_path / "model.json")
    code = (
        "import sys, ontonet; model = ontonet.load(sys.argv[1])\n"
        "for name in ('python', 'c', 'sql', 'latex', 'text'): model.export(name)\n"
        "print(sorted({'numba', 'sklearn', 'pandas', 'onnx'} & set(sys.modules)))"
    )
    assert subprocess.check_output([sys.executable, "-c", code, tmp_path / "model.json"], text=True) == "[]\n"
