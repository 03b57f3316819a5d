"""The running service, as its routes see it."""

import os
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Annotated, TypeVar

from anyio import CapacityLimiter, to_thread
from fastapi import Depends, Request
from prometheus_client import CollectorRegistry

from ontonet_service.database import Database
from ontonet_service.database.leases import Leases
from ontonet_service.jobs.queue import RunQueue
from ontonet_service.models.serving import ServedModel, find_model
from ontonet_service.settings import Settings
from ontonet_service.worker.worker import Worker

Result = TypeVar("Result")


@dataclass(frozen=True)
class Service:
    settings: Settings
    database: Database
    queue: RunQueue
    worker: Worker | None  # of a server with slots of its own
    metrics: CollectorRegistry = field(default_factory=CollectorRegistry)
    _cores: CapacityLimiter = field(default_factory=lambda: CapacityLimiter(max(2, os.cpu_count() or 1)))

    @cached_property
    def models(self) -> Leases[ServedModel]:
        """Models by address, for predicting."""
        return Leases(partial(find_model, self.database))

    async def compute(self, work: Callable[[], Result]) -> Result:
        """Heavy work takes turns, so that it neither piles up in memory nor takes quick requests' threads."""
        return await to_thread.run_sync(work, limiter=self._cores)


async def current_service(request: Request) -> Service:
    service: Service = request.app.state.service
    return service


CurrentService = Annotated[Service, Depends(current_service)]
