"""The inner loop: a network's scores, its gradient and Adam's steps, one block of rows at a time."""

from typing import Any, NamedTuple

import numpy as np
from numba import float32, intp, njit
from numba.extending import intrinsic

from ontonet.arrays import Floats, Integers
from ontonet.compiled.jit import kernel, part
from ontonet.compiled.lanes import Lanes
from ontonet.compiled.node_kernel import BLOCK
from ontonet.compiled.nodes import Nodes, load_block, place, run
from ontonet.training.losses import HUBER, LOGISTIC, POISSON, QUANTILE, SOFTMAX
from ontonet.transfer import primitives

MATRIX_OUTPUTS = 4  # from here on, BLAS beats plain loops for the output layer


class Scratch(NamedTuple):
    signals: Floats  # [inputs + 1 + nodes, BLOCK]; the row after the inputs is all ones
    memo: Floats  # [any, BLOCK] what the nodes' kernels keep for the way back
    scores: Floats  # [outputs, BLOCK]; the loss turns them into its slopes
    node_slopes: Floats  # [nodes, BLOCK]
    weight_slopes: Floats  # [outputs, inputs + 1 + nodes]


@intrinsic  # type: ignore[untyped-decorator]
def exp(typing: Any, a: Any) -> Any:
    """A float32 exponential that numba's loops can vectorise."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return primitives.exp(Lanes(builder, values[0])).value

    return float32(float32), generate


@njit(_nrt=True, no_cpython_wrapper=True, no_cfunc_wrapper=True)  # type: ignore[untyped-decorator]
def _multiply(left: Floats, right: Floats, out: Floats) -> None:
    np.dot(left, right, out)


@part
def _memo(nodes: Nodes, node: int, term: int, scratch: Scratch) -> int:
    return place(scratch.memo, node * (2 + nodes.settings.shape[1]) + term * nodes.weights.shape[1])


@part
def _forwards(
    kernels: Integers, nodes: Nodes, weights: Floats, x: Floats, start: int, scratch: Scratch, keep: int
) -> None:
    """The scores of one block. `keep` is 1 if the way back will follow."""
    signals, scores = scratch.signals, scratch.scores
    load_block(x, start, signals)
    term = intp(0)
    for node in range(len(nodes.kinds)):
        value, memo = place(signals, len(x) + 1 + node), keep * _memo(nodes, node, term, scratch)
        run(kernels, nodes, node, term, signals, value, memo, intp(0), intp(0))
        term += nodes.sizes[node]
    if len(weights) >= MATRIX_OUTPUTS:
        _multiply(weights, signals, scores)
        return
    for k in range(len(weights)):
        for i in range(BLOCK):
            scores[k, i] = 0
        for j in range(len(signals)):
            weight = weights[k, j]
            for i in range(BLOCK):
                scores[k, i] += weight * signals[j, i]


@kernel
def fill_scores(
    kernels: Integers,
    nodes: Nodes,
    weights: Floats,
    x: Floats,
    first: int,
    end: int,
    scratch: Scratch,
    out: Floats,
) -> None:
    for start in range(first, min(end, x.shape[1]), BLOCK):
        _forwards(kernels, nodes, weights, x, start, scratch, intp(0))
        for k in range(len(out)):
            scores = out[k, start : start + BLOCK]
            for i in range(BLOCK):
                scores[i] = scratch.scores[k, i]


@kernel
def to_slopes(
    loss: tuple[int, float, float], scores: Floats, target: Floats, start: int, spare: Floats
) -> None:
    """Overwrite scores [outputs, n] with the loss's slopes, for the target's n rows from `start`."""
    code, width, quantile = loss[0], float32(loss[1]), float32(loss[2])
    one, n = float32(1), scores.shape[1]
    if code == SOFTMAX:
        for i in range(n):
            spare[i] = scores[0, i]
        for k in range(len(scores)):
            for i in range(n):
                spare[i] = max(spare[i], scores[k, i])
        for k in range(len(scores)):
            for i in range(n):
                scores[k, i] = exp(scores[k, i] - spare[i])
        for i in range(n):
            spare[i] = 0
        for k in range(len(scores)):
            for i in range(n):
                spare[i] += scores[k, i]
    for k in range(len(scores)):
        f, y = scores[k], target[k, start : start + n]
        for i in range(n):
            if code == SOFTMAX:
                f[i] = f[i] / spare[i] - y[i]
            elif code == LOGISTIC:
                f[i] = one / (one + exp(min(-f[i], float32(25)))) - y[i]
            elif code == POISSON:
                f[i] = exp(min(f[i], float32(15))) - y[i]
            elif code == QUANTILE:
                f[i] = one / (one + exp((y[i] - f[i]) / width)) - quantile
            elif code == HUBER:
                f[i] = min(max(f[i] - y[i], -width), width)
            else:
                f[i] -= y[i]


@part
def _backwards(
    kernels: Integers, nodes: Nodes, weights: Floats, slopes: tuple[Floats, Floats, Floats], scratch: Scratch
) -> None:
    """Add one block's share to the slopes by the settings, the nodes' weights and the output weights."""
    signals, g, upstream = scratch.signals, scratch.scores, scratch.node_slopes
    by_setting, by_weight, by_output = slopes
    first = len(signals) - len(nodes.kinds)
    if len(weights) >= MATRIX_OUTPUTS:
        _multiply(g, signals.T, scratch.weight_slopes)
        _multiply(weights.T, g, upstream)
        for k in range(len(weights)):
            for j in range(len(signals)):
                by_output[k, j] += scratch.weight_slopes[k, j]
    else:
        for k in range(len(weights)):
            for j in range(len(signals)):
                total = float32(0)
                for i in range(BLOCK):
                    total += g[k, i] * signals[j, i]
                by_output[k, j] += total
    term = intp(0)
    for node in range(len(nodes.kinds)):
        row = first + node
        if len(weights) < MATRIX_OUTPUTS:
            row, weight = 0, weights[0, first + node]
            for i in range(BLOCK):
                upstream[0, i] = weight * g[0, i]
            for k in range(1, len(weights)):
                weight = weights[k, first + node]
                for i in range(BLOCK):
                    upstream[0, i] += weight * g[k, i]
        value, memo = place(upstream, row), _memo(nodes, node, term, scratch)
        run(kernels, nodes, node, term, signals, value, memo, place(by_weight, term), place(by_setting, node))
        term += nodes.sizes[node]


@kernel
def descend(
    kernels: Integers,
    nodes: Nodes,
    weights: Floats,
    slopes: tuple[Floats, Floats, Floats],
    state: Floats,
    priors: Floats,
    rows: tuple[Floats, Floats, Floats, Floats],
    loss: tuple[int, float, float],
    plan: tuple[Integers, Floats],
    scratch: Scratch,
) -> None:
    """One step of Adam for each block of the plan, which lists the blocks' first rows and their rates.

    state [4, parameters] holds the parameters, their slopes and Adam's two averages; `nodes`, `weights` and
    `slopes` are views of it. priors [6, parameters] is described in `pool`.
    """
    x, target, weight, offset = rows
    values, slope, mean, power = state[0], state[1], state[2], state[3]
    stride, precision, anchor, tail, low, high = (
        priors[0],
        priors[1],
        priors[2],
        priors[3],
        priors[4],
        priors[5],
    )
    for step in range(len(plan[0])):
        start, rate = plan[0][step], plan[1][step]
        for p in range(len(values)):
            slope[p] = precision[p] * (values[p] - anchor[p]) / (float32(1) + tail[p] * values[p] * values[p])
        _forwards(kernels, nodes, weights, x, start, scratch, intp(1))
        g, counts = scratch.scores, weight[start : start + BLOCK]
        for k in range(len(offset)):
            known = offset[k, start : start + BLOCK]
            for i in range(BLOCK):
                g[k, i] += known[i]
        to_slopes(loss, g, target, start, scratch.node_slopes[0])
        for k in range(len(g)):
            for i in range(BLOCK):
                g[k, i] *= counts[i]
        _backwards(kernels, nodes, weights, slopes, scratch)
        for p in range(len(values)):
            mean[p] += float32(0.1) * (slope[p] - mean[p] + float32(1e-20))
            power[p] += float32(0.02) * (slope[p] * slope[p] - power[p] + float32(1e-12))
        for p in range(len(values)):
            moved = values[p] - rate * stride[p] * mean[p] / np.sqrt(power[p])
            values[p] = min(max(moved, low[p]), high[p])
