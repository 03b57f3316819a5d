"""An encoder as JSON data. What is loaded is untrusted, and ends up in exported code."""

import math
from collections.abc import Sequence
from dataclasses import asdict, fields, is_dataclass
from functools import cache
from types import NoneType, UnionType
from typing import Any, Literal, get_args, get_origin, get_type_hints

import numpy as np

from ontonet.errors import InputError
from ontonet.tables.cells import level_of
from ontonet.tables.faults import LARGEST
from ontonet.tables.inputs import INPUT_TYPES, Codes, Cycle, Indicator, Input, Number, Source

_TYPE_NAMES = {kind: name for name, kind in INPUT_TYPES.items()}


def to_document(
    sources: Sequence[Source], inputs: Sequence[Input], codes: Sequence[Codes], marks: Sequence[str]
) -> dict[str, Any]:
    return {
        "sources": [_without_defaults(source) for source in sources],
        "inputs": [{"type": _TYPE_NAMES[type(each)], **asdict(each)} for each in inputs],
        "codes": [asdict(each) for each in codes],
    } | ({"marks": list(marks)} if marks else {})


def from_document(
    document: Any,
) -> tuple[tuple[Source, ...], tuple[Input, ...], tuple[Codes, ...], tuple[str, ...]]:
    _require(isinstance(document, dict), "it is not an object")
    sources = _load(tuple[Source, ...], document.get("sources"), "sources")
    codes = _load(tuple[Codes, ...], document.get("codes"), "codes")
    _require(isinstance(document.get("inputs"), list), "inputs is not a list")
    inputs = tuple(map(_load_input, document["inputs"]))

    by_name = {source.name: source for source in sources}
    _require(len(by_name) == len(sources), "two columns share a name")
    for source in sources:
        _require(source.low <= source.high, f"column {source.name!r} has an empty range")
        _require(
            len(set(source.levels)) == len(source.levels) and all(level_of(x) == x for x in source.levels),
            f"column {source.name!r} has a repeated or malformed level",
        )
    for each in (*inputs, *codes):
        _require(
            each.column in by_name and _fits(each, by_name[each.column]),
            f"{each.column!r} cannot give {each}",
        )
    order = [list(_TYPE_NAMES).index(type(each)) for each in inputs]
    _require(order == sorted(order), f"inputs must come in the order {', '.join(INPUT_TYPES)}")
    _require(len(set(inputs)) == len(inputs), "an input is repeated")
    numbers = [each for each in inputs if isinstance(each, Number)]
    _require(len({each.column for each in numbers}) == len(numbers), "a column is scaled twice")
    switches = {tuple(x for x in vars(each.scaling).values() if isinstance(x, bool)) for each in numbers}
    _require(len(switches) <= 1, "some columns are clipped and others are not")
    return sources, inputs, codes, _load(tuple[str, ...], document.get("marks", ()), "marks")


def _without_defaults(source: Source) -> dict[str, Any]:
    values = {f.name: value for f in fields(source) if (value := getattr(source, f.name)) != f.default}
    return values | ({"levels": list(source.levels)} if source.levels else {})


def _fits(each: Input | Codes, source: Source) -> bool:
    match each:
        case Number():
            return source.kind != "categorical" and _scales(each)
        case Cycle():
            return source.kind == "date"
        case Indicator():
            return source.kind == "categorical" and each.level in source.positions
        case Codes():
            return source.kind == "categorical" and 0 < each.n_levels <= len(source.levels)
    return True


def _scales(number: Number) -> bool:
    try:
        with np.errstate(all="ignore"):
            low, fill, high = number.scaling.apply(np.array([-math.inf, number.fill, math.inf])).tolist()
    except ArithmeticError:
        return False
    return bool(-math.inf < low <= fill <= high < math.inf and low < high)


def _load_input(document: Any) -> Input:
    name = document.get("type") if isinstance(document, dict) else None
    _require(isinstance(name, str) and name in INPUT_TYPES, "an input has an unknown type")
    settings = {key: value for key, value in document.items() if key != "type"}
    loaded: Input = _load(INPUT_TYPES[document["type"]], settings, f"{name} input")
    return loaded


def _load(kind: Any, value: Any, where: str) -> Any:
    """`value` as an instance of the annotation `kind`. Loading a model must not wait for pydantic."""
    if kind is float:
        _require(
            type(value) in (int, float) and abs(value) <= 10 * LARGEST, f"{where} is not a usable number"
        )
        return float(value)
    if kind in (str, int, bool, NoneType):
        _require(type(value) is kind, f"{where} is not of type {kind.__name__}")
        return value
    if is_dataclass(kind) and isinstance(kind, type):
        hints = _hints(kind)
        _require(isinstance(value, dict) and value.keys() <= hints.keys(), f"{where} has unknown fields")
        settings = {key: _load(hints[key], item, f"{where}.{key}") for key, item in value.items()}
        try:
            return kind(**settings)
        except TypeError:
            raise InputError(f"The model's encoder is damaged: {where} lacks a field.") from None
    origin, arguments = get_origin(kind), get_args(kind)
    if origin is tuple:
        _require(isinstance(value, list | tuple), f"{where} is not a list")
        return tuple(_load(arguments[0], item, where) for item in value)
    if origin is UnionType:
        return None if value is None and NoneType in arguments else _load(arguments[0], value, where)
    _require(
        origin is Literal and isinstance(value, str) and value in arguments, f"{where} has an unknown value"
    )
    return value


@cache
def _hints(kind: type) -> dict[str, Any]:
    return get_type_hints(kind)


def _require(condition: bool, fault: str) -> None:
    if not condition:
        raise InputError(f"The model's encoder is damaged: {fault}.")
