"""Structured logs: one JSON object a line, carrying the ids of the request or job in hand."""

import logging
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import UTC, datetime
from types import MappingProxyType

from pydantic_core import to_json

CHATTY_LIBRARIES = ("alembic", "dbos", "httpx2", "httpcore2", "numba", "python_multipart", "uvicorn")

bound_fields: ContextVar[Mapping[str, object]] = ContextVar("bound_fields", default=MappingProxyType({}))

_STANDARD_ATTRIBUTES = {*vars(logging.makeLogRecord({})), "message", "asctime", "color_message"}


@contextmanager
def log_context(**fields: object) -> Iterator[None]:
    """Adds the fields to every line logged inside the block."""
    token = bound_fields.set({**bound_fields.get(), **fields})
    try:
        yield
    finally:
        bound_fields.reset(token)


class JsonFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": datetime.fromtimestamp(record.created, UTC),
            "level": record.levelname.lower(),
            "logger": record.name,
            "message": record.getMessage(),
            **bound_fields.get(),
            **{name: getattr(record, name) for name in sorted(vars(record).keys() - _STANDARD_ATTRIBUTES)},
        }
        if record.exc_info:
            line["traceback"] = self.formatException(record.exc_info)
        return to_json(line, fallback=str).decode()


def configure_logging(level: str) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(JsonFormatter())
    logging.basicConfig(level=level.upper(), handlers=[handler], force=True)
    # Never shown, and paid for by every request. These are the switches that the logging HOWTO names.
    logging.logThreads = logging.logProcesses = logging.logMultiprocessing = False
    logging._srcfile = None
    logging.captureWarnings(True)
    for name in CHATTY_LIBRARIES:
        logging.getLogger(name).setLevel(max(logging.WARNING, logging.root.level))
