"""The one way in which this library calls on numba."""

import logging
from collections.abc import Callable
from typing import Any, TypeVar

import numba
from numba.core import event

Function = TypeVar("Function", bound=Callable[..., Any])

# Sums may be reordered and fused. Unlike with plain `fastmath`, comparisons still see NaN and infinity.
FAST = {"reassoc", "contract", "arcp", "nsz", "afn"}
OPTIONS = {
    "fastmath": FAST,
    "error_model": "numpy",
    "_nrt": False,
    "no_cfunc_wrapper": True,
    # A call would reach one copy of its callee in the process that compiles, and another, which rounds
    # differently, in those that load the disk cache. Then one seed would give two models.
    "forceinline": True,
}
COMPILING = "Compiling Ontonet's kernels on their first use. This takes some seconds."


class _Notice(event.Listener):  # type: ignore[misc]
    """Says once why the first fit is slow. A kernel that is found in the disk cache raises no event."""

    given = False

    def on_start(self, started: Any) -> None:
        if not self.given and str(started.data["dispatcher"].py_func.__module__).startswith("ontonet."):
            self.given = True
            logging.getLogger("ontonet").warning(COMPILING)

    def on_end(self, _: Any) -> None:
        pass


event.register("numba:compile", _Notice())


def cached(compiler: Callable[..., Any], function: Callable[..., Any], **options: Any) -> Any:
    try:
        return compiler(cache=True, **options)(function)
    except RuntimeError:  # neither the package's folder nor the user's cache can be written
        return compiler(**options)(function)


def kernel(function: Function) -> Function:
    """A loop over arrays that it is given. It allocates nothing, so it needs no reference counting."""
    return cached(numba.njit, function, nogil=True, **OPTIONS)  # type: ignore[no-any-return]


def part(function: Function) -> Function:
    """The same for a piece that only kernels call, which compiles sooner without a wrapper for Python."""
    return numba.njit(no_cpython_wrapper=True, **OPTIONS)(function)  # type: ignore[no-any-return]
