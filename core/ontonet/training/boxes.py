"""Searches for boxes edge by edge, on histograms of the loss's slopes, like single paths of a tree."""

from functools import partial
from typing import NamedTuple

import numpy as np
from numba import float32, intp, uintp

from ontonet.arrays import Floats, Integers
from ontonet.compiled.jit import kernel, part
from ontonet.training.rows import Rows
from ontonet.training.threads import Spread

BINS = 256
GRID_ROWS = 8192  # enough to place the bins
EDGE_ROWS = 4096  # enough to place an edge
SHARE = 4096  # rows that one thread bins at a time
SHRINK = 0.5  # the share of its step that a box takes from the slopes, so that later trials look elsewhere


class Grid(NamedTuple):
    """Each input's bins, one input after another. It never sees the target, so all folds share it."""

    starts: Integers  # [inputs + 1] each input's first bin
    levels: Floats  # [bins] a value in each bin
    cuts: Floats  # [bins] each bin's upper border
    common: Integers  # [inputs] the fullest bin, whose rows are not listed: it gets what the others leave


def grid_of(x: Floats) -> Grid:
    ordered = np.sort(x[:, :: max(1, x.shape[1] // GRID_ROWS) | 1], axis=1)
    levels, cuts = np.empty((2, len(x) * BINS), np.float32)
    grid = Grid(np.zeros(len(x) + 1, np.intp), levels, cuts, np.zeros(len(x), np.intp))
    _place_bins(ordered, x.min(axis=1), x.max(axis=1), grid)
    return grid._replace(levels=levels[: grid.starts[-1]], cuts=cuts[: grid.starts[-1]])


@kernel
def _place_bins(ordered: Floats, lowest: Floats, highest: Floats, grid: Grid) -> None:
    """A bin for each distinct value, or where those are too many, bins of about equal counts."""
    n, b = ordered.shape[1], 0
    for f in range(len(ordered)):
        values = ordered[f]
        values[0], values[n - 1] = lowest[f], highest[f]  # a rare indicator may have missed the sample
        distinct = 1
        for i in range(1, n):
            distinct += values[i] > values[i - 1]
        least = 1 if distinct <= BINS else n // (BINS - 1) + 1
        first, fullest = 0, 0
        for i in range(1, n + 1):
            if i == n or (values[i] > values[i - 1] and i - first >= least):
                grid.levels[b] = values[(first + i - 1) // 2]
                grid.cuts[b] = np.inf if i == n else (values[i] + values[i - 1]) / 2
                if i - first > fullest:
                    fullest, grid.common[f] = i - first, b
                first, b = i, b + 1
        grid.starts[f + 1] = b


def binned(grid: Grid, rows: Rows, spread: Spread) -> tuple[Integers, Integers]:
    """Each row's bins but the common ones [rows, inputs], and how many those are [rows]."""
    if rows.binned is None:
        bins, counts = np.empty((rows.n, len(rows.x)), np.uint32), np.zeros(rows.n, np.uint32)
        list(spread(partial(_fill_bins, grid, rows.x, bins, counts), range(0, rows.n, SHARE)))
        rows.binned = bins, counts
    return rows.binned  # type: ignore[no-any-return]


@kernel
def _fill_bins(grid: Grid, x: Floats, bins: Integers, counts: Integers, first_row: int) -> None:
    """By binary search without branches, on few enough rows at a time to stay in the cache."""
    for start in range(first_row, min(first_row + SHARE, len(bins)), 256):
        for f in range(len(x)):
            first, size = uintp(grid.starts[f]), uintp(grid.starts[f + 1] - grid.starts[f])
            for i in range(uintp(start), uintp(min(start + 256, len(bins)))):
                b, left = first, size
                while left > 1:
                    half = left >> uintp(1)
                    b += half * uintp(x[f, i] > grid.cuts[b + half - uintp(1)])
                    left -= half
                bins[i, counts[i]] = b
                counts[i] += intp(b) != grid.common[f]


class Search(NamedTuple):
    x: Floats  # [inputs, rows]
    bins: Integers
    counts: Integers
    slopes: Floats  # [outputs, rows]; the search uses them up
    curvatures: Floats  # [outputs, rows]
    members: Integers  # [rows] room for the rows in a box
    histogram: Floats  # [bins, 2]


@part
def _narrow(search: Search, n: int, f: int, cut: float, above: bool) -> int:
    """Keep those of the first n members that are inside this edge, and count them."""
    members, x, kept = search.members, search.x[f], uintp(0)
    for j in range(n):
        members[kept] = members[j]
        kept += uintp((x[members[j]] > cut) == above)
    return intp(kept)  # type: ignore[no-any-return]


@part
def _best_edge(
    grid: Grid, search: Search, n: int, output: int, allowed: Floats, ridge: float
) -> tuple[int, int, bool]:
    """The best split of the first n members, as (input, bin, above), facing its stronger side.

    The input is -1 if there is none. `allowed` [inputs] are random numbers, negative for those to pass over.
    """
    histogram, g, h = search.histogram, search.slopes[output], search.curvatures[output]
    flat = histogram.reshape(histogram.size)
    for b in range(len(flat)):
        flat[b] = 0
    total_g, total_h = float32(0), float32(0)
    used = min(n, EDGE_ROWS)
    first = intp(abs(allowed[0]) * 997) % (n - used + 1)
    for row in search.members[first : first + used]:
        slope, curvature, bins = g[row], h[row], search.bins[row]
        total_g += slope
        total_h += curvature
        for j in range(search.counts[row]):
            histogram[bins[j], 0] += slope
            histogram[bins[j], 1] += curvature
    best, found = float32(0), (-1, 0, False)
    for f in range(len(allowed)):
        if allowed[f] < 0:
            continue
        common = grid.common[f]
        for side in range(2):  # inwards from each end to the common bin, whose sums are then not needed
            part_g, part_h = float32(0), float32(0)
            b, move = (grid.starts[f], 1) if side == 0 else (grid.starts[f + 1] - 1, -1)
            while b != common:
                part_g += histogram[uintp(b), 0]
                part_h += histogram[uintp(b), 1]
                rest_g, part_d, rest_d = total_g - part_g, part_h + ridge, total_h - part_h + ridge
                near, far = part_g * part_g * rest_d, rest_g * rest_g * part_d
                if near + far > best * part_d * rest_d and part_h > 0 and part_h < float32(0.9999) * total_h:
                    best = float32(1.00001) * (near + far) / (part_d * rest_d)
                    inside = near > far
                    found = (f, b - side, inside == (side == 1))
                b += move
    return found


@kernel
def search_boxes(
    grid: Grid,
    search: Search,
    outputs: Integers,
    allowed: Floats,
    paths: Integers,
    given: Integers,
    lengths: Integers,
    ridge: float,
) -> None:
    """Extend each trial's path [edges, (input, bin, above)] from its `given` edges, and set its length."""
    for trial in range(len(paths)):
        path, n, length = paths[trial], len(search.members), given[trial]
        for i in range(n):
            search.members[i] = i
        for e in range(length):
            n = _narrow(search, n, path[e, 0], grid.cuts[path[e, 1]], path[e, 2] > 0)
        g, h = search.slopes[outputs[trial]], search.curvatures[outputs[trial]]
        while length < len(path) and n >= 8:
            f, b, above = _best_edge(grid, search, n, outputs[trial], allowed[trial, length], float32(ridge))
            if f < 0:
                break
            above ^= length == 0 and trial % 4 == 2  # some trials look into the weaker side
            path[length, 0], path[length, 1], path[length, 2] = f, b, above
            length += 1
            n = _narrow(search, n, f, grid.cuts[b], above)
            total_g, total_h = float32(0), float32(ridge)
            for row in search.members[:n]:
                total_g += g[row]
                total_h += h[row]
            if length > 1:
                for row in search.members[:n]:
                    g[row] -= float32(SHRINK) * total_g / total_h * h[row]
        lengths[trial] = length


@kernel
def place_edges(
    grid: Grid,
    sizes: Integers,
    inputs: Integers,
    edges: Floats,
    keys: Floats,
    paths: Integers,
    given: Integers,
) -> None:
    """Start trials from their parents' edges [terms, (threshold, slope)]: random keys drop or flip some."""
    first = 0
    for trial in range(len(sizes)):
        length = 0
        for e in range(min(sizes[trial], keys.shape[1])):
            if keys[trial, e] < 0.75 and length < paths.shape[1] - 1:
                f = inputs[first + e]
                b = grid.starts[f]
                while b < grid.starts[f + 1] - 2 and grid.levels[b + 1] < edges[first + e, 0]:
                    b += 1
                above = (edges[first + e, 1] > 0) != (keys[trial, e] < 0.1)
                paths[trial, length, 0], paths[trial, length, 1], paths[trial, length, 2] = f, b, above
                length += 1
        given[trial] = length
        first += sizes[trial]


@kernel
def list_boxes(
    paths: Integers, given: Integers, lengths: Integers, sizes: Integers, edges: Integers
) -> tuple[int, int]:
    """Every new prefix of every path, less the edges that a later one makes idle."""
    n_boxes = n_edges = 0
    for trial in range(len(paths)):
        path = paths[trial]
        for length in range(max(given[trial], 1), lengths[trial] + 1):
            first = n_edges
            for e in range(length):
                idle = False
                for later in range(e + 1, length):
                    idle |= path[later, 0] == path[e, 0] and path[later, 2] == path[e, 2]
                if not idle:
                    for column in range(3):
                        edges[n_edges, column] = path[e, column]
                    n_edges += 1
            sizes[n_boxes] = n_edges - first
            n_boxes += 1
    return n_boxes, n_edges
