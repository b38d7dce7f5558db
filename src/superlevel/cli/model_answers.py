"""The answers of `solve` and `stationary`, as documents and as short tables for people."""

import math
from fractions import Fraction
from itertools import groupby
from typing import Any

from superlevel.cli.listing import (
    choice_label,
    how_many_listed,
    names_document,
    outward_bounds,
    show_model,
    show_rest,
    state_label,
)
from superlevel.cli.output import print_table, say
from superlevel.exact.numbers import ZERO, readable
from superlevel.tabular import MDP, Solution, Stationary
from superlevel.wording import counted

_CLASSES = 5


def quantity(
    discount: str | None, total: bool, until: list[str] | None, horizon: int | None
) -> str:
    words = "total reward" if total or until else "gain" if discount is None else "value"
    if horizon is not None:
        words = f"reward over {counted(horizon, 'step')}"
    if discount is not None:
        words += f" at discount {discount.strip()}"
    return f"{words} until {' or '.join(until)}" if until else words


def _written(value: Fraction | float | None) -> Fraction | str | None:
    """Floats stand only for the infinities, and for their sum."""
    if not isinstance(value, float):
        return value
    return "undefined" if math.isnan(value) else "Infinity" if value > 0 else "-Infinity"


def _told(value: Fraction | float) -> str:
    if not isinstance(value, float):
        return readable(value)
    if math.isnan(value):
        return "undefined, since it is +infinity from one start and -infinity from another"
    return "+infinity" if value > 0 else "-infinity"


class ValueAnswer:
    """A Solution, or an Interval. Making this does any work that the output still needs."""

    def __init__(self, mdp: MDP, found: Any, repairs: list[str], with_bias: bool) -> None:
        self.mdp, self.found, self.repairs = mdp, found, repairs
        self.exact = isinstance(found, Solution)
        self.columns = (
            {"value": found.value} if self.exact else {"lower": found.lower, "upper": found.upper}
        )
        self.states = mdp.states - mdp.added_states
        self.structure = str(found.structure)
        self.policy = found.policy[: self.states]
        self.certificate = found.bias_certificate if with_bias else found.certificate
        if with_bias:
            self.columns["bias"] = found.bias
            self.policy = found.bias_policy[: self.states]

    def notes(self, is_gain: bool, optimal: bool) -> list[str]:
        """The witness for each infinity, and what else a reader might mistake."""
        mdp, found, notes = self.mdp, self.found, []
        policy = "the listed policy" if optimal else "the policy"
        for loop in found.loops:
            notes.append(
                f"From state {state_label(mdp, loop.start)} the total is infinite:"
                f" {policy} may {loop.told(mdp)}."
            )
        if (start := found.misses_goal) is not None:
            notes.append(
                f"From state {state_label(mdp, start)} {policy} may never reach the goal. Such a"
                " run counts with all that it earns."
            )
        if found.policies and found.policies[0] is not found.policies[-1]:
            notes.append(
                "The best action changes with the step; `policies` in --json has them all."
            )
        if is_gain and self._is_zero_by_ending():
            notes.append(
                "The gain is 0 whenever an episode ends. For the sum of its rewards, use --total."
            )
        return notes

    def _is_zero_by_ending(self) -> bool:
        found = self.found
        lower, upper = (found.value,) * 2 if self.exact else (found.lower, found.upper)
        if not max(lower.numerators) <= 0 <= min(upper.numerators):
            return False
        from superlevel.tabular.solvers.loops import can_end

        return can_end(self.mdp)

    def document(self) -> dict[str, Any]:
        found = self.found
        starts = ["initial_value"] if self.exact else ["initial_lower", "initial_upper"]
        document = {
            **{name: list(map(_written, column)) for name, column in self.columns.items()},
            "policy": [_policy_row(row) for row in self.policy],
            **{name: _written(getattr(found, name)) for name in starts},
            "repairs": self.repairs,
            "structure": self.structure,
            "routes": found.routes,
            **names_document(self.mdp),
        }
        if found.policies and isinstance(self.policy[0], int):
            stages = (list(steps) for _, steps in groupby(found.policies, id))
            document["policies"] = [{"steps": len(stage), "policy": stage[0]} for stage in stages]
        if found.loops:
            document["loops"] = [vars(loop) for loop in found.loops]
        return document

    def show(self, title: str, everything: bool) -> None:
        mdp, found = self.mdp, self.found
        show_model(mdp, self.repairs, self.structure)
        say(f"\n{title}{'' if self.exact else ', between certified bounds'}:")
        listed = how_many_listed(self.states, everything)
        changing = found.policies and found.policies[0] is not found.policies[-1]
        action = "first action" if changing else "action"
        headers = ["state", *self.columns, *[action] * (mdp.actions > 1)]
        print_table(headers, (self._row(s)[: len(headers)] for s in range(listed)))
        show_rest(self.states - listed, "state")
        say()
        if listed < self.states and self.exact:
            low, high = found.value.extremes()
            same = f"{_told(low)} in every state"
            say(f"Range: {same if low == high else f'{_told(low)} to {_told(high)}'}")
        if mdp.initial:
            one = f"state {state_label(mdp, next(iter(mdp.initial)))}"
            start = one if len(mdp.initial) == 1 else "the initial distribution"
            low = found.initial_value if self.exact else found.initial_lower
            if self.exact or isinstance(low, float):
                say(f"From {start}: {_told(low)}")
            else:
                low_text, high_text = outward_bounds(low, found.initial_upper)
                say(f"From {start}: between {low_text} and {high_text}")

    def _row(self, s: int) -> list[Any]:
        numbers = [column[s] for column in self.columns.values()]
        plain = self.exact or isinstance(numbers[0], float)
        shown = map(_told, numbers) if plain else outward_bounds(*numbers)
        return [state_label(self.mdp, s), *shown, choice_label(self.mdp, self.policy[s], s)]


def _policy_row(row: Any) -> Any:
    """A state may have thousands of actions that it lacks, whose 0 is not worth converting."""
    return row if isinstance(row, int) else ["0" if p is ZERO else p for p in row]


def distributions_document(mdp: MDP, found: Stationary, repairs: list[str]) -> dict[str, Any]:
    return {
        "distributions": found.distributions,
        "classes": found.classes,
        "repairs": repairs,
        **names_document(mdp),
    }


def show_distributions(
    mdp: MDP, found: Stationary, repairs: list[str], uniform: bool, everything: bool
) -> None:
    show_model(mdp, repairs)
    classes = found.classes
    chain = "The chain" if mdp.choices == mdp.states else "The policy's chain"
    if uniform and mdp.choices > mdp.states:
        chain = "The uniform policy's chain"
    transient = counted(mdp.states - sum(map(len, classes)), "transient state")
    say(f"{chain} has {counted(len(classes), 'recurrent class', 'es')} and {transient}.")
    if len(classes) > 1:
        say("Each class has its own stationary distribution, and every mixture of them is one too.")
    shown = classes if everything else classes[:_CLASSES]
    for i, members in enumerate(shown):
        say(f"\nClass {i + 1}:" if len(classes) > 1 else "")
        listed, shares = how_many_listed(len(members), everything), found.masses(i)
        rows = ((state_label(mdp, members[k]), shares[k]) for k in range(listed))
        print_table(["state", "probability"], rows)
        show_rest(len(members) - listed, "state")
    show_rest(len(classes) - len(shown), "class", "es")
    say()
