"""Finding unknowns one after another: in triangular systems, and in those that nearly are."""

import math
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from flint import fmpz

from superlevel.exact import effort
from superlevel.exact.linear import Rows
from superlevel.exact.linear.dense import solve_dense
from superlevel.exact.numbers import Vector

_LONG_BITS = 1_000


def _quickest(number: Any) -> Any:
    """Python's integers are quicker than FLINT's until they grow long."""
    return fmpz(number) if number.bit_length() > _LONG_BITS else number


class Substitution:
    """Unknowns found one after another, over a denominator that grows only as it must.

    Each value remembers the denominator of its time, so no step takes a gcd of long numbers.
    """

    def __init__(self, size: int) -> None:
        self.denominator: Any = 1
        self.values: list[Any] = [None] * size
        self.over = [self.denominator] * size

    def remainder(self, row: dict[int, int], right: int) -> Any:
        """The right-hand side less the known terms, times the denominator."""
        denominator, values, over = self.denominator, self.values, self.over
        rest = denominator * right
        for j, coefficient in row.items():
            if values[j]:
                if over[j] is not denominator:
                    values[j] *= denominator // over[j]
                    over[j] = denominator
                rest -= values[j] * coefficient
        return rest

    def solve_row(self, row: dict[int, int], right: int, unknown: int) -> None:
        rest, pivot = self.remainder(row, right), row[unknown]
        value, left = divmod(rest, pivot)
        if left:
            factor = abs(pivot) // math.gcd(left, pivot)
            self._grow(factor)
            value = rest * factor // pivot
        self.values[unknown], self.over[unknown] = value, self.denominator

    def assign(self, unknowns: Iterable[int], numerators: list[int], factor: int) -> None:
        if factor > 1:
            self._grow(factor)
        for j, numerator in zip(unknowns, numerators, strict=True):
            self.values[j], self.over[j] = _quickest(numerator), self.denominator

    def _grow(self, factor: Any) -> None:
        self.denominator = _quickest(self.denominator * factor)
        if len(self.values) * self.denominator.bit_length() > effort.MAX_ANSWER_BITS:
            raise effort.out_of_reach(len(self.values), self.denominator.bit_length())

    def solution(self) -> Vector:
        earlier = {id(over): over for over in self.over}
        scale = {key: self.denominator // over for key, over in earlier.items()}
        pairs = zip(self.values, self.over, strict=True)
        return [int(value * scale[id(over)]) for value, over in pairs], int(self.denominator)


class Recurrence(NamedTuple):
    """Given the seeds, each step's row has one new unknown. The closing rows fix the seeds."""

    rows: Rows
    seeds: list[int]
    steps: list[tuple[int, int]]
    closing: list[int]

    def solve(self, right: Sequence[int]) -> Vector:
        """Run it for each seed and for the right-hand side, then for their true mixture."""
        rows = self.rows
        pivots = [rows[i][j] for i, j in self.steps]
        scale = _quickest(int(math.prod(pivots, start=fmpz(1))))  # keeps divisions exact
        residuals = [self._residual([0] * len(rows), scale, seed) for seed in self.seeds]
        entries = [x for row in zip(*residuals, strict=True) for x in row]
        target = [-x for x in self._residual(right, scale, None)]
        known = Substitution(len(rows))
        known.assign(self.seeds, *solve_dense(entries, target))
        for i, j in self.steps:
            known.solve_row(rows[i], right[i], j)
        return known.solution()

    def _residual(self, right: Sequence[int], scale: Any, seed: int | None) -> list[Any]:
        """Of the closing rows, times `scale`, if this seed is 1 and the others are 0."""
        rows, residual = self.rows, []
        values: list[Any] = [0] * len(rows)
        if seed is not None:
            values[seed] = scale
        for i, unknown in [*self.steps, *((i, None) for i in self.closing)]:
            rest = scale * right[i]
            for j, coefficient in rows[i].items():
                if values[j]:
                    rest -= values[j] * coefficient
            if unknown is None:
                residual.append(rest)
            else:
                values[unknown] = rest // rows[i][unknown]
        return residual


def find_recurrence(rows: Rows, most_seeds: int) -> Recurrence | None:
    users: list[list[int]] = [[] for _ in rows]
    waiting, sums = [], []  # per row: how many unknowns it still has, and the sum of their numbers
    for i, row in enumerate(rows):
        columns = row if all(row.values()) else [j for j, a in row.items() if a]
        for j in columns:
            users[j].append(i)
        waiting.append(len(columns))
        sums.append(sum(columns))
    ready = [i for i, count in enumerate(waiting) if count == 1]
    seeds: list[int] = []
    steps: list[tuple[int, int]] = []
    known: set[int] = set()
    while len(known) < len(rows):
        if ready:
            if not waiting[i := ready.pop()]:
                continue
            steps.append((i, unknown := sums[i]))
        elif len(seeds) < most_seeds:
            fewest = rows[waiting.index(min(filter(None, waiting)))]
            seeds.append(unknown := min(j for j, a in fewest.items() if a and j not in known))
        else:
            return None
        known.add(unknown)
        for i in users[unknown]:
            waiting[i] -= 1
            sums[i] -= unknown
            if waiting[i] == 1:
                ready.append(i)
    return Recurrence(rows, seeds, steps, list(set(range(len(rows))).difference(dict(steps))))
