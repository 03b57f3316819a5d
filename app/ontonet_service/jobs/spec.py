"""What a caller asks for: the library's training options, and where the data is."""

from typing import Literal, Self

from pydantic import ConfigDict, Field, model_validator

from ontonet.evaluation.comparison import Comparison
from ontonet.options import TrainingOptions

Kind = Literal["train", "compare"]


class JobSpec(TrainingOptions):
    model_config = ConfigDict(json_schema_extra={"examples": [{"dataset_id": "iris", "target": "species"}]})

    dataset_id: str
    target: str = Field(description="The column to predict.")
    kind: Kind = Field(
        "train",
        description="train: one model. compare: cross-validate several settings, and refit the winner.",
    )
    comparison: Comparison | None = Field(None, description="For kind compare: the settings to compare.")
    validation_dataset_id: str | None = Field(
        None, description="Choose the size and score on this dataset, and not on held-out rows."
    )
    start_model_id: str | None = Field(None, description="Grow this stored model further, into a new model.")

    def options(self) -> TrainingOptions:
        given = self.model_fields_set & TrainingOptions.model_fields.keys()
        return TrainingOptions(**{name: getattr(self, name) for name in given})

    @property
    def dataset_ids(self) -> set[str]:
        return {self.dataset_id, self.validation_dataset_id or self.dataset_id}

    @model_validator(mode="after")
    def _fields_suit_the_kind(self) -> Self:
        misplaced = ("validation_dataset_id", "start_model_id") if self.kind == "compare" else ("comparison",)
        for name in misplaced:
            if getattr(self, name) is not None:
                raise ValueError(f"{name} cannot be used with kind {self.kind!r}")
        return self
