"""Work is always cut into the same pieces, and threads only share them out, so they never change a result."""

import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from typing import Any

from threadpoolctl import OpenBLASController, ThreadpoolController

Spread = Callable[[Callable[[Any], Any], Iterable[Any]], Iterator[Any]]  # as `map`


@cache
def _controller(with_scipy: bool) -> ThreadpoolController:
    """Finding the libraries takes longer than a small fit. SciPy brings its own, and may come later."""
    return ThreadpoolController()


@contextmanager
def _in_control() -> Iterator[None]:
    """threadpoolctl heeds only the first thread that sets a limit, but a fit may run on any."""
    OpenBLASController.clear_controlling_thread(force=True)
    yield
    OpenBLASController.clear_controlling_thread()


class _SerialBlas:
    """BLAS sums differently on several threads. Its setting is global, so the last fit to end restores it."""

    def __init__(self) -> None:
        self.lock, self.fits = threading.Lock(), 0

    def __enter__(self) -> None:
        with self.lock:
            if not self.fits:
                with _in_control():
                    self.limiter = _controller("scipy.linalg" in sys.modules).limit(limits=1, user_api="blas")
            self.fits += 1

    def __exit__(self, *error: object) -> None:
        with self.lock:
            self.fits -= 1
            if not self.fits:
                with _in_control():
                    self.limiter.restore_original_limits()


_serial_blas = _SerialBlas()


@contextmanager
def threads(n_jobs: int) -> Iterator[Spread]:
    with _serial_blas:
        if n_jobs == 1:
            yield map
        else:
            with ThreadPoolExecutor(n_jobs, "ontonet") as executor:
                yield executor.map
