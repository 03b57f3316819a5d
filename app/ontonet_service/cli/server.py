"""The commands that keep running: `serve` and `worker`."""

from typing import Annotated

import typer

from ontonet_service.cli.settings import DatabaseUrl, read_settings

Slots = Annotated[int | None, typer.Option(min=0, help="Fits to run at once.", show_default="half the cores")]


def serve(
    host: Annotated[
        str | None, typer.Option(help="Any address but loopback needs a key.", show_default="127.0.0.1")
    ] = None,
    port: Annotated[
        int | None, typer.Option(min=0, max=65535, help="0 takes a free one.", show_default="8000")
    ] = None,
    database_url: DatabaseUrl = None,
    slots: Slots = None,
    demo: Annotated[bool, typer.Option("--demo", help="On an empty database, train one example.")] = False,
) -> None:
    """Every option is also an ONTONET_* environment variable."""
    settings = read_settings(host=host, port=port, database_url=database_url, slots=slots, demo=demo or None)
    from ontonet_service.server import run_server

    run_server(settings)


def worker(database_url: DatabaseUrl = None, slots: Slots = None) -> None:
    from ontonet_service.logs import configure_logging
    from ontonet_service.worker.worker import run_worker

    settings = read_settings(database_url=database_url, slots=slots)
    configure_logging(settings.log_level)
    run_worker(settings)
