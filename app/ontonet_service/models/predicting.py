"""The prediction route: rows as JSON or a file, answered as JSON or CSV."""

import json
from collections.abc import Callable, Sequence
from typing import Annotated, Any

from fastapi import APIRouter, Query, Request, Response
from fastapi.routing import APIRoute
from pydantic import ValidationError
from pydantic_core import to_json

from ontonet.model import Model
from ontonet.tables import Table, csv_chunks
from ontonet_service.datasets.uploads import FILE_CONTENT, read_upload, uploaded_file
from ontonet_service.errors import TooLarge
from ontonet_service.http.body_limits import is_multipart, takes_table
from ontonet_service.http.openapi import schema_of
from ontonet_service.http.problems import invalid_body
from ontonet_service.models.dependencies import Address
from ontonet_service.models.prediction_table import prediction_table
from ontonet_service.models.schemas import PredictionQuery, Predictions, Rows
from ontonet_service.service import CurrentService, current_service
from ontonet_service.settings import Settings

# Up to these sizes an answer takes about a millisecond at most, and a thread would only add to that.
QUICK_BODY_BYTES = 4096
QUICK_PARAMETERS = 20_000
WARNINGS_HEADER_BYTES = 3000  # proxies commonly allow 4 kB of headers in all
NO_QUERY = PredictionQuery()


class QueryOptionalRoute(APIRoute):
    """Skips FastAPI's parameter solving when there is no query: it costs more than predicting one row."""

    def get_route_handler(self) -> Callable[[Request], Any]:
        general = super().get_route_handler()

        async def handle(request: Request) -> Response:
            if request.scope["query_string"]:
                return await general(request)
            return await predict(request, request.path_params["id"], NO_QUERY, await current_service(request))

        return handle


router = APIRouter(prefix="/models", tags=["models"], route_class=QueryOptionalRoute)


@router.post(
    "/{id}/predict",
    response_model=Predictions,
    responses={200: {"content": {"text/csv": {"schema": {"type": "string"}}}}},
    openapi_extra={
        "requestBody": {
            "required": True,
            "content": {"application/json": {"schema": schema_of(Rows)}, **FILE_CONTENT},
        }
    },
)
@takes_table
async def predict(
    request: Request, id: Address, query: Annotated[PredictionQuery, Query()], service: CurrentService
) -> Response:
    """Predict JSON `rows`, or a table sent as `file`. With `Accept: text/csv`, the reply is a table."""
    record, model = await service.models.get(id)
    as_csv = request.headers.get("accept", "").startswith("text/csv")
    settings = service.settings
    if is_multipart(request.headers.get("content-type", "")):
        async with uploaded_file(request) as file:
            response = await service.compute(
                lambda: _answer(model, read_upload(file, query, settings, model.encoder.kinds), query, as_csv)
            )
    else:
        body = await request.body()
        if len(body) <= QUICK_BODY_BYTES and model.n_parameters_ <= QUICK_PARAMETERS:
            response = _answer(model, _rows(body, settings), query, as_csv)
        else:
            response = await service.compute(lambda: _answer(model, _rows(body, settings), query, as_csv))
    response.raw_headers.append((b"x-model-id", record.id.encode()))
    return response


def check_row_count(n_rows: int, settings: Settings) -> None:
    if n_rows > settings.max_rows:
        raise TooLarge(f"{n_rows:,} rows are over the limit of {settings.max_rows:,} (ONTONET_MAX_ROWS).")


def _rows(body: bytes, settings: Settings) -> list[dict[str, Any]]:
    try:
        rows = Rows.model_validate_json(body).rows
    except ValidationError as error:
        raise invalid_body(error) from None
    check_row_count(len(rows), settings)
    return rows


def _answer(
    model: Model, data: Table | list[dict[str, Any]], query: PredictionQuery, as_csv: bool
) -> Response:
    kept = _kept(data, query.keep).columns if query.keep else ()
    prediction = model.answer(data, query.coverage)
    if isinstance(data, Table):
        prediction.warnings[:0] = data.notes
    if as_csv:
        table = "".join(csv_chunks(prediction_table(model, prediction, kept)))
        return Response(table, media_type="text/csv", headers={"X-Warnings": _header(prediction.warnings)})
    reply = prediction.to_dict()
    if kept:
        reply["kept"] = {column.name: column.to_list() for column in kept}
    return Response(to_json(reply, inf_nan_mode="null"), media_type="application/json")


def _kept(data: Table | list[dict[str, Any]], names: list[str]) -> Table:
    table = data if isinstance(data, Table) else Table.from_rows(data, only=set(names))
    return table.select(dict.fromkeys(names))


def _header(warnings: Sequence[str]) -> str:
    """A JSON list in plain ASCII, of as many warnings as fit."""
    shown: list[str] = []
    for warning in warnings:
        if len(json.dumps([*shown, warning])) > WARNINGS_HEADER_BYTES:
            shown.append(f"{len(warnings) - len(shown)} more; a JSON reply has them all.")
            break
        shown.append(warning)
    return json.dumps(shown).replace("\x7f", r"\u007f")
