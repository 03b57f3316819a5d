"""Grow small, accurate, readable neural networks from tables."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ontonet.errors import InputError, InputWarning
    from ontonet.estimators import OntoClassifier, OntoRegressor, as_estimator
    from ontonet.evaluation.comparison import compare
    from ontonet.model import Model, load
    from ontonet.options import TrainingOptions
    from ontonet.transfer import register_output, transfer_functions

__all__ = [
    "InputError",
    "InputWarning",
    "Model",
    "OntoClassifier",
    "OntoRegressor",
    "TrainingOptions",
    "as_estimator",
    "compare",
    "load",
    "register_output",
    "transfer_functions",
]

_HOMES = {
    "errors": ("InputError", "InputWarning"),
    "estimators": ("OntoClassifier", "OntoRegressor", "as_estimator"),
    "evaluation.comparison": ("compare",),
    "model": ("Model", "load"),
    "options": ("TrainingOptions",),
    "transfer": ("register_output", "transfer_functions"),
}


def __getattr__(name: str) -> Any:
    """Names load on first use, so that predicting never waits for scikit-learn or numba."""
    for module, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f"ontonet.{module}"), name)
    raise AttributeError(f"module 'ontonet' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
