"""Weighted ridge regression with a free bias, on sets of rows that share one pass over the signals."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import linalg

from ontonet.arrays import Floats, Integers
from ontonet.compiled.gram import gram
from ontonet.training.threads import Spread

CHUNK = 3968  # rows held at once; not a power of two, whose columns would collide in the cache
ROUNDING = 1e-6  # of the diagonal; a smaller pivot is lost in the rounding of float32 products
SMALLEST_RIDGE = 1e-12  # likewise for float64
COARSE_ROWS = 8 * CHUNK  # the products of more rows are added up in float64, lest rounding pile up

Columns = Integers | slice  # of a design's signals; a slice takes them all
Part = tuple[Integers, Columns]  # the rows and columns of one regression


class TooCoarse(ArithmeticError):
    """The ridge is too small for signals in float32."""


@dataclass(frozen=True)
class Design:
    """`block(rows)` is a new array [1 + signals + outputs, rows]: ones, the signals, then the targets."""

    block: Callable[[Integers], Floats]
    weight: Floats  # [rows]
    n_signals: int
    coarse: bool = False  # blocks are in float32
    spread: Spread = map

    def weighted(self, rows: Integers, origin: Floats) -> Floats:
        block, weight = self.block(rows), self.weight[rows]
        block[1:] -= origin[1:, None]
        if (weight != 1).any():
            block *= np.sqrt(weight)
        return block

    def predictions(self, rows: Integers, solution: "Solution") -> Floats:
        """[outputs, rows]"""

        def part(chunk: Integers) -> Floats:
            signals = self.block(chunk)[1 : 1 + self.n_signals][solution.columns]
            return solution.weights.T.astype(signals.dtype) @ signals

        return np.hstack(list(self.spread(part, _chunks(rows)))) + solution.bias[:, None]  # type: ignore[no-any-return]


@dataclass(frozen=True)
class Solution:
    columns: Columns
    weights: Floats  # [columns, outputs]
    bias: Floats  # [outputs]


@dataclass
class System:
    """The normal equations of one set of rows, with centred signals.

    With a `root` [columns, rows] they are in dual form: `matrix` is rootᵀ·root, and `right` the targets.
    """

    design: Design
    columns: Columns
    total: float  # of the rows' weights
    means: Floats  # [signals + outputs]
    matrix: Floats
    right: Floats
    root: Floats | None

    def solve(self, ridge: float) -> Solution:
        """A ridge of 0 gives the pseudo-inverse's answer, and needs the root."""
        if ridge == 0 and self.root is not None:
            weights = np.linalg.lstsq(self.root.T, self.right)[0]
        else:
            weights = self._solved(max(ridge, self._smallest))
            weights = weights if self.root is None else self.root @ weights
        signals, targets = np.split(self.means, [self.design.n_signals])
        return Solution(self.columns, weights.astype(float), targets - signals[self.columns] @ weights)

    def errors(self, rows: Integers, ridges: Floats, left_out: bool) -> Floats:
        """[ridges] weighted squared errors. Rows of its own are judged as if `left_out` one at a time."""
        sizes, axes, pull = self._spectrum
        signals, targets = np.split(
            self.design.block(rows)[1:] - self.means[:, None], [self.design.n_signals]
        )
        along, weight = axes.T @ signals[self.columns], self.design.weight[rows]
        shrinking = 1 / (sizes + np.maximum(ridges, self._smallest)[:, None])
        squares = sum(np.square(t - (shrinking * p) @ along) for t, p in zip(targets, pull.T, strict=True))
        if left_out:
            leverage = weight * (1 / self.total + shrinking @ np.square(along))
            squares = (squares + 1e-18) / np.maximum(1 - leverage, 1e-9) ** 2
        return squares @ weight

    @cached_property
    def _size(self) -> float:
        return float(self.matrix.trace()) / max(len(self.matrix), 1)

    @property
    def _smallest(self) -> float:
        return SMALLEST_RIDGE * (self._size * math.sqrt(len(self.matrix)) + 1)

    def _solved(self, ridge: float) -> Floats:
        """By Cholesky, in the matrix's own precision: a finer factor cannot undo the rounding of its sums."""
        matrix = self.matrix.copy().T  # in the order that LAPACK works in
        np.einsum("ii->i", matrix)[:] += ridge
        factorise = linalg.get_lapack_funcs("potrf", [matrix])
        factor, failed = factorise(matrix, lower=True, overwrite_a=True, clean=False)
        if self.design.coarse and (failed or not (factor.diagonal() ** 2 >= ROUNDING * self._size).all()):
            raise TooCoarse
        if failed:
            return self._solved(100 * ridge)
        return linalg.cho_solve((factor, True), self.right, check_finite=False)  # type: ignore[no-any-return]

    @cached_property
    def _spectrum(self) -> tuple[Floats, Floats, Floats]:
        """The Gram matrix's eigenvalues and eigenvectors, and the targets' pull along each."""
        sizes, axes = np.linalg.eigh(self.matrix)
        kept = sizes > 1e-3 * self._smallest
        sizes, axes = sizes[kept], axes[:, kept]
        if self.root is None:
            return sizes, axes, axes.T @ self.right
        return sizes, self.root @ (axes / np.sqrt(sizes)), (axes * np.sqrt(sizes)).T @ self.right


