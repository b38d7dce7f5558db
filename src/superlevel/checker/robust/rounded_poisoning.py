"""Bounds on how the target of an attack stands against its neighbours, from rounded witnesses."""

from fractions import Fraction
from math import ceil, floor
from typing import Any

from ..mdp.flows import aligned, between, inner, largest_size, restarted, single
from ..mdp.graphs import need_always_irreducible
from ..reading import Vector, fields, fractions, index, items, rational, rationals, vector
from ..refusal import need
from .poisoning import target_choices
from .rounded_flows import Kernel

Interval = tuple[Fraction, Fraction]


def irreducible_kernel(document: Any, discount: Any, initial: Any) -> Kernel:
    kernel = Kernel(document, discount, initial)
    restarts_anywhere = kernel.restart > 0 and all(kernel.start)
    if not restarts_anywhere:
        need_always_irreducible(restarted(document, discount, initial)[0])
    return kernel


def _potential(kernel: Kernel, value: Any) -> tuple[Vector, Vector]:
    bias, gain = fields(value, "a potential", "bias", "gain")
    return vector(bias, "bias", kernel.model.states), single(rational(gain, "gain"))


class Target:
    """The *excess* of a choice off the target is its advantage plus margin x return time. It is 0
    for a tight neighbour, and negative for one that loses by more than the margin.
    """

    def __init__(self, kernel: Kernel, target: Any, margin: Any, witness: Any) -> None:
        model, self.kernel = kernel.model, kernel
        self.chosen, self.margin = target_choices(model, target), rational(margin, "margin")
        need(self.margin >= 0, "margin must not be negative")
        home, hitting = fields(witness, "target", "home", "hitting")
        policy = [int(c == self.chosen[s]) for c, s in enumerate(kernel.state)]
        self.others = [c for c in range(model.choices) if not policy[c]]
        self.steps = kernel.steps_home(policy, home)
        # A change of at most 1 in each reward moves the target's advantages by at most this.
        self.sensitivity = [
            2 * (self.steps[s] + x + 2)
            for s, x in zip(
                kernel.state, kernel.ahead(self.steps, range(model.choices)), strict=True
            )
        ]
        self.return_times: list[Interval] = []
        for s, times in enumerate(items(hitting, "hitting", model.states if self.margin else 0)):
            self.return_times += self._return_times(s, vector(times, "hitting", model.states))

    def _return_times(self, goal: int, hitting: Vector) -> list[Interval]:
        """Hitting times are exact for steps that last from unit - error to unit + error."""
        times, unit = hitting
        need(times[goal] == 0, f"hitting[{goal}] is not 0 at its goal")
        ahead = self.kernel.ahead(times, self.chosen)
        misses = [abs(time - x - unit) for time, x in zip(times, ahead, strict=True)]
        misses[goal] = 0
        error = max(misses) + 1
        need(error < unit, f"hitting[{goal}] is too far from the hitting times")
        return [
            (1 + Fraction(x, unit + error), 1 + Fraction(x + 1, unit - error))
            for x in self.kernel.ahead(times, self.kernel.model.choices_of(goal))
        ]

    def advantages(
        self, reward: Vector, potential: Any, blur: Fraction
    ) -> tuple[list[int], list[int], int]:
        """Lows and highs over a scale, for the advantages under the target's exact bias and gain.

        They hold for every reward that is within `blur` of this one in each entry.
        """
        (r, h, [g]), scale = aligned(reward, *_potential(self.kernel, potential))
        rough = self.kernel.advantages(r, h, g)
        error = max(abs(rough[c]) for c in self.chosen) + 1 + ceil(blur * scale)
        lows = [x - error * k for x, k in zip(rough, self.sensitivity, strict=True)]
        highs = [x + error * k for x, k in zip(rough, self.sensitivity, strict=True)]
        return lows, highs, scale

    def excesses(
        self, reward: Vector, potential: Any, blur: Fraction
    ) -> tuple[list[int], list[int], int]:
        """As `advantages`."""
        lows, highs, scale = self.advantages(reward, potential, blur)
        for c, (shortest, longest) in enumerate(self.return_times):
            lows[c] += floor(self.margin * scale * shortest)
            highs[c] += ceil(self.margin * scale * longest)
        return lows, highs, scale

    def leak(self, flow: list[int]) -> int:
        """At least the 1-norm distance to the circulation of sum 0 that agrees off the target."""
        return abs(sum(flow)) + self.kernel.imbalance(flow, self.steps)


