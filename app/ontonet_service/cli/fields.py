"""Options made from the fields of the library's pydantic models, so that none is defined twice."""

import re
from collections.abc import Callable, Iterator
from functools import wraps
from inspect import Parameter, Signature, signature
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

import typer
from pydantic import BaseModel, ValidationError
from pydantic.fields import FieldInfo

from ontonet_service.cli.exits import MISUSED, Failure

TITLES = {"TrainingOptions": "Training", "ReadOptions": "Reading the table", "Comparison": "What to compare"}
# The library's own names hold no commas. The user's may, so a column or a value is never split.
COMMA_LISTS = ("pool", "node_counts", "strategies", "sizes")
NULL = ("null", "default", "none")  # in a list of settings
_PAIR = re.compile(r"(.+)[=:]([^=:]+)", re.S)


def with_fields_as_options(command: Callable[..., None]) -> Callable[..., None]:
    """Each parameter that is a pydantic model becomes one option a field, and is given validated."""
    parameters = signature(command).parameters.values()
    models = {each.name: each.annotation for each in parameters if _is_model(each.annotation)}
    spread = [each.replace(kind=Parameter.KEYWORD_ONLY) for each in parameters if each.name not in models]
    for model in models.values():
        spread += [_option(name, field, TITLES[model.__name__]) for name, field in model.model_fields.items()]

    @wraps(command)
    def gathered(**values: Any) -> None:
        for name, model in models.items():
            values[name] = _validated(model, {field: values.pop(field) for field in model.model_fields})
        command(**values)

    gathered.__signature__ = Signature(spread)  # type: ignore[attr-defined]
    gathered.__annotations__ = {each.name: each.annotation for each in spread}
    return gathered


def _option(name: str, field: FieldInfo, title: str) -> Parameter:
    """It takes text and has no default: converting, checking and defaults are left to the model."""
    flag, forms = _flag(name), list(_forms(field.annotation))
    origins = {get_origin(form) for form in forms}
    notes, default = [field.description or ""], field.default
    kind: Any = str
    metavar = {int: "N", float: "NUMBER"}.get(forms[0], "TEXT")
    if forms == [bool]:
        kind, flag = bool, f"{flag}/--no-{flag[2:]}"
    elif origins & {list, tuple, dict}:
        kind, metavar = (
            list[str],
            "NAME=VALUE" if dict in origins else "LIST" if name in COMMA_LISTS else "TEXT",
        )
        notes.append("Separate with commas." if name in COMMA_LISTS else "Repeat it for more.")
    if (choices := list(_choices(field.annotation))) and not all(each in notes[0] for each in choices):
        notes.append(f"[{' | '.join(choices)}]")
    if origins == {Literal}:
        metavar = "CHOICE"
    if default not in (None, (), {}):
        notes.append(f"[default: {('off', 'on')[default] if kind is bool else default}]")
    option = typer.Option(
        flag,
        help=" ".join(notes).strip(),
        metavar=None if kind is bool else metavar,
        show_default=False,
        rich_help_panel=title,
    )
    return Parameter(name, Parameter.KEYWORD_ONLY, default=None, annotation=Annotated[kind | None, option])


def _validated(model: type[BaseModel], typed: dict[str, Any]) -> BaseModel:
    fields = model.model_fields
    values = {name: _value(name, fields[name], text) for name, text in typed.items() if text is not None}
    try:
        return model.model_validate(values)
    except ValidationError as error:
        complaints: dict[str, str] = {}
        for fault in error.errors():  # of a union's complaints, the last is about its fullest form
            place = f"{_flag(str(fault['loc'][0]))}: " if fault["loc"] else ""
            complaints[place] = fault["msg"].removeprefix("Value error, ")
        raise Failure("; ".join(map("".join, complaints.items())), MISUSED) from None


def _value(name: str, field: FieldInfo, typed: Any) -> Any:
    if not isinstance(typed, list):
        return typed
    forms = list(_forms(field.annotation))
    items = [item for text in typed for item in _split(text)] if name in COMMA_LISTS else typed
    if name == "pools":
        return [None if text in NULL else _split(text) for text in items]
    if name == "sizes":
        return [None if text in NULL else text for text in items]
    if not any(get_origin(form) is dict for form in forms):
        return items
    if len(items) == 1 and any(get_origin(form) is Literal and items[0] in get_args(form) for form in forms):
        return items[0]
    return dict(_pair(name, item) for item in items)


def _pair(name: str, text: str) -> tuple[str, str]:
    if not (pair := _PAIR.fullmatch(text)):
        raise Failure(f"{_flag(name)}: {text!r} is not of the form NAME=VALUE.", MISUSED)
    return pair[1], pair[2]


def _split(text: str) -> list[str]:
    return [item.strip() for item in text.split(",") if item.strip()]


def _forms(annotation: Any) -> Iterator[Any]:
    """The alternatives of a type, apart from None."""
    origin, arguments = get_origin(annotation), get_args(annotation)
    if origin in (Union, UnionType, Annotated):
        for each in arguments[:1] if origin is Annotated else arguments:
            yield from _forms(each)
    elif annotation is not NoneType:
        yield annotation


def _choices(annotation: Any) -> Iterator[str]:
    for each in get_args(annotation):
        yield from [each] if get_origin(annotation) is Literal else _choices(each)


def _flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def _is_model(annotation: Any) -> bool:
    return isinstance(annotation, type) and issubclass(annotation, BaseModel)
