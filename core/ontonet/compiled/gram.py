"""Gram matrices from 16-bit integers, of which an x86 processor multiplies twice as many at once as floats.

Each stretch of a signal is scaled to the same length and rounded, and products of those are summed exactly.
The result is the Gram matrix of signals with a little noise added, 4e-8 of their mean square. In least
squares that acts as so much more ridge, which is less than float32 can hold beside the diagonal.
"""

from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba import intp
from numba.core import cgutils, codegen, config
from numba.extending import intrinsic

from ontonet.arrays import Floats, Integers
from ontonet.compiled.jit import kernel
from ontonet.compiled.lanes import Lanes, broadcast

STRETCH = 512  # rows; a longer one would round more coarsely
LENGTH = 32_767  # no entry can exceed it, and no sum of products its square, so nothing overflows
HIGH, WIDE = 6, 16  # sums kept at once: twelve of AVX2's sixteen registers
FEWEST_SIGNALS = 128  # for fewer, rounding takes longer than it saves
HAS_PAIRED_PRODUCTS = "+avx2" in (config.CPU_FEATURES or codegen.get_host_cpu_features())


def gram(signals: Floats) -> Floats:
    """signals · signalsᵀ, from [signals, rows]. Only float32 signals are rounded."""
    m = len(signals)
    if signals.dtype != np.float32 or m < FEWEST_SIGNALS or not HAS_PAIRED_PRODUCTS:
        return signals @ signals.T
    size = m + -m % np.lcm(HIGH, WIDE)
    whole, units = np.zeros((size, STRETCH), np.int16), np.zeros(size, np.float32)
    panel, sums = np.empty((STRETCH // 2, WIDE), np.int32), np.zeros((size, size), np.float32)
    for start in range(0, signals.shape[1], STRETCH):
        stretch = np.ascontiguousarray(signals[:, start : start + STRETCH])
        _round(stretch, whole, units)
        _add_products(whole.view(np.int32), (stretch.shape[1] + 1) // 2, units, panel, sums)
    _mirror(sums)
    return sums[:m, :m]


@kernel
def _round(stretch: Floats, whole: Integers, units: Floats) -> None:
    for j in range(len(stretch)):
        signal, rounded, square = stretch[j], whole[j], np.float32(1e-30)
        for k in range(len(signal)):
            square += signal[k] * signal[k]
        units[j] = np.sqrt(square) / LENGTH
        scale = np.float32(1) / units[j]
        for k in range(len(signal)):
            rounded[k] = np.int32(np.rint(signal[k] * scale))
        rounded[len(signal) :] = 0


@kernel
def _add_products(pairs: Integers, n_pairs: int, units: Floats, panel: Integers, sums: Floats) -> None:
    """To the lower triangle of sums. pairs [signals, STRETCH / 2] holds two rows in each entry."""
    for left in range(0, len(pairs), WIDE):
        for k in range(n_pairs):
            for j in range(WIDE):
                panel[k, j] = pairs[np.uintp(left + j), k]
        for top in range(left - left % HIGH, len(pairs), HIGH):
            _add_tile(pairs, panel, units, sums, intp(n_pairs), top, left)


@kernel
def _mirror(sums: Floats) -> None:
    for left in range(0, len(sums), WIDE):
        for i in range(left, len(sums)):
            for j in range(left, min(i, left + WIDE)):
                sums[j, i] = sums[i, j]


@intrinsic  # type: ignore[untyped-decorator]
def _add_tile(typing: Any, pairs: Any, panel: Any, units: Any, sums: Any, n: Any, top: Any, left: Any) -> Any:
    """sums[top : top + HIGH, left : left + WIDE] += the products of those signals with the panel's."""
    floats, integers = ir.VectorType(ir.FloatType(), WIDE), ir.VectorType(ir.IntType(32), WIDE)

    def generate(context: Any, b: Any, signature: Any, values: Any) -> Any:
        pairs, panel, units, sums = zip(signature.args[:4], values, strict=False)
        n, top, left = values[4:]

        def at(array: Any, *indices: Any) -> Any:
            kind, value = array
            return cgutils.get_item_pointer(
                context, b, kind, context.make_array(kind)(context, b, value), indices
            )

        def vector(pointer: Any, kind: Any) -> Any:
            return b.load(b.bitcast(pointer, kind.as_pointer()), align=4)

        rows = [b.add(top, top.type(i)) for i in range(HIGH)]
        totals = [cgutils.alloca_once_value(b, integers(None)) for _ in rows]
        with cgutils.for_range(b, n) as loop:
            across = vector(at(panel, loop.index, n.type(0)), integers)
            for row, total in zip(rows, totals, strict=True):
                down = broadcast(b, b.load(at(pairs, row, loop.index)), WIDE).value
                b.store(b.add(b.load(total), _paired_products(b, down, across)), total)
        for row, total in zip(rows, totals, strict=True):
            place = b.bitcast(at(sums, row, left), floats.as_pointer())
            unit = broadcast(b, b.load(at(units, row)), WIDE) * Lanes(b, vector(at(units, left), floats))
            new = Lanes(b, vector(place, floats)) + unit * Lanes(b, b.sitofp(b.load(total), floats))
            b.store(new.value, place, align=4)
        return context.get_dummy_value()

    return numba.void(pairs, panel, units, sums, n, top, left), generate


def _paired_products(b: Any, *operands: Any) -> Any:
    """Each lane's two products, added. LLVM makes one instruction of this."""
    halves, wholes = (ir.VectorType(ir.IntType(bits), 2 * WIDE) for bits in (16, 32))
    products = b.mul(*(b.sext(b.bitcast(each, halves), wholes) for each in operands))
    picks = (ir.VectorType(ir.IntType(32), WIDE)(list(range(first, 2 * WIDE, 2))) for first in (0, 1))
    return b.add(*(b.shuffle_vector(products, products, pick) for pick in picks))
