"""Train on a server, watch the network grow, predict, and take the model home. Start `ontonet serve` first.

python examples/client.py
"""

from pathlib import Path

from ontonet_service.client import Client, Round

FLAT = {"area": 62, "floor": 3, "km_to_centre": 1.5, "heating": "gas", "lift": "yes"}

with Client() as client:  # at ONTONET_URL, or http://127.0.0.1:8000
    dataset = client.upload(Path(__file__).with_name("flats.csv"))
    job = client.train(dataset, "rent", random_state=0)
    for event in client.events(job):
        if isinstance(event, Round):
            print(f"round {event.round}: {event.n_nodes} nodes, held-out loss {event.held_out_loss:.1f}")
    job = client.wait(job, timeout=600)

    print(f"On the server: {client.predict(job, [FLAT]).predictions[0]:.2f}")
    estimator = client.download(job)

print(f"On this machine: {estimator.predict([FLAT])[0]:.2f}")
print(estimator.describe())
