"""Applies the Alembic migrations, one process at a time."""

from importlib import import_module
from pathlib import Path

from alembic import command
from alembic.config import Config
from sqlalchemy import Connection, Engine, MetaData, func, select

from ontonet_service.database.records import Base

PACKAGE = Path(__file__).parents[1]
# The wheel carries the checkout's top-level folder inside the package.
MIGRATIONS = (PACKAGE if (PACKAGE / "migrations").is_dir() else PACKAGE.parents[1]) / "migrations"
MIGRATION_LOCK = int.from_bytes(b"ontonet")  # names Postgres's advisory lock


def migrate(engine: Engine) -> None:
    with engine.begin() as connection:
        if engine.dialect.name == "sqlite":
            connection.exec_driver_sql("BEGIN IMMEDIATE")
        else:
            connection.execute(select(func.pg_advisory_xact_lock(MIGRATION_LOCK)))
        command.upgrade(alembic_config(connection), "head")


def alembic_config(connection: Connection) -> Config:
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
    return config


def declared_tables() -> MetaData:
    """The tables of every feature."""
    for path in PACKAGE.glob("*/records.py"):
        import_module(f"{PACKAGE.name}.{path.parent.name}.records")
    return Base.metadata
