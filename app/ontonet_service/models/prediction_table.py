"""Predictions as a table, beside any columns of the input."""

from collections.abc import Iterable

from ontonet.model import Model, Prediction
from ontonet.tables import Column, Table


def prediction_table(model: Model, prediction: Prediction, kept: Iterable[Column] = ()) -> Table:
    results = {"prediction": prediction.predictions}
    if prediction.probabilities is not None:
        names = (f"probability_{label}" for label in model.labels)
        results.update(zip(names, prediction.probabilities.T, strict=True))
    if prediction.lower is not None and prediction.upper is not None:
        results.update(lower=prediction.lower, upper=prediction.upper)
    return Table((*kept, *(Column.from_values(name, values) for name, values in results.items())))
