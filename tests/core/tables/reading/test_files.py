import bz2
import gzip
import io
import json
import lzma
import random
import zipfile
from datetime import date

import openpyxl
import pandas as pd
import polars as pl
import pytest

from ontonet.errors import InputError
from ontonet.tables import Table, describe
from ontonet.tables.reading import LimitError, Limits, read_table

ROWS = [
    {"town": "São Paulo", "size": 3, "price": 14.17, "zip": "02134", "day": "2024-01-31"},
    {"town": "Oslo", "size": 5, "price": None, "zip": "10001", "day": "2024-02-29"},
    {"town": None, "size": 0, "price": -0.5, "zip": "02134", "day": "2023-12-01"},
]
FRAME = pd.DataFrame(ROWS)
GRID = [list(ROWS[0]), *([*list(row.values())[:-1], date.fromisoformat(row["day"])] for row in ROWS)]
CSV = FRAME.to_csv(index=False).encode()
ARFF = """% a comment
@RELATION flats
@attribute town {'São Paulo', Oslo}
@attribute size integer
@attribute 'price' real
@attribute zip {02134, 10001}
@attribute day date "yyyy-MM-dd"
@data
"""


def workbook(**sheets):
    book, saved = openpyxl.Workbook(), io.BytesIO()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(saved)
    return saved.getvalue()


def zipped(**members):
    saved = io.BytesIO()
    with zipfile.ZipFile(saved, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return saved.getvalue()


FILES = {
    "csv": CSV,
    "gzip": gzip.compress(CSV),
    "bzip2": bz2.compress(CSV),
    "xz": lzma.compress(CSV),
    "zip": zipped(flats=CSV),
    "xlsx": workbook(flats=GRID),
    "xlsx with a title and a margin": workbook(flats=[["Flats"], [], *([None, *row] for row in GRID)]),
    "xlsx after a cover": workbook(cover=[["Read me"]], flats=GRID),
    "parquet": FRAME.to_parquet(),
    "json": json.dumps(ROWS, indent=1).encode(),
    "json in an envelope": json.dumps({"count": 3, "rows": ROWS}).encode(),
    "json by column": FRAME.to_json().encode(),
    "json split": FRAME.to_json(orient="split").encode(),
    "json lines": FRAME.to_json(orient="records", lines=True).encode(),
    "json lines in UTF-16": FRAME.to_json(orient="records", lines=True, force_ascii=False).encode("utf-16"),
    "arff": (
        ARFF + "'São Paulo',3,14.17,02134,2024-01-31\nOslo,5,?,10001,2024-02-29\n?,0,-0.5,02134,2023-12-01\n"
    ).encode(),
    "sparse arff": (
        ARFF
        + "{1 3,2 14.17,4 2024-01-31}\n{0 Oslo,1 5,2 ?,3 10001,4 2024-02-29}\n{0 ?,2 -0.5,4 2023-12-01}\n"
    ).encode(),
}


@pytest.mark.parametrize("name", FILES)
def test_each_format_gives_the_same_table(read_file, name):
    table = read_file(FILES[name])
    assert repr(table.to_rows()) == repr(ROWS)
    assert [column.kind for column in table.columns] == [
        "categorical",
        "numeric",
        "numeric",
        "categorical",
        "date",
    ]


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize("limits", [Limits(max_rows=2), Limits(max_columns=4), Limits(max_bytes=100)])
def test_each_format_keeps_to_the_limits(read_file, name, limits):
    with pytest.raises(LimitError, match="limit"):
        read_file(FILES[name], limits)
    assert read_file(FILES[name], Limits(max_rows=3, max_columns=6, max_bytes=10**5)).n_rows == 3


@pytest.mark.parametrize("name", FILES)
def test_a_damaged_file_is_read_or_refused_but_never_crashes(read_file, name):
    rng, refused = random.Random(0), 0
    for _ in range(15):
        content = bytearray(FILES[name][: rng.choice([None, rng.randrange(1, len(FILES[name]))])])
        content[rng.randrange(len(content))] = rng.randrange(256)
        try:
            table = read_file(bytes(content))
        except InputError:
            refused += 1
        else:
            assert describe(Table.from_parquet(table.to_parquet()))["n_rows"] == table.n_rows
    assert refused


def test_a_small_file_that_unpacks_to_a_huge_one_is_refused(read_file):
    wide = "".join(f"@attribute a{i} real\n" for i in range(500))
    repetitive = io.BytesIO()
    pl.DataFrame({"a": [1] * 10**6}).write_parquet(repetitive)
    for content in (
        gzip.compress(b"a\n" + b"1\n" * 10**6),
        f"@relation r\n{wide}@data\n" + "{0 1}\n" * 1_000,
        json.dumps([{str(i): 1} for i in range(1_000)]),
        repetitive.getvalue(),
    ):
        assert len(content) < 100_000
        with pytest.raises(LimitError, match="Unpacked"):
            read_file(content, Limits(max_bytes=100_000))


def test_a_cell_in_the_far_corner_of_a_sheet_is_refused_before_loading(read_file):
    with pytest.raises(InputError, match="stray cell"):
        read_file(workbook(flats=[*GRID, *[[]] * 5_000, {"XFD": 1}]))


def test_a_sheet_is_chosen_by_name_or_position(read_file):
    content = workbook(flats=GRID, other=[["a", "b"], [1, 2], [3, 4]])
    assert "'other'" in read_file(content).notes[0]
    assert read_file(content, sheet="other").names == read_file(content, sheet="2").names == ("a", "b")
    with pytest.raises(InputError, match=r"no sheet 'third'\. The sheets are 'flats', 'other'"):
        read_file(content, sheet="third")


def test_nested_json_gives_dotted_names(read_file):
    assert read_file('[{"a": {"b": 1}, "tags": ["x"]}]').to_rows() == [{"a.b": 1, "tags": '["x"]'}]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('{"a": 1}\n{"a": }\n', "line 2, column 7"),
        ('[{"a": "\\ud800"}]', "lone surrogate"),
        ('[{"a": 1}, 2]', "Record 2"),
        ("[" * 100_000, "nested too deeply"),
        (ARFF + "Oslo,1\n", "line 9"),
        (b"%PDF-1.7 and so on", "not a table"),
        ("<!DOCTYPE html><p>Not found", "not a table"),
        (CSV.decode().encode("utf-16-le"), "encoding"),
        (zipped(a=CSV, b=CSV), "holds 2 files"),
        (gzip.compress(CSV)[:-9], "cut short"),
    ],
    ids=lambda value: str(value)[:12],
)
def test_what_is_no_table_is_refused_with_the_reason(read_file, content, message):
    with pytest.raises(InputError, match=message):
        read_file(content)


def test_a_path_that_does_not_exist_is_named(tmp_path):
    with pytest.raises(InputError, match=r"absent\.csv: No such file"):
        read_table(tmp_path / "absent.csv")
