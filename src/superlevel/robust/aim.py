"""The attacker's target and margin, and the notation of the attack and the defence.

A *neighbour* differs from the target in one choice c = (s, a). The target beats it by the negated
advantage of c, over the neighbour's mean return time to s. So it wins by the margin everywhere
exactly when r + gap + B u <= 0, with equality on the target, where the action *gap* of c is the
margin times that return time, and 0 on the target. Off the target, the left side is the neighbour's
*excess*. The neighbour is *tight* if that is 0.
"""

from collections.abc import Sequence
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from superlevel.errors import InputError
from superlevel.exact.numbers import (
    Number,
    abbreviated,
    rational,
    readable,
)
from superlevel.robust.kernel import Kernel, Refusal
from superlevel.tabular.model import MDP

RewardBounds = tuple[Fraction, Fraction]  # on every true reward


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


def not_an_attack(kernel: Kernel, choice: int, lead: str, margin: Fraction) -> InputError:
    return Refusal(
        "no attack with this target and margin produces the model's reward: the target leads the"
        f" policy that differs from it at {kernel.place(choice)} by {lead}, less than the margin"
        f" {readable(margin)}",
        kernel.mdp.pairs[choice],
    )
