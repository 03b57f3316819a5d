from fastapi import APIRouter
from fastapi.responses import PlainTextResponse
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest
from sqlalchemy import select

from ontonet_service.errors import Unavailable
from ontonet_service.service import CurrentService

router = APIRouter(tags=["monitoring"])


@router.get("/healthz")
def check_health(service: CurrentService) -> dict[str, str]:
    """200 when the service is ready, and 503 if its database does not answer or its own slots have failed."""
    if service.worker and service.worker.leaving.is_set():
        raise Unavailable("This server takes no more jobs. Its log has the cause; restart it.")
    with service.database.transaction() as session:
        session.execute(select(1))
    return {"status": "ready"}


@router.get("/metrics", response_class=PlainTextResponse)
def get_metrics(service: CurrentService) -> PlainTextResponse:
    """Requests, jobs and workers, in Prometheus's text format."""
    return PlainTextResponse(generate_latest(service.metrics), media_type=CONTENT_TYPE_PLAIN_0_0_4)
