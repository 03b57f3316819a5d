import csv
import io
import json
from typing import NamedTuple

import pytest

from ontonet_service.cli import run
from tests.app.samples import as_csv, customers, fitted


class Result(NamedTuple):
    status: int
    out: str
    err: str

    def json(self):
        assert self.status == 0, self.err
        return json.loads(self.out)

    def rows(self):
        assert self.status == 0, self.err
        return list(csv.DictReader(io.StringIO(self.out)))

    def error(self, status=1):
        """The one line that a failure ends with."""
        assert (self.status, self.out) == (status, "")
        assert self.err.count("error: ") == 1
        assert self.err.splitlines()[-1].startswith("error: ")
        return self.err.splitlines()[-1]


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """The working folder, with a table and two models fitted to it."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "customers.csv").write_bytes(as_csv(customers()))
    for target in ("churn", "spend"):
        fitted(target).save(f"{target}.json")
    return tmp_path


@pytest.fixture
def ontonet(folder, capsys):
    """Runs a command line in this process. Its first argument is split at spaces."""

    def command(line, *more):
        return Result(run([*line.split(), *more]), *capsys.readouterr())

    return command
