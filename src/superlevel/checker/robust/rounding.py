"""Rules for witnesses that meet their equations only nearly.

A bound on the time to reach one state, the *home*, turns a small residual into a small error.
"""

from collections.abc import Sequence
from fractions import Fraction
from typing import Any

from .. import meter
from ..mdp.bellman import advantage_ratios
from ..mdp.flows import rounded_net_inflow
from ..mdp.model import Model
from ..mdp.vectors import Vector, longest
from ..reading import fields, index, integers
from ..refusal import need


def rounded_expectations(model: Model, values: list[int], choices: Sequence[int]) -> list[int]:
    """Rounded down."""
    meter.need_memory(model.choices, longest(values))
    return [numerator // total for numerator, total in model.expectations(values, choices)]


def rounded_advantages(model: Model, reward: Vector, bias: Vector, gain: Fraction) -> Vector:
    """Each numerator is rounded down."""
    ratios, denominator = advantage_ratios(model, reward, bias, gain)
    return Vector([numerator // total for numerator, total in ratios], denominator)


def steps_home(model: Model, policy: list[int], witness: Any) -> list[int]:
    """From each state, at least the expected steps home, under a policy given as weights.

    For rewards of size at most 1, a state's bias differs from home's by at most twice this.
    """
    home, steps = fields(witness, "home", "state", "steps")
    home = index(home, "home.state", model.states)
    steps = integers(steps, "home.steps", model.states)
    need(min(steps) >= 0, "home.steps must not be negative")
    ahead = rounded_expectations(model, steps, range(model.choices))
    meter.pay_for_arithmetic(model.choices, longest(policy), longest(steps))
    for s in range(model.states):
        played = [c for c in model.choices_of(s) if policy[c]]
        need(len(played) > 0, f"the policy has no action in state {s}")
        # One step is taken, and less than one is lost to rounding.
        spare = sum(policy[c] * (steps[s] - ahead[c] - 2) for c in played)
        need(s == home or spare >= 0, f"home.steps is too small at state {s}")
    return steps


def imbalance(model: Model, flow: list[int], steps: list[int]) -> Fraction:
    """At least twice the sum, over states, of the steps home times |inflow - outflow|.

    For every reward r, <r, occupancy - flow> = <bias, inflow - outflow>. So this bounds the 1-norm
    distance from a flow to the occupancy of its own policy, scaled to the same sum.
    """
    net = rounded_net_inflow(model, flow)
    lost_to_rounding = -sum(net)  # the exact net inflows sum to 0
    return 2 * (Vector(list(map(abs, net))) @ Vector(steps) + lost_to_rounding * max(steps))
