"""One ticket's turn in a slot: its runs are fitted, watched, and retried if their process dies."""

import logging
import os
import time
from typing import Any

from ontonet_service.errors import NotFound
from ontonet_service.jobs.queue import PRIORITY_PER_SECOND
from ontonet_service.settings import Settings
from ontonet_service.worker.ledger import Attempt, Ledger
from ontonet_service.worker.messages import Checkpoint, Failed, Order, RoundEnded, Stop, Succeeded
from ontonet_service.worker.slots import ProcessDied, Slot

TICK = 0.15  # seconds between a fit's reports, and so the time that it takes to notice a cancellation
CHECKPOINTS_PER_TURN = 5
WORK_PER_START = 5  # a turn lasts this many times what the fit took to get going, so that turns cost little

log = logging.getLogger(__name__)


class Shift:
    """Tells every turn when its worker is leaving."""

    hand_over_at = float("inf")  # by time.monotonic()

    @property
    def is_ending(self) -> bool:
        return self.hand_over_at != float("inf")


class Turn:
    def __init__(self, settings: Settings, ledger: Ledger, slot: Slot, shift: Shift) -> None:
        self._settings, self._ledger, self._slot, self._shift = settings, ledger, slot, shift
        self._began = time.monotonic()

    def take(self, job_id: str, ticket: str) -> None:
        """Returns once the ticket has no runs left. Raises `Superseded` if one is taken away."""
        crash = None
        while True:
            if not self._slot.is_alive():
                self._slot.restart()
            attempt = self._ledger.begin(job_id, ticket, crash)
            if attempt is None:
                return
            try:
                crash = None
                if self._should_yield(attempt) or not self._fit(attempt):
                    log.info("run %d handed back to the queue", attempt.run)
                    self._ledger.hand_back(attempt, self._priority(attempt))
            except ProcessDied as ending:
                crash = f"its process died ({ending})"
                log.warning("run %d was cut off: %s", attempt.run, crash)

    def _fit(self, attempt: Attempt) -> bool:
        """Returns whether the run came to its end, and did not give way."""
        log.info("run %d started, attempt %d", attempt.run, attempt.number)
        ending = None
        try:
            self._send_order(attempt)
            ending, rounds = self._watch(attempt)
        except NotFound as missing:
            ending, rounds = Failed(f"{missing} It was deleted before the job could use it."), []
        finally:
            if not isinstance(ending, Succeeded) or self._slot.memory() > self._settings.max_fit_bytes / 2:
                self._slot.kill()  # the only way to interrupt a fit, or to be sure of its memory back
        if ending is None:
            return False
        self._ledger.finish(attempt, rounds, ending)
        if isinstance(ending, Failed):
            log.error("run %d failed: %s", attempt.run, ending.traceback or ending.reason)
        else:
            log.info("run %d succeeded", attempt.run)
        return True

    def _send_order(self, attempt: Attempt) -> None:
        self._slot.send(
            Order(
                attempt.spec,
                attempt.trial,
                self._ledger.inputs(attempt, self._slot.dataset_ids),
                attempt.checkpoint,
                checkpoint_seconds=self._settings.turn_seconds / CHECKPOINTS_PER_TURN,
                max_threads=max(1, (os.cpu_count() or 1) // self._settings.slots),
            )
        )
        self._slot.dataset_ids = attempt.spec.dataset_ids
        if attempt.stop_requested:
            self._slot.send(Stop())

    def _watch(self, attempt: Attempt) -> tuple[Succeeded | Failed | None, list[dict[str, Any]]]:
        """How the fit ended, or None if it is to give way; and the rounds that are yet to be stored."""
        rounds: list[dict[str, Any]] = []
        began, start_up, stop_sent = time.monotonic(), None, attempt.stop_requested
        report_due = began + TICK
        while True:
            news = self._slot.receive(max(0.0, report_due - time.monotonic()))
            now = time.monotonic()
            if isinstance(news, Succeeded | Failed):
                return news, rounds
            if news and start_up is None:
                start_up = now - began
            if isinstance(news, RoundEnded):
                rounds.append(news.round)
            checkpoint = news.state if isinstance(news, Checkpoint) else None
            if now < report_due and not checkpoint:
                continue
            if self._slot.memory() > self._settings.max_fit_bytes:
                return Failed(self._too_much_memory()), rounds
            if self._ledger.report(attempt, rounds, checkpoint) and not stop_sent:
                self._slot.send(Stop())
                stop_sent = True
            rounds, report_due = [], time.monotonic() + TICK
            has_paid_off = now - began > WORK_PER_START * (start_up or 0) or self._shift.is_ending
            if now > self._shift.hand_over_at or (
                checkpoint and has_paid_off and self._should_yield(attempt)
            ):
                return None, []

    def _should_yield(self, attempt: Attempt) -> bool:
        is_over = time.monotonic() - self._began > self._settings.turn_seconds
        return self._shift.is_ending or (
            is_over and self._ledger.is_anyone_owed_a_turn(attempt.job_id, self._priority(attempt))
        )

    def _priority(self, attempt: Attempt) -> int:
        return attempt.priority + int(PRIORITY_PER_SECOND * (time.monotonic() - self._began))

    def _too_much_memory(self) -> str:
        limit = self._settings.max_fit_bytes.human_readable(decimal=True)
        return (
            f"The fit needed more than the {limit} of memory that one fit may use. "
            "Use fewer rows, columns or nodes, or raise ONTONET_MAX_FIT_BYTES."
        )
