"""How a numeric column becomes an input of about unit size."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from ontonet.arrays import Floats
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
    def fit(cls, samples: Sequence[Floats], clip: bool = True) -> list[Self]:
        """For each column's finite values: its median, and a spread between the robust and the plain one.

        The heavier its tails, the sooner it is clipped, so that a few outlying rows cannot steer a node.
        """
        by_length, scalings = defaultdict(list), {}
        for place, sample in enumerate(samples):
            by_length[len(sample)].append(place)
        for places in by_length.values():
            shapes = _shapes(np.array([samples[place] for place in places]))
            for place, (centre, robust, plain, kurtosis) in zip(places, shapes, strict=True):
                limit = max(SOFT_LIMIT * min(4 / kurtosis, 1) ** TAIL_POWER, 1)
                spread = min(robust**0.5 * plain**0.5, 4 * robust) or plain
                scalings[place] = cls(centre, spread, clip, limit**-2)
        return [scalings[place] for place in range(len(samples))]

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


def sample_of(values: Floats) -> Floats:
    """Enough of a varying column's values to scale it by; all of them if the sample would not vary."""
    if len(values) < 2 * SAMPLE:
        return values
    sample = values[:: len(values) // SAMPLE | 1].copy()
    return sample if sample.min() < sample.max() else values


def _shapes(columns: Floats) -> list[list[float]]:
    """The median, robust deviation, plain deviation and kurtosis of each of [columns, rows]."""
    columns.sort()
    n_rows = columns.shape[1]
    last = n_rows - 1
    robust = (columns[:, last - last // 10] - columns[:, last // 10]) / 2.56  # σ, for a normal column
    # No `@` here: BLAS sums differently on two threads.
    squares = np.square(columns - columns.sum(axis=1, keepdims=True) / n_rows)
    variance = squares.sum(axis=1) / n_rows
    variance[variance == 0] = 1.0  # differences too small to square
    squares /= variance[:, None]
    kurtosis = np.maximum(np.square(squares, out=squares).sum(axis=1) / n_rows, 1.0)
    return np.array([columns[:, last // 2], robust, np.sqrt(variance), kurtosis]).T.tolist()  # type: ignore[no-any-return]
