import pytest

from tests.app.jobs.caller import service


@pytest.fixture(scope="module", params=["sqlite", "postgres"])
def shared_database_url(request, tmp_path_factory):
    if request.param == "sqlite":
        return f"sqlite:///{tmp_path_factory.mktemp('jobs')}/ontonet.db"
    return request.getfixturevalue("postgres").create_database()


@pytest.fixture(scope="module")
def api(shared_database_url):
    """A service with one slot, shared by a module's tests."""
    with service(shared_database_url, turn_seconds=0.2) as caller:
        yield caller


@pytest.fixture(scope="module")
def idle(shared_database_url):
    """A service with no worker, whose jobs stay queued."""
    with service(shared_database_url, slots=0, max_nodes=100, max_runs_per_job=20) as caller:
        yield caller
