"""Refusals that the service addresses to its callers, besides the library's `InputError` (422)."""


class Refusal(Exception):
    """A request that will not be served. The message says why, in words the caller can act on."""

    status = 400


class Unauthorized(Refusal):
    status = 401


class Forbidden(Refusal):
    status = 403


class NotFound(Refusal):
    status = 404


class Conflict(Refusal):
    status = 409


class TooLarge(Refusal):
    status = 413


class UnsupportedMediaType(Refusal):
    status = 415


class TooManyRequests(Refusal):
    status = 429


class Unavailable(Refusal):
    status = 503
