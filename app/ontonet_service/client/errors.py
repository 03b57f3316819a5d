"""What the client raises. Where the server gave a reason, that is the message."""

from ontonet_service.client.replies import Job


class ClientError(Exception):
    """The base of the client's errors."""


class Refused(ClientError):
    """The server answered with an error."""

    def __init__(self, message: str, status: int, request_id: str | None = None) -> None:
        super().__init__(message, status, request_id)
        self.message, self.status, self.request_id = message, status, request_id

    def __str__(self) -> str:
        return self.message


class Unreachable(ClientError, ConnectionError):
    """The server did not answer, and trying again did not help or was not safe."""


class JobFailed(ClientError):
    """A job failed or was cancelled."""

    def __init__(self, job: Job) -> None:
        super().__init__(job)
        self.job = job

    def __str__(self) -> str:
        return f"Job {self.job.id} " + (f"failed: {self.job.error}" if self.job.error else "was cancelled.")


class WaitTimeout(ClientError, TimeoutError):
    """The wait has ended, but the job goes on."""
