"""Writes and reads datasets, inside the caller's transaction."""

import hashlib
from typing import Any

from sqlalchemy import insert, select
from sqlalchemy.orm import Session

from ontonet.tables import Table
from ontonet_service.cache import SizedCache
from ontonet_service.datasets.examples import EXAMPLES, example_table
from ontonet_service.datasets.records import DatasetChunk, DatasetRecord
from ontonet_service.errors import NotFound

CHUNK_BYTES = 8 * 1024**2
CACHED_CELLS = 50_000_000  # about 400 MB of numbers

_tables: SizedCache[Table] = SizedCache(CACHED_CELLS)


def store_dataset(session: Session, name: str, parquet: bytes, description: dict[str, Any]) -> DatasetRecord:
    record = DatasetRecord(
        name=name,
        n_rows=description["n_rows"],
        n_columns=len(description["columns"]),
        n_bytes=len(parquet),
        content_hash=hashlib.sha256(parquet).hexdigest(),
        description=description,
    )
    session.add(record)
    session.flush()
    for position, start in enumerate(range(0, len(parquet), CHUNK_BYTES)):
        content = parquet[start : start + CHUNK_BYTES]
        session.execute(insert(DatasetChunk).values(dataset_id=record.id, position=position, content=content))
    return record


def load_table(session: Session, dataset_id: str) -> Table:
    """The dataset's table. A process decodes the same content only once."""
    if dataset_id in EXAMPLES:
        return example_table(dataset_id)
    record = DatasetRecord.find(session, dataset_id)
    table = _tables.get(record.content_hash)
    if table is None:
        table = Table.from_parquet(load_parquet(session, dataset_id))
        _tables.put(record.content_hash, table, record.n_rows * record.n_columns)
    return table


def load_parquet(session: Session, dataset_id: str) -> bytes:
    if dataset_id in EXAMPLES:
        return example_table(dataset_id).to_parquet()
    query = select(DatasetChunk.content).filter_by(dataset_id=dataset_id).order_by(DatasetChunk.position)
    parquet = b"".join(session.scalars(query))
    if not parquet:
        raise NotFound(f"There is no dataset with the id {dataset_id!r}.")
    return parquet
