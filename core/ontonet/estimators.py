"""The scikit-learn estimators: a thin layer over `fit_table` and `Model`."""

from dataclasses import dataclass, fields, replace
from os import PathLike
from typing import Any, ClassVar, Literal, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.exceptions import NotFittedError

from ontonet.arrays import Floats
from ontonet.errors import InputError
from ontonet.evaluation.targets import FEW_VALUES
from ontonet.fitting import fit_table
from ontonet.fitting.joining import joined
from ontonet.model import Model
from ontonet.model.model import numbered, warn
from ontonet.model.report import Metrics
from ontonet.options import (
    Effort,
    RegressionLoss,
    Strategy,
    Task,
    ThresholdMetric,
    TrainingOptions,
    Validation,
)
from ontonet.tables import Column, Label, Table, level_of
from ontonet.training import Monitor
from ontonet.training.outcome import Round

_COLUMN_OPTIONS = {"sample_weight": "weight_column", "groups": "group_column"}


@dataclass(kw_only=True, repr=False, eq=False)
class _Estimator(BaseEstimator):  # type: ignore[misc]
    _task: ClassVar[Task]

    effort: Effort = "balanced"
    strategy: Strategy = "grow"
    pool: list[str] | None = None
    node_counts: dict[str, int] | None = None
    max_nodes: int | None = None
    max_parameters: int | None = None
    time_limit: float | None = None
    random_state: int | np.random.RandomState | None = None
    n_jobs: int | None = 1
    weight_column: str | None = None
    validation: Validation = "auto"
    group_column: str | None = None
    time_column: str | None = None
    test_share: float = 0.0
    include: list[str] | None = None
    exclude: list[str] | None = None
    clip_inputs: bool = True
    linear_path: bool = True
    functional_links: bool = False
    renormalise: float | None = None
    ridge: float | None = None

    def fit(
        self,
        X: Any,
        y: Any,
        sample_weight: Any = None,
        *,
        groups: Any = None,
        X_val: Any = None,
        y_val: Any = None,
        start: "Model | _Estimator | None" = None,
        monitor: Monitor | None = None,
    ) -> Self:
        """Fit to an array, or to a pandas or polars frame with text and gaps.

        Rows that share a value of `groups` are held out together. `X_val` and `y_val` take the place of
        folds. `start` is a fitted estimator or a loaded model to grow further, and is left as it is.
        """
        if y is None:
            raise InputError(f"{type(self).__name__} requires y to be passed, but the target y is None.")
        if (X_val is None) != (y_val is None):
            raise InputError("X_val and y_val go together; give both or neither.")
        start = start._fitted() if isinstance(start, _Estimator) else start
        inputs = start.table(X) if start else Table.from_frame(X)
        if not inputs.columns:
            raise InputError(f"X has 0 feature(s) (shape={np.shape(X)}) while a minimum of 1 is required.")
        table, target = joined(inputs, y, "y", "target")
        self._check_target(table, target)
        options = self._options()
        for values, (argument, option) in zip((sample_weight, groups), _COLUMN_OPTIONS.items(), strict=True):
            if values is not None:
                if options[option] is not None:
                    raise InputError(f"{argument} and {option} say the same thing; give one of them.")
                table, options[option] = joined(table, values, argument, argument, rename=True)
        validation_table = None
        if X_val is not None:
            validation_table, _ = joined(
                Table.from_frame(X_val, inputs.names), y_val, "y_val", target, rename=True
            )
        model = fit_table(
            table,
            target,
            TrainingOptions.parse(options),
            monitor,
            validation_table=validation_table,
            start=start,
        )
        warn(model.warnings)
        model = replace(model, labels=_as_given(model.labels, table[target]))
        return self._adopt(model, inputs.names, named=hasattr(X, "columns"))

    def predict(self, X: Any) -> NDArray[Any]:
        return self._fitted().predict(self._inputs(X))

    def save(self, path: str | PathLike[str]) -> None:
        """Write versioned JSON, which `ontonet.load` reads."""
        self._fitted().save(path)

    def export(self, format: str, dialect: str | None = None, **options: Any) -> str | bytes:
        """python, c, sql, latex, text or json as text; onnx as bytes."""
        return self._fitted().export(format, dialect, **options)

    def describe(self, X: Any = None, **options: Any) -> str:
        """The network in words, most important node first."""
        return self._fitted().describe(X, **options)

    def explain(self, X: Any, **options: Any) -> dict[str, Any]:
        """What each node and each column adds to each row's prediction."""
        return self._fitted().explain(X, **options)

    def plot_growth(self, **options: Any) -> Any:
        """The losses against the number of nodes, on matplotlib axes."""
        return self._fitted().plot_growth(**options)

    def plot_borders(self, x: str | None = None, y: str | None = None, **options: Any) -> Any:
        """The predictions over two columns, on matplotlib axes. `display.plots` describes the options."""
        return self._fitted().plot_borders(x, y, **options)

    @property
    def n_nodes_(self) -> int:
        return self._fitted().n_nodes_

    @property
    def n_parameters_(self) -> int:
        return self._fitted().n_parameters_

    @property
    def history_(self) -> list[Round]:
        return self._fitted().history

    @property
    def metrics_(self) -> Metrics:
        """Held-out scores beside a linear and a constant baseline."""
        return self._fitted().metrics

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = tags.input_tags.sparse = True
        return tags

    def _html_repr(self) -> str:
        """What a notebook shows: scikit-learn's diagram until there is a model to sum up."""
        return self.model_._repr_html_() if "model_" in vars(self) else str(super()._html_repr())

    def _options(self) -> dict[str, Any]:
        options = {field.name: getattr(self, field.name) for field in fields(self)}
        if isinstance(self.random_state, np.random.RandomState):
            options["random_state"] = self.random_state.randint(2**31)
        return options | {"task": self._task, "n_jobs": 1 if self.n_jobs is None else self.n_jobs}

    def _check_target(self, table: Table, target: str) -> None:
        """Refuse a y that belongs to the other estimator."""

    def _adopt(self, model: Model, names: tuple[str, ...], named: bool) -> Self:
        self.model_, self.n_features_in_ = model, len(names)
        if named and not numbered(names):
            self.feature_names_in_ = np.array(names, object)
        elif hasattr(self, "feature_names_in_"):
            del self.feature_names_in_
        return self

    def _fitted(self) -> Model:
        if "model_" not in vars(self):
            raise NotFittedError(f"This {type(self).__name__} is not fitted yet. Call fit first.")
        return self.model_

    def _inputs(self, X: Any) -> Any:
        """An array has no names to go by, so it must have the columns that `fit` was given."""
        if not isinstance(X, np.ndarray) or X.ndim != 2:
            return X
        if X.shape[1] != self.n_features_in_:
            raise InputError(
                f"X has {X.shape[1]} features, but {type(self).__name__} is expecting "
                f"{self.n_features_in_} features as input."
            )
        return Table.from_frame(X, getattr(self, "feature_names_in_", self.model_.columns))


