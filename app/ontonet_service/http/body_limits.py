"""Refuses a body that is too large or too deeply nested, before anything parses it."""

from collections.abc import Callable
from typing import TypeVar

import numpy as np
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from ontonet_service.settings import Settings

Endpoint = TypeVar("Endpoint", bound=Callable[..., object])

_NOT_STRUCTURE = bytes(set(range(256)) - set(b'[]{}"'))
_DEPTH_STEPS = np.array([(byte in b"[{") - (byte in b"]}") for byte in range(256)], np.int8)
_table_endpoints: set[object] = set()


def takes_table(endpoint: Endpoint) -> Endpoint:
    """Marks an endpoint that streams an uploaded table to disk, and so gets the larger limit."""
    _table_endpoints.add(endpoint)
    return endpoint


class BodyLimits:
    """Raises HTTPException, the only error that FastAPI lets through while it reads a body."""

    def __init__(self, app: ASGIApp, settings: Settings) -> None:
        self._app = app
        self._settings = settings

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        headers = dict(scope.get("headers", ()))
        content_type = headers.get(b"content-type", b"").decode("latin-1").lower()
        is_form = is_multipart(content_type)
        is_json = not is_form and "json" in content_type
        received = 0
        json_parts: list[bytes] = []

        async def receive_within_limits() -> Message:
            nonlocal received
            is_table = is_form and scope.get("endpoint") in _table_endpoints  # routing is done by now
            self._check_size(int(headers.get(b"content-length", 0)), is_table)
            message = await receive()
            part = message.get("body", b"")
            received += len(part)
            self._check_size(received, is_table)
            if is_json:
                json_parts.append(part)
                if not message.get("more_body"):
                    check_depth(b"".join(json_parts), self._settings)
                    json_parts.clear()
            return message

        await self._app(scope, receive_within_limits, send)

    def _check_size(self, size: int, is_table: bool) -> None:
        setting = "max_upload_bytes" if is_table else "max_json_bytes"
        limit = getattr(self._settings, setting)
        if size > limit:
            raise HTTPException(
                413, f"The body is over the limit of {limit:,} bytes (ONTONET_{setting.upper()})."
            )


def is_multipart(content_type: str) -> bool:
    return content_type.lower().startswith("multipart/form-data")


def check_depth(json: bytes, settings: Settings) -> None:
    limit = settings.max_json_depth
    if json.count(b"[") + json.count(b"{") > limit and _depth(json) > limit:
        raise HTTPException(
            413, f"The JSON is nested over the limit of {limit} levels (ONTONET_MAX_JSON_DEPTH)."
        )


def _depth(json: bytes) -> int:
    unescaped = json.replace(b"\\\\", b"").replace(b'\\"', b"")
    marks = np.frombuffer(unescaped.translate(None, _NOT_STRUCTURE), np.uint8)
    in_string = np.logical_xor.accumulate(marks == ord('"'))
    return int(_DEPTH_STEPS[marks[~in_string]].cumsum(dtype=np.int32).max(initial=0))
