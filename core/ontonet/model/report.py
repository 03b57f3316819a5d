"""What was measured when a model was fitted. It holds aggregates only, never a row."""

from typing import NotRequired

from pydantic import Field, JsonValue, StrictBool, StrictFloat, StrictInt, StrictStr
from typing_extensions import TypedDict

from ontonet.model.intervals import Intervals
from ontonet.untrusted import Strict

StrictLabel = StrictBool | StrictInt | StrictFloat | StrictStr
Scores = dict[str, float | None]  # None where the rows leave a metric undefined


class TestMetrics(TypedDict):
    model: Scores
    constant_baseline: Scores
    method: str


class Metrics(TypedDict):
    model: Scores
    linear_baseline: Scores
    constant_baseline: Scores
    method: str
    test: NotRequired[TestMetrics]


class Confusion(TypedDict):
    labels: list[StrictLabel]
    counts: list[list[int | float]]  # [true class][predicted class]


class ResidualBin(TypedDict):
    """Rows with neighbouring predictions: their means, and the deciles and median of actual - predicted."""

    n_rows: int
    predicted: float
    actual: float
    low: float
    median: float
    high: float


class Size(TypedDict):
    """A point on the path of size against error."""

    round: int
    n_nodes: int
    n_parameters: int
    error: float  # the share of wrong classes, or the root mean squared error, obtained as the metrics were


class Report(Strict):
    metrics: Metrics
    confusion: Confusion | None = None
    residuals: list[ResidualBin] | None = None
    intervals: Intervals | None = None
    sizes: list[Size] = Field(default=[])  # from the smallest to the model itself
    insights: dict[str, JsonValue] | None = None  # what `ontonet.explain` keeps in place of the rows
