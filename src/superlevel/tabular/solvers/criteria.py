"""What a value sums: the gain, the discounted value, the total reward, or the first H rewards."""

from collections.abc import Iterable
from dataclasses import dataclass
from difflib import get_close_matches
from fractions import Fraction
from numbers import Integral
from typing import Any

from superlevel.errors import InputError
from superlevel.exact.numbers import Number
from superlevel.tabular.chains import checked_discount
from superlevel.tabular.model import MDP

Goal = str | int | Iterable[str | int]


@dataclass(frozen=True)
class Criterion:
    """The states of `until` are absorbing, and earn nothing."""

    kind: str  # "gain", "discounted", "total" or "horizon", as certificates name them
    discount: Fraction | None = None
    horizon: int | None = None
    until: list[int] | None = None

    def document(self) -> dict[str, Any]:
        stated = {"discount": self.discount, "horizon": self.horizon, "until": self.until}
        return {name: value for name, value in stated.items() if value is not None}


def criterion(
    mdp: MDP, discount: Number | None, total: bool, until: Goal | None, horizon: int | None
) -> Criterion:
    if total and (discount is not None or horizon is not None):
        other = "a discount" if horizon is None else "a horizon"
        raise InputError(f"the total is the plain sum of all rewards, so it cannot take {other}")
    factor = None if discount is None else checked_discount(discount)
    goals = None if until is None else goal_states(mdp, until)
    if horizon is not None:
        if isinstance(horizon, bool) or not isinstance(horizon, Integral) or horizon < 1:
            raise InputError(f"the horizon must be a whole number from 1 up, not {horizon!r}")
        return Criterion("horizon", factor, int(horizon), goals)
    if factor is None:
        return Criterion("total" if total or goals else "gain", until=goals)
    if goals:
        raise InputError(
            "the reward until a goal is a plain sum; it takes a discount only with a horizon"
        )
    return Criterion("discounted", factor)


def goal_states(mdp: MDP, until: Goal) -> list[int]:
    """The states with this label, name or number, or with any of several."""
    several = isinstance(until, Iterable) and not isinstance(until, str)
    names = {name: s for s, name in enumerate(mdp.state_names or ())}
    found: set[int] = set()
    for goal in until if several else [until]:  # type: ignore[union-attr]
        found.update(_named(mdp, names, goal) if isinstance(goal, str) else [_state(mdp, goal)])
    if not found:
        raise InputError("the goal has no states")
    return sorted(found)


def _state(mdp: MDP, number: Any) -> int:
    if isinstance(number, bool) or not isinstance(number, Integral):
        raise InputError(f"a goal is a label, or a state's name or number, not {number!r}")
    if not 0 <= int(number) < mdp.states:
        raise InputError(f"the goal is state {number}, but the states are 0 to {mdp.states - 1}")
    return int(number)


def _named(mdp: MDP, names: dict[str, int], goal: str) -> Iterable[int]:
    if goal in mdp.labels:
        if goal in names and list(mdp.labels[goal]) != [names[goal]]:
            raise InputError(f"{goal[:40]!r} is both a label and the name of a state")
        return mdp.labels[goal]
    if goal in names:
        return [names[goal]]
    if goal == "end" and mdp.added_states:
        return range(mdp.states - mdp.added_states, mdp.states)
    if not names and goal.isascii() and goal.isdecimal() and len(goal) < 20:
        return [_state(mdp, int(goal))]
    hint = "its states are known by number"
    if close := get_close_matches(goal[:80], [*mdp.labels, *list(names)[:10_000]], 1):
        hint = f"did you mean {close[0][:40]!r}?"
    elif known := list(mdp.labels or names):
        listed = ", ".join(repr(name[:40]) for name in known[:8]) + ", ..." * (len(known) > 8)
        hint = f"its {'labels' if mdp.labels else 'states'} are {listed}"
    raise InputError(f"the model has no label or state {goal[:40]!r}; {hint}")
