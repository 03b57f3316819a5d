"""Chooses the networks whose mean becomes the final one, by forward selection on held-out rows."""

import math
from collections import Counter
from dataclasses import dataclass

from ontonet.arrays import Floats
from ontonet.training.knobs import T
from ontonet.training.track import SMALL, Jury, Lap

MOST_NODES = 2500  # in all members together; compressing them costs the cube of this


@dataclass(frozen=True)
class Committee:
    shares: dict[Lap, float]
    scores: Floats  # their blend, on the jury's rows


def elect(winner: Lap, entrants: list[Lap], jury: Jury, seats: int, large: Lap | None = None) -> Committee:
    """The winner takes a seat, and each other seat goes to the lap that most improves the mean.

    A lap may take several (Caruana et al., 2004). The `large` one will not be compressed, so it pays for its size.
    """
    seated, total = Counter([winner]), winner.scores.copy()
    for seat in range(2, seats + 1):
        room = T.room - sum(lap.total_nodes for lap in seated if lap is not large)
        prices = {lap: T.newcomer * lap.total_nodes / 1000 + T.newcomer0 for lap in entrants if lap.total_nodes <= room}
        if large:
            prices[large] = T.large * math.log(1 + large.size / (winner.size + SMALL)) / seat
        prices |= dict.fromkeys(seated, 0.0)
        chosen = min(prices, key=lambda lap: jury.merit((total + lap.scores) / seat) + prices[lap])
        seated[chosen] += 1
        total += chosen.scores
    return Committee({lap: count / seats for lap, count in seated.items()}, total / seats)
