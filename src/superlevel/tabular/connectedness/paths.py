"""Theorem 1 of Zeng, Doan and Romberg (2023): a path between two policies that serves all rewards.

Mix the occupancies of the two ends, (1 - x) d1 + x d2, and read the policy off the mixture. Flow
balance is linear, so the mixture is that policy's occupancy, and every return is affine in x.

Where an end never visits a state, the formula is 0/0. The path then has a leg before or after the
formula, which changes the policy only in such states, and so changes no return.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from operator import mul
from typing import NamedTuple

from superlevel.certificate import Certificate
from superlevel.errors import InputError
from superlevel.exact.numbers import Number, Table, rational, readable
from superlevel.exact.vectors import fraction
from superlevel.tabular.chains import checked_discount, class_masses, discounted_masses
from superlevel.tabular.model import MDP, PolicyLike, TableLike
from superlevel.tabular.policies import induced_chain, policy_document
from superlevel.tabular.tables import mix

Ends = tuple[Fraction, Fraction]


class _Visits(NamedTuple):
    """How often a policy meets each choice and each state, over `whole`; the policy as weights."""

    flows: list[int]
    masses: list[int]
    whole: int
    weights: list[int]


@dataclass(frozen=True, repr=False, eq=False)
class PolicyPath:
    """Positions run from 0, the first policy, to 1, the second.

    A return is a long-run average reward or, with a discount, the value from the start.
    """

    mdp: MDP
    first: Table
    second: Table
    discount: Fraction | None
    certificate: Certificate
    _ends: tuple[_Visits, _Visits]

    @property
    def unvisited(self) -> tuple[int, ...]:
        """The states that one end or both never visit in the long run."""
        masses = zip(self._ends[0].masses, self._ends[1].masses, strict=True)
        return tuple(s for s, pair in enumerate(masses) if not all(pair))

    def at(self, position: Number) -> Table:
        """The policy at a position."""
        place, (begin, end) = checked_position(position), self._formula_span
        if place < begin:
            return mix(self.first, self._departure, place / begin)
        if place > end:
            return mix(self._formula(Fraction(1)), self.second, (place - end) / (1 - end))
        return self._formula(self.share(place))

    def share(self, position: Number) -> Fraction:
        """The x for which the occupancy at a position is (1 - x) d1 + x d2."""
        begin, end = self._formula_span
        return (min(max(checked_position(position), begin), end) - begin) / (end - begin)

    def position(self, share: Fraction) -> Fraction:
        """A position with that share: 0 for 0, and 1 for 1."""
        begin, end = self._formula_span
        return share if share in (0, 1) else begin + share * (end - begin)

    def occupancy(self, position: Number) -> Table:
        (left, right), (one, other) = self._weights(self.share(position)), self._ends
        whole = left * one.whole + right * other.whole
        flows = zip(one.flows, other.flows, strict=True)
        return self.mdp.nest(fraction(left * a + right * b, whole) for a, b in flows)

    def end_returns(self, rewards: TableLike | None = None) -> Ends:
        """The returns of the two policies, under the model's rewards unless others are given."""
        first, second = (self._return(end, rewards) for end in self._ends)
        return first, second

    def gain(self, position: Number, rewards: TableLike | None = None) -> Fraction:
        """The return at a position."""
        first, second = self.end_returns(rewards)
        return first + self.share(position) * (second - first)

    def straight_gain(self, position: Number, rewards: TableLike | None = None) -> Fraction:
        """The return at that position on the straight line between the two policies."""
        policy = mix(self.first, self.second, checked_position(position))
        return self._return(_visits(self.mdp, policy, self.discount, "the policy"), rewards)

    def best(self, rewards: TableLike, *, floor: Number | None = None) -> Fraction:
        """The position that is best for a second reward, among those whose return under the
        model's own reward is at least `floor`. Ties go to the model's reward, then to position 0.
        """
        return self.position(best_share(self.end_returns(), self.end_returns(rewards), floor))

    def _return(self, visits: _Visits, rewards: TableLike | None) -> Fraction:
        model = self.mdp if rewards is None else self.mdp.with_rewards(rewards)
        earned = sum(map(mul, visits.flows, model.reward_numerators.tolist()))
        average = fraction(earned, visits.whole * model.reward_denominator)
        return average / (1 - (self.discount or 0))

    def _weights(self, share: Fraction) -> tuple[int, int]:
        """The factors that mix the two ends' integers as 1 - x to x."""
        one, other = self._ends
        return (share.denominator - share.numerator) * other.whole, share.numerator * one.whole

    def _formula(self, share: Fraction) -> Table:
        """Each state mixes its two rows, so it needs only one long division."""
        left, right = self._weights(share)
        parts = [
            (left * a, right * b)
            for a, b in zip(self._ends[0].masses, self._ends[1].masses, strict=True)
        ]
        return tuple(
            mix(here, there, fraction(b, a + b)) if b else here
            for here, there, (a, b) in zip(self._departure, self.second, parts, strict=True)
        )

    @cached_property
    def _departure(self) -> Table:
        """The first policy, already changed to the second in the states that it never visits."""
        rows = zip(self._ends[0].masses, self.first, self.second, strict=True)
        return tuple(first if mass else second for mass, first, second in rows)

    @cached_property
    def _formula_span(self) -> Ends:
        """The positions at which the formula takes over and stops. All legs are equally long."""
        before = self._departure != self.first
        rows = zip(self._ends[1].masses, self._departure, self.second, strict=True)
        after = any(not mass and row != second for mass, row, second in rows)
        legs = 1 + before + after
        return Fraction(before, legs), Fraction(1 + before, legs)

    def __repr__(self) -> str:
        return f"<PolicyPath in {self.mdp.states} states>"


