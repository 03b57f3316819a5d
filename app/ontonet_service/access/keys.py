"""Named keys, and the sign-ins that stand for them. Only digests are stored."""

import hashlib
import secrets
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import timedelta

from sqlalchemy import delete, select
from sqlalchemy.exc import IntegrityError
from sqlalchemy.orm import Session

from ontonet.errors import InputError
from ontonet_service.access.records import KeyRecord, SignInRecord
from ontonet_service.database import Database, utcnow
from ontonet_service.database.leases import outlast_leases
from ontonet_service.errors import Conflict, NotFound

ENVIRONMENT_KEY = "environment"
SIGN_IN_LIFETIME = timedelta(days=7)


@dataclass(frozen=True)
class Caller:
    key: str | None  # the key's name; None while keys are off
    predict_only: bool = False


def digest_of(secret: str) -> str:
    """A secret is long and random, so a fast hash protects it as well as a slow one."""
    return hashlib.sha256(secret.encode()).hexdigest()


def create_key(database: Database, name: str, *, predict_only: bool = False) -> str:
    """The new key's secret, which cannot be had again."""
    if not name.isprintable() or not 0 < len(name) <= 100 or name == ENVIRONMENT_KEY:
        raise InputError(f"A key's name is 1 to 100 printable characters, other than {ENVIRONMENT_KEY!r}.")
    secret = f"ontonet_{secrets.token_urlsafe(32)}"
    with database.transaction() as session:
        known = session.get(KeyRecord, name)
        if known and not known.revoked_at:
            raise Conflict(f"There is already a key named {name!r}. Revoke it first, or choose another name.")
        _replace_key(session, name, secret, predict_only)
    outlast_leases()
    return secret


def revoke_key(database: Database, name: str) -> None:
    with database.transaction() as session:
        key = session.get(KeyRecord, name)
        if key is None:
            raise NotFound(f"There is no key named {name!r}.")
        key.revoked_at = key.revoked_at or utcnow()
    outlast_leases()


def list_keys(database: Database) -> Sequence[KeyRecord]:
    with database.transaction() as session:
        return session.scalars(select(KeyRecord).order_by(KeyRecord.created_at)).all()


def adopt_environment_key(database: Database, secret: str) -> None:
    """A new value replaces the previous one. A value that was revoked stays revoked."""
    # Servers that start together all store the same key.
    with suppress(IntegrityError), database.transaction() as session:
        if not session.scalar(select(KeyRecord.name).filter_by(digest=digest_of(secret))):
            _replace_key(session, ENVIRONMENT_KEY, secret, predict_only=False)


def identify(session: Session, digest: str) -> Caller | None:
    """Whose key or sign-in this is, if it is still good."""
    signed_in = select(SignInRecord.key_digest).where(
        SignInRecord.digest == digest, SignInRecord.expires_at > utcnow()
    )
    key = session.scalar(
        select(KeyRecord)
        .filter_by(revoked_at=None)
        .where((KeyRecord.digest == digest) | KeyRecord.digest.in_(signed_in))
    )
    return Caller(key.name, key.predict_only) if key else None


def any_key_was_made(session: Session) -> bool:
    return session.scalar(select(KeyRecord.name).limit(1)) is not None


def sign_in(database: Database, secret: str) -> str:
    """A token for a cookie."""
    token = secrets.token_urlsafe(32)
    with database.transaction() as session:
        session.execute(delete(SignInRecord).where(SignInRecord.expires_at < utcnow()))
        session.add(
            SignInRecord(
                digest=digest_of(token), key_digest=digest_of(secret), expires_at=utcnow() + SIGN_IN_LIFETIME
            )
        )
    return token


def sign_out(database: Database, token: str) -> None:
    with database.transaction() as session:
        session.execute(delete(SignInRecord).filter_by(digest=digest_of(token)))
    outlast_leases()


def _replace_key(session: Session, name: str, secret: str, predict_only: bool) -> None:
    session.merge(
        KeyRecord(
            name=name,
            digest=digest_of(secret),
            predict_only=predict_only,
            created_at=utcnow(),
            revoked_at=None,
        )
    )
