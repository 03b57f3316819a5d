"""Real `ontonet serve` and `ontonet worker` processes on loopback, which a test may kill or freeze."""

import os
import subprocess
import sys
from contextlib import suppress

import httpx2
import psutil

from tests.app.jobs.caller import Caller, until
from tests.postgres import free_port


def fit_processes(pid):
    """A worker's fit processes: the children of its fork server. A test run has others, such as a browser."""
    for child in psutil.Process(pid).children():
        with suppress(psutil.NoSuchProcess):
            if "multiprocessing.forkserver" in " ".join(child.cmdline()):
                return child.children()
    return []


class Cluster:
    def __init__(self, database_url, folder, **settings):
        self.port = free_port()
        self.api = Caller(
            httpx2.Client(base_url=f"http://127.0.0.1:{self.port}", timeout=60, trust_env=False)
        )
        self.log = folder / "cluster.log"
        self.database_url, self.folder = database_url, folder
        self._processes = []
        settings = {"database_url": database_url, "port": self.port, **settings}
        self._environment = os.environ | {f"ONTONET_{name.upper()}": str(v) for name, v in settings.items()}

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.api.client.close()
        for process in self._processes:
            if process.poll() is None:
                self.pull_plug(process)

    def start(self, *arguments, **environment):
        with self.log.open("a") as log:
            process = subprocess.Popen(
                [sys.executable, "-m", "ontonet_service", *map(str, arguments)],
                env=self._environment | environment,
                cwd=self.folder,
                stdout=log,
                stderr=log,
            )
        self._processes.append(process)
        return process

    def start_server(self, slots=0):
        return self.serving(self.start("serve", "--slots", slots))

    def start_workers(self, count, slots=1):
        return [
            self.working(worker) for worker in [self.start("worker", "--slots", slots) for _ in range(count)]
        ]

    def serving(self, server):
        def is_healthy():
            assert server.poll() is None, self.log.read_text()
            with suppress(httpx2.TransportError):
                return self.api.client.get("/healthz").is_success

        until(is_healthy)
        return server

    def working(self, worker):
        def is_listed():
            assert worker.poll() is None, self.log.read_text()
            return worker.pid in [listed["pid"] for listed in self.api.workers()]

        until(is_listed)
        return worker

    def holder(self, job_id):
        """The process that is running the job, once there is one."""
        (pid,) = until(
            lambda: [worker["pid"] for worker in self.api.workers() if job_id in worker["job_ids"]]
        )
        return next(process for process in self._processes if process.pid == pid)

    @staticmethod
    def pull_plug(process):
        """Kill the process with all of its children."""
        parent = psutil.Process(process.pid)
        for member in [parent, *parent.children(recursive=True)]:
            with suppress(psutil.NoSuchProcess):
                member.kill()
        process.wait()
