"""The running service, as its routes see it."""

from dataclasses import dataclass
from typing import Annotated

from fastapi import Depends, Request

from ontonet_service.database import Database
from ontonet_service.settings import Settings


@dataclass(frozen=True)
class Service:
    settings: Settings
    database: Database


async def current_service(request: Request) -> Service:
    service: Service = request.app.state.service
    return service


CurrentService = Annotated[Service, Depends(current_service)]
