"""A model's scores on the rows of a table."""

from typing import Any

import numpy as np

from ontonet.arrays import Floats, Integers
from ontonet.errors import InputError
from ontonet.evaluation.metrics import class_scores, confusion_of, number_scores, residuals_of
from ontonet.evaluation.targets import Target, read_target
from ontonet.model import Model
from ontonet.model.prediction import decide, expected
from ontonet.model.report import Scores
from ontonet.tables import Table
from ontonet.tables.table import listed
from ontonet.training.threads import threads


@threads(1)
def evaluate(model: Model, table: Table) -> dict[str, Any]:
    """Weighted as in training, if the table has the weight column. An unknown class counts as an error."""
    table, notes = table.without_marks(model.encoder.marks), list[str]()
    weight_column = str(model.options.get("weight_column"))
    target = read_target(
        table,
        model.target,
        model.task,
        notes,
        weight_column=weight_column if "weight_column" in model.options and weight_column in table else None,
        class_weight=model.options.get("class_weight"),
        known=model.labels,
    )
    values, codes, warnings = model.encoder.encode(table, rows=target.rows)
    predicted = expected(model.network.scores(values, codes), model.link)
    decided = decide(predicted, model.threshold) if model.labels else None
    if unknown := target.labels[len(model.labels) :]:
        if target.classes.min() >= len(model.labels):
            raise InputError(
                f"{model.target!r} holds {listed(unknown)}, but the model has {listed(model.labels)}."
            )
        notes.append(f"The model never saw the classes {listed(unknown)}; their rows count as errors.")
        predicted = np.pad(predicted, [(0, 0), (0, len(unknown))])
    evaluation = {
        "n_rows": len(target),
        "metrics": {
            "model": scores_of(model, target, predicted, decided),
            "method": f"Scored on {len(target):,} rows of a given table.{weighting_of(target)}",
        },
        "confusion": None if decided is None else confusion_of(target, decided),
        "residuals": None if model.labels else residuals_of(target, predicted),
    }
    return evaluation | {"warnings": notes + warnings}


def scores_of(model: Model, target: Target, predicted: Floats, decided: Integers | None = None) -> Scores:
    """From numbers [rows] or probabilities [rows, classes], and the classes if they are decided already."""
    if model.labels:
        return class_scores(
            target, predicted, decide(predicted, model.threshold) if decided is None else decided
        )
    return number_scores(target, predicted, model.loss, model.quantile)


def weighting_of(target: Target) -> str:
    """A sentence for the end of a method, if rows do not count equally."""
    rows = " Rows count by their weights." if target.row_weights is not None else ""
    if target.class_weight == "balanced":
        return f"{rows} Each class counts equally."
    return f"{rows} Classes count by their weights." if target.class_weight else rows
