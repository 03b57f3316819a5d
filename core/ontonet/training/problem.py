"""What training is given: encoded rows, and the folds that choose the network's size."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from ontonet.arrays import Floats, Integers

LossName = Literal["squared", "huber", "quantile", "poisson", "logistic", "softmax"]


@dataclass(frozen=True)
class Problem:
    values: Floats  # [inputs, rows], best as float32
    codes: Integers  # [tables, rows]; code 0 is a gap, or a rare or unseen level
    n_levels: tuple[int, ...]  # for each row of codes, one more than its largest possible code
    target: Floats  # [rows] numbers in their own units, or class numbers from 0
    loss: LossName
    n_classes: int = 0
    weights: Floats | None = None  # [rows], not negative


class Fold(NamedTuple):
    """Row numbers. The final network is fitted on held rows too, unless told otherwise."""

    train: Integers
    held: Integers


def fold_plan(n_rows: int, effort: str) -> tuple[int, int]:
    """Into how many parts to split the rows, and how many of the parts to hold out in turn."""
    if effort == "best":
        return (5, 5) if n_rows < 200_000 else (10, 3)
    if effort == "fast":
        return (3, 3) if n_rows < 300 else (5, 1) if n_rows < 20_000 else (10, 1)
    return (4, 4) if n_rows < 1000 else (5, 2) if n_rows < 3000 else (6, 1) if n_rows < 20_000 else (10, 1)
