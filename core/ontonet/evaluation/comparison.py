"""Cross-validating several settings on the same folds.

`compare` is `plan`, then `run_trial` for each trial, then `summarise`. Trials are independent plain data,
so a service can run them anywhere and in any order.
"""

import math
import time
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache
from itertools import product
from statistics import fmean, stdev
from typing import Annotated, Any, get_args

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

from ontonet import training
from ontonet.errors import InputError
from ontonet.evaluation.metrics import HIGHER_IS_BETTER, ClassMetric, NumberMetric
from ontonet.fitting import check, fit_table
from ontonet.fitting.joining import joined
from ontonet.fitting.preparing import Preparation, prepare
from ontonet.fitting.refusals import refuse_scheme, refuse_target
from ontonet.model import Model
from ontonet.model.model import warn
from ontonet.model.report import Scores
from ontonet.options import MOST_NODES, Strategy, TrainingOptions, parse
from ontonet.tables import Table
from ontonet.training import Fold, Monitor
from ontonet.transfer import resolve_pool

MOST_TRIALS = 20_000
_OWN_METRIC: dict[str, NumberMetric] = {
    "huber": "mae",
    "quantile": "pinball_loss",
    "poisson": "poisson_deviance",
}

Pool = Annotated[
    list[str] | None, BeforeValidator(lambda names: [names] if isinstance(names, str) else names)
]


class Comparison(BaseModel):
    """Every combination of these lists is one setting. With no list, the pool meets each of its functions."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    pools: list[Pool] | None = Field(
        None, min_length=1, max_length=200, description="Pools or single names; null is the default pool."
    )
    strategies: list[Strategy] | None = Field(None, min_length=1, max_length=len(get_args(Strategy)))
    sizes: list[Annotated[int, Field(ge=0, le=MOST_NODES)] | None] | None = Field(
        None, min_length=1, max_length=200, description="Values of max_nodes; null is no limit."
    )
    folds: int = Field(5, ge=2, le=100)
    metric: ClassMetric | NumberMetric | None = Field(
        None, description="What ranks the settings: accuracy, or the error that suits the loss, unless given."
    )


class Trial(BaseModel):
    """One setting on one fold."""

    setting: int
    fold: int
    n_folds: int
    metric: str
    options: TrainingOptions  # with the task and the seed settled


class TrialResult(BaseModel):
    trial: Trial
    scores: Scores
    n_nodes: int
    n_parameters: int
    seconds: float


class Entry(BaseModel):
    """A setting's means over the folds."""

    setting: int
    pool: list[str] | None
    strategy: Strategy
    max_nodes: int | None
    mean: float
    standard_error: float
    n_nodes: float
    n_parameters: float
    seconds: float
    scores: Scores
    options: TrainingOptions


class Leaderboard(BaseModel):
    metric: str
    method: str
    entries: list[Entry]  # the best first
    winner: Entry  # the smallest within one standard error of the best


@dataclass(frozen=True)
class Compared:
    leaderboard: Leaderboard
    model: Model  # the winner, refitted


def compare(
    X: Any, y: Any, *, on_result: Callable[[TrialResult], object] | None = None, **settings: Any
) -> Compared:
    """`y` is the target's values, or its column's name. `settings` may hold training options too."""
    table = Table.from_frame(X)
    table, target = (table, y) if isinstance(y, str) else joined(table, y, "y", "target")
    comparison = parse(
        Comparison, {name: settings.pop(name) for name in Comparison.model_fields.keys() & settings}
    )
    results = []
    for trial in plan(table, target, TrainingOptions.parse(settings), comparison):
        results.append(run_trial(table, target, trial))
        if on_result:
            on_result(results[-1])
    leaderboard = summarise(results)
    model = fit_table(table, target, leaderboard.winner.options)
    warn(model.warnings)
    return Compared(leaderboard, model)


def plan(table: Table, target: str, options: TrainingOptions, comparison: Comparison) -> list[Trial]:
    """The trials, setting by setting, or an InputError if any of them cannot work."""
    prepared = prepare(table, target, options)
    settings = _settings(prepared.options, comparison)
    check(table, target, prepared.options)
    metric, folds = _metric(comparison, prepared), _folds(prepared, comparison.folds)
    for number, fold in enumerate(folds, start=1):
        try:
            refuse_target(prepared.target.take(fold.train), target, options)
            refuse_scheme(prepared.scheme.take(fold.train))
        except InputError as error:
            raise InputError(f"Without the rows of fold {number} of {len(folds)}: {error}") from None
    return [
        Trial(setting=number, fold=fold, n_folds=comparison.folds, metric=metric, options=setting)
        for number, setting in enumerate(settings)
        for fold in range(len(folds))
    ]


