"""What `solve` or `evaluate` is asked, checked: the criterion, the goal, the policy, the width."""

from collections.abc import Iterable
from difflib import get_close_matches
from fractions import Fraction
from numbers import Integral
from typing import TYPE_CHECKING, Any

from superlevel.errors import InputError
from superlevel.exact.numbers import Number, rational, readable
from superlevel.tabular.chains import checked_discount
from superlevel.tabular.model import MDP, PolicyLike
from superlevel.tabular.policies import MarkovChain, induced_chain, policy_document
from superlevel.tabular.solvers.iteration import Listed

if TYPE_CHECKING:
    from superlevel.tabular.solvers.sparse import Sparse

Until = str | int | Iterable[str | int]


class Question:
    """To maximise `sign` times the rewards, over the model's choices or along a given `chain`.

    The states of `until` are absorbing, and earn nothing. Like every value in the solver, `width`
    counts in units of 1 / `mdp.reward_denominator`.
    """

    def __init__(
        self,
        mdp: MDP,
        discount: Number | None,
        total: bool,
        until: Until | None,
        horizon: int | None,
        width: Number | None,
        sign: int = 1,
    ) -> None:
        if total and (discount is not None or horizon is not None):
            other = "a discount" if horizon is None else "a horizon"
            raise InputError(
                f"the total is the plain sum of all rewards, so it cannot take {other}"
            )
        self.mdp: MDP = mdp
        self.sign = sign
        self.discount = None if discount is None else checked_discount(discount)
        self.until = None if until is None else goal_states(mdp, until)
        self.horizon = None if horizon is None else _checked_horizon(horizon)
        self.width = None if width is None else _checked_width(width) * mdp.reward_denominator
        self.kind: str = self._kind(total)
        self.chain: MarkovChain | None = None
        self.policy: PolicyLike | None = None
        self.subject: dict[str, Any] = {"objective": "max" if sign > 0 else "min"}

    def _kind(self, total: bool) -> str:
        """As certificates name the criteria."""
        if self.horizon is not None:
            return "horizon"
        if self.discount is None:
            return "total" if total or self.until else "gain"
        if self.until:
            raise InputError(
                "the reward until a goal is a plain sum; it takes a discount only with a horizon"
            )
        return "discounted"

    def fix_policy(self, policy: PolicyLike | None) -> None:
        self.chain, shares = induced_chain(self.mdp, policy)
        self.policy, self.subject = policy, {"policy": policy_document(self.mdp, shares)}

    def arrays(self) -> "Sparse":
        from superlevel.tabular.solvers.sparse import Sparse

        model = Sparse.of_chain(self.chain) if self.chain else Sparse.of(self.mdp, self.sign)
        return model.ending_at(self.until) if self.until else model

    def listed(self) -> Listed:
        return Listed.of_chain(self.chain) if self.chain else Listed.of(self.mdp, self.sign)


def _checked_horizon(horizon: int) -> int:
    if isinstance(horizon, bool) or not isinstance(horizon, Integral) or horizon < 1:
        raise InputError(f"the horizon must be a whole number from 1 up, not {horizon!r}")
    return int(horizon)


def _checked_width(width: Number) -> Fraction:
    checked = rational(width, "the width")
    if checked <= 0:
        raise InputError(f"the width must be positive, not {readable(checked)}")
    return checked


def goal_states(mdp: MDP, until: Until) -> list[int]:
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
