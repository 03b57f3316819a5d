"""Writes and reads models, inside the caller's transaction."""

from sqlalchemy import select
from sqlalchemy.orm import Session

from ontonet.model import Model
from ontonet_service.cache import SizedCache
from ontonet_service.errors import NotFound
from ontonet_service.models.records import ModelRecord

CACHED_BYTES = 200 * 1024**2  # of model files

_models: SizedCache[Model] = SizedCache(CACHED_BYTES)


def store_model(
    session: Session, model: Model, *, job_id: str | None = None, dataset_id: str | None = None
) -> ModelRecord:
    overview = {
        "target": model.target,
        "task": model.task,
        "n_nodes": model.n_nodes_,
        "n_parameters": model.n_parameters_,
        "metrics": model.metrics,
    }
    record = ModelRecord(
        job_id=job_id, dataset_id=dataset_id, overview=overview, document=model.to_json().encode()
    )
    session.add(record)
    session.flush()
    return record


def load_model(session: Session, model_id: str) -> Model:
    """The stored model. A process parses each model file only once."""
    ModelRecord.find(session, model_id)
    model = _models.get(model_id)
    if model is None:
        document = load_document(session, model_id)
        model = Model.from_json(document)
        _models.put(model_id, model, len(document))
    return model


def load_document(session: Session, model_id: str) -> bytes:
    document = session.scalar(select(ModelRecord.document).filter_by(id=model_id))
    if document is None:
        raise NotFound(f"There is no model with the id {model_id!r}.")
    return document
