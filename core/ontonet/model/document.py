"""A model's file: versioned JSON, which is read as untrusted data."""

from typing import TYPE_CHECKING, Any, Literal, TypeVar

from pydantic import ConfigDict, Field, JsonValue
from pydantic_core import from_json, to_json

from ontonet.errors import InputError
from ontonet.model.deferred import ready
from ontonet.model.prediction import link_of
from ontonet.model.report import Confusion, Report, StrictLabel
from ontonet.network import Network
from ontonet.options import TrainingOptions
from ontonet.tables import Encoder, level_of
from ontonet.training.outcome import Round, StopReason
from ontonet.training.problem import LossName
from ontonet.untrusted import Strict, validated

if TYPE_CHECKING:
    from ontonet.model.model import Model

VERSION = 1
D = TypeVar("D", bound="Document")


class Document(Strict):
    model_config = ConfigDict(defer_build=True)

    format: str
    version: int


class _Model(Document):
    format: Literal["ontonet model"]
    target: str
    loss: LossName
    labels: list[StrictLabel]
    threshold: float | None = Field(ge=0, le=1)
    quantile: float = Field(gt=0, lt=1)
    columns: list[str]
    encoder: Any
    network: Any
    options: dict[str, str | bool | int | float | list[str] | dict[str, JsonValue]]
    history: list[Round]
    stop_reason: StopReason
    warnings: list[str]
    report: Report


_SCORING = {"weight_column", "class_weight"}  # the only options that still act on a fitted model
_PLAIN_FIELDS = ("target", "loss", "threshold", "quantile", "options", "history", "stop_reason", "warnings")


def write(model: "Model") -> str:
    return dump(
        "model",
        **{name: getattr(model, name) for name in (*_PLAIN_FIELDS, "labels", "columns", "report")},
        encoder=model.encoder.to_dict(),
        network=model.network.to_dict(),
    )


def read(text: str | bytes) -> dict[str, Any]:
    """The arguments of `Model`."""
    stored = parse(_Model, "model", text)
    return {name: getattr(stored, name) for name in _PLAIN_FIELDS} | {
        "labels": tuple(stored.labels),
        "columns": tuple(stored.columns),
        "encoder": Encoder.from_dict(stored.encoder),
        "network": Network.from_dict(stored.network),
        "measured": ready(stored.report),
    }


def check_parts(model: "Model") -> None:
    """Each part was valid alone; refuse parts that do not fit together."""
    network, encoder, n_classes = model.network, model.encoder, len(model.labels)
    confusion = model.report.confusion or Confusion(labels=[], counts=[])
    counts = confusion["counts"]
    faults = {
        "its labels do not suit its loss": n_classes < 2 if link_of(model.loss) == "logit" else n_classes > 0,
        "its labels repeat": len(set(map(level_of, model.labels))) < n_classes,
        "its network has the wrong number of outputs": network.n_outputs != max(1, n_classes - 1),
        "its network and its encoder differ in their inputs": network.n_inputs != len(encoder.inputs),
        "its network and its encoder differ in their levels": [len(table) for table in network.tables]
        != [codes.n_codes for codes in encoder.codes],
        "its encoder reads a column that it does not list": not encoder.kinds.keys() <= set(model.columns),
        "it has a threshold without two classes": model.threshold is not None and n_classes != 2,
        "it has intervals around classes": model.report.intervals is not None and n_classes > 0,
        "its confusion matrix is not square": any(
            size != len(confusion["labels"]) for size in (len(counts), *map(len, counts))
        ),
    }
    try:
        TrainingOptions.parse({name: model.options[name] for name in _SCORING & model.options.keys()})
    except InputError as error:
        raise InputError(f"The model file is damaged at options: {error}.") from None
    for fault, found in faults.items():
        if found:
            raise InputError(f"The model file is damaged: {fault}.")


def dump(kind: str, **content: Any) -> str:
    return to_json({"format": f"ontonet {kind}", "version": VERSION} | content).decode()


def parse(schema: type[D], kind: str, text: str | bytes) -> D:
    try:
        document = from_json(text, allow_inf_nan=False)
    except ValueError as error:
        raise InputError(f"This is not a {kind} file, because it is not JSON: {error}.") from None
    if not isinstance(document, dict) or document.get("format") != f"ontonet {kind}":
        raise InputError(f"This is not a {kind} file: its 'format' is not 'ontonet {kind}'.")
    if (version := document.get("version")) != VERSION:
        raise InputError(
            f"The {kind} file has version {version!r:.20}, but this release reads version {VERSION}. "
            "A newer release of ontonet may read it."
        )
    return validated(schema, document, f"The {kind} file")
