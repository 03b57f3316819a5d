"""The short way through the server for the commonest request: a few JSON rows, answered as JSON.

For one row, routing, a thread and numpy's cost per call each outweigh the arithmetic. So this middleware
answers on the event loop, and moves a model that is asked often onto compiled kernels.
"""

import asyncio
import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any
from weakref import WeakKeyDictionary

from starlette.requests import Request
from starlette.types import ASGIApp, Receive, Scope, Send

from ontonet.model import Model, Prediction
from ontonet_service.models.predicting import parse_rows, predict
from ontonet_service.models.replies import json_reply
from ontonet_service.service import Service

PATH = re.compile(r"/api/v1/models/([^/]+)/predict")
# Up to these sizes, a request holds the event loop for about a millisecond at most.
MOST_BYTES = 4096
MOST_PARAMETERS = 20_000
BUSY_REQUESTS = 1000  # spares a server that is seldom asked the time and memory that the compiler takes


@dataclass
class Demand:
    n_requests: int = 0
    compiled: Model | None = None

    def compile(self, model: Model, rows: list[dict[str, Any]]) -> None:
        compiled = replace(model, network=model.network.compiled)
        compiled.answer(rows)  # the first answer loads the kernels, which no request should wait for
        self.compiled = compiled


class ExpressPredictions:
    def __init__(self, app: ASGIApp, service: Service) -> None:
        self._app = app
        self._service = service
        self._demands: WeakKeyDictionary[Model, Demand] = WeakKeyDictionary()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope.get("method") == "POST" and (match := PATH.fullmatch(scope["path"])) and _is_plain(scope):
            scope["endpoint"] = predict
            served = await self._service.models.get(match[1])
            if served.model.n_parameters_ <= MOST_PARAMETERS:
                rows = parse_rows(await Request(scope, receive).body(), self._service.settings)
                await json_reply(served, self._answer(served.model, rows))(scope, receive, send)
                return
        await self._app(scope, receive, send)

    def _answer(self, model: Model, rows: list[dict[str, Any]]) -> Prediction:
        demand = self._demands.setdefault(model, Demand())
        prediction = (demand.compiled or model).answer(rows)
        demand.n_requests += 1
        if demand.n_requests == BUSY_REQUESTS:
            asyncio.get_running_loop().run_in_executor(None, demand.compile, model, rows)
        return prediction


def _is_plain(scope: Scope) -> bool:
    headers: Mapping[bytes, bytes] = dict(scope["headers"])
    return (
        not scope["query_string"]
        and headers.get(b"content-type", b"").startswith(b"application/json")
        and 0 < int(headers.get(b"content-length", 0)) <= MOST_BYTES
        and b"csv" not in headers.get(b"accept", b"").lower()
    )
