import subprocess

import pytest

from tests.app.processes import COMMAND
from tests.app.samples import as_csv, customers, fitted


def test_csv_has_kept_columns_as_written_and_every_digit(ontonet):
    rows, answer = (
        ontonet("predict churn.json customers.csv --keep account").rows(),
        fitted("churn").answer(customers()),
    )
    assert list(rows[0]) == ["account", "prediction", "probability_=yes", "probability_no"]
    assert [row["account"] for row in rows] == [row["account"] for row in customers()]
    assert [row["prediction"] for row in rows] == [{"=yes": "'=yes"}.get(p, p) for p in answer.predictions]
    assert [float(row["probability_no"]) for row in rows] == pytest.approx(
        answer.probabilities[:, 1], rel=1e-12
    )


def test_json_has_intervals_and_warnings(ontonet, folder):
    rows = [{"city": "Atlantis", "income": 50.5, "age": 44}]
    (folder / "new.csv").write_bytes(as_csv(rows, delimiter=";"))
    result = ontonet("predict spend.json new.csv --coverage 0.8 --json --keep city")
    reply, expected = result.json(), fitted("spend").answer(rows, 0.8).to_dict()
    for name in ("predictions", "lower", "upper"):
        assert reply[name] == pytest.approx(expected[name])
    assert reply["kept"] == {"city": ["Atlantis"]}
    assert "'city'" in reply["warnings"][0]
    assert result.err == f"warning: {reply['warnings'][0]}\n"


def test_out_holds_what_would_be_printed(ontonet, folder):
    assert ontonet("predict spend.json customers.csv --out out.csv") == (0, "", "")
    assert (folder / "out.csv").read_text() == ontonet("predict spend.json customers.csv").out


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("churn.json partial.csv", "'income'"),
        ("customers.csv churn.json", "customers.csv: This is not a model file"),
        ("absent.json customers.csv", "absent.json: No such file or directory."),
        ("churn.json customers.csv --keep acount", "Did you mean 'account'?"),
        ("spend.json customers.csv --coverage 90", "coverage"),
    ],
)
def test_a_mistake_is_named_and_the_old_output_stays(ontonet, folder, line, words):
    (folder / "partial.csv").write_text("age,city\n30,Oslo\n")
    (folder / "out.csv").write_text("before")
    assert words in ontonet(f"predict {line} --out out.csv").error()
    assert (folder / "out.csv").read_text() == "before"


def test_a_pipe_is_read_and_one_that_closes_early_ends_the_command_quietly(folder):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([*COMMAND, "predict", "churn.json", "-"], **pipes) as command:
        command.stdin.write(as_csv(customers() * 15))
        command.stdin.close()
        assert command.stdout.readline().startswith(b"prediction,")
        command.stdout.close()
        assert (command.stderr.read(), command.wait()) == (b"", 141)


@pytest.mark.parametrize("target", ["churn", "spend"])
def test_evaluate_gives_the_librarys_scores(ontonet, target):
    scores = fitted(target).evaluate(customers())["metrics"]["model"]
    assert ontonet(f"evaluate {target}.json customers.csv --json").json()["metrics"][
        "model"
    ] == pytest.approx(scores)
    assert ontonet(f"evaluate {target}.json customers.csv").out.splitlines()[0].split() == list(scores)
