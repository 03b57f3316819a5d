"""Training: from encoded rows to a network."""

from typing import TYPE_CHECKING, Any

from ontonet.training.outcome import Monitor, Outcome
from ontonet.training.problem import Fold, Problem, fold_plan

if TYPE_CHECKING:
    from ontonet.training.engine import train, warm_up

__all__ = ["Fold", "Monitor", "Outcome", "Problem", "fold_plan", "train", "warm_up"]


def __getattr__(name: str) -> Any:
    """The engine imports numba, so it loads only when something is trained."""
    if name in ("train", "warm_up"):
        from ontonet.training import engine

        return getattr(engine, name)
    raise AttributeError(name)
