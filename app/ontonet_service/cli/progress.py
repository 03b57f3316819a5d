"""Progress on standard error: a bar under the lines on a terminal, and plain lines in a pipe."""

import sys
import threading
import time
from collections.abc import Callable, Mapping
from typing import Any, Self, TypeVar

from ontonet.display.wording import round_line
from ontonet_service.cli.terminal import safe, say

QUIET_SECONDS = 10.0  # in a pipe, a line says after this long that the work goes on
THREAD = "command"

Result = TypeVar("Result")


class Progress:
    """The plain lines."""

    def __init__(self) -> None:
        self.started = self._last_line = time.monotonic()
        self._stage = ""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        pass

    def stage(self, text: str, total: int | None = None) -> None:
        self._stage = text

    def count(self, done: int, line: str) -> None:
        self.line(line)

    def line(self, text: str) -> None:
        self._last_line = time.monotonic()
        say(text)

    def round(self, round: Mapping[str, Any]) -> None:
        self.line(round_line(round))

    def tick(self) -> None:
        if time.monotonic() - self._last_line >= QUIET_SECONDS:
            self.line(f"{self._stage} ({time.monotonic() - self.started:.0f} s)")

    def run(self, work: Callable[[], Result]) -> Result:
        """Works on another thread, since Ctrl-C would wait for a kernel or get lost in the compiler."""
        from concurrent.futures import ThreadPoolExecutor, wait

        pool = ThreadPoolExecutor(1, THREAD)
        result = pool.submit(work)
        while wait([result], QUIET_SECONDS / 20).not_done:
            self.tick()
        pool.shutdown()
        return result.result()


class Bar(Progress):
    def __init__(self) -> None:
        from rich import progress
        from rich.console import Console

        super().__init__()
        self._bar = progress.Progress(
            progress.SpinnerColumn(),
            progress.TextColumn("{task.description}", markup=False),
            progress.BarColumn(24),
            progress.TaskProgressColumn("{task.completed:,.0f} of {task.total:,.0f}"),
            progress.TimeElapsedColumn(),
            console=Console(stderr=True),
            transient=True,
            redirect_stdout=False,
            refresh_per_second=8,
        )
        self._task = self._bar.add_task("", total=None)

    def __enter__(self) -> Self:
        self._bar.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._bar.stop()

    def stage(self, text: str, total: int | None = None) -> None:
        self._bar.remove_task(self._task)  # a task cannot lose its total
        self._task = self._bar.add_task(safe(text), total=total)

    def count(self, done: int, line: str) -> None:
        self._bar.update(self._task, completed=done)

    def line(self, text: str) -> None:
        self._bar.console.out(safe(text), style="dim", highlight=False)

    def tick(self) -> None:
        """The bar moves by itself."""


def is_working() -> bool:
    """Whether work that `run` began was left behind by an interruption."""
    return any(thread.name.startswith(THREAD) for thread in threading.enumerate())


def open_progress() -> Progress:
    return Bar() if sys.stderr.isatty() else Progress()
