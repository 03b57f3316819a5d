"""Everything that the model page shows at first, for the served page and the report alike."""

from typing import Any

from ontonet import explain
from ontonet.explain.insights import known
from ontonet.explain.profiles import Profile, cell_of
from ontonet.export import DIALECTS, FORMATS
from ontonet.model import Model
from ontonet.tables import Source
from ontonet.transfer import find_function

MOST_NODES = 100  # the rest are in the text export
MOST_LEVELS = 200  # offered in a form, which also takes any other


def overview(model: Model) -> dict[str, Any]:
    network, facts = model.network, known(model)
    description = explain.description(model, max_nodes=MOST_NODES)
    functions = [node.function for node in network.nodes[network.n_links :]]
    columns = zip(model.encoder.sources, facts.profiles, facts.measures.column_importances, strict=True)
    return model.summary() | {
        "columns": [_column(*each) for each in columns],
        "description": description | {"nodes": [_wired(model, n) for n in description["nodes"]]},
        "n_described": len(network.nodes),
        "nodes": {f.name: functions.count(f) for f in dict.fromkeys(functions)},
        "families": {node.function.name: node.function.family for node in network.nodes}
        | {name: find_function(name).family for round in model.history for name in round["nodes"]},
        "has_intervals": model.report.intervals is not None,
        "formats": {"json": "json"} | {name: format.extension for name, format in FORMATS.items()},
        "dialects": DIALECTS,
    }


def _column(source: Source, profile: Profile, importance: float) -> dict[str, Any]:
    column = {"name": source.name, "kind": source.kind, "typical": profile.typical(source)}
    if source.kind == "categorical":
        return column | {"importance": importance, "levels": source.levels[:MOST_LEVELS]}
    return column | {
        "importance": importance,
        "range": [cell_of(source, x) for x in (source.low, source.high)],
    }


def _wired(model: Model, described: dict[str, Any]) -> dict[str, Any]:
    """With the numbers of the earlier nodes that it reads."""
    network = model.network
    signals = network.nodes[described["node"] - 1].inputs
    return described | {
        "reads": sorted(set((signals[signals >= network.n_inputs] - network.n_inputs + 1).tolist()))
    }
