"""Why a row gets its prediction: its difference from a reference row, shared out by node and by column."""

from collections.abc import Callable, Mapping
from math import comb
from typing import TYPE_CHECKING, Any, NamedTuple, Self

import numpy as np

from ontonet.arrays import Flags, Floats, Integers
from ontonet.errors import InputError
from ontonet.explain.insights import known
from ontonet.explain.profiles import typical_row
from ontonet.explain.sample import Sample, part_of
from ontonet.explain.summary import nodes_of
from ontonet.explain.wording import per_output, units_of
from ontonet.network import Network
from ontonet.network.network import COMPILED_TERMS
from ontonet.tables import Table
from ontonet.tables.table import listed
from ontonet.training.threads import threads

if TYPE_CHECKING:
    from ontonet.model import Model

EXACT_COLUMNS = 12  # every coalition of so many is evaluated; beyond that, as many are sampled
BLOCK = 512  # coalitions evaluated at once, which bounds the memory


@threads(1)
def contributions(model: "Model", data: Any, *, reference: Mapping[str, Any] | None = None) -> dict[str, Any]:
    """For each row, effects by node and by column. Either kind, added to `base`, gives the row's `score`.

    A column's effect is its Shapley value, where an absent column takes the reference's value (baseline
    Shapley). The reference is the typical row, with medians and commonest levels, but for what is given.
    """
    encoder, table, facts = model.encoder, model.table(data), known(model)
    if unknown := [name for name in reference or () if name not in encoder.kinds]:
        raise InputError(f"The reference names {listed(unknown)}, which the model does not read.")
    reference = typical_row(encoder.sources, facts.profiles) | dict(reference or {})
    reference_table = Table.from_rows([reference])
    base, sample = Sample(model, reference_table), Sample(model, table)
    texts = [node["text"] for node in nodes_of(model, facts)]
    cells = {name: _cells(table, name) for name in encoder.kinds}
    rows, hidden = [], _Hidden.of(sample)
    for row, prediction in enumerate(model.answer(table).predictions.tolist()):
        direct, by_node = _own_effects(sample, row, base)
        through_nodes, exact = _shapley_values(sample, row, base, hidden)
        nodes = [
            {"node": number + 1, "text": text, "effect": effect}
            for number, (text, effect) in enumerate(zip(texts, per_output(by_node).tolist(), strict=True))
        ]
        nodes.append(
            {"node": None, "text": "the linear path", "effect": per_output(direct.sum(axis=0)).tolist()}
        )
        columns = [
            {"column": name, "value": cells[name][row], "effect": effect}
            for name, effect in zip(encoder.kinds, per_output(direct + through_nodes).tolist(), strict=True)
        ]
        score = per_output(sample.scores[:, row]).tolist()
        rows.append(
            {"prediction": prediction, "score": score, "exact": exact}
            | {"nodes": _largest_first(nodes), "columns": _largest_first(columns)}
        )
    return {
        "method": "Shapley values against the reference row",
        **units_of(model),
        "reference": {name: _cells(reference_table, name)[0] for name in encoder.kinds},
        "base": per_output(base.scores[:, 0]).tolist(),
        "warnings": sample.warnings,
        "rows": rows,
    }


class _Hidden(NamedTuple):
    """The nodes' weighted sum, as a network of just the inputs that they read."""

    inputs: Integers
    network: Network

    @classmethod
    def of(cls, sample: Sample) -> Self:
        whole = sample.network
        read = np.concatenate([np.empty(0, int), *(node.inputs for node in whole.nodes)])
        inputs = np.unique(read[read < whole.n_inputs])
        part = part_of(whole, inputs, range(len(whole.nodes)))
        part.weights[: len(inputs)] = 0
        n_coalitions = 2 ** min(len(inputs), EXACT_COLUMNS)
        return cls(
            inputs, part.compiled if sample.n_rows * n_coalitions * len(read) > COMPILED_TERMS else part
        )


def _own_effects(sample: Sample, row: int, base: Sample) -> tuple[Floats, Floats]:
    """[columns, outputs] by the linear path and the level tables, and [nodes, outputs]."""
    network, wiring = sample.network, sample.wiring
    effects = network.weights * (sample.signals[:, row, None] - base.signals) + 0.0  # never -0.0
    direct = np.zeros((len(wiring.inputs), network.n_outputs))
    for total, name in zip(direct, wiring.inputs, strict=True):
        total += effects[wiring.inputs[name]].sum(axis=0)
        for number in wiring.codes[name]:
            total += (
                network.tables[number][sample.codes[number, row]]
                - network.tables[number][base.codes[number, 0]]
            )
    return direct, effects[network.n_inputs :]


def _shapley_values(sample: Sample, row: int, base: Sample, hidden: _Hidden) -> tuple[Floats, bool]:
    """[columns, outputs] of the nodes' weighted sum, and whether they are exact."""
    network, wiring = sample.network, sample.wiring
    values = np.zeros((len(wiring.inputs), network.n_outputs))
    players = {
        position: inputs
        for position, (name, inputs) in enumerate(wiring.inputs.items())
        if wiring.nodes[name] and (sample.values[inputs, row] != base.values[inputs, 0]).any()
    }
    player_of = np.zeros(network.n_inputs, int)  # any will do for an input that makes no difference
    for player, inputs in enumerate(players.values()):
        player_of[inputs] = player

    owners, own, usual = (
        player_of[hidden.inputs],
        sample.values[hidden.inputs, row, None],
        base.values[hidden.inputs],
    )

    def worth(coalitions: Flags) -> Floats:
        """[coalitions, outputs] from [coalitions, players]."""
        blocks = (coalitions[start : start + BLOCK].T[owners] for start in range(0, len(coalitions), BLOCK))
        return np.hstack([hidden.network.scores(np.where(block, own, usual)) for block in blocks]).T

    exact = len(players) <= EXACT_COLUMNS
    if players:
        values[list(players)] = (_from_every_coalition if exact else _from_some_orders)(len(players), worth)
    return values, exact


def _from_every_coalition(n: int, worth: Callable[[Flags], Floats]) -> Any:
    coalitions = (np.arange(2**n)[:, None] >> np.arange(n) & 1).astype(bool)
    weights, sizes = (
        np.array([1 / (n * comb(n - 1, size)) for size in range(n)] + [0.0]),
        coalitions.sum(axis=1),
    )
    return np.where(coalitions.T, weights[sizes - 1], -weights[sizes]) @ worth(coalitions)


def _from_some_orders(n: int, worth: Callable[[Flags], Floats]) -> Any:
    """Each order comes with its reverse, which makes the values exact where columns interact in pairs."""
    random = np.random.default_rng(0)
    ranks = np.array([random.permutation(n) for _ in range(max(2**EXACT_COLUMNS // (2 * n), 1))])
    ranks = np.concatenate([ranks, n - 1 - ranks])  # [orders, players] when each player joins
    coalitions = ranks[:, None, :] < np.arange(n + 1)[:, None]
    gains = np.diff(worth(coalitions.reshape(-1, n)).reshape(len(ranks), n + 1, -1), axis=1)
    return np.take_along_axis(gains, ranks[..., None], axis=1).mean(axis=0)


def _cells(table: Table, name: str) -> list[Any]:
    """JSON has no infinity."""
    return [str(cell) if cell in (np.inf, -np.inf) else cell for cell in table[name].to_list()]


def _largest_first(items: list[dict[str, Any]]) -> list[dict[str, Any]]:
    return sorted(items, key=lambda item: -max(map(abs, item["effect"])))
