"""JSON, JSON Lines and ARFF."""

import io
import json
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import chain
from typing import Any

from pydantic_core import from_json

from ontonet.errors import InputError
from ontonet.tables.column import Column
from ontonet.tables.reading.options import Request
from ontonet.tables.reading.settling import as_integers, settle

_SPACE = re.compile(r"\s*")
_OPENING = re.compile(r"\A\s*(?:```|//)[^\r\n]*")
_ATTRIBUTE = re.compile(
    r"""^([ \t]*@attribute\s+(?:'[^'\n]*'|"[^"\n]*"|\S+)\s+)(integer|date)\b.*""", re.I | re.M
)


def read_json(text: str, request: Request) -> list[Column]:
    try:
        documents = list(_documents(_OPENING.sub("", text).rstrip().removesuffix("```"), request))
        request.format["type"] = "json" if len(documents) == 1 else "jsonl"
        records = _records(documents[0], request) if len(documents) == 1 else documents
        request.limits.check_shape(len(records), 0)
        rows = [_flat(record, number) for number, record in enumerate(records, start=1)]
        if re.search(r"\\u[dD]", text):
            json.dumps(rows, ensure_ascii=False).encode()
    except UnicodeEncodeError:
        raise InputError("The JSON holds half of an escaped character (a lone surrogate).") from None
    except json.JSONDecodeError as error:
        raise InputError(
            f"The JSON is invalid at line {error.lineno}, column {error.colno}: {error.msg}."
        ) from None
    except InputError:
        raise
    except (RecursionError, ValueError):
        raise InputError("The JSON is nested too deeply, or holds a number that is too long.") from None
    names = list(dict.fromkeys(chain.from_iterable(rows)))
    request.limits.check_shape(len(rows), len(names))
    return [Column.from_values(name, [row.get(name) for row in rows]) for name in names]


def _documents(text: str, request: Request) -> Iterator[Any]:
    # Lines that each hold one record parse far sooner as a list, whose records then share their keys.
    n_breaks = text.count("}\n{")
    request.limits.check_shape(n_breaks, 0)
    with suppress(ValueError):  # the other parser names the line at fault
        documents = from_json("[" + text.replace("}\n{", "},\n{") + "]")
        if len(documents) == n_breaks + 1:
            yield from documents
            return
    decoder, position, count = json.JSONDecoder(), 0, 0
    while (space := _SPACE.match(text, position)) and space.end() < len(text):
        document, position = decoder.raw_decode(text, space.end())
        count += 1
        request.limits.check_shape(count, 0)
        yield document


def _records(document: Any, request: Request) -> list[Any]:
    """From a list of records, an object around one, or one of the layouts that pandas writes."""
    if isinstance(document, list):
        return document
    if isinstance(document.get("columns"), list) and isinstance(document.get("data"), list):
        names = list(map(str, document["columns"]))
        if not all(isinstance(row, list) and len(row) == len(set(names)) for row in document["data"]):
            raise InputError(
                "Each row under 'data' must have one value for each distinct name under 'columns'."
            )
        return [dict(zip(names, row, strict=True)) for row in document["data"]]
    values = list(document.values())
    lists = [each for each in values if isinstance(each, list) and each and isinstance(each[0], dict)]
    if len(lists) == 1:
        return lists[0]
    if values and all(isinstance(each, dict) and each.keys() == values[0].keys() for each in values):
        if not all(map(str.isdigit, values[0])):
            return values
        values = [[each[index] for index in values[0]] for each in values]
    if values and all(isinstance(each, list) for each in values):
        if len(set(map(len, values))) > 1:
            raise InputError("The JSON's columns differ in length.")
        request.limits.check_shape(len(values[0]), len(values))
        return [dict(zip(document, row, strict=True)) for row in zip(*values, strict=True)]
    return [document]


def _flat(record: Any, number: int) -> dict[str, Any]:
    """A nested object gives columns such as address.city, and a list stays as its text."""
    if not isinstance(record, dict):
        raise InputError(f"Record {number} must be an object that maps column names to values.")
    if not {dict, list} & set(map(type, record.values())):
        return record
    pairs: list[tuple[str, Any]] = []
    for key, value in record.items():
        if isinstance(value, dict):
            pairs += [(f"{key}.{inner}", cell) for inner, cell in _flat(value, number).items()]
        else:
            pairs.append((key, json.dumps(value, ensure_ascii=False) if isinstance(value, list) else value))
    if len(flat := dict(pairs)) < len(pairs):
        name = Counter(key for key, _ in pairs).most_common(1)[0][0]
        raise InputError(f"Record {number} has more than one value for {name!r}.")
    return flat


def read_arff(text: str, request: Request) -> list[Column]:
    import arff

    request.format["type"] = "arff"
    # The parser knows no dates, and cuts the fraction off an "integer" that Weka would keep.
    text = _ATTRIBUTE.sub(
        lambda found: found[1] + ("string" if found[2].lower() == "date" else "numeric"), text
    )
    line = 0

    def lines() -> Iterator[str]:
        nonlocal line
        for content in io.StringIO(text, newline=None):
            line += 1
            yield content

    try:
        document = arff.load(lines(), return_type=arff.DENSE_GEN)
        attributes, flat = document["attributes"], []  # a list for each row would keep the collector busy
        for n_rows, row in enumerate(document["data"], start=1):
            flat += row
            request.limits.check_shape(n_rows, len(attributes))
    except InputError:
        raise
    except (arff.ArffException, ValueError, IndexError) as error:
        fault = re.sub(
            r"(?<=[a-z])(?=[A-Z])", " ", type(error).__name__
        ).lower()  # its own text can fail to format
        raise InputError(f"The ARFF file is invalid at line {line}: {fault}.") from None
    columns = []
    for position, (name, declared) in enumerate(attributes if flat else ()):
        cells = flat[position :: len(attributes)]
        column = settle(as_integers(Column.from_values(name, cells)), None, request)
        if isinstance(declared, list):
            is_plain = column.integer or column.data.dtype.kind == "i"
            column = replace(column if is_plain else Column.from_values(name, cells), declared="categorical")
        columns.append(column)
    return columns
