"""The attacker's target and margin, with the exact return times of the target's neighbours.

A *neighbour* differs from the target in one choice c = (s, a). The target beats it by the negated
advantage of c, over the neighbour's mean return time to s. So it wins by the margin everywhere
exactly when r + toll + B u <= 0, with equality on the target, where toll = margin x return time.
Off the target, the left side is the neighbour's *excess*. The neighbour is *tight* if that is 0.
"""

from collections.abc import Sequence
from fractions import Fraction
from functools import reduce
from operator import mul
from typing import Any, NamedTuple

import numpy as np
from flint import fmpz, fmpz_mat

from superlevel.errors import InputError
from superlevel.exact.linear.dense import solve_columns
from superlevel.exact.numbers import (
    Number,
    Vector,
    abbreviated,
    over_one_denominator,
    rational,
    readable,
)
from superlevel.exact.vectors import fraction
from superlevel.robust.setting import Frame, Setting, as_document, bias_and_gain, refusal
from superlevel.tabular.model import MDP

MAX_STATES = 400


class Aim(NamedTuple):
    """`chosen` lists the target's choices."""

    chosen: list[int]
    margin: Fraction

    def stated(self, mdp: MDP) -> dict[str, Any]:
        """Its part of a certificate's problem."""
        target = [mdp.pairs[c][1] for c in self.chosen]
        return {"rewards": mdp.rewards_document(), "target": target, "margin": self.margin}


def checked_aim(mdp: MDP, target: Sequence[int], margin: Number) -> Aim:
    aim = Aim(_target_choices(mdp, target), rational(margin, "the margin"))
    if aim.margin < 0:
        raise InputError(f"the margin must not be negative, and is {abbreviated(aim.margin)}")
    return aim


def _target_choices(mdp: MDP, target: Sequence[int]) -> list[int]:
    if not isinstance(target, Sequence | np.ndarray) or isinstance(target, str):
        raise InputError("the target must list one action for each state")
    if len(target) != mdp.states:
        raise InputError(
            f"the target needs one action for each of the {mdp.states} states, not {len(target)}"
        )
    chosen = []
    for s, (action, offered) in enumerate(zip(target, mdp.available, strict=True)):
        if not isinstance(action, int | np.integer) or action not in offered:
            raise InputError(
                f"the target takes action {action!s:.40} in state {s}, which offers only"
                f" {', '.join(map(str, offered))}"
            )
        chosen.append(int(mdp.first_choice[s]) + offered.index(action))
    return chosen


def not_an_attack(frame: Frame, choice: int, lead: str, margin: Fraction) -> InputError:
    return refusal(
        "no attack with this target and margin produces the model's reward: the target leads the"
        f" policy that differs from it at {frame.place(choice)} by {lead}, less than the margin"
        f" {readable(margin)}",
        frame.mdp.pairs[choice],
    )


class Goal(Setting):
    """A setting with a target and a margin."""

    def __init__(self, mdp: MDP, aim: Aim, discount: Number | None, purpose: str) -> None:
        super().__init__(mdp, discount, purpose, MAX_STATES)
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
        row, (times, unit) = self.kernel.rows[choice], self.hitting[self.mdp.pairs[choice][0]]
        onward = sum(map(mul, row.values(), map(times.__getitem__, row)))
        return 1 + Fraction(onward, self.totals[choice] * unit)

    def tolled(self) -> Vector:
        """The model's reward plus the toll."""
        tolls = [
            0 if c in self.on_target else self.margin * time
            for c, time in enumerate(self.return_times)
        ]
        shares, scale = over_one_denominator(tolls)
        unit = self.mdp.reward_denominator
        rewards = self.mdp.reward_numerators.tolist()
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
