"""The exit codes."""

import typer

FAILED = 1
MISUSED = 2
UNREACHABLE = 3
INTERRUPTED = 130  # as a shell reports SIGINT
BROKEN_PIPE = 141  # and SIGPIPE


class Failure(typer.TyperException):
    def __init__(self, message: str, exit_code: int = FAILED) -> None:
        super().__init__(message)
        self.exit_code = exit_code
