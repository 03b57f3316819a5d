from datetime import datetime

from sqlalchemy.orm import Mapped, mapped_column

from ontonet_service.database import Base, utcnow


class KeyRecord(Base):
    """A revoked key keeps its row, so that revoking the last one does not switch keys off."""

    __tablename__ = "keys"

    name: Mapped[str] = mapped_column(primary_key=True)
    digest: Mapped[str] = mapped_column(unique=True)
    predict_only: Mapped[bool]
    created_at: Mapped[datetime] = mapped_column(default=utcnow)
    revoked_at: Mapped[datetime | None]


class SignInRecord(Base):
    """A browser's cookie, which stands for a key until it expires or the key is revoked."""

    __tablename__ = "sign_ins"

    digest: Mapped[str] = mapped_column(primary_key=True)
    key_digest: Mapped[str]
    expires_at: Mapped[datetime]
