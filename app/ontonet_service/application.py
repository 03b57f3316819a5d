"""Assembles the features into one ASGI application."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing, nullcontext

from fastapi import FastAPI
from fastapi_offline import FastAPIOffline

from ontonet_service.access import routes as access
from ontonet_service.access.guard import Guard, prepare_keys
from ontonet_service.database import Database
from ontonet_service.datasets import routes as datasets
from ontonet_service.functions import routes as functions
from ontonet_service.functions import surfaces
from ontonet_service.http.body_limits import BodyLimits
from ontonet_service.http.openapi import PROBLEM_RESPONSES, complete_openapi
from ontonet_service.http.problems import answer_with_problems
from ontonet_service.inference import routes as inference
from ontonet_service.inference.schemas import InferenceRequest
from ontonet_service.jobs import routes as jobs
from ontonet_service.jobs.metrics import JobCollector
from ontonet_service.jobs.queue import RunQueue
from ontonet_service.models import explaining, predicting
from ontonet_service.models import routes as models
from ontonet_service.models.express import ExpressPredictions
from ontonet_service.models.schemas import Rows
from ontonet_service.monitoring import routes as monitoring
from ontonet_service.monitoring.requests import RequestMonitor
from ontonet_service.names import routes as names
from ontonet_service.service import Service
from ontonet_service.settings import Settings
from ontonet_service.web import model_routes
from ontonet_service.web.routes import add_web_app
from ontonet_service.worker import routes as workers
from ontonet_service.worker.worker import Worker

# In the order of the docs page, which is the order of use.
API_FEATURES = (
    datasets,
    jobs,
    predicting,
    models,
    explaining,
    model_routes,
    names,
    functions,
    surfaces,
    workers,
    access,
)

INTRODUCTION = """
To try it, send the example of **POST /api/v1/jobs**, which trains on the bundled dataset `iris`.
Once that job has succeeded, send the example of **POST /api/v1/models/{id}/predict**.
"""


def create_app(settings: Settings) -> FastAPI:
    """Opens the database at once, so that a service that cannot start says why before it listens."""
    database = Database.open(settings.database_url)
    try:
        prepare_keys(settings, database)
        service = Service(
            settings, database, RunQueue(database), Worker(settings) if settings.slots else None
        )
    except Exception:
        database.close()
        raise
    service.metrics.register(JobCollector(database))

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        with closing(database), service.worker.working() if service.worker else nullcontext():
            yield

    app = FastAPIOffline(
        title="Ontonet",
        version="1",
        summary="Grow small, accurate, readable neural networks from tables.",
        description=INTRODUCTION,
        lifespan=lifespan,
        responses=PROBLEM_RESPONSES,
        generate_unique_id_function=lambda route: route.name,
        telemetry={"tracing": False, "metrics": False, "logs": False},  # `monitoring` does this job
        redoc_url=None,
        static_url="/static/docs",
        swagger_ui_parameters={"tryItOutEnabled": True, "validatorUrl": None},
    )
    app.state.service = service
    for feature in API_FEATURES:
        app.include_router(feature.router, prefix="/api/v1")
    app.include_router(inference.router)
    app.include_router(monitoring.router)
    add_web_app(app)
    complete_openapi(app, Rows, InferenceRequest)
    answer_with_problems(app)

    # A request meets the last of these first.
    app.add_middleware(ExpressPredictions, service)
    app.add_middleware(BodyLimits, settings)
    app.add_middleware(Guard, settings, database)
    app.add_middleware(RequestMonitor, service.metrics)
    return app
