"""Signs that a held-out score is better than new rows will be."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import chain, compress

import numpy as np
from numpy.typing import NDArray

from ontonet.arrays import Flags, Floats, Integers
from ontonet.evaluation.targets import Target
from ontonet.tables.column import Column
from ontonet.training.problem import Fold, Problem

SAMPLE = 100  # rows from each side of a comparison; a copy is as plain in these as in all
FEWEST_PAIRS = 8  # fewer may agree by chance
SLIPS = 0.02  # the share of rows in which a copy may differ
FLATTERING_SHARE = 0.02  # fewer repeated rows than this hardly move a score


def copies_of_target(columns: Sequence[Column], target: Target) -> list[str]:
    """The columns that give the target away alone: under other names, in other units or with gaps."""
    if not columns:
        return []
    if target.labels:
        common = target.classes == np.bincount(target.classes).argmax()
        sides = [_evenly(np.flatnonzero(side), SAMPLE) for side in (common, ~common)]
        sample = np.concatenate(sides)
    else:
        sample = _evenly(np.arange(len(target)), 2 * SAMPLE)
    sample = sample[np.argsort(target.values[sample], kind="stable")]
    rows, truth = target.rows[sample], target.values[sample]
    cells = np.array([_comparable(column, rows) for column in columns], float)
    with np.errstate(invalid="ignore"):
        copies = _follow_classes(cells, truth) if target.labels else _follow_numbers(cells, truth)
    return [column.name for column in compress(columns, copies)]


def repeated_share(problem: Problem, folds: Sequence[Fold]) -> float:
    """The share of held-out rows that repeat a training row, or 0 if it is small or due to chance.

    A table of a few yes-or-no columns must repeat itself, and its new rows will too.
    """
    values, target = problem.values.astype(np.float32, copy=False), problem.target.astype(np.float64)
    halves = target.view(np.uint32).reshape(-1, 2).T
    parts = [part.view(np.uint32) for part in (values, problem.codes, halves) if len(part)]
    factors = [_factors(len(part), seed) for seed, part in enumerate(parts)]
    whole = np.add.reduce([np.einsum("d,dn->n", *pair) for pair in zip(factors, parts, strict=True)])
    n_repeats = _n_repeats(whole)
    if n_repeats < max(3, FLATTERING_SHARE * len(whole) / 2):
        return 0.0
    by_chance = np.zeros_like(whole)
    order = np.random.default_rng(0).permutation(len(whole))
    for factor, row in zip(chain(*factors), chain(*parts), strict=True):
        by_chance = by_chance.take(order)  # each column meets the others in another order
        by_chance += factor * row
    if n_repeats < 2 * _n_repeats(by_chance):
        return 0.0
    kinds = np.unique(whole, return_inverse=True)[1]
    repeated = [np.bincount(kinds[train], minlength=len(kinds))[kinds[held]] > 0 for train, held in folds]
    share = np.concatenate(repeated).mean()
    return float(share) if share >= FLATTERING_SHARE else 0.0


@lru_cache
def _factors(count: int, seed: int) -> NDArray[np.uint64]:
    """Odd multipliers that hash a row."""
    return np.random.default_rng(seed).integers(2**63, size=count, dtype=np.uint64) | np.uint64(1)


def _follow_classes(cells: Floats, classes: Floats | Integers) -> Flags:
    """Whether each column [columns, rows sorted by class] is constant within classes and differs between."""
    distant = np.arange(len(classes)) - len(classes) // 2
    same, differing = classes[1:] == classes[:-1], classes != classes[distant]
    within = np.abs(cells[:, 1:] - cells[:, :-1]).compress(same, axis=1)
    constant = _mostly(within == 0, within > 0)
    if not constant.any():
        return constant
    between = np.abs(cells - cells[:, distant]).compress(differing, axis=1)
    return constant & _mostly(between > 0, between == 0)


def _follow_numbers(cells: Floats, numbers: Floats | Integers) -> Flags:
    """Whether each column [columns, rows sorted by target] moves one way, and only when the target moves."""
    moves = np.diff(numbers) > 0
    steps = np.diff(cells)
    up, down = steps > 0, steps < 0
    steady = (up | down).sum(axis=1, where=moves) >= moves.sum() / 4
    still = (steps == 0) & ~moves
    rising = _mostly(up & moves | still, down | up & ~moves)
    falling = _mostly(down & moves | still, up | down & ~moves)
    copies: Flags = steady & (rising | falling) & moves.any()
    return copies


def _mostly(agreeing: Flags, disagreeing: Flags) -> Flags:
    n_agreeing = agreeing.sum(axis=1)
    mostly: Flags = (n_agreeing >= FEWEST_PAIRS) & (disagreeing.sum(axis=1) <= SLIPS * n_agreeing)
    return mostly


def _comparable(column: Column, rows: Integers) -> np.ndarray:
    if column.cells is not None and column.kind == "categorical":
        codes = column.data[rows]
        return np.where(codes < 0, np.nan, codes)
    return (
        column.data[rows]
        if column.data.dtype.kind in "fiu" and column.cells is None
        else column.numbers()[rows]
    )


def _evenly(rows: Integers, most: int) -> Integers:
    return rows[:: 1 + (len(rows) - 1) // most] if len(rows) else rows


def _n_repeats(hashes: np.ndarray) -> int:
    ordered = np.sort(hashes)
    return int(np.count_nonzero(ordered[1:] == ordered[:-1]))
