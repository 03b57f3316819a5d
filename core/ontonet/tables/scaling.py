"""How a numeric column becomes an input of about unit size."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from ontonet.transfer.primitives import Value, at_least, at_most, sqrt

SOFT_LIMIT = 5.0  # clipped inputs approach this many spreads, so that no outlier dominates a node
HARD_LIMIT = 1e6  # spreads; beyond it even an unclipped input stops growing, so predictions stay finite
SAMPLE = 8192  # rows that settle a centre and a spread well enough


@dataclass(frozen=True)
class Scaling:
    centre: float
    spread: float
    clip: bool = True

    @classmethod
    def fit(cls, values: NDArray[np.float64], clip: bool = True) -> Self:
        """From a column's finite values: its median, and a spread between the robust and the plain one."""
        sample = np.sort(values[:: max(1, len(values) // SAMPLE) | 1])
        last = len(sample) - 1
        centre = float(sample[last // 2])
        plain = _deviation(sample - centre) or _deviation(values - centre) or 1.0
        robust = float(sample[last - last // 10] - sample[last // 10]) / 2.56  # σ, for a normal column
        return cls(centre, min(robust**0.5 * plain**0.5, 4 * robust) or plain, clip)

    def apply(self, x: Value) -> Value:
        reach = HARD_LIMIT * self.spread
        z = at_most(at_least(x - self.centre, -reach), reach) * (1 / self.spread)
        return z / sqrt(1.0 + z * z * SOFT_LIMIT**-2) if self.clip else z

    def invert(self, z: Value) -> Value:
        """The column's value that gives input z; infinite where clipping puts z out of reach."""
        if self.clip:
            with np.errstate(divide="ignore"):
                z = z / np.sqrt(np.maximum(1 - np.square(z / SOFT_LIMIT), 0))
        return z * self.spread + self.centre


def _deviation(centred: NDArray[np.float64]) -> float:
    return float(max(centred @ centred / len(centred) - (centred.sum() / len(centred)) ** 2, 0) ** 0.5)
