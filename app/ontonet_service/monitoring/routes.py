from fastapi import APIRouter
from fastapi.responses import PlainTextResponse
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest
from sqlalchemy import select

from ontonet_service.service import CurrentService

router = APIRouter(tags=["monitoring"])


@router.get("/healthz")
def check_health(service: CurrentService) -> dict[str, str]:
    """200 when the service is ready, and 503 while its database does not answer."""
    with service.database.transaction() as session:
        session.execute(select(1))
    return {"status": "ready"}


@router.get("/metrics", response_class=PlainTextResponse)
def get_metrics(service: CurrentService) -> PlainTextResponse:
    """Requests, jobs and workers, in Prometheus's text format."""
    return PlainTextResponse(generate_latest(service.metrics), media_type=CONTENT_TYPE_PLAIN_0_0_4)
