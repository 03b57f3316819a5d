import math
from datetime import datetime

import pytest

from ontonet.tables.cells import level_of, number_of
from ontonet.tables.dates import day_of


@pytest.mark.parametrize(
    ("text", "number"),
    {
        " 12 ": 12,
        "$1,200": 1200,
        "-$1,200.50": -1200.5,
        "12%": 12,
        "1 234,5": 1234.5,
        "1.234,5 €": 1234.5,
        "1'234.5": 1234.5,
        "12,34,567": 1234567,
        "1,5": 1.5,
        "0,617": 0.617,
        "1,5E-3": 0.0015,
        "(12.5)": -12.5,
        "12.5-": -12.5,
        "−3": -3,
        "１２．５": 12.5,
    }.items(),
)
def test_a_written_number_is_read(text, number):
    assert number_of(text) == number


@pytest.mark.parametrize("text", ["<5", "1_000", "1,2,3", "1.2.3", "10-19", "1 2", "(5", "5 kg", "0x10", "$"])
def test_a_word_is_not_a_number(text):
    assert number_of(text) is None


@pytest.mark.parametrize("text", ["", " ? ", "NA", "n/a", "NULL", "#N/A", None])
def test_a_mark_is_a_gap_among_numbers(text):
    assert math.isnan(number_of(text))


def test_grouping_decides_only_what_reads_two_ways():
    read = [[number_of(text, grouping) for text in ("1,234", "1.234", "1.5")] for grouping in (",", ".", "")]
    assert read == [[1234, 1.234, 1.5], [1.234, 1234, 1.5], [1.234, 1.234, 1.5]]


@pytest.mark.parametrize(
    ("level", "cells"),
    [
        ("1", [1, 1.0, "1", " 1.00 "]),
        ("100", [100.0, "100"]),
        ("2.5", [2.5, "2.50"]),
        ("true", [True, "TRUE", "True "]),
        ("02134", ["02134"]),
        ("hId", ["hId"]),
        ("NA", ["NA"]),
    ],
)
def test_the_spellings_of_a_level_have_one_name(level, cells):
    assert {level_of(cell) for cell in cells} == {level}


@pytest.mark.parametrize(
    "text",
    [
        "2024-01-31",
        "2024/1/31",
        "31/01/2024",
        "1/31/24",
        "31.01.2024",
        "31 Jan 2024",
        "31-JAN-24",
        "January 31st, 2024",
    ],
)
def test_a_date_is_read_in_each_spelling(text):
    assert day_of(text) == (datetime(2024, 1, 31) - datetime(1970, 1, 1)).days


@pytest.mark.parametrize("text", ["1970-01-13T18:00", "1970-01-13 20:00:00+02:00", "1/13/1970 6:00 PM"])
def test_the_time_is_a_fraction_of_the_day(text):
    assert day_of(text) == 12.75


def test_day_and_month_are_never_guessed():
    assert [day_of("01/02/1970", order) for order in (None, True, False)] == [None, 31, 1]


@pytest.mark.parametrize("text", ["2024-02-30", "1.2.10", "10-19", "12 34 5678", "555-12-3456", "may"])
def test_other_text_is_not_a_date(text):
    assert day_of(text, True) is None
