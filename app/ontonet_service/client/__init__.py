"""A typed client of the HTTP service. It imports nothing of the server."""

from ontonet_service.client.client import Client
from ontonet_service.client.errors import ClientError, JobFailed, Refused, Unreachable, WaitTimeout
from ontonet_service.client.replies import (
    Dataset,
    DatasetSummary,
    Event,
    Job,
    Name,
    Predictions,
    Retry,
    Round,
    RunEnded,
    StateChange,
    StoredModel,
)

__all__ = [
    "Client",
    "ClientError",
    "Dataset",
    "DatasetSummary",
    "Event",
    "Job",
    "JobFailed",
    "Name",
    "Predictions",
    "Refused",
    "Retry",
    "Round",
    "RunEnded",
    "StateChange",
    "StoredModel",
    "Unreachable",
    "WaitTimeout",
]
