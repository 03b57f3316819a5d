"""`ontonet train` and `ontonet compare`."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, TypeVar

import typer

from ontonet import training as engine
from ontonet.evaluation.comparison import Comparison, Leaderboard, Trial, plan, run_trial, summarise
from ontonet.fitting import check, fit_table
from ontonet.model import Model
from ontonet.options import TrainingOptions
from ontonet.tables import Table
from ontonet.tables.reading import ReadOptions
from ontonet.training.outcome import Monitor, Round
from ontonet_service.cli.files import AsJson, TableFile, load, read
from ontonet_service.cli.progress import Progress, open_progress
from ontonet_service.cli.results import show_leaderboard, show_model
from ontonet_service.cli.saving import ModelOut, Outputs, Report, Target
from ontonet_service.cli.terminal import show, show_json, warn

Result = TypeVar("Result")


def train(
    file: TableFile,
    target: Target,
    out: Annotated[Path, typer.Option("--out", "-o", metavar="FILE", help="Where to write the model.")],
    options: TrainingOptions,
    reading: ReadOptions,
    report: Report = None,
    validation_file: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Choose the size and score on this table, not on held-out rows."),
    ] = None,
    start: Annotated[Path | None, typer.Option(metavar="MODEL", help="Grow this model further.")] = None,
    as_json: AsJson = False,
) -> None:
    """There is nothing to tune: the defaults suit most tables. Ctrl-C ends the fit and writes nothing."""
    outputs = Outputs.checked(out, report, inputs=[file, validation_file])

    def work(progress: Progress) -> Model:
        table = _read(progress, file, reading)
        given: dict[str, Any] = {
            "validation_table": _read(progress, validation_file, reading) if validation_file else None,
            "start": load(start) if start else None,
        }
        task = check(table, target, options, **given)
        progress.line(f"Learning {target} from {table.n_rows:,} rows, as {task}")
        _warm_up(progress)
        return _fit(progress, table, target, options, **given)

    model = _with_progress(work)
    outputs.save(model)
    warn(model.warnings)
    (show_json if as_json else show_model)(model.summary())


def compare(
    file: TableFile,
    target: Target,
    comparison: Comparison,
    options: TrainingOptions,
    reading: ReadOptions,
    out: ModelOut = None,
    report: Report = None,
    as_json: AsJson = False,
) -> None:
    """Every combination of --pools, --strategies and --sizes is one setting. With none of them, the default
    pool meets each of its functions. With --out or --report, the winner is refitted on all rows.
    """
    outputs = Outputs.checked(out, report, inputs=[file])

    def work(progress: Progress) -> tuple[Leaderboard, Model | None]:
        table = _read(progress, file, reading)
        trials = plan(table, target, options, comparison)
        _warm_up(progress)
        board = _rank(progress, table, target, trials)
        return board, _fit(progress, table, target, board.winner.options) if outputs else None

    board, model = _with_progress(work)
    leaderboard = board.model_dump(mode="json")
    if model:
        outputs.save(model)
        warn(model.warnings)
    if as_json:
        return show_json({"leaderboard": leaderboard, "model": model and model.summary()})
    show_leaderboard(leaderboard)
    if model:
        show()
        show_model(model.summary())
    return None


class _Rounds(Monitor):
    def __init__(self, progress: Progress) -> None:
        self._progress = progress

    def on_round(self, round: Round) -> None:
        self._progress.round(round)


def _read(progress: Progress, file: Path, reading: ReadOptions) -> Table:
    progress.stage(f"Reading {file}")
    table = read(file, reading)
    for note in table.notes:
        progress.line(f"warning: {note}")
    return table


def _fit(progress: Progress, table: Table, target: str, options: TrainingOptions, **given: Any) -> Model:
    progress.stage("Growing")
    model = fit_table(table, target, options, _Rounds(progress), **given)
    progress.stage("Scoring")
    model.summary()  # a model is measured when that is first asked for
    return model


def _rank(progress: Progress, table: Table, target: str, trials: list[Trial]) -> Leaderboard:
    progress.stage("Comparing", len(trials))
    results = []
    for done, trial in enumerate(trials, start=1):
        results.append(run_trial(table, target, trial))
        progress.count(done, f"fit {done:,} of {len(trials):,}")
    return summarise(results)


def _warm_up(progress: Progress) -> None:
    """Loads the kernels ahead of any time limit."""
    progress.stage("Preparing the kernels")
    engine.warm_up()


def _with_progress(work: Callable[[Progress], Result]) -> Result:
    with open_progress() as progress:
        return progress.run(lambda: work(progress))
