from collections import defaultdict
from fractions import Fraction
from functools import cache, cached_property
from itertools import product
from math import gcd
from typing import Any

from superlevel import Evidence, claim
from superlevel.episodic import Layout, evaluate, lock_episode

from ._instances import SOURCE


@claim(
    given=[
        {"length": length, "actions": actions, "episodes": episodes}
        for length, actions in ((1, 2), (2, 2), (3, 2), (1, 3), (2, 3))
        for episodes in range(1, actions**length + 2)
    ],
    title="Changing kernels allow regret exponential in the horizon",
    source=f"{SOURCE}, citing Tian et al. (2021); the construction is ours",
)
def lower_bound(evidence: Evidence, length: int, actions: int, episodes: int) -> None:
    r"""On a lock with $N = A^{H-1}$ codes, the least expected regret of any learner is $m -
    m(m+1)/(2N)$, where $m = \min(T, N)$; this is $(N-1)/2$ once $T \ge N - 1$. Checked on the grid
    $(H-1, A) = (1,2), (2,2), (3,2), (1,3), (2,3)$, with $T = 1, \ldots, N + 1$.

    Notes:
    On a lock, only a secret code of actions avoids a loss of 1. Each layer has two states, and a
    fresh coin names the live one, so the states seen say nothing and an episode tests just one
    code.

    This shows the growth in $H$ only. We could not open the lemma of Tian et al. itself.
    """
    lock = solver(length, actions)
    evidence.step("playing the code loses nothing, so all loss is regret", lock.code_is_free)
    least, expected = lock.least_loss(episodes), least_regret(actions**length, episodes)
    evidence.conclude("the least expected regret is m - m(m+1)/(2N)", least, "==", expected)
    evidence.classify(f"H = {length + 1}, A = {actions}")


def least_regret(N: int, T: int) -> Fraction:
    m = min(T, N)
    return m - Fraction(m * (m + 1), 2 * N)


Code = tuple[int, ...]
Belief = frozenset[tuple[Code, int]]  # coprime weights


class Solver:
    """The best learner, by backward induction over everything that it can see.

    The code is uniform, and so are the coins of each episode. Nothing is assumed about what the
    learner can infer. A world is a code, its weight, and each pair's (loss, successor) in one toss.
    """

    def __init__(self, length: int, actions: int) -> None:
        self.layout = layout = Layout((1, *[2] * length, 1), actions)
        self.codes = list(product(range(actions), repeat=length))
        self.tosses = list(product(range(2), repeat=length))
        self.models = {
            (code, toss): lock_episode(code, toss, actions)
            for code, toss in product(self.codes, self.tosses)
        }
        self.outcomes = {
            key: [
                [
                    (int(loss), layout.successors(s)[row.index(1)])
                    for loss, row in zip(*rows, strict=True)
                ]
                for s, rows in enumerate(zip(losses, kernel, strict=True))
            ]
            for key, (kernel, losses) in self.models.items()
        }
        self.tree, self.scaled_loss = cache(self._tree), cache(self._scaled_loss)

    def _tree(self, belief: Belief) -> Any:
        worlds = [
            (code, w, self.outcomes[code, toss]) for code, w in belief for toss in self.tosses
        ]
        return self._options(0, worlds)

    def _options(self, state: int, worlds: list[Any]) -> Any:
        """For each action, each thing that may be seen: (its weighted loss, what follows)."""
        if state == self.layout.states - 1:
            weights: dict[Code, int] = defaultdict(int)
            for code, weight, _ in worlds:
                weights[code] += weight
            common = gcd(*weights.values())
            return common, frozenset([(code, w // common) for code, w in weights.items()])
        options = []
        for a in range(self.layout.actions):
            seen = defaultdict(list)
            for world in worlds:
                seen[world[2][state][a]].append(world)
            if a == 0 or any(world[2][state][a] != world[2][state][0] for world in worlds):
                options.append(
                    [
                        (loss * sum(w for _, w, _ in group), self._options(successor, group))
                        for (loss, successor), group in seen.items()
                    ]
                )
        return options

    def _scaled_loss(self, belief: Belief, episodes: int) -> int:
        """The least expected loss, times the belief's weight and the number of ways to toss."""
        if not episodes:
            return 0
        later = len(self.tosses) ** (episodes - 1)

        def best(node: Any) -> Any:
            if isinstance(node, tuple):
                return node[0] * self.scaled_loss(node[1], episodes - 1)
            return min([sum([loss * later + best(after) for loss, after in seen]) for seen in node])

        return int(best(self.tree(belief)))

    def least_loss(self, episodes: int) -> Fraction:
        scaled = self.scaled_loss(frozenset((code, 1) for code in self.codes), episodes)
        return Fraction(scaled, len(self.codes) * len(self.tosses) ** episodes)

    @cached_property
    def code_is_free(self) -> bool:
        layout = self.layout
        return not any(
            evaluate(layout, *model, layout.policy([(*code, 0)[h] for h in layout.layer_of])).v[0]
            for (code, _), model in self.models.items()
        )


solver = cache(Solver)

lower_bound.mutant(
    "the learner may try a code twice",
    least_regret=lambda N, T: (N - 1) * (1 - (1 - Fraction(1, N)) ** T),
)
lower_bound.mutant(
    "the learner loses until it has tried every code", least_regret=lambda N, T: min(T, N - 1)
)
