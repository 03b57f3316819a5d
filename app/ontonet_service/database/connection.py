"""Engines and transactions, set up so that the same code runs on SQLite and Postgres."""

import sqlite3
import time
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Self

from pydantic_core import to_json
from sqlalchemy import URL, Engine, create_engine, event, make_url
from sqlalchemy.exc import ArgumentError, DatabaseError
from sqlalchemy.orm import Session, sessionmaker

from ontonet.errors import InputError

SQLITE_LOCK_WAIT = 60  # seconds; outlasts the write of the largest upload
# With these, a Postgres machine that loses power is given up in half a minute, not in hours.
POSTGRES_TIMEOUTS = {
    "connect_timeout": 5,
    "keepalives_idle": 10,
    "keepalives_interval": 5,
    "keepalives_count": 3,
    "tcp_user_timeout": 30_000,
}


class Database:
    def __init__(self, url: str) -> None:
        self.url = _parse_url(url)
        self.engine = _create_engine(self.url)
        self._sessions = sessionmaker(self.engine, expire_on_commit=False)

    @classmethod
    def open(cls, url: str) -> Self:
        """Connect and bring the schema up to date."""
        from ontonet_service.database.migration import migrate

        database = cls(url)
        try:
            migrate(database.engine)
        except DatabaseError as error:
            database.close()
            cause = str(error.orig).partition("\n")[0]
            raise InputError(f"Cannot open the database {database.url.set(query={})}: {cause}") from error
        return database

    def transaction(self) -> AbstractContextManager[Session]:
        """A session that commits when its block ends, or rolls back on an error."""
        return self._sessions.begin()

    def close(self) -> None:
        self.engine.dispose()


def _parse_url(text: str) -> URL:
    expected = "The database URL must be sqlite:///PATH or postgresql://USER:PASSWORD@HOST/NAME."
    try:
        url = make_url(text)
    except (ArgumentError, ValueError):
        raise InputError(expected) from None
    if url.get_backend_name() in ("postgresql", "postgres"):
        return url.set(drivername="postgresql+psycopg")
    if url.get_backend_name() == "sqlite" and url.database and url.database != ":memory:":
        return url.set(database=str(Path(url.database).expanduser().resolve()))
    raise InputError(expected)


def _create_engine(url: URL) -> Engine:
    is_sqlite = url.get_backend_name() == "sqlite"
    engine = create_engine(
        url,
        connect_args={"timeout": SQLITE_LOCK_WAIT} if is_sqlite else POSTGRES_TIMEOUTS,
        pool_pre_ping=not is_sqlite,  # a restarted Postgres costs no request
        hide_parameters=True,  # users' data stays out of tracebacks
        json_serializer=lambda value: to_json(value, inf_nan_mode="null").decode(),
    )
    if is_sqlite:
        event.listen(engine, "connect", _configure_sqlite)
    return engine


def _configure_sqlite(connection: sqlite3.Connection, _: object) -> None:
    connection.execute("PRAGMA foreign_keys = ON")
    connection.execute("PRAGMA page_size = 16384")  # of a new file; it stores tables a third sooner than 4096
    # Two processes that switch a new file to WAL at once fail at once, ignoring the lock timeout.
    deadline = time.monotonic() + SQLITE_LOCK_WAIT
    while True:
        try:
            connection.execute("PRAGMA journal_mode = WAL")
            return
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                raise
            time.sleep(0.01)
