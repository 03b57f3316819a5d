"""Assembles the features into one ASGI application."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from fastapi import APIRouter, FastAPI
from fastapi_offline import FastAPIOffline

from ontonet_service.database import Database
from ontonet_service.http.problems import PROBLEM_RESPONSES, answer_with_problems
from ontonet_service.service import Service
from ontonet_service.settings import Settings

API_ROUTERS: list[APIRouter] = []


def create_app(settings: Settings) -> FastAPI:
    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        database = Database.open(settings.database_url)
        app.state.service = Service(settings, database)
        try:
            yield
        finally:
            database.close()

    app = FastAPIOffline(title="Ontonet", lifespan=lifespan, redoc_url=None, responses=PROBLEM_RESPONSES)
    answer_with_problems(app)
    for router in API_ROUTERS:
        app.include_router(router, prefix="/api/v1")
    return app
