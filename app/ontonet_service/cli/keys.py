"""`ontonet keys`. These commands work on the database itself, so they need no key and no server."""

from contextlib import closing
from typing import TYPE_CHECKING, Annotated

import typer

from ontonet_service.cli.settings import DatabaseUrl, read_settings

if TYPE_CHECKING:
    from ontonet_service.database import Database

keys = typer.Typer(add_completion=False, rich_markup_mode=None)


@keys.command("create")
def create(
    name: str,
    predict_only: Annotated[
        bool, typer.Option("--predict-only", help="Allow nothing but predictions.")
    ] = False,
    database_url: DatabaseUrl = None,
) -> None:
    """Print a new key, which is shown only this once. From the first key on, every caller needs one."""
    from ontonet_service.access.keys import create_key

    with _open(database_url) as database:
        typer.echo(create_key(database, name, predict_only=predict_only))


@keys.command("list")
def list_(database_url: DatabaseUrl = None) -> None:
    """Show each key's name, reach, date and state."""
    from ontonet_service.access.keys import list_keys

    with _open(database_url) as database:
        for key in list_keys(database):
            reach = "predict-only" if key.predict_only else "full"
            typer.echo(
                f"{key.name}\t{reach}\t{key.created_at:%Y-%m-%d}\t{'revoked' if key.revoked_at else 'active'}"
            )


@keys.command("revoke")
def revoke(name: str, database_url: DatabaseUrl = None) -> None:
    """Refuse a key, and the browsers signed in with it, on every server from now on."""
    from ontonet_service.access.keys import revoke_key

    with _open(database_url) as database:
        revoke_key(database, name)


def _open(database_url: str | None) -> "closing[Database]":
    from ontonet_service.database import Database

    return closing(Database.open(read_settings(database_url=database_url).database_url))
