"""`ontonet inspect`."""

from collections.abc import Mapping
from typing import Any

from ontonet.display.wording import number
from ontonet.tables import describe
from ontonet.tables.reading import ReadOptions
from ontonet_service.cli.files import AsJson, TableFile, read
from ontonet_service.cli.terminal import show, show_json, show_note, show_table, warn

LEVELS_SHOWN = 3
LEVEL_WIDTH = 20
BLOCKS = " ▁▂▃▄▅▆▇█"


def inspect(file: TableFile, reading: ReadOptions, as_json: AsJson = False) -> None:
    """The format and each column's kind are guessed, and an option overrides each guess."""
    dataset = describe(read(file, reading))
    if as_json:
        return show_json(dataset)
    columns = dataset["columns"]
    show(f"{dataset['n_rows']:,} × {len(columns):,} (rows × columns)", bold=True)
    show_note(", ".join(f"{name} {value!r}" for name, value in dataset["format"].items()))
    show()
    rows = [
        [each["name"], each["kind"], "yes" if each["used"] else "no", f"{each['n_missing']:,}", _values(each)]
        for each in columns
    ]
    show_table([["column", "kind", "used", "missing", "values"], *rows], numbers=[3])
    return warn(dataset["warnings"])


def _values(column: Mapping[str, Any]) -> str:
    profile = column["profile"]
    if "top" in profile:
        top = [f"{_short(str(each['level']))} ({each['count']:,})" for each in profile["top"][:LEVELS_SHOWN]]
        more = profile["n_levels"] - len(top)
        return ", ".join(top) + (f" and {more:,} more" if more > 0 else "")
    if not profile:
        return ""
    counts = profile["histogram"]["counts"]
    histogram = "".join(BLOCKS[-(-count * (len(BLOCKS) - 1) // max(*counts, 1))] for count in counts)
    low, high = map(_end, (profile["min"], profile["max"]))
    return f"{histogram}  {low} to {high}" if len(counts) > 1 else low


def _end(value: str | float) -> str:
    return value if isinstance(value, str) else number(value)


def _short(text: str) -> str:
    return text if len(text) <= LEVEL_WIDTH else text[: LEVEL_WIDTH - 1] + "…"
