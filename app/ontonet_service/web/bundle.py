"""Joins the modules into one script, and the style sheets into one text for a page that may load nothing."""

import re
from base64 import b64encode
from pathlib import Path

STATIC = Path(__file__).resolve().parent / "static"

# The only two forms that the modules use.
IMPORT = re.compile(r'^import (\{[^}]*\}) from "([^"]+)";$', re.MULTILINE)
EXPORT = re.compile(r"^export ((?:async function|function|const|class) (\w+))", re.MULTILINE)


def script(entry: str) -> str:
    """The module and all that it imports, each in a scope of its own, in an order in which they can run."""
    scopes: dict[Path, str] = {}

    def include(path: Path) -> str:
        if path not in scopes:
            source = path.read_text("utf-8")
            names = ", ".join(name for _, name in EXPORT.findall(source))
            body = IMPORT.sub(lambda m: f"const {m[1]} = {include((path.parent / m[2]).resolve())};", source)
            body = EXPORT.sub(r"\1", body)
            scopes[path] = f"const module{len(scopes)} = (() => {{\n{body}return {{ {names} }};\n}})();\n"
        return f"module{list(scopes).index(path)}"

    include(STATIC / "js" / entry)
    return "".join(scopes.values())


def style() -> str:
    """The sheets that the app's page links to, with their font inside."""
    sheets = re.findall(r'href="static/web/(css/[^"]+)"', (STATIC / "index.html").read_text("utf-8"))
    text = "".join((STATIC / sheet).read_text("utf-8") for sheet in sheets)
    return text.replace("../fonts/inter.woff2", data_url("fonts/inter.woff2", "font/woff2"))


def data_url(name: str, media_type: str) -> str:
    return f"data:{media_type};base64,{b64encode((STATIC / name).read_bytes()).decode()}"
