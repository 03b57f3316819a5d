import pytest

from tests.core.export.runners import Runners


@pytest.fixture(scope="session")
def postgres_url(postgres):
    return postgres.create_database()


@pytest.fixture(params=Runners.NAMES)
def run(request, tmp_path):
    """Each way to run an export, in turn."""
    url = request.getfixturevalue("postgres_url") if request.param == "postgres" else None
    return getattr(Runners(tmp_path, url), request.param)
