"""What cannot work with this table or this starting model. `TrainingOptions` refuses the rest."""

from collections.abc import Collection

from ontonet.errors import InputError
from ontonet.evaluation.splits import InTimeOrder, Scheme
from ontonet.evaluation.targets import Target
from ontonet.model import Model
from ontonet.model.prediction import link_of
from ontonet.options import Task, TrainingOptions
from ontonet.tables import level_of
from ontonet.tables.table import listed, rows_named
from ontonet.transfer import find_function, resolve_pool


def refuse_options(options: TrainingOptions, task: Task, has_validation_table: bool) -> None:
    for conflict in options.conflicts_with(task):
        raise InputError(conflict)
    if options.validation == "separate" and not has_validation_table:
        raise InputError("validation 'separate' needs a validation table")
    if has_validation_table:
        if options.validation not in ("auto", "separate"):
            raise InputError(f"a validation table needs validation 'separate', not {options.validation!r}")
        for name in ("group_column", "time_column"):
            if getattr(options, name) is not None:
                raise InputError(f"{name} and a validation table both choose the held-out rows; give one")


def refuse_start(start: Model, options: TrainingOptions, task: Task, inputs: Collection[str]) -> None:
    if task != start.task:
        raise InputError(f"the task is {task}, but the starting model does {start.task}")
    if options.loss and link_of(options.loss) != start.link:
        raise InputError(f"loss {options.loss!r} cannot go on from a starting model with loss {start.loss!r}")
    if options.strategy in ("fixed", "elm"):
        raise InputError(
            f"strategy {options.strategy!r} builds a whole network, so it takes no starting model"
        )
    for name in ("functional_links", "renormalise"):
        if getattr(options, name) and getattr(options, name) != start.options.get(name):
            raise InputError(f"{name} changes the inputs, which the starting model has settled")
    if absent := sorted(start.encoder.kinds.keys() - set(inputs)):
        raise InputError(f"the starting model needs columns that are absent or left out: {listed(absent)}")
    for name, size in (("max_nodes", start.n_nodes_), ("max_parameters", start.n_parameters_)):
        if (limit := getattr(options, name)) is not None and limit < size:
            raise InputError(f"{name} is {limit:,}, but the starting model has {size:,} already")


def refuse_target(target: Target, name: str, options: TrainingOptions) -> None:
    if len(target) < 2:
        raise InputError(f"Only one row (1 sample) has a value of the target {name!r}; training needs more.")
    if target.labels and (target.values == target.values[0]).all():
        only = target.labels[target.classes[0]]
        raise InputError(
            f"The target {name!r} has only one class, {only!r}, so there is nothing to tell apart."
        )
    if options.threshold_metric and len(target.labels) != 2:
        raise InputError(
            f"threshold_metric needs two classes, but the target {name!r} has {len(target.labels)}."
        )
    if options.max_parameters is not None and options.max_parameters < len(target.labels) - 1:
        raise InputError(
            f"max_parameters is {options.max_parameters}, but the {len(target.labels)} classes of {name!r} "
            f"need at least {len(target.labels) - 1}."
        )
    refuse_negative_counts(target, name, options)
    if options.loss == "poisson" and not target.values.any():
        raise InputError(f"loss 'poisson' needs some counts above zero, but the target {name!r} has none.")


def refuse_size(options: TrainingOptions, n_inputs: int, n_labels: int) -> None:
    """What the options insist on must fit in max_parameters, even if each node reads only one input."""
    outputs, needs = max(n_labels - 1, 1), {}
    if options.renormalise and n_inputs:
        sphere = find_function("sphere:identity")
        needs["renormalise"] = n_inputs * (len(sphere.per_input) + 1) + len(sphere.per_node) + outputs
    if options.node_counts:
        needs["node_counts"] = sum(
            count * min(len(f.per_input) + len(f.per_node) + outputs for f in resolve_pool([name]))
            for name, count in options.node_counts.items()
        )
    least = outputs + sum(needs.values())
    if needs and options.max_parameters is not None and options.max_parameters < least:
        raise InputError(
            f"{' with '.join(needs)} needs at least {least:,} numbers, "
            f"but max_parameters is {options.max_parameters:,}"
        )


def refuse_class_weight(target: Target, name: str, options: TrainingOptions) -> None:
    if isinstance(options.class_weight, dict):
        levels = set(map(level_of, target.labels))
        unknown = [label for label in options.class_weight if level_of(label) not in levels]
        # A fold may lack a class that the whole table has, so a spare name is a slip only if one is unnamed.
        if unknown and len(options.class_weight) - len(unknown) < len(levels):
            raise InputError(
                f"class_weight names {listed(unknown)}, but {name!r} has {listed(target.labels)}."
            )


def refuse_negative_counts(target: Target, name: str, options: TrainingOptions) -> None:
    if options.loss == "poisson" and len(rows := target.rows[target.values < 0]):
        raise InputError(
            f"loss 'poisson' needs counts, but the target {name!r} is negative in {rows_named(rows)}."
        )


def refuse_scheme(scheme: Scheme) -> None:
    if scheme.n_units < 2:
        role = "time_column" if isinstance(scheme, InTimeOrder) else "group_column"
        raise InputError(
            f"The {role} {scheme.column!r} has only one value to train on, so none can be held out."
        )
