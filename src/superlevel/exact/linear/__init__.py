"""Exact solutions of square integer systems, whose rows are `{column: coefficient}`.

A sparse system is split into strongly connected blocks. FLINT solves a small or dense block, a
forward recurrence a narrow one, and iterative refinement any other. Where floats cannot refine,
the recurrence or FLINT takes over, so conditioning affects only the time.
"""

import math
from collections.abc import Iterable, Sequence
from operator import mul
from typing import Any, NamedTuple

from flint import fmpz, fmpz_mat

from superlevel.exact import effort
from superlevel.exact.graphs import components

Rows = Sequence[dict[int, int]]
Solution = tuple[list[int], int]  # numerators over one positive denominator

_SMALL = 32
_FEW_SEEDS = 6
_WORTH_A_GLANCE = 2_000  # unknowns, from which it pays to see whether the answer is short
_SHORT_BITS = 200
_LONG_BITS = 1_000
_LARGEST_DENSE = 4_000


def solve_dense(entries: list[int], right: Sequence[int]) -> Solution:
    """`entries` lists the matrix row by row. Raises ZeroDivisionError if it is singular."""
    size = len(right)
    solution = fmpz_mat(size, size, entries).solve(fmpz_mat(size, 1, list(right)))
    numerators, denominator = solution.numer_denom()
    return list(map(int, numerators.entries())), int(denominator)


def solve_sparse(rows: Rows, right: Sequence[int]) -> Solution:
    """For a nonsingular system whose rows each name their own column. May raise OutOfReach."""
    if len(rows) <= _SMALL:
        return _by_flint(rows, right)
    blocks = components(rows)
    if len(blocks) == 1:
        return _solve_block(rows, right)
    known = _Substitution(len(rows))
    for block in blocks:
        if len(block) == 1:
            known.solve_row(rows[block[0]], right[block[0]], block[0])
            continue
        block.sort()
        place = {j: k for k, j in enumerate(block)}
        inner = [{place[j]: a for j, a in rows[i].items() if j in place} for i in block]
        rest = [int(known.remainder(rows[i], right[i])) for i in block]
        known.assign(block, *_solve_block(inner, rest))
    return known.solution()


def _solve_block(rows: Rows, right: Sequence[int]) -> Solution:
    size = len(rows)
    if size <= _SMALL or not any(right):
        return _by_flint(rows, right) if any(right) else ([0] * size, 1)
    from superlevel.exact.linear.lifting import lift

    entries = sum(map(len, rows))
    # Hadamard's bound on the determinant. The denominator divides it, and is usually not far off.
    bits = sum(math.log2(sum(map(mul, row.values(), row.values()))) for row in rows) / 2
    if max(size, entries // 25) * bits > effort.MAX_ANSWER_BITS:
        if found := lift(rows, right, _SHORT_BITS):
            return found
        raise effort.out_of_reach(size, bits)
    if size > _WORTH_A_GLANCE:
        effort.report(f"exact solve of {size:,} unknowns")
    if 4 * entries > size**2:
        return _by_flint(rows, right)
    if plan := _plan(rows, _FEW_SEEDS):
        short = size > _WORTH_A_GLANCE and lift(rows, right, _SHORT_BITS)
        return short or _by_recurrence(rows, right, plan)
    if found := lift(rows, right, bits):
        return found
    effort.report(f"exact elimination of {size:,} unknowns")
    if plan := _plan(rows, 2 * math.isqrt(size)):
        return _by_recurrence(rows, right, plan)
    if size > _LARGEST_DENSE:
        raise effort.out_of_reach(size, bits)
    return _by_flint(rows, right)


def _by_flint(rows: Rows, right: Sequence[int]) -> Solution:
    size = len(rows)
    entries = [0] * size**2
    for i, row in enumerate(rows):
        for j, coefficient in row.items():
            entries[i * size + j] = coefficient
    return solve_dense(entries, right)


def _quickest(number: Any) -> Any:
    """Python's integers are quicker than FLINT's until they grow long."""
    return fmpz(number) if number.bit_length() > _LONG_BITS else number


class _Substitution:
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

    def solution(self) -> Solution:
        earlier = {id(over): over for over in self.over}
        scale = {key: self.denominator // over for key, over in earlier.items()}
        pairs = zip(self.values, self.over, strict=True)
        return [int(value * scale[id(over)]) for value, over in pairs], int(self.denominator)


class _Plan(NamedTuple):
    """Given the seeds, each step's row has one new unknown. The closing rows fix the seeds."""

    seeds: list[int]
    steps: list[tuple[int, int]]
    closing: list[int]


def _plan(rows: Rows, most_seeds: int) -> _Plan | None:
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
    return _Plan(seeds, steps, list(set(range(len(rows))).difference(dict(steps))))


def _by_recurrence(rows: Rows, right: Sequence[int], plan: _Plan) -> Solution:
    """Run the recurrence for each seed and for the right-hand side, then for their true mixture."""
    pivots = [rows[i][j] for i, j in plan.steps]
    scale = _quickest(int(math.prod(pivots, start=fmpz(1))))  # keeps divisions exact
    misses = [_miss(rows, [0] * len(rows), plan, scale, seed) for seed in plan.seeds]
    target = [-miss for miss in _miss(rows, right, plan, scale, None)]
    known = _Substitution(len(rows))
    known.assign(
        plan.seeds, *solve_dense([m for row in zip(*misses, strict=True) for m in row], target)
    )
    for i, j in plan.steps:
        known.solve_row(rows[i], right[i], j)
    return known.solution()


def _miss(rows: Rows, right: Sequence[int], plan: _Plan, scale: Any, seed: int | None) -> list[Any]:
    """By how much the closing rows fail, times `scale`, if this seed is 1 and the others are 0."""
    values: list[Any] = [0] * len(rows)
    if seed is not None:
        values[seed] = scale
    misses = []
    for i, unknown in [*plan.steps, *((i, None) for i in plan.closing)]:
        rest = scale * right[i]
        for j, coefficient in rows[i].items():
            if values[j]:
                rest -= values[j] * coefficient
        if unknown is None:
            misses.append(rest)
        else:
            values[unknown] = rest // rows[i][unknown]
    return misses
