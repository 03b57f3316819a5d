"""The child processes in which fits run, so that a fit can be killed and can never stall its worker."""

import multiprocessing
import signal
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from multiprocessing.connection import Connection
from queue import LifoQueue

import psutil

from ontonet_service.worker.messages import News, Order, Stop

# Forking from a server that has loaded the kernels replaces a killed process in milliseconds, not seconds,
# and lets the slots share that memory. The worker itself has threads, so it must not be the one to fork.
if "forkserver" in multiprocessing.get_all_start_methods():
    multiprocessing.set_forkserver_preload(["ontonet_service.worker.warm"])
    PROCESSES = multiprocessing.get_context("forkserver")
else:
    PROCESSES = multiprocessing.get_context("spawn")  # type: ignore[assignment]


class ProcessDied(Exception):
    """The slot's process ended in the middle of a fit."""


class Slot:
    """One child process, which keeps the datasets of its last fit."""

    def __init__(self) -> None:
        self._start()

    def send(self, message: Order | Stop) -> None:
        with self._noticing_death():
            self._pipe.send(message)

    def receive(self, timeout: float) -> News | None:
        with self._noticing_death():
            return self._pipe.recv() if self._pipe.poll(timeout) else None

    def memory(self) -> int:
        """Resident bytes."""
        with suppress(psutil.NoSuchProcess):
            return self._handle.memory_info().rss
        return 0

    def is_alive(self) -> bool:
        return not self._pipe.closed and self._process.is_alive()

    def restart(self) -> None:
        self.kill()
        self._start()

    def kill(self) -> None:
        # Through psutil, since multiprocessing takes a process for dead once its fork server has died.
        with suppress(psutil.NoSuchProcess):
            self._handle.kill()
        self._process.join()
        self._pipe.close()

    def _start(self) -> None:
        try:
            self._fork()
        except (EOFError, OSError, psutil.NoSuchProcess):  # it, or the fork server, was killed just then
            self._fork()

    def _fork(self) -> None:
        self.dataset_ids: set[str] = set()
        self._pipe, child_end = PROCESSES.Pipe()
        self._process = PROCESSES.Process(target=_serve, args=(child_end,), daemon=True)
        with child_end:
            self._process.start()
        self._handle = psutil.Process(self._process.pid)

    @contextmanager
    def _noticing_death(self) -> Iterator[None]:
        try:
            yield
        except (EOFError, OSError):
            self.kill()
            code = self._process.exitcode or 0
            raise ProcessDied(signal.Signals(-code).name if code < 0 else f"exit code {code}") from None


class SlotPool:
    def __init__(self, size: int) -> None:
        self._all = [Slot() for _ in range(size)]
        self._idle: LifoQueue[Slot] = LifoQueue()  # the latest used is likeliest to hold the dataset
        for slot in self._all:
            self._idle.put(slot)

    @contextmanager
    def borrow(self) -> Iterator[Slot]:
        slot = self._idle.get()
        try:
            yield slot
        finally:
            self._idle.put(slot)

    @property
    def is_busy(self) -> bool:
        return self._idle.qsize() < len(self._all)

    def close(self) -> None:
        for slot in self._all:
            slot.kill()


def _serve(pipe: Connection) -> None:
    from ontonet_service.worker import fitter, warm  # noqa: F401  (only child processes load the engine)

    fitter.serve(pipe)
