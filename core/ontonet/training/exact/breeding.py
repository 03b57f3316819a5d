"""Candidates found by mutation. It finds narrow and oddly placed nodes, to which no gradient leads."""

import numpy as np

from ontonet.arrays import Floats, Integers
from ontonet.compiled.nodes import Nodes
from ontonet.training.learner import Learner
from ontonet.training.pool import HIGH, LOW, Slots
from ontonet.training.starts import random_nodes

GENERATIONS = 12
OFFSPRING = 8  # of each survivor, itself among them
WORK = 4e5  # nodes times rows in a generation
DETAIL = 100  # a node may start as narrow as if this many shared the space


def bred(learner: Learner) -> Nodes:
    """The best that it finds of each function."""
    residuals, pool, kinds, rng = learner.residuals(), learner.draft.pool, learner.setting.kinds, learner.rng
    x, n = residuals.rows.x, residuals.rows.n
    survivors = int(np.clip(WORK / x.shape[1] / len(kinds) / OFFSPRING, 1, 32))
    size = survivors * OFFSPRING
    nodes = random_nodes(
        pool, kinds.repeat(size), x, rng.integers(n, size=(2, len(kinds) * size)), rng, detail=DETAIL
    )
    for _ in range(GENERATIONS):
        strength = np.exp(rng.uniform(-3.5, 0.3, nodes.n)) * (np.arange(nodes.n) % OFFSPRING > 0)
        nodes = nodes._replace(
            settings=_mutated(nodes.settings, pool.settings, nodes.kinds, strength, rng),
            weights=_mutated(
                nodes.weights, pool.weights, nodes.kinds[nodes.owners], strength[nodes.owners], rng
            ),
        )
        with np.errstate(all="ignore"):  # a mutant that overflows ranks last
            gains = residuals.screen(nodes)[0].reshape(len(kinds), size)
        best = np.argsort(-gains)[:, :survivors] + size * np.arange(len(kinds))[:, None]
        nodes = nodes.take(best.ravel().repeat(OFFSPRING))
    return nodes.take(size * np.arange(len(kinds)))


def _mutated(
    values: Floats, slots: Slots, kinds: Integers, strength: Floats, rng: np.random.Generator
) -> Floats:
    moved = values + strength[:, None] * (np.abs(values) + 0.5) * rng.standard_normal(values.shape)
    return np.clip(moved, slots.priors[LOW, kinds], slots.priors[HIGH, kinds]).astype(np.float32)
