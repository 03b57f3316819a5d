"""Turns every error into an `application/problem+json` reply (RFC 9457)."""

import errno
import logging
import sqlite3
from collections.abc import Mapping, Sequence
from http import HTTPStatus
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel, Field, ValidationError
from sqlalchemy.exc import IntegrityError, OperationalError
from sqlalchemy.exc import TimeoutError as PoolTimeoutError
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from ontonet.errors import InputError
from ontonet.tables.reading import LimitError
from ontonet_service.errors import Refusal

MEDIA_TYPE = "application/problem+json"
MAX_FAULTS_SHOWN = 10
POSTGRES_DISK_FULL = "53100"
HEADERS_BY_STATUS = {
    401: {"WWW-Authenticate": "Bearer"},
    429: {"Retry-After": "10"},
    503: {"Retry-After": "1"},
}

log = logging.getLogger(__name__)


class Fault(BaseModel):
    field: str
    message: str


class Problem(BaseModel):
    type: str = "about:blank"
    title: str
    status: int
    detail: str = Field(description="The cause, with the field, column or row at fault.")
    errors: list[Fault] = Field([], description="One entry for each invalid field of the request.")
    error: str | None = Field(None, description="`detail` again, for clients of the Open Inference Protocol.")


def problem_reply(error: Exception, path: str) -> Response:
    if isinstance(error, HTTPException) and error.status_code < 400:
        return Response(status_code=error.status_code, headers=error.headers)
    faults = _faults(error)
    status, detail = _diagnose(error, faults)
    if status >= 500:
        log.error("request failed", exc_info=error)
    problem = Problem(
        title=HTTPStatus(status).phrase, status=status, detail=_printable(detail), errors=faults
    )
    if path.startswith("/v2"):
        problem.error = problem.detail
    headers = getattr(error, "headers", None) or HEADERS_BY_STATUS.get(status)
    return Response(problem.model_dump_json(exclude_none=True), status, headers, MEDIA_TYPE)


def _diagnose(error: Exception, faults: Sequence[Fault]) -> tuple[int, str]:
    if is_disk_full(error):
        return 507, "The disk is full, so nothing was stored. Free some space and try again."
    match error:
        case Refusal():
            return error.status, str(error)
        case LimitError():
            return 413, str(error)
        case InputError():
            return 422, str(error)
        case RequestValidationError():
            return 422, "; ".join(f"{fault.field}: {fault.message}" for fault in faults)
        case HTTPException():
            return error.status_code, str(error.detail)
        case ClientDisconnect():
            return 400, "The caller hung up before the whole body had arrived."
        case IntegrityError():
            return 409, "Another request changed the same thing at the same moment. Try again."
        case OperationalError() | PoolTimeoutError():
            return 503, "The database is not answering. Try again shortly."
    return 500, "The service failed. Its log has the cause, under this reply's X-Request-ID."


def is_disk_full(error: BaseException | None) -> bool:
    """Whether the error, or one that caused it, comes from a disk with no room left."""
    return error is not None and (
        getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT)
        or getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_FULL
        or getattr(error, "sqlstate", None) == POSTGRES_DISK_FULL
        or is_disk_full(error.__cause__)
    )


def invalid_body(error: ValidationError) -> RequestValidationError:
    """For a route that validates its body itself."""
    return RequestValidationError([{**entry, "loc": ("body", *entry["loc"])} for entry in error.errors()])


def answer_with_problems(app: FastAPI) -> None:
    """Replaces FastAPI's own replies. Every other error reaches the outermost middleware."""

    async def handle(request: Request, error: Exception) -> Response:
        return problem_reply(error, request.scope["path"])

    app.add_exception_handler(RequestValidationError, handle)
    app.add_exception_handler(HTTPException, handle)


def _faults(error: Exception) -> list[Fault]:
    entries = error.errors() if isinstance(error, RequestValidationError) else []
    return [_fault(entry) for entry in entries[:MAX_FAULTS_SHOWN]]


def _fault(entry: Mapping[str, Any]) -> Fault:
    source, *path = entry["loc"]
    if entry["type"] == "json_invalid":
        return Fault(field=source, message=f"Invalid JSON: {entry['ctx']['error']}")
    if not path and isinstance(entry.get("input"), bytes):
        return Fault(field=source, message="Send JSON, with the header Content-Type: application/json.")
    field = ".".join(map(str, path)) or source
    return Fault(field=_printable(field), message=_printable(entry["msg"].removeprefix("Value error, ")))


def _printable(text: str) -> str:
    """A message may quote a caller's lone surrogate, which has no UTF-8 form."""
    return text.encode(errors="backslashreplace").decode()
