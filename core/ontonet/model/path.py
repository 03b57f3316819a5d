"""The smaller networks that a fit passed through. They are stored apart, so that model files stay small."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Literal, Self

from pydantic import BaseModel

from ontonet.errors import InputError
from ontonet.model import document
from ontonet.model.deferred import ready
from ontonet.model.report import Report
from ontonet.network import Network

if TYPE_CHECKING:
    from ontonet.model.model import Model


class Step(BaseModel):
    network: Any  # as `Network.to_dict` gives it
    threshold: float | None
    report: Report


class _Path(document.Document):
    format: Literal["ontonet size path"]
    steps: list[Step]


@dataclass(frozen=True)
class SizePath:
    steps: list[Step]  # one for each of `model.report.sizes` but the last, which is the model itself

    def take(self, model: "Model", index: int) -> "Model":
        """A new model with the network of `model.report.sizes[index]`, and that network's own scores."""
        sizes = model.report.sizes
        if not 0 <= index < min(len(sizes), len(self.steps) + 1):
            raise InputError(f"There is no size {index}: this model has sizes 0 to {len(sizes) - 1}.")
        if index == len(sizes) - 1:
            return model
        step, insights = self.steps[index], model.report.insights
        kept = {"sizes": sizes[: index + 1], "insights": insights and {"columns": insights["columns"]}}
        return replace(
            model,
            network=Network.from_dict(step.network),
            threshold=step.threshold,
            measured=ready(step.report.model_copy(update=kept)),
            passed=ready(SizePath(self.steps[:index])),
        )

    def to_json(self) -> str:
        return document.dump("size path", steps=self.steps)

    @classmethod
    def from_json(cls, text: str | bytes) -> Self:
        return cls(document.parse(_Path, "size path", text).steps)
