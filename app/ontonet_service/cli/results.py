"""The outcome of a fit or a comparison, shown alike whether it ran here or on a server."""

from collections.abc import Mapping
from typing import Any

from ontonet.display.wording import STOPPED, number, score, score_rows
from ontonet_service.cli.terminal import show, show_note, show_table


def show_model(facts: Mapping[str, Any]) -> None:
    """`facts` is a model's summary, or a job that has succeeded."""
    nodes = "1 node" if facts["n_nodes"] == 1 else f"{facts['n_nodes']:,} nodes"
    parameters = "1 parameter" if facts["n_parameters"] == 1 else f"{facts['n_parameters']:,} parameters"
    kind = "classifier" if facts["task"] == "classification" else "regressor"
    show(f"A {kind} of {facts['target']}, with {nodes} and {parameters}.", bold=True)
    show(f"Growth ended because {STOPPED[facts['stop_reason']]}.")
    for metrics in filter(None, (facts["metrics"], facts["metrics"].get("test"))):
        show()
        show_scores(metrics)


def show_scores(metrics: Mapping[str, Any]) -> None:
    rows = score_rows(metrics)
    show_table(rows, numbers=range(1, len(rows[0])))
    show_note(metrics["method"])


def show_leaderboard(board: Mapping[str, Any]) -> None:
    metric = board["metric"]
    rows = [
        [
            "*" if entry["setting"] == board["winner"]["setting"] else "",
            ",".join(entry["pool"] or ["default"]),
            entry["strategy"],
            number(entry["max_nodes"]),
            score(metric, entry["mean"]),
            score(metric, entry["standard_error"]),
            f"{entry['n_nodes']:,.1f}",
            f"{entry['n_parameters']:,.0f}",
            f"{entry['seconds']:,.2f}",
        ]
        for entry in board["entries"]
    ]
    header = ["", "pool", "strategy", "max_nodes", metric, "±", "nodes", "parameters", "seconds"]
    show_table([header, *rows], numbers=range(3, len(header)))
    show_note(f"* The winner: the smallest within one standard error (±) of the best. {board['method']}")
