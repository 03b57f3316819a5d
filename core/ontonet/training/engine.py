"""Training from end to end: lay out the folds, race the tracks, finish one network, and report."""

import time
from dataclasses import replace
from functools import partial

import numpy as np

from ontonet.arrays import Integers
from ontonet.errors import InputError
from ontonet.network import Network, Node
from ontonet.options import TrainingOptions
from ontonet.training.boxes import grid_of
from ontonet.training.budget import Budget
from ontonet.training.committee import elect
from ontonet.training.conversion import merge, publish, reopen
from ontonet.training.elm import Machines, search
from ontonet.training.exact import polished
from ontonet.training.finishing import finish
from ontonet.training.learner import Learner, Setting
from ontonet.training.linear import constant, fit_linear
from ontonet.training.links import linked, renormalising, screened, size_of
from ontonet.training.losses import loss_of
from ontonet.training.outcome import Monitor, Outcome, Stage
from ontonet.training.pool import pool_of
from ontonet.training.problem import Fold, Problem
from ontonet.training.prototypes import CONE, cones_suit, prototypes
from ontonet.training.pruning import fit_budget, remove
from ontonet.training.race import Race, seconds_spent
from ontonet.training.recipes import recipe_of
from ontonet.training.rows import Rows
from ontonet.training.strategies import STRATEGIES
from ontonet.training.threads import Spread, threads
from ontonet.training.track import Jury, Track
from ontonet.training.tuning import MANY_ROWS
from ontonet.transfer import TransferFunction, resolve_pool

WARY = 4.0  # the mixed track leans to boxes by this, when dense nodes have a track of their own
FIXED_NODES = 16  # for a fixed architecture of no stated size
SEARCHED_NODES = 2048  # the most that an extreme learning machine of no stated size tries


def train(
    problem: Problem,
    folds: list[Fold],
    options: TrainingOptions,
    monitor: Monitor | None = None,
    start: Network | None = None,
    *,
    final_rows: Integers | None = None,
    started: float | None = None,
) -> Outcome:
    """With no folds it fits as closely as it can. A time limit counts from `started`, by `time.monotonic`."""
    monitor = monitor or Monitor()
    checkpoint = monitor.resume()
    started = (time.monotonic() if started is None else started) - (
        seconds_spent(checkpoint) if checkpoint else 0
    )
    budget = Budget.of(
        options.max_nodes, options.max_parameters, options.time_limit, started, monitor.should_stop
    )
    if budget.max_parameters < problem.n_classes - 1:
        raise InputError(
            f"max_parameters must be at least {problem.n_classes - 1} for {problem.n_classes} classes"
        )
    with threads(options.n_jobs) as spread:
        if options.strategy == "elm":
            counts = node_counts(options, min(SEARCHED_NODES, 4 * len(problem.target)))
            return search(
                Machines(problem, folds, options, counts, final_rows, budget, spread), options, monitor
            )
        fit = _Fit(problem, folds, options, start, final_rows, budget, spread)
        return fit.run(monitor, checkpoint)


def warm_up() -> None:
    """Compile or load every kernel that a default fit needs."""
    x = np.random.default_rng(0).normal(size=(2, 256)).astype(np.float32)
    problem = Problem(x, np.empty((0, 256), np.int32), (), x[0] * x[1] + (x[0] > 1), "squared")
    train(problem, [Fold(np.arange(200), np.arange(200, 256))], TrainingOptions(random_state=0))


def node_counts(options: TrainingOptions, default: int) -> dict[TransferFunction, int]:
    """A given architecture: the stated counts, or `max_nodes` shared evenly among the pool."""
    counts: dict[TransferFunction, int] = {}
    total = default if options.max_nodes is None else options.max_nodes
    stated = [(resolve_pool([name]), count) for name, count in (options.node_counts or {}).items()]
    for functions, count in stated or [(resolve_pool(options.pool), total)]:
        for place, function in enumerate(functions):
            counts[function] = counts.get(function, 0) + len(range(place, count, len(functions)))
    return counts


