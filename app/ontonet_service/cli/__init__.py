"""The `ontonet` command. Each command imports what it needs when it runs, so that `--help` is quick."""

import sys

import typer

from ontonet_service.cli import keys, server

app = typer.Typer(
    help="Grow small, accurate, readable neural networks from tables.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
app.command()(server.serve)
app.command()(server.worker)
app.add_typer(keys.app, name="keys")


def main() -> None:
    from ontonet.errors import InputError
    from ontonet_service.errors import Refusal

    try:
        app(prog_name="ontonet")
    except (InputError, Refusal, OSError) as error:
        sys.exit(f"error: {error}")
