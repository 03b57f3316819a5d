"""What a fit's held-out predictions say about its model, and about the smaller networks on the way."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from ontonet.arrays import Floats, Integers
from ontonet.evaluation.calibration import sharpness
from ontonet.evaluation.metrics import best_constant, confusion_of, error_of, residuals_of
from ontonet.evaluation.scoring import scores_of
from ontonet.evaluation.targets import Target
from ontonet.evaluation.thresholds import best_threshold, honest_decisions
from ontonet.model import Model, Report, SizePath
from ontonet.model.intervals import Intervals
from ontonet.model.path import Step
from ontonet.model.prediction import decide, expected
from ontonet.model.report import Metrics, Scores, Size, TestMetrics
from ontonet.network import Network
from ontonet.options import TrainingOptions
from ontonet.tables import Encoder, Table
from ontonet.training.outcome import Outcome
from ontonet.training.problem import Fold
from ontonet.training.threads import threads


class TestRows(NamedTuple):
    target: Target
    values: Floats
    codes: Integers

    @classmethod
    def of(cls, table: Table, encoder: Encoder, target: Target) -> Self:
        return cls(target, *encoder.encode(table, rows=target.rows)[:2])


class Judged(NamedTuple):
    """A network, and the held-out scores [outputs, rows] that speak for it."""

    round: int
    network: Network
    scores: Floats


@dataclass(frozen=True, eq=False)
class Evidence:
    """It shares no memory with the caller's data, which may change before a report is asked for."""

    outcome: Outcome
    truth: Target  # of every row that the folds number
    folds: list[Fold]
    options: TrainingOptions
    method: str
    remarks: str  # on every method
    sample: Table  # training rows for the model's description
    test: TestRows | None
    start: Model | None

    @cached_property
    def chosen(self) -> Judged:
        return self._calibrated(self.outcome.chosen_round, self.outcome.network, self.outcome.held_scores)

    def threshold(self, scores: Floats) -> float | None:
        if self.options.threshold_metric is None:
            return None
        chances = expected(scores, "logit")[:, 1]
        return best_threshold(self._held.classes, chances, self._held.weights, self.options.threshold_metric)

    @threads(1)
    def report(self, model: Model) -> Report:
        from ontonet.explain.insights import measure

        baselines = self._baselines(model)
        report = self._report(model, self.chosen.scores, baselines)
        sizes = [self._size(model, judged) for judged in (*self._smaller, self.chosen)]
        return report.model_copy(update={"sizes": sizes, "insights": measure(model, self.sample)})

    @threads(1)
    def path(self, model: Model) -> SizePath:
        steps, metrics = [], model.metrics
        for _, network, scores in self._smaller:
            smaller = replace(model, network=network, threshold=self.threshold(scores))
            baselines = metrics["linear_baseline"], metrics["constant_baseline"]
            report = self._report(smaller, scores, baselines)
            steps.append(Step(network=network.to_dict(), threshold=smaller.threshold, report=report))
        return SizePath(steps)

    @cached_property
    def _held(self) -> Target:
        return self.truth.take(self.outcome.held_rows)

    @cached_property
    def _smaller(self) -> list[Judged]:
        """Of stages with the same size the last, in order of size."""
        networks = [(stage, stage.network()) for stage in self.outcome.path]
        by_size = {network.n_parameters: (stage, network) for stage, network in networks}
        final = self.outcome.network
        return [
            self._calibrated(stage.round, network, stage.held_scores)
            for size, (stage, network) in sorted(by_size.items())
            if size < final.n_parameters and network.n_nodes < final.n_nodes
        ]

    def _calibrated(self, round: int, network: Network, scores: Floats) -> Judged:
        factor = self._sharpness(scores)
        if factor != 1:
            tables = tuple(factor * table for table in network.tables)
            network = replace(
                network, weights=factor * network.weights, bias=factor * network.bias, tables=tables
            )
        return Judged(round, network, factor * scores.astype(float))

    def _sharpness(self, scores: Floats) -> float:
        """Rows that a network may have seen would make it too sure, so they calibrate nothing."""
        return sharpness(scores, self._held) if self.truth.labels and self.folds and not self.start else 1.0

    def _report(self, model: Model, scores: Floats, baselines: tuple[Scores, Scores]) -> Report:
        held, predicted = self._held, expected(scores, model.link)
        decided = self._decided(predicted)
        metrics = Metrics(
            model=scores_of(model, held, predicted, decided),
            linear_baseline=baselines[0],
            constant_baseline=baselines[1],
            method=self.method + self.remarks,
        )
        if self.test:
            metrics["test"] = self._test_metrics(model, self.test)
        if decided is not None:
            return Report(metrics=metrics, confusion=confusion_of(held, decided))
        return Report(
            metrics=metrics, residuals=residuals_of(held, predicted), intervals=self._intervals(predicted)
        )

    def _baselines(self, model: Model) -> tuple[Scores, Scores]:
        scores = self.outcome.linear_scores.astype(float)
        linear = expected(self._sharpness(scores) * scores, model.link)
        folds = self.folds or [Fold(self.outcome.held_rows, self.outcome.held_rows)]
        constant = np.concatenate([self._constant(model, train, len(held)) for train, held in folds])
        constant_scores = scores_of(model, self._held, constant, self._decided(constant))
        if constant_scores.get("roc_auc") is not None:
            constant_scores["roc_auc"] = 0.5  # a constant ranks nothing, though each fold has its own
        return scores_of(model, self._held, linear, self._decided(linear)), constant_scores

    def _constant(self, model: Model, train: Integers, n_rows: int) -> Floats:
        constant = best_constant(self.truth.take(train), model.loss, model.quantile)
        return np.tile(constant, (n_rows, 1) if model.labels else n_rows)

    def _decided(self, predicted: Floats) -> Integers | None:
        held, metric = self._held, self.options.threshold_metric
        if metric:
            return honest_decisions(held.classes, predicted[:, 1], held.weights, metric)
        return decide(predicted, None) if held.labels else None

    def _test_metrics(self, model: Model, test: TestRows) -> TestMetrics:
        predicted = expected(model.network.scores(test.values, test.codes), model.link)
        constant = self._constant(model, np.arange(len(self.truth)), len(test.target))
        return TestMetrics(
            model=scores_of(model, test.target, predicted),
            constant_baseline=scores_of(model, test.target, constant),
            method=f"Scored on {len(test.target):,} rows that the fit never saw.{self.remarks}",
        )

    def _intervals(self, predicted: Floats) -> Intervals | None:
        if not self.folds:
            return None
        intervals = Intervals.fit(self._held.values.astype(float), predicted, self._held.weights)
        # A starting model that has seen these rows makes their errors too small; its own were held out.
        choices = filter(None, (intervals, self.start.report.intervals if self.start else None))
        return max(choices, key=lambda each: np.interp(predicted, each.predictions, each.spreads).mean())

    def _size(self, model: Model, judged: Judged) -> Size:
        round, network, scores = judged
        predicted = expected(scores, model.link)
        decided = self._decided(predicted)
        error = error_of(self._held, predicted if decided is None else decided)
        return Size(round=round, n_nodes=network.n_nodes, n_parameters=network.n_parameters, error=error)