class _Fit:
    def __init__(
        self,
        problem: Problem,
        folds: list[Fold],
        options: TrainingOptions,
        start: Network | None,
        final_rows: Integers | None,
        budget: Budget,
        spread: Spread,
    ) -> None:
        self.problem, self.folds, self.options = problem, folds, options
        self.start, self.budget = start, budget
        x = np.ascontiguousarray(problem.values, np.float32)
        n = x.shape[1]
        self.final_rows = np.arange(n) if final_rows is None else final_rows
        self.loss = loss_of(problem, problem.target[self.final_rows], options.quantile)
        weight = np.ones(n, np.float32) if problem.weights is None else problem.weights.astype(np.float32)
        self.rows = Rows(x, problem.codes, self.loss.targets(problem.target), weight, n)
        self.rng = np.random.default_rng(options.random_state)
        self.strategy = STRATEGIES[options.strategy]
        if not folds and options.effort != "fast":
            self.strategy = self.strategy.for_noiseless_rows()

        counts = node_counts(options, FIXED_NODES)
        inherited = dict.fromkeys(node.function for node in start.nodes) if start else {}
        recipe, quotas = recipe_of(options.effort, bool(folds)), np.array(list(counts.values()))
        self.remembers = recipe.remembers and not start and cones_suit(problem, options)
        self.pool = pool_of(tuple(counts | inherited | ({CONE: 0} if self.remembers else {})))
        # Threads take whole learners, or on a large table pieces of one learner's work.
        self.outer: Spread = map if n >= MANY_ROWS else spread
        inner: Spread = spread if n >= MANY_ROWS else map
        self.setting = Setting(recipe, budget.for_growth(), grid_of(x), np.arange(len(counts)), quotas, inner)

    def run(self, monitor: Monitor, checkpoint: bytes | None) -> Outcome:
        race = self._race(monitor, checkpoint)
        verdict = race.run(self.setting.budget, self.outer)
        held = np.concatenate([np.empty(0, np.intp), *(fold.held for fold in self.folds)])
        rows = self._taken(self.rng.permutation(self.final_rows))
        setting = replace(self.setting, budget=self.budget.for_finishing())
        jury, cones = race.tracks[0].jury, None
        if self.remembers and not self.setting.budget.interruption():
            empty = constant(self.pool, self.loss, rows, self.problem.n_levels)
            interrupted = self.setting.budget.interruption
            cones = prototypes(empty, self.rows, self.folds, self.final_rows, jury, self.rng, interrupted)
        committee = elect(verdict.winner, verdict.entrants, jury, setting.recipe.seats, cones)
        grown = {lap: share for lap, share in committee.shares.items() if lap is not cones}
        final = finish(grown, rows, setting, self.rng, self.outer, self.strategy.sized)
        if cones and (share := committee.shares.get(cones)):
            final = merge([final, *cones.drafts], [1 - share, share])

        def published(scores: np.ndarray) -> np.ndarray:
            return self.loss.published(scores[:, : len(held)])

        most = verdict.winner.size
        path = [
            Stage(number, partial(publish, lap.drafts[0]), published(lap.scores))
            for number, lap in enumerate(race.leaders)
            if number == 0 or lap.size <= most
        ]
        scores, baseline = published(committee.scores), published(race.baseline)
        network = publish(final) if self.folds else polished(final, rows, setting.budget)
        return Outcome(network, held, scores, baseline, race.history, verdict.round, verdict.reason, path)

    def _taken(self, chosen: Integers) -> Rows:
        return self.rows.take(chosen, spread=self.setting.spread)

    def _race(self, monitor: Monitor, checkpoint: bytes | None) -> Race:
        parts = [
            self._taken(self.rng.permutation(rows))
            for rows in [f.train for f in self.folds] or [self.final_rows]
        ]
        judges = [self._taken(fold.held) for fold in self.folds] or parts
        jury = Jury(judges, self.loss, self.setting.recipe.thrift, self.setting.spread)
        empty = [constant(self.pool, self.loss, rows, self.problem.n_levels) for rows in parts]
        tracks = [
            Track(
                [Learner(*each, setting, self.rng.spawn(1)[0]) for each in zip(empty, parts, strict=True)],
                jury,
            )
            for setting in self._settings()
        ]
        race = Race(tracks, self.strategy, monitor, bool(self.folds))
        if checkpoint:
            race.restore(checkpoint)
            return race
        list(self.outer(fit_linear, tracks[0].learners))
        linear = [(learner.draft, learner.relevance) for learner in tracks[0].learners]
        race.baseline = jury.scores([draft for draft, _ in linear])
        sphere = () if self.start else renormalising(self.rows.x, self.options)
        links = [sphere + self._screened(learner, sphere) for learner in tracks[0].learners]
        for track in tracks:
            for learner, nothing, (draft, relevance), own in zip(
                track.learners, empty, linear, links, strict=True
            ):
                learner.relevance = relevance
                if self.start:
                    learner.adopt(reopen(self.start, nothing))
                elif not self.options.linear_path:
                    learner.adopt(nothing._replace(tables=draft.tables))
                elif learner.draft is not draft:
                    learner.adopt(draft)
                if own:
                    learner.adopt(linked(learner.draft, own))
                    learner.tune()
                if learner.has_boxes and not self.start:  # few inputs matter where rules suit a table
                    remove(learner, by_input=0.5 * (np.log(draft.n_inputs + 1) + draft.stored_outputs))
                if fit_budget(learner):
                    learner.tune()
        return race

    def _screened(self, learner: Learner, sphere: tuple[Node, ...]) -> tuple[Node, ...]:
        """The links that tell more than this linear fit, on its own rows. They may take half the room."""
        if self.start or not self.options.functional_links or self.budget.interruption():
            return ()
        residuals, outputs = learner.residuals(), learner.draft.stored_outputs
        room = (self.budget.max_parameters - outputs - size_of(sphere, outputs)) / 2
        n, noise = residuals.rows.n, float(self.loss.classifies)  # a class likelihood fixes its own noise
        return screened(
            residuals.rows.x[:, :n], residuals.slopes[:, :n], residuals.curvature[:n], room, noise
        )

    def _settings(self) -> list[Setting]:
        """One for each track."""
        kinds = self.setting.kinds
        smooth = kinds[~self.pool.is_box[kinds]]
        if self.folds and not self.strategy.sized and 0 < len(smooth) < len(kinds):
            return [replace(self.setting, wary=WARY), replace(self.setting, kinds=smooth)]
        return [self.setting]
