"""The target's exact hitting times, and what follows from them. aim.py has the notation."""

from collections.abc import Sequence
from fractions import Fraction
from functools import reduce
from typing import Any

from flint import fmpz, fmpz_mat

from superlevel.exact.linear.dense import solve_columns
from superlevel.exact.numbers import (
    Number,
    Vector,
    over_one_denominator,
    sparse_dot,
)
from superlevel.exact.vectors import fraction
from superlevel.robust.aim import Aim
from superlevel.robust.exact.kernel import ExactKernel
from superlevel.robust.kernel import as_document, bias_and_gain
from superlevel.robust.limits import POISONING_STATES
from superlevel.tabular.model import MDP


class ExactGoal(ExactKernel):
    """A kernel with a target and a margin."""

    def __init__(self, mdp: MDP, aim: Aim, discount: Number | None, purpose: str) -> None:
        super().__init__(mdp, discount, purpose, POISONING_STATES)
        self.chosen, self.margin = aim
        if self.margin:  # every state's return times have a denominator of their own
            self.require_short_answer(mdp.states)
        self.on_target = frozenset(self.chosen)
        self.problem |= aim.stated(mdp)
        states = range(mdp.states)
        own = fmpz_mat([[self.rows[c].get(i, 0) for i in states] for c in self.chosen])
        identity = [[int(i == j) for j in states] for i in states]
        self._inverse, self._inverse_scale = solve_columns(own, identity, "exact hitting times")
        self.hitting = list(map(_hitting_times, states, self._inverse.transpose().tolist()))
        self.return_times = list(map(self._return_time, range(mdp.choices)))

    def _return_time(self, choice: int) -> Fraction:
        row, (times, unit) = self.restarted.rows[choice], self.hitting[self.mdp.pairs[choice][0]]
        onward = sparse_dot(row, times)
        return 1 + Fraction(onward, self.totals[choice] * unit)

    def raised_by_gaps(self) -> Vector:
        """The model's reward plus each choice's gap."""
        gaps = [
            0 if c in self.on_target else self.margin * time
            for c, time in enumerate(self.return_times)
        ]
        shares, scale = over_one_denominator(gaps)
        rewards, unit = self.rewards
        return [r * scale + x * unit for r, x in zip(rewards, shares, strict=True)], scale * unit

    def tightness(self, potential: Vector) -> dict[str, Any]:
        """The witness from which the checker finds the tight neighbours."""
        hitting = list(map(as_document, self.hitting)) if self.margin else []
        return {**bias_and_gain(potential), "hitting": hitting}

    def sensitivity(self, choice: int) -> Fraction:
        """By how much the excess can move, if no reward moves by more than 1."""
        row, inverse = self.rows[choice], self._inverse
        size = sum(
            abs(sum(entry * inverse[i, s] for i, entry in row.items())) * self.totals[c]
            for s, c in enumerate(self.chosen)
        )
        return 1 + fraction(int(size), int(self._inverse_scale) * self.totals[choice])


def _hitting_times(goal: int, potential: Sequence[Any]) -> Vector:
    """From a multiple of the target's potential under a reward that is paid in the goal alone."""
    common = reduce(fmpz.gcd, potential)
    gain, *bias = (int(x // common) for x in potential)
    bias, sign = [0, *bias], 1 if gain > 0 else -1
    return [sign * (bias[goal] - h) for h in bias], abs(gain)
