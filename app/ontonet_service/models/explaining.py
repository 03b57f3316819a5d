"""The routes that say what a model has learned."""

from typing import Annotated, Any

from fastapi import APIRouter, Depends, Query

from ontonet import explain
from ontonet.tables import Table
from ontonet_service.datasets.store import load_table
from ontonet_service.models.dependencies import AddressedModel
from ontonet_service.models.schemas import RowsToExplain
from ontonet_service.service import CurrentService

router = APIRouter(prefix="/models/{id}", tags=["explanations"])


def measuring_table(
    service: CurrentService,
    dataset_id: Annotated[
        str | None,
        Query(description="Measure on this dataset, and not on what the model kept from training."),
    ] = None,
) -> Table | None:
    if dataset_id is None:
        return None
    with service.database.transaction() as session:
        return load_table(session, dataset_id)


MeasuringTable = Annotated[Table | None, Depends(measuring_table)]


@router.get("/description")
async def describe_model(
    served: AddressedModel, table: MeasuringTable, service: CurrentService
) -> dict[str, Any]:
    """Each node as a rule, a direction or a prototype, most important first."""
    return await service.compute(lambda: explain.description(served.model, table))


@router.get("/importances")
async def get_importances(
    served: AddressedModel, table: MeasuringTable, service: CurrentService
) -> dict[str, Any]:
    """The importance of each column and each node."""
    return await service.compute(lambda: explain.importances(served.model, table))


@router.get("/partial-dependence")
async def get_partial_dependence(
    served: AddressedModel,
    column: Annotated[str, Query(openapi_examples={"a column of iris": {"value": "petal_width"}})],
    table: MeasuringTable,
    service: CurrentService,
) -> dict[str, Any]:
    """The mean prediction as one column's value is varied."""
    return await service.compute(lambda: explain.partial_dependence(served.model, column, table))


@router.post("/explain")
async def explain_rows(
    served: AddressedModel, body: RowsToExplain, service: CurrentService
) -> dict[str, Any]:
    """What each node and each column adds to each row's prediction."""
    return await service.compute(lambda: explain.contributions(served.model, body.rows))
