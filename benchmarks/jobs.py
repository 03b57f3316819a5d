"""Times the job engine, with real processes on a throw-away Postgres and the default settings.

It prints the table of docs/deployment.md.

python -m benchmarks.jobs [overhead] [cancel] [takeover] [scaling] [status] [--sqlite]
"""

import argparse
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import numpy as np
from sqlalchemy import insert, select

from ontonet.fitting import fit_table
from ontonet.options import TrainingOptions
from ontonet.tables.reading import read_table
from ontonet_service.database import Database, new_id
from ontonet_service.jobs.records import JobRecord
from tests.app.jobs.caller import ENDLESS, ENDLESS_ROWS, make_csv, until
from tests.app.worker.cluster import Cluster
from tests.postgres import Postgres, find_binaries

STORED_JOBS = 100_000
Rows = Iterator[tuple[str, str]]  # what was measured, and the result


def seconds(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def overhead(cluster: Cluster) -> Rows:
    """From submitting to the last event, against the same fit in this process."""
    cluster.start_server(slots=1)
    api = cluster.api
    until(api.workers)
    for n_rows in (500, 20_000):
        (cluster.folder / "table.csv").write_bytes(make_csv(n_rows))
        table, dataset = read_table(cluster.folder / "table.csv"), api.upload(n_rows)

        def in_python(table=table):
            fit_table(table, "y", TrainingOptions(random_state=0))

        def as_job(dataset=dataset):
            assert api.events(api.submit(dataset, random_state=0))[-1]["state"] == "succeeded"

        in_python()
        fits, jobs = np.array([(seconds(in_python), seconds(as_job)) for _ in range(5)]).T
        yield (
            f"what a job adds to a {median(fits):.2f} s fit in Python, on {n_rows:,} rows",
            f"{median(jobs - fits):.2f} s, at worst {max(jobs - fits):.2f} s",
        )


def cancel(cluster: Cluster) -> Rows:
    """From cancelling the job in the only slot until a waiting job has started in it."""
    cluster.start_server(slots=1)
    api = cluster.api
    dataset = api.upload(ENDLESS_ROWS)
    running, delays = api.submit(dataset, **ENDLESS), []
    for _ in range(5):
        api.growing(running)
        waiting = api.submit(dataset, **ENDLESS)
        began = time.time()
        api.post(f"jobs/{running}/cancel")
        started = until(lambda job=waiting: api.job(job)["started_at"])
        running = waiting
        delays.append(datetime.fromisoformat(started).timestamp() - began)
    yield (
        "from cancelling until the slot has a new job",
        f"{median(delays):.2f} s, at worst {max(delays):.2f} s",
    )


def takeover(cluster: Cluster) -> Rows:
    """From killing a worker until another has begun its job again."""
    cluster.start_server()
    cluster.start_workers(2)
    api = cluster.api
    job = api.growing(api.submit(api.upload(ENDLESS_ROWS), **ENDLESS))
    cluster.pull_plug(cluster.holder(job))
    delay = seconds(lambda: until(lambda: api.runs(job)[0]["attempt"] > 1))
    yield "from killing a worker until its job resumes", f"{delay:.1f} s"


def scaling(cluster: Cluster) -> Rows:
    """The same comparison on one one-slot worker, then on two."""
    cluster.start_server()
    api = cluster.api
    dataset, times = api.upload(10_000), []

    def compare(sizes=(4, 8, 16, 32), folds=5):
        comparison = {"pools": [["tanh"], ["gaussian"], ["bicentral"]], "sizes": sizes, "folds": folds}
        job = api.submit(dataset, kind="compare", comparison=comparison, random_state=0)
        assert api.events(job)[-1]["state"] == "succeeded"

    for _ in range(2):
        cluster.start_workers(1)
        compare(sizes=[2], folds=2)  # or compiling would count against the lone worker
        times.append(seconds(compare))
    yield (
        "a comparison of 60 fits on one one-slot worker, then on two",
        f"{times[0]:.1f} s and {times[1]:.1f} s: {times[0] / times[1]:.2f} times as fast",
    )


def status(cluster: Cluster) -> Rows:
    """Status and listing requests while two slots are busy, with 50 stored jobs and then 100,000."""
    cluster.start_server(slots=2)
    api = cluster.api
    finished = api.success(api.submit(api.upload()))["id"]
    dataset = api.upload(ENDLESS_ROWS)
    for n_stored, n_new in ((50, 50), (STORED_JOBS, STORED_JOBS - 50)):
        _copy_job(cluster.database_url, finished, n_new)
        busy = [api.growing(api.submit(dataset, **ENDLESS)) for _ in range(2)]
        for name, path in {"a job's status": f"jobs/{busy[0]}", "a page of jobs": "jobs"}.items():
            milliseconds = [1000 * seconds(lambda path=path: api.get(path)) for _ in range(300)]
            middle, tail = np.percentile(milliseconds, [50, 99])
            yield (
                f"{name} with every slot busy and {n_stored:,} jobs stored",
                f"{middle:.0f} ms; 99th percentile {tail:.0f} ms",
            )
        for job in busy:
            assert api.post(f"jobs/{job}/cancel")["state"] == "cancelled", "a slot fell idle"


def _copy_job(database_url: str, job_id: str, count: int) -> None:
    database = Database(database_url)
    with database.transaction() as session:
        job = session.execute(select(JobRecord.__table__).filter_by(id=job_id)).mappings().one()
        job = {**job, "report": None, "size_path": None}  # large, and never read by a listing
        session.execute(insert(JobRecord.__table__), [{**job, "id": new_id()} for _ in range(count)])
    database.close()


@contextmanager
def _empty_database(folder: Path, sqlite: bool) -> Iterator[str]:
    if sqlite:
        yield f"sqlite:///{folder}/ontonet.db"
        return
    with Postgres(find_binaries()) as postgres:
        yield postgres.create_database()


def main() -> None:
    timings = {timing.__name__: timing for timing in (overhead, cancel, takeover, scaling, status)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=list(timings))
    parser.add_argument("--sqlite", action="store_true")
    arguments = parser.parse_args()
    print("| measure | result |\n|---|---|")
    for name in arguments.names:
        with (
            TemporaryDirectory() as folder,
            _empty_database(Path(folder), arguments.sqlite) as url,
            Cluster(url, Path(folder)) as cluster,
        ):
            for measure, result in timings[name](cluster):
                print(f"| {measure} | {result} |", flush=True)


if __name__ == "__main__":
    main()
