"""Growth and scores in words. It imports nothing heavy, so that a client of the service can use it."""

from collections.abc import Mapping
from typing import Any

STOPPED = {
    "no_gain": "more nodes gained nothing",
    "node_limit": "it reached the node limit",
    "parameter_limit": "it reached the parameter limit",
    "time_limit": "it reached the time limit",
    "stopped": "it was told to stop",
    "complete": "the network was complete",
}
SCORED = {"model": "network", "linear_baseline": "linear baseline", "constant_baseline": "constant baseline"}
SHARES = ("accuracy", "balanced_accuracy")
UP_TO_ONE = ("f1", "roc_auc", "r2")
WINNERS_SHOWN = 2  # so that a round fits a line of a terminal


def number(value: float | None) -> str:
    """Four significant digits, but every digit before the point of an everyday number."""
    if value is None:
        return "-"
    return f"{value:,.0f}" if 1e3 <= abs(value) < 1e12 else f"{value:.4g}"


def score(metric: str, value: float | None) -> str:
    if value is None or abs(value) >= 1e3:
        return number(value)
    return f"{value:.2%}" if metric in SHARES else f"{value:z.4f}" if metric in UP_TO_ONE else f"{value:#.4g}"


def score_rows(metrics: Mapping[str, Any]) -> list[list[str]]:
    """A header, then the network's scores and its baselines'."""
    names = list(metrics["model"])
    rows = [
        [title, *(score(name, metrics[who].get(name)) for name in names)]
        for who, title in SCORED.items()
        if who in metrics
    ]
    return [["", *names], *rows]


def round_line(round: Mapping[str, Any]) -> str:
    held_out = round["held_out_loss"]
    loss = f"training loss {round['train_loss']:#.4g}"
    if held_out is not None:
        loss = f"held-out loss {held_out:#.4g}"
    winners = sorted((each for each in round["contenders"] if each["won"]), key=lambda each: -each["won"])
    won = ", ".join(f"+{each['won']} {each['function']}" for each in winners[:WINNERS_SHOWN])
    if n_others := sum(each["won"] for each in winners[WINNERS_SHOWN:]):
        won += f", +{n_others} more"
    nodes = "node" if round["n_nodes"] == 1 else "nodes"
    return f"round {round['round']:>2} {round['n_nodes']:>4} {nodes:<5}  {loss:<22} {won}".rstrip()
