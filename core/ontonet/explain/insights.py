"""What a model keeps of its training rows, so that it can be described without them: aggregates only."""

from typing import TYPE_CHECKING, Annotated, Any, NamedTuple

import numpy as np
from pydantic import Field

from ontonet.arrays import Floats
from ontonet.errors import InputError
from ontonet.explain.profiles import Profile, Share, simulated
from ontonet.explain.rules import Vocabulary, holds
from ontonet.explain.sample import Sample
from ontonet.explain.shapes import Shape, shape_of
from ontonet.explain.wording import counted, rounded
from ontonet.model.prediction import decide, expected
from ontonet.tables import Table
from ontonet.training.threads import threads
from ontonet.untrusted import Strict, validated

if TYPE_CHECKING:
    from ontonet.model import Model

MOST_ROWS = 2_000  # a share is then known to about one percentage point
TERM_BUDGET = 40_000_000  # terms times rows for each kind of importance, which is about half a second
FEWEST_ROWS = 16  # however large the network
FEWEST_MEASURED = 400  # for the nodes' shares and effects, which take only one pass
DIGITS = 4

Size = Annotated[float, Field(ge=0, le=1e150)]


class NodeFacts(NamedTuple):
    shape: Shape
    share: Share  # of the rows that the rule covers, or where the node is in the upper half of its range
    contrast: Annotated[float, Field(ge=-1e100, le=1e100)]  # its mean there, less its mean elsewhere
    agreement: Share  # of the rows where the rule holds just if the node is high


class Measures(Strict):
    n_rows: int
    nodes: list[NodeFacts]
    deviations: list[Size]  # of each signal
    signal_importances: list[Size]  # of each signal's own path to the outputs, then of each level table
    column_importances: list[Size]
    crisp: float | None  # the agreement with the network when every rule is crisp


class Insights(Strict):
    columns: list[Profile]
    measures: Measures | None = None


class Known(NamedTuple):
    profiles: list[Profile]
    measures: Measures
    measured_on: str


def measure(model: "Model", table: Table) -> dict[str, Any]:
    """JSON data for the model to keep, from some of its training rows."""
    table = thinned(table)
    profiles = _profiles(model, table)
    insights = Insights(columns=profiles, measures=_measures(model, table, profiles))
    return insights.model_dump(mode="json", exclude_defaults=True)


def known(model: "Model", data: Any = None) -> Known:
    """Measures on the data, or those that the model kept, or else on simulated rows."""
    if data is None and (kept := _kept(model)).measures:
        return Known(kept.columns, kept.measures, counted(kept.measures.n_rows, "training row"))
    table, profiles, origin = rows_for(model, data)
    measures = _measures(model, table, profiles)
    return Known(profiles, measures, some_of(measures.n_rows, table, origin))


def rows_for(model: "Model", data: Any = None) -> tuple[Table, list[Profile], str]:
    """Rows to measure on, their profiles, and words for where they come from."""
    if data is None:
        profiles = _kept(model).columns
        table = simulated(model.encoder.sources, profiles, MOST_ROWS)
        return table, profiles, f"{table.n_rows:,} simulated rows, with each column drawn on its own"
    table = thinned(model.table(data)).without_marks(model.encoder.marks)
    if not table.n_rows:
        raise InputError("There are no rows to measure on.")
    model.encoder.encode(table)  # names any column that is absent or unreadable
    return table, _profiles(model, table), counted(table.n_rows, "given row")


def some_of(n_rows: int, table: Table, origin: str) -> str:
    return origin if n_rows == table.n_rows else f"{n_rows:,} of {origin}"


def thinned(table: Table, most: int = MOST_ROWS) -> Table:
    if table.n_rows <= most:
        return table
    return table.take(np.random.default_rng(0).choice(table.n_rows, most, replace=False))


def _kept(model: "Model") -> Insights:
    if model.report.insights is None:
        raise InputError("This model keeps nothing about its training rows. Give it data to measure on.")
    kept = validated(Insights, model.report.insights, "The model's record of its insights")
    network, n_columns = model.network, len(model.encoder.sources)
    sizes: list[tuple[list[Any], int]] = [(kept.columns, n_columns)]
    if measures := kept.measures:
        sizes += [
            (measures.nodes, len(network.nodes)),
            (measures.deviations, len(network.weights)),
            (measures.signal_importances, len(network.weights) + len(network.tables)),
            (measures.column_importances, n_columns),
        ]
    pairs = zip(model.encoder.sources, kept.columns, strict=False)
    in_range = all(
        source.low <= value <= source.high for source, profile in pairs for value in profile.values
    )
    if not in_range or any(len(values) != size for values, size in sizes):
        raise InputError("The model is damaged: its insights belong to another model.")
    return kept


