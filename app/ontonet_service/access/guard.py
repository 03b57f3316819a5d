"""The middleware that every request passes. A path is closed unless it is listed here."""

import re
from collections.abc import Mapping

from starlette.requests import cookie_parser
from starlette.types import ASGIApp, Receive, Scope, Send

from ontonet.errors import InputError
from ontonet_service.access import keys
from ontonet_service.access.origins import check_host, check_same_origin, is_loopback
from ontonet_service.database import Database
from ontonet_service.database.leases import Leases
from ontonet_service.errors import Forbidden, Unauthorized
from ontonet_service.settings import Settings

COOKIE = "ontonet_session"
READING_METHODS = ("GET", "HEAD", "OPTIONS")
# Health checks, and files that are the same on every installation.
PUBLIC_PATHS = re.compile(r"/|/healthz|/v2/health/(live|ready)|/docs|/openapi\.json|/static/.+")
PREDICTING_PATHS = re.compile(r"/api/v1/models/[^/]+/predict|/api/v1/session|/v2(/.*)?")


def prepare_keys(settings: Settings, database: Database) -> None:
    """Stores the key from the environment, and refuses to face a network without any."""
    if settings.api_key:
        keys.adopt_environment_key(database, settings.api_key.get_secret_value())
    if not is_loopback(settings.host) and all(key.revoked_at for key in keys.list_keys(database)):
        raise InputError(
            f"Listening on {settings.host} needs a key that is not revoked. "
            "Set ONTONET_API_KEY, or run `ontonet keys create NAME`."
        )


class Guard:
    def __init__(self, app: ASGIApp, settings: Settings, database: Database) -> None:
        self._app = app
        self._settings = settings
        self._database = database
        self._callers = Leases(self._identify)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "http":
            headers = dict(scope["headers"])
            check_host(headers.get(b"host", b""), self._settings)
            if scope["method"] not in READING_METHODS:
                check_same_origin(headers)
            if not PUBLIC_PATHS.fullmatch(scope["path"]):
                scope["user"] = await self._admit(_secret(headers), scope["path"])
        await self._app(scope, receive, send)

    async def _admit(self, secret: str, path: str) -> keys.Caller:
        caller = await self._callers.get(secret and keys.digest_of(secret))
        if caller is None and secret:
            raise Unauthorized("The key is unknown or revoked, or the sign-in has expired.")
        if caller is None:
            raise Unauthorized("This call needs a key, sent as `Authorization: Bearer KEY`.")
        if caller.predict_only and not PREDICTING_PATHS.fullmatch(path):
            raise Forbidden(f"The key {caller.key!r} may only predict.")
        return caller

    def _identify(self, digest: str) -> keys.Caller | None:
        with self._database.transaction() as session:
            if is_loopback(self._settings.host) and not keys.any_key_was_made(session):
                return keys.Caller(key=None)
            return keys.identify(session, digest)


def bearer_secret(authorization: str) -> str:
    scheme, _, secret = authorization.partition(" ")
    return secret.strip() if scheme.lower() == "bearer" else ""


def _secret(headers: Mapping[bytes, bytes]) -> str:
    if secret := bearer_secret(headers.get(b"authorization", b"").decode("latin-1")):
        return secret
    return cookie_parser(headers.get(b"cookie", b"").decode("latin-1")).get(COOKIE, "")
