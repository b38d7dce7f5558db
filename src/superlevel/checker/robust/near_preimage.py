"""From rounded witnesses: how the target stands against its neighbours, and the rewards that the
attack maps to near a given one.
"""

from collections.abc import Iterator
from fractions import Fraction
from math import ceil, floor
from typing import Any

from .. import meter
from ..mdp.vectors import Vector, aligned, longest, read_vector, scaled, vector_of
from ..reading import fields, index, items, rational
from ..refusal import need
from .attack import Attack, read_potential
from .rounding import imbalance, rounded_advantages, rounded_expectations, steps_home

Enclosure = tuple[Vector, Vector]  # lower and upper bounds, over one denominator


class RoundedTarget:
    def __init__(self, attack: Attack, witness: Any) -> None:
        self.attack, self.model = attack, attack.model
        home, self.hitting = fields(witness, "target", "home", "hitting")
        state = self.model.state
        policy = [int(c == attack.target[s]) for c, s in enumerate(state)]
        self.steps = steps_home(self.model, policy, home)
        # A change of at most 1 in each reward moves a choice's advantage by at most this.
        ahead = rounded_expectations(self.model, self.steps, range(self.model.choices))
        self.sensitivity = [2 * (self.steps[s] + x + 2) for s, x in zip(state, ahead, strict=True)]

    def advantages(self, reward: Vector, potential: Any, radius: Fraction) -> Enclosure:
        """Under the target's exact bias and gain, for every reward within `radius` in each entry.

        The potential is exact for a reward that differs by the target's own residuals.
        """
        bias, gain = read_potential(self.model, potential, "a potential")
        rough = rounded_advantages(self.model, reward, bias, gain)
        residual = max(abs(rough.numerators[c]) for c in self.attack.target) + 1
        change = residual + ceil(radius * rough.denominator)
        errors = Vector(scaled(self.sensitivity, change), rough.denominator)
        return rough - errors, rough + errors

    def excesses(self, reward: Vector, potential: Any, radius: Fraction) -> Enclosure:
        """Likewise."""
        lower, upper = self.advantages(reward, potential, radius)
        lows, highs, scale = list(lower.numerators), list(upper.numerators), lower.denominator
        margin = self.attack.margin * scale
        bits = longest(margin.as_integer_ratio())
        for goal, times in self.attack.hitting_times(self.hitting):
            own, unit = self.model.choices_of(goal), times.denominator
            longer = bits + times.bits + unit.bit_length()
            meter.pay_for_products(8 * len(own), longer, longer)
            meter.need_memory(self.model.choices, longer)
            for c, (shortest, slowest) in zip(own, self.return_times(goal, times), strict=True):
                lows[c] += floor(margin * shortest)
                highs[c] += ceil(margin * slowest)
        return Vector(lows, scale), Vector(highs, scale)

    def return_times(self, goal: int, times: Vector) -> Iterator[tuple[Fraction, Fraction]]:
        """Bounds for each choice of the goal.

        The listed hitting times are exact if steps last from unit - error to unit + error.
        """
        model, steps, unit = self.model, times.numerators, times.denominator
        ahead = rounded_expectations(model, steps, [*self.attack.target, *model.choices_of(goal)])
        misses = [abs(steps[s] - ahead[s] - unit) for s in range(model.states) if s != goal]
        error = max(misses, default=0) + 1
        need(error < unit, f"hitting[{goal}] is too far from the hitting times")
        for x in ahead[model.states :]:
            yield 1 + Fraction(x, unit + error), 1 + Fraction(x + 1, unit - error)

    def distance_to_balance(self, flow: list[int]) -> Fraction:
        """At least the 1-norm distance to the balanced flow of sum 0 that agrees off the target."""
        return abs(sum(flow)) + imbalance(self.model, flow, self.steps)


class NearPreimage:
    """The rewards within the bounds that lie within `radius` of apex + f in each entry. Here f is
    any balanced flow of sum 0 that, off the target, is not negative where `tight` and else is 0.
    """

    def __init__(self, target: RoundedTarget, tight: Any, precision: Any, potential: Any) -> None:
        self.target, self.model, attack = target, target.model, target.attack
        self.apex, self.bounds = attack.reward, attack.bounds
        self.radius = rational(precision, "precision")
        need(self.radius >= 0, "precision must not be negative")
        listed = [] if tight in ([], ()) else items(tight, "tight")
        self.tight = {index(c, "an item of tight", self.model.choices) for c in listed}
        need(self.tight.isdisjoint(attack.target), "tight lists a choice of the target")
        self.slack = set(attack.others) - self.tight
        highs = target.excesses(self.apex, potential, self.radius)[1].numerators
        need(all(highs[c] < 0 for c in self.slack), "a neighbour that is not listed may be tight")

    def floor(
        self, occupancy: Vector, multipliers: Any, distance: Fraction = Fraction(0)
    ) -> Fraction:
        """Of <r, d>, for each distribution d within `distance` of this one in the 1-norm."""
        if self.bounds is not None:
            largest_entry = max(map(abs, self.bounds))
            return (
                self._floor_within(self.bounds, occupancy, multipliers) - distance * largest_entry
            )
        # <f, d> is the sum, over the tight choices, of f times the advantage under the reward d.
        lows = self.target.advantages(occupancy, multipliers, distance)[0].numerators
        need(all(lows[c] >= 0 for c in self.tight), "the multipliers leave the return unbounded")
        return self.apex @ occupancy - distance * self.apex.max_norm() - self.radius

    def _floor_within(
        self, bounds: list[Fraction], occupancy: Vector, multipliers: Any
    ) -> Fraction:
        """<f, P h - h - g> is 0. Add it to <r, d>, and minimise each entry's term alone."""
        bias, gain = read_potential(self.model, multipliers, "multipliers")
        # Over the occupancy's denominator too, so that the prices are rounded to the final unit.
        zeros = Vector([0] * self.model.choices, occupancy.denominator)
        rough = rounded_advantages(self.model, zeros, bias, gain)
        (masses, prices), scale = aligned(occupancy, rough)
        (apexes, (low, high, radius)), unit = aligned(self.apex, vector_of([*bounds, self.radius]))
        bits = longest([*apexes, low, high, radius])
        meter.pay_for_arithmetic(6 * len(masses), longest(masses + prices), bits)
        total = 0
        for c, (mass, price, apex) in enumerate(zip(masses, prices, apexes, strict=True)):
            first, last = low - radius - apex, high + radius - apex  # the range of f
            if c in self.slack:
                first = last = 0
            elif c in self.tight:
                first = max(first, 0)
            # The least reward for an f is max(low, apex + f - radius): convex, with one kink.
            kink = min(max(low + radius - apex, first), last)
            total += min(
                mass * max(low, apex + f - radius) + price * f for f in (first, kink, last)
            )
            total += min(first, 0)  # the price is rounded down, by less than 1
        return Fraction(total, scale * unit)

    def check_member(self, reward: Vector, flow: Any) -> None:
        flow = read_vector(flow, "flow", self.model.choices)
        (rewards, apexes, f), scale = aligned(reward, self.apex, flow)
        signs = all(f[c] >= 0 for c in self.tight) and all(f[c] == 0 for c in self.slack)
        need(signs, "flow is outside the cone")
        miss = max(abs(r - apex - x) for r, apex, x in zip(rewards, apexes, f, strict=True))
        distance = miss + self.target.distance_to_balance(f)
        need(distance <= self.radius * scale, "reward is too far from the cone")
        if self.bounds is not None:
            low, high = self.bounds
            need(low <= reward.min() and reward.max() <= high, "reward is outside the bounds")
