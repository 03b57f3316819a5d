"""A caller of the jobs API, over a test client or a real connection, and the data that it brings."""

import json
import time
from contextlib import contextmanager

import numpy as np
from fastapi.testclient import TestClient

from ontonet_service.application import create_app
from ontonet_service.settings import Settings

RIPPLE = {"target": "ripple", "include": ["a", "b", "c"]}
# Long however quick the engine: it is told to fit, exactly, a surface that takes thousands of nodes.
ENDLESS = {**RIPPLE, "validation": "none", "effort": "fast", "max_nodes": 20_000}
ENDLESS_ROWS = 20_000
FINISHED = ("succeeded", "failed", "cancelled")


def make_csv(n_rows=300, seed=0):
    """Three inputs; the targets `y`, `label` and `ripple` depend on them."""
    a, b, c, error = np.random.default_rng(seed).normal(size=(4, n_rows)).round(4)
    y = (np.sin(2 * a) + b * c + 0.1 * error).round(4)
    label = np.where(a * b > 0, "same", "mixed")
    ripple = (np.sin(4 * a * b) + np.sin(4 * b * c) + np.sin(4 * a * c)).round(4)
    rows = (",".join(map(str, row)) for row in zip(a, b, c, y, label, ripple, strict=True))
    return "\n".join(["a,b,c,y,label,ripple", *rows]).encode()


def until(condition, timeout=300):
    """The condition's first true value. The wait may include compiling the kernels on a busy machine."""
    began = time.monotonic()
    while not (value := condition()):
        waited = time.monotonic() - began
        assert waited < timeout, f"still waiting after {timeout} s"
        time.sleep(min(0.02 + waited / 20, 1))  # asking less and less often leaves the processor to the work
    return value


def parse_events(lines):
    fields = {}
    for line in lines:
        if line:
            name, _, value = line.partition(": ")
            fields[name] = value
        elif "data" in fields:
            yield {"id": int(fields["id"]), "type": fields["event"], **json.loads(fields["data"])}
            fields = {}


@contextmanager
def service(database_url, **settings):
    """A caller of a service in this process, which has one slot unless told otherwise."""
    app = create_app(Settings(database_url=database_url, **{"slots": 1, "drain_seconds": 0, **settings}))
    with TestClient(app, base_url="http://127.0.0.1") as client:
        yield Caller(client)


class Caller:
    def __init__(self, client):
        self.client = client

    def send(self, method, path, **arguments):
        return self.client.request(method, f"/api/v1/{path}", **arguments)

    def get(self, path, **parameters):
        return self._checked(self.send("GET", path, params=parameters))

    def post(self, path, **arguments):
        return self._checked(self.send("POST", path, **arguments))

    def upload(self, n_rows=300, seed=0):
        return self.post("datasets", files={"file": ("table.csv", make_csv(n_rows, seed))})["id"]

    def submit(self, dataset_id, target="y", key=None, **options):
        spec = {"dataset_id": dataset_id, "target": target, **options}
        return self.post("jobs", json=spec, headers={"Idempotency-Key": key} if key else {})["id"]

    def job(self, job_id):
        return self.get(f"jobs/{job_id}")

    def runs(self, job_id):
        return self.get(f"jobs/{job_id}/runs")["items"]

    def workers(self):
        return self.get("workers")["items"]

    def outcome(self, job_id):
        until(lambda: self.job(job_id)["state"] in FINISHED)
        return self.job(job_id)

    def success(self, job_id):
        job = self.outcome(job_id)
        assert job["state"] == "succeeded", job["error"]
        return job

    def growing(self, job_id, n_rounds=2):
        """Wait until the job's fit is under way."""
        until(lambda: len(self.runs(job_id)[-1]["history"]) >= n_rounds)
        return job_id

    def events(self, job_id, after=None):
        headers = {} if after is None else {"Last-Event-ID": str(after)}
        reply = self.send("GET", f"jobs/{job_id}/events", headers=headers)
        return list(parse_events(reply.raise_for_status().text.splitlines()))

    def network(self, job):
        return self.get(f"models/{job['model_id']}/export", format="json")["network"]

    @staticmethod
    def _checked(reply):
        assert reply.is_success, reply.text
        return reply.json()
