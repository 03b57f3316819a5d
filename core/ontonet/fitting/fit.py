"""Encode, split, train, and wrap the outcome as a model."""

import os
import time
from dataclasses import replace

import numpy as np

from ontonet import training
from ontonet.arrays import Integers
from ontonet.evaluation.leaks import copies_of_target, repeated_share
from ontonet.evaluation.scoring import weighting_of
from ontonet.evaluation.targets import Target
from ontonet.fitting.preparing import (
    Preparation,
    about_validation_table,
    encoder_for,
    prepare,
    with_shared_marks,
)
from ontonet.fitting.reporting import Evidence, TestRows
from ontonet.model import Model
from ontonet.model.deferred import Deferred
from ontonet.options import TrainingOptions
from ontonet.tables import Encoder, Table
from ontonet.training import Fold, Monitor, Outcome, Problem, fold_plan

N_DESCRIBED_ROWS = 2_000  # enough to say what share of rows a node covers, to about one point
N_SCORED_ROWS = 10_000  # when none are held out; scoring all could outlast the time limit
_LINEAR = TrainingOptions(max_nodes=0, random_state=0)
SEEN_BEFORE = (
    "The starting model may have been trained on some of the held-out rows; if so, the scores are too good."
)


def fit_table(
    table: Table,
    target: str,
    options: TrainingOptions | None = None,
    monitor: Monitor | None = None,
    *,
    validation_table: Table | None = None,
    start: Model | None = None,
) -> Model:
    """A model that predicts `target`, or an InputError. `start` is a model to grow further."""
    train = training.train  # loading the engine is no part of the time limit
    started = time.monotonic()
    table, validation_table = with_shared_marks(table, validation_table, start)
    prepared = prepare(table, target, options or TrainingOptions(), validation_table, start)
    options, n_rows = prepared.options, len(prepared.target)
    encoder = encoder_for(table, prepared, start)
    problem, truth, encoding_notes = _problem(table, validation_table, encoder, prepared)
    folds, method = _folds(prepared, len(truth))
    notes = [*prepared.notes, *(() if start else encoder.notes), *encoding_notes]
    notes += _leaks(table, encoder, prepared.target, problem, folds)
    caveats = [SEEN_BEFORE] if start and (folds or prepared.test) else []

    outcome = train(
        problem,
        folds,
        options.model_copy(update={"n_jobs": os.cpu_count() or 1}) if options.n_jobs < 0 else options,
        monitor,
        start.network if start else None,
        final_rows=None if validation_table is None else np.arange(n_rows),
        started=started,
    )
    if not len(outcome.held_rows):
        outcome = _on_training_rows(outcome, problem, options)
    if not folds:
        n_scored = len(outcome.held_rows)
        method = f"Scored on {n_scored:,} training rows, as none were held out; new rows may do far worse."
    evidence = Evidence(
        outcome,
        truth,
        folds,
        options,
        method,
        remarks=weighting_of(truth) + "".join(f" {caveat}" for caveat in caveats),
        sample=table.select(encoder.kinds).take(_sample(prepared.target.rows, N_DESCRIBED_ROWS)),
        test=TestRows.of(table, encoder, prepared.test) if prepared.test else None,
        start=start,
    )
    model: Model = Model(
        target=target,
        loss=prepared.loss,
        labels=truth.labels,
        threshold=evidence.threshold(evidence.chosen.scores),
        quantile=options.quantile,
        columns=prepared.offered,
        encoder=encoder,
        network=evidence.chosen.network,
        options=options.model_dump(exclude_defaults=True, exclude={"n_jobs"}),
        history=outcome.history,
        stop_reason=outcome.stop_reason,
        warnings=notes + caveats,
        measured=Deferred(lambda: evidence.report(model)),
        passed=Deferred(lambda: evidence.path(model)),
    )
    return model


def _problem(
    table: Table, validation_table: Table | None, encoder: Encoder, prepared: Preparation
) -> tuple[Problem, Target, list[str]]:
    """The training rows, followed by any validation rows."""
    truth, weights = prepared.target, prepared.target.weights
    values, codes, notes = encoder.encode(
        table, np.float32, rows=None if len(truth) == table.n_rows else truth.rows
    )
    if validation_table and prepared.validation:
        with about_validation_table(notes) as own_notes:
            more = encoder.encode(validation_table, np.float32, rows=prepared.validation.rows)
            own_notes += more.warnings
        values, codes = np.hstack([values, more.values]), np.hstack([codes, more.codes])
        if weights is not None:  # each table's classes are balanced apart
            own = prepared.validation.weights
            weights = np.append(weights, np.ones(len(prepared.validation)) if own is None else own)
        truth = truth.followed_by(prepared.validation)
    n_levels = tuple(each.n_codes for each in encoder.codes)
    problem = Problem(values, codes, n_levels, truth.values, prepared.loss, len(truth.labels), weights)
    return problem, truth, notes


def _folds(prepared: Preparation, n_rows: int) -> tuple[list[Fold], str]:
    """The folds and, if there are any, the words that say how scores come from them."""
    if prepared.options.validation == "none":
        return [], ""
    n_training, scheme = len(prepared.target), prepared.scheme
    if prepared.validation:
        folds = [Fold(np.arange(n_training), np.arange(n_training, n_rows))]
        method = f"Validated on {n_rows - n_training:,} rows of a separate table."
    else:
        folds = scheme.folds(*fold_plan(scheme.n_independent, prepared.options.effort))
        how = f"Cross-validated in {len(folds)} folds" if len(folds) > 1 else "Validated in one fold"
        n_held = sum(len(fold.held) for fold in folds)
        method = f"{how}, out-of-fold on {n_held:,} held-out rows of {n_rows:,}, {scheme.describe()}."
    return folds, f"{method} The network's size was chosen on the same rows."


def _leaks(table: Table, encoder: Encoder, target: Target, problem: Problem, folds: list[Fold]) -> list[str]:
    notes = [
        f"Column {name!r} copies the target, or nearly. Exclude it unless it is known before the target is."
        for name in copies_of_target([table[name] for name in encoder.kinds], target)
    ]
    if folds and (share := repeated_share(problem, folds)):
        notes.append(
            f"{share:.0%} of the held-out rows are duplicates of training rows, which flatters the scores "
            "unless new rows repeat as often. Remove the duplicates, or give them one group_column value."
        )
    return notes


def _sample(rows: Integers, most: int) -> Integers:
    return rows if len(rows) <= most else np.sort(np.random.default_rng(0).choice(rows, most, replace=False))


def _on_training_rows(outcome: Outcome, problem: Problem, options: TrainingOptions) -> Outcome:
    """With no rows held out, training rows stand in for them."""
    rows = _sample(np.arange(len(problem.target)), N_SCORED_ROWS)
    values, codes = problem.values[:, rows], problem.codes[:, rows]
    weights = None if problem.weights is None else problem.weights[rows] / problem.weights[rows].mean()
    scored = replace(problem, values=values, codes=codes, target=problem.target[rows], weights=weights)
    linear = training.train(scored, [], _LINEAR.model_copy(update={"quantile": options.quantile})).network
    return replace(
        outcome,
        held_rows=rows,
        held_scores=outcome.network.scores(values, codes),
        linear_scores=linear.scores(values, codes),
        path=[replace(stage, held_scores=stage.network().scores(values, codes)) for stage in outcome.path],
    )
