"""One query over a table named `input`: a chain of stages, each of which reads the one before."""

from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING

from ontonet.errors import InputError
from ontonet.explain.wording import printable
from ontonet.export.formats.sql_dialects import DIALECTS, Dialect
from ontonet.export.printer import filled, indented
from ontonet.export.program import Program, Step
from ontonet.export.tracing import trace

if TYPE_CHECKING:
    from ontonet.model import Model

BATCH = 400  # nodes that are columns at one time, before they are added to the scores
# Ways to stay within a database's limit on columns, the most readable first: how many nodes to take at a
# time, and whether to write each input out wherever it is read rather than hold it in a column.
LAYOUTS = ((BATCH, False), (BATCH, True), (None, True))
LONGEST_RUN = 25  # stages of a deep cascade that are planned as one


def write(model: "Model", dialect: str, keep: Sequence[str]) -> str:
    keep = [keep] if isinstance(keep, str) else list(dict.fromkeys(keep))
    for batch, inline_inputs in LAYOUTS:
        printer = DIALECTS[dialect](model.n_parameters_)
        program = trace(model, printer.stand_ins, batch)
        printer.inlined = {step for step in program.steps if inline_inputs and step.section == "inputs"}
        printer.read_again = {
            each for step in program.steps if step.section == "nodes" for each in step.reads
        }
        stages = _stages(program, printer.inlined)
        if max(len(carried) + len(new) for carried, new in stages) + len(keep) <= printer.most_columns:
            return _query(program, stages, printer, keep).replace("\0", "\n")  # see `Dialect.verbatim`
    raise InputError(
        f"This model needs more than the {printer.most_columns:,} columns that {printer.title} allows in a "
        "query. Export it with the dialect 'duckdb', which has no such limit."
    )


def _stages(program: Program, inlined: set[Step]) -> list[tuple[list[Step], list[Step]]]:
    """For each stage, the columns that it passes on and those that it computes."""
    made_in: dict[Step, int] = {}
    last_read: dict[Step, int] = {}
    section, first, latest = "", 0, -1
    for step in program.steps:
        if step in inlined:
            continue
        if step.section != section:
            section, first = step.section, latest + 1
        reads = _columns_read(step, inlined)
        made_in[step] = stage = max([first, *(made_in[each] + 1 for each in reads)])
        latest = max(latest, stage)
        last_read |= {each: max(last_read.get(each, 0), stage) for each in reads}
    last_read |= dict.fromkeys(program.outputs, latest + 1)
    stages: list[tuple[list[Step], list[Step]]] = [([], []) for _ in range(latest + 1)]
    for step, stage in made_in.items():
        stages[stage][1].append(step)
        for carried, _ in stages[stage + 1 : last_read[step]]:
            carried.append(step)
    return stages


def _columns_read(step: Step, inlined: set[Step]) -> list[Step]:
    return [
        read for each in step.reads for read in (_columns_read(each, inlined) if each in inlined else [each])
    ]


def _query(
    program: Program, stages: list[tuple[list[Step], list[Step]]], printer: Dialect, keep: list[str]
) -> str:
    _refuse_lookalikes([*(field.name for field in program.fields), *keep], printer)
    kept = [f"kept_{number}" for number in range(1, len(keep) + 1)]
    source, blocks, seen = "input", list[str](), Counter[str]()
    for carried, new in stages:
        passed = [*kept, *(step.name for step in carried)]
        if source == "input":
            passed = [f"{printer.column(name)} AS {alias}" for name, alias in zip(keep, kept, strict=True)]
        items = [filled([f"{name}," for name in passed])] if passed else []
        for step in new:
            note = f"-- {printable(step.note)}\n" if step.note else ""
            items.append(f"{note}{printer.stored(step)} AS {step.name},")
        select = indented("\n".join(items).removesuffix(","))
        body = indented(f"SELECT\n{select}\nFROM {source}{printer.fence}")
        seen[new[0].section] += 1
        source = f"the_{new[0].section}_{seen[new[0].section]}".removesuffix("_1")
        cut = len(blocks) % LONGEST_RUN == LONGEST_RUN - 1
        blocks.append(f"{source} AS {printer.cut * cut}(\n{body}\n)")
    if any(printer.folded(name) == b"prediction" for name in keep):
        raise InputError("A column named 'prediction' cannot be kept: the query's answer has that name.")
    chain = ",\n".join(blocks)
    results = [*zip(kept, keep, strict=True), *_results(program, printer)]
    select = ",\n".join(f"{value} AS {printer.identifier(name)}" for value, name in results)
    return (
        f"-- {printable(program.title)}\n"
        f"-- Exported by Ontonet for {printer.title}. It reads a table or view named input.\n"
        f"WITH {chain}\nSELECT\n{indented(select)}\nFROM {source}\n"
    )


def _results(program: Program, printer: Dialect) -> list[tuple[str, str]]:
    """The query's columns, as values and names."""
    names, labels = [step.name for step in program.outputs], list(map(printer.label, program.labels))
    if not labels:
        return [(names[0], "prediction")]
    if program.threshold is None:
        cases = "\n".join(f"WHEN {name} THEN {label}" for name, label in zip(names, labels, strict=True))
        choice = f"CASE {printer.largest(names)}\n{indented(cases)}\nEND"
    else:
        above = f"{names[1]} > {printer.number(program.threshold)}"
        choice = f"CASE WHEN {above} THEN {labels[1]} ELSE {labels[0]} END"
    titles = [printable(f"probability_{label}") for label in program.labels]
    if len(set(map(printer.folded, titles))) < len(titles):
        titles = [f"probability_{number}" for number in range(len(titles))]
    return [(choice, "prediction"), *zip(names, titles, strict=True)]


def _refuse_lookalikes(names: list[str], printer: Dialect) -> None:
    """The database would read one column for both, and say nothing."""
    first: dict[bytes, str] = {}
    for name in names:
        if first.setdefault(printer.folded(name), name) != name:
            other = first[printer.folded(name)]
            raise InputError(
                f"{printer.title} cannot tell the columns {other!r} and {name!r} apart. Rename one."
            )
