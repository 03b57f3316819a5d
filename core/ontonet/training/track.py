"""One way of growing, followed on every fold in step, so that the folds' pooled loss can choose a round."""

import math
from collections import Counter
from dataclasses import dataclass
from typing import Any

import numpy as np

from ontonet.arrays import Floats
from ontonet.training.draft import Draft
from ontonet.training.learner import Learner
from ontonet.training.losses import Loss
from ontonet.training.outcome import Contender, Round, StopReason
from ontonet.training.rows import Rows
from ontonet.training.threads import Spread

SMALL = 30  # numbers; below about this, a smaller network is no better
COOLING = 0.75  # a factor on log-odds that is tried beside 1
NEGLIGIBLE = 0.2  # progress below this share of the thrift does not prolong growth


@dataclass(frozen=True, eq=False)
class Lap:
    """A track after one round."""

    drafts: list[Draft]  # by fold
    scores: Floats  # on the jury's rows
    size: float
    loss: float
    merit: float
    train_loss: float

    @property
    def total_nodes(self) -> int:
        return sum(draft.n_nodes for draft in self.drafts)

    def as_round(self, number: int, contenders: list[Contender], validated: bool) -> Round:
        draft = self.drafts[0]
        functions = [node.function for node in draft.frozen[draft.n_links :]]
        functions += [draft.pool.functions[kind] for kind in draft.nodes.kinds.tolist()]
        return Round(
            round=number,
            n_nodes=draft.n_nodes,
            n_parameters=draft.n_parameters,
            nodes=dict(Counter(function.name for function in functions)),
            contenders=contenders,
            train_loss=draft.loss.reported(self.train_loss),
            held_out_loss=draft.loss.reported(self.loss) if validated else None,
        )


class Jury:
    """The rows that judge: each fold's held rows, or the training rows where none are held out."""

    def __init__(self, parts: list[Rows], loss: Loss, thrift: float, spread: Spread = map) -> None:
        self.parts, self.loss, self.thrift, self.spread = parts, loss, thrift, spread
        self.target = np.concatenate([rows.target[:, : rows.n] for rows in parts], axis=1)
        self.weight = np.concatenate([rows.weight[: rows.n] for rows in parts])
        self.weight /= sum(rows.total for rows in parts)

    def scores(self, drafts: list[Draft]) -> Floats:
        pairs = zip(drafts, self.parts, strict=True)
        return np.concatenate([draft.scores(rows, self.spread)[:, : rows.n] for draft, rows in pairs], 1)

    def loss_of(self, scores: Floats) -> float:
        return float(self.loss.values(scores, self.target) @ self.weight)

    def merit(self, scores: Floats, size: float = 0) -> float:
        """The lower the better. Overconfidence is forgiven in part, since calibration will mend it."""
        loss = self.loss_of(scores)
        if self.loss.classifies:
            loss = min(loss, self.loss_of(COOLING * scores))
        merit = self.loss.merit(loss) + self.thrift * math.log(size + SMALL)
        return merit if math.isfinite(merit) else math.inf

    def lap(self, drafts: list[Draft], scores: Floats, train_loss: float = 0.0) -> Lap:
        size = drafts[0].n_parameters
        return Lap(drafts, scores, size, self.loss_of(scores), self.merit(scores, size), max(train_loss, 0))


class Track:
    def __init__(self, learners: list[Learner], jury: Jury) -> None:
        self.learners, self.jury = learners, jury
        self.laps: list[Lap] = []
        self.ended: StopReason | None = None

    def record(self) -> None:
        first, drafts = self.learners[0], [learner.draft for learner in self.learners]
        train_loss = first.rows.mean(first.draft.loss.values(first.scores, first.rows.target))
        self.laps.append(self.jury.lap(drafts, self.jury.scores(drafts), train_loss))

    @property
    def best(self) -> int:
        return min(range(len(self.laps)), key=lambda number: self.laps[number].merit)

    @property
    def merit(self) -> float:
        return self.laps[self.best].merit

    @property
    def stalled(self) -> int:
        """The rounds since the merit last came near its best."""
        enough = self.merit + NEGLIGIBLE * self.jury.thrift
        return (
            len(self.laps) - 1 - next(number for number, lap in enumerate(self.laps) if lap.merit <= enough)
        )

    def state(self) -> Any:
        return self.laps, self.ended, [(learner.rng, learner.relevance) for learner in self.learners]

    def restore(self, state: Any) -> None:
        self.laps, self.ended, learners = state
        for learner, draft, (rng, relevance) in zip(
            self.learners, self.laps[-1].drafts, learners, strict=True
        ):
            learner.adopt(draft)
            learner.draft, learner.rng, learner.relevance = draft, rng, relevance
