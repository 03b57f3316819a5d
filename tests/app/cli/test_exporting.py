import pytest

from ontonet import load
from ontonet.export import FORMATS
from tests.app.samples import customers, fitted


@pytest.mark.parametrize("format", [*FORMATS, "json"])
def test_each_format_is_the_librarys(ontonet, folder, format):
    assert ontonet(f"export churn.json --format {format} --out out") == (0, "", "")
    expected = load("churn.json").export(format)
    expected = expected.encode() if isinstance(expected, str) else expected
    assert (folder / "out").read_bytes() in (expected, expected + b"\n" * (format != "onnx"))


def test_printed_python_predicts(ontonet):
    exec(ontonet("export spend.json -f python").out, module := {})
    row = customers()[0]
    assert module["predict"](row) == pytest.approx(fitted("spend").predict([row])[0])


def test_sql_takes_a_dialect_and_columns_to_keep(ontonet):
    expected = load("spend.json").export("sql", "postgres", keep=["account"])
    assert (
        ontonet("export spend.json -f sql --dialect postgres --keep account").out.strip() == expected.strip()
    )


def test_an_unknown_format_gets_the_choices(ontonet):
    assert "python, c, sql" in ontonet("export spend.json -f cobol").error(2)
