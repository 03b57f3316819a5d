"""Turns a transfer function into one fused kernel that runs a node on a block of rows, forwards or backwards.

Kernels are reached by address, so the loops that call them compile once for any pool, and a function is
compiled only when it is first used.
"""

import threading
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache, partial
from pathlib import Path
from typing import Any

import numba
from llvmlite import ir
from numba.core import cgutils
from numba.extending import intrinsic

from ontonet.compiled.jit import cached
from ontonet.compiled.lanes import Lanes, broadcast
from ontonet.transfer import TransferFunction, find_function, primitives
from ontonet.transfer.derivatives import Dual

BLOCK = 128  # rows; one block of a few hundred signals stays in the processor's second-level cache
LANE_BYTES = 128  # four AVX2 registers at a time, which hides the latency of a chain of sums
SMALLEST_PRODUCT = 1e-12  # keeps float32 products clear of denormal numbers
ARGUMENTS = "signals inputs size weights stride settings value memo weight_slopes setting_slopes".split()

_compiling = threading.Lock()


class _Writer:
    """Writes a kernel's instructions. Its arguments are addresses, but for `size` and `stride`.

    signals [any, BLOCK]; inputs [size]; weights [size, stride]; value [BLOCK]; memo [2 + settings, BLOCK].
    Forwards (no slopes given) it fills `value`, and `memo` with the value's derivatives by the totals and
    the settings. Backwards, `value` holds the loss's slope by the node, and it adds to the slopes.
    """

    def __init__(
        self, builder: Any, function: TransferFunction, training: bool, arguments: list[Any]
    ) -> None:
        self.builder, self.function, self.training = builder, function, training
        self.at = dict(zip(ARGUMENTS, arguments, strict=True))
        self.scalar = ir.FloatType() if training else ir.DoubleType()
        self.count = LANE_BYTES // (4 if training else 8)
        self.zero = Lanes(builder, ir.VectorType(self.scalar, self.count)(None))
        self.settings = [self.number("settings", j) for j in range(len(function.per_node))]
        self.n_totals = len(
            function.terms(0.0, 0.0, [1.0] * len(function.per_input), [1.0] * len(self.settings))
        )

    def forwards(self) -> None:
        product = self.function.activation.product
        with self.chunks() as chunk:
            totals = [self.variable(1.0 if product else 0.0) for _ in range(self.n_totals)]
            with cgutils.for_range(self.builder, self.at["size"]) as loop:
                xs, weights = self.operands(loop.index, chunk)
                for total, term in zip(totals, self.function.terms(*xs, weights, self.settings), strict=True):
                    new = self.read(total) * term if product else self.read(total) + term
                    floored = primitives.at_least(new, SMALLEST_PRODUCT) if product and self.training else new
                    self.builder.store(floored.value, total)
            self.finish([self.read(total) for total in totals], chunk)

    def finish(self, totals: list[Lanes], chunk: Any) -> None:
        if not self.training:
            self.store("value", 0, chunk, self.function.finish(totals, self.settings))
            return
        seeds = [
            Dual(total, {k: total if self.function.activation.product else 1.0})
            for k, total in enumerate(totals)
        ]
        value = self.function.finish(seeds, _seeded(self.settings, self.n_totals))
        self.store("value", 0, chunk, value.value)
        for row in range(self.n_totals + len(self.settings)):
            self.store("memo", row, chunk, value.partials.get(row, 0.0))

    def backwards(self) -> None:
        sums = {("setting_slopes", j): self.variable(0.0) for j in range(len(self.settings))}
        with self.chunks() as chunk:
            slope = self.load("value", 0, chunk)
            for row in range(self.n_totals):
                self.store("memo", row, chunk, slope * self.load("memo", row, chunk))
            for (_, j), total in sums.items():
                self.add(total, slope * self.load("memo", self.n_totals + j, chunk))
        with cgutils.for_range(self.builder, self.at["size"]) as loop:
            own = {("weight_slopes", j): self.variable(0.0) for j in range(len(self.function.per_input))}
            with self.chunks() as chunk:
                xs, weights = self.operands(loop.index, chunk)
                duals = [
                    Dual(value, {key: 1.0})
                    for key, value in zip(own | sums, weights + self.settings, strict=True)
                ]
                terms = self.function.terms(*map(Dual.of, xs), duals[: len(own)], duals[len(own) :])
                for row, term in enumerate(terms):
                    for key, partial in term.partials.items():
                        share = partial / term.value if self.function.activation.product else partial
                        self.add((own | sums)[key], self.load("memo", row, chunk) * share)
            self.flush(own, self.builder.mul(loop.index, self.at["stride"]))
        self.flush(sums, 0)

    def operands(self, i: Any, chunk: Any) -> tuple[list[Lanes], list[Lanes]]:
        """Input i and its next, and its weights."""
        b, first = self.builder, self.builder.mul(i, self.at["stride"])
        following = b.add(i, i.type(1))
        is_last = b.icmp_signed("==", following, self.at["size"])
        indices = (
            b.load(self.pointer("inputs", i.type, j)) for j in (i, b.select(is_last, i.type(0), following))
        )
        xs = [self.load("signals", index, chunk) for index in indices]
        if self.function.activation.rotation == "open":
            xs[1] = Lanes(b, b.select(is_last, self.zero.value, xs[1].value))
        return xs, [self.number("weights", first, j) for j in range(len(self.function.per_input))]

    @contextmanager
    def chunks(self) -> Iterator[Any]:
        whole = self.at["size"].type
        with cgutils.for_range_slice(self.builder, whole(0), whole(BLOCK), whole(self.count)) as (start, _):
            yield start

    def pointer(self, array: str, kind: Any, *offsets: Any) -> Any:
        pointer = self.builder.inttoptr(self.at[array], kind.as_pointer())
        for offset in offsets:
            pointer = self.builder.gep(pointer, [self.whole(offset)])
        return pointer

    def whole(self, n: Any) -> Any:
        return self.at["size"].type(n) if isinstance(n, int) else n

    def number(self, array: str, *offsets: Any) -> Lanes:
        return broadcast(
            self.builder, self.builder.load(self.pointer(array, self.scalar, *offsets)), self.count
        )

    def vector(self, array: str, row: Any, chunk: Any) -> Any:
        start = self.pointer(array, self.scalar, self.builder.mul(self.whole(row), self.whole(BLOCK)), chunk)
        return self.builder.bitcast(start, self.zero.value.type.as_pointer())

    def load(self, array: str, row: Any, chunk: Any) -> Lanes:
        return Lanes(self.builder, self.builder.load(self.vector(array, row, chunk), align=4))

    def store(self, array: str, row: int, chunk: Any, value: Any) -> None:
        self.builder.store(self.zero.like(value).value, self.vector(array, row, chunk), align=4)

    def variable(self, start: float) -> Any:
        return cgutils.alloca_once_value(self.builder, self.zero.like(start).value)

    def read(self, variable: Any) -> Lanes:
        return Lanes(self.builder, self.builder.load(variable))

    def add(self, variable: Any, value: Lanes) -> None:
        self.builder.store((self.read(variable) + value).value, variable)

    def flush(self, sums: dict[tuple[str, int], Any], first: Any) -> None:
        for (array, j), total in sums.items():
            slot = self.pointer(array, self.scalar, first, j)
            self.builder.store(self.builder.fadd(self.builder.load(slot), self.read(total).total()), slot)


