"""The time and the memory that a piece of work takes, in this process or in a server's."""

import ctypes
import gc
import re
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import psutil
import pyarrow

MOST_RUNS = 5
ENOUGH_SECONDS = 1.0  # work is repeated until it has taken this long


class Cost(NamedTuple):
    seconds: float
    megabytes: float


def cost_of(work: Callable[[], object]) -> Cost:
    """The least time of a few runs, and the most that resident memory rose, child processes included."""
    _release_free_memory()
    processes = [psutil.Process(), *psutil.Process().children(recursive=True)]
    for process in processes:
        Path(f"/proc/{process.pid}/clear_refs").write_text("5")  # resets the peak to the present size
    before, times = sum(map(_peak_megabytes, processes)), []
    while len(times) < MOST_RUNS and sum(times) < ENOUGH_SECONDS:
        started = time.perf_counter()
        work()
        times.append(time.perf_counter() - started)
    return Cost(
        min(times), max(sum(map(_peak_megabytes, filter(psutil.Process.is_running, processes))) - before, 0)
    )


def _peak_megabytes(process: psutil.Process) -> float:
    found = re.search(r"VmHWM:\s*(\d+) kB", Path(f"/proc/{process.pid}/status").read_text())
    return int(found[1]) * 1024 / 1e6 if found else 0.0


def _release_free_memory() -> None:
    """Or work could reuse what earlier work freed, and seem to need nothing."""
    gc.collect(1)
    pyarrow.default_memory_pool().release_unused()
    ctypes.CDLL(None).malloc_trim(0)
