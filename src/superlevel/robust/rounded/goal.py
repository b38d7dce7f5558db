"""The target's hitting times and gaps, as integers in a chosen unit. See aim.py."""

import math
from functools import cached_property
from typing import Any

import numpy as np

from superlevel.exact.effort import report
from superlevel.exact.linear.floats import Floats
from superlevel.exact.numbers import Number
from superlevel.robust.aim import Aim
from superlevel.robust.kernel import as_document, require_size
from superlevel.robust.limits import HITTING_STEPS, POISONING_STATES
from superlevel.robust.precision import size_of_rewards
from superlevel.robust.rounded.kernel import (
    ROUNDING,
    Longs,
    RoundedKernel,
    longs,
    refined,
    require_float_range,
    rounded,
)
from superlevel.robust.widths import Unreached, power_of_ten
from superlevel.tabular.model import MDP

_BLOCK = 1_000_000  # numbers that are worked on at once


class RoundedGoal(RoundedKernel):
    """`size` is that of the rewards. `sensitivity` is the checker's bound on `sensitivities`."""

    def __init__(self, mdp: MDP, aim: Aim, discount: Number | None, purpose: str) -> None:
        super().__init__(mdp, discount, purpose, POISONING_STATES)
        self.chosen, self.margin = np.array(aim.chosen), aim.margin
        self.entries = int(np.diff(mdp.first_entry)[self.chosen].sum())
        if self.margin:
            what = "for the states times the target's transitions"
            require_size(purpose, what, mdp.states * self.entries, HITTING_STEPS)
        self.problem |= aim.stated(mdp)
        self.off_target = np.ones(mdp.choices, dtype=bool)
        self.off_target[self.chosen] = False
        self.target = self.pure(self.chosen)
        steps = longs(self.target.home["steps"])
        self.sensitivity = 2 * (steps[self.owner] + self.expected_next(steps) + 2)
        self.longest_return = 1
        if self.margin:
            rarest = -self.inverse_gains.max()
            if not rarest > np.finfo(float).eps:
                raise Unreached("the target visits some state too rarely")
            self.longest_return = math.ceil(1 / rarest) + 2 * max(steps)
        self.size = size_of_rewards(mdp)
        require_float_range(self.size, self.margin)

    @cached_property
    def inverse(self) -> Floats:
        """Column s, negated, is the target's potential for a reward that is paid in s alone."""
        try:
            return np.asarray(np.linalg.inv(self.target.matrix.toarray()))
        except np.linalg.LinAlgError:
            raise Unreached("the model is too ill-conditioned") from None

    @cached_property
    def inverse_gains(self) -> Floats:
        return np.asarray(self.cost @ self.inverse)

    def return_times(self, choices: Any) -> Floats:
        """Of these neighbours, in floats: one over their stationary mass in their own state."""
        rows, states = self.matrix[choices].tocoo(), self.owner[choices]
        terms = rows.data * self.inverse[rows.col, states[rows.row]]
        return np.asarray(np.bincount(rows.row, terms, len(choices)) / -self.inverse_gains[states])

    def sensitivities(self, choices: Any) -> Floats:
        """By how much their excesses can move, if no reward moves by more than 1."""
        blocks = np.array_split(choices, len(choices) * self.mdp.states // _BLOCK + 1)
        return np.concatenate([1 + np.abs(self.matrix[b] @ self.inverse).sum(1) for b in blocks])

    def rewards_in(self, unit: int) -> Longs:
        mdp = self.mdp
        return np.asarray(mdp.reward_numerators.astype(object) * unit // mdp.reward_denominator)

    def gaps(self, unit: int) -> tuple[Longs, dict[str, Any]]:
        """Each gap, to within ROUNDING; and the checker's witness about the target."""
        states, (top, bottom) = self.mdp.states, self.margin.as_integer_ratio()
        gaps = np.zeros(self.mdp.choices, dtype=object)
        hitting: list[dict[str, Any]] = []
        fine = power_of_ten(4 * ROUNDING * math.ceil(unit * self.margin + 1) * self.longest_return)
        require_float_range(fine)
        step = max(_BLOCK // self.entries, 1)
        for first in range(0, states if self.margin else 0, step):
            if step < states:
                report(f"hitting times: {first:,} of {states:,} states")
            goals = np.arange(first, min(first + step, states))
            times = self._hitting_times(goals, fine)
            hitting += [as_document((column, fine)) for column in times.T.tolist()]
            choices = np.flatnonzero(np.isin(self.owner, goals))
            onward = self.expected_next(times, choices)[
                np.arange(len(choices)), self.owner[choices] - first
            ]
            gaps[choices] = (fine + onward) * (top * unit) // (bottom * fine)
        gaps[self.chosen] = 0
        return gaps, {"home": self.target.home, "hitting": hitting}

    def _hitting_times(self, goals: Any, unit: int) -> Longs:
        """A column for each goal."""
        own = goals, np.arange(len(goals))

        def to_goal(potentials: Floats) -> Floats:
            bias = np.vstack([np.zeros(len(goals)), potentials[1:]])
            return np.asarray(bias - bias[own])

        rough = to_goal(self.inverse[:, goals]) / -self.inverse_gains[goals]

        def residual(times: Longs) -> Longs:
            miss = unit + self.expected_next(times, self.chosen) - times
            miss[own] = 0
            return np.asarray(miss)

        def correction(miss: Floats) -> Floats:
            """The expected sum of the misses on the way to the goal."""
            potentials = -(self.inverse @ miss)
            return np.asarray(to_goal(potentials) + (self.cost @ potentials) * rough)

        return refined(rounded(rough * float(unit)), residual, correction, ROUNDING)
