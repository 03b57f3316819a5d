"""Machines of any size on one problem. Nodes never see the target, so the folds share one Gram matrix."""

from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from ontonet.arrays import Floats, Integers
from ontonet.compiled.nodes import unpack
from ontonet.network import Network, Node
from ontonet.options import TrainingOptions
from ontonet.training.budget import Budget
from ontonet.training.elm.layer import Layer
from ontonet.training.elm.least_squares import Columns, Design, Solution, System, TooCoarse, systems
from ontonet.training.elm.readout import level_effects, log_odds
from ontonet.training.links import SCREENED_ROWS, link_values, renormalising, screened, size_of
from ontonet.training.losses import loss_of
from ontonet.training.problem import Fold, Problem
from ontonet.training.rows import padded
from ontonet.training.threads import Spread
from ontonet.transfer import TransferFunction

RIDGES = np.logspace(-8, 5, 27)
JUDGED_ROWS = 4096  # enough to rank ridges and sizes
REPORTED_ROWS = 256  # for a round's training loss


class Interrupted(Exception):
    """Time ran out, or the fit was asked to stop."""


@dataclass(frozen=True)
class Machine:
    network: Network
    scores: Floats  # on the held rows, or with no folds on some training rows
    error: float  # the squared error that chooses among sizes
    train_loss: float
    held_loss: float


@dataclass(frozen=True)
class _Direct:
    """What the output layer reads beside the random nodes."""

    linear: bool
    sphere: tuple[Node, ...]
    links: list[tuple[Node, ...]]  # for each solution, screened on its own rows
    tables: bool