def run_trial(table: Table, target: str, trial: Trial, monitor: Monitor | None = None) -> TrialResult:
    """A whole fit, choice of size included, that sees neither the fold's rows nor any test share."""
    prepared = prepare(table, target, trial.options)
    train, held = (prepared.target.rows[part] for part in _folds(prepared, trial.n_folds)[trial.fold])
    rows, options = table.take(train), trial.options.model_copy(update={"test_share": 0.0})
    _warm_up()
    started = time.perf_counter()
    model = fit_table(rows, target, options, monitor)
    seconds = time.perf_counter() - started
    scores = model.evaluate(table.take(held))["metrics"]["model"]
    return TrialResult(
        trial=trial, scores=scores, n_nodes=model.n_nodes_, n_parameters=model.n_parameters_, seconds=seconds
    )


def summarise(results: Iterable[TrialResult]) -> Leaderboard:
    """Rank whichever settings the results cover."""
    by_setting = defaultdict(list)
    for result in sorted(results, key=lambda result: (result.trial.setting, result.trial.fold)):
        by_setting[result.trial.setting].append(result)
    if not by_setting:
        raise InputError("No setting was scored, so there is nothing to compare.")
    first = next(iter(by_setting.values()))
    metric = first[0].trial.metric
    sign = -1 if metric in HIGHER_IS_BETTER else 1
    entries = sorted(
        map(_entry, by_setting.values()), key=lambda entry: (sign * entry.mean, entry.n_parameters)
    )
    close = [entry for entry in entries if abs(entry.mean - entries[0].mean) <= entries[0].standard_error]
    return Leaderboard(
        metric=metric,
        method=f"Means over the same {len(first)} folds. Each fit chose its size without its fold's rows.",
        entries=entries,
        winner=min(close, key=lambda entry: entry.n_parameters),
    )


def _settings(options: TrainingOptions, comparison: Comparison) -> list[TrainingOptions]:
    pools = comparison.pools
    if not (pools or comparison.strategies or comparison.sizes):
        pools = [options.pool, *([function.name] for function in resolve_pool(options.pool))]
    axes = {"pool": pools, "strategy": comparison.strategies, "max_nodes": comparison.sizes}
    given: dict[str, list[Any]] = {name: values for name, values in axes.items() if values}
    if (n_trials := comparison.folds * math.prod(map(len, given.values()))) > MOST_TRIALS:
        raise InputError(f"The comparison needs {n_trials:,} fits; the most is {MOST_TRIALS:,}.")
    shared = options.model_dump(exclude_defaults=True)
    settings = (
        TrainingOptions.parse(shared | dict(zip(given, values, strict=True)))
        for values in product(*given.values())
    )
    return list({setting.model_dump_json(): setting for setting in settings}.values())


def _metric(comparison: Comparison, prepared: Preparation) -> str:
    own = _OWN_METRIC.get(prepared.loss, "rmse")
    if prepared.task == "classification":
        usable = (prepared.options.threshold_metric or "accuracy", *get_args(ClassMetric))
    else:
        usable = (own, "rmse", "mae", "r2")
    if comparison.metric not in (None, *usable):
        raise InputError(
            f"metric {comparison.metric!r} does not suit {prepared.task} with loss {prepared.loss!r}"
        )
    return comparison.metric or usable[0]


def _folds(prepared: Preparation, n_folds: int) -> list[Fold]:
    if n_folds > prepared.scheme.n_units:
        raise InputError(
            f"folds is {n_folds}, but the rows can be split into only {prepared.scheme.n_units}."
        )
    return prepared.scheme.folds(n_folds, n_folds)


def _entry(results: list[TrialResult]) -> Entry:
    trial = results[0].trial
    defined = {
        name: [score for result in results if (score := result.scores.get(name)) is not None]
        for name in results[0].scores
    }
    scores = defined[trial.metric]
    if not scores:
        raise InputError(
            f"metric {trial.metric!r} is undefined on every fold. Use fewer folds or another metric."
        )
    return Entry(
        setting=trial.setting,
        pool=trial.options.pool,
        strategy=trial.options.strategy,
        max_nodes=trial.options.max_nodes,
        mean=fmean(scores),
        standard_error=stdev(scores) / len(scores) ** 0.5 if len(scores) > 1 else 0.0,
        n_nodes=fmean(result.n_nodes for result in results),
        n_parameters=fmean(result.n_parameters for result in results),
        seconds=fmean(result.seconds for result in results),
        scores={name: fmean(values) if values else None for name, values in defined.items()},
        options=trial.options,
    )


@cache
def _warm_up() -> None:
    """Keeps loading the kernels out of the first trial's time."""
    training.warm_up()
