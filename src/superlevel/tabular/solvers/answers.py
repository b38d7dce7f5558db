"""What `solve` and `evaluate` return: values or bounds, a policy, and the accepted certificate."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import pairwise
from typing import Any

from superlevel.certificate import Certificate
from superlevel.exact.numbers import scaled
from superlevel.exact.vectors import ExtendedVector, RationalVector
from superlevel.tabular.model import MDP
from superlevel.tabular.solvers import routes
from superlevel.tabular.solvers.certificates import signed_bounds, value_certificate
from superlevel.tabular.solvers.divergence import Loop, find_loop
from superlevel.tabular.solvers.iteration import Witness, with_bias
from superlevel.tabular.solvers.outline import Outline, outline
from superlevel.tabular.solvers.question import Question


@dataclass(frozen=True, repr=False, eq=False)
class _Answer:
    _question: Question
    _found: Witness
    certificate: Certificate
    routes: tuple[str, ...]  # the methods that ran, in the order in which each first started

    @property
    def mdp(self) -> MDP:
        return self._question.mdp

    @cached_property
    def policy(self) -> Sequence[Any]:
        """From `solve`, one action per state, for the first step if there is a horizon.

        From `evaluate`, the given policy as a table.
        """
        if self._question.chain:
            return self.mdp.policy(self._question.policy)[: self._own]
        return self._actions(self._found.policy)

    @cached_property
    def policies(self) -> Sequence[Sequence[Any]] | None:
        """With a horizon, the policy of each step, from the first."""
        horizon, changes = self._question.horizon, self._found.changes or []
        if horizon is None:
            return None
        stages, current = [self.policy], list(self._found.policy)
        for _, choices in changes:
            for choice in choices:
                current[self.mdp.pairs[choice][0]] = choice
            stages.append(self._actions(current))
        spans = pairwise([0, *(step for step, _ in changes), horizon])
        return tuple(p for p, span in zip(stages, spans, strict=True) for _ in range(*span))

    @cached_property
    def loops(self) -> tuple[Loop, ...]:
        """For each infinity among the values, a loop of `policy` that leads to it."""
        signs, found = self._signs or [], []
        for sign in 1, -1:
            if sign in signs:
                among = [each == sign for each in signs]
                start = next((s for s in self.mdp.initial or () if among[s]), signs.index(sign))
                found.append(find_loop(self._question, self._found.policy, start, among, sign))
        return tuple(found)

    @cached_property
    def misses_goal(self) -> int | None:
        """With `until` and no horizon, a start from which `policy` may never reach the goal."""
        goals = self._question.until
        if goals is None or self._question.horizon:
            return None
        from superlevel.tabular.solvers.loops import may_miss

        missing = may_miss(self._question.arrays(), self._found.policy, goals)
        starts = self.mdp.initial or range(self.mdp.states)
        return next((s for s in starts if missing[s]), None)

    def _actions(self, choices: list[int]) -> tuple[int, ...]:
        action = self.mdp.listed("action")
        return tuple(action[choice] for choice in choices[: self._own])

    @cached_property
    def structure(self) -> Outline:
        return outline(self.mdp)

    @property
    def _own(self) -> int:
        return self.mdp.states - self.mdp.added_states

    @cached_property
    def _bounds(self) -> list[RationalVector]:
        denominator = self._found.denominator * self.mdp.reward_denominator
        bounds = signed_bounds(self._found, self._question.sign)
        if self._signs:
            return [ExtendedVector(v, denominator, self._signs) for v in bounds]
        return [RationalVector(v, denominator) for v in bounds]

    @cached_property
    def _signs(self) -> list[int] | None:
        infinity = self._found.infinity
        return infinity and [self._question.sign * ((k > 0) - (k < 0)) for k in infinity]

    def _from_start(self, values: RationalVector) -> Fraction | None:
        return None if self.mdp.initial is None else values.average(self.mdp.initial)

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {self.certificate.statement}>"


class Solution(_Answer):
    """Exact values, with a certificate that the checker has accepted."""

    @cached_property
    def value(self) -> RationalVector:
        """For each state. Only a total reward can be `math.inf` or `-math.inf`."""
        return self._bounds[0][: self._own]

    @property
    def initial_value(self) -> Fraction | None:
        """The value from `mdp.initial`, if the model has one."""
        return self._from_start(self._bounds[0])

    @property
    def bias(self) -> RationalVector | None:
        """The total reward in excess of the gain, certified on request; None for other criteria.

        From `solve`, it satisfies the optimality equations together with the gain.
        """
        return self._with_bias[1] if self._is_gain else None

    @property
    def bias_policy(self) -> Sequence[Any] | None:
        """The policy that has this bias. It differs from `policy` only in large models."""
        return self._with_bias[0].policy if self._is_gain else None

    @property
    def bias_certificate(self) -> Certificate | None:
        return self._with_bias[0].certificate if self._is_gain else None

    @property
    def _is_gain(self) -> bool:
        return self._question.kind == "gain"

    @cached_property
    def _with_bias(self) -> tuple["Solution", RationalVector]:
        question, found = self._question, self._found
        small = question.mdp.states <= routes.SMALL_MODEL
        if not small and found.rank is not None:  # the potential leaves out the transient states
            from superlevel.tabular.solvers.warm_start import best_gain_from_floats

            found = best_gain_from_floats(question.arrays())
        options = question.listed() if small else question.arrays()
        full = with_bias(options.chain(found.policy), found)
        bias = scaled((full.potential or [])[: self._own], question.sign)
        return (
            Solution(question, full, value_certificate(question, full), self.routes),
            RationalVector(bias, full.denominator * self.mdp.reward_denominator),
        )


class Interval(_Answer):
    """Certified bounds on each state's value, which also hold for the value of `policy`."""

    @cached_property
    def lower(self) -> RationalVector:
        return self._bounds[0][: self._own]

    @cached_property
    def upper(self) -> RationalVector:
        return self._bounds[1][: self._own]

    @property
    def initial_lower(self) -> Fraction | None:
        return self._from_start(self._bounds[0])

    @property
    def initial_upper(self) -> Fraction | None:
        return self._from_start(self._bounds[1])