class Machines:
    """A machine has one solution for the final rows, then one for each fold, all on the same nodes."""

    def __init__(
        self,
        problem: Problem,
        folds: list[Fold],
        options: TrainingOptions,
        counts: dict[TransferFunction, int],
        final_rows: Integers | None,
        budget: Budget,
        spread: Spread,
    ) -> None:
        self.problem, self.folds, self.budget, self.spread = problem, folds, budget, spread
        n, rng = len(problem.target), np.random.default_rng(options.random_state)
        final = np.arange(n) if final_rows is None else final_rows
        self.trained = [final, *(fold.train for fold in folds)]  # the rows of each solution
        self.sample = rng.choice(final, min(len(final), JUDGED_ROWS), replace=False)
        self.held = [fold.held for fold in folds] or [np.sort(self.sample)]
        # Leaving out one row of a group, or of a period, leaves its like behind, so there the folds judge.
        tied = options.group_column or options.time_column or options.validation == "time"
        self.by_folds = bool(folds) and (bool(tied) or final_rows is not None)
        truth: Any = problem.target  # numbers or classes, whichever the loss expects
        self.loss = loss_of(problem, truth[final], options.quantile)
        self.target = self.loss.targets(truth)
        self.weight = (
            np.ones(n, np.float32) if problem.weights is None else problem.weights.astype(np.float32)
        )

        # The parameter budget goes to the sphere, the linear path, tables and links; nodes get the rest.
        x, outputs = np.ascontiguousarray(problem.values, np.float32), max(len(self.target) - 1, 1)
        sphere = renormalising(x, options)
        room = budget.max_parameters - outputs - size_of(sphere, outputs)
        linear = options.linear_path and len(x) * outputs <= room
        room -= linear * len(x) * outputs
        tables = sum(problem.n_levels) * outputs <= room / 2
        room -= tables * sum(problem.n_levels) * outputs
        links = [
            self._links(x, rows, room / 2, rng) if options.functional_links else () for rows in self.trained
        ]
        self.direct = _Direct(linear, sphere, links, tables)
        self.plain = _Direct(True, (), [()] * len(links), True)  # the linear baseline's
        self.x = np.vstack([x, link_values(sphere, x)], dtype=np.float32) if sphere else x
        self.layer = Layer.of(counts, self.x[:, self.sample], rng)
        room -= size_of(links[0], outputs)
        self.most = self.layer.affordable(room, outputs, None if sphere else len(x))

    def _links(self, x: Floats, rows: Integers, room: float, rng: np.random.Generator) -> tuple[Node, ...]:
        rows = rng.permutation(rows)[:SCREENED_ROWS]
        return screened(x[:, rows], self.target[:, rows] * self.weight[rows], self.weight[rows], room)

    def build(self, size: int, direct: _Direct, ridge: float | None, judged: bool) -> Machine:
        """With the first `size` nodes. Only a `judged` machine knows its error, which costs far more."""
        if ridge and not judged:
            with suppress(TooCoarse):
                return self._build(size, direct, ridge, False, np.float32)
        return self._build(size, direct, ridge, judged or ridge is None, np.float64)

    def _build(self, size: int, direct: _Direct, ridge: float | None, judged: bool, dtype: Any) -> Machine:
        layer = self.layer.first(size, dtype)
        design, columns = self._design(layer, direct, dtype)
        equations, error = systems(design, list(zip(self.trained, columns, strict=True)), ridge == 0), np.inf
        if judged:
            every, ridges = list(equations), RIDGES if ridge is None else np.array([ridge])
            errors, equations = self._errors(every, ridges), iter(every)
            ridge, error = float(ridges[errors.argmin()]), float(errors.min())
        solutions = [system.solve(ridge or 0) for system in equations]
        tables = [self._tables(design, *each, direct) for each in zip(self.trained, solutions, strict=True)]

        def scores(number: int, rows: Integers) -> Floats:
            levels = (t[:, codes[rows]] for t, codes in zip(tables[number], self.problem.codes, strict=True))
            return sum(levels, design.predictions(rows, solutions[number]))

        held, seen = np.concatenate(self.held), self.sample[:REPORTED_ROWS]
        held_scores = np.hstack([scores(j + bool(self.folds), rows) for j, rows in enumerate(self.held)])
        gain, shift = self._calibration(held_scores, held, plain=ridge == 0)
        held_scores = gain * held_scores + shift
        return Machine(
            self._network(layer, direct, solutions[0], tables[0], gain, shift[:, 0]),
            self.loss.published(held_scores),
            error,
            self._reported(gain * scores(0, seen) + shift, seen),
            self._reported(held_scores, held),
        )

    def _design(self, layer: Layer, direct: _Direct, dtype: Any) -> tuple[Design, list[Columns]]:
        """Its signals are inputs, every solution's links, and nodes. Also each solution's columns of it."""
        d, size = len(self.problem.values), layer.nodes.n
        inputs, links = slice(0 if direct.linear else d, d + len(direct.sphere)), sum(direct.links, ())
        ends = np.cumsum([inputs.stop - inputs.start, *map(len, direct.links)])
        first = int(ends[-1])

        def block(rows: Integers) -> Floats:
            if size and self.budget.interruption():
                raise Interrupted
            whole = padded(rows)
            x = self.x.take(whole, 1).astype(dtype, copy=False)
            out = np.empty((1 + first + size + len(self.target), len(whole)), dtype)
            out[0], out[1 : 1 + ends[0]], out[1 + first + size :] = 1, x[inputs], self.target.take(whole, 1)
            if links:
                out[1 + ends[0] : 1 + first] = link_values(links, x[:d])
            layer.fill(x, out[1 + first : 1 + first + size])
            return out[:, : len(rows)]

        columns: list[Columns] = [
            np.r_[: ends[0], ends[j] : ends[j + 1], first : first + size] if links else slice(None)
            for j in range(len(direct.links))
        ]
        return Design(block, self.weight, first + size, dtype == np.float32, self.spread), columns

    def _errors(self, equations: list[System], ridges: Floats) -> Floats:
        """[ridges] on rows that the solution has not seen."""
        final, *by_fold = equations
        if not self.by_folds:
            return final.errors(self.sample, ridges, left_out=True)
        pairs = zip(by_fold, (rows[:: 1 + len(rows) // JUDGED_ROWS] for rows in self.held), strict=True)
        return np.sum([system.errors(rows, ridges, left_out=False) for system, rows in pairs], 0)  # type: ignore[no-any-return]

    def _calibration(self, scores: Floats, rows: Integers, plain: bool) -> tuple[float, Floats]:
        """The gain and shift that turn least-squares scores into the loss's own."""
        if not self.loss.classifies:
            return 1.0, np.zeros((len(scores), 1))
        weight = self.weight[self.sample]
        shares = (self.target.take(self.sample, 1) @ weight + 0.5) / (weight.sum(dtype=float) + 1)
        return log_odds(scores, self.target.take(rows, 1), self.weight[rows], shares, plain)

    def _tables(self, design: Design, rows: Integers, solution: Solution, direct: _Direct) -> list[Floats]:
        tables: list[Floats] = [np.zeros((len(self.target), n)) for n in self.problem.n_levels]
        if tables and direct.tables:
            errors = self.target[:, rows] - design.predictions(rows, solution)
            for table, codes in zip(tables, self.problem.codes[:, rows], strict=True):
                table += level_effects(errors, self.weight[rows].astype(float), codes, table.shape[1])
                errors -= table[:, codes]
        return tables

    def _network(
        self,
        layer: Layer,
        direct: _Direct,
        solution: Solution,
        tables: list[Floats],
        gain: float,
        shift: Floats,
    ) -> Network:
        d, links = len(self.problem.values), direct.sphere + direct.links[0]
        published = partial(self.loss.published, origin=False)
        weights = np.pad(published(gain * solution.weights.T).T, ((0 if direct.linear else d, 0), (0, 0)))
        return Network(
            d,
            links + unpack(layer.nodes, layer.pool.functions),
            np.ascontiguousarray(weights),
            self.loss.published(gain * solution.bias + shift),
            tuple(published(gain * table).T for table in tables),
            len(links),
        )

    def _reported(self, scores: Floats, rows: Integers) -> float:
        losses = self.loss.values(scores, self.target.take(rows, 1))
        mean = np.average(losses, weights=self.weight[rows] + 1e-30)
        return self.loss.reported(max(float(mean), 0))
