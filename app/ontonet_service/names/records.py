from datetime import datetime

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column, relationship

from ontonet_service.database import Base, Entity, utcnow
from ontonet_service.models.records import ModelRecord


class NameRecord(Entity):
    __tablename__ = "names"

    name: Mapped[str] = mapped_column(unique=True)
    # The foreign key keeps the model in service from being deleted.
    model_id: Mapped[str] = mapped_column(ForeignKey(ModelRecord.id), index=True)
    version: Mapped[int]
    last_version: Mapped[int]  # a number is never given twice
    versions: Mapped[list["VersionRecord"]] = relationship(
        order_by="VersionRecord.version", lazy="selectin", viewonly=True
    )


class VersionRecord(Base):
    __tablename__ = "name_versions"

    name: Mapped[str] = mapped_column(ForeignKey(NameRecord.name, ondelete="CASCADE"), primary_key=True)
    version: Mapped[int] = mapped_column(primary_key=True)
    model_id: Mapped[str] = mapped_column(ForeignKey(ModelRecord.id, ondelete="CASCADE"), index=True)
    created_at: Mapped[datetime] = mapped_column(default=utcnow)
