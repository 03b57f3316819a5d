"""Tensors on the wire: as JSON, or as little-endian bytes that follow the JSON."""

from io import BytesIO
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ontonet.errors import InputError
from ontonet.tables import Column
from ontonet_service.inference.schemas import Datatype, InputTensor, OutputTensor, TensorParameters

LENGTH_BYTES = 4  # before each element of a BYTES tensor


def read_column(tensor: InputTensor, binary: BytesIO) -> Column:
    """Consumes the tensor's share of the binary data."""
    size = tensor.parameters.binary_data_size
    values: list[Any] | NDArray[Any]
    if size is None:
        values = [
            item[0] if isinstance(item, list) and len(item) == 1 else item for item in tensor.data or ()
        ]
    else:
        try:
            values = _decode(_take(binary, size), tensor.datatype)
        except (ValueError, OverflowError):
            raise InputError(
                f"Input {tensor.name!r} does not hold {size} bytes of {tensor.datatype}."
            ) from None
    if tensor.shape not in ([len(values)], [len(values), 1]):
        raise InputError(
            f"Input {tensor.name!r} has the shape {tensor.shape} and {len(values)} values. "
            "Send each column as its own input, of shape [N] or [N, 1]."
        )
    return Column.from_values(tensor.name, values)


def write_tensor(name: str, datatype: Datatype, values: NDArray[Any], binary: BytesIO | None) -> OutputTensor:
    """The values go into `binary`, if it is given."""
    tensor = OutputTensor(name=name, datatype=datatype, shape=list(values.shape))
    if binary is None:
        tensor.data = values.ravel().tolist()
    else:
        tensor.parameters = TensorParameters(binary_data_size=binary.write(_encode(values, datatype)))
    return tensor


def _decode(content: bytes, datatype: Datatype) -> list[str] | NDArray[Any]:
    if datatype != "BYTES":
        return np.frombuffer(content, _dtype(datatype))
    stream, texts = BytesIO(content), []
    while stream.tell() < len(content):
        texts.append(_take(stream, int.from_bytes(_take(stream, LENGTH_BYTES), "little")).decode())
    return texts


def _encode(values: NDArray[Any], datatype: Datatype) -> bytes:
    if datatype != "BYTES":
        return values.astype(_dtype(datatype)).tobytes()
    texts = (str(value).encode() for value in values.tolist())
    return b"".join(len(text).to_bytes(LENGTH_BYTES, "little") + text for text in texts)


def _dtype(datatype: Datatype) -> np.dtype[Any]:
    return np.dtype(datatype.lower().replace("fp", "float")).newbyteorder("<")


def _take(stream: BytesIO, size: int) -> bytes:
    content = stream.read(size)
    if len(content) < size:
        raise ValueError("the data ends early")
    return content
