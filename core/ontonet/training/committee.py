"""Chooses the networks whose mean becomes the final one, by forward selection on held-out rows."""

import math
from collections import Counter
from dataclasses import dataclass

from ontonet.arrays import Floats
from ontonet.training.track import SMALL, Jury, Lap

MOST_NODES = 2500  # in all members together; compressing them costs the cube of this
LARGE_THRIFT = 0.01  # the relative loss that a large member must save to make the network e times larger


@dataclass(frozen=True)
class Committee:
    shares: dict[Lap, float]
    scores: Floats  # their blend, on the jury's rows


def elect(winner: Lap, entrants: list[Lap], jury: Jury, seats: int, large: Lap | None = None) -> Committee:
    """The winner takes a seat, and each other seat goes to the lap that most improves the mean.

    A lap may take several. The `large` one will not be compressed, so it stands only if it pays for its size.
    """
    committee = _seated(winner, entrants, [], jury, seats)
    if large is None:
        return committee
    wider = _seated(winner, entrants, [large], jury, seats)
    price = LARGE_THRIFT * math.log1p(large.size / (winner.size + SMALL))
    return wider if jury.merit(wider.scores) + price < jury.merit(committee.scores) else committee


def _seated(winner: Lap, entrants: list[Lap], uncounted: list[Lap], jury: Jury, seats: int) -> Committee:
    seated, total = Counter([winner]), winner.scores.copy()
    for seat in range(2, seats + 1):
        room = MOST_NODES - sum(lap.total_nodes for lap in seated if lap not in uncounted)
        standing = [lap for lap in entrants if lap in seated or lap.total_nodes <= room] + uncounted
        chosen = min(standing, key=lambda lap: jury.merit((total + lap.scores) / seat))
        seated[chosen] += 1
        total += chosen.scores
    return Committee({lap: count / seats for lap, count in seated.items()}, total / seats)
