"""Keeps the database off the prediction path without ever serving a deleted model or a revoked key.

A server trusts what it has read for one short term. Whoever changes such a fact waits out the term before
reporting success, so by then every server, on every machine, has noticed.
"""

import asyncio
import time
from collections.abc import Callable
from typing import Generic, TypeVar

from anyio import to_thread

TERM = 0.1  # seconds

Fact = TypeVar("Fact")


class Leases(Generic[Fact]):
    def __init__(self, read: Callable[[str], Fact]) -> None:
        self._read = read
        self._readings: dict[str, asyncio.Task[Fact]] = {}
        self._term_ends = 0.0

    async def get(self, key: str) -> Fact:
        if (now := time.monotonic()) > self._term_ends:
            self._readings, self._term_ends = {}, now + TERM
        reading = self._readings.get(key)
        if reading is None:
            reading = self._readings[key] = asyncio.create_task(to_thread.run_sync(self._read, key))
        # Requests share one reading, which a caller who hangs up must not cancel.
        return reading.result() if reading.done() else await asyncio.shield(reading)


def outlast_leases() -> None:
    """Call after committing a change that servers may have leased."""
    time.sleep(TERM)
