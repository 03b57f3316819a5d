from typing import Annotated, Any

from fastapi import APIRouter, Path, Query, Request, Response
from sqlalchemy import delete

from ontonet.tables import describe
from ontonet_service.database.paging import Page, PageRequest
from ontonet_service.datasets.examples import EXAMPLES, Example, example_table
from ontonet_service.datasets.records import DatasetRecord
from ontonet_service.datasets.schemas import Dataset, DatasetSummary, UploadQuery
from ontonet_service.datasets.store import store_dataset
from ontonet_service.datasets.uploads import read_upload
from ontonet_service.errors import Conflict
from ontonet_service.http.body_limits import takes_table
from ontonet_service.http.multipart import FILE_CONTENT, Upload, uploaded_file
from ontonet_service.jobs.queries import refuse_if_in_use
from ontonet_service.service import CurrentService, Service

router = APIRouter(tags=["datasets"])


@router.post(
    "/datasets", status_code=201, openapi_extra={"requestBody": {"required": True, "content": FILE_CONTENT}}
)
@takes_table
async def upload_dataset(
    request: Request, response: Response, query: Annotated[UploadQuery, Query()], service: CurrentService
) -> Dataset:
    """Store a table: delimited text, xlsx, Parquet, ARFF, JSON or JSON Lines, gzipped or not.

    The format and the columns' kinds are guessed. The reply shows each guess, and the query overrides it.
    """
    async with uploaded_file(request) as file:
        dataset = await service.compute(lambda: _store_upload(service, file, query))
    response.headers["Location"] = f"{request.url.path}/{dataset.id}"
    return dataset


@router.get("/datasets")
def list_datasets(page: Annotated[PageRequest, Query()], service: CurrentService) -> Page[DatasetSummary]:
    with service.database.transaction() as session:
        return page.fetch(session, DatasetRecord, DatasetSummary.model_validate)


@router.get("/datasets/{id}")
def get_dataset(
    id: Annotated[str, Path(openapi_examples={"a bundled example": {"value": "iris"}})],
    service: CurrentService,
) -> Dataset:
    """The dataset's format, column profiles, first rows and warnings."""
    if id in EXAMPLES:
        table = example_table(id)
        size = {"n_columns": len(table.names), "n_bytes": 0}
        return Dataset(id=id, name=EXAMPLES[id].title, created_at=None, **size, **describe(table))
    with service.database.transaction() as session:
        record = DatasetRecord.find(session, id)
        return _dataset(record, record.description)


@router.delete("/datasets/{id}", status_code=204)
def delete_dataset(id: str, service: CurrentService) -> None:
    """Refused while a job uses the dataset. Its models keep working."""
    if id in EXAMPLES:
        raise Conflict(f"{id!r} is a bundled example. It takes no space, and cannot be deleted.")
    with service.database.transaction() as session:
        DatasetRecord.find(session, id)
        refuse_if_in_use(session, id)
        session.execute(delete(DatasetRecord).filter_by(id=id))


@router.get("/examples")
async def list_examples() -> Page[Example]:
    """Bundled datasets. Each `id` works as a `dataset_id`, with nothing to upload."""
    return Page(items=list(EXAMPLES.values()), next_cursor=None)


def _store_upload(service: Service, file: Upload, query: UploadQuery) -> Dataset:
    table = read_upload(file, query, service.settings)
    description, parquet = describe(table), table.to_parquet()
    with service.database.transaction() as session:
        record = store_dataset(session, query.name or file.name[:255] or "table", parquet, description)
        return _dataset(record, description)


def _dataset(record: DatasetRecord, description: dict[str, Any]) -> Dataset:
    return Dataset.model_validate(DatasetSummary.model_validate(record).model_dump() | description)
