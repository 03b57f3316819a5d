"""The list of commands. Only the module of the one that runs is imported, so `--help` imports none."""

from functools import cache
from importlib import import_module
from inspect import getdoc
from typing import TYPE_CHECKING, Any

import typer
from typer.core import TyperCommand, TyperGroup

if TYPE_CHECKING:
    from typer._click import Command

# Each command's module, and its summary. The rest of its help is its function's docstring.
SECTIONS = {
    "With files": {
        "inspect": ("inspecting", "Show how a table is read, and what its columns hold."),
        "train": ("training", "Grow a network that predicts one column."),
        "compare": ("training", "Cross-validate several settings on the same folds."),
        "predict": ("predicting", "Predict a table's rows, as CSV."),
        "evaluate": ("predicting", "Score a model on a table that has its target."),
        "explain": ("explaining", "Say what a model has learned, or why a row gets its prediction."),
        "export": ("exporting", "Write a model as Python, C, SQL, ONNX, LaTeX or text."),
    },
    "With a server": {
        "submit": ("submitting", "Upload a table, and start a job on it."),
        "follow": ("jobs", "Show a job's progress until it ends."),
        "jobs": ("jobs", "List the jobs, the newest first."),
        "stop": ("jobs", "End a job early, and keep its best network so far."),
        "cancel": ("jobs", "End a job with no model."),
    },
    "Running a server": {
        "serve": ("server", "Start the HTTP service and the web app."),
        "worker": ("server", "Run the jobs of the service that shares a database."),
        "keys": ("keys", "Create, list and revoke the keys that callers need."),
    },
}
COMMANDS = {name: entry for section in SECTIONS.values() for name, entry in section.items()}


class LazyGroup(TyperGroup):
    def list_commands(self, ctx: Any) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: Any, cmd_name: str) -> "Command | None":
        return _load(cmd_name) if cmd_name in COMMANDS else None

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        width = max(map(len, COMMANDS))
        for title, section in SECTIONS.items():
            with formatter.section(title):
                formatter.write_dl([(name.ljust(width), summary) for name, (_, summary) in section.items()])

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        if args[:1] == ["--version"]:
            from importlib.metadata import version

            typer.echo(f"ontonet {version('ontonet')}")
            raise typer.Exit
        return super().parse_args(ctx, args)


class SectionedCommand(TyperCommand):
    """Lists options under their `rich_help_panel`, without importing rich."""

    def format_options(self, ctx: Any, formatter: Any) -> None:
        sections: dict[str, list[tuple[str, str]]] = {"Arguments": [], "Options": []}
        for parameter in self.get_params(ctx):
            title = getattr(parameter, "rich_help_panel", None) or f"{parameter.param_type_name.title()}s"
            if record := parameter.get_help_record(ctx):
                sections.setdefault(title, []).append((record[0].removesuffix(" <path>"), record[1]))
        for title, records in sections.items():
            if records:
                with formatter.section(title):
                    formatter.write_dl(records, col_max=24)


def command_line() -> LazyGroup:
    return LazyGroup(
        name="ontonet",
        commands=dict.fromkeys(COMMANDS),  # type: ignore[arg-type]  # only to suggest one after a typo
        help="Grow small, accurate, readable neural networks from tables.",
        epilog="`ontonet COMMAND --help` lists a command's options. `ontonet --version` shows the release.",
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
    )


@cache
def _load(name: str) -> "Command":
    from ontonet_service.cli.fields import with_fields_as_options

    home, summary = COMMANDS[name]
    found = getattr(import_module(f"ontonet_service.cli.{home}"), name)
    if isinstance(found, typer.Typer):
        found.info.help = summary
        return typer.main.get_command(found)
    app = typer.Typer(add_completion=False, rich_markup_mode=None)
    help = f"{summary}\n\n{getdoc(found) or ''}"
    app.command(name, cls=SectionedCommand, help=help)(with_fields_as_options(found))
    return typer.main.get_command(app)
