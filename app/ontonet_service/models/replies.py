"""A prediction as an HTTP reply."""

import json
from collections.abc import Sequence
from typing import Any

import numpy as np
import orjson
from fastapi import Response
from pydantic_core import to_json

from ontonet.model import Prediction
from ontonet.tables import Column, csv_chunks
from ontonet_service.models.prediction_table import prediction_table
from ontonet_service.models.serving import ServedModel

WARNINGS_HEADER_BYTES = 3000  # proxies commonly allow 4 kB of headers in all


def json_reply(served: ServedModel, prediction: Prediction, kept: Sequence[Column] = ()) -> Response:
    fields = ("predictions", "classes", "probabilities", "warnings", "lower", "upper")
    reply = {name: _for_orjson(getattr(prediction, name)) for name in fields}
    if kept:
        reply["kept"] = _for_orjson({column.name: column.to_list() for column in kept})
    body = orjson.dumps(reply, option=orjson.OPT_SERIALIZE_NUMPY)
    return Response(body, 200, {"X-Model-ID": served.record.id}, "application/json")


def csv_reply(served: ServedModel, prediction: Prediction, kept: Sequence[Column]) -> Response:
    headers = {"X-Model-ID": served.record.id, "X-Warnings": _header(prediction.warnings)}
    return Response(
        "".join(csv_chunks(prediction_table(served.model, prediction, kept))), 200, headers, "text/csv"
    )


def _for_orjson(value: Any) -> Any:
    """orjson writes floats straight from an array, but refuses integers of over 64 bits, such as long ids."""
    if isinstance(value, np.ndarray):
        if value.dtype == np.float64:
            return np.ascontiguousarray(value)
        value = value.tolist()
    return value and orjson.Fragment(to_json(value, inf_nan_mode="null"))


def _header(warnings: Sequence[str]) -> str:
    """A JSON list in plain ASCII, of as many warnings as fit."""
    shown: list[str] = []
    for warning in warnings:
        if len(json.dumps([*shown, warning])) > WARNINGS_HEADER_BYTES:
            shown.append(f"{len(warnings) - len(shown)} more; a JSON reply has them all.")
            break
        shown.append(warning)
    return json.dumps(shown)
