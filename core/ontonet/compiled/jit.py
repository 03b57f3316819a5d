"""The one way in which this library calls on numba."""

from collections.abc import Callable
from typing import Any, TypeVar

import numba

Function = TypeVar("Function", bound=Callable[..., Any])

# Sums may be reordered and fused. Unlike with plain `fastmath`, comparisons still see NaN and infinity.
FAST = {"reassoc", "contract", "arcp", "nsz", "afn"}


def cached(compiler: Callable[..., Any], function: Callable[..., Any], **options: Any) -> Any:
    try:
        return compiler(cache=True, **options)(function)
    except RuntimeError:  # neither the package's folder nor the user's cache can be written
        return compiler(**options)(function)


def kernel(function: Function) -> Function:
    """A loop over arrays that it is given. It allocates nothing, so it needs no reference counting."""
    options = {
        "nogil": True,
        "fastmath": FAST,
        "error_model": "numpy",
        "_nrt": False,
        "no_cfunc_wrapper": True,
    }
    return cached(numba.njit, function, **options)  # type: ignore[no-any-return]


def part(function: Function) -> Function:
    """The same for a piece that only kernels call, which compiles sooner without a wrapper for Python."""
    options = {"fastmath": FAST, "error_model": "numpy", "_nrt": False}
    return numba.njit(no_cpython_wrapper=True, no_cfunc_wrapper=True, **options)(function)  # type: ignore[no-any-return]
