from fastapi import APIRouter
from pydantic import BaseModel, ConfigDict, Field

from ontonet.transfer import transfer_functions
from ontonet_service.database.paging import Page

router = APIRouter(prefix="/functions", tags=["functions"])


class Function(BaseModel):
    model_config = ConfigDict(from_attributes=True)

    name: str
    family: str
    formula: str
    parameter_count: str = Field(description="Of a node with N inputs.")
    local: bool = Field(description="Whether it can fall to 0 in every direction.")
    equation: int | None = Field(description="Its number in Duch and Jankowski (2001).")


@router.get("")
async def list_functions() -> Page[Function]:
    """Every named transfer function. A job's `pool` takes these names and families."""
    return Page(
        items=[Function.model_validate(entry) for entry in transfer_functions().values()], next_cursor=None
    )
