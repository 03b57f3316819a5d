"""Runs the tracks round by round until none improves, and settles what each gives to the final network.

Training gain cannot tell whether boxes or smooth nodes suit a table: searched edges overstate theirs, and
smooth nodes earn theirs only when retuned together. So a track without boxes races the mixed one, and
held-out rows decide.
"""

import pickle
import time
from dataclasses import dataclass
from functools import partial

import numpy as np

from ontonet.arrays import Floats
from ontonet.training.budget import Budget
from ontonet.training.learner import Learner
from ontonet.training.linear import fit_tables
from ontonet.training.outcome import Contender, Monitor, Round, StopReason
from ontonet.training.strategies import Strategy
from ontonet.training.threads import Spread
from ontonet.training.track import Lap, Track

MOST_ROUNDS = 100
HOPELESS = 0.08  # a track this far behind in merit, after three more rounds at its pace, gives up


@dataclass(frozen=True)
class Verdict:
    winner: Lap
    entrants: list[Lap]  # those that may share in the final network, the winner among them
    round: int
    reason: StopReason


class Race:
    def __init__(self, tracks: list[Track], strategy: Strategy, monitor: Monitor, validated: bool) -> None:
        self.tracks, self.strategy, self.monitor, self.validated = tracks, strategy, monitor, validated
        self.history: list[Round] = []
        self.leaders: list[Lap] = []  # by round
        self.baseline: Floats = np.empty(0)  # the linear fit's scores on the jury's rows

    def run(self, budget: Budget, spread: Spread) -> Verdict:
        interruption = None
        while running := [track for track in self.tracks if not track.ended]:
            if self.history:
                if interruption := budget.interruption():
                    break
                running = self._advance(running, spread)
                interruption = budget.interruption()
            self._report(running)
            if interruption:  # a round cut short may be the best so far, but is no place to resume from
                break
            if running:
                self._retire(running)
                self.monitor.checkpoint(partial(self._state, budget))
        return self._verdict(interruption)

    def _advance(self, running: list[Track], spread: Spread) -> list[Track]:
        """One round on every fold; returns the tracks that could take it."""

        def step(learner: Learner) -> bool:
            learner.contenders = []
            moved = self.strategy.round(learner, len(self.history))
            if moved:
                fit_tables(learner)
            return moved

        learners = [learner for track in running for learner in track.learners]
        moved = dict(zip(learners, spread(step, learners), strict=True))
        for track in running:
            if not any(moved[learner] for learner in track.learners):
                track.ended = self._limit(track.learners[0])
        return [track for track in running if not track.ended]

    def _limit(self, learner: Learner) -> StopReason:
        budget = learner.setting.budget
        unfilled = self.strategy.sized and learner.draft.n_nodes < learner.setting.quotas.sum()
        if self.strategy.patient and len(self.history) > 1 and not unfilled:
            return "complete"
        if learner.draft.n_nodes >= budget.max_nodes:
            return "node_limit"
        return "parameter_limit" if budget.max_parameters < float("inf") else "no_gain"

    def _report(self, running: list[Track]) -> None:
        if not running:
            return
        for track in running:
            track.record()
        leader = min(running, key=lambda track: track.laps[-1].merit)
        self.leaders.append(leader.laps[-1])
        contenders = _combined(leader.learners[0].contenders)
        self.history.append(leader.laps[-1].as_round(len(self.history), contenders, self.validated))
        self.monitor.on_round(self.history[-1])

    def _retire(self, running: list[Track]) -> None:
        lead = min(track.merit for track in self.tracks)
        for track in () if self.strategy.patient else running:
            laps, patience = track.laps, track.learners[0].setting.recipe.patience
            pace = (laps[-3].merit - laps[-1].merit) / 2 if len(laps) > 3 else float("inf")
            hopeless = track.merit - lead > HOPELESS + 3 * max(pace, 0)
            if track.stalled >= patience or hopeless or len(laps) > MOST_ROUNDS:
                track.ended = "no_gain"

    def _verdict(self, interruption: StopReason | None) -> Verdict:
        winner = min(self.tracks, key=lambda track: track.merit)
        number = len(winner.laps) - 1 if self.strategy.sized else winner.best
        lap, reason = winner.laps[number], interruption or winner.ended or "no_gain"
        if not self.validated or lap.drafts[0].frozen or self.strategy.sized:
            return Verdict(lap, [lap], number, reason)
        near_best = [
            lap for track in self.tracks for lap in track.laps[max(track.best - 1, 0) : track.best + 3]
        ]
        return Verdict(lap, near_best, number, reason)

    def _state(self, budget: Budget) -> bytes:
        spent = time.monotonic() - budget.started
        return pickle.dumps(
            (spent, self.history, self.leaders, self.baseline, [track.state() for track in self.tracks])
        )

    def restore(self, state: bytes) -> None:
        _, self.history, self.leaders, self.baseline, tracks = pickle.loads(state)
        for track, each in zip(self.tracks, tracks, strict=True):
            track.restore(each)


def seconds_spent(state: bytes) -> float:
    """How long the fit had run when it left this checkpoint."""
    return float(pickle.loads(state)[0])


def _combined(contenders: list[Contender]) -> list[Contender]:
    """One entry for each function, best first, though a round may have held several contests."""
    entries: dict[str, Contender] = {}
    for each in sorted(contenders, key=lambda each: -each["gain"]):
        if (first := entries.setdefault(each["function"], each)) is not each:
            first["candidates"] += each["candidates"]
            first["won"] += each["won"]
    return list(entries.values())
