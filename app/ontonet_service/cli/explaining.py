"""`ontonet explain`."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import typer

from ontonet.display.wording import number
from ontonet.explain import contributions, describe, description, importances, partial_dependence
from ontonet.model import Model
from ontonet.tables import Table
from ontonet.tables.reading import ReadOptions
from ontonet_service.cli.exits import MISUSED, Failure
from ontonet_service.cli.files import AsJson, ModelFile, load, read
from ontonet_service.cli.terminal import show, show_json, show_note, show_table, warn

COLUMNS_SHOWN = 10
BAR_WIDTH = 12


def explain(
    model_file: ModelFile,
    reading: ReadOptions,
    file: Annotated[
        Path | None,
        typer.Argument(metavar="FILE", help="Rows to explain or to measure on; else, what the model kept."),
    ] = None,
    rows: Annotated[
        list[int] | None,
        typer.Option(
            "--row", metavar="N", help="Explain this row of FILE, counted from 1. Repeat it for more."
        ),
    ] = None,
    column: Annotated[
        str | None,
        typer.Option("--column", metavar="COLUMN", help="Show how predictions follow this column."),
    ] = None,
    everything: Annotated[bool, typer.Option("--all", help="Show all, and not the most important.")] = False,
    as_json: AsJson = False,
) -> None:
    """With no option, it gives the network's nodes as rules, directions and prototypes."""
    if rows and (column is not None or not file):
        raise Failure("--row needs a FILE, and does not go with --column.", MISUSED)
    model = load(model_file)
    table = read(file, reading, model.encoder.kinds) if file else None
    if table:
        warn(table.notes)
    if table and rows:
        _explain_rows(model, table, rows, None if everything else COLUMNS_SHOWN, as_json)
    elif column is not None:
        dependence = partial_dependence(model, column, table)
        if as_json:
            show_json(dependence)
        else:
            _show_dependence(dependence, bool(model.labels))
    elif as_json:
        show_json(description(model, table) | {"importances": importances(model, table)})
    else:
        text = describe(model, table, max_nodes=None) if everything else describe(model, table)
        for line in text.splitlines():
            show(line)


def _explain_rows(model: Model, table: Table, rows: list[int], most: int | None, as_json: bool) -> None:
    if stray := [row for row in rows if not 1 <= row <= table.n_rows]:
        raise Failure(f"There is no row {stray[0]}. The rows are 1 to {table.n_rows:,}.")
    result = contributions(model, table.take(np.array(rows) - 1))
    warn(result["warnings"])
    if as_json:
        return show_json(result)
    for row, explained in zip(rows, result["rows"], strict=True):
        # Of several classes, the effects on the predicted one say why it was predicted.
        output = model.labels.index(explained["prediction"]) if len(result["outputs"]) > 1 else 0
        prediction = (_cell if model.labels else number)(explained["prediction"])
        show(f"Row {row}: {model.target} is predicted as {prediction}", bold=True)
        _show_effects(result, explained, output, most)
        show()
    about = " on the predicted class" * (len(result["outputs"]) > 1)
    return show_note(f"{result['method']}. Effects{about} are in {result['scale']}.")


def _show_effects(
    result: Mapping[str, Any], explained: Mapping[str, Any], output: int, most: int | None
) -> None:
    effects = sorted(explained["columns"], key=lambda each: -abs(each["effect"][output]))
    shown, rest = effects[:most], effects[most:] if most else []
    labels = [[e["column"], _cell(e["value"]), _cell(result["reference"][e["column"]])] for e in shown]
    sizes = [each["effect"][output] for each in shown]
    if rest:
        labels.append([f"{len(rest):,} more", "", ""])
        sizes.append(sum(each["effect"][output] for each in rest))
    lines = [
        [*label, "+" * (size > 0) + number(size), bar]
        for label, size, bar in zip(labels, sizes, _bars(sizes), strict=True)
    ]
    show_table(
        [
            ["column", "value", "reference", "effect", ""],
            ["(the reference row)", "", "", number(result["base"][output]), ""],
            *lines,
            ["(this row)", "", "", number(explained["score"][output]), ""],
        ],
        numbers=[3],
    )


def _show_dependence(result: Mapping[str, Any], of_classes: bool) -> None:
    outputs = [f"probability_{name}" if of_classes else name for name in result["outputs"]]
    predictions = result["predictions"]
    first = np.array(predictions)[:, 0]
    bars = _bars((first - first.min()).tolist()) if len(outputs) == 1 else [""] * len(first)
    rows = [
        [_cell(value), *map(number, means), bar.strip()]
        for value, means, bar in zip(result["values"], predictions, bars, strict=True)
    ]
    show_table([[result["column"], *outputs, ""], *rows], numbers=range(1, len(outputs) + 1))
    show_note(f"The mean prediction when all rows take that value. Measured on {result['measured_on']}.")


def _bars(sizes: Sequence[float]) -> list[str]:
    """Left of an axis for a negative size, and right of it for a positive one."""
    largest = max(map(abs, sizes), default=0) or 1
    lengths = [round(BAR_WIDTH * size / largest) for size in sizes]
    left = max(-min(lengths, default=0), 0)
    return [("█" * -length).rjust(left) + "│" + "█" * length for length in lengths]


def _cell(value: object) -> str:
    return "(missing)" if value is None else f"{value:.10g}" if isinstance(value, float) else str(value)
