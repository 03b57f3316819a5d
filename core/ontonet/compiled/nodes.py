"""Many nodes packed into a few arrays, and the loops that run them on blocks of rows."""

import threading
from collections.abc import Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numba import intp

from ontonet.arrays import Flags, Floats, Integers
from ontonet.compiled.jit import kernel, part
from ontonet.compiled.node_kernel import BLOCK, call
from ontonet.network import Node
from ontonet.transfer import TransferFunction


class Nodes(NamedTuple):
    """A term is one input of one node. Weights and settings are as wide as the pool's widest function."""

    kinds: Integers  # [nodes] places in the pool
    sizes: Integers  # [nodes] numbers of terms
    settings: Floats  # [nodes, settings]
    inputs: Integers  # [terms]
    weights: Floats  # [terms, weights]

    @property
    def n(self) -> int:
        return len(self.kinds)

    @property
    def owners(self) -> Integers:
        """[terms] the node of each term."""
        return np.arange(self.n).repeat(self.sizes)

    def take(self, chosen: Integers) -> "Nodes":
        sizes = self.sizes[chosen]
        shifts = self.sizes.cumsum()[chosen] - sizes.cumsum()
        terms = shifts.repeat(sizes)
        terms += np.arange(len(terms))
        return Nodes(
            self.kinds[chosen], sizes, self.settings[chosen], self.inputs[terms], self.weights[terms]
        )

    def keep_terms(self, kept: Flags) -> "Nodes":
        sizes = np.bincount(self.owners[kept], minlength=self.n)
        return Nodes(self.kinds, sizes, self.settings, self.inputs[kept], self.weights[kept])

    def join(self, *others: "Nodes") -> "Nodes":
        return Nodes(*map(np.concatenate, zip(self, *others, strict=True)))


def pack(nodes: Sequence[Node], pool: Sequence[TransferFunction], dtype: Any) -> Nodes:
    sizes = np.array([len(node.inputs) for node in nodes], np.intp)
    settings = np.zeros((len(nodes), max(len(function.per_node) for function in pool)), dtype)
    weights = np.zeros((sizes.sum(), max(len(function.per_input) for function in pool)), dtype)
    for node, row, end in zip(nodes, settings, sizes.cumsum(), strict=True):
        row[: len(node.settings)] = node.settings
        weights[end - len(node.inputs) : end, : node.weights.shape[1]] = node.weights
    inputs = np.concatenate([np.empty(0, np.intp), *(node.inputs for node in nodes)])
    return Nodes(
        np.array([pool.index(node.function) for node in nodes], np.intp), sizes, settings, inputs, weights
    )


def unpack(nodes: Nodes, pool: Sequence[TransferFunction]) -> tuple[Node, ...]:
    all_weights, all_settings = nodes.weights.astype(float), nodes.settings.astype(float)
    weights = [all_weights[:, : len(function.per_input)] for function in pool]
    settings = [all_settings[:, : len(function.per_node)] for function in pool]
    spans = pairwise([0, *nodes.sizes.cumsum().tolist()])
    return tuple(
        Node(pool[kind], nodes.inputs[start:end], weights[kind][start:end], settings[kind][number])
        for number, (kind, (start, end)) in enumerate(zip(nodes.kinds.tolist(), spans, strict=True))
    )


_local = threading.local()


def workspace(rows: int, dtype: Any = np.float32) -> Floats:
    """[rows, BLOCK] of this thread's reusable memory, aligned so that no vector straddles two cache lines."""
    size = rows * BLOCK * np.dtype(dtype).itemsize
    if len(getattr(_local, "bytes", ())) <= size:
        room = np.zeros(2 * size + 128, np.uint8)
        _local.bytes = room[-room.ctypes.data % 64 :]
    return _local.bytes[:size].view(dtype).reshape(rows, BLOCK)  # type: ignore[no-any-return]


@part
def place(array: Any, row: int) -> int:
    return intp(array.ctypes.data) + row * array.strides[0]  # type: ignore[no-any-return]


@part
def run(kernels: Integers, nodes: Nodes, node: int, term: int, signals: Floats, value: int, memo: int,
        weight_slopes: int, setting_slopes: int) -> None:  # fmt: skip
    """One node on signals [any, BLOCK]. The last four are addresses: see `node_kernel`."""
    weights = nodes.weights
    call(
        kernels[nodes.kinds[node]],
        (place(signals, 0), place(nodes.inputs, term), nodes.sizes[node], place(weights, term),
         weights.shape[1], place(nodes.settings, node), value, memo, weight_slopes, setting_slopes),
    )  # fmt: skip


@kernel
def fill_values(kernels: Integers, nodes: Nodes, x: Floats, signals: Floats, out: Floats) -> None:
    """out [nodes, rows] from x [inputs, rows], where the rows fill whole blocks."""
    for start in range(0, x.shape[1], BLOCK):
        load_block(x, start, signals)
        term = intp(0)
        for node in range(len(nodes.kinds)):
            value = place(out, node) + start * out.itemsize
            run(kernels, nodes, node, term, signals, value, intp(0), intp(0), intp(0))
            term += nodes.sizes[node]


@part
def load_block(x: Floats, start: int, block: Floats) -> None:
    for j in range(len(x)):
        source, target = x[j, start : start + BLOCK], block[j]
        for i in range(len(source)):
            target[i] = source[i]
