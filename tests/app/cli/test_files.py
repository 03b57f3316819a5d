import os
import stat

import pytest

from ontonet_service.cli.files import write


@pytest.mark.parametrize("fault", [KeyboardInterrupt(), OSError(28, "No space left on device")])
def test_a_write_that_breaks_off_leaves_the_old_file_and_nothing_else(tmp_path, fault):
    def chunks():
        yield "half of"
        raise fault

    (path := tmp_path / "out.csv").write_text("before")
    with pytest.raises(BaseException, match=r"^$|Cannot write .*out.csv: No space"):
        write(path, chunks())
    assert (list(tmp_path.iterdir()), path.read_text()) == ([path], "before")


def test_a_file_that_is_replaced_keeps_its_permissions_and_its_links(tmp_path):
    (private := tmp_path / "private").touch(0o600)
    (link := tmp_path / "link").symlink_to(private)
    write(link, "new")
    assert (link.is_symlink(), private.read_text(), stat.S_IMODE(private.stat().st_mode)) == (
        True,
        "new",
        0o600,
    )


def test_a_named_pipe_is_written_into(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    with open(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK)) as reader:
        write(pipe, "through")
        assert reader.read() == "through"


@pytest.mark.parametrize(
    "line",
    [
        "train customers.csv -t churn -o ./customers.csv",
        "train customers.csv -t churn -o new --report new",
        "predict churn.json customers.csv -o customers.csv",
        "export churn.json -f c -o churn.json",
    ],
)
def test_no_output_destroys_an_input_or_another_output(ontonet, folder, line):
    before = {path: path.read_bytes() for path in folder.iterdir()}
    assert "already uses" in ontonet(line).error(2)
    assert {path: path.read_bytes() for path in folder.iterdir()} == before


@pytest.mark.parametrize(
    ("out", "cause"), [("absent/m.json", "No such file or directory"), (".", "Is a directory")]
)
def test_an_output_that_cannot_be_written_is_refused_before_training(ontonet, out, cause):
    assert ontonet(f"train customers.csv -t churn -o {out}") == (
        1,
        "",
        f"error: Cannot write {out}: {cause}.\n",
    )
