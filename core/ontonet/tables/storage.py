"""A table as a Parquet file that loses nothing: not a stray word, a label's type or a chosen kind."""

import json
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray

from ontonet.tables.arrow import ArrowTexts, column_of_arrow
from ontonet.tables.cells import label_of
from ontonet.tables.column import Column
from ontonet.tables.table import Table

_KEY = b"ontonet"
_SCALES = [10**decimals for decimals in range(9)]


def store_parquet(table: Table) -> bytes:
    with ThreadPoolExecutor(pa.cpu_count()) as pool:
        arrays, facts = zip(*pool.map(_stored, table.columns), strict=True)
    about = {"format": dict(table.format), "notes": table.notes, "columns": facts}
    # Names are kept apart because Parquet reads a dot in one as nesting.
    named = {f"c{position}": array for position, array in enumerate(arrays)}
    texts = [name for name, array in named.items() if pa.types.is_dictionary(array.type)]
    whole = [
        name
        for name, array in named.items()
        if pa.types.is_integer(array.type) or pa.types.is_temporal(array.type)
    ]
    fields = [pa.field(name, array.type, nullable=array.null_count > 0) for name, array in named.items()]
    sink = pa.BufferOutputStream()
    # Packing whole numbers is smaller than compressing them, and several times quicker.
    pq.write_table(
        pa.table(named, pa.schema(fields, {_KEY: json.dumps(about)})),
        sink,
        row_group_size=max(1, table.n_rows),
        use_dictionary=texts,
        column_encoding=dict.fromkeys(whole, "DELTA_BINARY_PACKED"),
        compression=dict.fromkeys(texts, "lz4"),
        write_statistics=False,
        write_batch_size=1 << 15,
    )
    return bytes(sink.getvalue().to_pybytes())


def load_parquet(source: bytes | Path) -> Table:
    stored = pq.ParquetFile(pa.BufferReader(source) if isinstance(source, bytes) else source).read()
    about = json.loads(stored.schema.metadata[_KEY])
    columns = tuple(map(_loaded, stored.columns, about["columns"]))
    return Table(columns, about["format"], tuple(about["notes"]))


def _stored(column: Column) -> tuple[Any, dict[str, Any]]:
    facts: dict[str, Any] = {
        "name": column.name,
        "declared": column.kind,
        "integer": column.integer,
        "grouping": column.grouping,
        "day_first": column.day_first,
    }
    if column.cells is None:
        if column.data.dtype == np.float64 and (packed := _as_whole_numbers(column.data)):
            return packed[0], facts | {"scale": packed[1]}
        return pa.array(column.data), facts
    cells, gaps = column.cells, column.data < 0
    if isinstance(cells, ArrowTexts):
        as_it_lies = len(cells) == len(column) and (column.data == np.arange(len(column))).all()
        return cells.array if as_it_lies else cells.array.take(pa.array(column.data, mask=gaps)), facts
    if not set(map(type, cells)) <= {str}:
        facts["json"] = True
        cells = [json.dumps(cell if cell is None else label_of(cell)) for cell in cells]
    codes = pa.array(column.data, pa.int32(), mask=gaps if gaps.any() else None)
    return pa.DictionaryArray.from_arrays(codes, pa.array(cells, pa.string())), facts


def _as_whole_numbers(values: NDArray[np.float64]) -> tuple[Any, int] | None:
    """Integers and their divisor, if dividing them gives back exactly these floats."""
    sample = values[:: 1 + len(values) // 200]
    sample = sample[np.abs(sample) < 2**31]
    scale = next((s for s in _SCALES if (np.rint(sample * s) / s == sample).all()), None)
    if scale is None:
        return None
    with np.errstate(invalid="ignore", over="ignore"):
        scaled = values * scale
        whole = np.rint(scaled, out=scaled).astype(np.int32)
    changed = np.divide(whole, scale, out=scaled) != values
    if not changed.any():
        return pa.array(whole), scale
    return (pa.array(whole, mask=changed), scale) if np.isnan(values[changed]).all() else None


def _loaded(values: Any, facts: dict[str, Any]) -> Column:
    column = column_of_arrow(facts["name"], values)
    if "scale" in facts:
        facts["data"] = column.data / facts.pop("scale")
    if facts.pop("json", False):
        facts["cells"] = [json.loads(str(cell)) for cell in column.cells or ()]
    return replace(column, **facts)
