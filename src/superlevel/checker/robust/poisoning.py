"""The rewards that the attack maps to a poisoned reward: the normal cone there, cut by a box."""

from fractions import Fraction
from operator import mul, sub
from typing import Any

from ..mdp.flows import advantages, aligned, between, inner, least, need_circulation, single
from ..mdp.model import Model
from ..meter import common_multiple
from ..reading import Vector, fields, integers, items, rational, rationals, vector
from ..refusal import need


def target_choices(model: Model, target: Any) -> list[int]:
    chosen = []
    for s, action in enumerate(integers(target, "target", model.states)):
        named = [choice for choice in model.choices_of(s) if model.action[choice] == action]
        need(len(named) == 1, f"target names no single action of state {s}")
        chosen += named
    return chosen


class Preimage:
    """poisoned + f, for circulations f that sum to 0, with f from `lows` to `highs` over `scale`.

    The target beats the neighbour that takes a choice by -advantage / return time. Off the target,
    f is 0 where that exceeds the margin, and not negative where it equals the margin.
    """

    def __init__(
        self, model: Model, poisoned: Vector, target: Any, margin: Any, bounds: Any, witness: Any
    ) -> None:
        chosen, lead = target_choices(model, target), rational(margin, "margin")
        need(lead >= 0, "margin must not be negative")
        bias, gain, hitting = fields(witness, "tight", "bias", "gain", "hitting")
        hitting = items(hitting, "hitting", model.states if lead else 0)
        advantage, scale = advantages(model, poisoned, bias, gain)
        self.lows: list[Any] = []
        self.highs: list[Any] = []
        for s in range(model.states):
            times, unit = _hitting_times(model, chosen, s, hitting[s]) if lead else ([], 1)
            for c in model.choices_of(s):
                if c == chosen[s]:
                    need(advantage[c] == 0, f"bias is not the target's in state {s}")
                    excess = 0
                else:
                    owed = lead.numerator * _one_more_step(model, c, times, unit) if lead else 0
                    excess = advantage[c] * (unit * lead.denominator) + owed * scale
                    need(excess <= 0, f"the target does not win by the margin in state {s}")
                self.lows.append(None if c == chosen[s] else 0)
                self.highs.append(0 if excess else None)
        self.model, (self.poisoned, self.scale) = model, poisoned
        if bounds is not None:
            ends = map(single, rationals(bounds, "bounds", 2))
            (self.poisoned, [low], [high]), self.scale = aligned(poisoned, *ends)
            for c, r in enumerate(self.poisoned):
                self.lows[c] = max(x for x in (low - r, self.lows[c]) if x is not None)
                self.highs[c] = min(x for x in (high - r, self.highs[c]) if x is not None)

    def floor(self, occupancy: Vector, multipliers: Any) -> Fraction:
        """<f, d> is the same as <f, d + E bias(next) - bias - gain>, for any bias and gain."""
        potential = fields(multipliers, "multipliers", "bias", "gain")
        shifted, unit = advantages(self.model, occupancy, *potential)
        totals = [sum(self.model.row(c)[1]) for c in range(self.model.choices)]
        common = common_multiple(totals, len(totals))
        weights = [x * (common // total) for x, total in zip(shifted, totals, strict=True)]
        change = Fraction(least(weights, self.lows, self.highs), unit * common)
        return inner((self.poisoned, self.scale), occupancy) + change / self.scale

    def need_member(self, reward: Vector, mixture: Any) -> None:
        items(mixture, "mixture", 0)
        (ours, poisoned), scale = aligned(reward, (self.poisoned, self.scale))
        flow, k = list(map(sub, ours, poisoned)), scale // self.scale
        need(sum(flow) == 0, "the change of reward does not sum to 0")
        need_circulation(self.model, flow, "the change of reward")
        need(between(flow, k, self.lows, self.highs), "reward is outside the preimage")


def _hitting_times(model: Model, chosen: list[int], goal: int, value: Any) -> Vector:
    """The expected number of steps that the target takes from each state to the goal."""
    times, unit = vector(value, "hitting", model.states)
    for s, c in enumerate(chosen):
        steps = 0 if s == goal else _one_more_step(model, c, times, unit)
        need(times[s] * sum(model.row(c)[1]) == steps, f"hitting[{goal}] is wrong at state {s}")
    return times, unit


def _one_more_step(model: Model, choice: int, times: list[int], unit: int) -> int:
    successors, weights = model.row(choice)
    return sum(weights) * unit + int(sum(map(mul, weights, map(times.__getitem__, successors))))
