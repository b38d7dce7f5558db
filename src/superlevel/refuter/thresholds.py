"""The least constant from below: the largest one that some exact case refutes."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any, cast

import numpy as np

from superlevel.claims import Verdict
from superlevel.errors import InputError
from superlevel.refuter.genes import Shape
from superlevel.refuter.judging import Finding, Judge
from superlevel.refuter.rounding import cells, flaw, has_rows, parts, replaced
from superlevel.refuter.rounds import SECOND, Member, Round, shape_for
from superlevel.statement import Relation, Statement
from superlevel.statement.arithmetic import Array
from superlevel.statement.evaluation import Case

LIMIT = 1e12  # of the constants that are tried
_HALVINGS = 34
_GROWTH = 2.5  # of the constant, for each tenfold step of a parameter, that counts as unbounded


def simplest_between(low: Fraction, high: Fraction) -> Fraction:
    """The fraction with the smallest denominator from low to high."""
    if math.ceil(low) <= high:
        return Fraction(min(max(0, math.ceil(low)), math.floor(high)))
    whole = math.floor(low)
    return whole + 1 / simplest_between(1 / (high - whole), 1 / (low - whole))


def just_below(x: float, digits: int) -> Fraction:
    """A decimal with about so many digits."""
    unit = Fraction(10) ** (math.floor(math.log10(abs(x) + 1e-4)) + 1 - digits)
    return (math.ceil(Fraction(x) / unit) - 1) * unit


@dataclass(frozen=True)
class Bound:
    """With this value for the constant, the case refutes the relation."""

    value: Fraction
    relation: Relation
    case: Case


class Thresholds:
    """`fixed` pins some inputs, such as the discount."""

    def __init__(self, statement: Statement, seed: int, fixed: Mapping[int, float] | None = None):
        self.statement, self.seed = replace(statement, steps=()), seed
        self.constant = cast(int, statement.constant)
        self.name = statement.inputs[self.constant][0]
        self.fixed = {i: np.full((1, 1, 1), x) for i, x in (fixed or {}).items()}
        self.judge = Judge(self.statement)
        self.best: Bound | None = None
        self.example: Case | None = None
        self.by_shape: dict[Shape, float] = {}
        self.tried = 0
        # A hypothesis holds the worst case at the record, so then rounds must look above that.
        self.stride = float(self.constant in statement.under(statement.hypotheses))
        equations = [each for each in statement.conclusions if each.sign == "=="]
        if self.constant in statement.under(equations):
            raise InputError(
                f"raising {self.name} must weaken the lemma, so it cannot stand in an equation"
            )

    def run(self, work: float, shape: Shape | None = None) -> Bound | None:
        """Each round maximises the violation at the best constant so far, and then raises it."""
        targets, number, best_shape = self.statement.conclusions, 0, shape
        while work > 0:
            random = np.random.default_rng([self.seed, number])
            turn, which = divmod(number, len(targets))
            again = shape or (best_shape if turn % 3 == 2 or (self.stride and turn % 3) else None)
            here = again or shape_for(self.statement, turn - (turn + 1) // 3, random)
            value = float(self.best.value) + self.stride if self.best else 1.0
            fixed = self.fixed | {self.constant: np.full((1, 1, 1), value)}
            played = Round(self.statement, targets[which], here, random, fixed)
            if number < len(targets):
                self._need_monotone(played)
            played.run(min(work, SECOND / 3), precision=1e-6 if again else 1e-4)
            if self._harvest(played):
                best_shape, self.stride = here, 1.5 * self.stride
            elif here == best_shape:
                self.stride /= 4
            work -= played.work + 2 * _HALVINGS * played.scorer.work(1)
            self.tried += played.tried
            number += 1
        return self.best

    def _scores(self, played: Round, members: Array, values: Array) -> Array:
        played.scorer.fixed[self.constant] = values[None, None]
        return played.scorer(played.population.genes[:, members], played.styles.take(members))

    def _need_monotone(self, played: Round) -> None:
        members, kept = np.arange(played.population.count), played.scorer.fixed[self.constant]
        for low, high in ((0, 1), (1, 1000)):
            before, after = (
                self._scores(played, members, np.array([1.0 * x])) for x in (low, high)
            )
            for index in np.flatnonzero((before < 0) & (after > 1e-3))[:3]:
                for case in played.member(index).rounded(self.statement):
                    fails = [self._refutes(played.target, case, Fraction(x)) for x in (low, high)]
                    if fails[1] and not fails[0]:
                        raise InputError(
                            f"raising {self.name} must weaken the lemma, but a case that allows "
                            f"{low} refutes {high}; write 1 / {self.name} or -{self.name} instead"
                        )
        played.scorer.fixed[self.constant] = kept

    def _harvest(self, played: Round) -> bool:
        """Bisects each island's best case in floats, and confirms those that beat the record."""
        leaders = played.population.leaders
        low, high = (np.full(len(leaders), way * math.asinh(LIMIT * 1e3)) for way in (-1, 1))
        for _ in range(_HALVINGS):
            middle = (low + high) / 2
            fails = self._scores(played, leaders, np.sinh(middle) / 1e3) > 0
            low, high = np.where(fails, middle, low), np.where(fails, high, middle)
        thresholds, improved = np.sinh(low) / 1e3, False
        for island in np.argsort(-thresholds):
            value = float(thresholds[island])
            record = float(self.best.value) if self.best else -LIMIT / 2
            if value <= record + 2e-6 * abs(record) + 1e-9:
                self.by_shape[played.shape] = max(value, self.by_shape.get(played.shape, -LIMIT))
                break
            played.scorer.fixed[self.constant] = np.full((1, 1, 1), value)
            bound = self._confirmed(played.target, played.member(leaders[island]), value)
            if bound and bound.value > record:
                self.best, improved = bound, True
                self.by_shape[played.shape] = float(bound.value)
        if self.example is None:
            cases = (case for i in leaders for case in played.member(i).rounded(self.statement))
            self.example = self.judge.first_admitted(cases)
        return improved

    def _refutes(self, relation: Relation, case: Case, value: Fraction) -> Finding | None:
        found = self.judge.finding(relation, case | {self.name: value})
        return found if found and found.verdict is Verdict.REFUTED else None

    def _confirmed(self, relation: Relation, member: Member, value: float) -> Bound | None:
        cases = list(member.rounded(self.statement))
        for digits in (6, 4, 2):
            for case in cases:
                if found := self._refutes(relation, case, just_below(value, digits)):
                    return Bound(found.case[self.name], relation, found.case)
        return None

    def growth(self) -> str | None:
        """Along which parameter the constant seems to grow without bound, if it does."""
        if self.best is None or self.best.value <= 0:
            return None
        best, shape = self.best, Shape(self.best.case["states"], self.best.case["actions"])
        if self._refutes(best.relation, best.case, Fraction(10**100)):
            return "on a single case, which refutes even 10^100"
        for position, (name, kind) in self.statement.inputs.items():
            g = float(best.case[name]) if kind == "Discount" else 0.5
            if not 0.02 < g < 0.98:
                values = [gap if g < 0.5 else 1 - gap for gap in (1e-1, 1e-2, 1e-3)]
                bounds = [
                    Thresholds(self.statement, self.seed, {position: x}).run(SECOND / 5, shape)
                    for x in values
                ]
                first, second, third = (float(each.value) if each else 0 for each in bounds)
                if third > _GROWTH * second > _GROWTH**2 * first > 0:
                    return f"as {name} tends to {round(g)}"
        for words, moved in self._pushed(best.case):
            if not flaw(self.statement, moved) and self._refutes(
                best.relation, moved, 6 * best.value
            ):
                return words
        for axis, word in enumerate(("states", "actions")):
            sizes = sorted({each[axis] for each in self.by_shape})
            records = [
                max(x for each, x in self.by_shape.items() if each[axis] <= n) for n in sizes
            ]
            if len(records) > 2 and records[-1] > 1.1 * records[-2] > 1.21 * records[-3] > 0:
                return f"with the number of {word}"
        return "along some path" if best.value > LIMIT / 10 else None

    def _pushed(self, case: Case) -> Iterator[tuple[str, Case]]:
        """The case with one input taken a hundred times nearer to a limit."""
        for name, (position, kind, sort) in parts(self.statement).items():
            if position == self.constant or position not in self.statement.inputs:
                continue
            ways: dict[str, Any] = {
                f"as {name} tends to 0": lambda x: x / 100,
                f"as {name} grows": lambda x: x * 100,
                f"as {name} tends to 1": lambda x: 1 - (1 - x) / 100,
            }
            if has_rows(sort):
                ways = {f"as probabilities of {name} tend to 0": _rarer}
            for words, move in ways.items() if kind != "Features" else ():
                value = case[name]
                for place, cell in cells(case[name], sort):
                    value = replaced(value, place, move(cell))
                yield words, case | {name: value}


def _rarer(row: tuple[Fraction, ...]) -> tuple[Fraction, ...]:
    rare = [p / 100 if p < Fraction(1, 20) else p for p in row]
    return tuple(p / sum(rare) for p in rare)
