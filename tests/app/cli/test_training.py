import os
import pty
import signal
import subprocess
from contextlib import contextmanager, suppress

import pytest

from ontonet import load
from ontonet.tables.reading import read_table
from tests.app.jobs.caller import ENDLESS_ROWS, make_csv
from tests.app.processes import COMMAND, run_command
from tests.app.samples import as_csv, customers, fitted

AS_FITTED = "--include age --include income --include city --max-nodes 3 --effort fast --random-state 0"
ENDLESS = "train long.csv -t ripple -o churn.json --exclude y --validation none --max-nodes 20000"


def test_train_writes_the_model_that_the_library_fits(ontonet):
    status, out, err = ontonet(f"train customers.csv --target churn --out m.json {AS_FITTED}")
    model, rows = fitted("churn"), customers(20, seed=1)
    assert status == 0
    assert load("m.json").answer(rows).probabilities == pytest.approx(model.answer(rows).probabilities)
    assert f"{model.metrics['model']['accuracy']:.2%}" in out.splitlines()[4]
    assert err.count("\nround ") == len(model.history)
    assert "\x1b" not in out + err


def test_json_is_alone_on_standard_output_and_warnings_are_shown(ontonet, folder):
    (folder / "customers.csv").write_bytes(b"Our customers\n\n" + as_csv(customers()))
    result = ontonet("train customers.csv -t spend -o m.json --max-nodes 0 --test-share 0.2 --json")
    assert result.json() == load("m.json").summary()
    assert "warning: Column 'account'" in result.err
    assert f"warning: {read_table('customers.csv').notes[0]}" in result.err


def test_a_model_grows_further_against_a_validation_file(ontonet, folder):
    (folder / "later.csv").write_bytes(as_csv(customers(77, seed=1)))
    line = "train customers.csv -t spend --start spend.json -o spend.json --validation-file later.csv"
    summary = ontonet(f"{line} --max-nodes 6 --json").json()
    assert summary["history"][0]["n_nodes"] == fitted("spend").n_nodes_ > 0
    assert "77 rows of a separate table" in summary["metrics"]["method"]


def test_the_report_is_one_page(ontonet, folder):
    assert ontonet(f"train customers.csv -t churn -o m.json --report r.html {AS_FITTED}").status == 0
    assert "<title>Model of churn" in (folder / "r.html").read_text()


def test_a_wrong_target_is_named_and_nothing_is_written(ontonet, folder):
    assert "Did you mean 'churn'?" in ontonet("train customers.csv -t chrun -o m.json").error()
    assert not (folder / "m.json").exists()


def test_compare_ranks_the_settings_and_refits_the_winner_on_request(ontonet):
    line = (
        "compare customers.csv -t spend --exclude churn --sizes 0,3 --folds 2 --effort fast --random-state 0"
    )
    ranked = ontonet(f"{line} --json").json()
    assert [entry["max_nodes"] for entry in ranked["leaderboard"]["entries"]] == [3, 0]
    assert ranked["model"] is None
    _, out, err = ontonet(f"{line} --out m.json")
    assert out.splitlines()[1].split()[:4] == ["*", "default", "grow", "3"]
    assert "fit 4 of 4" in err
    assert load("m.json").options["max_nodes"] == 3


@pytest.mark.drill
def test_the_process_that_compiles_the_kernels_gives_the_same_model_as_later_ones(folder):
    (folder / "table.csv").write_bytes(make_csv())
    environment = os.environ | {"NUMBA_CACHE_DIR": str(folder / "kernels")}
    for name in ("first", "later"):
        result = run_command(
            *f"train table.csv -t y -o {name}.json --random-state 0".split(), env=environment
        )
        assert ("Compiling" in result.stderr) == (name == "first")
    assert load("first.json").network.to_dict() == load("later.json").network.to_dict()


@contextmanager
def endless_fit(folder, stderr, **environment):
    (folder / "long.csv").write_bytes(make_csv(ENDLESS_ROWS))
    before = {path: path.read_bytes() for path in folder.glob("*.*")}
    with subprocess.Popen([*COMMAND, *ENDLESS.split()], stderr=stderr, env=os.environ | environment) as fit:
        try:
            yield fit
            assert fit.wait(10) == 130
        finally:
            fit.kill()
    assert {path: path.read_bytes() for path in folder.glob("*.*")} == before


def test_a_terminal_gets_a_bar_and_its_cursor_back_after_ctrl_c(folder):
    screen, terminal = pty.openpty()
    shown = b""
    with open(screen, "rb", 0) as reader, endless_fit(folder, terminal, TERM="xterm", COLUMNS="100") as fit:
        os.close(terminal)
        while b"round  1" not in shown:
            shown += reader.read(4096)
        fit.send_signal(signal.SIGINT)
        with suppress(OSError):  # how Linux says that the terminal has closed
            while more := reader.read(4096):
                shown += more
    assert "━" in shown.decode()
    assert shown.rindex(b"\x1b[?25h") > shown.rindex(b"\x1b[?25l")
    assert shown.endswith(b"Interrupted.\r\n")


def test_the_first_fit_says_that_it_compiles_and_can_be_interrupted(folder):
    with endless_fit(folder, subprocess.PIPE, NUMBA_CACHE_DIR=str(folder / "kernels")) as fit:
        assert any(line.startswith(b"Compiling") for line in fit.stderr)
        fit.send_signal(signal.SIGINT)
        assert fit.stderr.read() == b"Interrupted.\n"
