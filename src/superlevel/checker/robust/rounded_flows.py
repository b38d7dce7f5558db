"""Rules on rounded witnesses. Hitting times turn a small residual into a small error.

All vectors here hold integers, in a unit that the caller chooses.
"""

from collections.abc import Iterable
from operator import mul
from typing import Any

from ..mdp.flows import restart_terms
from ..mdp.model import Model
from ..meter import need_memory
from ..reading import fields, index, integers
from ..refusal import need


class Kernel:
    """g P + (1 - g) start, with the restarts left implicit. Without a discount, g is 1."""

    def __init__(self, document: Any, discount: Any, initial: Any) -> None:
        self.model = model = Model(document)
        g, self.start, whole, self.measure = restart_terms(model.states, discount, initial)
        self.onward, self.restart = g.numerator * whole, g.denominator - g.numerator
        self.scale = g.denominator * whole
        need_memory(model.choices, self.scale.bit_length())
        self.rows = [(*row, sum(row[1])) for row in map(model.row, range(model.choices))]
        self.state = [s for s in range(model.states) for _ in model.choices_of(s)]

    def ahead(self, values: list[int], choices: Iterable[int]) -> list[int]:
        """The mean of the values at the next state, after each of the choices, rounded down."""
        need_memory(self.model.choices, max(map(abs, values)).bit_length())
        restarted = self.restart and self.restart * sum(map(mul, self.start, values))
        onward, scale, value_at = self.onward, self.scale, values.__getitem__
        return [
            (onward * sum(map(mul, weights, map(value_at, successors))) + restarted * total)
            // (total * scale)
            for successors, weights, total in map(self.rows.__getitem__, choices)
        ]

    def advantages(self, reward: list[int], bias: list[int], gain: int) -> list[int]:
        """r(s, a) + E bias(next) - bias(s) - gain, rounded down."""
        ahead = self.ahead(bias, range(self.model.choices))
        return [r + x - bias[s] - gain for r, x, s in zip(reward, ahead, self.state, strict=True)]

    def steps_home(self, policy: list[int], witness: Any) -> list[int]:
        """From each state, at least the expected steps to one state, under a policy's weights."""
        state, listed = fields(witness, "home", "state", "steps")
        home = index(state, "home.state", self.model.states)
        steps = integers(listed, "home.steps", self.model.states)
        need(min(steps) >= 0, "home.steps must not be negative")
        ahead = self.ahead(steps, range(self.model.choices))
        for s in range(self.model.states):
            choices = self.model.choices_of(s)
            need(any(policy[c] for c in choices), f"the policy has no action in state {s}")
            # One step is taken, and less than one is lost to rounding.
            spare = sum(policy[c] * (steps[s] - ahead[c] - 2) for c in choices)
            need(s == home or spare >= 0, f"home.steps is too small at state {s}")
        return steps

    def imbalance(self, flow: list[int], steps: list[int]) -> int:
        """At least twice the sum, over states, of the steps home times |inflow - outflow|."""
        need_memory(self.model.states, max(map(abs, flow)).bit_length())
        restarted = self.restart * sum(flow)
        net = [restarted * share // self.scale for share in self.start]
        for mass, s, (successors, weights, total) in zip(flow, self.state, self.rows, strict=True):
            net[s] -= mass
            for t, weight in zip(successors, weights, strict=True) if mass else ():
                net[t] += mass * weight * self.onward // (total * self.scale)
        lost_to_rounding = -sum(net)
        return 2 * (sum(map(mul, map(abs, net), steps)) + lost_to_rounding * max(steps))
