"""Runs on the connection, and inside the transaction, that `ontonet_service.database.migration` opens."""

from alembic import context
from sqlalchemy import TypeDecorator

from ontonet_service.database.migration import declared_tables

tables = declared_tables()


def is_ours(name, kind, _parents):
    """The job engine keeps its own tables in the same database, and migrates them itself."""
    return kind != "table" or name in tables.tables


def render_plain_type(kind, item, _context):
    """A migration names only SQLAlchemy's types, so that it outlives changes to ours."""
    return f"sa.{item.impl_instance!r}" if kind == "type" and isinstance(item, TypeDecorator) else False


context.configure(
    connection=context.config.attributes["connection"],
    target_metadata=tables,
    include_name=is_ours,
    render_item=render_plain_type,
    render_as_batch=True,
    transactional_ddl=True,
)
with context.begin_transaction():
    context.run_migrations()
