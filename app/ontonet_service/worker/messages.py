"""What a worker and its fit processes say to each other. A fit process never touches the database."""

from dataclasses import dataclass
from typing import Any

from ontonet_service.jobs.spec import JobSpec


@dataclass(frozen=True)
class Inputs:
    datasets: dict[str, bytes]  # Parquet by id, for those that the process does not hold yet
    start_model: bytes | None
    trial_results: list[dict[str, Any]]  # of a comparison whose winner is to be refitted
    n_trials: int  # that it planned


@dataclass(frozen=True)
class Order:
    """Carry out one run: a trial if there is one, or else the fit that makes the job's model."""

    spec: JobSpec
    trial: dict[str, Any] | None
    inputs: Inputs
    checkpoint: bytes | None
    checkpoint_seconds: float
    max_threads: int


class Stop:
    """End the present fit with its best network so far."""


@dataclass(frozen=True)
class RoundEnded:
    round: dict[str, Any]


@dataclass(frozen=True)
class Checkpoint:
    state: bytes


@dataclass(frozen=True)
class Product:
    """What a job's last run leaves behind."""

    document: bytes
    report: dict[str, Any]
    size_path: bytes | None


@dataclass(frozen=True)
class Succeeded:
    result: dict[str, Any]
    product: Product | None = None


@dataclass(frozen=True)
class Failed:
    reason: str
    traceback: str | None = None


News = RoundEnded | Checkpoint | Succeeded | Failed
