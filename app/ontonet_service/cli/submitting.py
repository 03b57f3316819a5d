"""`ontonet submit`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from ontonet.evaluation.comparison import Comparison
from ontonet.options import TrainingOptions
from ontonet.tables.reading import ReadOptions
from ontonet_service.cli.exits import MISUSED, Failure
from ontonet_service.cli.files import TABLE_HELP, AsJson, source
from ontonet_service.cli.jobs import Url, connected, follow_to_end
from ontonet_service.cli.progress import open_progress
from ontonet_service.cli.saving import ModelOut, Outputs, Report, Target
from ontonet_service.cli.terminal import say, show, show_json, warn
from ontonet_service.client import Client, Refused


def submit(
    target: Target,
    options: TrainingOptions,
    comparison: Comparison,
    reading: ReadOptions,
    file: Annotated[Path | None, typer.Argument(metavar="FILE", help=TABLE_HELP)] = None,
    dataset_id: Annotated[
        str | None, typer.Option(metavar="ID", help="A dataset that the server has, in place of FILE.")
    ] = None,
    kind: Annotated[
        Literal["train", "compare"] | None,
        typer.Option(show_default="compare, if an option says what to compare"),
    ] = None,
    validation_dataset_id: Annotated[
        str | None, typer.Option(metavar="ID", help="Choose the size and score on this dataset.")
    ] = None,
    start_model_id: Annotated[
        str | None, typer.Option(metavar="ID", help="Grow this stored model further.")
    ] = None,
    following: Annotated[bool, typer.Option("--follow", help="Then follow the job to its end.")] = False,
    out: ModelOut = None,
    report: Report = None,
    url: Url = None,
    as_json: AsJson = False,
) -> None:
    """It prints the job's id and returns, unless --follow, --out or --report makes it wait."""
    if (file is None) == (dataset_id is None):
        raise Failure("Give either a FILE or --dataset-id.", MISUSED)
    if reading.model_fields_set and not file:
        raise Failure("A stored dataset has been read already, so no reading option applies.", MISUSED)
    outputs = Outputs.checked(out, report, inputs=[file])
    compared = comparison.model_dump(exclude_unset=True) or None
    with connected(url) as client:
        dataset_id = _upload(client, file, reading) if file else dataset_id
        try:
            job = client.train(
                dataset_id or "",
                target,
                kind=kind or ("compare" if compared else "train"),
                comparison=compared,
                validation_dataset_id=validation_dataset_id,
                start_model_id=start_model_id,
                **options.model_dump(exclude_unset=True),
            )
        except Refused as error:
            kept = f" (The table is stored: --dataset-id {dataset_id} spares a second upload.)" * bool(file)
            raise Failure(f"{error}{kept}") from None
        if following or outputs:
            say(f"Job {job.id}")
            follow_to_end(client, job, outputs, as_json)
        elif as_json:
            show_json(job.model_dump(mode="json"))
        else:
            show(job.id)


def _upload(client: Client, file: Path, reading: ReadOptions) -> str:
    with open_progress() as progress:
        progress.stage(f"Uploading {file}")
        dataset = progress.run(lambda: client.upload(source(file), **reading.model_dump(exclude_unset=True)))
    left_out = {column.note for column in dataset.columns}  # the job says which columns it leaves out
    warn(note for note in dataset.warnings if note not in left_out)
    return dataset.id
