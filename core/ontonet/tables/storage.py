"""A table as a Parquet file that loses nothing: not a stray word, a label's type or a chosen kind."""

import json
from dataclasses import replace
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from ontonet.tables.arrow import column_of_arrow
from ontonet.tables.cells import label_of
from ontonet.tables.column import Column
from ontonet.tables.table import Table

_KEY = b"ontonet"


def store_parquet(table: Table) -> bytes:
    arrays, facts = zip(*map(_stored, table.columns), strict=True)
    about = {"format": dict(table.format), "notes": table.notes, "columns": facts}
    # Names are kept apart because Parquet reads a dot in one as nesting.
    names = [f"c{position}" for position in range(len(arrays))]
    sink = pa.BufferOutputStream()
    pq.write_table(
        pa.table(list(arrays), names, metadata={_KEY: json.dumps(about)}),
        sink,
        row_group_size=max(1, table.n_rows),
        compression="lz4",
        use_dictionary=[
            name for name, array in zip(names, arrays, strict=True) if pa.types.is_dictionary(array.type)
        ],
        write_statistics=False,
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
        return pa.array(column.data), facts
    cells = column.cells
    if not set(map(type, cells)) <= {str}:
        facts["json"] = True
        cells = [json.dumps(cell if cell is None else label_of(cell)) for cell in cells]
    codes = pa.array(column.data, pa.int32(), mask=column.data < 0)
    return pa.DictionaryArray.from_arrays(codes, pa.array(cells, pa.string())), facts


def _loaded(values: Any, facts: dict[str, Any]) -> Column:
    column = column_of_arrow(facts["name"], values)
    if facts.pop("json", False):
        facts["cells"] = [json.loads(str(cell)) for cell in column.cells or ()]
    return replace(column, **facts)