@dataclass(kw_only=True, repr=False, eq=False)
class OntoClassifier(ClassifierMixin, _Estimator):  # type: ignore[misc]
    """Grows a small network that predicts classes. `TrainingOptions` describes the parameters.

    After `fit`, `model_` is the `Model` itself, with its report and its smaller sizes.
    """

    _task = "classification"

    class_weight: Literal["balanced"] | dict[Any, float] | None = None
    threshold_metric: ThresholdMetric | None = None

    @property
    def classes_(self) -> NDArray[Any]:
        return self._fitted().classes_

    def predict_proba(self, X: Any) -> Floats:
        """[rows, classes], in the order of `classes_`."""
        return self._fitted().predict_proba(self._inputs(X))

    def _check_target(self, table: Table, target: str) -> None:
        values = table[target].data
        fractional = values.dtype.kind == "f" and (values > np.floor(values)).any()
        if fractional and 2 * len(np.unique(values)) > len(values) > FEW_VALUES:
            raise InputError("y is continuous: its numbers hardly repeat. Use OntoRegressor for quantities.")


@dataclass(kw_only=True, repr=False, eq=False)
class OntoRegressor(RegressorMixin, _Estimator):  # type: ignore[misc]
    """Grows a small network that predicts a number. `TrainingOptions` describes the parameters.

    After `fit`, `model_` is the `Model` itself, with its report and its smaller sizes.
    """

    _task = "regression"

    loss: RegressionLoss | None = None
    quantile: float = 0.5

    def predict_interval(self, X: Any, coverage: float = 0.9) -> Floats:
        """Lower and upper bounds [rows, 2] that hold this share of new rows' targets."""
        return self._fitted().predict_interval(self._inputs(X), coverage)


def as_estimator(model: Model) -> OntoClassifier | OntoRegressor:
    """A fitted estimator around a model, with the options that it was trained with."""
    kind = OntoClassifier if model.labels else OntoRegressor
    options = {field.name: model.options[field.name] for field in fields(kind) if field.name in model.options}
    for argument, option in _COLUMN_OPTIONS.items():
        if options.get(option) == argument:  # it was an argument of fit, and no column of X
            del options[option]
    return kind(**options)._adopt(model, model.columns, named=True)


def _as_given(labels: tuple[Label, ...], column: Column) -> tuple[Label, ...]:
    """Labels with any padding that they came with, so that predictions compare equal to y."""
    spellings = {level_of(cell): cell for cell in reversed(column.cells or ()) if isinstance(cell, str)}
    return tuple(
        spellings.get(level_of(label), label) if isinstance(label, str) else label for label in labels
    )
