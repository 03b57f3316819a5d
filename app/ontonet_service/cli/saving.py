"""What a fit leaves behind, wherever it ran: the model's file and its report."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Self

import typer

from ontonet_service.cli.exits import MISUSED, Failure
from ontonet_service.cli.files import STANDARD, check_outputs, write
from ontonet_service.cli.terminal import say

if TYPE_CHECKING:
    from ontonet.model import Model

Target = Annotated[str, typer.Option("--target", "-t", metavar="COLUMN", help="The column to predict.")]
ModelOut = Annotated[
    Path | None, typer.Option("--out", "-o", metavar="FILE", help="Where to write the model.")
]
Report = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Write the model's page as one self-contained HTML file.")
]


@dataclass(frozen=True)
class Outputs:
    model: Path | None
    report: Path | None

    @classmethod
    def checked(cls, model: Path | None, report: Path | None, inputs: Iterable[Path | None] = ()) -> Self:
        if STANDARD in (model, report):
            raise Failure("--out and --report need a file, as the scores go to standard output.", MISUSED)
        check_outputs(model, report, inputs=inputs)
        return cls(model, report)

    def __bool__(self) -> bool:
        return bool(self.model or self.report)

    def save(self, model: "Model") -> None:
        if self.model:
            write(self.model, model.to_json())
            say(f"Wrote {self.model}")
        if self.report:
            from ontonet_service.web.report import report_html

            write(self.report, report_html(model))
            say(f"Wrote {self.report}")
