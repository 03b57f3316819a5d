"""Listings, newest first. A cursor is the last id seen, so every page costs one index search."""

from collections.abc import Callable
from typing import Generic, TypeVar

from pydantic import BaseModel, Field
from sqlalchemy import select
from sqlalchemy.orm import Session
from sqlalchemy.sql import ColumnElement

from ontonet_service.database.records import Entity

Item = TypeVar("Item")
Record = TypeVar("Record", bound=Entity)


class Page(BaseModel, Generic[Item]):
    items: list[Item]
    next_cursor: str | None = Field(description="Send it as `cursor` for the next page; null on the last.")


class PageRequest(BaseModel):
    limit: int = Field(50, ge=1, le=1000)
    cursor: str | None = None

    def fetch(
        self,
        session: Session,
        table: type[Record],
        present: Callable[[Record], Item],
        *conditions: ColumnElement[bool],
    ) -> Page[Item]:
        query = select(table).where(*conditions).order_by(table.id.desc()).limit(self.limit + 1)
        if self.cursor:
            query = query.where(table.id < self.cursor)
        records = session.scalars(query).all()
        shown = records[: self.limit]
        return Page(
            items=[present(record) for record in shown],
            next_cursor=shown[-1].id if len(records) > self.limit else None,
        )
