"""The prediction route: rows as JSON or a file, answered as JSON or CSV."""

from typing import Annotated, Any

from fastapi import APIRouter, Query, Request, Response
from pydantic import ValidationError

from ontonet.tables import Table
from ontonet_service.datasets.uploads import read_upload
from ontonet_service.errors import TooLarge
from ontonet_service.http.body_limits import is_multipart, takes_table
from ontonet_service.http.multipart import FILE_CONTENT, uploaded_file
from ontonet_service.http.openapi import schema_of
from ontonet_service.http.problems import invalid_body
from ontonet_service.models.dependencies import Address
from ontonet_service.models.replies import csv_reply, json_reply
from ontonet_service.models.schemas import PredictionQuery, Predictions, Rows
from ontonet_service.models.serving import ServedModel
from ontonet_service.service import CurrentService
from ontonet_service.settings import Settings

BODY = {"required": True, "content": {"application/json": {"schema": schema_of(Rows)}, **FILE_CONTENT}}

router = APIRouter(prefix="/models", tags=["models"])


@router.post(
    "/{id}/predict",
    response_model=Predictions,
    responses={200: {"content": {"text/csv": {"schema": {"type": "string"}}}}},
    openapi_extra={"requestBody": BODY},
)
@takes_table
async def predict(
    request: Request, id: Address, query: Annotated[PredictionQuery, Query()], service: CurrentService
) -> Response:
    """Predict JSON `rows`, or a table sent as `file`. With `Accept: text/csv`, the reply is a table."""
    served, settings = await service.models.get(id), service.settings
    as_csv = request.headers.get("accept", "").lower().startswith("text/csv")
    if not is_multipart(request.headers.get("content-type", "")):
        body = await request.body()
        return await service.compute(lambda: _answer(served, parse_rows(body, settings), query, as_csv))
    async with uploaded_file(request) as file:
        kinds = served.model.encoder.kinds
        return await service.compute(
            lambda: _answer(served, read_upload(file, query, settings, kinds), query, as_csv)
        )


def parse_rows(body: bytes, settings: Settings) -> list[dict[str, Any]]:
    try:
        rows = Rows.model_validate_json(body).rows
    except ValidationError as error:
        raise invalid_body(error) from None
    check_row_count(len(rows), settings)
    return rows


def check_row_count(n_rows: int, settings: Settings) -> None:
    if n_rows > settings.max_rows:
        raise TooLarge(f"{n_rows:,} rows are over the limit of {settings.max_rows:,} (ONTONET_MAX_ROWS).")


def _answer(
    served: ServedModel, data: Table | list[dict[str, Any]], query: PredictionQuery, as_csv: bool
) -> Response:
    kept = _kept(data, query.keep).columns if query.keep else ()
    prediction = served.model.answer(data, query.coverage)
    if isinstance(data, Table):
        prediction.warnings[:0] = data.notes
    return csv_reply(served, prediction, kept) if as_csv else json_reply(served, prediction, kept)


def _kept(data: Table | list[dict[str, Any]], names: list[str]) -> Table:
    table = data if isinstance(data, Table) else Table.from_rows(data, only=set(names))
    return table.select(dict.fromkeys(names))
