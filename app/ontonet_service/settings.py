"""Every option of the server and the worker. Each is also an `ONTONET_*` environment variable."""

import os
from typing import Annotated, Literal

from pydantic import (
    ByteSize,
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    SecretStr,
    field_validator,
)
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

MB = 1000**2
GB = 1000**3


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix="ONTONET_",
        env_ignore_empty=True,
        frozen=True,
        hide_input_in_errors=True,  # a rejected key or URL must not reach the log
        use_attribute_docstrings=True,
    )

    host: str = "127.0.0.1"
    """The address to listen on. Any but loopback needs a key."""
    port: int = Field(8000, ge=0, le=65535)
    """The port to listen on."""
    database_url: str = Field("sqlite:///ontonet.db", repr=False)
    """`sqlite:///PATH` or `postgresql://USER:PASSWORD@HOST/NAME`."""
    slots: NonNegativeInt = Field(default_factory=lambda: max(1, (os.cpu_count() or 1) // 2))
    """Fits that this process runs at once. With 0, a server leaves all fits to workers."""
    turn_seconds: PositiveFloat = 10
    """How long a fit keeps its slot before it gives way to newer jobs. It saves five checkpoints a turn."""
    worker_timeout: float = Field(10, ge=1)
    """Seconds of silence after which a worker is taken for dead, and its runs go to others."""
    drain_seconds: NonNegativeFloat = 5
    """How long fits may go on after SIGTERM, before they are handed to other workers."""
    demo: bool = False
    """On an empty database, train one example and print its progress."""

    api_key: Annotated[SecretStr, Field(min_length=16)] | None = None
    """A first full key, stored under the name `environment`."""
    allowed_hosts: Annotated[tuple[str, ...], NoDecode] = ()
    """Host names that callers may use besides loopback, separated by commas."""

    log_level: Literal["debug", "info", "warning", "error"] = "info"
    """The least severe messages to log."""

    max_upload_bytes: ByteSize = ByteSize(2 * GB)
    """The size of an uploaded file."""
    max_decompressed_bytes: ByteSize = ByteSize(4 * GB)
    """The size of a compressed upload once unpacked."""
    max_rows: PositiveInt = 20_000_000
    """Rows in a table."""
    max_columns: PositiveInt = 20_000
    """Columns in a table."""
    max_json_bytes: ByteSize = ByteSize(64 * MB)
    """The size of a JSON body or a model file."""
    max_json_depth: PositiveInt = 32
    """Levels of nesting in a JSON body."""
    max_nodes: PositiveInt = 20_000
    """Nodes that a job may ask for, or an uploaded model may have."""
    max_runs_per_job: PositiveInt = 5_000
    """Fits in one comparison."""
    max_queued_jobs: PositiveInt = 10_000
    """Jobs waiting to start."""
    max_fit_bytes: ByteSize = ByteSize(16 * GB)
    """The memory of one fit."""

    @field_validator("allowed_hosts", mode="before")
    @classmethod
    def _split_at_commas(cls, hosts: object) -> object:
        return hosts.lower().replace(",", " ").split() if isinstance(hosts, str) else hosts
