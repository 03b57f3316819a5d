"""The training options, defined once for Python, HTTP and the command line."""

from collections.abc import Iterator, Mapping
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator, model_validator

from ontonet.errors import InputError
from ontonet.untrusted import Schema

Task = Literal["classification", "regression"]
Effort = Literal["fast", "balanced", "best"]
Strategy = Literal["grow", "prune", "ontogenic", "cascade", "fixed", "elm"]
Validation = Literal["auto", "stratified", "group", "time", "separate", "none"]
RegressionLoss = Literal["squared", "huber", "quantile", "poisson"]
ThresholdMetric = Literal["accuracy", "balanced_accuracy", "f1"]

MOST_NODES = 100_000
MOST_ELM_NODES = 10_000  # it solves for all of them at once, in memory that grows with the square
ClassWeight = Literal["balanced"] | dict[str, Annotated[float, Field(ge=1e-12, le=1e12)]]
NodeCount = Annotated[int, Field(ge=1, le=MOST_NODES)]


class TrainingOptions(BaseModel):
    """How to train. Every option has a default that suits most tables."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    task: Task | None = Field(None, description="Guessed from the target unless given.")
    effort: Effort = Field(
        "balanced",
        description="fast; balanced, one compact network; or best, a committee merged into one network.",
    )
    strategy: Strategy = Field("grow", description="How the network gets its nodes.")
    pool: list[str] | None = Field(
        None,
        min_length=1,
        max_length=500,
        description="Transfer functions that may compete: names, families or 'activation:output' pairs.",
    )
    node_counts: dict[str, NodeCount] | None = Field(
        None,
        min_length=1,
        max_length=500,
        description="For fixed and elm: how many nodes of each function.",
    )
    max_nodes: int | None = Field(None, ge=0, le=MOST_NODES, description="The most hidden nodes.")
    max_parameters: int | None = Field(
        None, ge=1, le=100_000_000, description="The most numbers that the network may store."
    )
    time_limit: float | None = Field(
        None,
        gt=0,
        le=7 * 24 * 3600,
        description="Seconds for the whole fit; the best network so far is kept.",
    )
    random_state: int | None = Field(None, ge=0, lt=2**32, description="The same seed gives the same model.")
    n_jobs: int = Field(1, ge=-1, le=256, description="Threads, or -1 for every core. The model is the same.")

    loss: RegressionLoss | None = Field(
        None, description="For regression; squared unless given. Classes use logistic or softmax loss."
    )
    quantile: float = Field(0.5, gt=0, lt=1, description="The quantile that quantile loss predicts.")
    weight_column: str | None = Field(None, description="A column of row weights; it is not an input.")
    class_weight: ClassWeight | None = Field(
        None, description="balanced gives every class the same total weight; or a factor for some classes."
    )
    threshold_metric: ThresholdMetric | None = Field(
        None, description="For two classes: tune the decision threshold to this metric."
    )

    validation: Validation = Field(
        "auto",
        description="How rows are held out. auto follows group_column, time_column or a validation table, "
        "and is otherwise stratified. time without a time_column takes the rows as ordered. "
        "none fits every row as closely as the limits allow.",
    )
    group_column: str | None = Field(
        None, description="Rows that share a value here are held out together; it is not an input."
    )
    time_column: str | None = Field(None, description="The latest rows by this column are held out.")
    test_share: float = Field(
        0.0, ge=0, le=0.9, description="A share of rows that is set aside and used only for a final score."
    )

    include: list[str] | None = Field(None, min_length=1, description="Use only these columns as inputs.")
    exclude: list[str] | None = Field(None, description="Leave these columns out.")
    clip_inputs: bool = Field(True, description="Softly clip outlying input values.")
    linear_path: bool = Field(True, description="Connect the inputs straight to the outputs too.")
    functional_links: bool = Field(
        False, description="Add products, powers and other functions of inputs, where they carry information."
    )
    renormalise: float | None = Field(
        None,
        gt=0,
        le=100,
        description="Put inputs on a sphere of this Minkowski exponent, with one more input.",
    )
    ridge: float | None = Field(
        None,
        ge=0,
        le=1e12,
        description="For elm. Chosen by leave-one-out unless given; 0 is the pseudo-inverse.",
    )

    @classmethod
    def parse(cls, values: Mapping[str, Any]) -> Self:
        """Options from plain values, or an InputError that names each one at fault."""
        return parse(cls, values)

    @property
    def implied_task(self) -> Task | None:
        """The task, if it is given or some option exists for only one."""
        for_classes = self.class_weight or self.threshold_metric
        return self.task or ("regression" if self.loss else "classification" if for_classes else None)

    @field_validator("pool", "include", "exclude", mode="before")
    @classmethod
    def _one_name_is_a_list(cls, names: Any) -> Any:
        return [names] if isinstance(names, str) else names

    @field_validator("class_weight", mode="before")
    @classmethod
    def _classes_as_text(cls, weights: Any) -> Any:
        return {str(label): w for label, w in weights.items()} if isinstance(weights, Mapping) else weights

    @field_validator("pool", "node_counts")
    @classmethod
    def _functions_exist(cls, names: list[str] | dict[str, int] | None) -> Any:
        if names is not None:
            from ontonet.transfer.catalogue import resolve_pool

            resolve_pool(list(names))
        return names

    @field_validator("n_jobs")
    @classmethod
    def _some_threads(cls, n_jobs: int) -> int:
        if n_jobs == 0:
            raise ValueError("must be a number of threads, or -1 for every core")
        return n_jobs

    @model_validator(mode="after")
    def _parts_agree(self) -> Self:
        for conflict in self._conflicts():
            raise ValueError(conflict)
        return self

    def _conflicts(self) -> Iterator[str]:
        total = sum((self.node_counts or {}).values())
        if self.node_counts:
            if self.strategy not in ("fixed", "elm"):
                yield f"node_counts needs strategy 'fixed' or 'elm', not strategy {self.strategy!r}"
            if self.pool:
                yield "node_counts and pool both choose the functions; give one of them"
            if total > (most := MOST_NODES if self.max_nodes is None else self.max_nodes):
                yield f"node_counts adds up to {total:,} nodes, but max_nodes is {most:,}"
        if self.strategy == "elm":
            if self.loss not in (None, "squared"):
                yield f"strategy 'elm' solves least squares, so it cannot fit loss {self.loss!r}"
            for name, size in (("node_counts", total), ("max_nodes", 0 if total else self.max_nodes or 0)):
                if size > MOST_ELM_NODES:
                    yield f"strategy 'elm' takes up to {MOST_ELM_NODES:,} nodes, but {name} has {size:,}"
        if self.ridge is not None and self.strategy != "elm":
            yield f"ridge needs strategy 'elm', not strategy {self.strategy!r}"
        if self.quantile != 0.5 and self.loss != "quantile":
            yield f"quantile {self.quantile} needs loss 'quantile'"
        if task := self.implied_task:
            yield from self.conflicts_with(task)
        yield from self._validation_conflicts()
        for name in set(self.include or ()).intersection(self.exclude or ()):
            yield f"column {name!r} is in both include and exclude"
        for role in ("weight_column", "group_column"):
            if getattr(self, role) in (self.include or ()):
                yield f"{role} {getattr(self, role)!r} cannot also be in include"

    def conflicts_with(self, task: Task) -> Iterator[str]:
        """What is wrong with these options for a task, which may only be known from the target."""
        if task == "classification" and self.loss:
            yield f"loss {self.loss!r} is for regression, but the task is classification"
        if task == "regression":
            cause = f"loss {self.loss!r} is for regression" if self.loss else "the task is regression"
            for name in ("class_weight", "threshold_metric"):
                if getattr(self, name):
                    yield f"{name} is for classification, but {cause}"

    def _validation_conflicts(self) -> Iterator[str]:
        if self.validation == "group" and self.group_column is None:
            yield "validation 'group' needs a group_column"
        if self.group_column is not None and self.time_column is not None:
            yield "group_column and time_column both choose the held-out rows; give one of them"
        for name, fitting in (("group_column", "group"), ("time_column", "time")):
            if getattr(self, name) is not None and self.validation not in ("auto", fitting):
                yield f"{name} needs validation {fitting!r}, not validation {self.validation!r}"
        if self.validation == "none" and self.threshold_metric:
            yield "threshold_metric is tuned on held-out rows, but validation 'none' holds none out"


def parse(schema: type[Schema], values: Mapping[str, Any]) -> Schema:
    try:
        return schema.model_validate(values)
    except ValidationError as error:
        raise InputError("; ".join(_complaints(error))) from None


def _complaints(error: ValidationError) -> Iterator[str]:
    for fault in error.errors():
        message = fault["msg"].removeprefix("Value error, ")
        place = ".".join(map(str, fault["loc"]))
        yield f"{place}: {message}" if place else message
