"""What all stored records share: column types that behave alike on both databases, and ids."""

import secrets
import time
from datetime import UTC, datetime
from typing import Any, ClassVar, Self

from sqlalchemy import JSON, DateTime, Dialect, MetaData, Text, TypeDecorator
from sqlalchemy.orm import DeclarativeBase, Mapped, Session, mapped_column

from ontonet_service.errors import NotFound


class StorableText(TypeDecorator[str]):
    """Text with NUL and lone surrogates, which the drivers refuse, written as escapes."""

    impl = Text
    cache_ok = True

    def process_bind_param(self, value: str | None, dialect: Dialect) -> str | None:
        return value and value.encode(errors="backslashreplace").decode().replace("\0", r"\x00")


class UtcTime(TypeDecorator[datetime]):
    """A moment in UTC. SQLite forgets the zone, and Postgres answers in the connection's."""

    impl = DateTime(timezone=True)
    cache_ok = True

    def process_result_value(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and (value.astimezone(UTC) if value.tzinfo else value.replace(tzinfo=UTC))


class Base(DeclarativeBase):
    """A feature declares its tables on this base, in its own `records.py`."""

    # Named constraints let a later migration alter them on SQLite.
    metadata = MetaData(
        naming_convention={
            "pk": "pk_%(table_name)s",
            "fk": "fk_%(table_name)s_%(column_0_name)s",
            "ix": "ix_%(table_name)s_%(column_0_N_name)s",
            "uq": "uq_%(table_name)s_%(column_0_N_name)s",
        }
    )
    type_annotation_map: ClassVar = {
        str: StorableText,
        datetime: UtcTime,
        dict[str, Any]: JSON(none_as_null=True),
        list[Any]: JSON(none_as_null=True),
    }


def utcnow() -> datetime:
    return datetime.now(UTC)


def new_id() -> str:
    """Microseconds, then random digits: ids sort by age, so the primary key also serves listings."""
    return f"{time.time_ns() // 1000:014x}{secrets.token_hex(5)}"


class Entity(Base):
    """A record that callers address by id and list by age."""

    __abstract__ = True

    id: Mapped[str] = mapped_column(primary_key=True, default=new_id, sort_order=-2)
    created_at: Mapped[datetime] = mapped_column(default=utcnow, sort_order=-1)

    @classmethod
    def find(cls, session: Session, id: str) -> Self:
        record = session.get(cls, id)
        if record is None:
            raise NotFound(f"There is no {cls.__tablename__.removesuffix('s')} with the id {id!r}.")
        return record
