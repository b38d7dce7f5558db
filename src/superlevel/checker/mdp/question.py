"""What the value kinds share: the question asked, the two halves that answer it, and the wording.

All vectors of a witness are plain lists of numerators, over its one denominator.
"""

from collections.abc import Sequence
from fractions import Fraction
from operator import mul
from typing import Any, NamedTuple

from .. import meter
from ..reading import discount_factor, fields, index, integer, integers, items, show, vector
from ..refusal import Invalid, need
from .bellman import Bellman
from .chain import chain_of, read_mixes
from .model import Model, read_model
from .vectors import longest, read_distribution, scaled

UPPER, LOWER = 1, -1
ONE_STEP = "for one step of the Bellman equation the value"
Names = tuple[str, ...]


class Half(NamedTuple):
    """The claim that `value` bounds, from this side, every policy made of these choices."""

    choices: Sequence[int]
    side: int
    value: list[int]


def read_bellman(problem: dict[str, Any], denominator: int, factor: int = 1) -> Bellman:
    """The model, or a given policy's chain, with `factor` times its rewards over `denominator`."""
    model = read_model(problem["model"])
    reward, scale = vector(problem["rewards"], "rewards", model.choices)
    unit, rest = divmod(denominator, scale)
    need(unit > 0 and rest == 0, "denominator must be a multiple of that of the rewards")
    if "until" in problem:
        reward = _absorb(problem["until"], model, reward)
    if "policy" not in problem:
        return Bellman(model, reward, factor * unit)
    mixes = read_mixes(model, problem["policy"])
    chain = chain_of(model, mixes)
    meter.pay_for_products(model.choices, chain.bits, longest(reward))
    earned = [sum(k * model.total(c) * reward[c] for c, k in mix.items()) for mix in mixes]
    return Bellman(chain, earned, factor * unit, weighted=True)


def _absorb(until: Any, model: Model, reward: list[int]) -> list[int]:
    """Make each choice of these states stay there, and return rewards that are 0 there."""
    goals = [index(s, "a state of until", model.states) for s in items(until, "until")]
    need(goals == sorted(set(goals)), "until must list its states in rising order")
    reward, model.successor = list(reward), list(model.successor)  # not the certificate's own
    for s in goals:
        for choice in model.choices_of(s):
            reward[choice] = 0
            for entry in range(model.first_entry[choice], model.first_entry[choice + 1]):
                model.successor[entry] = s
    return reward


