import csv
import gzip
import io
import math
from datetime import date

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from ontonet.errors import InputError
from ontonet.tables import Table, describe

CLEAN = "town,size,price\nZürich,3,14.17\nOslo,5,84.05\nOslo,8,-0.617\nLima,2,1234.5\nOslo,4,7.25\n"
ROWS = [
    {"town": "Zürich", "size": 3, "price": 14.17},
    {"town": "Oslo", "size": 5, "price": 84.05},
    {"town": "Oslo", "size": 8, "price": -0.617},
    {"town": "Lima", "size": 2, "price": 1234.5},
    {"town": "Oslo", "size": 4, "price": 7.25},
]
HEADER, BODY = CLEAN.split("\n", 1)
GERMAN = CLEAN.replace(",", ";").replace(".", ",")
SAVINGS = {
    "clean": CLEAN,
    "semicolons": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "pipes": CLEAN.replace(",", "|"),
    "runs of spaces": "".join(f"  {line} \n" for line in CLEAN.replace(",", "   ").splitlines()),
    "spaces and decimal commas": GERMAN.replace(";", " "),
    "decimal commas": GERMAN,
    "thousands points": GERMAN.replace("1234", "1.234"),
    "thousands spaces": GERMAN.replace("1234", "1\xa0234"),
    "thousands commas": CLEAN.replace("1234.5", '"1,234.5"'),
    "currency": CLEAN.replace("1234.5", '"$1,234.50"').replace("14.17", "$14.17"),
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.rstrip(),
    "BOM": CLEAN.encode("utf-8-sig"),
    "UTF-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "Windows-1252": CLEAN.encode("cp1252"),
    "gzip": gzip.compress(CLEAN.encode()),
    "padding": CLEAN.replace(",", " , "),
    "padding before quotes": CLEAN.replace(",3,", ', "3",'),
    "numpy header": "# " + CLEAN.replace(",", " "),
    "trailing separator": CLEAN.replace("\n", ",\n"),
    "trailing separator on rows only": f"{HEADER}\n" + BODY.replace("\n", ",\n"),
    "trailing separator on the header only": f"{HEADER},\n{BODY}",
    "empty margin": "".join(f",{line}\n" for line in CLEAN.splitlines()),
    "rows of separators at the end": CLEAN + ",,\n" * 30 + "\n",
}
WITH_SKIPPED_LINES = {
    "title": ("Sales report\n\n" + CLEAN, "Line 1 "),
    "title with a comma": ("Sales, by town\n" + CLEAN, "Line 1 "),
    "padded title": ("Sales report,,\n,,\n" + CLEAN, "Line 1 "),
    "export details": ("Exported,2024-01-31\nRows,5\n\n" + CLEAN, "Line 2 "),
    "comments": ("# made by a, b, c\n" + CLEAN, "Line 1 "),
    "separator hint": ("sep=;\n" + GERMAN, "Line 1 "),
    "groups above the names": ("Place,Flat,Flat\n" + CLEAN, "Line 1 "),
    "units": (f"{HEADER}\n,rooms,EUR\n{BODY}", "Line 2 "),
    "empty rows": (CLEAN.replace("\nOslo,5", "\n\n,,\nOslo,5"), "2 empty rows"),
    "line of spaces": (CLEAN.replace("\nLima", "\n  \nLima"), "1 empty row"),
    "header again": (CLEAN.replace("Lima", HEADER + "\nLima"), "repeated in row 4"),
    "totals": (CLEAN + "Total,22,1339.35\n", "'Total'"),
    "remark below": (CLEAN + "\nSource: our survey\n", "our survey"),
}


def typed(rows):
    return [[(name, type(value), value) for name, value in row.items()] for row in rows]


@pytest.mark.parametrize("saving", SAVINGS)
def test_each_way_of_saving_gives_the_same_table(read, saving):
    table = read(SAVINGS[saving])
    assert typed(table.to_rows()) == typed(ROWS)
    assert table.notes == ()


