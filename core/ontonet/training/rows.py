"""The rows that one network learns from, laid out for the kernels."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from ontonet.arrays import Floats, Integers
from ontonet.compiled.node_kernel import BLOCK
from ontonet.training.threads import Spread

SHARE = 8  # inputs that one thread gathers at a time


def padded(chosen: Integers) -> Integers:
    """Row numbers, with the first repeated until they fill whole blocks."""
    return np.concatenate([chosen, chosen[:1].repeat(-len(chosen) % BLOCK)])


@dataclass(eq=False)
class Rows:
    """Rows from `n` on are padding, with no weight."""

    x: Floats  # [inputs, rows]
    codes: Integers  # [tables, rows]
    target: Floats  # [outputs, rows]
    weight: Floats  # [rows]
    n: int
    binned: Any = None  # kept here by the box search

    def take(self, chosen: Integers, boost: Floats | float = 1.0, spread: Spread = map) -> "Rows":
        """These rows, with their weights multiplied by `boost`."""
        rows = padded(chosen)
        weight = self.weight[rows]
        weight[: len(chosen)] *= boost
        weight[len(chosen) :] = 0
        x = np.empty((len(self.x), len(rows)), self.x.dtype)

        def gather(first: int) -> None:  # the default mode would copy through a buffer
            self.x[first : first + SHARE].take(rows, 1, x[first : first + SHARE], mode="clip")

        list(spread(gather, range(0, len(x), SHARE)))
        return Rows(x, self.codes.take(rows, 1), self.target.take(rows, 1), weight, len(chosen))

    def mean(self, values: Floats) -> float:
        return float(values @ self.weight) / self.total

    @cached_property
    def total(self) -> float:
        return max(float(self.weight.sum(dtype=float)), 1e-30)
