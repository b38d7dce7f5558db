"""Exact solutions of sparse integer systems: what the routes ask of a system, and do with it."""

import math
from collections.abc import Sequence
from functools import cached_property
from operator import mul
from typing import NoReturn

from superlevel.exact import effort
from superlevel.exact.graphs import components
from superlevel.exact.linear import Rows, routes
from superlevel.exact.linear.dense import solve_dense
from superlevel.exact.linear.substitution import Recurrence, Substitution, find_recurrence
from superlevel.exact.numbers import Vector
from superlevel.exact.routing import follow


def solve_sparse(rows: Rows, right: Sequence[int]) -> Vector:
    """For a nonsingular system whose rows each name their own column. May raise OutOfReach."""
    return System(rows, right).solve()


class System:
    def __init__(self, rows: Rows, right: Sequence[int], *, connected: bool = False) -> None:
        self.rows, self._connected = rows, connected
        self.right: Sequence[int] = right
        self.size: int = len(rows)
        self._recurrence: Recurrence | None = None

    def solve(self) -> Vector:
        if self.size > routes.WORTH_A_GLANCE:
            effort.report(f"exact solve of {self.size:,} unknowns")
        return follow(routes.EXACT, self)

    @cached_property
    def entries(self) -> int:
        return sum(map(len, self.rows))

    @cached_property
    def blocks(self) -> list[list[int]]:
        """Strongly connected sets of unknowns, each after those that it depends on."""
        return [list(range(self.size))] if self._connected else components(self.rows)

    @cached_property
    def hadamard_bits(self) -> float:
        """A bound on the determinant. The denominator divides that, and is usually not far off."""
        return sum(math.log2(sum(map(mul, row.values(), row.values()))) for row in self.rows) / 2

    @property
    def may_be_too_long(self) -> bool:
        return max(self.size, self.entries // 25) * self.hadamard_bits > effort.MAX_ANSWER_BITS

    def recurrence(self, most_seeds: int) -> Recurrence | None:
        self._recurrence = self._recurrence or find_recurrence(self.rows, most_seeds)
        return self._recurrence

    def refuse(self) -> NoReturn:
        raise effort.out_of_reach(self.size, self.hadamard_bits)

    def by_flint(self) -> Vector:
        size = self.size
        entries = [0] * size**2
        for i, row in enumerate(self.rows):
            for j, coefficient in row.items():
                entries[i * size + j] = coefficient
        return solve_dense(entries, self.right)

    def by_blocks(self) -> Vector:
        rows, right, known = self.rows, self.right, Substitution(self.size)
        for block in self.blocks:
            if len(block) == 1:
                known.solve_row(rows[block[0]], right[block[0]], block[0])
                continue
            block.sort()
            place = {j: k for k, j in enumerate(block)}
            inner = [{place[j]: a for j, a in rows[i].items() if j in place} for i in block]
            rest = [int(known.remainder(rows[i], right[i])) for i in block]
            known.assign(block, *System(inner, rest, connected=True).solve())
        return known.solution()

    def by_recurrence(self) -> Vector:
        """By the one that `recurrence` has found."""
        assert self._recurrence is not None
        return self._recurrence.solve(self.right)

    def by_lifting(self, bits: float) -> Vector | None:
        from superlevel.exact.linear.lifting import lift

        found = lift(self.rows, self.right, bits)
        if found is None:
            effort.report(f"exact elimination of {self.size:,} unknowns")
        return found
