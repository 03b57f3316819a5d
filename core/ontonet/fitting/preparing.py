"""Everything that is settled before training: task, target, input columns and which rows go where."""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace

import numpy as np

from ontonet.errors import InputError
from ontonet.evaluation.splits import Scheme, choose_scheme
from ontonet.evaluation.targets import Target, guess_task, read_target
from ontonet.fitting import refusals
from ontonet.model import Model
from ontonet.options import Task, TrainingOptions
from ontonet.tables import Encoder, Table
from ontonet.tables.table import listed
from ontonet.training.problem import LossName


@dataclass(frozen=True)
class Preparation:
    options: TrainingOptions  # with the task and the seed settled
    task: Task
    offered: tuple[str, ...]  # every column without a role of its own
    inputs: tuple[str, ...]  # those of them that may be used
    target: Target  # the rows to train and validate on
    scheme: Scheme  # over those rows
    test: Target | None
    validation: Target | None  # rows of the validation table
    notes: list[str]

    @property
    def loss(self) -> LossName:
        if self.task == "regression":
            return self.options.loss or "squared"
        return "logistic" if len(self.target.labels) == 2 else "softmax"


def check(
    table: Table,
    target: str,
    options: TrainingOptions | None = None,
    *,
    validation_table: Table | None = None,
    start: Model | None = None,
) -> Task:
    """The task, or the InputError that `fit_table` would raise before it trains."""
    table, validation_table = with_shared_marks(table, validation_table, start)
    prepared = prepare(table, target, options or TrainingOptions(), validation_table, start)
    encoder = encoder_for(table, prepared, start)
    if start:
        encoder.encode(table, np.float32, rows=prepared.target.rows[:1])
    if validation_table and prepared.validation:
        with about_validation_table(prepared.notes):
            encoder.encode(validation_table, np.float32, rows=prepared.validation.rows[:1])
    return prepared.task


def with_shared_marks(
    table: Table, validation_table: Table | None, start: Model | None
) -> tuple[Table, Table | None]:
    """A value that means a gap to the starting model or in the training table means one in later tables."""
    inherited = start.encoder.marks if start else ()
    return (
        table.without_marks(inherited),
        validation_table and validation_table.without_marks(inherited + table.marks),
    )


def prepare(
    table: Table,
    name: str,
    options: TrainingOptions,
    validation_table: Table | None = None,
    start: Model | None = None,
) -> Preparation:
    notes: list[str] = []
    if not table.n_rows:
        raise InputError("The table has no rows.")
    offered, inputs = _columns(table, name, options)
    task = options.task or (start and start.task) or options.implied_task or guess_task(table[name], notes)
    options = _settled(options, task, start)
    refusals.refuse_options(options, task, validation_table is not None)
    if start:
        refusals.refuse_start(start, options, task, inputs)

    known = start.labels if start else ()
    target = read_target(
        table,
        name,
        task,
        notes,
        weight_column=options.weight_column,
        class_weight=options.class_weight,
        known=known,
    )
    if known and target.labels != known:
        new = listed(target.labels[len(known) :])
        raise InputError(f"The target {name!r} has classes that the starting model lacks: {new}.")
    refusals.refuse_class_weight(target, name, options)
    scheme, test = choose_scheme(table, target, options, notes), None
    if options.test_share:
        aside = scheme.set_aside(options.test_share)
        if aside.all() or not aside.any():
            part = "no row to train on" if aside.any() else "no row for the test"
            raise InputError(f"test_share {options.test_share} of {len(target):,} rows leaves {part}.")
        kept = np.flatnonzero(~aside)
        test, target, scheme = target.take(np.flatnonzero(aside)), target.take(kept), scheme.take(kept)
    refusals.refuse_target(target, name, options)
    if validation_table is None and options.validation != "none":
        refusals.refuse_scheme(scheme)
    notes += _rare_classes(target)

    validation = None
    if validation_table is not None:
        validation = _validation_rows(validation_table, name, task, target, options, notes)
    return Preparation(options, task, offered, inputs, target, scheme, test, validation, notes)


def encoder_for(table: Table, prepared: Preparation, start: Model | None) -> Encoder:
    """Fitted to the training rows alone, so that the test share stays untouched."""
    if start:
        return replace(start.encoder, marks=tuple(dict.fromkeys(start.encoder.marks + table.marks)))
    options, rows = prepared.options, prepared.target.rows
    encoder = Encoder.fit(
        table,
        prepared.inputs,
        options.clip_inputs,
        forced=options.include or (),
        rows=None if len(rows) == table.n_rows else rows,
    )
    if not encoder.inputs:
        raise InputError(" ".join(["No column can be used as an input.", *encoder.notes[:5]]))
    refusals.refuse_size(options, len(encoder.inputs), len(prepared.target.labels))
    return encoder


@contextmanager
def about_validation_table(notes: list[str]) -> Iterator[list[str]]:
    """Says which table is meant, in an error and in the notes that are put in the given list."""
    own_notes: list[str] = []
    try:
        yield own_notes
    except InputError as error:
        raise InputError(f"In the validation table: {error}") from None
    notes += [f"In the validation table: {note}" for note in own_notes]


def _columns(table: Table, name: str, options: TrainingOptions) -> tuple[tuple[str, ...], tuple[str, ...]]:
    table[name]
    named = {role: [getattr(options, role)] for role in ("weight_column", "group_column", "time_column")}
    for role, names in (named | {"include": options.include, "exclude": options.exclude}).items():
        for column in filter(lambda column: column is not None, names or ()):
            if column == name and role != "exclude":
                raise InputError(f"Column {name!r} is the target, so it cannot also be given as {role}.")
            try:
                table[column]
            except InputError as error:
                raise InputError(f"{role}: {error}") from None
    roles = (name, options.weight_column, options.group_column)
    offered = tuple(column for column in table.names if column not in roles)
    wanted = set(options.include or offered).difference(options.exclude or ())
    if not wanted:
        raise InputError(f"There is no column to predict {name!r} from.")
    return offered, tuple(column for column in offered if column in wanted)


def _settled(options: TrainingOptions, task: Task, start: Model | None) -> TrainingOptions:
    settled: dict[str, object] = {"task": task}
    if options.random_state is None:
        settled["random_state"] = secrets.randbits(32)
    if start and start.task == task == "regression" and options.loss is None:
        settled |= {"loss": start.loss, "quantile": start.quantile}
    return options.model_copy(update=settled)


def _rare_classes(target: Target) -> list[str]:
    if not target.labels:
        return []
    lone = [target.labels[number] for number in np.flatnonzero(np.bincount(target.classes) == 1)]
    return [f"These classes have only one row, too few to learn or to score: {listed(lone)}."] if lone else []


def _validation_rows(
    table: Table, name: str, task: Task, training: Target, options: TrainingOptions, notes: list[str]
) -> Target:
    weights = options.weight_column if options.weight_column in table else None
    with about_validation_table(notes) as own_notes:
        target = read_target(
            table,
            name,
            task,
            own_notes,
            weight_column=weights,
            class_weight=options.class_weight,
            known=training.labels,
        )
        if unknown := target.labels[len(training.labels) :]:
            own_notes.append(f"Rows of classes that training lacks were left out: {listed(unknown)}.")
            target = target.take(np.flatnonzero(target.classes < len(training.labels)))
        if not len(target):
            raise InputError(f"No row has one of the classes that {name!r} has in training.")
        refusals.refuse_negative_counts(target, name, options)
    return target
