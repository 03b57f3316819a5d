from typing import Any, Literal

from pydantic import BaseModel, Field, NonNegativeInt

Datatype = Literal[
    "BOOL", "UINT8", "UINT16", "UINT32", "UINT64",
    "INT8", "INT16", "INT32", "INT64", "FP16", "FP32", "FP64", "BYTES",
]  # fmt: skip


class ServerMetadata(BaseModel):
    name: str = "ontonet"
    version: str = "1"
    extensions: list[str] = ["binary_tensor_data"]


class TensorMetadata(BaseModel):
    name: str
    datatype: Datatype
    shape: list[int]


class ModelMetadata(BaseModel):
    name: str
    versions: list[str]
    platform: str = "ontonet"
    inputs: list[TensorMetadata]
    outputs: list[TensorMetadata]
    parameters: dict[str, Any] = Field(description="`classes` gives the order of the probabilities.")


class TensorParameters(BaseModel):
    binary_data_size: NonNegativeInt | None = None  # of an input that follows the JSON
    binary_data: bool | None = None  # whether an output should


class InputTensor(BaseModel):
    name: str
    datatype: Datatype
    shape: list[NonNegativeInt] = Field(min_length=1, max_length=2)
    data: list[Any] | None = None
    parameters: TensorParameters = TensorParameters()


class RequestedOutput(BaseModel):
    name: str
    parameters: TensorParameters = TensorParameters()


class RequestParameters(BaseModel):
    binary_data_output: bool = False


class InferenceRequest(BaseModel):
    id: str | None = None
    inputs: list[InputTensor] = Field(min_length=1)
    outputs: list[RequestedOutput] | None = Field(None, max_length=2)
    parameters: RequestParameters = RequestParameters()


class OutputTensor(TensorMetadata):
    data: list[Any] | None = None
    parameters: TensorParameters | None = None


class InferenceResponse(BaseModel):
    model_name: str
    model_version: str | None = None
    id: str | None = None
    outputs: list[OutputTensor]
    parameters: dict[str, str] | None = Field(
        None, description="`warnings`, one to a line, if there are any."
    )
