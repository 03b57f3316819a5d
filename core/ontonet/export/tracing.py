"""Runs a model's own formulas on expressions, which leaves a program."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

from ontonet.explain.wording import node_name, title_of
from ontonet.export.expression import Expression, Term
from ontonet.export.program import Field, Program, Recorder, StandIns
from ontonet.model.prediction import LARGEST_EXPONENT
from ontonet.network import Network
from ontonet.tables import Cycle, Encoder, Indicator, Input, Missing, Number, Source
from ontonet.tables.cells import GAPS, GAPS_AMONG_NUMBERS, level_of
from ontonet.tables.marks import marked_numbers
from ontonet.transfer.primitives import at_most, exp, logistic, where

if TYPE_CHECKING:
    from ontonet.model import Model


def trace(model: "Model", stand_ins: StandIns | None = None, batch: int | None = None) -> Program:
    """With `batch`, the scores are brought up to date after so many nodes, which are then done with."""
    recorder, encoder, network = Recorder(stand_ins or {}), model.encoder, model.network
    fields = _fields(encoder)
    raw = {
        name: recorder.define(
            f"{'code' if field.has_levels else 'raw'}_{name}", Expression("read", data=field), "columns"
        )
        for name, field in fields.items()
    }
    signals = [
        recorder.define(f"x_{_title(each)}", _input(each, raw[each.column], fields[each.column]), "inputs")
        for each in encoder.inputs
    ]
    suffixes = [f"_{label}" for label in model.labels[1:]] if len(model.labels) > 2 else [""]
    scores: Sequence[Term] = []
    for output, suffix in enumerate(suffixes):
        total = _weighted(float(network.bias[output]), signals, network.weights[: len(signals), output])
        for codes, table in zip(encoder.codes, network.tables, strict=True):
            if table[:, output].any():
                values = table[:, output].tolist()
                values += values[:1] * (max(fields[codes.column].codes.values()) + 1 - len(values))
                total += Expression("lookup", raw[codes.column], data=values)
        scores = [*scores, recorder.define(f"linear{suffix}", total, "nodes")]
    batch = batch or len(network.nodes) or 1
    for start in range(0, len(network.nodes), batch):
        first = len(signals)
        for number in range(start, min(start + batch, len(network.nodes))):
            signals.append(_node(recorder, network, number, signals))
        weights = network.weights[first : len(signals)].T
        scores = [
            recorder.define(f"score{suffix}", _weighted(score, signals[first:], row), "scores")
            for suffix, score, row in zip(suffixes, scores, weights, strict=True)
        ]
    outputs = [each.data for each in _answer(recorder, model, scores)]
    steps = recorder.steps_for(outputs)
    return Program(title_of(model), list(fields.values()), steps, outputs, model.labels, model.threshold)


def _fields(encoder: Encoder) -> dict[str, Field]:
    """A level's code is its position plus one. Levels that the network cannot tell apart are left out."""
    n_levels: dict[str, int] = defaultdict(int, {codes.column: codes.n_levels for codes in encoder.codes})
    for each in encoder.inputs:
        if isinstance(each, Indicator):
            position = encoder.source[each.column].positions[each.level]
            n_levels[each.column] = max(n_levels[each.column], position + 1)
    flagged = {each.column for each in encoder.inputs if isinstance(each, Missing)}
    return {s.name: _field(s, n_levels[s.name], s.name in flagged, encoder.marks) for s in encoder.sources}


def _field(source: Source, n_levels: int, flagged: bool, marks: tuple[str, ...]) -> Field:
    if source.kind != "categorical":
        return Field(source, {}, marks=marks)
    codes = {level: position + 1 for level, position in source.positions.items() if position < n_levels}
    if not flagged:
        return Field(source, codes)
    gaps = [
        *(sorted(GAPS_AMONG_NUMBERS) if source.numeric_levels else GAPS),
        *filter(None, map(level_of, marks)),
    ]
    if source.numeric_levels:
        gaps = [gap.lower() for gap in gaps]
    return Field(source, codes | dict.fromkeys(gaps, n_levels + 1), any_case=source.numeric_levels)


def _title(each: Input) -> str:
    return each.name.replace(" = ", " is ")


def _input(each: Input, raw: Expression, field: Field) -> Any:
    gap = Expression("equal", raw, field.codes.get("", 0)) if field.has_levels else Expression("missing", raw)

    def unless_marked(value: Term, in_a_gap: float) -> Term:
        for number in marked_numbers(field.marks, field.source.kind):
            value = where(Expression("equal", raw, number), in_a_gap, value)
        return value

    match each:
        case Number():
            return each.scaling.apply(unless_marked(Expression("fill", raw, each.fill), each.fill))
        case Cycle():
            return unless_marked(where(gap, 0.0, each.apply(raw)), 0.0)
        case Missing():
            return unless_marked(Expression("flag", gap), 1.0)
        case Indicator():
            return Expression("flag", Expression("equal", raw, field.codes[each.level]))


def _node(recorder: Recorder, network: Network, number: int, signals: list[Expression]) -> Expression:
    node = network.nodes[number]
    value = node.function.value(
        [signals[i] for i in node.inputs], node.weights.tolist(), node.settings.tolist()
    )
    name = node_name(network, number)
    return recorder.define(name, value, "nodes", f"{name}: {node.function.name}")


def _weighted(start: Term, signals: Iterable[Expression], weights: Any) -> Term:
    return sum((weight * signal for weight, signal in zip(weights.tolist(), signals, strict=True)), start)


def _answer(recorder: Recorder, model: "Model", scores: Sequence[Term]) -> list[Expression]:
    """The inverse of the link."""
    if model.link != "logit":
        value = exp(at_most(scores[0], LARGEST_EXPONENT)) if model.link == "log" else scores[0]
        return [recorder.define("estimate", value, "answer")]
    if len(scores) == 1:
        shares = [logistic(-scores[0]), logistic(scores[0])]
    else:
        top = recorder.define("top", Expression("largest", 0.0, *scores), "answer")
        odds = [
            recorder.define(f"odds_{label}", exp(score - top), "answer")
            for label, score in zip(model.labels, [0.0, *scores], strict=True)
        ]
        total = recorder.define("total_odds", sum(odds, 0.0), "answer")
        shares = [each / total for each in odds]
    return [
        recorder.define(f"p_{label}", share, "answer")
        for label, share in zip(model.labels, shares, strict=True)
    ]
