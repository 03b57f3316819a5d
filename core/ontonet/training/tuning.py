"""Tunes all of a draft's parameters together, by Adam on blocks of rows."""

from collections.abc import Callable
from functools import lru_cache, partial

import numpy as np

from ontonet.arrays import Floats
from ontonet.compiled.node_kernel import BLOCK
from ontonet.compiled.nodes import Nodes
from ontonet.training.descent import descend
from ontonet.training.draft import OFF, Draft
from ontonet.training.pool import HIGH, LARGEST, LOW, PRECISION, STRIDE
from ontonet.training.rows import Rows
from ontonet.training.threads import Spread

RATE = 0.042  # the longest step, in each parameter's own stride
MANY_ROWS = 100_000  # from here on, several replicas descend side by side and are averaged after each stretch
REPLICAS = 4
STRETCH = 500_000  # parameters times steps between looks at the clock: some tens of milliseconds


def tune(
    draft: Draft,
    rows: Rows,
    steps: int,
    rng: np.random.Generator,
    interrupted: Callable[[], object],
    *,
    rate: float = 1.0,
    offset: Floats | None = None,
    spread: Spread = map,
) -> Draft:
    """`steps` blocks are visited. `offset` [outputs, rows] takes the place of the level tables' scores."""
    n_blocks, replicas = rows.x.shape[1] // BLOCK, REPLICAS if rows.n >= MANY_ROWS else 1
    priors = _priors(draft)
    priors[PRECISION] *= draft.dispersion / n_blocks
    states = np.zeros((replicas, 4, priors.shape[1]), np.float32)
    states[:, 0] = np.concatenate([draft.nodes.settings, draft.nodes.weights, draft.weights], axis=None)
    steps = max(steps // replicas, 1)
    order = (
        rng.random((-(-steps * replicas // n_blocks), n_blocks)).argsort().ravel()[: steps * replicas] * BLOCK
    )
    starts, rates = order.reshape(replicas, steps), _schedule(steps) * np.float32(RATE * rate)
    arrays = (rows.x, rows.target, rows.weight, draft.offset(rows) if offset is None else offset)

    def run(stretch: slice, replica: int) -> None:
        state = states[replica]
        now, slopes = _viewed(draft, state[0]), _viewed(draft, state[1])
        parts = (slopes.nodes.settings, slopes.nodes.weights, slopes.weights)
        plan = (starts[replica, stretch], rates[stretch])
        descend(
            draft.pool.kernels,
            now.nodes,
            now.weights,
            parts,
            state,
            priors,
            arrays,
            draft.loss.compiled,
            plan,
            draft.scratch(),
        )

    length = max(STRETCH // priors.shape[1], 16)
    for first in range(0, steps, length):
        if first and interrupted():
            break
        if replicas == 1:
            run(slice(first, first + length), 0)
        else:
            list(spread(partial(run, slice(first, first + length)), range(replicas)))
            states[:] = states.mean(axis=0)
    return _viewed(draft, states[0, 0].copy())


def _priors(draft: Draft) -> Floats:
    by_output = np.zeros((6, *draft.weights.shape), np.float32)
    # Each of many classes has few rows in a block, so its weights' slopes are noisy and need shorter steps.
    crowding = max(len(draft.weights) / 3, 1) ** 0.3
    stride = 1.2 / crowding if draft.loss.classifies else draft.dispersion**0.5
    by_output[STRIDE] = (draft.ridge < OFF) * stride
    by_output[PRECISION], by_output[LOW], by_output[HIGH] = draft.ridge, -LARGEST, LARGEST
    return np.concatenate([*draft.pool.priors(draft.nodes), by_output.reshape(6, -1)], axis=1)


def _viewed(draft: Draft, flat: Floats) -> Draft:
    """The draft, with its parameters as views of one flat array."""
    kinds, sizes, settings, inputs, weights = draft.nodes
    a, b = settings.size, settings.size + weights.size
    nodes = Nodes(kinds, sizes, flat[:a].reshape(settings.shape), inputs, flat[a:b].reshape(weights.shape))
    return draft._replace(nodes=nodes, weights=flat[b:].reshape(draft.weights.shape))


@lru_cache(maxsize=64)
def _schedule(steps: int) -> Floats:
    """A short rise and a straight fall to 0, times the correction for Adam's averages starting at 0."""
    step = np.arange(1, steps + 1)
    unbiased = np.sqrt(1 - 0.98**step) / (1 - 0.9**step)
    return (np.minimum(step / (0.1 * steps), 1) * (1 - (step - 1) / steps) * unbiased).astype(np.float32)
