"""Predictions as a table, beside any columns of the input."""

from collections.abc import Iterable

from ontonet.model import Model, Prediction
from ontonet.model.prediction import decide
from ontonet.tables import Column, Table


def prediction_table(model: Model, prediction: Prediction, kept: Iterable[Column] = ()) -> Table:
    if (probabilities := prediction.probabilities) is None:
        results = {"prediction": prediction.predictions, "lower": prediction.lower, "upper": prediction.upper}
        return Table((*kept, *(Column(name, each) for name, each in results.items() if each is not None)))
    # Taken by number, which spares looking up each row's label.
    classes = Column.from_values("prediction", model.classes_).take(decide(probabilities, model.threshold))
    names = (f"probability_{label}" for label in model.labels)
    return Table((*kept, classes, *map(Column, names, probabilities.T)))
