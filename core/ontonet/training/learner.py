"""One network and its rows, with the steps that strategies are made of."""

from dataclasses import replace

import numpy as np

from ontonet.arrays import Floats
from ontonet.compiled.node_kernel import BLOCK
from ontonet.training.boxes import Grid
from ontonet.training.candidates import box_candidates, charges, dense_candidates
from ontonet.training.draft import OFF, Draft
from ontonet.training.knobs import T
from ontonet.training.rows import Rows
from ontonet.training.survey import Survey
from ontonet.training.tuning import tune


class Learner:
    def __init__(self, draft: Draft, rows: Rows, grid: Grid, rng: np.random.Generator) -> None:
        self.rows, self.grid, self.rng = rows, grid, rng
        self.contenders = []
        self.adopt(draft)

    def adopt(self, draft: Draft) -> None:
        self.scores = draft.scores(self.rows)
        if not draft.loss.classifies:
            rows = self.rows
            draft = replace(
                draft, loss=draft.loss.adapted((self.scores - rows.target)[0, : rows.n]), dispersion=1.0
            )
            g, h = draft.derivatives(self.scores, replace(rows, weight=np.ones_like(rows.weight)))
            spare = max(rows.n - 0.5 * draft.n_parameters, rows.n / 4)
            dispersion = rows.mean(g[0] * g[0]) / rows.mean(h[0]) * rows.n / spare
            draft = replace(draft, dispersion=max(dispersion, 1e-6))
        self.draft = draft

    def focus(self, most: int) -> tuple[Rows, Floats]:
        """At most about this many rows, weighted to stand for all; rows that are surely right are thinned out."""
        rows = self.rows
        if rows.n <= 1024 or (rows.n <= most and not self.draft.loss.classifies):
            return rows, self.scores
        chance = np.ones(rows.n, np.float32)
        if self.draft.loss.classifies:
            g, h = self.draft.derivatives(self.scores, rows)
            doubt = (np.abs(g) + h).sum(axis=0)[: rows.n]
            chance = doubt / (T.floor * max(doubt.mean(), 0.02) * 10) + T.floor
            if np.minimum(chance, 1).mean() > 0.7 and rows.n <= most:
                return rows, self.scores
        for _ in range(3):
            chance *= min(1, most / np.minimum(chance, 1).sum())
        chance = np.minimum(chance, 1)
        chosen = np.flatnonzero(self.rng.random(rows.n, np.float32) < chance)
        self.rng.shuffle(chosen)
        sample = rows.take(chosen, 1 / chance[chosen])
        return sample, self.scores.take(np.resize(chosen, len(sample.weight)), axis=1)

    def survey(self) -> Survey:
        return Survey(self.draft, *self.focus(max(T.sample, 100 * self.draft.nodes.n)))

    def tune(self, length: float = 1.0, rate: float = 1.0) -> None:
        rows = self.focus(10**9)[0]
        steps = int(length * (T.minsteps + T.epochs * rows.n / BLOCK))
        self.adopt(tune(self.draft, rows, steps, self.rng, rate=rate))

    def reweigh(self, survey: Survey) -> None:
        """MacKay's update of the linear path's ridge."""
        draft = self.draft
        d, ridge = draft.first_node - 1, draft.ridge.copy()
        on = ridge[:d] < OFF
        learned = np.maximum(1 - ridge * survey.variances, 0) * draft.stored_outputs
        sizes = np.square(draft.weights).sum(axis=0)
        shared = np.clip((learned[:d][on].sum() + 1) / (sizes[:d].sum() + 0.02), 0.02, 1e4)
        ridge[:d][on] = shared
        self.draft = replace(draft, ridge=ridge)

    def fit_linear(self) -> None:
        for _ in range(2):
            survey = self.survey()
            if not self.draft.loss.classifies or len(self.scores) == 1:
                step = survey.whiten.T @ (survey.whiten @ survey.pull)
                self.adopt(replace(self.draft, weights=(self.draft.weights + step.T).astype(np.float32)))
            if self.draft.loss.code != 0:
                self.tune(0.3, 2.0)
            self.reweigh(survey)

    def grow(self) -> None:
        draft, pool, rng = self.draft, self.draft.pool, self.rng
        survey = self.survey()
        self.reweigh(survey)
        first = draft.first_node
        if draft.nodes.n:
            removed, weights = survey.eliminate(
                np.concatenate([np.zeros(first), T.drop * charges(draft, draft.nodes, self.rows.n) + 0.05])
            )
        count = max(
            T.minadd,
            int(draft.nodes.n * T.growth + 0.5),
            min(len(draft.weights) // 2, 16),
            int((self.rows.n / 500) ** 0.5),
        )
        dense, boxes = np.flatnonzero(~pool.is_box), np.flatnonzero(pool.is_box)
        candidates = pool.empty()
        if len(dense):
            candidates = candidates.join(dense_candidates(survey, dense, count, rng))
        if len(boxes):
            candidates = candidates.join(box_candidates(survey, self.grid, boxes, count, rng))
        chosen, gains, step = survey.select(candidates, charges(draft, candidates, self.rows.n), count)
        step *= T.newton if draft.loss.classifies else 1.0
        old = len(draft.ridge)
        grown = replace(
            self.draft, weights=(weights if draft.nodes.n else draft.weights) + step[:, :old]
        ).add(candidates.take(chosen), step[:, old:], T.lv)
        if draft.nodes.n and removed.any():
            means = survey.signals[removed] @ survey.root / survey.curvature.sum()
            grown.weights[:, first - 1] += step[:, :old][:, removed] @ means
            grown = grown.keep(
                np.flatnonzero(~np.concatenate([removed[first:], np.zeros(len(chosen), bool)]))
            )
        self.draft = grown
        self.tune()

    def prune(self, strength: float, least: int = 0, linear: float = 0.0) -> None:
        draft, survey = self.draft, self.survey()
        first = draft.first_node
        cost = np.concatenate(
            [
                np.full(first - 1, linear * draft.stored_outputs),
                [0],
                strength * charges(draft, draft.nodes, self.rows.n),
            ]
        )
        removed, weights = survey.eliminate(cost, least)
        self.adopt(
            replace(draft, weights=weights, ridge=np.where(removed, OFF, draft.ridge)).keep(
                np.flatnonzero(~removed[first:])
            )
        )
