"""The `ontonet` command."""

import io
import os
import sys
from collections.abc import Sequence
from contextlib import suppress

import typer

from ontonet.errors import InputError
from ontonet_service.cli.commands import command_line
from ontonet_service.cli.exits import BROKEN_PIPE, FAILED, INTERRUPTED
from ontonet_service.cli.progress import is_working
from ontonet_service.cli.terminal import say
from ontonet_service.errors import Refusal


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # its encoding may lack a name's letters, or the bars
    status = run(sys.argv[1:])
    if status == BROKEN_PIPE or is_working():
        os._exit(status)  # an orderly exit would wait for a fit's thread, or flush into the closed pipe
    sys.exit(status)


def run(arguments: Sequence[str]) -> int:
    """Carries out a command line, and gives its exit code."""
    try:
        group = command_line()
        with suppress(typer.Exit), group.make_context("ontonet", list(arguments) or ["--help"]) as context:
            group.invoke(context)
        sys.stdout.flush()
    except KeyboardInterrupt:
        say("Interrupted.")
        return INTERRUPTED
    except BrokenPipeError:
        return BROKEN_PIPE
    except typer.TyperException as error:
        misused = getattr(error, "ctx", None)
        hint = f" (see `{misused.command_path} --help`)" if misused else ""
        return _fail(error.format_message() + hint, error.exit_code)
    except (InputError, Refusal) as error:
        return _fail(str(error))
    except OSError as error:
        return _fail(f"{error.filename}: {error.strerror}." if error.filename else str(error))
    except MemoryError:
        return _fail("There is not enough memory.")
    except Exception as error:
        if os.environ.get("ONTONET_TRACEBACK"):
            raise
        return _fail(f"{type(error).__name__}: {error} (ONTONET_TRACEBACK=1 shows where)")
    return 0


def _fail(message: str, status: int = FAILED) -> int:
    say(" ".join(map(str.strip, message.splitlines())), "error")
    return status
