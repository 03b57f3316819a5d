"""Points names at models, and finds the model that an address stands for."""

import re

from sqlalchemy import func, select, update
from sqlalchemy.orm import Session

from ontonet.errors import InputError
from ontonet_service.errors import Conflict, NotFound
from ontonet_service.models.records import ModelRecord
from ontonet_service.names.records import NameRecord, VersionRecord

LATEST = "latest"
MODEL_ID = re.compile(r"[0-9a-f]{24}")


def resolve(session: Session, address: str) -> ModelRecord:
    """The model at an id, at `NAME`, at `NAME@VERSION`, or at `latest`."""
    if address == LATEST:
        model_id = session.scalar(select(func.max(ModelRecord.id)))
    elif MODEL_ID.fullmatch(address):
        model_id = address
    elif "@" in address:
        name, _, version = address.partition("@")
        model_id = _version(find_name(session, name), version).model_id
    else:
        model_id = session.scalar(select(NameRecord.model_id).filter_by(name=address))
    if model_id is None:
        raise NotFound(f"There is no model with the id or name {address!r}.")
    return ModelRecord.find(session, model_id)


def find_name(session: Session, name: str) -> NameRecord:
    record = session.scalar(select(NameRecord).filter_by(name=name))
    if record is None:
        raise NotFound(f"There is no model named {name!r}.")
    return record


def promote(session: Session, name: str, model_id: str) -> NameRecord:
    """Puts the model in service as the name's next version. Repeating the call changes nothing."""
    if name == LATEST or MODEL_ID.fullmatch(name):
        raise InputError(f"name: {name!r} would be taken for a model's id; choose another.")
    _lock(session, name)
    record = session.scalar(select(NameRecord).filter_by(name=name)) or NameRecord(name=name, last_version=0)
    if record.model_id != model_id:
        record.last_version += 1
        record.version, record.model_id = record.last_version, model_id
        session.add(record)
        session.flush()
        session.add(VersionRecord(name=name, version=record.version, model_id=model_id))
        session.flush()
        session.refresh(record)
    return record


def roll_back(session: Session, name: str, version: int | None) -> NameRecord:
    _lock(session, name)
    record = find_name(session, name)
    if version is None:
        version = max(
            (each.version for each in record.versions if each.version < record.version), default=None
        )
    if version is None:
        raise Conflict(f"{name!r} has no version before {record.version} to go back to.")
    record.version, record.model_id = version, _version(record, str(version)).model_id
    return record


def refuse_if_in_service(session: Session, model_id: str) -> None:
    if name := session.scalar(select(NameRecord.name).filter_by(model_id=model_id).limit(1)):
        raise Conflict(
            f"The model is in service as {name!r}. Point that name elsewhere, or delete it, first."
        )


def _version(record: NameRecord, version: str) -> VersionRecord:
    for each in record.versions:
        if str(each.version) == version:
            return each
    raise NotFound(f"{record.name!r} has no version {version}.")


def _lock(session: Session, name: str) -> None:
    """A write that changes nothing: SQLite has no SELECT FOR UPDATE."""
    session.execute(update(NameRecord).filter_by(name=name).values(version=NameRecord.version))
