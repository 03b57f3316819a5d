"""A path or a frame as the multipart `file` of a request."""

import io
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ontonet.tables import Column, Table


@contextmanager
def table_request(data: Any, query: Mapping[str, Any]) -> Iterator[dict[str, Any]]:
    """The `files` and `params` of a request. `query` may hold the reader's overrides."""
    if isinstance(data, str | PathLike):
        with open(data, "rb") as file:
            # A pipe has no length, and cannot be read again for a second try.
            content = file if file.seekable() else file.read()
            yield {"files": {"file": (Path(data).name, content)}, "params": _params(query, {})}
    else:
        from ontonet.tables import Table

        table = Table.from_frame(data)
        declared = {column.name: column.declared for column in table.columns if column.declared}
        yield {"files": {"file": ("frame", _parquet(table))}, "params": _params(query, declared)}


def given(query: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in query.items() if value is not None}


def _params(query: Mapping[str, Any], kinds: Mapping[str, str]) -> dict[str, Any]:
    pairs = {**kinds, **(query.get("kinds") or {})}.items()
    return given(query) | {"kinds": [f"{name}:{kind}" for name, kind in pairs]}


def _parquet(table: "Table") -> bytes:
    """Unlike CSV, it keeps every digit and each column's type."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    file = io.BytesIO()
    # Without Arrow's own schema, a dictionary is only a way to pack values and does not mean a category.
    pq.write_table(pa.table({each.name: _array(each) for each in table.columns}), file, store_schema=False)
    return file.getvalue()


def _array(column: "Column") -> Any:
    import pyarrow as pa

    from ontonet.tables.cells import label_of

    if column.cells is None:
        data = column.data.astype("datetime64[us]") if column.data.dtype.kind == "M" else column.data
        numbers = pa.array(data, from_pandas=True)
        return numbers.cast(pa.int64(), safe=False) if column.integer else numbers
    labels = [label_of(cell) for cell in column.cells]
    try:
        cells = pa.array(labels)
    except (pa.ArrowException, OverflowError):  # numbers among words, or too long for 64 bits
        cells = pa.array(map(str, labels), pa.string())
    codes = pa.array(column.data, pa.int32(), mask=column.data < 0)
    return pa.DictionaryArray.from_arrays(codes, cells) if cells.type == pa.string() else cells.take(codes)
