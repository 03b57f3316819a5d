"""Tunes all of a draft's parameters together."""

from dataclasses import replace
from functools import lru_cache

import numpy as np

from ontonet.arrays import Floats
from ontonet.compiled.node_kernel import BLOCK
from ontonet.training.descent import descend
from ontonet.training.draft import OFF, Draft
from ontonet.training.knobs import T
from ontonet.training.pool import HIGH, LOW, PRECISION, STRIDE
from ontonet.training.rows import Rows


@lru_cache(maxsize=64)
def _rates(steps: int) -> Floats:
    step = np.arange(1, steps + 1)
    unbiased = np.sqrt(1 - 0.98**step) / (1 - 0.9**step)
    return (np.minimum(step / (0.1 * steps), 1) * (1 - (step - 1) / steps) * unbiased).astype(np.float32)


def tune(
    draft: Draft,
    rows: Rows,
    steps: int,
    rng: np.random.Generator,
    offset: Floats | None = None,
    rate: float = 1.0,
) -> tuple[Draft, Floats]:
    nodes, n_blocks = draft.nodes, rows.x.shape[1] // BLOCK
    by_output = np.zeros((6, *draft.weights.shape), np.float32)
    by_output[STRIDE] = (draft.ridge < OFF) * (
        T.lrv * (2.0 if draft.loss.classifies else draft.dispersion**0.5)
    )
    by_output[PRECISION], by_output[LOW], by_output[HIGH] = draft.ridge, -1e7, 1e7
    priors = np.concatenate([*draft.pool.priors(nodes, draft.relevance), by_output.reshape(6, -1)], axis=1)
    batch = min(T.batch, n_blocks)
    priors[PRECISION] *= draft.dispersion * batch / n_blocks

    state = np.zeros((4, priors.shape[1]), np.float32)
    np.concatenate([nodes.settings.ravel(), nodes.weights.ravel(), draft.weights.ravel()], out=state[0])
    a, b = nodes.settings.size, nodes.settings.size + nodes.weights.size
    (settings, weights, outputs), slopes = (
        (
            row[:a].reshape(nodes.settings.shape),
            row[a:b].reshape(nodes.weights.shape),
            row[b:].reshape(draft.weights.shape),
        )
        for row in state[:2]
    )
    nodes, loss = nodes._replace(settings=settings, weights=weights), draft.loss
    steps = max(steps // batch, 1)
    batches = rng.random((-(-steps * batch // n_blocks), n_blocks)).argsort().ravel()[: steps * batch] * BLOCK
    arrays = (rows.x, rows.target, rows.weight, draft.offset(rows) if offset is None else offset)
    descend(
        draft.pool.kernels,
        nodes,
        outputs,
        slopes,
        state,
        priors,
        arrays,
        (loss.code, loss.width, loss.quantile),
        batches.reshape(steps, batch),
        _rates(steps) * np.float32(T.lr * rate),
        draft.scratch(),
    )
    return replace(draft, nodes=nodes, weights=outputs)
