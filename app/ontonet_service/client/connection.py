"""Requests and event streams that outlast a server's restart, and never do a thing twice."""

import math
import random
import time
from collections.abc import Generator
from typing import Any

import httpx2
from pydantic_core import to_json

from ontonet_service.client.errors import ClientError, Refused, Unreachable

CONNECT_SECONDS = 5.0
SILENCE_SECONDS = 45.0  # an event stream that has missed three of the server's pings is dead
FIRST_CONTACT_SECONDS = 1.0  # an address that has never answered is likelier wrong than restarting
FIRST_PAUSE, LONGEST_PAUSE = 0.05, 3.0
BUSY = 429  # the request was turned away untouched
PASSING = (BUSY, 502, 503, 504)
NEVER_SENT = (httpx2.ConnectError, httpx2.ConnectTimeout, httpx2.PoolTimeout)


class Connection:
    def __init__(self, url: str, key: str | None, timeout: float, patience: float, **http: Any) -> None:
        address = _address(url)
        self.url = str(address.copy_with(userinfo=b"")).rstrip("/")
        self._timeout, self._patience, self._has_answered = timeout, patience, False
        http.setdefault("trust_env", address.host not in ("localhost", "127.0.0.1", "::1"))  # no proxy
        self._http = httpx2.Client(base_url=f"{str(address).rstrip('/')}/api/v1", **http)
        if key := (key or "").strip():
            if not (key.isascii() and key.isprintable()):
                raise ClientError("The key has characters that no key has.")
            self._http.headers["Authorization"] = f"Bearer {key}"

    def close(self) -> None:
        self._http.close()

    def send(
        self,
        method: str,
        path: str,
        body: object = None,
        *,
        repeatable: bool = True,
        deadline: float = math.inf,
        **request: Any,
    ) -> httpx2.Response:
        """A request that is not `repeatable` is sent again only if it cannot have had an effect."""
        if body is not None:
            request["content"] = to_json(body, inf_nan_mode="strings", fallback=lambda array: array.tolist())
            request["headers"] = {"Content-Type": "application/json", **request.get("headers", {})}
        outage = None
        while True:
            seconds = min(self._timeout, max(deadline - time.monotonic(), FIRST_CONTACT_SECONDS))
            try:
                return self._accepted(self._http.request(method, path, timeout=_timeout(seconds), **request))
            except (httpx2.TransportError, _Passing) as fault:
                outage = outage or self._outage(deadline)
                if not ((repeatable or _had_no_effect(fault)) and outage.sit_out(fault)):
                    raise self._error(fault) from None

    def events(self, path: str) -> Generator[httpx2.ServerSentEvent, None, None]:
        """Each event once and in order, until the server says that there will be no more."""
        last_id, outage = "0", None
        while True:
            try:
                with self._http.sse(
                    path, headers={"Last-Event-ID": last_id}, timeout=_timeout(SILENCE_SECONDS)
                ) as stream:
                    if self._accepted(stream.response).status_code == httpx2.codes.NO_CONTENT:
                        return
                    seen, outage = last_id, None
                    for event in stream:
                        last_id = event.id
                        yield event
                if seen == last_id:  # whatever closes streams early must not make this loop spin
                    time.sleep(FIRST_CONTACT_SECONDS)
            except (httpx2.TransportError, _Passing) as fault:
                outage = outage or self._outage()
                if isinstance(fault, httpx2.SSEError) or not outage.sit_out(fault):
                    raise self._error(fault) from None

    def _accepted(self, reply: httpx2.Response) -> httpx2.Response:
        self._has_answered = True
        if reply.is_success:
            return reply
        reply.read()
        raise _Passing(reply) if reply.status_code in PASSING else self._refusal(reply)

    def _outage(self, deadline: float = math.inf) -> "_Outage":
        patience = self._patience if self._has_answered else min(self._patience, FIRST_CONTACT_SECONDS)
        return _Outage(min(time.monotonic() + patience, deadline))

    def _error(self, fault: Exception) -> ClientError:
        if isinstance(fault, _Passing):
            return self._refusal(fault.reply)
        return Unreachable(f"The server at {self.url} does not answer: {str(fault).rstrip('.')}.")

    def _refusal(self, reply: httpx2.Response) -> Refused:
        if reply.headers.get("Content-Type") == "application/problem+json":
            message = reply.json()["detail"]
        else:  # a proxy's page, or another service's
            message = f"{self.url} answered {reply.status_code} {reply.reason_phrase}."
        return Refused(message, reply.status_code, reply.headers.get("X-Request-ID"))


class _Passing(Exception):
    """A refusal that may not last."""

    def __init__(self, reply: httpx2.Response) -> None:
        self.reply = reply


class _Outage:
    def __init__(self, deadline: float) -> None:
        self._deadline, self._pause = deadline, FIRST_PAUSE

    def sit_out(self, fault: Exception) -> bool:
        """Pauses before another try, or says that there is no time for one."""
        asked = fault.reply.headers.get("Retry-After", "") if isinstance(fault, _Passing) else ""
        pause = int(asked) if asked.isdecimal() else self._pause * random.uniform(0.5, 1)
        self._pause = min(2 * self._pause, LONGEST_PAUSE)
        if time.monotonic() + pause > self._deadline:
            return False
        time.sleep(pause)
        return True


def _had_no_effect(fault: Exception) -> bool:
    return fault.reply.status_code == BUSY if isinstance(fault, _Passing) else isinstance(fault, NEVER_SENT)


def _timeout(seconds: float) -> httpx2.Timeout:
    return httpx2.Timeout(seconds, connect=min(seconds, CONNECT_SECONDS))


def _address(url: str) -> httpx2.URL:
    try:
        address = httpx2.URL(url)
        if address.scheme in ("http", "https") and address.host:
            return address
    except httpx2.InvalidURL:
        pass
    raise ClientError("The server's URL must look like http://HOST:PORT or https://HOST.")
