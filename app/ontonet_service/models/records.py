from typing import Any

from sqlalchemy.orm import Mapped, mapped_column

from ontonet_service.database import Entity


class ModelRecord(Entity):
    __tablename__ = "models"

    # Where the model came from. These are not foreign keys: a model outlives its job and its dataset.
    job_id: Mapped[str | None]
    dataset_id: Mapped[str | None]
    overview: Mapped[dict[str, Any]]  # what listings show
    document: Mapped[bytes] = mapped_column(deferred=True)  # the model file
