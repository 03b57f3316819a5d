"""Parquet files from anywhere."""

import pyarrow as pa
import pyarrow.parquet as pq

from ontonet.errors import InputError
from ontonet.tables.arrow import column_of_arrow
from ontonet.tables.column import Column
from ontonet.tables.reading.options import Request


def read_parquet(data: bytes, request: Request) -> list[Column]:
    request.format["type"] = "parquet"
    try:
        file = pq.ParquetFile(pa.BufferReader(data))
        about, schema = file.metadata, file.schema_arrow
        request.limits.check_shape(about.num_rows, about.num_columns)
        request.limits.check_bytes(
            sum(about.row_group(i).total_byte_size for i in range(about.num_row_groups))
        )
        # Read as a dictionary, a long text that is repeated in every row is held only once.
        texts = [f.name for f in schema if f.type in (pa.string(), pa.large_string(), pa.binary())]
        table = pq.ParquetFile(pa.BufferReader(data), read_dictionary=texts).read()
        return [
            column_of_arrow(field.name, values, ordinary=field.name in texts)
            for field, values in zip(schema, table.columns, strict=True)
        ]
    except pa.ArrowException as error:
        raise InputError(f"The Parquet file cannot be read: {error}") from None
