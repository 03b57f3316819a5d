"""Names, units and rounded numbers for people to read."""

from typing import TYPE_CHECKING, Any

import numpy as np

from ontonet.arrays import Floats
from ontonet.network import Network

if TYPE_CHECKING:
    from ontonet.model import Model

CLASSES_SHOWN = 2  # in an effect: those that it moves most


def title_of(model: "Model") -> str:
    network = model.network
    kind = f"A classifier of {model.target}" if model.labels else f"A regressor of {model.target}"
    return f"{kind}, with {counted(network.n_nodes, 'node')} and {counted(network.n_parameters, 'parameter')}"


def node_name(network: Network, number: int) -> str:
    """People count from 1. A link is an enhanced input."""
    return f"{'link' if number < network.n_links else 'node'} {number + 1}"


def units_of(model: "Model") -> dict[str, Any]:
    """What the numbers of an effect are about, and what they are measured in."""
    if len(model.labels) > 2:
        return {"outputs": list(map(str, model.labels)), "scale": "log-odds, against the mean of the classes"}
    if model.labels:
        first, second = model.labels
        return {"outputs": [str(second)], "scale": f"log-odds of {second} against {first}"}
    return {
        "outputs": [model.target],
        "scale": f"{'log' if model.link == 'log' else 'units'} of {model.target}",
    }


def per_output(scores: Floats) -> Floats:
    """[..., outputs] as `units_of` names them: with three classes or more, the first is no longer special."""
    if scores.shape[-1] == 1:
        return scores
    padded = np.concatenate([np.zeros_like(scores[..., :1]), scores], axis=-1)
    centred: Floats = padded - padded.mean(axis=-1, keepdims=True)
    return centred


def effect_text(effect: Floats, outputs: list[str]) -> str:
    if len(effect) == 1:
        return _signed(effect[0])
    largest = np.argsort(-np.abs(effect), kind="stable")[:CLASSES_SHOWN]
    return ", ".join(f"{outputs[i]}: {_signed(effect[i])}" for i in sorted(largest, key=lambda i: -effect[i]))


def rounded(value: float, digits: int = 3) -> float:
    return float(f"{value:.{digits}g}")


def roundest(value: float, low: float, high: float) -> float:
    """The value with as few digits as keep it within the bounds, but at least two."""
    return next((near for digits in range(2, 17) if low <= (near := rounded(value, digits)) <= high), value)


def number_text(value: float) -> str:
    return f"{value + 0.0:.15g}"


def percent(share: float) -> str:
    """Never 0% or 100% unless it is so."""
    if 0 < share < 0.001 or 0.999 < share < 1:
        return "<0.1%" if share < 0.5 else ">99.9%"
    return f"{share:.0%}" if 0.1 <= share <= 0.99 or share in (0, 1) else f"{share:.1%}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def printable(text: str) -> str:
    """The user's text on one line, with no control characters."""
    return "".join(character if character.isprintable() else ascii(character)[1:-1] for character in text)


def _signed(value: float) -> str:
    return ("+" if value > 0 else "") + number_text(rounded(value))
