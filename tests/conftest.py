import pytest

from tests.postgres import Postgres, find_binaries
from tests.tools import lacking


@pytest.fixture(scope="session")
def postgres():
    binaries = find_binaries()
    if not binaries:
        lacking("Postgres is not installed: initdb was not found")
    with Postgres(binaries) as server:
        yield server