@pytest.mark.parametrize("saving", WITH_SKIPPED_LINES)
def test_lines_around_the_table_are_skipped_and_reported(read, saving):
    text, reported = WITH_SKIPPED_LINES[saving]
    table = read(text)
    assert table.to_rows() == ROWS
    assert reported in " ".join(table.notes)


@pytest.mark.parametrize(
    ("text", "first_row"),
    [
        (BODY, ["Zürich", 3, 14.17]),
        ("A title\n" + BODY, ["Zürich", 3, 14.17]),
        ("14,17;84,05\n1,5;2,25\n", [14.17, 84.05]),
        ("?,2,3\n4,5,6\n7,8,9\n", [None, 2, 3]),
        ("<5,2\n4,5\n7,8\n6,1\n", ["<5", 2]),
        ("low,red\nhigh,red\nlow,blue\n", ["low", "red"]),
        ("1.5,2\n", [1.5, 2]),
    ],
)
def test_a_file_without_a_header_keeps_its_first_row(read, text, first_row):
    table = read(text)
    assert table.to_rows()[0] == {f"column_{i}": value for i, value in enumerate(first_row, start=1)}
    assert "No header" in table.notes[-1]


@pytest.mark.parametrize(
    "header", ["0,1,2", "0,1,label", "total,2023,2024", 'größe (m²),"a, ""b""",select', "Na,K,Mg"]
)
def test_unusual_names_are_still_a_header(read, header):
    table = read(f"{header}\n4,5.5,6\n7,8.5,3\n2,2.5,9\n")
    assert list(table.names) == next(csv.reader([header]))
    assert table.n_rows == 3


@pytest.mark.parametrize(
    "text", [",a,b\n0,5,x\n1,7,y\n2,5,y\n", '"a" "b"\n"1" 5 "x"\n"2" 7 "y"\n"3" 5 "y"\n']
)
def test_row_names_are_listed_but_not_used(read, text):
    columns = describe(read(text))["columns"]
    assert [(c["name"], c["used"]) for c in columns] == [("column_1", False), ("a", True), ("b", True)]


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("x\n1,5\n2,25\n", [1.5, 2.25]),
        ("x\nNew York\nSan Jose\nLos Gatos\n", ["New York", "San Jose", "Los Gatos"]),
    ],
)
def test_a_single_column_is_not_split(read, text, values):
    assert read(text)["x"].to_list() == values


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CLEAN.replace("Lima,2,", "Lima,"), "Line 5 has 2 fields"),
        (CLEAN.replace("Lima", "Lima, Peru"), "Line 5 has 4 fields"),
        (CLEAN + "Bern", "Line 7 has 1 field "),
        ("a,b\n" + "1,2\n" * 4 + "1,2,3\n" * 20, "Line 6 has 3 fields"),
        ("a,b\n" + "x,y\n" * 4 + "x,y,z\n" * 20, "Line 6 has 3 fields"),
        ("a,b,c\n" + "1,2,3\n" * 300 + "1,2\n1,2,3\n", "Line 302 has 2 fields"),
        ("a,b\n" + "1,x\n" * 300 + '2,"y\n3,z\n4,"w\n', "quote on line 302"),
        (CLEAN.replace("size", "price"), "More than one column is named 'price'"),
        (HEADER, "no rows"),
        (" \n\n", "empty"),
    ],
)
def test_a_faulty_file_is_refused_with_its_line_or_column(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text)


def test_an_empty_row_of_a_single_column_is_a_gap(read):
    assert read('x\n""\n1.5\n\n2.5\n""\n')["x"].to_list() == [None, 1.5, None, 2.5, None]


@pytest.mark.parametrize(
    ("header", "line"),
    [
        ("n,tags", "{},red|green|blue"),
        ("from\tto\tn", "2024-01-31 10:00\t2024-01-31 11:00\t{}"),
        ("name;boss;n", "Doe, Jane;Roe, Richard;{}"),
        ("# of rooms,n", "3,{}"),
        ("operation,n", "sum,{}"),
    ],
)
def test_text_that_looks_like_layout_stays_data(read, header, line):
    table = read("\n".join([header, *map(line.format, range(50))]))
    assert table["n"].to_list() == list(range(50))
    assert table.notes == ()


