"""The fault drill: jobs stream in while fits, workers, the server and Postgres are killed at random.

Afterwards every job must have succeeded once, with the network that its seed gives in Python.
"""

import random
import signal
import time
from collections import Counter
from contextlib import suppress

import psutil
import pytest

from ontonet.fitting import fit_table
from ontonet.options import TrainingOptions
from ontonet.tables.reading import read_table
from tests.app.jobs.caller import make_csv, until
from tests.app.worker.cluster import Cluster, fit_processes

pytestmark = pytest.mark.drill

N_ROWS = 500
QUICK = {"effort": "fast"}
# Long enough to be hit, and each resumes in its own way.
LONGER = [
    {"effort": "best"},
    {"strategy": "cascade"},
    {"strategy": "ontogenic"},
    {"validation": "none", "max_nodes": 6},
]
# Short times, so that the drill need not wait and even small fits save checkpoints.
SETTINGS = {"worker_timeout": 3, "turn_seconds": 0.5}


class Drill:
    def __init__(self, cluster, n_workers, server_slots, postgres=None):
        self.cluster, self.api, self.postgres = cluster, cluster.api, postgres
        self.random = random.Random(0)
        self.server_slots = server_slots
        self.server = cluster.start_server(server_slots)
        self.workers = cluster.start_workers(n_workers)
        self.dataset = self.api.upload(N_ROWS)
        self.specs = {}

    def run(self, n_jobs, faults):
        self.random.shuffle(faults)
        for position, fault in enumerate(faults, 1):
            until(self.is_keeping_up)
            while len(self.specs) < n_jobs * position / len(faults) - 1:
                self.submit(QUICK)
            job = self.submit(self.random.choice(LONGER))
            # Strike while work is in flight: at a random moment of the last job's fit.
            until(lambda job=job: self.api.job(job)["state"] != "queued")
            time.sleep(self.random.uniform(0, 0.2))
            fault(self)

    def is_keeping_up(self):
        """Or on a slow machine, ever more jobs would take turns, and changing over would take all day."""
        return self.api.workers() and len(self.api.get("jobs", state="running")["items"]) <= 3

    def submit(self, options):
        seed = len(self.specs)
        job = self.api.submit(self.dataset, key=f"job-{seed}", random_state=seed, **options)
        self.specs[job] = {"random_state": seed, **options}
        return job

    def victim(self):
        """A busy worker, if there is one."""
        busy = {listed["pid"] for listed in self.api.workers() if listed["job_ids"]}
        return self.random.choice([worker for worker in self.workers if worker.pid in busy] or self.workers)

    def kill_fit(self):
        fit = until(lambda: fit_processes(self.victim().pid))[0]
        with suppress(psutil.NoSuchProcess):
            fit.kill()

    def kill_worker(self):
        victim = self.victim()
        self.cluster.pull_plug(victim)
        self.workers[self.workers.index(victim)] = self.cluster.start("worker", "--slots", 1)

    def kill_server(self):
        self.cluster.pull_plug(self.server)
        self.server = self.cluster.start_server(self.server_slots)
        job, spec = next(reversed(self.specs.items()))  # as a caller who missed the reply would
        assert self.api.submit(self.dataset, key=f"job-{spec['random_state']}", **spec) == job

    def freeze_worker(self):
        victim = self.victim()
        victim.send_signal(signal.SIGSTOP)
        time.sleep(2 * SETTINGS["worker_timeout"])
        victim.send_signal(signal.SIGCONT)

    def crash_postgres(self):
        with self.postgres.down():
            time.sleep(1)

    def check(self, folder):
        jobs = [self.api.success(job) for job in self.specs]
        assert len(self.api.get("jobs", limit=1000)["items"]) == len(jobs)
        models = self.api.get("models", limit=1000)["items"]
        assert sorted(model["id"] for model in models) == sorted(job["model_id"] for job in jobs)

        (folder / "table.csv").write_bytes(make_csv(N_ROWS))
        table, retries = read_table(folder / "table.csv"), Counter()
        for job in jobs:
            undisturbed = fit_table(table, "y", TrainingOptions(**self.specs[job["id"]]))
            assert self.api.network(job) == undisturbed.network.to_dict()
            events = self.api.events(job["id"])
            states = [event["state"] for event in events if event["type"] == "state"]
            assert states == ["queued", "running", "succeeded"]
            rounds = [event["round"] for event in events if event["type"] == "round"]
            assert rounds == [round["round"] for round in undisturbed.history_]
            retries.update(event["from_checkpoint"] for event in events if event["type"] == "retry")
        print(f"{len(jobs)} jobs, {retries.total()} retries, {retries[True]} of them from a checkpoint")
        assert retries[True] > 0, "no fault hit a fit in progress, so the drill showed nothing"


def test_no_job_is_lost_stuck_or_duplicated_on_postgres(postgres, tmp_path):
    kills = [Drill.kill_fit] * 22 + [Drill.kill_worker] * 6 + [Drill.kill_server] * 2
    with Cluster(postgres.create_database(), tmp_path, **SETTINGS) as cluster:
        drill = Drill(cluster, n_workers=3, server_slots=0, postgres=postgres)
        drill.run(200, [*kills, Drill.freeze_worker, Drill.freeze_worker, Drill.crash_postgres])
        drill.check(tmp_path)


def test_no_job_is_lost_stuck_or_duplicated_on_sqlite(tmp_path):
    with Cluster(f"sqlite:///{tmp_path}/ontonet.db", tmp_path, **SETTINGS) as cluster:
        drill = Drill(cluster, n_workers=1, server_slots=1)
        drill.run(40, [Drill.kill_fit] * 6 + [Drill.kill_worker, Drill.kill_server])
        drill.check(tmp_path)
