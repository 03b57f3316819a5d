"""Joins the command line's options with the `ONTONET_*` variables, which they override."""

from typing import TYPE_CHECKING, Annotated, Any

import typer

if TYPE_CHECKING:
    from ontonet_service.settings import Settings

DatabaseUrl = Annotated[
    str | None,
    typer.Option(
        metavar="URL", help="sqlite:///PATH or postgresql://...", show_default="sqlite:///ontonet.db"
    ),
]


def read_settings(**options: Any) -> "Settings":
    from pydantic import ValidationError

    from ontonet.errors import InputError
    from ontonet_service.settings import Settings

    try:
        return Settings(**{name: value for name, value in options.items() if value is not None})
    except ValidationError as error:
        faults = (f"ONTONET_{str(fault['loc'][0]).upper()}: {fault['msg']}" for fault in error.errors())
        raise InputError("; ".join(faults)) from None
