"""The service's calls as methods."""

import math
import os
import time
import uuid
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, TypeAlias, TypeVar
from urllib.parse import quote

from pydantic import ValidationError

from ontonet.errors import InputWarning
from ontonet_service.client.connection import Connection
from ontonet_service.client.errors import ClientError, JobFailed, WaitTimeout
from ontonet_service.client.replies import (
    EVENTS,
    UNFINISHED,
    Dataset,
    DatasetSummary,
    Event,
    Job,
    Name,
    Predictions,
    Reply,
    State,
    StateChange,
    StoredModel,
)
from ontonet_service.client.sending import given, table_request

if TYPE_CHECKING:
    from ontonet import Model, OntoClassifier, OntoRegressor

DEFAULT_URL = "http://127.0.0.1:8000"
PAGE = 200
SHORTEST_POLL, LONGEST_POLL = 0.02, 1.0

R = TypeVar("R", bound=Reply)
DatasetLike: TypeAlias = DatasetSummary | str
JobLike: TypeAlias = Job | str
ModelLike: TypeAlias = StoredModel | Job | str  # a job stands for its model; text may also be a name


class Client:
    """`url` and `key` default to ONTONET_URL and ONTONET_API_KEY.

    `timeout` is the longest silence within a request, and `patience` how long an outage is sat out, both in
    seconds. Further arguments, such as `verify`, go to `httpx2.Client`.
    """

    def __init__(
        self,
        url: str | None = None,
        key: str | None = None,
        *,
        timeout: float = 300,
        patience: float = 60,
        **http: Any,
    ) -> None:
        url = url or os.environ.get("ONTONET_URL") or DEFAULT_URL
        key = key or os.environ.get("ONTONET_API_KEY")
        self._connection = Connection(url, key, timeout, patience, **http)
        self.url = self._connection.url

    def close(self) -> None:
        self._connection.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def upload(self, data: Any, *, name: str | None = None, **reading: Any) -> Dataset:
        """Store a file, given by its path, or a frame. `reading` overrides the reader's guesses."""
        with table_request(data, {"name": name, **reading}) as request:
            return self._call(Dataset, "POST", "/datasets", repeatable=False, **request)

    def dataset(self, dataset: DatasetLike) -> Dataset:
        return self._call(Dataset, "GET", _path("datasets", dataset))

    def datasets(self) -> Iterator[DatasetSummary]:
        return self._listing(DatasetSummary, "/datasets")

    def train(self, dataset: DatasetLike, target: str, **options: Any) -> Job:
        """Submit a job with these training options, and return at once."""
        spec = {"dataset_id": _id(dataset), "target": target, **given(options)}
        return self._call(Job, "POST", "/jobs", spec, headers={"Idempotency-Key": str(uuid.uuid4())})

    def compare(self, dataset: DatasetLike, target: str, **settings: Any) -> Job:
        """Submit a comparison, with the arguments of `ontonet.compare`."""
        from ontonet.evaluation.comparison import Comparison

        comparison = {name: settings.pop(name) for name in Comparison.model_fields.keys() & settings}
        return self.train(dataset, target, kind="compare", comparison=given(comparison), **settings)

    def job(self, job: JobLike) -> Job:
        return self._call(Job, "GET", _path("jobs", job))

    def jobs(self, *, state: State | None = None, dataset: DatasetLike | None = None) -> Iterator[Job]:
        return self._listing(Job, "/jobs", state=state, dataset_id=dataset and _id(dataset))

    def events(self, job: JobLike) -> Iterator[Event]:
        """The job's events from its first to its last, each once, across broken connections."""
        with closing(self._connection.events(_path("jobs", job, "events"))) as stream:
            for event in (EVENTS[e.event].model_validate_json(e.data) for e in stream if e.event in EVENTS):
                yield event
                if isinstance(event, StateChange) and event.state not in UNFINISHED:
                    return

    def wait(self, job: JobLike, timeout: float | None = None) -> Job:
        """The job once it has succeeded. Raises JobFailed or WaitTimeout."""
        deadline, pause = time.monotonic() + (math.inf if timeout is None else timeout), SHORTEST_POLL
        while (now := self._call(Job, "GET", _path("jobs", job), deadline=deadline)).state in UNFINISHED:
            if (left := deadline - time.monotonic()) <= 0:
                raise WaitTimeout(f"Job {now.id} is still {now.state} after {timeout:g} s. It goes on.")
            time.sleep(min(pause, left))
            pause = min(1.2 * pause, LONGEST_POLL)
        if now.state != "succeeded":
            raise JobFailed(now)
        return now

    def cancel(self, job: JobLike) -> Job:
        """End the job with no model."""
        return self._call(Job, "POST", _path("jobs", job, "cancel"))

    def stop(self, job: JobLike) -> Job:
        """End the job early, with its best network so far."""
        return self._call(Job, "POST", _path("jobs", job, "stop"))

    def model(self, model: ModelLike) -> StoredModel:
        return self._call(StoredModel, "GET", self._model_path(model))

    def models(self) -> Iterator[StoredModel]:
        return self._listing(StoredModel, "/models")

    def predict(
        self,
        model: ModelLike,
        data: Any,
        *,
        coverage: float | None = None,
        keep: Sequence[str] | None = None,
        **reading: Any,
    ) -> Predictions:
        """Predict a list of rows, a frame, or a file given by its path. The server's warnings are raised."""
        path, query = self._model_path(model, "predict"), {"coverage": coverage, "keep": keep, **reading}
        if isinstance(data, list) and (not data or isinstance(data[0], Mapping)) and not reading:
            answer = self._call(Predictions, "POST", path, _rows(data), params=given(query))
        else:
            with table_request(data, query) as request:
                answer = self._call(Predictions, "POST", path, **request)
        for note in answer.warnings:
            warnings.warn(note, InputWarning, stacklevel=2)
        return answer

    def explain(self, model: ModelLike, rows: Any) -> dict[str, Any]:
        """What each node and each column adds to the predictions of a few rows."""
        return dict(self._call(Reply, "POST", self._model_path(model, "explain"), _rows(rows)))

    def evaluate(self, model: ModelLike, dataset: DatasetLike) -> dict[str, Any]:
        """The model's scores on a stored dataset."""
        body = {"dataset_id": _id(dataset)}
        return dict(self._call(Reply, "POST", self._model_path(model, "evaluate"), body))

    def export(
        self, model: ModelLike, format: str, dialect: str | None = None, *, keep: Sequence[str] | None = None
    ) -> bytes:
        """The model file for `json`, or the file of an export format."""
        query = given({"format": format, "dialect": dialect, "keep": keep})
        return self._connection.send("GET", self._model_path(model, "export"), params=query).content

    def download(self, model: ModelLike) -> "OntoClassifier | OntoRegressor":
        """The model as a fitted estimator, which needs the server no more."""
        from ontonet import Model, as_estimator

        return as_estimator(Model.from_json(self.export(model, "json")))

    def upload_model(
        self, model: "Model | OntoClassifier | OntoRegressor | str | PathLike[str]"
    ) -> StoredModel:
        """Store a model that was fitted elsewhere, or its file."""
        content = Path(model).read_bytes() if isinstance(model, str | PathLike) else model.export("json")
        return self._call(
            StoredModel, "POST", "/models", repeatable=False, files={"file": ("model", content)}
        )

    def promote(self, model: ModelLike, name: str) -> Name:
        """Put the model in service under a name, which then works in place of its id."""
        return self._call(Name, "PUT", _path("names", name), {"model_id": self._model_id(model)})

    def delete(self, stored: DatasetSummary | Job | StoredModel) -> None:
        kind = (
            "jobs" if isinstance(stored, Job) else "models" if isinstance(stored, StoredModel) else "datasets"
        )
        self._connection.send("DELETE", _path(kind, stored), repeatable=False)

    def _call(self, kind: type[R], method: str, path: str, body: object = None, **request: Any) -> R:
        reply = self._connection.send(method, path, body, **request)
        try:
            return kind.model_validate_json(reply.content)
        except ValidationError as error:
            raise ClientError(f"The reply from {self.url} is not one of Ontonet's.") from error

    def _listing(self, kind: type[R], path: str, **filters: Any) -> Iterator[R]:
        """The newest first. Each page is fetched when it is reached."""
        query = given(filters) | {"limit": PAGE}
        while True:
            page = self._call(_Page, "GET", path, params=query)
            yield from map(kind.model_validate, page.items)
            if page.next_cursor is None:
                return
            query["cursor"] = page.next_cursor

    def _model_path(self, model: ModelLike, *action: str) -> str:
        return _path("models", self._model_id(model), *action)

    def _model_id(self, model: ModelLike) -> str:
        if not isinstance(model, Job):
            return _id(model)
        job = model if model.model_id else self.job(model)
        if job.model_id:
            return job.model_id
        if job.state in UNFINISHED:
            raise ClientError(f"Job {job.id} is {job.state}, so it has no model yet. Wait for it first.")
        if job.state == "succeeded":
            raise ClientError(f"The model of job {job.id} was deleted.")
        raise JobFailed(job)


class _Page(Reply):
    items: list[Any]
    next_cursor: str | None


def _id(thing: DatasetLike | JobLike | StoredModel) -> str:
    return thing if isinstance(thing, str) else thing.id


def _path(kind: str, thing: DatasetLike | JobLike | StoredModel, *action: str) -> str:
    if (id := _id(thing)) in ("", ".", "..") or "/" in id:  # each would address another call
        raise ClientError(f"{id!r} is not an id.")
    return "/".join(["", kind, quote(id, safe=""), *action])


def _rows(data: Any) -> dict[str, Any]:
    from ontonet.tables import Table

    return {"rows": Table.from_frame(data).to_rows() if len(data) else []}
