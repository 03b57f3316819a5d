import pytest

from ontonet.errors import InputError
from ontonet_service.database import Database


@pytest.mark.parametrize(
    "url", ["ontonet.db", "sqlite://", "sqlite:///:memory:", "mysql://user@localhost/db"]
)
def test_a_url_that_cannot_keep_the_state_is_refused(url):
    with pytest.raises(InputError, match="sqlite:///PATH"):
        Database(url)


def test_a_file_that_is_no_database_is_refused_and_left_alone(tmp_path):
    path = tmp_path / "notes.txt"
    path.write_text("not a database\n" * 100)
    with pytest.raises(InputError, match=r"notes\.txt: file is not a database"):
        Database.open(f"sqlite:///{path}")
    assert path.read_text() == "not a database\n" * 100


def test_a_missing_postgres_database_is_named_without_the_password(postgres):
    with pytest.raises(InputError, match="does not exist") as caught:
        Database.open(postgres.url("absent").replace("postgres@", "postgres:hunter2@"))
    assert "hunter2" not in str(caught.value)
