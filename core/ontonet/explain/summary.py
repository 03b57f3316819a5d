"""The model as a whole: what its nodes say, and what matters most."""

import re
import textwrap
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from ontonet.errors import InputError
from ontonet.explain.insights import Known, known
from ontonet.explain.rules import Vocabulary
from ontonet.explain.shapes import shape_text
from ontonet.explain.wording import (
    counted,
    effect_text,
    number_text,
    per_output,
    percent,
    printable,
    rounded,
    title_of,
    units_of,
)

if TYPE_CHECKING:
    from ontonet.model import Model

WIDTH = 100
SHOWN = 5  # columns and linear terms, on one screen
NEGLIGIBLE = 0.01  # a node with less than this much of the top importance is left off the screen
KINDS = {"rule": "rule", "near": "prototype", "far": "prototype"}  # the rest are directions


def description(model: "Model", data: Any = None, *, max_nodes: int | None = None) -> dict[str, Any]:
    """The nodes and linear terms in the user's names and units, the most important first.

    A node's `effect` is the mean difference that it makes between the rows it covers (`share`) and the rest.
    """
    return _description(model, known(model, data), max_nodes)


def importances(model: "Model", data: Any = None) -> dict[str, Any]:
    """How far predictions move when one column, or one node's values, are shuffled among the rows."""
    facts = known(model, data)
    moved = "probability that moves between classes" if model.labels else f"change in {model.target}"
    keys = ("node", "function", "text", "importance")
    return {
        "method": f"root mean square {moved} when it is shuffled",
        "measured_on": facts.measured_on,
        "columns": _columns(model, facts),
        "nodes": _with_shares([{key: node[key] for key in keys} for node in nodes_of(model, facts)]),
    }


def describe(model: "Model", data: Any = None, *, max_nodes: int | None = 10) -> str:
    """The description as text: one screen by default, or everything if `max_nodes` is None."""
    facts, few = known(model, data), None if max_nodes is None else SHOWN
    whole, importance = _description(model, facts, max_nodes), _node_importances(model, facts)
    least = 0.0 if max_nodes is None else NEGLIGIBLE * max(facts.measures.signal_importances)
    nodes = [node for node in whole["nodes"] if node["importance"] >= least]
    hidden = sorted(importance, reverse=True)[len(nodes) :]
    rest = f"{counted(len(hidden), 'node')}, with {percent(sum(hidden) / (sum(importance) or 1.0))}"
    columns = [f"{c['column']} {percent(c['share'])}" for c in _columns(model, facts) if c["importance"]]
    linear = [f"{term['text']} ({term['effect_text']})" for term in whole["linear"]]
    lines = [
        *_wrapped(f"{whole['title']}."),
        *_wrapped(f"Numbers are rounded. Effects are in {whole['scale']}."),
        *_wrapped(f"Main columns: {_first(columns, few, ', ')}." if columns else ""),
        *_node_table(nodes),
        *_wrapped(f"Not shown: {rest} of the nodes' importance." if hidden and nodes else ""),
        *_wrapped("" if nodes or not hidden else f"Not shown: {counted(len(hidden), 'minor node')}."),
        "",
        *_wrapped(f"Linear path: {_first(linear, few, '; ')}." if linear else ""),
    ]
    if crisp := whole["crisp"]:
        lines += _wrapped(f"With every rule crisp, {crisp['measure']} is {percent(crisp['value'])}.")
    return "\n".join([*lines, *_wrapped(f"Measured on {whole['measured_on']}.")])


def nodes_of(model: "Model", facts: Known, numbers: Sequence[int] | None = None) -> list[dict[str, Any]]:
    """The nodes with these numbers, or all in the network's order."""
    network, measures, outputs = model.network, facts.measures, units_of(model)["outputs"]
    words, deviations, nodes = Vocabulary(model, facts.profiles), np.array(measures.deviations), []
    for number in range(len(network.nodes)) if numbers is None else numbers:
        node, measured = network.nodes[number], measures.nodes[number]
        if rule := words.rule(node):
            text, signals = words.rule_text(rule), [condition.signal for condition in rule]
        elif number < network.n_links:
            text, signals = f"enhanced input: {words.link_text(node)}", node.inputs.tolist()
        else:
            text, signals = shape_text(node, measured.shape, deviations, words)
        effect = per_output(network.weights[network.n_inputs + number] * measured.contrast)
        nodes.append(
            {
                "node": number + 1,
                "function": node.function.name,
                "kind": "link" if number < network.n_links else KINDS.get(measured.shape, "direction"),
                "text": text,
                "columns": list(dict.fromkeys(words.inputs[s].column for s in signals if s in words.inputs)),
                "share": measured.share,
                "agreement": measured.agreement if rule else None,
                "effect": effect.tolist(),
                "effect_text": effect_text(effect, outputs),
                "importance": measures.signal_importances[network.n_inputs + number],
            }
        )
    return nodes


