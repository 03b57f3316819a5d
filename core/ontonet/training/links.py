"""Enhanced inputs (Duch and Jankowski 2001, §2), stored as a network's leading nodes."""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy import special

from ontonet.arrays import Floats
from ontonet.network import Network, Node
from ontonet.options import TrainingOptions
from ontonet.training.draft import Draft
from ontonet.transfer import find_function

MOST_LINKS = 16
SCREENED_ROWS = 4096
SCREENED_INPUTS = 256  # those most related to the target; all their products are tried
FINALISTS = 48  # inputs that get functions of their own, and likewise products
FALSE_ALARMS = 0.02  # the chance that a target with nothing more to tell gets another link
RIDGE = 0.5  # a link has passed a test, so its weight starts freer than an input's
MARGIN = 1.1  # on the sphere's radius to the power α, so that new rows seldom fall outside


def link_values(links: Sequence[Node], x: Floats) -> Floats:
    """[links, rows] from inputs x [inputs, rows]."""
    network = Network(len(x), tuple(links), np.zeros((len(x) + len(links), 1)), np.zeros(1))
    return network.signals(x)[len(x) :]


def size_of(links: Sequence[Node], outputs: int) -> int:
    """The numbers that these links add to a network."""
    return sum(link.weights.size + link.settings.size + len(link.inputs) + outputs for link in links)


def linked(draft: Draft, links: tuple[Node, ...]) -> Draft:
    """A draft of no nodes, with these as further inputs on its linear path."""
    places = [draft.n_inputs] * len(links)
    weights, ridge = np.insert(draft.weights, places, 0, axis=1), np.insert(draft.ridge, places, RIDGE)
    return draft._replace(
        weights=np.ascontiguousarray(weights), ridge=ridge, frozen=links, n_links=len(links)
    )


def renormalising(x: Floats, options: TrainingOptions) -> tuple[Node, ...]:
    """If asked for, the coordinate (R^α − Σ|xᵢ|^α)^(1/α) that puts every row at Minkowski distance R.

    It is scaled like any other input, and does not depend on the target.
    """
    if options.renormalise is None or not len(x):
        return ()
    alpha, scale = max(options.renormalise, 0.01), 1 / max(float(np.abs(x).max()), 1e-6)
    totals = sum(np.abs(scale * row.astype(float)) ** alpha for row in x)
    kappa = 1 / (MARGIN * max(float(np.max(totals)), 1.0))
    heights = (1 - kappa * np.asarray(totals)) ** (1 / alpha)
    gain = 1 / max(heights.std(), 1e-6)
    settings = np.array([-gain * heights.mean(), gain, kappa, alpha])
    return (Node(find_function("sphere:identity"), np.arange(len(x)), np.full((len(x), 1), scale), settings),)


