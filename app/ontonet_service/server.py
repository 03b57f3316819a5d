"""Runs the application on a socket."""

import socket
from ipaddress import ip_address
from threading import Thread

import uvicorn

from ontonet.errors import InputError
from ontonet_service.application import create_app
from ontonet_service.logs import configure_logging
from ontonet_service.settings import Settings

REQUEST_GRACE = 2  # seconds that open requests get after SIGTERM; an event stream would never end by itself


class AnnouncingServer(uvicorn.Server):
    def __init__(self, config: uvicorn.Config, settings: Settings, url: str) -> None:
        super().__init__(config)
        self._settings = settings
        self._url = url

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        await super().startup(sockets)
        if not self.started:
            return
        print(f"Ontonet is serving at {self._url} (API docs: {self._url}/docs)", flush=True)
        if self._settings.demo:
            from ontonet_service.demo import run_demo

            Thread(target=run_demo, args=(self._url, self._settings.api_key), daemon=True).start()


def run_server(settings: Settings) -> None:
    # The log would part the demo's lines.
    is_quiet = settings.demo and "log_level" not in settings.model_fields_set
    configure_logging("warning" if is_quiet else settings.log_level)
    config = uvicorn.Config(
        create_app(settings),
        lifespan="on",
        ws="none",
        log_config=None,
        access_log=False,
        server_header=False,
        timeout_graceful_shutdown=REQUEST_GRACE,
    )
    with listen(settings.host, settings.port) as listener:
        AnnouncingServer(config, settings, _local_url(listener)).run([listener])


def listen(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    except OSError as error:
        raise InputError(
            f"Cannot listen on {host}:{port}: {error.strerror}. See --host and --port."
        ) from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _local_url(listener: socket.socket) -> str:
    host, port, *_ = listener.getsockname()
    is_everywhere = ip_address(host).is_unspecified
    if listener.family == socket.AF_INET6:
        return f"http://[{'::1' if is_everywhere else host}]:{port}"
    return f"http://{'127.0.0.1' if is_everywhere else host}:{port}"
