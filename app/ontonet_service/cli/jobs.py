"""A server's jobs: `follow`, `jobs`, `stop` and `cancel`."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from typing import Annotated

import typer

from ontonet.display.wording import score
from ontonet_service.cli.exits import FAILED, UNREACHABLE, Failure
from ontonet_service.cli.files import AsJson
from ontonet_service.cli.progress import Progress, open_progress
from ontonet_service.cli.results import show_leaderboard, show_model
from ontonet_service.cli.saving import ModelOut, Outputs, Report
from ontonet_service.cli.terminal import say, show, show_json, show_table, warn
from ontonet_service.client import Client, ClientError, Job, Refused, Retry, Round, RunEnded, Unreachable
from ontonet_service.client.client import DEFAULT_URL
from ontonet_service.client.replies import State

Url = Annotated[
    str | None,
    typer.Option(
        "--url",
        metavar="URL",
        help="The server. A key is read from ONTONET_API_KEY.",
        show_default=f"ONTONET_URL, or {DEFAULT_URL}",
    ),
]
JobId = Annotated[str, typer.Argument(metavar="JOB", help="The id that submit printed.")]


def follow(
    job_id: JobId, out: ModelOut = None, report: Report = None, url: Url = None, as_json: AsJson = False
) -> None:
    """It fails if the job fails or is cancelled. Ctrl-C stops following, and the job goes on."""
    outputs = Outputs.checked(out, report)
    with connected(url) as client:
        follow_to_end(client, client.job(job_id), outputs, as_json)


def jobs(
    state: Annotated[State | None, typer.Option(help="Only jobs in this state.")] = None,
    dataset_id: Annotated[str | None, typer.Option(metavar="ID", help="Only jobs on this dataset.")] = None,
    limit: Annotated[int, typer.Option(min=1, metavar="N", help="The most jobs to list.")] = 20,
    url: Url = None,
    as_json: AsJson = False,
) -> None:
    with connected(url) as client:
        found = list(islice(client.jobs(state=state, dataset=dataset_id), limit + 1))
    if as_json:
        show_json([job.model_dump(mode="json", exclude_unset=True) for job in found[:limit]])
    else:
        show_table([["job", "submitted", "kind", "state", "target", "result"], *map(_row, found[:limit])])
    if len(found) > limit:
        say("There are more; raise --limit to see them.")


def stop(job_id: JobId, url: Url = None, as_json: AsJson = False) -> None:
    """A comparison ranks the settings that it has finished."""
    with connected(url) as client:
        job = client.stop(job_id)
    _show_state(job, "stopping" if job.finished_at is None else job.state, as_json)


def cancel(job_id: JobId, url: Url = None, as_json: AsJson = False) -> None:
    """A job that has ended already is left as it is."""
    with connected(url) as client:
        job = client.cancel(job_id)
    _show_state(job, job.state, as_json)


@contextmanager
def connected(url: str | None) -> Iterator[Client]:
    try:
        with Client(url) as client:
            yield client
    except ClientError as error:
        hint = " The key is read from ONTONET_API_KEY." * (isinstance(error, Refused) and error.status == 401)
        raise Failure(f"{error}{hint}", UNREACHABLE if isinstance(error, Unreachable) else FAILED) from None


def follow_to_end(client: Client, job: Job, outputs: Outputs, as_json: bool) -> None:
    try:
        with open_progress() as progress:
            progress.run(lambda: _relay(client, job, progress))
    except KeyboardInterrupt:
        say(f"The job goes on. `ontonet follow {job.id}` returns to it, and `ontonet cancel` ends it.")
        raise
    if as_json:
        show_json(client.job(job).model_dump(mode="json"))
    job = client.wait(job)
    if outputs:
        from ontonet.model import Model

        outputs.save(Model.from_json(client.export(job, "json")))
    warn(job.warnings)
    if as_json:
        return
    if job.leaderboard:
        show_leaderboard(job.leaderboard)
        show()
    show_model(dict(job) | {"task": job.spec["task"]})
    if job.model_id:
        show()
        show(f"Model {job.model_id}")


def _relay(client: Client, job: Job, progress: Progress) -> None:
    n_trials = job.n_runs - 1
    progress.stage("Waiting for a worker")
    for event in client.events(job):
        match event:
            case Round():
                progress.round(dict(event))
            case Retry():
                progress.line(f"A fit was cut off, as {event.cause}. It is taken up again.")
            case RunEnded() if event.run < n_trials:
                progress.count(event.n_finished_runs, f"fit {event.n_finished_runs:,} of {n_trials:,}")
                if event.error:
                    progress.line(f"A fit failed: {event.error}")
                if event.n_finished_runs == n_trials:
                    progress.stage("Growing")
            case RunEnded():
                pass
            case _ if event.state == "running":
                progress.stage("Comparing" if n_trials else "Growing", n_trials or None)


def _row(job: Job) -> list[str]:
    result = job.error or ""
    if job.metrics:
        metric, value = next(iter(job.metrics["model"].items()))
        result = f"{metric} {score(metric, value)}, nodes {job.n_nodes:,}"
    elif job.state == "running" and job.n_runs > 1:
        result = f"fit {job.n_finished_runs:,} of {job.n_runs - 1:,}"
    return [job.id, f"{job.created_at.astimezone():%Y-%m-%d %H:%M}", job.kind, job.state, job.target, result]


def _show_state(job: Job, state: str, as_json: bool) -> None:
    if as_json:
        show_json(job.model_dump(mode="json"))
    else:
        show(f"Job {job.id}: {state}")
