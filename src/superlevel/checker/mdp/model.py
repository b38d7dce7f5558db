"""A finite MDP, and the two operations of its kernel from which every rule is built.

A choice is an available (state, action) pair. Vectors over choices are listed state by state.
"""

from collections.abc import Iterator, Sequence
from itertools import accumulate
from operator import lt
from typing import Any

from .. import meter
from ..reading import fields, integers
from ..refusal import need
from .vectors import longest


class Model:
    """P(t | choice) is the weight of the entries with successor t, over the choice's total."""

    restart_states: Sequence[int] = ()  # every choice may lead to these as well; see restarts.py

    def __init__(
        self,
        first_choice: list[int],
        action: list[int],
        first_entry: list[int],
        successor: list[int],
        weight: list[int],
    ) -> None:
        self.first_choice, self.action = first_choice, action
        self.first_entry, self.successor, self.weight = first_entry, successor, weight
        self.states, self.choices = len(first_choice) - 1, len(action)
        self.bits = max(weight).bit_length() + 30  # at least those of any total
        begins_a_state = [0] * self.choices
        for choice in first_choice[1:-1]:
            begins_a_state[choice] = 1
        self.state = list(accumulate(begins_a_state))  # of each choice

    def choices_of(self, state: int) -> range:
        return range(self.first_choice[state], self.first_choice[state + 1])

    def successors(self, choice: int) -> list[int]:
        return self.successor[self.first_entry[choice] : self.first_entry[choice + 1]]

    def weights(self, choice: int) -> list[int]:
        return self.weight[self.first_entry[choice] : self.first_entry[choice + 1]]

    def total(self, choice: int) -> int:
        return sum(self.weight[self.first_entry[choice] : self.first_entry[choice + 1]])

    def expectations(self, values: list[int], choices: Sequence[int]) -> Iterator[tuple[int, int]]:
        """For each choice, the mean of the next state's value, as a numerator over its total."""
        first, successor, weight = self.first_entry, self.successor, self.weight
        if len(choices) == self.choices:
            entries = len(weight)
        else:
            entries = sum([first[choice + 1] - first[choice] for choice in choices])
        meter.pay_for_products(entries, longest(values), self.bits)
        for choice in choices:
            entry, end = first[choice], first[choice + 1]
            total = weight[entry]
            numerator = total * values[successor[entry]]
            while (entry := entry + 1) < end:  # on short rows, much faster than `for` or slices
                total += weight[entry]
                numerator += weight[entry] * values[successor[entry]]
            yield numerator, total

    def push(self, flow: list[int]) -> list[int]:
        """What a mass on each choice brings to each state. Every part is rounded down."""
        bits = longest(flow)
        meter.pay_for_products(2 * len(self.weight), bits + self.bits, self.bits)
        meter.need_memory(self.states, bits)
        inflow = [0] * self.states
        for choice, mass in enumerate(flow):
            if mass:
                weights = self.weights(choice)
                total = sum(weights)
                share, rest = divmod(mass, total)
                for t, weight in zip(self.successors(choice), weights, strict=True):
                    inflow[t] += mass * weight // total if rest else share * weight
        return inflow


def read_model(value: Any) -> Model:
    names = ("first_choice", "action", "first_entry", "successor", "weight")
    first_choice, action, first_entry, successor, weight = [
        integers(listed, f"model.{name}")
        for name, listed in zip(names, fields(value, "model", *names), strict=True)
    ]
    _check_offsets(first_choice, len(action), "model.first_choice")
    _check_offsets(first_entry, len(successor), "model.first_entry")
    need(len(first_entry) == len(action) + 1, "model.first_entry has the wrong length")
    need(len(weight) == len(successor), "model.weight has the wrong length")
    need(min(weight) > 0, "model.weight must be positive")
    need(min(action) >= 0, "model.action must not be negative")
    inside = min(successor) >= 0 and max(successor) < len(first_choice) - 1
    need(inside, "model.successor names a state that does not exist")
    return Model(first_choice, action, first_entry, successor, weight)


def _check_offsets(offsets: list[int], end: int, where: str) -> None:
    rising = offsets[0] == 0 and offsets[-1] == end and all(map(lt, offsets, offsets[1:]))
    need(rising, f"{where} must rise strictly from 0 to {end}")
