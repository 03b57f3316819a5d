"""What follows the least-squares solve: effects of rare levels, and probabilities from class scores."""

import numpy as np

from ontonet.arrays import Floats, Integers

LEVEL_EVIDENCE = 3.0  # standard errors by which levels must differ before a table is worth its numbers
CALIBRATING_ROWS = 2048  # enough to settle two numbers
PRECISIONS = np.array([0.01, 1.0])  # of the priors on the two; they keep separable rows from asking certainty


def level_effects(errors: Floats, weight: Floats, codes: Integers, n_levels: int) -> Floats:
    """[outputs, levels] each level's mean error, shrunk by as much as the levels' spread calls for."""
    counts = np.bincount(codes, weight, n_levels)
    sums = np.array([np.bincount(codes, weight * each, n_levels) for each in errors])
    chance = np.bincount(codes, weight**2, n_levels) * np.average(errors**2, 1, weight)[:, None] + 1e-30
    cells = np.count_nonzero(counts)
    excess = (sums**2 / chance).sum() / len(errors) - cells
    if excess < LEVEL_EVIDENCE * np.sqrt(2 * cells):
        return 0 * sums
    return sums / (counts + counts.sum() / excess)  # type: ignore[no-any-return]


def log_odds(
    scores: Floats, target: Floats, weight: Floats, shares: Floats, plain: bool
) -> tuple[float, Floats]:
    """The gain and shift [outputs, 1] that make gain·scores + shift the likeliest log-odds.

    The shift is a multiple of the log of the classes' shares. `plain` keeps the largest score the winner.
    """
    rows = slice(None, None, 1 + len(weight) // CALIBRATING_ROWS)
    scores, target, weight, base = scores[:, rows], target[:, rows], weight[rows], np.log(shares)[:, None]
    two = len(scores) == 1
    if two:
        scores, target = np.vstack([1 - scores, scores]), np.vstack([1 - target, target])
        base = np.vstack([np.log1p(-shares), base])
    parts = np.array([scores, np.broadcast_to(base * (not plain), scores.shape)], float)

    def loss(factors: Floats) -> tuple[float, Floats]:
        logits = np.tensordot(factors, parts, 1)
        logits -= logits.max(axis=0)
        odds = np.exp(logits)
        total = odds.sum(axis=0)
        value = (np.log(total) - (logits * target).sum(axis=0)) @ weight + 0.5 * PRECISIONS @ factors**2
        return value, odds / total

    factors = np.zeros(2)
    value, chances = loss(factors)
    for _ in range(20):
        centred = (parts - (parts * chances).sum(axis=1, keepdims=True)).reshape(2, -1)
        slope = PRECISIONS * factors - centred @ (target * weight).ravel()
        step = np.linalg.solve(centred * (chances * weight).ravel() @ centred.T + np.diag(PRECISIONS), slope)
        if step @ slope < 0.02:  # nats
            break
        while (trial := loss(factors - step))[0] > value:
            step /= 2
        factors, (value, chances) = factors - step, trial
    gain, shift = max(float(factors[0]), 1e-9), factors[1] * base
    return (2 * gain, shift[1:] - shift[:1] - gain) if two else (gain, shift)
