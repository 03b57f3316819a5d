import subprocess
import sys

import pytest

from ontonet_service.cli.commands import COMMANDS

IMPORTED = (
    "import sys; from ontonet_service.cli import run; assert run(sys.argv[1:]) == 0; print(*sys.modules)"
)
HEAVY = {"sklearn", "numba", "scipy", "pandas", "pyarrow", "fastapi", "sqlalchemy", "httpx2", "rich"}


@pytest.mark.parametrize("name", COMMANDS)
def test_every_command_is_listed_and_has_help(ontonet, name):
    assert f"\n  {name} " in ontonet("").out
    status, out, _ = ontonet(f"{name} --help")
    assert (status, out.split()[:3]) == (0, ["Usage:", "ontonet", name])


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("trian", "Did you mean 'train'?"),
        ("train customers.csv --out m.json", "'--target'"),
        ("inspect customers.csv --jsno", "--jsno"),
        ("keys", "ontonet keys --help"),
    ],
)
def test_misuse_gives_one_line_and_exit_code_2(ontonet, line, words):
    assert words in ontonet(line).error(2)


def test_a_fault_of_our_own_gives_one_line_unless_a_traceback_is_asked_for(ontonet, monkeypatch):
    monkeypatch.setattr("ontonet_service.cli.inspecting.describe", lambda table: 1 / 0)
    assert "ZeroDivisionError" in ontonet("inspect customers.csv").error()
    monkeypatch.setenv("ONTONET_TRACEBACK", "1")
    with pytest.raises(ZeroDivisionError):
        ontonet("inspect customers.csv")


@pytest.mark.parametrize(
    ("line", "unwanted"),
    [("--help", HEAVY | {"numpy", "pydantic"}), ("predict churn.json customers.csv --out out.csv", HEAVY)],
)
def test_quick_commands_import_nothing_heavy(folder, line, unwanted):
    output = subprocess.check_output([sys.executable, "-c", IMPORTED, *line.split()], text=True)
    assert not unwanted & set(output.splitlines()[-1].split())
