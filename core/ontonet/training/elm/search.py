"""Builds a machine of the given size, or doubles the size while the leave-one-out error falls."""

import time
from collections import Counter
from dataclasses import replace
from functools import partial

import numpy as np

from ontonet.options import TrainingOptions
from ontonet.training.elm.machine import Interrupted, Machine, Machines
from ontonet.training.outcome import Monitor, Outcome, Round, Stage, StopReason

CHEAP_NODES = 512  # sizes up to this are always tried: a hard target shows no gain from the first few
THRIFT = 0.02  # the share of the squared error that more nodes must remove


def search(machines: Machines, options: TrainingOptions, monitor: Monitor) -> Outcome:
    sized, budget = options.max_nodes is not None or bool(options.node_counts), machines.budget
    built: list[Machine] = []
    history: list[Round] = []

    def record(machine: Machine) -> None:
        built.append(machine)
        history.append(_round(len(history), machine, bool(machines.folds)))
        monitor.on_round(history[-1])

    baseline = machines.build(0, machines.plain, None if options.ridge is None else 1.0, judged=not sized)
    # The baseline serves as round 0 too, unless the options would make another machine of no nodes.
    is_start = machines.direct == machines.plain and (options.ridge is None or (sized and machines.most > 0))
    record(baseline if is_start else machines.build(0, machines.direct, options.ridge, judged=not sized))
    reason: StopReason = "parameter_limit" if machines.most < machines.layer.nodes.n else "complete"
    best, took, expected = 0, np.inf, 0.0
    for size in _sizes(machines.most, at_once=sized and options.time_limit is None):
        if not sized and size > CHEAP_NODES and best < len(built) - 1:
            reason = "no_gain"
            break
        started = time.monotonic()
        try:
            if expected > budget.remaining:
                raise Interrupted
            record(machines.build(size, machines.direct, options.ridge, judged=not sized))
        except Interrupted:
            reason = budget.interruption() or "time_limit"
            break
        before, took = took, time.monotonic() - started
        # Twice the nodes take four times as long, but not while the pass over the rows costs most.
        expected = took * np.clip(2 * took / before, 2, 4)
        if sized or built[-1].error < (1 - THRIFT) * built[best].error:
            best = len(built) - 1
    path = [Stage(j, partial(replace, each.network), each.scores) for j, each in enumerate(built[: best + 1])]
    held = np.concatenate(machines.held)
    return Outcome(
        built[best].network, held, built[best].scores, baseline.scores, history, best, reason, path
    )


def _sizes(most: int, at_once: bool) -> list[int]:
    """Under a time limit even a given size is reached by doubling, so that there is a network to keep."""
    halvings = 0 if at_once else max(most.bit_length() - 5, 0)
    return [most >> j for j in range(halvings, -1, -1) if most]


def _round(number: int, machine: Machine, validated: bool) -> Round:
    network = machine.network
    return Round(
        round=number,
        n_nodes=network.n_nodes,
        n_parameters=network.n_parameters,
        nodes=dict(Counter(node.function.name for node in network.nodes[network.n_links :])),
        contenders=[],
        train_loss=machine.train_loss,
        held_out_loss=machine.held_loss if validated else None,
    )