def systems(design: Design, parts: Sequence[Part], rooted: bool = False) -> Iterator[System]:
    """One for each part, the largest first. They are in dual form if `rooted`, or if that is smaller."""
    first = parts[0][0]
    origin = design.block(first[:: 1 + len(first) // 128]).mean(axis=1)  # near the means, which spares digits
    if rooted:
        return (_dual(design, _root(design, rows, origin), columns, origin) for rows, columns in parts)
    return (_primal if len(first) >= design.n_signals else _few_rows)(design, parts, origin)


def _few_rows(design: Design, parts: Sequence[Part], origin: Floats) -> Iterator[System]:
    """The signals are worked out once. So are their products, unless each part has columns of its own."""
    every = np.unique(np.concatenate([rows for rows, _ in parts]))
    root = np.hstack([design.weighted(chunk, origin) for chunk in _chunks(every)])
    signals = root[1 : 1 + design.n_signals]
    products = signals.T @ signals if all(isinstance(columns, slice) for _, columns in parts) else None
    for rows, columns in parts:
        own = every.searchsorted(rows)
        known = None if products is None else products[own].take(own, 1)
        yield _dual(design, root.take(own, 1), columns, origin, known)


def _dual(
    design: Design, root: Floats, columns: Columns, origin: Floats, products: Floats | None = None
) -> System:
    """It centres the root in place. `products` are those of its signals before that."""
    ones, total = root[0], float(root[0] @ root[0])
    means = root[1:] @ ones / total
    root[1:] -= np.outer(means, ones)
    signals, targets = root[1 : 1 + design.n_signals][columns], root[1 + design.n_signals :]
    if products is None:
        products = signals.T @ signals
    else:
        for _ in range(2):  # centres one side, then the other
            products = (products - np.outer(products @ ones / total, ones)).T
    return System(design, columns, total, means.astype(float) + origin[1:], products, targets.T, signals)


def _primal(design: Design, parts: Sequence[Part], origin: Floats) -> Iterator[System]:
    """Rows that belong to the same parts are multiplied out once, however many parts those are."""
    members = np.zeros(len(design.weight), np.intp)  # a bit for each part
    for number, (rows, _) in enumerate(parts):
        members[rows] |= 1 << number
    shared = {
        key: _moments(design, (members == key).nonzero()[0], origin) for key in np.unique(members) if key
    }
    for number, (_, columns) in enumerate(parts):
        own = [each for key, each in shared.items() if key >> number & 1]
        sums = np.sum([each[0] for each in own], axis=0)
        total, means = float(sums[0]), sums / sums[0]
        moments = np.outer(means, -sums)
        for each in own:
            moments += each
        m, means = design.n_signals, means[1:].astype(float) + origin[1:]
        matrix, pull = np.split(moments[1 : 1 + m, 1:][columns], [m], axis=1)
        yield System(design, columns, total, means, matrix[:, columns], pull, None)


def _chunks(rows: Integers) -> list[Integers]:
    return [rows[start : start + CHUNK] for start in range(0, len(rows), CHUNK)]


def _moments(design: Design, rows: Integers, origin: Floats) -> Floats:
    def product(chunk: Integers) -> Floats:
        return gram(design.weighted(chunk, origin))

    products = design.spread(product, _chunks(rows))
    moments = next(products)
    if len(rows) > COARSE_ROWS:
        moments = moments.astype(float)
    for each in products:
        moments += each
    return moments  # type: ignore[no-any-return]


def _root(design: Design, rows: Integers, origin: Floats) -> Floats:
    """The weighted block of these rows; or, for many rows, a narrower array with the same moments."""
    first, *others = _chunks(rows)
    root = design.weighted(first, origin)
    for chunk in others:
        root = np.hstack([root, design.weighted(chunk, origin)])
        if root.shape[1] > len(root):
            root = _narrowed(root)
    return _narrowed(root) if root.shape[1] > 2 * len(root) else root


def _narrowed(root: Floats) -> Floats:
    return np.transpose(np.linalg.qr(root.T, mode="r"))
