"""`serve --demo`: trains one real example through the service's own HTTP API, and prints how it goes."""

import json
from typing import Any

import httpx2
from pydantic import SecretStr

from ontonet.tables import csv_chunks
from ontonet_service.datasets.examples import EXAMPLES, example_table

EXAMPLE = EXAMPLES["digits"]
SCORED = {"model": "the network", "linear_baseline": "a linear model", "constant_baseline": "a constant"}


def run_demo(url: str, key: SecretStr | None) -> None:
    headers = {"Authorization": f"Bearer {key.get_secret_value()}"} if key else {}
    hooks = {"response": [httpx2.Response.raise_for_status]}
    with httpx2.Client(
        base_url=f"{url}/api/v1", headers=headers, timeout=None, trust_env=False, event_hooks=hooks
    ) as api:
        try:
            if not any(api.get(f"/{listing}").json()["items"] for listing in ("datasets", "jobs", "models")):
                _train(api, url)
        except httpx2.HTTPError as error:
            _say(f"The demo stopped: {str(error).splitlines()[0]}")


def _train(api: httpx2.Client, url: str) -> None:
    _say(f"Demo: {EXAMPLE.title} (data: {EXAMPLE.credit})")
    table = "".join(csv_chunks(example_table(EXAMPLE.id))).encode()
    dataset = api.post("/datasets", files={"file": (f"{EXAMPLE.id}.csv", table)}).json()
    job = api.post("/jobs", json={"dataset_id": dataset["id"], "target": EXAMPLE.target}).json()
    _say(f"Training on {dataset['n_rows']:,} rows. The first fit after installing also compiles the kernels.")
    with api.sse(f"/jobs/{job['id']}/events") as events:
        for event in events:
            if event.event == "round":
                _say(_round_line(json.loads(event.data)))
    job = api.get(f"/jobs/{job['id']}").json()
    if job["state"] != "succeeded":
        _say(f"The demo's job {job['state']}: {job['error']}")
        return
    _say(
        f"Grown: {job['n_nodes']} nodes, {job['n_parameters']:,} numbers. Scores: {job['metrics']['method']}"
    )
    for name, words in SCORED.items():
        _say(f"  accuracy of {words:<14} {job['metrics'][name]['accuracy']:6.1%}")
    _say(f"The model: {url}/api/v1/models/{job['model_id']}\nStill serving at {url}. Ctrl-C stops it.")


def _round_line(round: dict[str, Any]) -> str:
    won = ", ".join(f"+{each['won']} {each['function']}" for each in round["contenders"] if each["won"])
    size = f"round {round['round']:>2} {round['n_nodes']:>4} nodes"
    return f"  {size}  held-out loss {round['held_out_loss']:.4f}  {won}"


def _say(line: str) -> None:
    print(line.rstrip(), flush=True)