def _node_importances(model: "Model", facts: Known) -> list[float]:
    return facts.measures.signal_importances[model.network.n_inputs : len(model.network.weights)]


def _description(model: "Model", facts: Known, max_nodes: int | None) -> dict[str, Any]:
    if max_nodes is not None and max_nodes < 0:
        raise InputError(f"max_nodes cannot be negative; it is {max_nodes}.")
    ranked = np.argsort(np.negative(_node_importances(model, facts)), kind="stable")[:max_nodes].tolist()
    agreement = "the share of rows given the same class" if model.labels else "R² against the network"
    crisp = facts.measures.crisp
    return {
        "title": title_of(model),
        **units_of(model),
        "measured_on": facts.measured_on,
        "bias": per_output(model.network.bias).tolist(),
        "nodes": nodes_of(model, facts, ranked),
        "linear": _ranked(list(_linear(model, facts))),
        "crisp": None if crisp is None else {"measure": agreement, "value": crisp},
    }


def _linear(model: "Model", facts: Known) -> Iterator[dict[str, Any]]:
    network, importance = model.network, facts.measures.signal_importances
    words, outputs = Vocabulary(model, facts.profiles), units_of(model)["outputs"]

    def term(column: str, text: str, effect: Any, shown: str, signal: int) -> dict[str, Any]:
        keys = ("column", "text", "effect", "effect_text", "importance")
        return dict(zip(keys, (column, text, effect.tolist(), shown, importance[signal]), strict=True))

    for signal, each in enumerate(model.encoder.inputs):
        if network.weights[signal].any():
            step, text = words.unit_step(signal)
            effect = per_output(network.weights[signal] * step)
            yield term(each.column, text, effect, effect_text(effect, outputs), signal)
    for number, (codes, table) in enumerate(zip(model.encoder.codes, network.tables, strict=True)):
        if table.any():
            effect = per_output(table).std(axis=0)
            text = f"{codes.column}, by {counted(codes.n_levels, 'level')}"
            shown = f"±{number_text(rounded(effect.max()))}"
            yield term(codes.column, text, effect, shown, len(network.weights) + number)


def _columns(model: "Model", facts: Known) -> list[dict[str, Any]]:
    pairs = zip(model.encoder.kinds, facts.measures.column_importances, strict=True)
    return _with_shares([{"column": name, "importance": importance} for name, importance in pairs])


def _ranked(items: list[dict[str, Any]]) -> list[dict[str, Any]]:
    return sorted(items, key=lambda item: -item["importance"])


def _with_shares(items: list[dict[str, Any]]) -> list[dict[str, Any]]:
    total = sum(item["importance"] for item in items) or 1.0
    return [item | {"share": item["importance"] / total} for item in _ranked(items)]


def _node_table(nodes: list[dict[str, Any]]) -> Iterator[str]:
    if not nodes:
        return
    rows = [("node", "rows", "agrees", "effect", "where")]
    for node in nodes:
        is_rule = node["kind"] == "rule"
        where = node["text"] if node["kind"] in ("rule", "link") else f"{node['text']} [{node['function']}]"
        agrees = percent(node["agreement"]) if is_rule else ""
        rows.append(
            (str(node["node"]), percent(node["share"]), agrees, printable(node["effect_text"]), where)
        )
    widths = [max(len(row[i]) for row in rows) for i in range(4)]
    yield ""
    for *cells, where in rows:
        lead = "".join(f"{cell:>{width}}  " for cell, width in zip(cells, widths, strict=True))
        first, *rest = _wrapped(where, max(WIDTH - len(lead), WIDTH // 2))
        yield from [lead + first, *(" " * len(lead) + line for line in rest)]


def _first(items: list[str], most: int | None, separator: str) -> str:
    more = len(items) - len(items[:most])
    return separator.join(items[:most] + [f"and {more:,} more"] * bool(more))


def _wrapped(text: str, width: int = WIDTH) -> list[str]:
    """A line never breaks within a comparison, or before an effect."""
    tied = re.sub(" [<=>] |: [-+]", lambda sign: sign[0].replace(" ", "\0"), printable(text))
    lines = textwrap.wrap(tied, width, subsequent_indent="  ", break_on_hyphens=False)
    return [line.replace("\0", " ") for line in lines]
