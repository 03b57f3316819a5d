"""The limits on a fit's size and time."""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Self

from ontonet.training.outcome import StopReason

MOST_NODES = 3000  # unless told otherwise; a round's cost grows with the square of this
GROWTH_SHARE = 0.8  # of a time limit; the rest is kept for the final network


@dataclass(frozen=True)
class Budget:
    max_nodes: int
    max_parameters: float
    started: float  # by time.monotonic
    seconds: float
    should_stop: Callable[[], bool]

    @classmethod
    def of(
        cls,
        max_nodes: int | None,
        max_parameters: int | None,
        seconds: float | None,
        started: float,
        should_stop: Callable[[], bool],
    ) -> Self:
        nodes = MOST_NODES if max_nodes is None else max_nodes
        return cls(nodes, max_parameters or math.inf, started, seconds or math.inf, should_stop)

    def for_growth(self) -> Self:
        return replace(self, seconds=self.seconds * GROWTH_SHARE)

    def for_finishing(self) -> Self:
        """A fit that was asked to stop still gets its final network."""
        return replace(self, should_stop=lambda: False)

    @property
    def remaining(self) -> float:
        return self.started + self.seconds - time.monotonic()

    def interruption(self) -> StopReason | None:
        if self.should_stop():
            return "stopped"
        return "time_limit" if self.remaining <= 0 else None
