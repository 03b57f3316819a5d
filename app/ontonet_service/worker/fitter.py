"""The life of a fit process: take an order, fit, report, and wait for the next."""

import hashlib
import os
import time
import traceback
from collections.abc import Callable
from importlib import import_module
from multiprocessing.connection import Connection
from pathlib import Path
from queue import SimpleQueue
from threading import Event, Thread
from typing import Any

import numpy as np

import ontonet
from ontonet.errors import InputError
from ontonet.evaluation.comparison import Trial, TrialResult, run_trial, summarise
from ontonet.fitting import fit_table
from ontonet.model import Model
from ontonet.options import TrainingOptions
from ontonet.tables import Table, kernels
from ontonet.training import Monitor, warm_up
from ontonet.training.outcome import Round
from ontonet_service.worker.messages import Checkpoint, Failed, Order, Product, RoundEnded, Succeeded

# A checkpoint holds the engine's inner state, so only the very code that saved it may resume from it.
_SOURCES = sorted(Path(ontonet.__file__).parent.rglob("*.py"))
CHECKPOINT_TAG = hashlib.sha256(b"".join(map(Path.read_bytes, _SOURCES))).digest()
WORK_PER_CHECKPOINT = 20  # times the cost of taking one, so that checkpoints cost a fit 5% at most


def serve(pipe: Connection) -> None:
    orders: SimpleQueue[Order] = SimpleQueue()
    stop = Event()
    Thread(target=_listen, args=(pipe, orders, stop), daemon=True).start()
    tables: dict[str, Table] = {}
    while True:
        order = orders.get()
        pipe.send(_attempt(order, tables, _Reporter(pipe, order, stop)))


def rehearse() -> None:
    """Load the kernels, and all that a job imports on its way, so that the first job is as quick as any."""
    warm_up()
    kernels.warm_up()
    x = np.linspace(-1, 1, 60)
    table = Table.from_rows([{"x": value, "y": bool(abs(value) > 0.5)} for value in x.tolist()])
    fit_table(table, "y", TrainingOptions(effort="fast", random_state=0)).to_json()
    import_module("ontonet.tables.storage")  # but read nothing: that starts threads, which a fork would lose


class _Reporter(Monitor):
    def __init__(self, pipe: Connection, order: Order, stop: Event) -> None:
        self._pipe, self._order, self._stop = pipe, order, stop
        self._checkpoint_due = time.monotonic() + order.checkpoint_seconds

    def on_round(self, round: Round) -> None:
        if self._order.trial is None:  # the rounds of a thousand trials would drown a job's events
            self._pipe.send(RoundEnded(dict(round)))

    def should_stop(self) -> bool:
        return self._stop.is_set()

    def checkpoint(self, state: Callable[[], bytes]) -> None:
        began = time.monotonic()
        if began >= self._checkpoint_due and not self.should_stop():
            message = Checkpoint(CHECKPOINT_TAG + state())
            pause = WORK_PER_CHECKPOINT * (time.monotonic() - began)
            self._checkpoint_due = began + max(self._order.checkpoint_seconds, pause)
            self._pipe.send(message)

    def resume(self) -> bytes | None:
        saved = self._order.checkpoint or b""
        return saved.removeprefix(CHECKPOINT_TAG) if saved.startswith(CHECKPOINT_TAG) else None


def _listen(pipe: Connection, orders: SimpleQueue[Order], stop: Event) -> None:
    try:
        while True:
            message = pipe.recv()
            if isinstance(message, Order):
                stop.clear()
                orders.put(message)
            else:
                stop.set()
    finally:
        os._exit(1)  # the worker is gone, so nobody would hear of this fit's end


def _attempt(order: Order, tables: dict[str, Table], monitor: Monitor) -> Succeeded | Failed:
    try:
        for stale in tables.keys() - order.spec.dataset_ids:
            del tables[stale]
        while order.inputs.datasets:
            dataset_id, parquet = order.inputs.datasets.popitem()
            tables[dataset_id] = Table.from_parquet(parquet)
        if order.trial is None:
            return _make_model(order, tables, monitor)
        trial = Trial.model_validate(order.trial)
        trial = trial.model_copy(update={"options": _within(trial.options, order.max_threads)})
        result = run_trial(tables[order.spec.dataset_id], order.spec.target, trial, monitor)
        return Succeeded(result.model_dump(mode="json", exclude={"trial"}))
    except InputError as error:
        return Failed(str(error))
    except MemoryError:
        return Failed("The worker ran out of memory. Use fewer rows, columns or nodes, or a larger machine.")
    except Exception as error:
        reason = (
            f"Training met a fault in Ontonet ({type(error).__name__}: {error}). Other options may avoid it. "
            "The worker's log has the details for a bug report, under this job's id."
        )
        return Failed(reason, traceback.format_exc())


def _make_model(order: Order, tables: dict[str, Table], monitor: Monitor) -> Succeeded:
    spec, inputs, options, notes = order.spec, order.inputs, order.spec.options(), []
    report: dict[str, Any] = {}
    if spec.kind == "compare":
        leaderboard = summarise([TrialResult.model_validate(result) for result in inputs.trial_results])
        options, report = leaderboard.winner.options, {"leaderboard": leaderboard.model_dump(mode="json")}
        if len(inputs.trial_results) < inputs.n_trials:
            notes.append(
                f"The leaderboard rests on {len(inputs.trial_results):,} of {inputs.n_trials:,} trials. "
                "It leaves out each setting with a failed or stopped trial; the job's runs say which."
            )
    model = fit_table(
        tables[spec.dataset_id],
        spec.target,
        _within(options, order.max_threads),
        monitor,
        validation_table=tables[spec.validation_dataset_id] if spec.validation_dataset_id else None,
        start=Model.from_json(inputs.start_model) if inputs.start_model else None,
    )
    result = {
        "metrics": model.metrics,
        "n_nodes": model.n_nodes_,
        "n_parameters": model.n_parameters_,
        "stop_reason": model.stop_reason,
        "warnings": [*notes, *model.warnings],
    }
    report |= {"history": model.history_, "sizes": model.report.sizes}
    size_path = model.path.to_json().encode() if model.path else None
    return Succeeded(result, Product(model.to_json().encode(), report, size_path))


def _within(options: TrainingOptions, max_threads: int) -> TrainingOptions:
    """One job must not take the cores of the other slots."""
    return (
        options if 0 < options.n_jobs <= max_threads else options.model_copy(update={"n_jobs": max_threads})
    )
