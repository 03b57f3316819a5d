"""What one raw value means as a level or as a number. Exported code follows the same rules."""

import math
import re
from collections.abc import Sequence
from datetime import date
from typing import Literal, TypeAlias

import numpy as np

from ontonet.errors import InputError

Label: TypeAlias = bool | int | float | str
Grouping: TypeAlias = Literal[",", ".", ""]
"""The mark that groups thousands in a number such as 1,234 or 1.234, which could be read either way."""

PLAIN_TYPES = frozenset({str, int, float, bool, type(None)})
PADDING = " \t\r\n\xa0"
LONGEST_NUMBER = 15  # digits that a float64 always keeps
GAPS = ("", "?")
YES_AND_NO = (("true", "1"), ("false", "0"))  # spellings that stand in for each other among two values
# These are gaps among numbers and dates only. Among words, NA is Namibia and None is "no garage".
GAPS_AMONG_NUMBERS = frozenset(
    {
        *GAPS,
        "na",
        "n/a",
        "n.a.",
        "#n/a",
        "<na>",
        "nan",
        "nat",
        "null",
        "\\n",
        "none",
        ".",
        "-",
        "--",
        "–",
        "—",
    }
)

_FRACTION = re.compile(r"-?(0|[1-9][0-9]*)\.[0-9]+")
_UNIT = r"(?:(?:US|[ACR])?\$|[€£¥₹₩₽%]|USD|EUR|GBP|CHF)"
_DECORATED = re.compile(
    rf"(?P<sign>[-+(]?)\s?{_UNIT}?\s?(?P<inner_sign>-?)(?P<digits>[.,]?[0-9](?:[0-9.,' ]*[0-9.])?)"
    rf"(?P<exponent>[eE][-+]?[0-9]+)?\s?{_UNIT}?(?P<end>[-)]?)"
)
_PLAIN_MARKS = str.maketrans("−’\xa0\u202f\u2009０１２３４５６７８９．，－％", "-'   0123456789.,-%")
_EITHER_WAY = re.compile(r"[1-9][0-9]{0,2}([.,])[0-9]{3}")
_WITH_DECIMAL = {
    mark: re.compile(
        rf"([0-9]*|[1-9][0-9]{{0,2}}(?:[{other}' ][0-9]{{2,3}})*[{other}' ][0-9]{{3}})(?:[{mark}]([0-9]*))?"
    )
    for mark, other in (".,", ",.")
}


class PackedTexts(Sequence[str]):
    """Very many cells, left in the form they were read in. Rows that are gaps point to none of them."""


def plain_cell(name: str, value: object) -> object:
    """A cell as a built-in value, whichever library it came from."""
    if type(value) in PLAIN_TYPES:
        return value
    if isinstance(value, np.datetime64):
        return value.astype("datetime64[us]").item()
    if isinstance(value, np.generic):
        return value.item()
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    if isinstance(value, list | dict | set | tuple | np.ndarray):
        raise InputError(f"Column {name!r} holds a {type(value).__name__}; a cell must be a single value.")
    return None if type(value).__name__ in ("NAType", "NaTType") else value


def level_of(cell: object) -> str | None:
    """The one name of a level, whichever way it is spelled, or None for a gap.

    Padding is trimmed, true and false are lowered, and a decimal fraction loses its trailing zeros.
    """
    if isinstance(cell, str):
        text = cell.strip(PADDING)
    elif cell is None or cell != cell:
        return None
    else:
        text = str(cell)
    if text in GAPS:
        return None
    if text[-1] == "0" and _FRACTION.fullmatch(text):
        return text.rstrip("0").rstrip(".")
    lowered = text.lower()
    return lowered if lowered in ("true", "false") else text


def is_gap_among_numbers(cell: object) -> bool:
    return (
        cell is None or cell != cell or (isinstance(cell, str) and cell.strip().lower() in GAPS_AMONG_NUMBERS)
    )


def number_of(cell: object, grouping: Grouping = ",") -> float | None:
    """The number in a cell such as 12, "$1,200", "12%" or "1 234,5": NaN for a gap, None for a word."""
    if isinstance(cell, str):
        if grouping != "." and "_" not in cell:
            try:
                return float(cell)
            except ValueError:
                pass
        return math.nan if is_gap_among_numbers(cell) else _written_number(cell, grouping)
    if cell is None:
        return math.nan
    try:
        return float(cell)  # type: ignore[arg-type]
    except OverflowError:
        return math.inf
    except (TypeError, ValueError):
        return None


def decimal_mark_of(text: str) -> str | None:
    """The decimal mark that a written number proves, if it can be read in one way only."""
    if _FRACTION.fullmatch(text):
        return None if _EITHER_WAY.fullmatch(text.lstrip("-")) else "."
    found = _DECORATED.fullmatch(text.translate(_PLAIN_MARKS).strip())
    if not found or _EITHER_WAY.fullmatch(found["digits"]):
        return None
    marks = [mark for mark, pattern in _WITH_DECIMAL.items() if pattern.fullmatch(found["digits"])]
    return marks[0] if len(marks) == 1 else None


def is_code(cell: object) -> bool:
    """Whether reading these digits as a number would lose some: 02134, or a 16-digit account."""
    if not isinstance(cell, str):
        return False
    text = cell.strip()
    return text.isdigit() and ((text[0] == "0" and len(text) > 1) or len(text) > LONGEST_NUMBER)


def label_of(cell: object) -> Label:
    """A cell as plain JSON data."""
    if isinstance(cell, bool | int | float):
        return cell
    return cell.isoformat().removesuffix("T00:00:00") if isinstance(cell, date) else str(cell).strip(PADDING)


def _written_number(text: str, grouping: Grouping) -> float | None:
    found = _DECORATED.fullmatch(text.translate(_PLAIN_MARKS).strip())
    if not found or (found["sign"] == "(") != (found["end"] == ")"):
        return None
    either_way = _EITHER_WAY.fullmatch(found["digits"])
    for mark, pattern in _WITH_DECIMAL.items():
        if either_way and (either_way[1] == mark) == (either_way[1] == grouping):
            continue
        if parts := pattern.fullmatch(found["digits"]):
            whole = re.sub("[^0-9]", "", parts[1])
            number = float(f"0{whole}.{parts[2] or 0}{found['exponent'] or ''}")
            return -number if "-" in (found["sign"], found["inner_sign"]) or found["end"] else number
    return None
