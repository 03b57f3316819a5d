"""`ontonet predict` and `ontonet evaluate`."""

from typing import Annotated

import typer
from pydantic_core import to_json

from ontonet.tables import csv_chunks
from ontonet.tables.reading import ReadOptions
from ontonet_service.cli.files import (
    STANDARD,
    AsJson,
    ModelFile,
    Out,
    TableFile,
    check_outputs,
    load,
    read,
    write,
)
from ontonet_service.cli.results import show_scores
from ontonet_service.cli.terminal import show_json, warn
from ontonet_service.models.prediction_table import prediction_table


def predict(
    model_file: ModelFile,
    file: TableFile,
    reading: ReadOptions,
    out: Out = STANDARD,
    keep: Annotated[
        list[str] | None,
        typer.Option(metavar="COLUMN", help="Carry this column into the output. Repeat it for more."),
    ] = None,
    coverage: Annotated[
        float | None,
        typer.Option(
            metavar="SHARE", help="For regression: add intervals that hold this share, such as 0.9."
        ),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Columns are matched by name. The output has a row for each of the table's, in order, with a column
    named prediction and, from a classifier, each class's probability.
    """
    check_outputs(out, inputs=[model_file, file])
    model = load(model_file)
    table = read(file, reading, model.encoder.kinds)
    kept = table.select(dict.fromkeys(keep or ())).columns
    prediction = model.answer(table, coverage)
    prediction.warnings[:0] = table.notes
    warn(prediction.warnings)
    if as_json:
        extra = {"kept": {column.name: column.to_list() for column in kept}} if kept else {}
        write(out, to_json(prediction.to_dict() | extra, inf_nan_mode="null") + b"\n")
    else:
        write(out, csv_chunks(prediction_table(model, prediction, kept)))


def evaluate(model_file: ModelFile, file: TableFile, reading: ReadOptions, as_json: AsJson = False) -> None:
    """With --json, the result also has the confusion matrix or the residuals."""
    model = load(model_file)
    table = read(
        file, reading, {model.target: "categorical" if model.labels else "numeric", **model.encoder.kinds}
    )
    evaluation = model.evaluate(table)
    evaluation["warnings"][:0] = table.notes
    warn(evaluation["warnings"])
    if as_json:
        show_json(evaluation)
    else:
        show_scores(evaluation["metrics"])
