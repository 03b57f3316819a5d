"""A node that is no rule, as a direction through its inputs or as a prototype among them."""

from typing import Literal, TypeAlias

import numpy as np

from ontonet.arrays import Floats
from ontonet.explain.rules import Vocabulary
from ontonet.explain.wording import percent
from ontonet.network import Node
from ontonet.transfer import Role

# Where the node is high. A ridge is high in bands across its direction, or on both sides of one.
Shape: TypeAlias = Literal["rule", "along", "against", "ridge", "near", "far"]

OPENINGS = {"near": "prototype", "far": "away from prototype", "ridge": "band across"}
MAIN_INPUTS = 4  # named at most
MAIN_SHARE = 0.9  # no more are named once they make up this much
MONOTONE = 0.6  # the correlation from which a node is said to follow its direction
CENTRE_SLACK = 0.05  # spreads by which rounding may move a prototype


def shape_of(node: Node, inputs: Floats, values: Floats) -> Shape:
    """Whichever reading follows the node's values [rows] most closely, given its inputs [m, rows]."""
    direction, centre = _direction(node), _column(node, Role.CENTRE)
    along = 0.0 if direction is None else _correlation(direction @ inputs, values)
    if centre is not None:
        distance = np.linalg.norm(_scales(node)[:, None] * (inputs - centre[:, None]), axis=0)
        away = _correlation(distance, values)
        if abs(away) >= abs(along):
            return "far" if away > 0 else "near"
    return "ridge" if abs(along) < MONOTONE else "along" if along > 0 else "against"


def shape_text(node: Node, shape: Shape, deviations: Floats, words: Vocabulary) -> tuple[str, list[int]]:
    """The words, and the signals that they name. `deviations` are the signals' standard deviations."""
    centre, direction = _column(node, Role.CENTRE), _direction(node)
    is_prototype = centre is not None and (direction is None or shape in ("near", "far"))
    loadings = _scales(node) if is_prototype or direction is None else direction
    shares = np.square(loadings * deviations[node.inputs])
    shares /= shares.sum() or 1.0
    order = np.argsort(-shares, kind="stable")
    main = order[: min(MAIN_INPUTS, int(np.searchsorted(np.cumsum(shares[order]), MAIN_SHARE)) + 1)]
    signals, phrases = node.inputs[main].tolist(), []
    for i, signal in zip(main, signals, strict=True):
        if is_prototype and centre is not None:
            phrases.append(_at(signal, float(centre[i]), words))
        else:
            phrases.append(
                f"{_towards(signal, (loadings[i] > 0) != (shape == 'against'), words)} ({percent(shares[i])})"
            )
    phrases += [f"{len(order) - len(main)} more"] * (len(order) > len(main))
    return f"{OPENINGS.get(shape, 'direction')}: {', '.join(phrases)}", signals


def _towards(signal: int, high: bool, words: Vocabulary) -> str:
    return words.either(signal, bool(high)) or f"{'high' if high else 'low'} {words.name(signal)}"


def _at(signal: int, centre: float, words: Vocabulary) -> str:
    low, high = words.span(signal)
    if words.either(signal, True) or not low < centre < high:
        return _towards(signal, centre > (low + high) / 2, words)
    return f"{words.name(signal)} = {words.position(signal, centre, CENTRE_SLACK)[1]}"


def _direction(node: Node) -> Floats | None:
    """A node of edges that cut nowhere through the data still leans the way of their slopes."""
    direction = _column(node, Role.DIRECTION)
    return _column(node, Role.SLOPE) if direction is None else direction


def _scales(node: Node) -> Floats:
    scales = _column(node, Role.SCALE)
    return np.ones(len(node.inputs)) if scales is None else scales


def _column(node: Node, role: Role) -> Floats | None:
    roles = [parameter.role for parameter in node.function.per_input]
    return node.weights[:, roles.index(role)] if role in roles else None


def _correlation(first: Floats, second: Floats) -> float:
    first, second = first - first.mean(), second - second.mean()
    return float(first @ second / (np.linalg.norm(first) * np.linalg.norm(second) or 1.0))
