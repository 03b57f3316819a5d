"""What the model page asks of the API, beyond what other clients do."""

from typing import Any

from fastapi import APIRouter, Response
from pydantic import BaseModel, ConfigDict, Field

from ontonet.explain.plane import borders
from ontonet_service.models.dependencies import AddressedModel
from ontonet_service.models.schemas import Cell, ModelDetail
from ontonet_service.service import CurrentService
from ontonet_service.web.overview import overview
from ontonet_service.web.report import report_html

router = APIRouter(prefix="/models/{id}", tags=["explanations"])


class Plane(BaseModel):
    model_config = ConfigDict(
        extra="forbid", json_schema_extra={"examples": [{"x": "petal_length", "y": "petal_width"}]}
    )

    x: str
    y: str
    at: dict[str, Cell] = Field({}, description="The other columns' values, where not the typical ones.")


@router.post("/borders")
async def map_borders(served: AddressedModel, plane: Plane, service: CurrentService) -> dict[str, Any]:
    """Predictions over a grid of two columns, a row for each value of `y`."""
    return await service.compute(lambda: borders(served.model, plane.x, plane.y, plane.at))


@router.get("/overview")
async def get_overview(served: AddressedModel, service: CurrentService) -> ModelDetail:
    """The model with its main nodes described, and each column's range, typical value and importance."""
    return await service.compute(lambda: ModelDetail.of(served.record, **overview(served.model)))


@router.get("/report", response_class=Response, responses={200: {"content": {"text/html": {}}}})
async def download_report(served: AddressedModel, service: CurrentService) -> Response:
    """The model page as one HTML file that needs no server."""
    page = await service.compute(lambda: report_html(served.model))
    disposition = f'attachment; filename="model_{served.record.id}.html"'
    return Response(page, media_type="text/html", headers={"Content-Disposition": disposition})