def connect(
    mdp: MDP, first: PolicyLike, second: PolicyLike, discount: Number | None = None
) -> PolicyPath:
    """The certified path from one policy to another, on which no return dips below both ends.

    Assumption 1 is enough, but less is needed: a state that both policies reach from everywhere.
    With a discount any model will do; the start is `mdp.initial`, or else uniform.
    """
    factor = None if discount is None else checked_discount(discount)
    start, end = mdp.policy(first), mdp.policy(second)
    one = _visits(mdp, start, factor, "the first policy")
    other = _visits(mdp, end, factor, "the second policy")
    if not any(map(all, zip(one.masses, other.masses, strict=True))):
        classes = ([s for s, mass in enumerate(end.masses) if mass] for end in (one, other))
        raise _outside(mdp, "the two policies settle in states that do not overlap", *classes)
    problem: dict[str, object] = {"model": mdp.model_document()}
    problem["policies"] = [one.weights, other.weights]
    if factor is not None:
        problem |= {"discount": factor, **mdp.start_document()}
    certificate = Certificate("path/segment", problem, {"masses": [one.masses, other.masses]})
    return PolicyPath(mdp, start, end, factor, certificate.checked(), (one, other))


def policy_of(occupancy: Table, elsewhere: Table) -> Table:
    """Each row of an occupancy over its sum; where that is 0, the row of `elsewhere`."""
    return tuple(
        tuple(flow / total for flow in row) if (total := sum(row)) else default
        for row, default in zip(occupancy, elsewhere, strict=True)
    )


def best_share(returns: Ends, preferred: Ends, floor: Number | None = None) -> Fraction:
    """Both returns are affine in the share, so the best is an end, or where the floor is met."""
    first, second = returns
    candidates = [Fraction(0), Fraction(1)]
    if floor is not None:
        least = rational(floor, "the floor")
        if least > max(returns):
            raise InputError(
                f"no point of the path returns {readable(least)}; "
                f"the most is {readable(max(returns))}"
            )
        candidates = [
            end if value >= least else (least - first) / (second - first)
            for end, value in zip(candidates, returns, strict=True)
        ]
    return max(candidates, key=lambda x: (x * (preferred[1] - preferred[0]), x * (second - first)))


def checked_position(position: Number) -> Fraction:
    place = rational(position, "the position")
    if not 0 <= place <= 1:
        raise InputError(f"the position must be from 0 to 1, not {readable(place)}")
    return place


def _visits(mdp: MDP, policy: Table, discount: Fraction | None, name: str) -> _Visits:
    chain, shares = induced_chain(mdp, policy)
    classes = class_masses(chain) if discount is None else [discounted_masses(mdp, chain, discount)]
    if len(classes) > 1:
        raise _outside(mdp, f"{name} has {len(classes)} recurrent classes", *classes[:2])
    units = [classes[0].get(s, 0) for s in range(mdp.states)]
    flows = [units[s] * share for (s, _), share in zip(mdp.pairs, shares, strict=True)]
    masses = list(map(mul, units, chain.totals))
    return _Visits(flows, masses, sum(masses), policy_document(mdp, shares))


def _outside(mdp: MDP, cause: str, *classes: Iterable[int]) -> InputError:
    names = mdp.state_names or range(mdp.states)
    listed = [[str(names[s]) for s in members] for members in classes]
    shown = ["{" + ", ".join(each[:12] + ["..."] * (len(each) > 12)) + "}" for each in listed]
    return InputError(
        f"Assumption 1 fails, and a path that serves all rewards need not exist: {cause}, "
        f"{' and '.join(shown)}. With a discount, any two policies can be connected"
    )