def screened(
    x: Floats, slopes: Floats, curvature: Floats, room: float, noise: float = 0.0
) -> tuple[Node, ...]:
    """Products, powers, and periodic, sigmoidal and Gaussian functions of x that tell more than x does.

    slopes [outputs, rows] and curvature [rows] are a loss's, on rows in random order. Links are taken best
    first, each while a test finds it informative beyond those before it, and `room` numbers last.
    `noise` is the least variance to assume of slope / √curvature.
    """
    x, slopes, curvature = (each[..., :SCREENED_ROWS].astype(float) for each in (x, slopes, curvature))
    root = np.sqrt(curvature + 1e-30)
    left = slopes / root  # what is still unexplained, in units in which the loss is a plain square
    left -= np.outer(left @ root / (root @ root), root)
    relation = sum(_gains(_centred(x**power, root), left) for power in (1, 2))
    inputs = np.argsort(-np.asarray(relation), kind="stable")[: min(SCREENED_INPUTS, x.shape[1] // 4)]
    basis = np.linalg.qr(np.vstack([root, x[inputs] * root]).T)[0]
    left -= left @ basis @ basis.T
    candidates = [*_products(x, inputs.tolist(), left * root), *_curves(x, inputs[:FINALISTS].tolist())]
    if not candidates:
        return ()
    values = link_values(candidates, x) * root
    floor = 1e-3 * np.vecdot(values, values) + 1e-30  # less than this is no new signal
    values -= values @ basis @ basis.T
    tests, outputs = len(candidates) + len(inputs) ** 2 / 2, max(len(left) - 1, 1)
    bar = special.chdtri(len(left), FALSE_ALARMS / tests)
    least = noise + 1e-9 * np.square(left).mean() + 1e-12
    links: list[Node] = []
    while len(links) < MOST_LINKS:
        gains = _gains(values, left) * (np.vecdot(values, values) > floor)
        leaders = (j for j in np.argsort(-gains)[:8] if gains[j] and _evidence(values[j], left, least) > bar)
        best = next(leaders, None)
        if best is None or (room := room - size_of([candidates[best]], outputs)) < 0:
            break
        links.append(candidates[best])
        axis = values[best] / np.linalg.norm(values[best])
        left -= np.outer(left @ axis, axis)
        values -= np.outer(values @ axis, axis)
    return tuple(links)


def _evidence(signal: Floats, left: Floats, least: float) -> float:
    """The lesser χ² under even noise and under each row's own, so that outliers do not pass for signal."""
    axis = signal / np.linalg.norm(signal)
    pull = left @ axis
    squares = np.square((left - np.outer(pull, axis)) / np.maximum(1 - axis**2, 1e-6))
    return float((pull**2 / (np.maximum(np.maximum(squares @ axis**2, squares.mean(axis=1)), least))).sum())


def _centred(values: Floats, root: Floats) -> Floats:
    return (values - (values @ root**2 / (root @ root))[:, None]) * root


def _gains(values: Floats, left: Floats) -> Floats:
    """[signals] the squared error that each would remove on its own."""
    return np.square(left @ values.T).sum(axis=0) / (np.vecdot(values, values) + 1e-12)  # type: ignore[no-any-return]


def _products(x: Floats, inputs: list[int], slopes: Floats) -> Iterator[Node]:
    """The pairs that follow the slopes best, each scaled to unit spread."""
    own = x[inputs]
    strongest = slopes[np.argsort(-np.square(slopes).sum(axis=1))[:8]]
    variances = (own**2 @ (own**2).T) / x.shape[1] - np.square(own @ own.T / x.shape[1])
    promise = sum(np.square(own * each @ own.T) for each in strongest) / np.maximum(variances, 1e-6)
    first, second = np.triu(variances > 1e-6, 1).nonzero()
    for pair in np.argsort(-promise[first, second], kind="stable")[:FINALISTS]:
        i, j = first[pair], second[pair]
        weights = np.full((2, 1), variances[i, j] ** -0.25)
        yield Node(find_function("pairs:identity"), np.sort([inputs[i], inputs[j]]), weights, np.zeros(1))


def _curves(x: Floats, inputs: list[int]) -> Iterator[Node]:
    """Functions of w·x + θ for single inputs. Any function of a two-valued input is linear in it."""
    for number in inputs:
        row = x[number]
        if not ((row > row.min()) & (row < row.max())).any():
            continue
        unit = 1 / max(row.std(), 1e-6)
        powers = [("square", np.mean(row**4) ** (-1 / 4), 0.0), ("cube", np.mean(row**6) ** (-1 / 6), 0.0)]
        waves = [("sine", w * unit, phase) for w in (1, 2, 3, 4, 6) for phase in (0.0, np.pi / 2)]
        places = np.quantile(row, [0.2, 0.5, 0.8])
        bends = [(name, 2 * unit, -2 * unit * place) for name in ("tanh", "gaussian") for place in places]
        for output, w, theta in powers + waves + bends:
            weights = np.array([[min(w, 1e6)]])
            yield Node(find_function(f"inner:{output}"), np.array([number]), weights, np.array([theta]))
