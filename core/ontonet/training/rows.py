"""The rows that one network learns from, laid out for the kernels."""

from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np

from ontonet.arrays import Floats, Integers
from ontonet.compiled.node_kernel import BLOCK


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
    cache: dict[str, Any] = field(default_factory=dict)

    def take(self, chosen: Integers, boost: Floats | float = 1.0) -> Self:
        """These rows, with their weights multiplied by `boost`."""
        rows = padded(chosen)
        weight = self.weight[rows]
        weight[: len(chosen)] *= boost
        weight[len(chosen) :] = 0
        x, codes, target = (array.take(rows, axis=1) for array in (self.x, self.codes, self.target))
        return type(self)(x, codes, target, weight, len(chosen))

    def mean(self, values: Floats) -> float:
        return float(values @ self.weight) / self.total

    @property
    def total(self) -> float:
        return max(float(self.weight.sum()), 1e-30)
