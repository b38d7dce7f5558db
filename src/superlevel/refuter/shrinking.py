"""Making an exact case smaller and plainer while it keeps its fault."""

import math
from collections.abc import Callable, Iterator
from fractions import Fraction
from typing import Any

import numpy as np

from superlevel.checker.lemma.sorts import FEATURES, Sort
from superlevel.refuter.rounding import (
    cells,
    flaw,
    has_rows,
    nearest_number,
    nearest_row,
    parts,
    replaced,
)
from superlevel.statement import Statement
from superlevel.statement.evaluation import Case

_TRIES = 1200
_DENOMINATORS = (1, 2, 3, 4, 5, 10, 20, 50, 100, 1000, 10**4, 10**6)


def complexity(value: Any) -> float:
    if isinstance(value, dict):
        return complexity(tuple(value.values()))
    if isinstance(value, tuple):
        return sum(map(complexity, value))
    return math.log(1 + abs(value.numerator)) + 2 * math.log(value.denominator) + int(value < 0) / 4


def size(case: Case) -> tuple[int, int]:
    return case["states"] * case["actions"], case["states"]


def plainness(case: Case) -> tuple[tuple[int, int], float]:
    """A sort key, which puts the plainest case first."""
    return size(case), complexity(case)


def _tuples(x: Any) -> Any:
    return tuple(map(_tuples, x)) if isinstance(x, np.ndarray) else x


def _without(statement: Statement, case: Case, axis: str, gone: int, heir: int) -> Case:
    """Without one state or action, whose probability goes to another."""
    smaller = case | {axis: case[axis] - 1}
    for name, (_, _, sort) in parts(statement).items():
        if name not in case:
            continue
        table, axes = np.array(case[name], object), ["states", "actions"][: sort.level]
        outcomes = ["states", "actions"] if sort.over == "pairs" else [sort.over] * has_rows(sort)
        if sort.over == "pairs":
            table = table.reshape(case["states"], case["actions"])
        for position, each in enumerate(["features", "states"] if sort == FEATURES else axes):
            table = np.delete(table, gone, position) if each == axis else table
        if axis in outcomes:
            position = len(axes) + outcomes.index(axis)
            front = np.moveaxis(table, position, 0)
            front[heir] += front[gone]
            table = np.delete(table, gone, position)
        smaller[name] = _tuples(table.reshape(-1) if sort.over == "pairs" else table[()])
    return smaller


def _plainer(cell: Any, kind: str, sort: Sort) -> list[Any]:
    options: list[Any]
    if has_rows(sort):
        n = len(cell)
        options = [tuple(Fraction(i == j) for j in range(n)) for i in range(n)]
        options += [(Fraction(1, n),) * n, *(nearest_row(cell, kind, d) for d in _DENOMINATORS)]
    else:
        options = [Fraction(n, 2) for n in (0, 2, 1, -2, 4)] + [Fraction(int(cell / 2))]
        if 0 < cell < 1:
            options += [x for d in _DENOMINATORS for x in (Fraction(1, d), 1 - Fraction(1, d))]
        options += [nearest_number(cell, kind, d) for d in _DENOMINATORS]
        options += [
            Fraction(way(cell * d), d) for d in (1, 4, 10, 100) for way in (math.floor, math.ceil)
        ]
    plainer = {option for option in options if complexity(option) < complexity(cell) - 1e-9}
    return sorted(plainer, key=lambda option: (complexity(option), option))


class Shrinker:
    """`keeps` gives back the case, perhaps mended, if it still has the fault."""

    def __init__(
        self,
        statement: Statement,
        case: Case,
        keeps: Callable[[Case], Case | None],
        tries: int = _TRIES,
    ) -> None:
        self.statement, self.case, self.keeps, self.tries = statement, case, keeps, tries

    def _accepts(self, candidate: Case, changed: str | None) -> bool:
        if self.tries <= 0 or flaw(self.statement, candidate, changed):
            return False
        self.tries -= 1
        kept = self.keeps(candidate)
        if kept is None or plainness(kept) >= plainness(self.case):
            return False
        self.case = kept
        return True

    def _smaller(self) -> Iterator[Case]:
        for axis in ("states", "actions"):
            for gone in reversed(range(self.case[axis])):
                for heir in range(self.case[axis]):
                    if heir != gone:
                        yield _without(self.statement, self.case, axis, gone, heir)

    def remove(self) -> Case:
        while any(self._accepts(candidate, None) for candidate in self._smaller()):
            pass
        return self.case

    def run(self) -> Case:
        before = None
        while before != self.case:
            before = self.remove()
            for name, (_, kind, sort) in parts(self.statement).items():
                for place, cell in cells(self.case[name], sort) if name in self.case else ():
                    for option in _plainer(cell, kind, sort):
                        value = replaced(self.case[name], place, option)
                        if self._accepts(self.case | {name: value}, name):
                            break
        return self.case
