from typing import Any

from sqlalchemy import BigInteger, ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from ontonet_service.database import Base, Entity


class DatasetRecord(Entity):
    __tablename__ = "datasets"

    name: Mapped[str]
    n_rows: Mapped[int] = mapped_column(BigInteger)
    n_columns: Mapped[int]
    n_bytes: Mapped[int] = mapped_column(BigInteger)
    content_hash: Mapped[str]
    # Format, column profiles, preview and warnings. Deferred, since listings do not show them.
    description: Mapped[dict[str, Any]] = mapped_column(deferred=True)


class DatasetChunk(Base):
    """A slice of a dataset's Parquet file. Both databases cap a single value at about 1 GB."""

    __tablename__ = "dataset_chunks"

    dataset_id: Mapped[str] = mapped_column(
        ForeignKey(DatasetRecord.id, ondelete="CASCADE"), primary_key=True
    )
    position: Mapped[int] = mapped_column(primary_key=True)
    content: Mapped[bytes]
