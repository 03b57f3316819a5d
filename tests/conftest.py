import os

import pytest

from tests.postgres import Postgres, find_binaries


@pytest.fixture(scope="session")
def postgres():
    binaries = find_binaries()
    if not binaries:
        give_up = pytest.fail if os.environ.get("CI") else pytest.skip
        give_up("Postgres is not installed: initdb was not found")
    server = Postgres(binaries)
    server.start()
    yield server
    server.remove()
