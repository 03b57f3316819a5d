"""A node's adjustable numbers. A role tells training where one starts and how far it may move."""

import math
from dataclasses import dataclass
from enum import IntEnum


class Role(IntEnum):
    DIRECTION = 0  # a weight of an inner product
    OFFSET = 1  # added to the activation; starts so that the border passes through a row
    CENTRE = 2  # a position on an input
    SCALE = 3  # an inverse width
    THRESHOLD = 4  # the position of an edge, which moves in units of the edge's width
    SLOPE = 5  # an edge's inverse width, which may be any size
    REACH = 6  # half the distance between two edges
    BEND = 7  # mixes in a curvature or a rotation; starts near its `start`, and 0 switches it off
    SHAPE = 8  # an exponent or the like; starts at its `start` and is drawn back to it


@dataclass(frozen=True)
class Parameter:
    name: str
    role: Role = Role.SHAPE
    start: float = 0.0
    low: float = -math.inf
    high: float = math.inf