def _seeded(values: list[Lanes], first: int) -> list[Dual]:
    return [Dual(value, {first + j: 1.0}) for j, value in enumerate(values)]


@intrinsic(prefer_literal=True)
def _write_body(typing: Any, name: Any, training: Any, arguments: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        unpacked = cgutils.unpack_tuple(builder, values[2])
        writer = _Writer(builder, find_function(name.literal_value), training.literal_value, unpacked)
        if training.literal_value:
            with builder.if_else(cgutils.is_null(builder, writer.at["weight_slopes"])) as (
                forwards,
                backwards,
            ):
                with forwards:
                    writer.forwards()
                with backwards:
                    writer.backwards()
        else:
            writer.forwards()
        return context.get_dummy_value()

    return numba.void(name, training, arguments), generate


@intrinsic
def call(typing: Any, address: Any, arguments: Any) -> Any:
    """Inside a numba function: run the kernel at this address on a tuple of its ARGUMENTS."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        unpacked = cgutils.unpack_tuple(builder, values[1])
        kind = ir.FunctionType(ir.VoidType(), [value.type for value in unpacked])
        builder.call(builder.inttoptr(values[0], kind.as_pointer()), unpacked)
        return context.get_dummy_value()

    return numba.void(address, arguments), generate


def kernel_address(function: TransferFunction, training: bool) -> int:
    """Of the float32 kernel for training, or of the float64 one that only runs forwards."""
    with _compiling:
        return int(_compiled(function, training).address)


@cache
def _compiled(function: TransferFunction, training: bool) -> Any:
    name, sources = function.name, _sources_digest()

    def body(a: int, b: int, c: int, d: int, e: int, f: int, g: int, h: int, i: int, j: int) -> None:
        _ = sources  # numba's cache key covers a closure's variables, but not the files that wrote its body
        _write_body(name, training, (a, b, c, d, e, f, g, h, i, j))

    body.__qualname__ = f"{name.replace(':', '_with_')}_{'training' if training else 'predicting'}"
    compiler = partial(numba.cfunc, numba.void(*[numba.intp] * len(ARGUMENTS)))
    built_in = function.output.apply.__module__.startswith("ontonet.")
    return cached(compiler, body) if built_in else compiler()(body)


@cache
def _sources_digest() -> int:
    here = Path(__file__).parent
    files = [here / "lanes.py", *sorted((here.parent / "transfer").glob("*.py"))]
    return zlib.crc32(b"".join(file.read_bytes() for file in files))
