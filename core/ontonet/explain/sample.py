"""A network's signals on some rows, and what becomes of its scores when one column changes."""

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from ontonet.arrays import Floats, Integers
from ontonet.network import Network, Node
from ontonet.tables import Encoder, Table

if TYPE_CHECKING:
    from ontonet.model import Model

HEAVY_TERMS = 100_000  # for a row, over all columns; from here numpy could afford too few rows
COMPILED_GAIN = 50  # about how many terms the compiled kernels evaluate in the time of one in numpy


class Wiring:
    """Which inputs, codes and nodes depend on each column."""

    def __init__(self, encoder: Encoder, network: Network) -> None:
        self.inputs: dict[str, list[int]] = {name: [] for name in encoder.kinds}
        self.codes: dict[str, list[int]] = {name: [] for name in encoder.kinds}
        self.nodes: dict[str, list[int]] = {name: [] for name in encoder.kinds}
        self.terms = dict.fromkeys(encoder.kinds, 0)  # of those nodes
        for number, each in enumerate(encoder.inputs):
            self.inputs[each.column].append(number)
        for number, codes in enumerate(encoder.codes):
            self.codes[codes.column].append(number)
        behind = [{each.column} for each in encoder.inputs]
        for number, node in enumerate(network.nodes):
            behind.append(set[str]().union(*(behind[signal] for signal in node.inputs.tolist())))
            for name in behind[-1]:
                self.nodes[name].append(number)
                self.terms[name] += len(node.inputs)


def part_of(network: Network, signals: Integers, numbers: Sequence[int]) -> Network:
    """The nodes with these numbers as a network of their own, with no bias. Its inputs are `signals`."""
    order = np.concatenate([signals, np.add(numbers, network.n_inputs)]).astype(int)
    place = np.zeros(len(network.weights), int)
    place[order] = np.arange(len(order))
    chosen = map(network.nodes.__getitem__, numbers)
    nodes = tuple(Node(node.function, place[node.inputs], node.weights, node.settings) for node in chosen)
    return Network(len(signals), nodes, network.weights[order], np.zeros(network.n_outputs))


class Sample:
    def __init__(self, model: "Model", table: Table) -> None:
        self.encoder, self.network = model.encoder, model.network
        self.values, self.codes, self.warnings = model.encoder.encode(table)
        self.n_rows = table.n_rows
        self.signals = self.network.signals(self.values)  # [inputs + nodes, rows]
        self.scores = self.network.weights.T @ self.signals + self.network.bias[:, None]  # [outputs, rows]
        for table_weights, codes in zip(self.network.tables, self.codes, strict=True):
            self.scores += table_weights[codes].T

    @cached_property
    def wiring(self) -> Wiring:
        return Wiring(self.encoder, self.network)

    def reads(self, column: str) -> bool:
        wiring = self.wiring
        return bool(
            wiring.nodes[column] or wiring.codes[column] or self.network.weights[wiring.inputs[column]].any()
        )

    def cost_of(self, column: str) -> int:
        """For each row in which the column changes, in terms that numpy evaluates."""
        return self._compiled_cost if self._is_heavy(column) else self.wiring.terms[column]

    def scores_with(self, column: str, rows: Integers, donor: "Sample", donor_rows: Integers) -> Floats:
        """[outputs, rows] when these rows take the column's values from the donor's."""
        network, inputs = self.network, self.wiring.inputs[column]
        if self._is_heavy(column):
            values, codes, coded = self.values.take(rows, 1), self.codes[:, rows], self.wiring.codes[column]
            values[inputs], codes[coded] = (
                donor.values[inputs][:, donor_rows],
                donor.codes[coded][:, donor_rows],
            )
            return network.compiled.scores(values, codes)
        nodes = [network.nodes[number] for number in self.wiring.nodes[column]]
        outputs = [network.n_inputs + number for number in self.wiring.nodes[column]]
        # Only the nodes behind which the column lies are run, as a small network of their own.
        others = np.setdiff1d(np.concatenate([inputs, *(node.inputs for node in nodes)]), inputs + outputs)
        part = part_of(network, np.concatenate([others, inputs]), self.wiring.nodes[column])
        values = np.concatenate([self.signals[others][:, rows], donor.values[inputs][:, donor_rows]])
        change = np.subtract(part.signals(values)[len(others) :], self.signals[inputs + outputs][:, rows])
        scores: Floats = self.scores[:, rows] + network.weights[inputs + outputs].T @ change
        for number in self.wiring.codes[column]:
            table = network.tables[number]
            scores += (table[donor.codes[number, donor_rows]] - table[self.codes[number, rows]]).T
        return scores

    def _is_heavy(self, column: str) -> bool:
        """Whether to run the whole network compiled, in place of the column's own nodes in numpy."""
        terms = self.wiring.terms[column]
        return terms > self._compiled_cost and terms * len(self.wiring.terms) > HEAVY_TERMS

    @property
    def _compiled_cost(self) -> int:
        return (self.network.n_terms + self.network.weights.size) // COMPILED_GAIN
