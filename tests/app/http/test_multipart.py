import tempfile

import httpx2

from ontonet_service.http import multipart
from tests.app.jobs.caller import until
from tests.app.processes import served
from tests.app.samples import as_csv, customers, refusal, sqlite_only

pytestmark = sqlite_only

DATASETS = "/api/v1/datasets"


def form(files):
    request = httpx2.Request("POST", "/", files=files)
    return request.read(), {"Content-Type": request.headers["Content-Type"]}


def test_a_file_that_trickles_in_arrives_whole_and_leaves_nothing_behind(settings, monkeypatch, tmp_path):
    (spool := tmp_path / "spool").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(spool))
    monkeypatch.setattr(multipart, "WRITE_BYTES", 1)
    body, headers = form({"file": ("../Zürich 東京; 1.csv", as_csv(customers(10)))})
    pieces = (body[start : start + 7] for start in range(0, len(body), 7))
    with served(settings) as url:
        dataset = httpx2.post(
            url + DATASETS, content=pieces, headers=headers, trust_env=False, timeout=60
        ).json()
    assert (dataset["name"], dataset["n_rows"]) == ("../Zürich 東京; 1.csv", 10)
    assert dataset["preview"] == customers(10)
    until(lambda: not list(spool.iterdir()), timeout=60)


def test_a_form_that_is_not_one_whole_file_is_refused(client):
    file = ("a.csv", as_csv(customers()))
    whole, headers = form({"file": file})
    for cause, (body, sent) in {
        "ends before": (whole[:-500], headers),
        "not valid multipart": (whole.replace(b"Content-Type:", b"Content Type"), headers),
        "one file": form([("file", file), ("file", file)]),
        "curl -F file=@": form({"file": (None, "a.csv")}),
        "'table'": form({"table": file}),
    }.items():
        assert cause in refusal(client.post(DATASETS, content=body, headers=sent), 422)
    assert client.get(DATASETS).json()["items"] == []
