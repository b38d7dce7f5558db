"""What the kinds about poisoning share: the problem's fields, and the attacker's target."""

from collections.abc import Iterator
from fractions import Fraction
from typing import Any

from .. import meter
from ..mdp.graphs import check_irreducible
from ..mdp.model import Model, read_model
from ..mdp.restarts import with_restarts
from ..mdp.vectors import Vector, read_vector
from ..reading import fields, integers, items, rational, rationals, show
from ..refusal import need

RESTARTS = ("discount", "initial")


class Attack:
    """The target must beat every other deterministic policy by the margin.

    It beats the neighbour that takes one other choice by -advantage / return time, and by Kac's
    formula no policy does better than all the neighbours. So it wins if no *excess*, which is
    advantage + margin x return time, is positive. A choice is *tight* if its excess is 0.
    """

    def __init__(self, problem: Any, *required: str, optional: tuple[str, ...] = RESTARTS) -> None:
        """`required` and `optional` are further fields of the problem."""
        names = ("model", "rewards", "target", "margin", *required)
        document, rewards, target, margin, *_ = fields(
            problem, "problem", *names, optional=optional
        )
        discount, initial, bounds = map(problem.get, ("discount", "initial", "bounds"))
        model, self.measure = with_restarts(read_model(document), discount, initial)
        check_irreducible(model)
        self.model, self.reward = model, read_vector(rewards, "rewards", model.choices)
        self.margin = rational(margin, "margin")
        need(self.margin >= 0, "margin must not be negative")
        self.bounds = None if bounds is None else rationals(bounds, "bounds", 2)
        self.target = target_choices(model, target)
        self.others = [c for c, s in enumerate(model.state) if c != self.target[s]]

    def hitting_times(self, listed: Any) -> Iterator[tuple[int, Vector]]:
        """Each goal, and the target's expected steps to it as claimed. Margin 0 needs none."""
        listed = items(listed, "hitting", self.model.states if self.margin else 0)
        for goal, item in enumerate(meter.paced(listed)):
            times = read_vector(item, "hitting", self.model.states)
            need(times.numerators[goal] == 0, f"hitting[{goal}] is not 0 at its goal")
            yield goal, times

    def bounds_in_words(self) -> str:
        if self.bounds is None:
            return ""
        return f" from {show(self.bounds[0])} to {show(self.bounds[1])}"


def target_choices(model: Model, actions: Any) -> list[int]:
    chosen = []
    for s, action in enumerate(integers(actions, "target", model.states)):
        named = [choice for choice in model.choices_of(s) if model.action[choice] == action]
        need(len(named) == 1, f"target names no single action of state {s}")
        chosen += named
    return chosen


def read_potential(model: Model, value: Any, where: str) -> tuple[Vector, Fraction]:
    bias, gain = fields(value, where, "bias", "gain")
    return read_vector(bias, "bias", model.states), rational(gain, "gain")
