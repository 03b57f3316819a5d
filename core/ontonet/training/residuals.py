"""What a draft still gets wrong, as the slopes and curvatures of its log likelihood."""

from collections.abc import Iterable, Iterator
from functools import reduce

import numpy as np

from ontonet.arrays import Floats
from ontonet.compiled.nodes import Nodes
from ontonet.training.draft import Draft
from ontonet.training.rows import Rows
from ontonet.training.threads import Spread

CHUNK = 2048  # rows whose signals are held at once


class Residuals:
    def __init__(self, draft: Draft, rows: Rows, scores: Floats, spread: Spread = map) -> None:
        self.draft, self.rows, self.scores, self.spread = draft, rows, scores, spread
        slopes, curvatures = draft.derivatives(scores, rows)
        weight = rows.weight / np.float32(draft.dispersion)
        self.slopes, self.curvatures = slopes * weight, curvatures * weight  # [outputs, rows]
        self.curvature = self.curvatures[0] if len(scores) == 1 else self.curvatures.mean(axis=0)  # [rows]

    def chunks(self, most: float = np.inf) -> Iterator[slice]:
        return (slice(start, start + CHUNK) for start in range(0, int(min(most, len(self.curvature))), CHUNK))

    def screen(self, nodes: Nodes, most: float = np.inf) -> tuple[Floats, Floats]:
        """Each node's gain [nodes] and weights [outputs, nodes] if it alone were added, on the first rows."""

        def sums(part: slice) -> Floats:
            return self._moments(self.draft.values(nodes, self.rows.x[:, part]), part)

        return self._gains(self.spread(sums, self.chunks(most)))

    def screen_inputs(self, power: int = 1) -> Floats:
        """[inputs] the same gain for a power of each input."""
        return self._gains(self._moments(self.rows.x[:, part] ** power, part) for part in self.chunks())[0]

    def _moments(self, values: Floats, part: slice) -> Floats:
        curvature = self.curvature[part]
        values -= (values @ curvature / (curvature.sum() + 1e-20))[:, None]
        pull = self.slopes[:, part] @ values.T
        return np.concatenate([pull, (np.square(values, out=values) @ curvature)[None]])

    def _gains(self, by_chunk: Iterable[Floats]) -> tuple[Floats, Floats]:
        moments = reduce(np.add, by_chunk)
        weights = -moments[:-1] / (moments[-1] + self.draft.node_ridge)
        return -0.5 * np.einsum("kn,kn->n", weights, moments[:-1]), weights
