"""One draft and the rows that it learns from. The steps that strategies are made of act on this."""

from dataclasses import dataclass

import numpy as np

from ontonet.arrays import Floats, Integers
from ontonet.compiled.node_kernel import BLOCK
from ontonet.training.boxes import Grid, grid_of
from ontonet.training.budget import Budget
from ontonet.training.draft import Draft
from ontonet.training.outcome import Contender
from ontonet.training.recipes import Recipe
from ontonet.training.residuals import Residuals
from ontonet.training.rows import Rows, padded
from ontonet.training.threads import Spread
from ontonet.training.tuning import tune

FEWEST_STEPS, EPOCHS = 100, 4  # together, the length of a tuning
JUDGING_ROWS = 8192  # enough to choose among candidates for a small network
FEW_ROWS = 1024  # never worth thinning out
EXACT_DISPERSION = 0.02  # for noiseless classes: each row counts as fifty


@dataclass(frozen=True)
class Setting:
    """What the learners of one track share."""

    recipe: Recipe
    budget: Budget
    grid: Grid
    kinds: Integers  # the functions that may be added
    quotas: Integers  # for a fixed architecture, how many of each
    spread: Spread = map
    wary: float = 1.0  # multiplies what dense nodes are charged for their parameters


class Learner:
    draft: Draft
    scores: Floats  # the draft's, on the rows

    def __init__(
        self, draft: Draft, rows: Rows, setting: Setting, rng: np.random.Generator, taught: bool = False
    ) -> None:
        """The targets of `taught` rows are a network's predictions, so errors on them are not noise."""
        self.rows, self.setting, self.rng, self.taught = rows, setting, rng, taught
        self.grid = setting.grid
        self.relevance: Floats = np.ones(len(rows.x), np.float32)
        self.contenders: list[Contender] = []
        self.adopt(draft)

    @property
    def has_boxes(self) -> bool:
        """Whether boxes are among the nodes that it may add."""
        return bool(self.draft.pool.is_box[self.setting.kinds].any())

    def adopt(self, draft: Draft) -> None:
        """Take this draft, score it, and measure the noise that it leaves."""
        if len(self.rows.x) < draft.n_inputs:
            self.rows = draft.extended(self.rows)
            self.grid = grid_of(self.rows.x[:, : self.rows.n])
            self.relevance = np.append(self.relevance, np.full(draft.n_inputs - len(self.relevance), 3.0))
        self.scores = draft.scores(self.rows, self.setting.spread)
        self.draft = draft if self.taught else self._with_noise(draft)

    def _with_noise(self, draft: Draft) -> Draft:
        rows = self.rows
        if draft.loss.classifies:
            return draft._replace(dispersion=EXACT_DISPERSION) if self.setting.recipe.exact else draft
        draft = draft._replace(loss=draft.loss.adapted((self.scores - rows.target)[0, : rows.n]))
        (slopes,), (curvatures,) = draft.derivatives(self.scores, rows)
        unspent = max(1 - 0.5 * draft.n_parameters / rows.n, 0.25)  # fitted errors understate the noise
        dispersion = rows.mean(slopes * slopes) / rows.mean(curvatures) / unspent
        return draft._replace(dispersion=max(dispersion * (0.1 if self.setting.recipe.exact else 1), 1e-7))

    def residuals(self) -> Residuals:
        """On enough rows to judge nodes for a network of this size."""
        most = min(max(JUDGING_ROWS, 100 * self.draft.nodes.n), 3 * JUDGING_ROWS)
        return Residuals(self.draft, *self._focus(most), self.setting.spread)

    def tune(self, length: float = 1.0, rate: float = 1.0) -> None:
        rows, setting = self._focus(np.inf)[0], self.setting
        epoch = min(rows.n, 8192 + 100 * self.draft.nodes.weights.size) / BLOCK  # a small draft soon settles
        steps = int(length * setting.recipe.care * (FEWEST_STEPS + EPOCHS * epoch))
        interrupted = setting.budget.interruption
        self.adopt(tune(self.draft, rows, steps, self.rng, interrupted, rate=rate, spread=setting.spread))

    def _focus(self, most: float) -> tuple[Rows, Floats]:
        """At most about this many rows, weighted to stand for all, and their scores.

        Rows that a classifier gets surely right say little, so few of them are kept.
        """
        rows, classifies = self.rows, self.draft.loss.classifies
        if rows.n <= FEW_ROWS or (rows.n <= most and not classifies):
            return rows, self.scores
        chance = np.ones(rows.n, np.float32)
        if classifies:
            slopes, curvatures = self.draft.derivatives(self.scores, rows)
            doubt = ((np.abs(slopes) + curvatures).sum(axis=0) * rows.weight)[: rows.n]
            chance = doubt / np.float32(0.5 * max(doubt.mean(), 0.02)) + np.float32(0.05)
            if rows.n <= most and np.minimum(chance, 1).mean() > 0.7:
                return rows, self.scores
        for _ in range(3):  # chances above 1 are cut, so one rescaling falls short
            chance *= min(1, most / np.minimum(chance, 1).sum())
        chosen = self.rng.permutation((self.rng.random(rows.n, np.float32) < chance).nonzero()[0])
        focused = rows.take(chosen, 1 / np.minimum(chance[chosen], 1), self.setting.spread)
        return focused, self.scores.take(padded(chosen), 1)
