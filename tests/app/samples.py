"""A small table with awkward text, models fitted to it, and short ways to send them."""

import csv
import io
from functools import cache

import numpy as np
import pytest

from ontonet.fitting import fit_table
from ontonet.options import TrainingOptions
from ontonet.tables import Table

# For behaviour that no database takes part in.
sqlite_only = pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)

CITIES = ["Oslo", "Zürich", "=1+1", 'O"Hara, CA']


def customers(n_rows=300, seed=0):
    random = np.random.default_rng(seed)
    rows = []
    for number in range(n_rows):
        age, income, city = random.uniform(20, 80), random.normal(50, 10), random.integers(len(CITIES))
        appetite = 3 * np.exp(-(((age - 50) / 12) ** 2)) + (city == 2) + random.normal(0, 0.3)
        rows.append(
            {
                "account": f"{number:05}",
                "age": round(age, 1),
                "income": None if number % 17 == 3 else round(income, 2),
                "city": CITIES[city],
                "churn": "=yes" if appetite > 1.5 else "no",
                "spend": round(float(10 * appetite), 3),
            }
        )
    return rows


def as_csv(rows, **dialect):
    text = io.StringIO()
    writer = csv.DictWriter(text, rows[0], **dialect)
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue().encode()


@cache
def fitted(target):
    options = TrainingOptions(include=["age", "income", "city"], max_nodes=3, effort="fast", random_state=0)
    return fit_table(Table.from_rows(customers()), target, options)


def send_file(client, path, content, **arguments):
    return client.post(path, files={"file": ("customers.csv", content)}, **arguments)


def stored_dataset(client, rows=None):
    reply = send_file(client, "/api/v1/datasets", as_csv(rows or customers()))
    return reply.raise_for_status().json()["id"]


def stored_model(client, target="churn"):
    return send_file(client, "/api/v1/models", fitted(target).to_json()).raise_for_status().json()["id"]


def refusal(reply, status):
    """The message of a problem reply with this status."""
    assert (reply.status_code, reply.headers["content-type"]) == (status, "application/problem+json"), (
        reply.text
    )
    assert reply.json()["status"] == status
    return reply.json()["detail"]
