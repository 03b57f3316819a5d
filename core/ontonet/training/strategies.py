"""How a network gets its nodes, each as what one round does. A round returns False at its end."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from ontonet.training.candidates import charges
from ontonet.training.conversion import freeze
from ontonet.training.exact import exactly
from ontonet.training.growing import add_nodes, next_count
from ontonet.training.learner import Learner
from ontonet.training.pruning import remove, remove_inputs, remove_share


def grow(learner: Learner, round: int) -> bool:
    """Train candidates of every function, add the best, and retune all nodes."""
    if not add_nodes(learner, next_count(learner)):
        return False
    learner.tune()
    return True


def ontogenic(learner: Learner, round: int) -> bool:
    """Add generously, then remove the nodes and inputs that no longer pay their way, old or new."""
    if not add_nodes(learner, next_count(learner) * 3 // 2 + 1):
        return False
    learner.tune()
    remove(learner, by_node=0.5 * charges(learner.draft, learner.draft.nodes, learner.rows.n))
    remove_inputs(learner, price=0.05)
    learner.tune(0.5)
    return True


def prune(learner: Learner, round: int) -> bool:
    """Start large and mixed; then remove the least salient nodes and inputs, and retune."""
    if round == 1:
        size = learner.draft.n_nodes + int(np.clip(learner.rows.n * len(learner.scores) ** 0.5 / 25, 24, 500))
        before = learner.draft.n_nodes
        for share in (16, 16, 8, 4, 4, 4):
            if add_nodes(learner, size // share, keep_all=True):
                learner.tune()
        return learner.draft.n_nodes > before
    if learner.draft.nodes.n <= 1:
        return False
    remove_share(learner, max(1, learner.draft.nodes.n * 3 // 10))
    remove_inputs(learner, price=0.05)
    learner.tune()
    return True


def cascade(learner: Learner, round: int) -> bool:
    """As `grow`, but the new nodes are then frozen, and later ones read them beside the inputs."""
    if not add_nodes(learner, next_count(learner)):
        return False
    learner.tune(2.0)
    learner.adopt(freeze(learner.draft))
    return True


def fixed(learner: Learner, round: int) -> bool:
    """Fill a given architecture with the best candidates of each function, and tune all their parameters."""
    if round > 1:
        return False
    setting = learner.setting
    for done, due in ((0, 0.25), (0.25, 0.5), (0.5, 1)):
        counts = np.ceil(due * setting.quotas) - np.ceil(done * setting.quotas)
        for kind, count in zip(setting.kinds, counts.astype(int), strict=True):
            if add_nodes(learner, count, np.array([kind]), keep_all=True):
                learner.tune(0.5)
    learner.tune(2.0)
    return True


@dataclass(frozen=True)
class Strategy:
    round: Callable[[Learner, int], bool]
    patient: bool = False  # it runs to its end, whatever the held-out loss does on the way
    sized: bool = False  # the user chose the size, so the last network is the result and is not compressed

    def for_noiseless_rows(self) -> "Strategy":
        return self if self.patient else replace(self, round=exactly(self.round, self.round is cascade))


STRATEGIES = {
    "grow": Strategy(grow),
    "ontogenic": Strategy(ontogenic),
    "prune": Strategy(prune, patient=True),
    "cascade": Strategy(cascade),
    "fixed": Strategy(fixed, patient=True, sized=True),
}
