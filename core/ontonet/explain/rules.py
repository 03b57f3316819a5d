"""A bicentral node as a crisp rule on the user's own columns."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from ontonet.arrays import Flags, Floats
from ontonet.explain.profiles import Profile
from ontonet.explain.wording import counted, node_name, number_text, roundest
from ontonet.network import Node
from ontonet.tables import Cycle, Indicator, Missing, Number
from ontonet.tables.dates import iso_of
from ontonet.transfer import Role

if TYPE_CHECKING:
    from ontonet.model import Model

# Rounding may move a threshold by this share of its edge's width, and by this many spreads at most.
EDGE_SLACK, SPREAD_SLACK = 0.25, 0.01
NOTABLE_GAPS = 0.01  # from this share of rows, a rule says whether it covers a column's gaps


@dataclass(frozen=True)
class Condition:
    """`signal > threshold` or `signal < threshold`, exactly where the rounded words say."""

    signal: int
    above: bool
    threshold: float
    bound: str  # the threshold in the column's units


class Vocabulary:
    """The words for a network's signals."""

    def __init__(self, model: "Model", profiles: Sequence[Profile]) -> None:
        self.network, self.encoder = model.network, model.encoder
        self.inputs = dict(enumerate(model.encoder.inputs))  # a node's signal is not among them
        self._profiles = dict(zip(model.encoder.kinds, profiles, strict=True))

    def name(self, signal: int) -> str:
        if signal in self.inputs:
            return self.inputs[signal].name
        number = signal - self.network.n_inputs
        is_link = number < self.network.n_links
        return node_name(self.network, number) + (
            f" ({self.link_text(self.network.nodes[number])})" if is_link else ""
        )

    def link_text(self, link: Node) -> str:
        """What an enhanced input is made of."""
        names = [
            each.name if (each := self.inputs.get(signal)) else "a link" for signal in link.inputs.tolist()
        ]
        if link.function.activation.name == "pairs":
            return " × ".join(names)
        if len(names) == 1 and link.function.activation.name == "inner":
            return f"{link.function.output.name} of {names[0]}"
        return f"{link.function.activation.name} of {counted(len(names), 'input')}"

    def span(self, signal: int) -> tuple[float, float]:
        """Its least and greatest value in training, as far as that is known."""
        match self.inputs.get(signal):
            case Number(column, scaling):
                source = self.encoder.source[column]
                return float(scaling.apply(source.low)), float(scaling.apply(source.high))
            case Indicator() | Missing():
                return 0.0, 1.0
            case Cycle():
                return -1.0, 1.0
        return -np.inf, np.inf

    def either(self, signal: int, high: bool) -> str | None:
        """What the high or the low value says, if the signal has only two."""
        match self.inputs.get(signal):
            case Missing(column):
                return f"{column} is {'missing' if high else 'known'}"
            case Indicator(column, level):
                source = self.encoder.source[column]
                if not high and len(source.levels) == 2 and not source.had_gaps:
                    return f"{column} is {source.levels[source.levels[0] == level]}"
                return f"{column} is {'' if high else 'not '}{level}"
            case Number(column):
                source, profile = self.encoder.source[column], self._profiles[column]
                if profile.shares and set(profile.values) <= {source.low, source.high}:
                    return f"{column} is {self.position(signal, self.span(signal)[high], 1e-9)[1]}"
        return None

    def position(self, signal: int, z: float, slack: float, side: int = 0) -> tuple[float, str]:
        """A nearby value of the signal that is round in the column's units, and how it is written there.

        Among integers, the cut 2.4 is written 2 for the `side` 1 (above it), and 3 for the side -1.
        """
        each = self.inputs.get(signal)
        if not isinstance(each, Number):
            z = roundest(z, z - slack, z + slack)
            return z, number_text(z)
        source = self.encoder.source[each.column]
        low, value, high = np.clip(
            each.scaling.invert(z + np.array([-slack, 0, slack])), source.low, source.high
        )
        if self._profiles[each.column].whole:
            whole = float(round(roundest(float(value), low, high) - side * 0.499))
            written = iso_of(whole) if source.kind == "date" else number_text(whole)
            return float(each.scaling.apply(whole + side / 2)), written
        if source.kind == "date":
            times = (round(value * ticks) / ticks for ticks in (1, 24, 1_440, 86_400))
            value = next((time for time in times if low <= time <= high), float(value))
            return float(each.scaling.apply(value)), iso_of(value)
        value = roundest(float(value), low, high)
        return float(each.scaling.apply(value)), number_text(value)

    def unit_step(self, signal: int) -> tuple[float, str]:
        """A change of the input that is a round number in its column's units, and words for it."""
        each = self.inputs[signal]
        low, high = self.span(signal)
        if words := self.either(signal, True):
            return high - low, words
        if not isinstance(each, Number):
            return 1.0, f"{each.name}, per 1"
        step = 10.0 ** round(np.log10(each.scaling.invert(0.5) - each.scaling.invert(-0.5)))
        step = max(step, 1.0) if self._profiles[each.column].whole else step
        change = each.scaling.apply(each.fill + step / 2) - each.scaling.apply(each.fill - step / 2)
        days = " days" * (self.encoder.kinds[each.column] == "date")
        return float(change), f"{each.column}, per {number_text(step)}{days}"

    def rule(self, node: Node) -> list[Condition]:
        """Empty unless the node is made of edges, some of which cut through the data."""
        tightest: dict[tuple[int, bool], Condition] = {}
        for signal, middle, slope in edges_of(node):
            low, high = self.span(signal)
            # The cut is where the edge falls to half of the most that it reaches in the data.
            most = slope * ((high if slope > 0 else low) - middle)
            cut = middle - float(np.logaddexp(0, np.log(2) - most)) / slope
            if low < cut < high:
                slack = min(EDGE_SLACK / abs(slope), SPREAD_SLACK, (cut - low) / 2, (high - cut) / 2)
                condition = Condition(
                    signal, slope > 0, *self.position(signal, cut, slack, int(np.sign(slope)))
                )
                other = tightest.setdefault((signal, slope > 0), condition)
                if (condition.threshold - other.threshold) * slope > 0:
                    tightest[signal, slope > 0] = condition
        return list(tightest.values())

    def rule_text(self, rule: list[Condition]) -> str:
        phrases, told = [], {self.inputs.get(condition.signal) for condition in rule}
        chosen = {
            each.column for c in rule if c.above and isinstance(each := self.inputs.get(c.signal), Indicator)
        }
        for signal in dict.fromkeys(condition.signal for condition in rule):
            each = self.inputs.get(signal)
            first, *second = sides = sorted(
                (c for c in rule if c.signal == signal), key=lambda c: not c.above
            )
            if isinstance(each, Indicator) and each.column in chosen and not first.above:
                continue  # "is red" already says "is not blue"
            if second:
                phrase = f"{first.bound} < {self.name(signal)} < {second[0].bound}"
            else:
                comparison = f"{self.name(signal)} {'>' if first.above else '<'} {first.bound}"
                phrase = self.either(signal, first.above) or comparison
            if isinstance(each, Number) and self._profiles[each.column].gaps >= NOTABLE_GAPS:
                filled = float(each.scaling.apply(each.fill))
                if Missing(each.column) not in told and all((filled > c.threshold) == c.above for c in sides):
                    phrase = f"({phrase} or missing)"
            phrases.append(phrase)
        return " and ".join(phrases)


def edges_of(node: Node) -> Iterator[tuple[int, float, float]]:
    """Each edge's signal, middle and slope. A rotation is left out, which its agreement will show."""
    if all(parameter.role != Role.THRESHOLD for parameter in node.function.per_input):
        return
    for signal, weights in zip(node.inputs.tolist(), node.weights.tolist(), strict=True):
        p = {
            parameter.name: weight for parameter, weight in zip(node.function.per_input, weights, strict=True)
        }
        edges = [(p["t"] - p.get("b", 0.0), p["s"])]
        if "b" in p:
            edges.append((p["t"] + p["b"], -p.get("s_upper", p["s"])))
        yield from ((signal, middle, slope) for middle, slope in edges if slope)


def holds(rule: list[Condition], signals: Floats) -> Flags:
    """[rows], from signals [inputs + nodes, rows]."""
    tests = [signals[c.signal] > c.threshold if c.above else signals[c.signal] < c.threshold for c in rule]
    covered: Flags = np.logical_and.reduce(tests)
    return covered
