"""Keeps web pages from driving the service through their visitor's browser."""

from collections.abc import Mapping
from functools import lru_cache
from ipaddress import ip_address
from urllib.parse import urlsplit

from ontonet_service.errors import Forbidden
from ontonet_service.settings import Settings


@lru_cache(maxsize=64)
def is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def check_host(host_header: bytes, settings: Settings) -> None:
    """A page can point its own name at 127.0.0.1, but the Host header still carries that name."""
    name = _host_name(host_header)
    if is_loopback(name) or name in settings.allowed_hosts:
        return
    # Off loopback keys are on, and callers use names that the server cannot know.
    if settings.allowed_hosts or is_loopback(settings.host):
        raise Forbidden(f"The Host {name!r} is not allowed. If it is yours, add it to ONTONET_ALLOWED_HOSTS.")


def check_same_origin(headers: Mapping[bytes, bytes]) -> None:
    """Browsers say where a request comes from. Other callers send neither header."""
    if site := headers.get(b"sec-fetch-site"):
        is_foreign = site not in (b"same-origin", b"none")
    else:
        is_foreign = b"origin" in headers and headers[b"origin"].partition(b"://")[2] != headers.get(b"host")
    if is_foreign:
        raise Forbidden("A page from another Origin may not write to this service.")


@lru_cache(maxsize=64)
def _host_name(host_header: bytes) -> str:
    try:
        return urlsplit(f"//{host_header.decode()}").hostname or ""
    except ValueError:
        return ""
