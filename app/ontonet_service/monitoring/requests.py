"""The outermost middleware: gives each request an id, an answer whatever happens, a log line and a count."""

import logging
import os
import re
import time
from functools import cache

from prometheus_client import CollectorRegistry, Histogram
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from ontonet_service.http.problems import problem_reply
from ontonet_service.logs import bound_fields

CALLERS_REQUEST_ID = re.compile(rb"[\w.-]{1,64}")
# Replies carry users' text, which a browser must neither run as a page nor show inside another site's.
BROWSER_HEADERS = ((b"x-content-type-options", b"nosniff"), (b"x-frame-options", b"DENY"))
BUCKETS = (0.001, 0.005, 0.025, 0.1, 0.5, 2.5, 10, 60)  # seconds

log = logging.getLogger("ontonet_service.requests")


class RequestMonitor:
    def __init__(self, app: ASGIApp, registry: CollectorRegistry) -> None:
        self._app = app
        histogram = Histogram(
            "ontonet_http_request_seconds",
            "Time to answer a request.",
            ["operation", "status"],
            buckets=BUCKETS,
            registry=registry,
        )
        self._durations = cache(histogram.labels)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        started = time.perf_counter()
        request_id = _request_id(scope)
        status = 0

        async def send_with_id(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                message["headers"] = [*message["headers"], (b"x-request-id", request_id), *BROWSER_HEADERS]
            await send(message)

        fields = {"request_id": request_id.decode(), "method": scope["method"], "path": scope["path"]}
        context = bound_fields.set(fields)
        try:
            await self._app(scope, receive, send_with_id)
        except Exception as error:
            if status:
                raise  # too late for a reply: the server cuts the connection, and the caller notices
            await problem_reply(error, scope["path"])(scope, receive, send_with_id)
        finally:
            seconds = time.perf_counter() - started
            self._durations(getattr(scope.get("endpoint"), "__name__", "none"), status).observe(seconds)
            key_name = getattr(scope.get("user"), "key", None)
            log.info(
                "request", extra={"status": status, "ms": round(seconds * 1000, 1), "key_name": key_name}
            )
            bound_fields.reset(context)


def _request_id(scope: Scope) -> bytes:
    """A proxy's id is kept, so that its log and ours can be joined."""
    given: bytes = dict(scope["headers"]).get(b"x-request-id", b"")
    return given if CALLERS_REQUEST_ID.fullmatch(given) else os.urandom(8).hex().encode()