def _profiles(model: "Model", table: Table) -> list[Profile]:
    return [Profile.of(source, table[source.name]) for source in model.encoder.sources]


@threads(1)
def _measures(model: "Model", table: Table, profiles: list[Profile]) -> Measures:
    network, words = model.network, Vocabulary(model, profiles)
    sample = Sample(model, thinned(table, max(TERM_BUDGET // max(network.n_terms, 1), FEWEST_MEASURED)))
    facts, crisp_scores = [], sample.scores.copy()
    for signal, node in enumerate(network.nodes, network.n_inputs):
        values, rule = sample.signals[signal], words.rule(node)
        high = values > (values.min() + values.max()) / 2
        covered = holds(rule, sample.signals) if rule else high
        inside = float(values[covered].mean()) if covered.any() else 1.0 if rule else float(values[0])
        outside = 0.0 if covered.all() else float(values[~covered].mean())
        if rule:
            crisp_scores += network.weights[signal, :, None] * (np.where(covered, inside, outside) - values)
            high = (values - (inside + outside) / 2) * (inside - outside) > 0
        shape = "rule" if rule else shape_of(node, sample.signals[node.inputs], values)
        numbers = (covered.mean(), inside - outside, np.mean(covered == high))
        facts.append(NodeFacts(shape, *(rounded(number, DIGITS) for number in numbers)))
    has_rules = any(each.shape == "rule" for each in facts)
    return Measures(
        n_rows=sample.n_rows,
        nodes=facts,
        deviations=[rounded(each) for each in sample.signals.std(axis=1)],
        signal_importances=_signal_importances(model, sample),
        column_importances=_column_importances(model, sample),
        crisp=rounded(_agreement(model, sample.scores, crisp_scores), DIGITS) if has_rules else None,
    )


def _agreement(model: "Model", scores: Floats, others: Floats) -> float:
    """The share of rows that get the same class, or the share of the predictions' variance that is kept."""
    first, second = expected(scores, model.link), expected(others, model.link)
    if model.labels:
        return float(np.mean(decide(first, model.threshold) == decide(second, model.threshold)))
    return float(1 - np.mean(np.square(first - second)) / (first.var() or 1.0))


def _signal_importances(model: "Model", sample: Sample) -> list[float]:
    network = model.network
    rows, donors = _shuffle(sample.n_rows, network.weights.size)
    scores = sample.scores[:, rows]
    before = expected(scores, model.link)
    changes = (
        weights[:, None] * (values[donors] - values[rows]) if weights.any() else None
        for weights, values in zip(network.weights, sample.signals, strict=True)
    )
    tables = zip(network.tables, sample.codes, strict=True)
    return [
        0.0 if change is None else _distance(model, before, scores + change)
        for part in (changes, ((table[codes[donors]] - table[codes[rows]]).T for table, codes in tables))
        for change in part
    ]


def _column_importances(model: "Model", sample: Sample) -> list[float]:
    columns = model.encoder.kinds
    rows, donors = _shuffle(sample.n_rows, sum(map(sample.cost_of, columns)))
    before = expected(sample.scores[:, rows], model.link)
    return [
        _distance(model, before, sample.scores_with(name, rows, sample, donors))
        if sample.reads(name)
        else 0.0
        for name in columns
    ]


def _shuffle(n_rows: int, cost_a_row: int) -> tuple[Any, Any]:
    """As many rows as the budget allows, and another row for each."""
    order = np.random.default_rng(0).permutation(n_rows)
    count = max(TERM_BUDGET // max(cost_a_row, 1), FEWEST_ROWS)
    return order[:count], np.roll(order, 1)[:count]


def _distance(model: "Model", before: Floats, scores: Floats) -> float:
    """The root mean square change of the number, or of the probability that moves between classes."""
    change = np.abs(expected(scores, model.link) - before)
    return rounded(
        float(np.sqrt(np.mean(np.square(change.sum(axis=1) / 2 if model.labels else change)))), DIGITS
    )