def test_a_column_of_very_many_texts_keeps_them_and_its_gaps(read_file):
    keys = [None if i == 5 else f"customer-{i}" for i in range(50_000)]
    towns = [None if i == 7 else f"town {i % 25_000}" for i in range(50_000)]
    table = read_file(
        "key,town\n" + "".join(f"{k or ''},{t or ' '}\n" for k, t in zip(keys, towns, strict=True))
    )
    for each in table, Table.from_parquet(table.to_parquet()):
        assert [each["key"].to_list(), each["town"].to_list()] == [keys, towns]
        assert [(c["kind"], c["n_missing"]) for c in describe(each)["columns"]] == [
            ("id", 1),
            ("categorical", 1),
        ]


def test_marks_are_gaps_among_numbers_and_levels_among_words(read):
    table = read("n,country\n1,NA\n?,DE\nNA,None\nN/A,?\nnull,DE\n2,\n")
    assert table["n"].to_list() == [1, None, None, None, None, 2]
    assert table["country"].labels()[1] == ("DE", "NA", "None")
    assert table["country"].gaps().tolist() == [False, False, False, True, False, True]


def test_a_row_of_marks_is_not_an_empty_row(read):
    assert read("a,b\n1.5,2.5\nNA,NA\n3.5,4.5\n")["a"].to_list() == [1.5, None, 3.5]


def test_codes_keep_every_digit_however_late_they_come(read):
    table = read(
        "zip,account\n" + "".join(f"{10_000 + i},{10**17 + i % 3}\n" for i in range(1_500)) + "02134,1\n"
    )
    assert [column.kind for column in table.columns] == ["id", "categorical"]
    assert table["zip"].to_list()[-1] == "02134"
    assert len(table["account"].labels()[1]) == 4


def test_a_late_word_or_fraction_changes_no_other_value(read):
    table = read("a,b\n" + "".join(f"{i}.5,{i % 7}\n" for i in range(300)) + "<5,0.25\n")
    assert table["a"].numbers()[299] == 299.5
    assert math.isnan(table["a"].numbers()[300])
    assert table["b"].to_list()[299:] == [5, 0.25]
    assert "'<5' in row 301" in describe(table)["warnings"][0]


@pytest.mark.parametrize(
    "times",
    [
        ("2024-01-31 18:30", "2024-02-01"),
        ("2024-01-31T20:30:00+02:00", "2024-02-01T00:00:00Z"),
        ("31/01/2024 18:30", "01/02/2024"),
        ("1/31/2024 6:30:00 PM", "2/1/2024 12:00:00 AM"),
    ],
)
def test_times_are_read_in_each_spelling(read, times):
    table = read("time,n\n{},1\n,2\n{},3\n".format(*times))
    assert table["time"].to_list() == ["2024-01-31T18:30:00", None, "2024-02-01"]


def test_labels_get_the_type_that_they_are_written_in(read):
    table = read("b,i,f,t\nTRUE,1,1.0,hid\nfalse,,2.0,hId\nTrue,2,1.0,hid\n")
    labels = [column.labels()[1] for column in table.columns]
    assert repr(labels) == "[(False, True), (1, 2), (1.0, 2.0), ('hId', 'hid')]"


def test_other_columns_settle_a_number_that_reads_two_ways(read):
    assert read("a;b\n1.234;0,5\n900;2\n")["a"].to_list() == [1234, 900]
    assert read("a;b\n1.234;0.5\n900;2\n")["a"].to_list() == [1.234, 900]


def test_a_number_that_nothing_settles_is_reported_and_can_be_overridden(read):
    table = read("a\tb\n1,234\t1\n5,678\t2\n")
    assert table["a"].to_list() == [1234, 5678]
    assert "'1,234' could have" in table.notes[0]
    assert read("a\tb\n1,234\t1\n5,678\t2\n", decimal=",")["a"].to_list() == [1.234, 5.678]