class BlurredCone:
    """The rewards in the box that lie within `blur` of apex + f in each entry. Here f is any
    circulation of sum 0 that, off the target, is not negative where `tight` and else is 0.
    """

    def __init__(
        self, target: Target, apex: Any, tight: Any, precision: Any, bounds: Any, potential: Any
    ) -> None:
        size = target.kernel.model.choices
        self.target, self.apex = target, vector(apex, "rewards", size)
        self.blur = rational(precision, "precision")
        need(self.blur >= 0, "precision must not be negative")
        self.box = None if bounds is None else rationals(bounds, "bounds", 2)
        listed = [] if tight in ([], ()) else items(tight, "tight")
        self.tight = {index(c, "an item of tight", size) for c in listed}
        need(self.tight.isdisjoint(target.chosen), "tight lists a choice of the target")
        self.slack = set(target.others) - self.tight
        _, highs, _ = target.excesses(self.apex, potential, self.blur)
        need(all(highs[c] < 0 for c in self.slack), "a neighbour that is not listed may be tight")
        self.entries = fractions(apex, "rewards", size)

    def floor(self, occupancy: Vector, distance: Fraction, multipliers: Any) -> Fraction:
        """Of <r, d>, for r in the set and each distribution d within `distance` of this one."""
        if self.box is not None:
            reach = max(map(abs, self.box))
            return self._floor_in_box(occupancy, multipliers, *self.box) - distance * reach
        # <f, d> is the sum of f times the advantage under the reward d, over the tight choices.
        lows, _, _ = self.target.advantages(occupancy, multipliers, distance)
        need(all(lows[c] >= 0 for c in self.tight), "the multipliers leave the return unbounded")
        return inner(self.apex, occupancy) - distance * largest_size(self.apex) - self.blur

    def _floor_in_box(
        self, occupancy: Vector, multipliers: Any, low: Fraction, high: Fraction
    ) -> Fraction:
        """<f, E bias(next) - bias - gain> is 0. Add it to <r, d>, and minimise entry by entry."""
        kernel, blur = self.target.kernel, self.blur
        (d, h, [g]), scale = aligned(occupancy, *_potential(kernel, multipliers))
        prices = kernel.advantages([0] * len(d), h, g)
        total = Fraction(0)
        for c, apex in enumerate(self.entries):
            least, most = low - blur - apex, high + blur - apex
            if c in self.slack:
                least = most = Fraction(0)
            elif c in self.tight:
                least = max(least, Fraction(0))
            kink = min(max(low + blur - apex, least), most)
            total += min(
                d[c] * max(low, apex + f - blur) + prices[c] * f for f in (least, kink, most)
            )
            total += min(least, Fraction(0))  # as the price is rounded down, by less than 1
        return total / scale

    def need_member(self, reward: Vector, change: Any) -> None:
        given = vector(change, "flow", len(self.entries))
        (r, apex, flow), scale = aligned(reward, self.apex, given)
        signs = all(flow[c] >= 0 for c in self.tight) and not any(flow[c] for c in self.slack)
        need(signs, "flow is outside the cone")
        miss = max(abs(x - a - f) for x, a, f in zip(r, apex, flow, strict=True))
        need(miss + self.target.leak(flow) <= self.blur * scale, "reward is too far from the cone")
        if self.box is not None:
            lows, highs = ([end] * len(r) for end in self.box)
            need(between(r, scale, lows, highs), "reward is outside the bounds")
