"""The matrix B of robust/kernel.py on integers, and the exact solves of one policy's rows."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from superlevel.exact.effort import OutOfReach
from superlevel.exact.linear.basis import BasisMatrix
from superlevel.exact.numbers import (
    Number,
    Vector,
)
from superlevel.robust import limits
from superlevel.robust.kernel import Kernel, require_size
from superlevel.tabular.model import MDP


class ExactKernel(Kernel):
    """`rows[c]` over `totals[c]` is row c of B."""

    def __init__(self, mdp: MDP, discount: Number | None, purpose: str, max_states: int) -> None:
        super().__init__(mdp, discount, purpose)
        entries = max(len(mdp.successor), self.start_states * mdp.choices)
        self.require_size("states", mdp.states, max_states)
        self.require_size("state-action pairs", mdp.choices, limits.CHOICES)
        self.require_size("transitions, counting restarts", entries, limits.ENTRIES)
        self.require_irreducible()
        self.totals = [sum(row.values()) for row in self.restarted.rows]
        self.require_short_answer(1)
        self.rows = [
            {i: a for i, a in {**row, s: row.get(s, 0) - total, 0: -total}.items() if a}
            for (s, _), row, total in zip(mdp.pairs, self.restarted.rows, self.totals, strict=True)
        ]

    def require_size(self, what: str, count: int, exact_limit: int, over: str = "") -> None:
        purpose = f"{self.purpose} over {over}" if over else self.purpose
        require_size(purpose, what, count, exact_limit, OutOfReach)

    def require_short_answer(self, determinants: int) -> None:
        """Each entry of the answer is about as long as this many determinants of a chain."""
        length = determinants * sum(math.log10(max(own)) for own in self.mdp.by_state(self.totals))
        digits = round(length) * self.mdp.choices
        self.require_size("digits in the exact answer, by estimate", digits, limits.DIGITS)

    def potential(self, chosen: Sequence[int], reward: Vector) -> Vector:
        """The gain and bias of the policy that takes these choices, one in each state."""
        right = [-self.totals[c] * reward[0][c] for c in chosen]
        potential, scale = BasisMatrix([self.rows[c] for c in chosen]).solve(right)
        return potential, scale * reward[1]

    def occupancy(
        self, chosen: Sequence[int], fixed: Mapping[int, int] = {}, unit: int = 1
    ) -> Vector:
        """Of the policy that takes these choices, one in each state; or else the flow on them that
        completes an occupancy in which each other choice c has fixed[c] totals[c] / unit.
        """
        right = [-unit] + [0] * (self.mdp.states - 1)
        for c, x in fixed.items():
            for i, entry in self.rows[c].items():
                right[i] -= entry * x
        solved, scale = BasisMatrix([self.rows[c] for c in chosen]).solve(right, transposed=True)
        shares = {c: x * scale for c, x in fixed.items()} | dict(zip(chosen, solved, strict=True))
        return [shares.get(c, 0) * total for c, total in enumerate(self.totals)], scale * unit

    def best_of_each_state(self, scores: Sequence[Any]) -> list[int]:
        return [max(own, key=scores.__getitem__) for own in self.mdp.by_state(range(len(scores)))]

    def in_floats(self) -> NDArray[np.float64]:
        matrix = np.zeros((self.mdp.choices, self.mdp.states))
        for dense, row, total in zip(matrix, self.rows, self.totals, strict=True):
            dense[list(row)] = [entry / total for entry in row.values()]
        return matrix
