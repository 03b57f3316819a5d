"""Finds the model at an address: its id, `NAME`, `NAME@VERSION` or `latest`."""

from typing import NamedTuple

from ontonet.model import Model
from ontonet_service.database import Database
from ontonet_service.models.records import ModelRecord
from ontonet_service.models.store import load_model
from ontonet_service.names.queries import resolve


class ServedModel(NamedTuple):
    record: ModelRecord
    model: Model


def find_model(database: Database, address: str) -> ServedModel:
    with database.transaction() as session:
        record = resolve(session, address)
        return ServedModel(record, load_model(session, record.id))
