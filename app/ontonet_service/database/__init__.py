"""The service's only state: one SQLite or Postgres database."""

from ontonet_service.database.connection import Database
from ontonet_service.database.records import Base, Entity, new_id, utcnow

__all__ = ["Base", "Database", "Entity", "new_id", "utcnow"]
