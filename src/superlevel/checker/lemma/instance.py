"""One finite instance of a statement: its sizes, and inputs that are what their kinds promise.

A function is a table [state][action], filled in even where it depends on neither. A kernel is
such a table of rows. Features are a list of functions of states, each a plain list.
"""

from fractions import Fraction
from itertools import product
from math import prod
from typing import Any

from ..intervals import Real, is_nonzero
from ..meter import cost, is_metered, length, spend
from ..reading import index, items, rational, rationals
from ..refusal import need
from . import sorts
from .sorts import Sort

MAX_STATES, MAX_ACTIONS = 32, 16
_INTERVAL_LENGTH = 8  # a fraction that is as slow to work with
Table = list[list[Any]]


class Sizes:
    def __init__(self, states: Any, actions: Any) -> None:
        self.states = range(index(states, "states", MAX_STATES + 1))
        self.actions = range(index(actions, "actions", MAX_ACTIONS + 1))
        self.pairs = list(product(self.states, self.actions))
        need(len(self.pairs) > 0, "there must be a state and an action")

    def outcomes(self, kernel: Sort) -> int:
        listed = {"states": self.states, "actions": self.actions, "pairs": self.pairs}
        return len(listed[kernel.over])

    def read(self, written: Any, sort: Sort, where: str) -> Table:
        """Written nested only as deep as the sort needs."""
        states, actions = len(self.states), len(self.actions)

        def entry(value: Any) -> Any:
            if not sort.over:
                return rational(value, where)
            row = rationals(value, where, self.outcomes(sort))
            is_distribution = add_up(row) == 1 and all(p.numerator >= 0 for p in row)
            need(is_distribution, f"a row of {where} is not a probability distribution")
            return row

        def by_action(value: Any) -> list[Any]:
            if sort.level < 2:
                return [entry(value)] * actions
            return [entry(each) for each in items(value, where, actions)]

        if sort.level == 0:
            return [by_action(written)] * states
        return [by_action(each) for each in items(written, where, states)]

    def read_input(self, written: Any, kind: str, name: str) -> Table:
        if kind == "Features":
            features = [rationals(f, name, len(self.states)) for f in items(written, name)]
            need(len(features) <= len(self.states), f"{name} has more features than states")
            gram = [[dot(f, other) for other in features] for f in features]
            solve(gram, [Fraction(0)] * len(gram), f"{name} is not linearly independent")
            return features
        table = self.read(written, sorts.INPUTS[kind][0], name)
        charge_each(len(self.states) if kind == "Aggregation" else 1, table)
        need(self._keeps_promise(table, kind), f"{name} is not of the kind {kind}")
        return table

    def _keeps_promise(self, table: Table, kind: str) -> bool:
        listed = entries(table)
        if kind in ("Rewards", "Share"):
            return all(0 <= x <= 1 for x in listed)
        if kind == "Discount":
            return all(0 < x < 1 for x in listed)
        if kind in sorts.POSITIVE:
            return all(min(row) > 0 for row in listed)
        if kind in sorts.DETERMINISTIC:
            return all(max(row) == 1 for row in listed)
        if kind == "Aggregation":
            # A block is the states that share a row, and the row must stay in its block.
            rows = [table[s][0] for s in self.states]
            return all(rows[t] == row for row in rows for t in self.states if row[t])
        if kind == "ErgodicTransitions":
            return self._is_ergodic(table)
        return True

    def _is_ergodic(self, P: Table) -> bool:
        """Each policy's moves include those of a deterministic one, so these are enough."""
        supports = [{frozenset(t for t in self.states if row[t]) for row in rows} for rows in P]
        # More moves do no harm, so an action is left out if its moves include another's.
        moves = [[x for x in each if not any(other < x for other in each)] for each in supports]
        # A chain is irreducible and aperiodic exactly if its power (n - 1)^2 + 1 is positive.
        squarings = ((len(self.states) - 1) ** 2).bit_length()
        one_squaring = len(self.states) * (20 + len(self.states) ** 2 // 4)
        spend(prod(map(len, moves)) * (1 + squarings) * one_squaring)
        for reach in product(*moves):
            for _ in range(squarings):
                reach = tuple(frozenset().union(*(reach[t] for t in row)) for row in reach)
            if any(len(row) < len(self.states) for row in reach):
                return False
        return True


def entries(table: Table) -> list[Any]:
    return [entry for row in table for entry in row]


def charge(operations: int, *tables: Any) -> None:
    """Pay for so many operations on numbers as long as the longest in the tables."""
    if is_metered():
        spend(operations * cost(max(_lengths(tables), default=1)))


def charge_each(operations: int, *tables: Any) -> None:
    """Pay for so many operations on each number in the tables."""
    if is_metered():
        charge(operations * len(_lengths(tables)), *tables)


def _lengths(value: Any) -> list[int]:
    if type(value) in (list, tuple):
        spend(10 * len(value))
        return [each for part in value for each in _lengths(part)]
    return [length(value) if type(value) is Fraction else _INTERVAL_LENGTH]


def dot(left: list[Real], right: list[Real]) -> Real:
    charge(len(left), left, right)
    return add_up([x * y for x, y in zip(left, right, strict=True)])


def add_up(numbers: list[Real]) -> Real:
    total = Fraction(0)
    for x in numbers:
        charge(1, total, x)
        total += x
    return total


def solve(matrix: Table, right: list[Real], complaint: str = "a system is singular") -> list[Real]:
    """The one solution, by Gauss-Jordan elimination."""
    rows = [[*row, b] for row, b in zip(matrix, right, strict=True)]
    for k in range(len(rows)):
        charge_each(2, rows)
        usable = [i for i in range(k, len(rows)) if is_nonzero(rows[i][k])]
        need(len(usable) > 0, complaint)
        rows[k], rows[usable[0]] = rows[usable[0]], rows[k]
        pivot = [x / rows[k][k] for x in rows[k]]
        rows = [[x - row[k] * p for x, p in zip(row, pivot, strict=True)] for row in rows]
        rows[k] = pivot
    return [row[-1] for row in rows]