class Question:
    """No policy passes `bound`, and the witness's policy reaches `attained`."""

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
        answer = ("policy", "value", "lower", "upper", *extra)
        denominator, policy, value, lower, upper, *self.extra = fields(
            witness, "witness", "denominator", optional=answer
        )
        self.objective, self.initial = problem.get("objective"), problem.get("initial")
        self.denominator = integer(denominator, "denominator")
        self.discount: Fraction | int = 1
        if "discount" in problem:
            self.discount = discount_factor(problem["discount"])
        # Multiplying the Bellman equation by the discount's denominator keeps it in integers.
        self.bellman = read_bellman(problem, self.denominator, self.discount.denominator)
        self.model = self.bellman.model
        every_choice = range(self.model.choices)

        if "policy" in problem:
            unasked = self.objective is None and policy is None
            need(unasked, "a given policy leaves nothing to optimise")
            self.policy: Sequence[int] = every_choice
        else:
            need(self.objective in ("max", "min"), 'the objective must be "max" or "min"')
            self.policy = self._read_policy(policy)

        self.exact = value is not None
        if self.exact:
            need(lower is None and upper is None, "give value, or else lower and upper")
            self.lower = self.upper = self.per_state(value, "value")
        else:
            self.lower, self.upper = self.per_state(lower, "lower"), self.per_state(upper, "upper")
        if self.objective == "min":
            self.bound = Half(every_choice, LOWER, self.lower)
            self.attained = Half(self.policy, UPPER, self.upper)
        else:
            self.bound = Half(every_choice, UPPER, self.upper)
            self.attained = Half(self.policy, LOWER, self.lower)

    def _read_policy(self, listed: Any) -> list[int]:
        model = self.model
        policy = integers(listed, "the witness's policy", model.states)
        inside = min(policy) >= 0 and max(policy) < model.choices
        own = inside and [model.state[choice] for choice in policy] == list(range(model.states))
        need(own, "the witness's policy must give each state one of its own choices")
        return policy

    def per_state(self, listed: Any, where: str) -> list[int]:
        """One number for each state, or one for them all."""
        values, states = integers(listed, where), self.model.states
        if len(values) == 1:
            meter.need_memory(states, values[0].bit_length())
            return values * states
        need(len(values) == states, f"{where} has {len(values)} items, not {states}")
        return values

    def step_signs(self) -> tuple[list[int], list[int]]:
        """Of r + discount P v - v: at every choice for `bound`, and by state for `attained`."""

        def signs(half: Half) -> list[int]:
            ahead = scaled(half.value, self.discount.numerator)
            here = scaled(half.value, self.discount.denominator)
            return self.bellman.signs(half.choices, ahead, here)

        of_bound = signs(self.bound)
        return of_bound, [of_bound[c] for c in self.policy] if self.exact else signs(self.attained)

    def check_signs(self, choices: Sequence[int], side: int, signs: list[int], what: str) -> None:
        """An upper bound leaves no residual positive, and a lower bound none negative."""
        if side in signs:
            complaint = f"{what} is too {'low' if side == UPPER else 'high'}"
            raise self.invalid(choices[signs.index(side)], complaint)

    def recurring(self, choices: Sequence[int], listed: Any, where: str) -> Sequence[int]:
        """Leave out the choices that may lower the rank. If no other raises it, they cannot recur:
        a recurrent class is closed, so it is made of its own states of least rank.
        """
        if listed is None:
            return choices
        model = self.model
        rank = integers(listed, where, model.states)
        meter.pay_for_products(len(model.weight), longest(rank), 1)
        state, first, successor = model.state, model.first_entry, model.successor
        kept = []
        for choice in choices:
            here, entry, end = rank[state[choice]], first[choice], first[choice + 1]
            while entry < end and rank[successor[entry]] >= here:
                entry += 1
            if entry == end:
                kept.append(choice)
        for choice in kept:
            for t in model.successors(choice):
                if rank[t] != rank[state[choice]]:
                    raise self.invalid(choice, f"{where} may rise but cannot fall")
        return kept

    def invalid(self, choice: int, complaint: str) -> Invalid:
        return Invalid(f"{complaint}, in state {self.model.state[choice]}")

    def statement(self, name: str, infinity: list[int] | None = None) -> str:
        """`infinity` is positive or negative in the states where the value is infinite."""
        states = self.model.states
        infinity = infinity or [0] * states

        def in_state(s: int) -> str:
            if infinity[s]:
                return _infinite(infinity[s])
            return self._interval(self.lower[s], self.upper[s])

        if is_constant(self.lower) and is_constant(self.upper) and is_constant(infinity):
            found = f"{in_state(0)} in every state"
        else:
            found = ", ".join([f"{in_state(s)} in state {s}" for s in range(min(3, states))])
            if states > 3:
                found += ", and as listed in the others"
        if self.initial is not None:
            found += f"; from the initial distribution it is {self._from_start(infinity)}"
        if self.objective is None:
            return f"the given policy's {name} is {found}"
        best = "maximal" if self.objective == "max" else "minimal"
        reached = "attains it" if self.exact else "stays within these bounds"
        return f"the {best} {name} is {found}; the listed policy {reached}"

    def _from_start(self, infinity: list[int]) -> str:
        initial = read_distribution(self.initial, "initial", self.model.states)
        starts = [s for s, share in enumerate(initial.numerators) if share]
        infinite = {_infinite(infinity[s]) for s in starts if infinity[s]}
        if infinite:
            return infinite.pop() if len(infinite) == 1 else "undefined"
        lows, highs = [self.lower[s] for s in starts], [self.upper[s] for s in starts]
        meter.pay_for_arithmetic(2 * len(starts), initial.bits, longest(lows + highs))
        shares = [initial.numerators[s] for s in starts]
        low, high = sum(map(mul, shares, lows)), sum(map(mul, shares, highs))
        return self._interval(low, high, initial.denominator)

    def _interval(self, low: int, high: int, divisor: int = 1) -> str:
        shown = show(low, divisor * self.denominator)
        return shown if self.exact else f"in [{shown}, {show(high, divisor * self.denominator)}]"


def _infinite(sign: int) -> str:
    return "+infinity" if sign > 0 else "-infinity"


def is_constant(values: list[int]) -> bool:
    return values.count(values[0]) == len(values)


def until_in_words(problem: dict[str, Any]) -> str:
    if "until" not in problem:
        return ""
    goals = integers(problem["until"], "until")
    if len(goals) > 4:
        return f" until one of {len(goals)} listed states ({goals[0]}, {goals[1]}, ...)"
    return f" until state {' or '.join(map(str, goals))}"
