"""A fitted network with its input encoding and labels."""

import warnings
from collections.abc import Iterable
from dataclasses import dataclass, fields, replace
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import NDArray

from ontonet.arrays import Floats, Integers
from ontonet.errors import InputError, InputWarning
from ontonet.model import document
from ontonet.model.deferred import Deferred
from ontonet.model.path import SizePath
from ontonet.model.prediction import Link, Prediction, decide, expected, link_of
from ontonet.model.report import Metrics, Report
from ontonet.network import Network
from ontonet.tables import Encoder, Label, Table
from ontonet.training.outcome import Round, StopReason
from ontonet.training.problem import LossName
from ontonet.training.threads import threads

MOST_CELLS = 1 << 25  # encoded at once. This bounds memory; parts that fit the cache measured no faster.
FEW_ROWS = 128  # too few for BLAS to start its threads


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    """It never changes. Its `data` is a table, a frame, an array or a list of rows as dictionaries."""

    target: str
    loss: LossName
    labels: tuple[Label, ...]  # empty for regression
    threshold: float | None  # the second of two classes is predicted above it; None predicts the likeliest
    quantile: float  # what the quantile loss aims at
    columns: tuple[str, ...]  # those offered in training, used or not: what an array's columns stand for
    encoder: Encoder
    network: Network
    options: dict[str, Any]  # those that differed from their defaults
    history: list[Round]
    stop_reason: StopReason
    warnings: list[str]
    measured: Deferred[Report]  # scoring can cost more than a small fit, and is often never asked for
    passed: Deferred[SizePath] | None = None

    @property
    def task(self) -> Literal["classification", "regression"]:
        return "classification" if self.labels else "regression"

    @cached_property
    def link(self) -> Link:
        return link_of(self.loss)

    @cached_property
    def classes_(self) -> NDArray[Any]:
        if not self.labels:
            raise AttributeError("A regression model has no classes_.")
        alike = np.array(self.labels)
        exact = all(type(a) is type(b) and a == b for a, b in zip(alike.tolist(), self.labels, strict=True))
        # An array of fixed-width text would spend the longest label's length on every prediction.
        return alike if exact and alike.dtype.kind != "U" else np.array(self.labels, object)

    @property
    def n_nodes_(self) -> int:
        return self.network.n_nodes

    @property
    def n_parameters_(self) -> int:
        return self.network.n_parameters

    @property
    def history_(self) -> list[Round]:
        return self.history

    @property
    def report(self) -> Report:
        return self.measured.get()

    @property
    def metrics(self) -> Metrics:
        return self.report.metrics

    @property
    def path(self) -> SizePath | None:
        """The networks of `report.sizes`. A model that was loaded from a file has none."""
        return self.passed.get() if self.passed else None

    def table(self, data: Any) -> Table:
        """`data` as a table. Columns are matched by name, and by position where either side has no names."""
        table = Table.from_frame(data, self.columns)
        unnamed = numbered(self.columns) or numbered(table.names)
        if unnamed and len(table.names) == len(self.columns) and set(table.names).isdisjoint(self.columns):
            return Table(
                tuple(replace(c, name=name) for c, name in zip(table.columns, self.columns, strict=True))
            )
        return table

    def scores(self, data: Any) -> Floats:
        """The network's outputs [outputs, rows], on the link scale."""
        return self._scores(data)[0]

    def answer(self, data: Any, coverage: float | None = None) -> Prediction:
        """Everything about a prediction at once, with warnings returned and not raised."""
        scores, notes = self._scores(data)
        means = expected(scores, self.link)
        if self.labels:
            answer = Prediction(self.classes_[decide(means, self.threshold)], self.labels, means, notes)
        else:
            answer = Prediction(means, None, None, notes)
        if coverage is not None:
            answer.lower, answer.upper = self._bounds(means, coverage)
        return answer

    def predict(self, data: Any) -> NDArray[Any]:
        answer = self.answer(data)
        warn(answer.warnings)
        return answer.predictions

    def predict_proba(self, data: Any) -> Floats:
        """[rows, classes], in the order of `classes_`."""
        if not self.labels:
            raise InputError("A regression model gives no probabilities; it gives intervals.")
        scores, notes = self._scores(data)
        warn(notes)
        return expected(scores, self.link)

    def predict_interval(self, data: Any, coverage: float = 0.9) -> Floats:
        """Lower and upper bounds [rows, 2] that hold this share of new rows' targets."""
        scores, notes = self._scores(data)
        warn(notes)
        return np.column_stack(self._bounds(expected(scores, self.link), coverage))

    def evaluate(self, data: Any) -> dict[str, Any]:
        """Scores on other rows, which must have the target's column."""
        from ontonet.evaluation.scoring import evaluate

        return evaluate(self, Table.from_frame(data))

    def smaller(self, index: int) -> "Model":
        """A new model with the network of `report.sizes[index]`."""
        if self.path is None:
            raise InputError("A model file holds only the chosen network, so it has no smaller ones to take.")
        return self.path.take(self, index)

    def export(self, format: str, dialect: str | None = None, **options: Any) -> str | bytes:
        """python, c, sql, latex, text or json as text; onnx as bytes."""
        if format == "json":
            return self.to_json()
        from ontonet.export import export

        return export(self, format, dialect, **options)

    def describe(self, data: Any = None, **options: Any) -> str:
        """The network in words, most important node first."""
        from ontonet.explain import describe

        return describe(self, data, **options)

    def explain(self, data: Any, **options: Any) -> dict[str, Any]:
        """What each node and each column adds to each row's prediction."""
        from ontonet.explain import contributions

        return contributions(self, data, **options)

    def plot_growth(self, **options: Any) -> Any:
        """The losses against the number of nodes, on matplotlib axes."""
        from ontonet.display.plots import plot_growth

        return plot_growth(self, **options)

    def plot_borders(self, x: str | None = None, y: str | None = None, **options: Any) -> Any:
        """The predictions over two columns, on matplotlib axes. `display.plots` describes the options."""
        from ontonet.display.plots import plot_borders

        return plot_borders(self, x, y, **options)

    def summary(self) -> dict[str, Any]:
        """What there is to know about the model, as JSON data."""
        return {
            "target": self.target,
            "task": self.task,
            "loss": self.loss,
            "classes": list(self.labels) or None,
            "threshold": self.threshold,
            "columns": [{"name": name, "kind": kind} for name, kind in self.encoder.kinds.items()],
            "n_nodes": self.n_nodes_,
            "n_parameters": self.n_parameters_,
            "options": self.options,
            "history": self.history,
            "stop_reason": self.stop_reason,
            "warnings": self.warnings,
        } | self.report.model_dump(exclude={"intervals", "insights"})

    def to_json(self) -> str:
        return document.write(self)

    @classmethod
    def from_json(cls, text: str | bytes) -> Self:
        """Raises InputError unless the text is a whole, consistent model. Nothing in it is ever executed."""
        model = cls(**document.read(text))
        document.check_parts(model)
        return model

    def save(self, path: str | PathLike[str]) -> None:
        Path(path).write_bytes(self.to_json().encode())

    def __getstate__(self) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    def __repr__(self) -> str:
        return f"<Model of {self.target!r}: {self.n_nodes_} nodes, {self.n_parameters_} parameters>"

    def _repr_html_(self) -> str:
        from ontonet.display.notebook import summary_html

        return summary_html(self)

    def _scores(self, data: Any) -> tuple[Floats, list[str]]:
        if type(data) is list and (not data or isinstance(data[0], dict)):
            values, codes, notes = self.encoder.encode_rows(data)
            return self._network_scores(values, codes), notes
        table = self.table(data)
        n_parts = min(table.n_rows * self.network.n_inputs // MOST_CELLS + 1, table.n_rows)
        parts, first_notes = [], dict[str, str]()
        for rows in np.array_split(np.arange(table.n_rows), n_parts) if n_parts > 1 else [None]:
            values, codes, notes = self.encoder.encode(table, rows=rows)
            parts.append(self._network_scores(values, codes))
            first_notes |= {note.rpartition(": ")[0] or note: note for note in notes} | first_notes
        return np.hstack(parts), list(first_notes.values())

    def _network_scores(self, values: Floats, codes: Integers) -> Floats:
        if values.shape[1] <= FEW_ROWS:
            return self.network.scores(values, codes)
        with threads(1):  # on a busy machine, BLAS's threads wait for each other far longer than they work
            return self.network.scores(values, codes)

    def _bounds(self, predicted: Floats, coverage: float) -> tuple[Floats, Floats]:
        if self.labels:
            raise InputError(
                "coverage asks for an interval around a number, but this model predicts classes."
            )
        if self.report.intervals is None:
            raise InputError(
                "coverage needs held-out errors, but this model was fitted with validation 'none'."
            )
        return self.report.intervals.around(predicted, coverage)


def load(path: str | PathLike[str]) -> Model:
    """The model in a file that `save` wrote."""
    return Model.from_json(Path(path).read_bytes())


def warn(notes: Iterable[str]) -> None:
    for note in notes:
        warnings.warn(note, InputWarning, stacklevel=3)


def numbered(names: Iterable[str]) -> bool:
    """Whether these are the stand-ins that an array, or a frame made from one, has for names."""
    return all(name in (f"x{position}", str(position)) for position, name in enumerate(names))
