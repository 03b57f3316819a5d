"""Dates in ISO or local spelling, as days since 1970-01-01. The time of day is the fraction."""

import math
import re
from collections.abc import Iterable
from datetime import UTC, date, datetime, timedelta

from ontonet.tables.cells import is_gap_among_numbers

SECONDS_A_DAY = 86_400
_EPOCH = datetime(1970, 1, 1)
_DAY_RANGE = (-719_162.0, 2_932_896.0)  # the years 1 to 9999
_MONTH_NAMES = "january february march april may june july august september october november december"
_MONTHS = {
    spelling: number
    for number, name in enumerate(_MONTH_NAMES.split(), start=1)
    for spelling in (name, name[:3], name[:4])
}
_ISO = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}")
_LOCAL = re.compile(
    r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
    r"(?P<first>[0-9]{1,4}|[a-z]{3,9})(?:st|nd|rd|th)?(?P<mark>[-/. ]) ?"
    r"(?P<second>[0-9]{1,2}|[a-z]{3,9})(?:st|nd|rd|th)?[-/.,]? ?(?<=[-/., ])(?P<third>[0-9]{1,4})"
    r"(?:,?[ t](?P<hour>[0-9]{1,2}):(?P<minute>[0-9]{2})(?::(?P<seconds>[0-9]{2}(?:\.[0-9]+)?))?"
    r" ?(?P<half>am|pm|utc)?)?"
)
_FIRST_SHORT_YEAR = 69  # as in POSIX: 69 is 1969 and 68 is 2068


def day_of(cell: object, day_first: bool | None = None) -> float | None:
    """The date in a cell: NaN for a gap, None for anything else.

    A date such as 01/02/2024 is also None unless `day_first` says how to read it. A time with a zone is
    taken in UTC.
    """
    if isinstance(cell, datetime):
        moment = cell.astimezone(UTC).replace(tzinfo=None) if cell.tzinfo else cell
        return (moment - _EPOCH).total_seconds() / SECONDS_A_DAY
    if isinstance(cell, date):
        return float((cell - _EPOCH.date()).days)
    if is_gap_among_numbers(cell):
        return math.nan
    if not isinstance(cell, str):
        return None
    text = cell.strip()
    if _ISO.match(text):
        try:
            return day_of(datetime.fromisoformat(text))
        except (ValueError, OverflowError):
            pass
    found = _LOCAL.fullmatch(text.lower())
    if not found:
        return None
    readings = {order: day for order in (True, False) if (day := _local_day(found, order)) is not None}
    if len(set(readings.values())) == 2:
        return None if day_first is None else readings[day_first]
    return next(iter(readings.values()), None)


def proven_orders(cells: Iterable[object]) -> set[bool]:
    """The values of `day_first` that some cell demands, as 13/02/2024 demands True."""
    orders = set()
    for cell in cells:
        if isinstance(cell, str) and (found := _LOCAL.fullmatch(cell.strip().lower())):
            fitting = [order for order in (True, False) if _local_day(found, order) is not None]
            if len(fitting) == 1:
                orders.add(fitting[0])
    return orders


def iso_of(day: float) -> str:
    day = min(max(day, _DAY_RANGE[0]), _DAY_RANGE[1])
    moment = _EPOCH + timedelta(milliseconds=round(day * SECONDS_A_DAY * 1000))
    return moment.date().isoformat() if day.is_integer() else moment.isoformat()


def _local_day(found: re.Match[str], day_first: bool) -> float | None:
    first, second, third = found["first"], found["second"], found["third"]
    if first.isalpha():
        month, day, year = first, second, third
    elif len(first) == 4:
        year, month, day = first, second, third
    elif second.isalpha() or day_first:
        day, month, year = first, second, third
    elif found["mark"] == ".":  # nobody who writes dots puts the month first
        return None
    else:
        month, day, year = first, second, third
    if len(year) not in (2, 4) or (month.isdigit() and found["mark"] == " "):
        return None
    if len(year) == 2 and found["mark"] == "." and len(day + month) < 4:  # a version, such as 1.2.10
        return None
    century = 0 if len(year) == 4 else 1900 if int(year) >= _FIRST_SHORT_YEAR else 2000
    hour = int(found["hour"] or 0)
    if found["half"] in ("am", "pm"):
        hour = hour % 12 + 12 * (found["half"] == "pm")
    try:
        moment = datetime(
            century + int(year), _MONTHS.get(month) or int(month), int(day), hour, int(found["minute"] or 0)
        )
        return day_of(moment + timedelta(seconds=float(found["seconds"] or 0)))
    except (ValueError, OverflowError):
        return None
