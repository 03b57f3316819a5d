"""Compiled loops for long tables. In numpy, scaling takes a dozen passes over a column; here it takes one."""

from collections.abc import Callable
from dataclasses import fields
from typing import Any

import numpy as np
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic
from numpy.typing import NDArray

from ontonet.compiled.jit import kernel
from ontonet.compiled.lanes import Lanes
from ontonet.tables.scaling import Scaling

_SETTINGS = [field.name for field in fields(Scaling) if field.name != "clip"]


def _typed_apply(context: Any, x: Any, settings: Any, clip: Any) -> Any:
    """`Scaling.apply` itself, run on registers."""

    def write(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        value, numbers, clipped = arguments
        registers: list[Any] = [Lanes(builder, each) for each in cgutils.unpack_tuple(builder, numbers)]
        named = dict(zip(_SETTINGS, registers, strict=True))
        on, off = (Scaling(**named, clip=switch).apply(Lanes(builder, value)) for switch in (True, False))
        return builder.select(clipped, on.value, off.value)

    return types.float64(x, settings, clip), write


_apply = intrinsic(_typed_apply)


def _compile_scale() -> Callable[..., tuple[int, int]]:
    # numba's disk cache notices changes only to this file and to closures, so this stands for the formula.
    trace = float(Scaling(16.0, 20.0).apply(np.array([-3.0, 50.0, 1e300])).prod())

    def scale(
        x: Any, out: Any, low: float, high: float, fill: float, settings: Any, clip: bool
    ) -> tuple[int, int]:
        n_gaps = n_far = int(0 * trace)
        for i in range(len(x)):
            gap = x[i] != x[i]
            n_gaps += gap
            n_far += (x[i] < low) | (x[i] > high)
            out[i] = _apply(fill if gap else x[i], settings, clip)
        return n_gaps, n_far

    return kernel(scale)


_scale = _compile_scale()


def scale(
    x: NDArray[Any], out: NDArray[Any], plausible: tuple[float, float], fill: float, scaling: Scaling
) -> tuple[int, int]:
    """Write one scaled column, and count its gaps and its values outside `plausible`."""
    x = np.ascontiguousarray(x, np.float64).view()
    x.flags.writeable = False  # or writable and read-only columns would each be compiled for
    return _scale(x, out, *plausible, fill, tuple(getattr(scaling, name) for name in _SETTINGS), scaling.clip)


@kernel
def indicate(positions: NDArray[np.int32], level: int, out: NDArray[Any]) -> None:
    for i in range(len(positions)):
        out[i] = 1.0 if positions[i] == level else 0.0


def warm_up() -> None:
    """Compile or load the loops now, so that no fit or request waits for them."""
    for dtype in np.float32, np.float64:
        scale(np.zeros(2), np.empty(2, dtype), (0.0, 1.0), 0.0, Scaling(0.0, 1.0))
        indicate(np.zeros(2, np.int32), 0, np.empty(2, dtype))
