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
ARGUMENTS = ["signals", "inputs", "size", "weights", "stride", "settings", "value", "memo"]
ARGUMENTS += ["weight_slopes", "setting_slopes"]

_compiling = threading.Lock()


class _Writer:
    """Writes a kernel's instructions. Its arguments are addresses, but for `size` and `stride`.

    signals [any, BLOCK]; inputs [size]; weights [size, stride]; value [BLOCK];
    memo [2 + settings + size · stride, BLOCK].

    With no memo it fills `value`. With a memo it also notes there the value's derivatives by the totals and
    the settings, and each factor's by its weights, since factors are costly to work out again. With slopes
    too it runs backwards: `value` holds the loss's slope by the node, and it adds to the slopes.
    """

    def __init__(
        self, builder: Any, function: TransferFunction, training: bool, arguments: list[Any]
    ) -> None:
        self.builder, self.function, self.training = builder, function, training
        self.product = function.activation.product
        self.at = dict(zip(ARGUMENTS, arguments, strict=True))
        self.scalar = ir.FloatType() if training else ir.DoubleType()
        self.count = LANE_BYTES // (4 if training else 8)
        self.zero = Lanes(builder, ir.VectorType(self.scalar, self.count)(None))
        self.settings = [self.number("settings", j) for j in range(len(function.per_node))]
        self.slots = range(len(function.per_input))
        self.n_totals = len(function.terms(0.0, 0.0, [1.0] * len(self.slots), [1.0] * len(self.settings)))

    def write(self) -> None:
        if not self.training:
            self.forwards(noting=False)
            return
        with self.builder.if_else(cgutils.is_null(self.builder, self.at["memo"])) as (plain, trained):
            with plain:
                self.forwards(noting=False)
            with (
                trained,
                self.builder.if_else(cgutils.is_null(self.builder, self.at["weight_slopes"])) as ways,
            ):
                with ways[0]:
                    self.forwards(noting=True)
                with ways[1]:
                    self.backwards()

    def forwards(self, noting: bool) -> None:
        with self.chunks() as chunk:
            totals = [self.variable(float(self.product)) for _ in range(self.n_totals)]
            with cgutils.for_range(self.builder, self.at["size"]) as loop:
                for total, term in zip(totals, self.terms(loop.index, chunk), strict=True):
                    new = self.read(total) * term.value if self.product else self.read(total) + term.value
                    if self.product and self.training:
                        new = primitives.at_least(new, SMALLEST_PRODUCT)
                    self.builder.store(new.value, total)
                    for j in self.slots if self.product and noting else ():
                        self.store(
                            "memo", self.factor_row(loop.index, j), chunk, term.partials[j] / term.value
                        )
            sums = [self.read(total) for total in totals]
            seeds = [Dual(total, {k: total if self.product else 1.0}) for k, total in enumerate(sums)]
            value = self.function.finish(seeds, _seeded(self.settings, self.n_totals))
            self.store("value", 0, chunk, value.value)
            for row in range(self.n_totals + len(self.settings)) if noting else ():
                self.store("memo", row, chunk, value.partials.get(row, 0.0))

    def backwards(self) -> None:
        by_setting = [self.variable(0.0) for _ in self.settings]
        with self.chunks() as chunk:
            slope = self.load("value", 0, chunk)
            for row in range(self.n_totals):
                self.store("memo", row, chunk, slope * self.load("memo", row, chunk))
            for j, total in enumerate(by_setting):
                self.add(total, slope * self.load("memo", self.n_totals + j, chunk))
        with cgutils.for_range(self.builder, self.at["size"]) as loop:
            by_weight = [self.variable(0.0) for _ in self.slots]
            with self.chunks() as chunk:
                if self.product:
                    partials = [
                        {j: self.load("memo", self.factor_row(loop.index, j), chunk) for j in self.slots}
                    ]
                else:
                    partials = [term.partials for term in self.terms(loop.index, chunk)]
                for row, by_parameter in enumerate(partials):
                    for j, factor in by_parameter.items():
                        self.add([*by_weight, *by_setting][j], self.load("memo", row, chunk) * factor)
            self.flush(by_weight, "weight_slopes", self.builder.mul(loop.index, self.at["stride"]))
        self.flush(by_setting, "setting_slopes", 0)

    def terms(self, i: Any, chunk: Any) -> tuple[Any, ...]:
        """Input i's terms, with partials by the weights and then the settings. LLVM drops those not used."""
        (x, following), weights = self.operands(i, chunk)
        return self.function.terms(
            Dual.of(x), Dual.of(following), _seeded(weights, 0), _seeded(self.settings, len(weights))
        )

    def factor_row(self, i: Any, j: int) -> Any:
        return self.builder.add(
            self.builder.mul(i, self.at["stride"]), self.whole(2 + len(self.settings) + j)
        )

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

    def store(self, array: str, row: Any, chunk: Any, value: Any) -> None:
        self.builder.store(self.zero.like(value).value, self.vector(array, row, chunk), align=4)

    def variable(self, start: float) -> Any:
        return cgutils.alloca_once_value(self.builder, self.zero.like(start).value)

    def read(self, variable: Any) -> Lanes:
        return Lanes(self.builder, self.builder.load(variable))

    def add(self, variable: Any, value: Lanes) -> None:
        self.builder.store((self.read(variable) + value).value, variable)

    def flush(self, sums: list[Any], array: str, first: Any) -> None:
        for j, total in enumerate(sums):
            slot = self.pointer(array, self.scalar, first, j)
            self.builder.store(self.builder.fadd(self.builder.load(slot), self.read(total).total()), slot)


def _seeded(values: list[Lanes], first: int) -> list[Dual]:
    return [Dual(value, {first + j: 1.0}) for j, value in enumerate(values)]


@intrinsic(prefer_literal=True)  # type: ignore[untyped-decorator]
def _write_body(typing: Any, name: Any, training: Any, arguments: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        unpacked = cgutils.unpack_tuple(builder, values[2])
        _Writer(builder, find_function(name.literal_value), training.literal_value, unpacked).write()
        return context.get_dummy_value()

    return numba.void(name, training, arguments), generate


@intrinsic  # type: ignore[untyped-decorator]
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
