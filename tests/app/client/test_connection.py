"""The client against a real server with no worker, over a line that fails on demand."""

import pickle

import httpx2
import pytest

from ontonet_service.client import Client, ClientError, JobFailed, Refused, Unreachable, WaitTimeout
from ontonet_service.settings import Settings
from tests.app.processes import served
from tests.app.samples import as_csv, customers


class Line(httpx2.HTTPTransport):
    """Each of `faults` befalls one request."""

    def __init__(self):
        super().__init__()
        self.faults, self.requests = [], []

    def handle_request(self, request):
        self.requests.append(request)
        send = super().handle_request
        return self.faults.pop(0)(send, request) if self.faults else send(request)


def no_connection(send, request):
    raise httpx2.ConnectError("refused")


def reply_lost(send, request):
    send(request).read()
    raise httpx2.ReadError("reset")


def answered(status, **headers):
    def proxy(send, request):
        request.read()
        return httpx2.Response(status, headers=headers, text="<html>")

    return proxy


def cut_within_the_second_event(ending):
    def cut(send, request):
        reply = send(request)
        first, second, _ = reply.read().split(b"\n\n")

        def part():
            yield first + b"\n\n" + second[:-3]
            if ending:
                raise ending

        return httpx2.Response(200, headers={"Content-Type": "text/event-stream"}, content=part())

    return cut


@pytest.fixture(scope="module")
def url(tmp_path_factory):
    with served(Settings(database_url=f"sqlite:///{tmp_path_factory.mktemp('line')}/o.db", slots=0)) as url:
        yield url


@pytest.fixture
def line():
    return Line()


@pytest.fixture
def client(url, line):
    with Client(url, transport=line) as client:
        client.dataset("iris")
        yield client


def count(listing):
    return len(list(listing()))


def test_a_job_whose_reply_is_lost_is_submitted_once(client, line):
    before = count(client.jobs)
    line.faults = [reply_lost, answered(503), no_connection]
    job = client.train("iris", "species")
    assert (line.faults, count(client.jobs), next(client.jobs()).id) == ([], before + 1, job.id)


def test_an_upload_is_sent_again_only_if_it_cannot_have_arrived(client, line, tmp_path):
    (path := tmp_path / "customers.csv").write_bytes(as_csv(customers()))
    before = count(client.datasets)
    line.faults = [no_connection, answered(429)]
    assert client.upload(path).n_rows == 300
    line.faults = [reply_lost]
    with pytest.raises(Unreachable, match="reset"):
        client.upload(path)
    assert count(client.datasets) == before + 2


@pytest.mark.parametrize("ending", [httpx2.ReadError("reset"), None])
def test_a_broken_stream_goes_on_with_each_event_once(client, line, ending):
    job = client.cancel(client.train("iris", "species"))
    line.faults, line.requests = [cut_within_the_second_event(ending), no_connection, answered(502)], []
    assert [event.state for event in client.events(job)] == ["queued", "cancelled"]
    assert [request.headers["Last-Event-ID"] for request in line.requests] == ["0", "1", "1", "1"]


def test_patience_ends_and_a_long_retry_after_is_not_sat_out(url, line):
    with Client(url, patience=0.1, transport=line) as client:
        line.faults = [answered(429, **{"Retry-After": "3600"})]
        with pytest.raises(Refused, match="answered 429 Too Many Requests"):
            client.dataset("iris")
        line.faults = [no_connection] * 100
        with pytest.raises(Unreachable, match=url):
            client.dataset("iris")
    assert 3 <= len(line.requests) < 10


def test_a_wait_ends_at_its_timeout_or_with_the_job(client):
    job = client.train("iris", "species")
    with pytest.raises(WaitTimeout, match="still queued"):
        client.wait(job, timeout=0.05)
    with pytest.raises(ClientError, match="no model yet"):
        client.download(job)
    client.cancel(job)
    with pytest.raises(JobFailed, match="was cancelled") as failure:
        client.wait(job)
    assert pickle.loads(pickle.dumps(failure.value)).job.state == "cancelled"


def test_another_services_page_is_not_taken_for_a_reply(client, line):
    line.faults = [answered(200), answered(200)]
    with pytest.raises(ClientError, match="not one of Ontonet's"):
        client.dataset("iris")
    with pytest.raises(Unreachable, match="text/event-stream"):
        list(client.events("any"))


def test_a_bad_url_or_key_is_refused_and_not_quoted(url):
    with pytest.raises(ClientError, match="must look like http://"):
        Client("localhost:8000")
    with pytest.raises(ClientError, match=r"^The key has characters that no key has\.$"):
        Client(url, "secret\nline")
