"""Times the job engine, with real processes on a throw-away Postgres and the default settings.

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


def seconds(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def overhead(cluster: Cluster) -> None:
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
        fits, jobs = np.array([(seconds(in_python), seconds(as_job)) for _ in range(7)]).T
        print(
            f"{n_rows:,} rows: fit {median(fits):.3f} s, job {median(jobs):.3f} s; "
            f"extra {median(jobs - fits):.3f} s, at worst {max(jobs - fits):.3f} s"
        )


def cancel(cluster: Cluster) -> None:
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
    print(f"cancelling frees the slot in {median(delays):.2f} s, at worst {max(delays):.2f} s")


def takeover(cluster: Cluster) -> None:
    """From killing a worker until another has begun its job again."""
    cluster.start_server()
    cluster.start_workers(2)
    api = cluster.api
    job = api.growing(api.submit(api.upload(ENDLESS_ROWS), **ENDLESS))
    cluster.pull_plug(cluster.holder(job))
    delay = seconds(lambda: until(lambda: api.runs(job)[0]["attempt"] > 1))
    print(f"a dead worker's job resumes in {delay:.1f} s")


def scaling(cluster: Cluster) -> None:
    """The same comparison on one one-slot worker, then on two."""
    cluster.start_server()
    api = cluster.api
    dataset, times = api.upload(10_000), []
    comparison = {"pools": [["tanh"], ["gaussian"], ["bicentral"]], "sizes": [4, 8, 16, 32], "folds": 5}

    def compare():
        job = api.submit(dataset, kind="compare", comparison=comparison, random_state=0)
        assert api.events(job)[-1]["state"] == "succeeded"

    for _ in range(2):
        cluster.start_workers(1)
        times.append(seconds(compare))
    print(
        f"60 trials: {times[0]:.1f} s on one worker, {times[1]:.1f} s on two; {times[0] / times[1]:.2f} times"
    )


def status(cluster: Cluster) -> None:
    """Status and listing requests while two slots are busy, with 50 stored jobs and then 100,000."""
    cluster.start_server(slots=2)
    api = cluster.api
    finished = api.success(api.submit(api.upload()))["id"]
    dataset = api.upload(ENDLESS_ROWS)
    for n_stored, n_new in ((50, 50), (STORED_JOBS, STORED_JOBS - 50)):
        _copy_job(cluster.database_url, finished, n_new)
        busy = [api.growing(api.submit(dataset, **ENDLESS)) for _ in range(2)]
        for name, path in {"status": f"jobs/{busy[0]}", "listing": "jobs"}.items():
            milliseconds = [1000 * seconds(lambda path=path: api.get(path)) for _ in range(300)]
            middle, tail = np.percentile(milliseconds, [50, 99])
            print(f"{name} with {n_stored:,} jobs: median {middle:.1f} ms, 99th percentile {tail:.1f} ms")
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
    postgres = Postgres(find_binaries())
    postgres.start()
    try:
        yield postgres.create_database()
    finally:
        postgres.remove()


def main() -> None:
    timings = {timing.__name__: timing for timing in (overhead, cancel, takeover, scaling, status)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=list(timings))
    parser.add_argument("--sqlite", action="store_true")
    arguments = parser.parse_args()
    for name in arguments.names:
        with (
            TemporaryDirectory() as folder,
            _empty_database(Path(folder), arguments.sqlite) as url,
            Cluster(url, Path(folder)) as cluster,
        ):
            timings[name](cluster)


if __name__ == "__main__":
    main()
