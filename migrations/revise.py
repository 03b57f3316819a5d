"""Writes the migration from the last one to the declared tables: `python migrations/revise.py "Add ..."`."""

import sys
from tempfile import TemporaryDirectory

from alembic import command

from ontonet_service.database import Database
from ontonet_service.database.migration import MIGRATIONS, alembic_config

with TemporaryDirectory() as folder:
    database = Database.open(f"sqlite:///{folder}/latest.db")
    number = len(list(MIGRATIONS.glob("versions/*.py"))) + 1
    with database.engine.begin() as connection:
        command.revision(alembic_config(connection), sys.argv[1], autogenerate=True, rev_id=f"{number:04}")
    database.close()
