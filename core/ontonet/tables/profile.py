"""What a table holds, as JSON data for its owner to check."""

import math
from typing import Any

import numpy as np

from ontonet.tables.column import Column
from ontonet.tables.dates import iso_of
from ontonet.tables.faults import (
    LARGEST,
    LEFT_OUT,
    ambiguous_dates,
    left_out,
    serial_dates,
    stray_words,
    too_large,
)
from ontonet.tables.table import Table

PREVIEW_ROWS = 10
TOP_LEVELS = 10
BINS = 20
SAMPLE = 50_000  # rows behind a histogram and quartiles; counts, extremes and the mean use every row
LONGEST_TEXT = 200
MOST_WARNINGS = 50


def describe(table: Table) -> dict[str, Any]:
    """The table's shape, how it was read, a profile of each column, its first rows and warnings."""
    warnings = list(table.notes)
    columns = [_describe_column(column, warnings) for column in table.columns]
    if len(warnings) > MOST_WARNINGS:
        warnings[MOST_WARNINGS:] = [f"There are {len(warnings) - MOST_WARNINGS:,} more warnings."]
    preview = table.take(slice(PREVIEW_ROWS)).to_rows()
    return {
        "n_rows": table.n_rows,
        "columns": columns,
        "format": dict(table.format),
        "preview": [{name: _shown(cell) for name, cell in row.items()} for row in preview],
        "warnings": warnings,
    }


def _describe_column(column: Column, warnings: list[str]) -> dict[str, Any]:
    n_missing = int(np.count_nonzero(column.gaps()))
    if column.kind in ("numeric", "date"):
        profile = _profile_numbers(column)
        varies = profile.get("min") != profile.get("max")
        warnings += filter(None, [ambiguous_dates(column) or stray_words(column), too_large(column)])
        warnings += filter(None, [serial_dates(column, profile.get("min", 0), profile.get("max", 0))])
    elif column.kind == "categorical":
        profile = _profile_levels(column.as_cells())
        varies = profile["n_levels"] > 1
    else:
        profile, varies = {}, True
    reason = LEFT_OUT.get(column.kind)
    if n_missing == len(column) and not ambiguous_dates(column):
        reason = "it is empty"
    elif not (varies or n_missing):
        reason = "it is constant"
    note = reason and left_out(column.name, reason)
    if note:
        warnings.append(note)
    return {
        "name": column.name,
        "kind": column.kind,
        "n_missing": n_missing,
        "used": not note,
        "note": note,
        "profile": profile,
    }


def _profile_numbers(column: Column) -> dict[str, Any]:
    values = column.numbers()
    if not (usable := np.abs(values) <= LARGEST).all():
        values = values[usable]
    if not len(values):
        return {}
    low, high = float(values.min()), float(values.max())
    # Random rows, since evenly spaced ones could fall in step with a pattern in the file.
    sample = np.sort(
        values
        if len(values) <= SAMPLE
        else values[np.random.default_rng(0).integers(len(values), size=SAMPLE)]
    )
    edges = np.linspace(low, high, BINS + 1 if low < high else 2)
    ends = np.append(np.searchsorted(sample, edges[:-1]), len(sample))
    shown = iso_of if column.kind == "date" else float
    profile = {
        "min": shown(low),
        "max": shown(high),
        "quartiles": [shown(float(sample[(len(sample) - 1) * k // 4])) for k in (1, 2, 3)],
        "histogram": {
            "edges": list(map(shown, edges.tolist())),
            "counts": np.round(np.diff(ends) * (len(values) / len(sample))).astype(int).tolist(),
        },
    }
    return (
        profile
        if column.kind == "date"
        else profile | {"mean": float(values.mean()), "std": float(sample.std())}
    )


def _profile_levels(column: Column) -> dict[str, Any]:
    counts = column.level_counts()
    top = sorted(counts.items(), key=lambda item: (-item[1], item[0]))[:TOP_LEVELS]
    return {
        "n_levels": len(counts),
        "top": [{"level": _shown(level), "count": count} for level, count in top],
    }


def _shown(cell: object) -> object:
    if isinstance(cell, str) and len(cell) > LONGEST_TEXT:
        return cell[:LONGEST_TEXT] + "…"
    return str(cell) if isinstance(cell, float) and not math.isfinite(cell) else cell
