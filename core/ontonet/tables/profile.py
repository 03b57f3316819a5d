"""What a table holds, as JSON data for its owner to check."""

import math
import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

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
SAMPLE = 30_000  # rows behind a histogram, quartiles and std; counts, extremes and the mean use every row
LONGEST_TEXT = 200
MOST_WARNINGS = 50


def describe(table: Table) -> dict[str, Any]:
    """The table's shape, how it was read, a profile of each column, its first rows and warnings."""
    # Random rows, since evenly spaced ones could fall in step with a pattern in the file.
    sampled = (
        np.sort(np.random.default_rng(0).integers(table.n_rows, size=SAMPLE))
        if table.n_rows > SAMPLE
        else slice(None)
    )
    with ThreadPoolExecutor(os.cpu_count() if table.n_rows > SAMPLE else 1) as pool:
        columns = list(pool.map(partial(_describe_column, sampled=sampled), table.columns))
    warnings = [*table.notes, *(warning for column in columns for warning in column.pop("warnings"))]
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


def _describe_column(column: Column, sampled: NDArray[np.int64] | slice) -> dict[str, Any]:
    n_missing, warnings = int(np.count_nonzero(column.gaps())), []
    if column.kind in ("numeric", "date"):
        values, sample = column.numbers(), column.numbers()[sampled]
        if n_missing:
            values = values[values == values]
        if len(values) and max(-values.min(), values.max()) > LARGEST:
            warnings.append(too_large(column))
            values = values[np.abs(values) <= LARGEST]
        sample = sample[np.abs(sample) <= LARGEST]
        # The sample of a nearly empty column says too little.
        profile = _profile_numbers(values, values if len(values) <= SAMPLE else sample, column.kind == "date")
        low, high = profile.get("min", 0), profile.get("max", 0)
        warnings += [ambiguous_dates(column) or stray_words(column), serial_dates(column, low, high)]
        varies = low != high
    elif column.kind == "categorical":
        profile = _profile_levels(column.as_cells())
        varies = profile["n_levels"] > 1
    else:
        profile, varies = {}, True
    reason = LEFT_OUT.get(column.kind)
    if n_missing == len(column) and not any(warnings):
        reason = "it is empty"
    elif not (varies or n_missing):
        reason = "it is constant"
    note = reason and left_out(column.name, reason)
    return {
        "name": column.name,
        "kind": column.kind,
        "n_missing": n_missing,
        "used": not note,
        "note": note,
        "profile": profile,
        "warnings": [warning for warning in (*warnings, note) if warning],
    }


def _profile_numbers(
    values: NDArray[np.float64], sample: NDArray[np.float64], are_dates: bool
) -> dict[str, Any]:
    if not len(sample):
        return {}
    low, high, sample = float(values.min()), float(values.max()), np.sort(sample)
    edges = np.linspace(low, high, BINS + 1 if low < high else 2)
    ends = np.append(np.searchsorted(sample, edges[:-1]), len(sample))
    shown: Callable[[float], object] = iso_of if are_dates else float
    profile = {
        "min": shown(low),
        "max": shown(high),
        "quartiles": [shown(float(sample[(len(sample) - 1) * k // 4])) for k in (1, 2, 3)],
        "histogram": {
            "edges": list(map(shown, edges.tolist())),
            "counts": np.round(np.diff(ends) * (len(values) / len(sample))).astype(int).tolist(),
        },
    }
    return profile if are_dates else profile | {"mean": float(values.mean()), "std": float(sample.std())}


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
