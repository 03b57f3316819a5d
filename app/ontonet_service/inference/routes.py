from io import BytesIO
from typing import Annotated, Any

from fastapi import APIRouter, Header, Request, Response
from fastapi.concurrency import run_in_threadpool
from pydantic import ValidationError
from sqlalchemy import select

from ontonet.errors import InputError
from ontonet.model import Model
from ontonet.tables import Table
from ontonet_service.errors import UnsupportedMediaType
from ontonet_service.http.openapi import schema_of
from ontonet_service.http.problems import invalid_body
from ontonet_service.inference.schemas import (
    Datatype,
    InferenceRequest,
    InferenceResponse,
    ModelMetadata,
    RequestedOutput,
    ServerMetadata,
    TensorMetadata,
)
from ontonet_service.inference.tensors import read_column, write_tensor
from ontonet_service.models.dependencies import Address
from ontonet_service.models.predicting import check_row_count
from ontonet_service.models.schemas import EXAMPLE_ROWS
from ontonet_service.monitoring.routes import check_health
from ontonet_service.names.records import VersionRecord
from ontonet_service.service import CurrentService, Service
from ontonet_service.settings import Settings

JSON_LENGTH = "Inference-Header-Content-Length"  # where the JSON ends and binary tensors begin
LABEL_DATATYPES: dict[type, Datatype] = {bool: "BOOL", int: "INT64", float: "FP64", str: "BYTES"}
EXAMPLE = {
    "inputs": [
        {"name": name, "datatype": "FP64", "shape": [1], "data": [value]}
        for name, value in EXAMPLE_ROWS[0].items()
    ]
}

router = APIRouter(prefix="/v2", tags=["Open Inference Protocol"])


@router.get("")
async def get_server_metadata() -> ServerMetadata:
    return ServerMetadata()


@router.get("/health/live")
async def check_server_live() -> dict[str, bool]:
    return {"live": True}


@router.get("/health/ready")
def check_server_ready(service: CurrentService) -> dict[str, bool]:
    check_health(service)
    return {"ready": True}


@router.get("/models/{id}/ready")
@router.get("/models/{id}/versions/{version}/ready", include_in_schema=False)
async def check_model_ready(request: Request, id: Address, service: CurrentService) -> dict[str, Any]:
    await _model(request, service)
    return {"name": id, "ready": True}


@router.get("/models/{id}")
@router.get("/models/{id}/versions/{version}", include_in_schema=False)
async def get_model_metadata(request: Request, id: Address, service: CurrentService) -> ModelMetadata:
    """One input for each column. Here and in the other calls, `/versions/N` may follow a model's name."""
    model = await _model(request, service)
    return ModelMetadata(
        name=id,
        versions=await run_in_threadpool(_versions, service, id),
        inputs=[
            TensorMetadata(name=name, datatype="FP64" if kind == "numeric" else "BYTES", shape=[-1])
            for name, kind in model.encoder.kinds.items()
        ],
        outputs=list(_outputs(model).values()),
        parameters={"classes": list(model.labels)} if model.labels else {},
    )


@router.post(
    "/models/{id}/infer",
    response_model=InferenceResponse,
    responses={200: {"content": {"application/octet-stream": {}}}},
    openapi_extra={
        "requestBody": {
            "required": True,
            "content": {"application/json": {"schema": schema_of(InferenceRequest), "example": EXAMPLE}},
        }
    },
)
@router.post("/models/{id}/versions/{version}/infer", include_in_schema=False)
async def infer(
    request: Request,
    id: Address,
    service: CurrentService,
    json_length: Annotated[int | None, Header(alias=JSON_LENGTH, ge=0, include_in_schema=False)] = None,
) -> Response:
    """Predict from one input of shape [N] for each column. NaN, null or an empty string is a gap."""
    if "content-encoding" in request.headers:
        raise UnsupportedMediaType("Send the request without compression.")
    model, body = await _model(request, service), await request.body()
    reply = InferenceResponse(model_name=id, model_version=request.path_params.get("version"), outputs=[])

    def answer() -> Response:
        asked, table = _read_request(body, json_length or len(body), service.settings)
        return _respond(model, asked, table, reply)

    return await service.compute(answer)


async def _model(request: Request, service: Service) -> Model:
    """The path holds an address, or a name and a version."""
    return (await service.models.get("@".join(request.path_params.values()))).model


def _versions(service: Service, name: str) -> list[str]:
    query = select(VersionRecord.version).filter_by(name=name).order_by(VersionRecord.version)
    with service.database.transaction() as session:
        return [str(version) for version in session.scalars(query)]


def _outputs(model: Model) -> dict[str, TensorMetadata]:
    datatype = LABEL_DATATYPES[type(model.labels[0])] if model.labels else "FP64"
    outputs = [TensorMetadata(name="prediction", datatype=datatype, shape=[-1])]
    if model.labels:
        outputs.append(TensorMetadata(name="probabilities", datatype="FP64", shape=[-1, len(model.labels)]))
    return {output.name: output for output in outputs}


def _read_request(body: bytes, json_length: int, settings: Settings) -> tuple[InferenceRequest, Table]:
    try:
        asked = InferenceRequest.model_validate_json(body[:json_length])
    except ValidationError as error:
        raise invalid_body(error) from None
    binary = BytesIO(body[json_length:])
    table = Table(tuple(read_column(tensor, binary) for tensor in asked.inputs))
    check_row_count(table.n_rows, settings)
    return asked, table


def _respond(model: Model, asked: InferenceRequest, table: Table, reply: InferenceResponse) -> Response:
    prediction, offered, binary = model.answer(table), _outputs(model), BytesIO()
    for output in asked.outputs or [RequestedOutput(name=name) for name in offered]:
        values = {"prediction": prediction.predictions, "probabilities": prediction.probabilities}.get(
            output.name
        )
        if values is None:
            raise InputError(f"There is no output {output.name!r}. Choose from {', '.join(offered)}.")
        as_binary = output.parameters.binary_data
        as_binary = asked.parameters.binary_data_output if as_binary is None else as_binary
        reply.outputs.append(
            write_tensor(output.name, offered[output.name].datatype, values, binary if as_binary else None)
        )
    reply.id = asked.id
    reply.parameters = {"warnings": "\n".join(prediction.warnings)} if prediction.warnings else None
    header = reply.model_dump_json(exclude_none=True).encode()
    if not any(output.parameters for output in reply.outputs):
        return Response(header, media_type="application/json")
    return Response(
        header + binary.getvalue(),
        media_type="application/octet-stream",
        headers={JSON_LENGTH: str(len(header))},
    )
