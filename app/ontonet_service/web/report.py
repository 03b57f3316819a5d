"""The model page as one HTML file that needs no server. It runs the served page's own code."""

import json
from base64 import b64encode
from hashlib import sha256
from html import escape
from itertools import combinations
from typing import Any

from ontonet import explain
from ontonet.errors import InputError
from ontonet.explain.plane import borders
from ontonet.export import DIALECTS, FORMATS
from ontonet.model import Model
from ontonet_service.web import bundle
from ontonet_service.web.overview import overview

MAPPED_COLUMNS = 5  # the most important ones; their ten planes take about a megabyte
MOST_EXPORTED_PARAMETERS = 20_000  # a larger model's report carries only its model file

PAGE = """\
<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="{policy}">
<title>Model of {target} · Ontonet</title>
<link rel="icon" href="{icon}">
<style>{style}</style>
<header class="bar"><div><span class="brand"><img src="{icon}" alt="">Ontonet</span><span class="muted">Model report</span></div></header>
<main><noscript>This report needs JavaScript. It loads nothing from the network.</noscript></main>
<script type="application/json" id="contents">{contents}</script>
<script type="module">{script}</script>
</html>
"""  # noqa: E501


def report_html(model: Model) -> str:
    script, style = bundle.script("report.js"), bundle.style()
    return PAGE.format(
        policy=f"default-src 'none'; script-src {_digest(script)}; style-src {_digest(style)}; "
        "img-src data:; font-src data:; base-uri 'none'; form-action 'none'; "
        "require-trusted-types-for 'script'",
        target=escape(model.target),
        icon=bundle.data_url("icon.svg", "image/svg+xml"),
        style=style,
        script=script,
        # With no "<" left, no name in the data can end the element.
        contents=json.dumps(_contents(model), separators=(",", ":")).replace("<", r"\u003c"),
    )


def _contents(model: Model) -> dict[str, Any]:
    """The answers that the page would otherwise ask a server for."""
    page = overview(model)
    ranked = sorted(page["columns"], key=lambda column: -column["importance"])
    mapped = [column["name"] for column in ranked[:MAPPED_COLUMNS]]
    wanted: list[tuple[str, str | None]] = [("json", None)]
    if model.n_parameters_ <= MOST_EXPORTED_PARAMETERS:
        wanted += [(name, dialect) for name in FORMATS for dialect in (DIALECTS if name == "sql" else [None])]
    return {
        "model": page,
        "dependences": [explain.partial_dependence(model, name) for name in mapped],
        "planes": [borders(model, x, y) for x, y in combinations(mapped, 2)],
        "exports": [_export(model, format, dialect) for format, dialect in wanted],
    }


def _export(model: Model, format: str, dialect: str | None) -> dict[str, Any]:
    try:
        content = model.export(format, dialect)
    except InputError as error:
        return {"format": format, "dialect": dialect, "error": str(error)}
    encoded = b64encode(content.encode() if isinstance(content, str) else content)
    return {"format": format, "dialect": dialect, "base64": encoded.decode()}


def _digest(text: str) -> str:
    return f"'sha256-{b64encode(sha256(text.encode()).digest()).decode()}'"
