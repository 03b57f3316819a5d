from typing import Annotated

from fastapi import APIRouter, Path, Query

from ontonet_service.database.leases import outlast_leases
from ontonet_service.database.paging import Page, PageRequest
from ontonet_service.names import queries
from ontonet_service.names.records import NameRecord
from ontonet_service.names.schemas import Name, Promotion, Rollback
from ontonet_service.service import CurrentService

router = APIRouter(prefix="/names", tags=["names"])

NameInPath = Annotated[
    str,
    Path(pattern=r"^[A-Za-z0-9][A-Za-z0-9_.-]{0,99}$", openapi_examples={"a name": {"value": "production"}}),
]


@router.put("/{name}")
def promote_model(name: NameInPath, promotion: Promotion, service: CurrentService) -> Name:
    """Put a model in service under a name, as its next version. The name then works as a model's id."""
    with service.database.transaction() as session:
        model = queries.resolve(session, promotion.model_id)
        reply = Name.model_validate(queries.promote(session, name, model.id))
    outlast_leases()
    return reply


@router.get("")
def list_names(page: Annotated[PageRequest, Query()], service: CurrentService) -> Page[Name]:
    with service.database.transaction() as session:
        return page.fetch(session, NameRecord, Name.model_validate)


@router.get("/{name}")
def get_name(name: NameInPath, service: CurrentService) -> Name:
    with service.database.transaction() as session:
        return Name.model_validate(queries.find_name(session, name))


@router.post("/{name}/rollback")
def roll_back(name: NameInPath, service: CurrentService, rollback: Rollback | None = None) -> Name:
    """Put another of the name's versions back in service."""
    with service.database.transaction() as session:
        reply = Name.model_validate(queries.roll_back(session, name, rollback.version if rollback else None))
    outlast_leases()
    return reply


@router.delete("/{name}", status_code=204)
def delete_name(name: NameInPath, service: CurrentService) -> None:
    """Forget the name and its versions. Its models stay."""
    with service.database.transaction() as session:
        session.delete(queries.find_name(session, name))
    outlast_leases()
