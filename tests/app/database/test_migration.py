import subprocess
import sys

import pytest
from alembic import command

from ontonet_service.database.migration import alembic_config


def test_migrated_schema_equals_the_declared_tables(database):
    with database.engine.begin() as connection:
        command.check(alembic_config(connection))


@pytest.mark.drill
def test_processes_that_start_together_all_open_a_new_database(database_url):
    script = (
        "import sys, ontonet_service.database.migration; from ontonet_service.database import Database;"
        "print(flush=True); input(); Database.open(sys.argv[1]).close()"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    processes = [subprocess.Popen([sys.executable, "-c", script, database_url], **pipes) for _ in range(3)]
    for process in processes:
        process.stdout.readline()
    for process in processes:
        process.stdin.write(b"\n")
        process.stdin.flush()
    for process in processes:
        process.communicate()
    assert [process.returncode for process in processes] == [0, 0, 0]
