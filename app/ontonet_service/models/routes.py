from typing import Annotated, Any

from fastapi import APIRouter, Query, Request, Response
from sqlalchemy import delete

from ontonet.export import DIALECTS, FORMATS, export
from ontonet.model import Model
from ontonet_service.database.leases import outlast_leases
from ontonet_service.database.paging import Page, PageRequest
from ontonet_service.datasets.store import load_table
from ontonet_service.errors import TooLarge
from ontonet_service.http.body_limits import check_depth
from ontonet_service.http.multipart import FILE_CONTENT, uploaded_file
from ontonet_service.jobs.queries import refuse_if_in_use
from ontonet_service.models.dependencies import AddressedModel
from ontonet_service.models.records import ModelRecord
from ontonet_service.models.schemas import ModelDetail, ModelSummary, Scoring
from ontonet_service.models.store import load_document, store_model
from ontonet_service.names.queries import refuse_if_in_service
from ontonet_service.service import CurrentService, Service

router = APIRouter(prefix="/models", tags=["models"])


@router.get("")
def list_models(page: Annotated[PageRequest, Query()], service: CurrentService) -> Page[ModelSummary]:
    with service.database.transaction() as session:
        return page.fetch(session, ModelRecord, ModelSummary.of)


@router.post("", status_code=201, openapi_extra={"requestBody": {"required": True, "content": FILE_CONTENT}})
async def upload_model(request: Request, response: Response, service: CurrentService) -> ModelDetail:
    """Store a model file, as `model.save` writes it. It is validated as data, and nothing in it is run."""
    async with uploaded_file(request) as file:
        detail = await service.compute(lambda: _store_upload(service, file.path.read_bytes()))
    response.headers["Location"] = f"{request.url.path}/{detail.id}"
    return detail


@router.get("/{id}")
def get_model(served: AddressedModel) -> ModelDetail:
    return ModelDetail.of(served.record, **served.model.summary())


@router.delete("/{id}", status_code=204)
def delete_model(id: str, service: CurrentService) -> None:
    """Takes only an id. Refused while the model is in service under a name, or a job starts from it."""
    with service.database.transaction() as session:
        ModelRecord.find(session, id)
        refuse_if_in_service(session, id)
        refuse_if_in_use(session, id)
        session.execute(delete(ModelRecord).filter_by(id=id))
    outlast_leases()


@router.post("/{id}/evaluate")
async def evaluate_model(served: AddressedModel, scoring: Scoring, service: CurrentService) -> dict[str, Any]:
    """Score the model on a stored dataset."""

    def evaluate() -> dict[str, Any]:
        with service.database.transaction() as session:
            table = load_table(session, scoring.dataset_id)
        return served.model.evaluate(table)

    return await service.compute(evaluate)


@router.get("/{id}/export", response_class=Response, responses={200: {"content": {"*/*": {}}}})
async def export_model(
    served: AddressedModel,
    service: CurrentService,
    format: Annotated[str, Query(json_schema_extra={"enum": ["json", *FORMATS]})] = "json",
    dialect: Annotated[str | None, Query(description=f"For SQL: {', '.join(DIALECTS)}.")] = None,
    keep: Annotated[
        tuple[str, ...], Query(description="For SQL: a column to yield beside the prediction.")
    ] = (),
) -> Response:
    """The model file, or the model as code or text that takes raw column values."""

    def write() -> tuple[str | bytes, str, str]:
        if format == "json":
            with service.database.transaction() as session:
                return load_document(session, served.record.id), "json", "application/json"
        return (
            export(served.model, format, dialect, keep=keep),
            FORMATS[format].extension,
            FORMATS[format].media_type,
        )

    content, extension, media_type = await service.compute(write)
    disposition = f'attachment; filename="model_{served.record.id}.{extension}"'
    return Response(content, media_type=media_type, headers={"Content-Disposition": disposition})


def _store_upload(service: Service, document: bytes) -> ModelDetail:
    check_depth(document, service.settings)
    model = Model.from_json(document)
    if model.n_nodes_ > service.settings.max_nodes:
        raise TooLarge(
            f"The model has {model.n_nodes_:,} nodes, over the limit of {service.settings.max_nodes:,} "
            "(ONTONET_MAX_NODES)."
        )
    with service.database.transaction() as session:
        return ModelDetail.of(store_model(session, model), **model.summary())
