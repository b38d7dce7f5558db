"""A discount as a kernel that restarts: discount P + (1 - discount) start.

Its average reward is 1 - discount times the discounted sum from the start, so the rules for
average rewards serve both.
"""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from operator import mul
from typing import Any

from .. import meter
from ..reading import discount_factor, show
from ..refusal import need
from .model import Model
from .vectors import Vector, constant, longest, read_distribution, scaled


class Restarting(Model):
    """The kernel is (onward P + restart) / scale, where `restart` has one weight per state."""

    def __init__(self, model: Model, discount: Fraction, start: Vector) -> None:
        super().__init__(
            model.first_choice, model.action, model.first_entry, model.successor, model.weight
        )
        self.onward = discount.numerator * start.denominator
        self.restart = scaled(start.numerators, discount.denominator - discount.numerator)
        self.scale = discount.denominator * start.denominator
        self.restart_states = [s for s, weight in enumerate(self.restart) if weight]
        self.bits += self.scale.bit_length()
        meter.pay_for_keeping(self.choices, self.bits)  # the totals

    def successors(self, choice: int) -> list[int]:
        return super().successors(choice) if self.onward else []

    def total(self, choice: int) -> int:
        return super().total(choice) * self.scale

    def expectations(self, values: list[int], choices: Sequence[int]) -> Iterator[tuple[int, int]]:
        meter.pay_for_products(self.states + 2 * len(choices), longest(values), self.bits)
        restarted = sum(map(mul, self.restart, values))
        for numerator, total in super().expectations(values, choices):
            yield self.onward * numerator + total * restarted, total * self.scale

    def push(self, flow: list[int]) -> list[int]:
        moved = super().push(scaled(flow, self.onward)) if self.onward else [0] * self.states
        restarted = scaled(self.restart, sum(flow))
        meter.pay_for_products(self.states, longest(flow), self.bits)
        return [(x + y) // self.scale for x, y in zip(moved, restarted, strict=True)]


def read_start(initial: Any, states: int) -> Vector:
    if initial is None:
        return constant(Fraction(1, states), states)
    return read_distribution(initial, "initial", states)


def with_restarts(model: Model, discount: Any, initial: Any) -> tuple[Model, str]:
    """The kernel that a problem's optional fields call for, and the words for its return."""
    if discount is None:
        need(initial is None, "initial has no meaning without a discount")
        return model, "average reward"
    factor, start = discount_factor(discount), read_start(initial, model.states)
    words = f"return ({show(1 - factor)} times the sum discounted by {show(factor)}"
    return Restarting(model, factor, start), f"{words} from {start_in_words(initial)})"


def start_in_words(initial: Any) -> str:
    return "a uniform start" if initial is None else "the given start"
