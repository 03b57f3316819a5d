"""How a numeric column becomes an input of about unit size."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from ontonet.transfer.primitives import Value, at_least, at_most, sqrt

SOFT_LIMIT = 5.0  # spreads that a clipped input approaches, if its column's tails are no heavier than normal
TAIL_POWER = 0.3
HARD_LIMIT = 1e6  # spreads; beyond it even an unclipped input stops growing, so predictions stay finite
SAMPLE = 8192  # rows that settle a centre and a spread well enough


@dataclass(frozen=True)
class Scaling:
    centre: float
    spread: float
    clip: bool = True
    bend: float = SOFT_LIMIT**-2  # one over the square of the limit

    @classmethod
    def fit(cls, values: NDArray[np.float64], clip: bool = True) -> Self:
        """From a column's finite values: its median, and a spread between the robust and the plain one.

        The heavier its tails, the sooner it is clipped, so that a few outlying rows cannot steer a node.
        """
        sample = np.sort(values[:: max(1, len(values) // SAMPLE) | 1])
        last = len(sample) - 1
        centre = float(sample[last // 2])
        plain, kurtosis = _moments(sample if sample[0] < sample[last] else values)
        robust = float(sample[last - last // 10] - sample[last // 10]) / 2.56  # σ, for a normal column
        limit = max(SOFT_LIMIT * min(4 / kurtosis, 1) ** TAIL_POWER, 1)
        return cls(centre, min(robust**0.5 * plain**0.5, 4 * robust) or plain, clip, limit**-2)

    def apply(self, x: Value) -> Value:
        reach = HARD_LIMIT * self.spread
        z = at_most(at_least(x - self.centre, -reach), reach) * (1 / self.spread)
        return z / sqrt(1.0 + z * z * self.bend) if self.clip else z

    def invert(self, z: Value) -> Value:
        """The column's value that gives input z; infinite where clipping puts z out of reach."""
        if self.clip:
            with np.errstate(divide="ignore"):
                z = z / np.sqrt(np.maximum(1 - np.square(z) * self.bend, 0))
        return z * self.spread + self.centre


def _moments(values: NDArray[np.float64]) -> tuple[float, float]:
    """The standard deviation and the kurtosis; 1 and 1 for a constant column."""
    squares = np.square(values - values.sum() / len(values))  # no `@`: BLAS sums differently on two threads
    variance = float(squares.sum()) / len(values)
    if not variance or values[0] == values[-1] == values.min() == values.max():
        return 1.0, 1.0
    return variance**0.5, float(np.square(squares / variance).sum()) / len(values)
