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
from ontonet_service.errors import Refusal

MEDIA_TYPE = "application/problem+json"
MAX_FAULTS_SHOWN = 10
POSTGRES_DISK_FULL = "53100"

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


def problem(
    status: int, detail: str, faults: Sequence[Fault] = (), headers: Mapping[str, str] | None = None
) -> Response:
    body = Problem(
        title=HTTPStatus(status).phrase, status=status, detail=_printable(detail), errors=list(faults)
    )
    return Response(body.model_dump_json(), status, headers, MEDIA_TYPE)


def problem_for(error: Exception) -> Response:
    match error:
        case Refusal(status=401):
            return problem(401, str(error), headers={"WWW-Authenticate": "Bearer"})
        case Refusal():
            return problem(error.status, str(error))
        case InputError():
            return problem(422, str(error))
        case RequestValidationError():
            faults = [_fault(entry) for entry in error.errors()[:MAX_FAULTS_SHOWN]]
            return problem(422, "; ".join(f"{fault.field}: {fault.message}" for fault in faults), faults)
        case HTTPException() if not is_disk_full(error):
            return problem(error.status_code, str(error.detail), headers=error.headers)
        case ClientDisconnect():
            return problem(400, "The caller hung up before the whole body had arrived.")
        case IntegrityError():
            return problem(409, "Another request changed the same thing at the same moment. Try again.")
    log.error("request failed", exc_info=error)
    if is_disk_full(error):
        return problem(507, "The disk is full, so nothing was stored. Free some space and try again.")
    if isinstance(error, OperationalError | PoolTimeoutError):
        return problem(503, "The database is not answering. Try again shortly.", headers={"Retry-After": "1"})
    return problem(500, "The service failed. Its log has the cause, under this reply's X-Request-ID.")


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

    async def handle(_: Request, error: Exception) -> Response:
        return problem_for(error)

    app.add_exception_handler(RequestValidationError, handle)
    app.add_exception_handler(HTTPException, handle)


def _fault(entry: Mapping[str, Any]) -> Fault:
    source, *path = entry["loc"]
    if entry["type"] == "json_invalid":
        return Fault(field=source, message=f"Invalid JSON: {entry['ctx']['error']}")
    field = ".".join(map(str, path)) or source
    return Fault(field=_printable(field), message=_printable(entry["msg"].removeprefix("Value error, ")))


def _printable(text: str) -> str:
    """A message may quote a caller's lone surrogate, which has no UTF-8 form."""
    return text.encode(errors="backslashreplace").decode()
