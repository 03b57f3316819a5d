"""What training reports, as it goes and when it ends."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from typing_extensions import TypedDict  # pydantic needs this one before Python 3.12

from ontonet.arrays import Floats, Integers
from ontonet.network import Network

StopReason = Literal["no_gain", "node_limit", "parameter_limit", "time_limit", "stopped", "complete"]


class Contender(TypedDict):
    function: str
    candidates: int
    gain: float  # the loss per row that its best candidate promised to remove, less its charge
    won: int


class Round(TypedDict):
    """One round, as JSON. Round 0 has no hidden nodes. Sizes and contenders are the first fold's."""

    round: int
    n_nodes: int
    n_parameters: int
    nodes: dict[str, int]  # by function
    contenders: list[Contender]
    train_loss: float  # mean log loss; root mean squared error under the squared loss; else the mean loss
    held_out_loss: float | None  # the same measure, pooled over the folds


class Monitor:
    """Follows a fit. Its methods are called on the thread that called `train`, but `should_stop` on any."""

    def on_round(self, round: Round) -> None:
        """A round has ended. A resumed fit repeats none from before its checkpoint."""

    def should_stop(self) -> bool:
        """Asked often, so keep it cheap. True ends growth, and keeps the best network so far."""
        return False

    def checkpoint(self, state: Callable[[], bytes]) -> None:
        """Offered after each round. Calling `state` costs time, so a short fit need not."""

    def resume(self) -> bytes | None:
        """A checkpoint of this same fit, from storage that is trusted: it is unpickled."""
        return None


@dataclass(frozen=True)
class Stage:
    """A point on the path of size against error."""

    round: int
    network: Callable[[], Network]  # builds the first fold's network of that round
    held_scores: Floats  # [outputs, held rows] from every fold's network of that round


@dataclass(frozen=True)
class Outcome:
    network: Network
    held_rows: Integers  # the folds' held rows, one fold after another
    held_scores: Floats  # [outputs, held rows] as `Network.scores` gives them, at the chosen size
    linear_scores: Floats  # the same, with no hidden nodes
    history: list[Round]
    chosen_round: int
    stop_reason: StopReason
    path: list[Stage]  # the rounds up to the chosen one
