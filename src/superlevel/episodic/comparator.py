"""The best fixed policy in hindsight, by branch and bound.

Episodes that share a kernel pool their losses, which leaves one model k for each kernel. By the
performance difference lemma a policy's total is sum_k V*_k(s_0) plus its weighted gaps,

    sum_k sum_s d_k(s) (Q*_k(s, pi(s)) - V*_k(s)),

where d_k(s) is its chance of reaching s in model k. No term is negative, and fixing the earlier
layers fixes d in the next. So the search fixes states in order, and bounds a node by the gaps so
far plus the least gap of each open state in its layer. The last layer needs no branching.
"""

from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from superlevel.certificate import Certificate
from superlevel.episodic.adversary import Adversary, BigIntegers
from superlevel.episodic.bounds import CertifiedBounds
from superlevel.episodic.layout import whole

DEFAULT_NODES = 200_000
MAX_NODES = 10**8
_CELLS_PER_NODE = 500  # a node that enters a layer counts once more for so much work
_MAX_CELLS = 150_000_000  # below the checker's limit


@dataclass(frozen=True)
class BestPolicy(CertifiedBounds):
    """Bounds on the least total loss. `policy` has one action per state, and loses `upper`."""

    policy: tuple[int, ...]
    nodes: int
    certificate: Certificate = field(repr=False)

    def regret_of(self, loss: Fraction) -> CertifiedBounds:
        return CertifiedBounds(loss - self.upper, loss - self.lower)


class _Node(NamedTuple):
    bound: int
    layer: int
    fixed: tuple[tuple[int, int], ...]  # (state, action), in this layer and the earlier ones
    chance: BigIntegers  # [kernel][place in this layer]
    unfixed: list[tuple[int, list[tuple[int, int]]]]  # a state, and its (gap, action) in order


def best_policy(adversary: Adversary, *, nodes: int = DEFAULT_NODES) -> BestPolicy:
    """A search that needs more than `nodes` nodes is cut short, and gives certified bounds."""
    search = _BranchAndBound(adversary)
    tree, lower, upper, policy = search.run(whole(nodes, "nodes", 1, MAX_NODES))
    bounds = [Fraction(search.optimal_total + gap, search.scale) for gap in (lower, upper)]
    certificate = Certificate(
        "episodic/comparator",
        {"adversary": adversary.document()},
        {"policy": policy, "tree": tree, "bounds": bounds},
    )
    return BestPolicy(bounds[0], bounds[1], tuple(policy), len(tree), certificate.checked())


class _BranchAndBound:
    """In integers: chances in layer h are over D^h, and gaps there are over scale / D^h."""

    def __init__(self, adversary: Adversary) -> None:
        self.layout = layout = adversary.layout
        self.count = len(adversary.kernels)
        self.kernels, unit, losses, loss_unit = adversary.numerators
        pooled: Any = np.zeros((self.count, *losses.shape[1:]), dtype=object)
        for (k, i), times in adversary.counts.items():
            pooled[k] += times * losses[i]
        self.scale = loss_unit * unit**layout.horizon
        self.gaps: list[BigIntegers] = []
        value: Any = np.zeros((self.count, 1), dtype=object)
        for h in reversed(range(layout.horizon)):
            here = layout.ranges[h]
            q = pooled[:, here.start : here.stop] * unit ** (layout.horizon - h)
            q = q + (self.kernels[h] * value[:, None, None, :]).sum(axis=3)
            value = q.min(axis=2)
            self.gaps.insert(0, q - value[:, :, None])
        self.optimal_total = int(value.sum())

    def _enter(self, bound: int, layer: int, fixed: Any, chance: BigIntegers) -> _Node:
        costs = (chance[:, :, None] * self.gaps[layer]).sum(axis=0).tolist()
        unfixed = [
            (s, sorted(zip(row, range(self.layout.actions), strict=True)))
            for s, row, reached in zip(self.layout.ranges[layer], costs, chance.T, strict=True)
            if any(reached)
        ]
        least = sum(options[0][0] for _, options in unfixed)
        return _Node(bound + least, layer, fixed, chance, unfixed)

    def _advance(self, node: _Node) -> _Node:
        first = self.layout.ranges[node.layer].start
        places, actions = zip(*((s - first, a) for s, a in node.fixed if s >= first), strict=True)
        rows = self.kernels[node.layer][:, places, actions]
        chance = (node.chance[:, places, None] * rows).sum(axis=1)
        return self._enter(node.bound, node.layer + 1, node.fixed, chance)

    def run(self, budget: int) -> tuple[str, int, int, list[int]]:
        """The tree in preorder, bounds on the least total gap, and the best policy found."""
        stack = [self._enter(0, 0, (), np.ones((self.count, 1), dtype=object))]
        marks: list[str] = []
        leaves, cells, work = [], 0, self.count * self.layout.entries
        best: _Node | None = None
        while stack:
            node = stack.pop()
            if not node.unfixed:
                node, cells = self._advance(node), cells + work
            spent = len(marks) + cells // _CELLS_PER_NODE >= budget or cells > _MAX_CELLS
            complete = node.layer == self.layout.horizon - 1
            if complete and (best is None or node.bound < best.bound):
                best = node
            if complete or (best is not None and (spent or node.bound >= best.bound)):
                marks.append("0")
                leaves.append(node.bound)
                continue
            marks.append("1")
            (s, options), *others = node.unfixed
            for gap, a in reversed(options):
                bound = node.bound + gap - options[0][0]
                stack.append(_Node(bound, node.layer, (*node.fixed, (s, a)), node.chance, others))
        assert best is not None  # the first dive always reaches the last layer
        chosen = dict(best.fixed) | {s: options[0][1] for s, options in best.unfixed}
        policy = [chosen.get(s, 0) for s in range(self.layout.states - 1)]
        return "".join(marks), min(leaves), best.bound, policy
