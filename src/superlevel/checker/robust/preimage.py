"""The rewards that the attack maps to a poisoned reward: the normal cone there, cut by a box."""

from fractions import Fraction
from typing import Any

from .. import meter
from ..mdp.bellman import advantage_ratios, advantages
from ..mdp.flows import check_balance
from ..mdp.vectors import Vector, constant, longest, read_vector
from ..reading import fields, items, rational
from ..refusal import Invalid, need
from .attack import Attack, read_potential
from .reward_sets import Box, Limits


class Preimage:
    """poisoned + f, for balanced flows f that sum to 0. Off the target, f is not negative on the
    tight choices and 0 on the rest. That is the optimality condition of the attack's projection.
    """

    def __init__(self, attack: Attack, poisoned: Vector, witness: Any) -> None:
        self.model, self.poisoned = attack.model, poisoned
        excesses = _excess_numerators(attack, poisoned, witness)
        for c in attack.others:
            complaint = f"the target does not win by the margin in state {self.model.state[c]}"
            need(excesses[c] <= 0, complaint)
        target, tight = set(attack.target), {c for c in attack.others if excesses[c] == 0}
        zeros = constant(0, len(poisoned))
        lower, upper = Limits(zeros, absent=target), Limits(zeros, absent=target | tight)
        if attack.bounds is not None:
            low, high = (constant(end, len(poisoned)) - poisoned for end in attack.bounds)
            lows = [x if c in lower.absent else max(x, 0) for c, x in enumerate(low.numerators)]
            highs = [x if c in upper.absent else min(x, 0) for c, x in enumerate(high.numerators)]
            lower = Limits(Vector(lows, low.denominator))
            upper = Limits(Vector(highs, high.denominator))
        self.changes = Box(lower, upper)  # where f may lie

    def floor(self, occupancy: Vector, multipliers: Any) -> Fraction:
        """<f, d> is the same as <f, d + P h - h - g>, for any h and g."""
        bias, gain = read_potential(self.model, multipliers, "multipliers")
        shifted = advantages(self.model, occupancy, bias, gain)
        return self.poisoned @ occupancy + self.changes.minimum(shifted)

    def check_member(self, reward: Vector, mixture: Any) -> None:
        items(mixture, "mixture", 0)
        change = reward - self.poisoned
        need(sum(change.numerators) == 0, "the change of reward does not sum to 0")
        check_balance(self.model, change, "the change of reward")
        need(self.changes.holds(change), "reward is outside the preimage")


def _excess_numerators(attack: Attack, reward: Vector, witness: Any) -> list[int]:
    """For each choice off the target, its excess times some positive number."""
    model, margin = attack.model, attack.margin
    bias, gain, hitting = fields(witness, "tight", "bias", "gain", "hitting")
    bias, gain = read_vector(bias, "bias", model.states), rational(gain, "gain")
    ratios, scale = advantage_ratios(model, reward, bias, gain)
    excesses = [numerator for numerator, _ in ratios]
    for s, choice in enumerate(attack.target):
        need(excesses[choice] == 0, f"bias is not the target's in state {s}")
    bits, margin_scaled = longest([scale, *excesses]), margin.numerator * scale
    for goal, times in attack.hitting_times(hitting):
        _check_hitting_times(attack, goal, times)
        steps, unit, own = times.numerators, times.denominator, model.choices_of(goal)
        other_bits = longest([unit, *margin.as_integer_ratio()]) + times.bits + model.bits
        meter.pay_for_arithmetic(2 * len(own), bits, other_bits)
        meter.need_memory(model.choices, bits + other_bits)
        # The advantage is over total x scale, and the return time is over total x unit.
        for c, (onward, total) in zip(own, model.expectations(steps, own), strict=True):
            return_time = total * unit + onward
            excesses[c] = excesses[c] * (unit * margin.denominator) + margin_scaled * return_time
    return excesses


def _check_hitting_times(attack: Attack, goal: int, times: Vector) -> None:
    """Away from the goal, a time is one step more than the mean of the next."""
    model, steps, unit = attack.model, times.numerators, times.denominator
    meter.pay_for_products(model.states, unit.bit_length(), model.bits)
    for s, (onward, total) in enumerate(model.expectations(steps, attack.target)):
        if s != goal and total * steps[s] != total * unit + onward:
            raise Invalid(f"hitting[{goal}] is wrong at state {s}")
