"""Assembles the features into one ASGI application."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing

from fastapi import APIRouter, FastAPI
from fastapi_offline import FastAPIOffline

from ontonet_service.access import routes as access
from ontonet_service.access.guard import Guard, prepare_keys
from ontonet_service.database import Database
from ontonet_service.functions import routes as functions
from ontonet_service.http.body_limits import BodyLimits
from ontonet_service.http.openapi import PROBLEM_RESPONSES, complete_openapi
from ontonet_service.http.problems import answer_with_problems
from ontonet_service.monitoring import routes as monitoring
from ontonet_service.monitoring.requests import RequestMonitor
from ontonet_service.names import routes as names
from ontonet_service.service import Service
from ontonet_service.settings import Settings

API_ROUTERS: list[APIRouter] = [names.router, functions.router, access.router]


def create_app(settings: Settings) -> FastAPI:
    """Opens the database at once, so that a service that cannot start says why before it listens."""
    service = Service(settings, Database.open(settings.database_url))
    try:
        prepare_keys(settings, service.database)
    except Exception:
        service.database.close()
        raise

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        with closing(service.database):
            yield

    app = FastAPIOffline(
        title="Ontonet",
        version="1",
        summary="Grow small, accurate, readable neural networks from tables.",
        lifespan=lifespan,
        responses=PROBLEM_RESPONSES,
        generate_unique_id_function=lambda route: route.name,
        redoc_url=None,
        static_url="/static/docs",
        swagger_ui_parameters={"tryItOutEnabled": True, "validatorUrl": None},
    )
    app.state.service = service
    for router in API_ROUTERS:
        app.include_router(router, prefix="/api/v1")
    app.include_router(monitoring.router)
    complete_openapi(app)
    answer_with_problems(app)

    # A request meets the last of these first.
    app.add_middleware(BodyLimits, settings)
    app.add_middleware(Guard, settings, service.database)
    app.add_middleware(RequestMonitor, service.metrics)
    return app
