"""What the value kinds share: the question asked, the two vectors that answer it, and the wording.

Two halves enclose the value: no policy beats one vector, and the witness's policy matches another.
All vectors of a witness are numerators over its one denominator.
"""

from fractions import Fraction
from operator import ge, le
from typing import Any

from ..reading import discount_factor, distribution, fields, integers, show
from ..refusal import need
from .bellman import PerRow, read_rows

# The model's entries, times the bits of the witness's longest number, times the 64-bit words of
# the discount's denominator.
MAX_WORK = 4 * 10**12

Names = tuple[str, ...]


class Question:
    def __init__(
        self,
        problem: Any,
        witness: Any,
        *,
        required: Names = (),
        optional: Names = (),
        extra: Names = (),
    ) -> None:
        """`required` and `optional` are further fields of the problem; `extra`, of the witness."""
        optional += ("objective", "policy", "initial")
        fields(problem, "problem", "model", "rewards", *required, optional=optional)
        denominator, policy, value, lower, upper, *self.extra = fields(
            witness,
            "witness",
            "denominator",
            optional=("policy", "value", "lower", "upper", *extra),
        )
        self.rows = read_rows(problem)
        self.states, self.every_row = self.rows.states, range(len(self.rows))
        self.objective, self.initial = problem.get("objective"), problem.get("initial")
        self.discount = Fraction(1)
        if "discount" in problem:
            self.discount = discount_factor(problem["discount"])
        self.unit = self.rows.unit(denominator)
        self.denominator = self.unit * self.rows.scale
        if "policy" in problem:
            unasked = self.objective is None and policy is None
            need(unasked, "a given policy leaves nothing to optimise")
            self.policy = list(self.every_row)
        else:
            need(self.objective in ("max", "min"), 'the objective must be "max" or "min"')
            self.policy = self._own_choices(policy)
        self.exact = value is not None
        need(not self.exact or lower is upper is None, "give value, or else lower and upper")
        self.lower = self.vector(value, "value") if self.exact else self.vector(lower, "lower")
        self.upper = self.lower if self.exact else self.vector(upper, "upper")
        halves = (le, self.upper), (ge, self.lower)
        self.bound, self.attained = halves[::-1] if self.objective == "min" else halves

    def _own_choices(self, listed: Any) -> list[int]:
        policy, state = integers(listed, "the witness's policy", self.states), self.rows.state
        inside = min(policy) >= 0 and max(policy) < len(state)
        own = inside and [state[choice] for choice in policy] == list(range(self.states))
        need(own, "the witness's policy must give each state one of its own choices")
        return policy

    def vector(self, listed: Any, where: str) -> list[int]:
        """One number for each state, or one for them all."""
        values = integers(listed, where)
        self.need_time(max(max(values), -min(values), self.denominator).bit_length(), where)
        need(len(values) in (1, self.states), f"{where} has {len(values)} items, not {self.states}")
        return values * self.states if len(values) == 1 else values

    def need_time(self, bits: int, where: str) -> None:
        words = (self.discount.denominator.bit_length() + 63) // 64
        need(bits * words * len(self.rows.weight) <= MAX_WORK, f"{where} is too long to check")

    def excesses(self) -> tuple[PerRow, PerRow]:
        """By row, the sign of r + discount P v - v: for the bound, and for what is attained."""
        top, bottom = self.discount.as_integer_ratio()

        def excess(rows: Any, value: list[int]) -> list[int]:
            ahead, here = scaled(value, top), scaled(value, bottom)
            return self.rows.signs(rows, bottom * self.unit, ahead, here)

        of_bound = excess(self.every_row, self.bound[1])
        if self.exact:
            return of_bound, of_bound
        return of_bound, dict(zip(self.policy, excess(self.policy, self.attained[1]), strict=True))

    def statement(self, name: str, infinity: list[int] | None = None) -> str:
        """`infinity` is positive or negative in the states where the value is infinite."""
        signs = infinity or [0] * self.states

        def in_state(s: int) -> str:
            return _infinite(signs[s]) if signs[s] else self._between(self.lower[s], self.upper[s])

        if all(map(constant, (self.lower, self.upper, signs))):
            found = f"{in_state(0)} in every state"
        else:
            first = [f"{in_state(s)} in state {s}" for s in range(min(3, self.states))]
            found = ", ".join(first + ["and as listed in the others"] * (self.states > 3))
        if self.initial is not None:
            found += f"; from the initial distribution it is {self._from_start(signs)}"
        if self.objective is None:
            return f"the given policy's {name} is {found}"
        best = "maximal" if self.objective == "max" else "minimal"
        reached = "attains it" if self.exact else "stays within these bounds"
        return f"the {best} {name} is {found}; the listed policy {reached}"

    def _from_start(self, signs: list[int]) -> str:
        shares, whole = distribution(self.initial, "initial", self.states)
        starts = [s for s, share in enumerate(shares) if share]
        infinite = {_infinite(signs[s]) for s in starts if signs[s]}
        if infinite:
            return infinite.pop() if len(infinite) == 1 else "undefined"
        low, high = (sum(shares[s] * v[s] for s in starts) for v in (self.lower, self.upper))
        return self._between(low, high, whole)

    def _between(self, low: int, high: int, whole: int = 1) -> str:
        shown = show(low, whole * self.denominator)
        return shown if self.exact else f"in [{shown}, {show(high, whole * self.denominator)}]"


def _infinite(sign: int) -> str:
    return "+infinity" if sign > 0 else "-infinity"


def constant(values: list[int]) -> bool:
    return values.count(values[0]) == len(values)


def scaled(values: list[int], factor: int) -> list[int]:
    return values if factor == 1 else [factor * value for value in values]
