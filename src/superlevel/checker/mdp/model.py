"""A finite MDP as certificates state it.

A choice is an available (state, action) pair. Vectors over choices are listed state by state.
"""

from collections.abc import Sequence
from fractions import Fraction
from itertools import pairwise
from operator import lt, mul
from typing import Any

from ..reading import fields, fractions, integers, need_distribution, rationals
from ..refusal import need


class Model:
    """P(t | choice) is the weight of the entry with successor t, over the choice's total."""

    def __init__(self, value: Any) -> None:
        names = ("first_choice", "action", "first_entry", "successor", "weight")
        self.first_choice, self.action, self.first_entry, self.successor, self.weight = (
            integers(listed, f"model.{name}")
            for name, listed in zip(names, fields(value, "model", *names), strict=True)
        )
        self.states, self.choices = len(self.first_choice) - 1, len(self.action)
        _need_offsets(self.first_choice, self.choices, "model.first_choice")
        _need_offsets(self.first_entry, len(self.successor), "model.first_entry")
        need(len(self.first_entry) == self.choices + 1, "model.first_entry has the wrong length")
        need(len(self.weight) == len(self.successor), "model.weight has the wrong length")
        need(min(self.weight) > 0, "model.weight must be positive")
        need(min(self.action) >= 0, "model.action must not be negative")
        inside = min(self.successor) >= 0 and max(self.successor) < self.states
        need(inside, "model.successor names a state that does not exist")

    def choices_of(self, state: int) -> range:
        return range(self.first_choice[state], self.first_choice[state + 1])

    def row(self, choice: int) -> tuple[list[int], list[int]]:
        """The successors of a choice, and their weights."""
        low, high = self.first_entry[choice], self.first_entry[choice + 1]
        return self.successor[low:high], self.weight[low:high]

    def expected(self, choice: int, values: Sequence[Fraction | int]) -> Fraction:
        successors, weights = self.row(choice)
        return Fraction(sum(map(mul, weights, map(values.__getitem__, successors))), sum(weights))

    def rewards(self, value: Any) -> list[Fraction]:
        return fractions(value, "rewards", self.choices)

    def policy(self, value: Any, where: str) -> list[Fraction]:
        """One probability per choice, which is a distribution in each state."""
        policy = rationals(value, where, self.choices)
        for s, (low, high) in enumerate(pairwise(self.first_choice)):
            need_distribution(policy[low:high], f"{where} in state {s}")
        return policy


def _need_offsets(offsets: list[int], end: int, where: str) -> None:
    rising = offsets[0] == 0 and offsets[-1] == end and all(map(lt, offsets, offsets[1:]))
    need(rising, f"{where} must rise strictly from 0 to {end}")
