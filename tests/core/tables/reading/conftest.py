import pytest

from ontonet.tables.reading import ReadOptions, delimited, read_table


@pytest.fixture
def read_file(tmp_path):
    """Save text or bytes under a name that says nothing, and read them."""

    def read(content, limits=None, expected=None, **options):
        path = tmp_path / "upload"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_table(path, ReadOptions(**options), limits, expected=expected)

    return read


@pytest.fixture(params=["row by row", "in bulk"])
def read(request, read_file, monkeypatch):
    """Both ways of reading delimited text must give the same table."""
    if request.param == "in bulk":
        monkeypatch.setattr(delimited, "BULK_BYTES", 0)
    return read_file
