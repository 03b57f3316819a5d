from contextlib import ExitStack

import pytest
from fastapi.testclient import TestClient

from ontonet_service.application import create_app
from ontonet_service.database import Database
from ontonet_service.settings import Settings


@pytest.fixture(params=["sqlite", "postgres"])
def database_url(request, tmp_path):
    """An empty database of each kind. A test narrows it with `parametrize(..., indirect=True)`."""
    if request.param == "sqlite":
        yield f"sqlite:///{tmp_path}/ontonet.db"
        return
    postgres = request.getfixturevalue("postgres")
    url = postgres.create_database()
    yield url
    postgres.drop_database(url)


@pytest.fixture
def database(database_url):
    database = Database.open(database_url)
    yield database
    database.close()


@pytest.fixture
def settings(database_url):
    return Settings(database_url=database_url, slots=0)


@pytest.fixture
def start_service(settings):
    """Starts a service on the test's database, with some settings changed, and gives its client."""
    with ExitStack() as services:

        def start(**changes):
            app = create_app(Settings(**settings.model_dump(exclude_unset=True) | changes))
            return services.enter_context(TestClient(app, base_url="http://127.0.0.1"))

        yield start


@pytest.fixture
def client(start_service):
    return start_service()
