"""`serve --demo`: trains one real example through the service's own HTTP API, and prints how it goes."""

from itertools import chain

from pydantic import SecretStr

from ontonet.display.wording import SCORED, round_line
from ontonet_service.client import Client, ClientError, Round
from ontonet_service.datasets.examples import EXAMPLES, example_table

EXAMPLE = EXAMPLES["digits"]


def run_demo(url: str, key: SecretStr | None) -> None:
    try:
        with Client(url, key.get_secret_value() if key else None, trust_env=False) as client:
            if not any(chain(client.datasets(), client.jobs(), client.models())):
                _train(client)
    except ClientError as error:
        _say(f"The demo stopped: {error}")


def _train(client: Client) -> None:
    _say(f"Demo: {EXAMPLE.title} (data: {EXAMPLE.credit})")
    dataset = client.upload(example_table(EXAMPLE.id), name=EXAMPLE.id)
    job = client.train(dataset, EXAMPLE.target)
    _say(f"Training on {dataset.n_rows:,} rows. The first fit after installing also compiles the kernels.")
    for event in client.events(job):
        if isinstance(event, Round):
            _say(f"  {round_line(dict(event))}")
    model = client.model(client.wait(job))
    _say(f"Grown: {model.n_nodes} nodes, {model.n_parameters:,} numbers. Scores: {model.metrics['method']}")
    for name, words in SCORED.items():
        _say(f"  accuracy of the {words:<17} {model.metrics[name]['accuracy']:6.1%}")
    _say(f"The model: {client.url}/api/v1/models/{model.id}")
    _say(f"Still serving at {client.url}. Ctrl-C stops it.")


def _say(line: str) -> None:
    print(line, flush=True)