def test_every_guess_can_be_overridden(read):
    text = "report: x: y\n1:2:3\nЮг:-999:01/02/2024\nЮг:7:03/04/2024\n".encode("cp1251")
    table = read(
        text, separator=":", encoding="cp1251", skip_rows=1, header=True, missing=["-999"], day_first=False
    )
    assert table.to_rows() == [
        {"1": "Юг", "2": None, "3": "2024-01-02"},
        {"1": "Юг", "2": 7, "3": "2024-03-04"},
    ]


def test_a_chosen_kind_replaces_the_guess(read):
    table = read(
        "a,b,c\n1,1e5,007\n2,2e5,010\n", kinds={"a": "categorical", "b": "categorical", "c": "numeric"}
    )
    assert [table["a"].labels()[1], table["b"].labels()[1]] == [(1, 2), ("1e5", "2e5")]
    assert table["c"].numbers().tolist() == [7, 10]
    with pytest.raises(InputError, match=r"no column 'prize'\. Did you mean 'price'"):
        read(CLEAN, kinds={"prize": "numeric"})
    with pytest.raises(InputError, match="'town' cannot be of kind 'numeric'"):
        read(CLEAN, kinds={"town": "numeric"})


def test_at_prediction_levels_and_other_columns_keep_their_text(read):
    table = read("Code,kept,x\nNA,1.50,3\n1e5,2.00,4\n", expected={"code": "categorical", "x": "numeric"})
    assert [table["code"].to_list(), table["kept"].to_list()] == [["NA", "1e5"], ["1.50", "2.00"]]


def test_a_file_of_megabytes_is_read_whole(read_file):
    lines = [f"{i};{i},25;plain" for i in range(70_000)] + ["70000;0,5;Zürich"]
    table = read_file("\n".join(["n;x;town", *lines]).encode("cp1252"))
    assert table.format["encoding"] == "cp1252"
    assert table.take(slice(-2, None)).to_rows() == [
        {"n": 69_999, "x": 69_999.25, "town": "plain"},
        {"n": 70_000, "x": 0.5, "town": "Zürich"},
    ]


WORDS = ["red", "São Paulo", "a, b", "x;y", 'say "hi"', "two\nlines", "left|right", "=1+1", "it's", "€ zone"]
CELLS = [
    st.integers(-(10**9), 10**9),
    st.floats(-1e6, 1e6).map(lambda x: round(x, 2) + 0.0625),
    st.sampled_from(WORDS),
    st.booleans(),
    st.dates(date(1900, 1, 1), date(2100, 1, 1)).map(str),
]


@st.composite
def tables(draw):
    """Columns of any kind with gaps, beside one of numbers without."""
    n_rows = draw(st.integers(2, 12))
    kinds = [
        CELLS[1],
        *(kind | st.none() for kind in draw(st.lists(st.sampled_from(CELLS), min_size=1, max_size=4))),
    ]
    columns = [
        draw(st.lists(kind, min_size=n_rows, max_size=n_rows)) for kind in draw(st.permutations(kinds))
    ]
    return {f"name {i}" if i % 2 else f"größe_{i}": column for i, column in enumerate(columns)}


@settings(
    max_examples=150, derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
@given(
    columns=tables(),
    separator=st.sampled_from(",;\t|"),
    decimal=st.sampled_from(".,"),
    line_end=st.sampled_from(["\n", "\r\n"]),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    title=st.booleans(),
)
def test_random_tables_in_any_dialect_read_back_equal(
    read, columns, separator, decimal, line_end, quoting, encoding, title
):
    text = io.StringIO()
    writer = csv.writer(text, delimiter=separator, lineterminator=line_end, quoting=quoting)
    writer.writerows([["Quarterly report"], []] * title + [list(columns)])
    for row in zip(*columns.values(), strict=True):
        writer.writerow(str(cell).replace(".", decimal) if isinstance(cell, float) else cell for cell in row)
    table = read(text.getvalue().encode(encoding))
    assert {column.name: column.to_list() for column in table.columns} == columns
