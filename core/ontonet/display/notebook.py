"""The summary that a notebook shows. It has no script and no colours of its own, so it suits any theme."""

from collections.abc import Iterable, Sequence
from html import escape
from typing import TYPE_CHECKING

from ontonet.display.wording import STOPPED, score_rows
from ontonet.explain import description
from ontonet.explain.wording import counted, percent, title_of

if TYPE_CHECKING:
    from ontonet.model import Model

MOST_NODES = 10


def summary_html(model: "Model") -> str:
    parts = [f"<p><b>{escape(title_of(model))}.</b> Growth ended because {STOPPED[model.stop_reason]}.</p>"]
    for metrics in filter(None, (model.metrics, model.metrics.get("test"))):
        parts += [_table(score_rows(metrics), "right"), _aside(metrics["method"])]
    if model.n_nodes_ and model.report.insights:
        parts += _nodes(model)
    if model.warnings:
        items = "".join(f"<li>{escape(warning)}</li>" for warning in model.warnings)
        title = counted(len(model.warnings), "warning")
        parts.append(f"<details open><summary>{title}</summary><ul>{items}</ul></details>")
    # The classes keep MathJax from reading a formula between two dollar signs in the user's names.
    return f'<div class="tex2jax_ignore mathjax_ignore" style="max-width: 60em">{"".join(parts)}</div>'


def _nodes(model: "Model") -> list[str]:
    whole = description(model, max_nodes=MOST_NODES)
    rows = [
        [node["text"], percent(node["share"]), node["effect_text"], node["function"]]
        for node in whole["nodes"]
    ]
    shown = f"The {MOST_NODES} most important nodes; describe() has more. " * (model.n_nodes_ > MOST_NODES)
    return [
        _table([["node", "rows", "effect", "function"], *rows], "left"),
        _aside(f"{shown}Effects are in {whole['scale']}."),
    ]


def _table(rows: Sequence[Iterable[str]], align: str) -> str:
    def line(tag: str, cells: Iterable[str]) -> str:
        sided = ((align if place else "left", escape(cell)) for place, cell in enumerate(cells))
        styled = (
            f'<{tag} style="text-align: {side}; padding: .3em .7em">{cell}</{tag}>' for side, cell in sided
        )
        return f"<tr>{''.join(styled)}</tr>"

    body = "".join(line("td", row) for row in rows[1:])
    return f"<table><thead>{line('th', rows[0])}</thead><tbody>{body}</tbody></table>"


def _aside(text: str) -> str:
    return f'<p style="opacity: .7; font-size: .9em">{escape(text)}</p>'
