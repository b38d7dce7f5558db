"""The simplex method on integers, from any basis, feasible or not.

With n variables, variable n + i is the value of row i. A basis *holds* n of all these variables
at a bound (a free one at 0), and the rows determine the others. While some are out of bounds, the
objective is their total violation. Bland's rule takes over on degenerate steps, so it ends.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property

from flint import fmpq

from superlevel.exact.effort import report
from superlevel.exact.linear.basis import BasisMatrix
from superlevel.exact.numbers import Vector, sparse_dot

Held = dict[int, int]


class Termination(Enum):
    OPTIMAL = auto()
    INFEASIBLE = auto()
    UNBOUNDED = auto()


@dataclass(frozen=True)
class IntegerProgram:
    """Maximise <cost, x>. `lower` and `upper` list the variables' limits, then the rows'."""

    cost: list[int]
    rows: list[dict[int, int]]
    lower: list[int | None]
    upper: list[int | None]
    units: Sequence[int]

    @cached_property
    def sizes(self) -> list[int]:
        """The rough size of each variable, as a power of 2, by which to compare slopes."""
        own = [-unit.bit_length() for unit in self.units]
        terms = ([a.bit_length() + own[j] for j, a in row.items()] for row in self.rows)
        return own + [max(row, default=0) for row in terms]

    def resting(self, variable: int, *, high: bool = False) -> int:
        """A value at which the variable may be held."""
        limits = (self.lower[variable], self.upper[variable])
        return next((x for x in (limits[::-1] if high else limits) if x is not None), 0)


class _Basis:
    def __init__(self, program: IntegerProgram, held: Held) -> None:
        self.program, self.held, self.size = program, held, len(program.cost)
        self.columns = [j for j in range(self.size) if j not in held]
        self.tight = [i for i in range(len(program.rows)) if self.size + i in held]
        place = {j: position for position, j in enumerate(self.columns)}
        self.matrix = BasisMatrix(
            [{place[j]: a for j, a in program.rows[i].items() if j in place} for i in self.tight]
        )

    def invertible(self) -> "_Basis":
        """This basis, or a part of it if floats took a singular matrix for an invertible one."""
        rows, columns = self.matrix.dependent()
        if not rows:
            return self
        released = {self.size + self.tight[i] for i in rows}
        held = {k: x for k, x in self.held.items() if k not in released}
        held |= {self.columns[j]: self.program.resting(self.columns[j]) for j in columns}
        return _Basis(self.program, held)

    def complete(self, held: Held) -> Vector:
        """Every variable's value, given the held ones (0 where they are not listed)."""
        rows = self.program.rows
        x = [held.get(j, 0) for j in range(self.size)]
        right = [held.get(self.size + i, 0) - sparse_dot(rows[i], x) for i in self.tight]
        solved, scale = self.matrix.solve(right)
        x = [value * scale for value in x]
        for j, value in zip(self.columns, solved, strict=True):
            x[j] = value
        activity = [
            held.get(k, 0) * scale if k in self.held else sparse_dot(row, x)
            for k, row in enumerate(rows, self.size)
        ]
        return x + activity, scale

    def slopes(self, cost: Sequence[int]) -> tuple[list[int], Vector]:
        """The cost's slope in each held variable, up to a positive factor; the rows' prices."""
        prices = [-c for c in cost[self.size :]]
        direct = self._less_rows(cost[: self.size], prices)
        solved, scale = self.matrix.solve([direct[j] for j in self.columns], transposed=True)
        prices = [price * scale for price in prices]
        for i, price in zip(self.tight, solved, strict=True):
            prices[i] = price
        slopes = self._less_rows((c * scale for c in cost[: self.size]), prices)
        return slopes + prices, (prices, scale)

    def _less_rows(self, start: Iterable[int], prices: Sequence[int]) -> list[int]:
        remainder = list(start)
        for row, price in zip(self.program.rows, prices, strict=True):
            if price:
                for j, entry in row.items():
                    remainder[j] -= entry * price
        return remainder


def pivot(program: IntegerProgram, start: Held) -> tuple[Termination, Vector, Vector]:
    """Why it stopped, the last point, and the proof: the rows' prices, or an improving ray."""
    lower, upper = program.lower, program.upper
    basis = _Basis(program, dict(start)).invertible()
    values, scale = basis.complete(basis.held)
    held, degenerate = basis.held, False
    pivots = 0
    while True:
        pull = [
            (low is not None and x < low * scale) - (high is not None and x > high * scale)
            for x, low, high in zip(values, lower, upper, strict=True)
        ]
        slopes, prices = basis.slopes(pull if any(pull) else program.cost + [0] * len(program.rows))
        improving = [
            k for k, x in held.items() if slopes[k] and x != (upper if slopes[k] > 0 else lower)[k]
        ]
        if not improving:
            return (
                Termination.INFEASIBLE if any(pull) else Termination.OPTIMAL,
                (values, scale),
                prices,
            )
        entering = (
            min(improving)
            if degenerate
            else max(improving, key=lambda k: slopes[k].bit_length() + program.sizes[k])
        )
        ray = basis.complete({entering: 1 if slopes[entering] > 0 else -1})
        stops = []
        for k, rate in enumerate(ray[0]):
            if rate and pull[k] * rate >= 0:
                limit = (upper if (rate > 0) != bool(pull[k]) else lower)[k]
                if limit is not None:
                    stops.append((fmpq(limit * scale - values[k], rate), k, limit))
        if not stops:
            return Termination.UNBOUNDED, (values, scale), ray
        step, leaving, limit = min(stops)
        pivots += 1
        left = (
            f"{sum(map(abs, pull)):,} limits are still broken"
            if any(pull)
            else f"{len(improving):,} moves still improve the value"
        )
        report(f"exact pivot {pivots:,}, on {len(basis.columns):,} unknowns: {left}")
        del held[entering]
        held[leaving] = limit
        basis, degenerate = _Basis(program, held), step == 0
        values, scale = basis.complete(held)
