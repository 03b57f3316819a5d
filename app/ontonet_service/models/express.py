"""The short way through the server for the commonest request: a few JSON rows, answered as JSON.

For one row, routing, a thread and numpy's cost per call each outweigh the arithmetic. So this middleware
answers on the event loop, and scores all the requests that arrived together in one pass of the network.
"""

import asyncio
import re
from collections.abc import Mapping
from typing import Any

import numpy as np
from starlette.requests import Request
from starlette.types import ASGIApp, Receive, Scope, Send

from ontonet.arrays import Floats
from ontonet.model import Model, Prediction
from ontonet.model.prediction import decide, expected
from ontonet.tables import Encoded
from ontonet_service.models.predicting import parse_rows, predict
from ontonet_service.models.replies import json_reply
from ontonet_service.service import Service

PATH = re.compile(r"/api/v1/models/([^/]+)/predict")
# Up to these sizes, a request holds the event loop for about a millisecond at most.
MOST_BYTES = 4096
MOST_PARAMETERS = 20_000


class Batch:
    """Each request's rows are encoded apart, so its errors and warnings are its own."""

    def __init__(self, model: Model) -> None:
        self._model = model
        self._parts: list[Encoded] = []
        self._n_rows = 0
        self._means: Floats | None = None

    def add(self, part: Encoded) -> slice:
        self._parts.append(part)
        start, self._n_rows = self._n_rows, self._n_rows + part.values.shape[1]
        return slice(start, self._n_rows)

    def prediction(self, rows: slice, warnings: list[str]) -> Prediction:
        model = self._model
        if self._means is None:
            values, codes, _ = zip(*self._parts, strict=True)
            scores = model.network.scores(np.concatenate(values, axis=1), np.concatenate(codes, axis=1))
            self._means = expected(scores, model.link)
        means = self._means[rows]
        if not model.labels:
            return Prediction(means, None, None, warnings)
        return Prediction(model.classes_[decide(means, model.threshold)], model.labels, means, warnings)


class ExpressPredictions:
    def __init__(self, app: ASGIApp, service: Service) -> None:
        self._app = app
        self._service = service
        self._boarding: dict[Model, Batch] = {}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope.get("method") == "POST" and (match := PATH.fullmatch(scope["path"])) and _is_plain(scope):
            scope["endpoint"] = predict
            served = await self._service.models.get(match[1])
            if served.model.n_parameters_ <= MOST_PARAMETERS:
                rows = parse_rows(await Request(scope, receive).body(), self._service.settings)
                await json_reply(served, await self._answer(served.model, rows))(scope, receive, send)
                return
        await self._app(scope, receive, send)

    async def _answer(self, model: Model, rows: list[dict[str, Any]]) -> Prediction:
        part = model.encoder.encode_rows(rows)
        batch = self._boarding.setdefault(model, Batch(model))
        place = batch.add(part)
        try:
            await asyncio.sleep(0)  # lets in the requests that have already arrived, and waits for no other
        finally:
            if self._boarding.get(model) is batch:
                del self._boarding[model]
        return batch.prediction(place, part.warnings)


def _is_plain(scope: Scope) -> bool:
    headers: Mapping[bytes, bytes] = dict(scope["headers"])
    return (
        not scope["query_string"]
        and headers.get(b"content-type", b"").startswith(b"application/json")
        and 0 < int(headers.get(b"content-length", 0)) <= MOST_BYTES
        and b"csv" not in headers.get(b"accept", b"").lower()
    )
