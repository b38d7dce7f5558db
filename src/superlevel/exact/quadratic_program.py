"""Euclidean projections, exactly, by the active-set method of Lawson and Hanson.

A *face* is the set of variables that are left free to be nonzero; the others are held at 0.
"""

import math
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from fractions import Fraction
from operator import mul

from flint import fmpz_mat

from superlevel.exact.linear.dense import solve_dense, solve_in_pieces
from superlevel.exact.linear_program import Infeasible, Rational
from superlevel.exact.numbers import Vector, dot, over_one_denominator, sparse_dot

Face = frozenset[int]


def active_set(
    optimum_on: Callable[[Face], Vector], start: Vector, guess: Face, unsigned: Collection[int] = ()
) -> tuple[Face, Vector]:
    """The optimal face of a convex quadratic over variables >= 0, and the optimum.

    `optimum_on(face)` ignores signs. It gives the value of each variable in the face, and for each
    other variable a number that is positive if raising it would help. `start` is feasible, and 0
    outside `guess`. A right guess costs one call.
    """
    face, (point, scale) = guess, start
    while True:
        goal, unit = optimum_on(face)
        inside = [z if j in face else 0 for j, z in enumerate(goal)]
        if blocked := [j for j in face if goal[j] < 0 and j not in unsigned]:
            first = min(blocked, key=lambda j: Fraction(point[j], -goal[j]))
            if point[first]:
                near, far = -goal[first], point[first]
                point = [near * x + far * z for x, z in zip(point, inside, strict=True)]
                scale = near * scale + far * unit
            face = face.difference(j for j in blocked if not point[j])
            continue
        point, scale = inside, unit
        helpful = [j for j, pull in enumerate(goal) if pull > 0 and j not in face]
        if not helpful:
            return face, (point, scale)
        face |= {max(helpful, key=goal.__getitem__)}


@dataclass(frozen=True)
class Projection:
    """`point` is the given point plus the sum of the normals times their `multipliers`."""

    point: tuple[Fraction, ...]
    multipliers: tuple[Fraction, ...]


def project(
    point: Sequence[Rational], normals: Sequence[Sequence[Rational]], limits: Sequence[Rational]
) -> Projection | Infeasible:
    """The nearest x with <normals[i], x> >= limits[i] for every i.

    With E the matrix whose rows are the normals, each followed by its shortfall at the point, it
    finds the y >= 0 that brings y E nearest to (0, ..., 0, 1). Reaching that proves infeasibility.
    """
    scaled = [
        over_one_denominator([*normal, limit - dot(normal, point)])
        for normal, limit in zip(normals, limits, strict=True)
    ]
    rows = [row for row, _ in scaled]

    def combined(weights: dict[int, int]) -> list[int]:
        return [sum(y * rows[i][j] for i, y in weights.items()) for j in range(len(point) + 1)]

    def optimum_on(face: Face) -> Vector:
        gram = [sum(map(mul, rows[i], rows[j])) for i in face for j in face]
        solved, unit = solve_dense(gram, [rows[i][-1] for i in face]) if face else ([], 1)
        weights = dict(zip(face, solved, strict=True))
        reached = combined(weights)
        pulls = (row[-1] * unit - sum(map(mul, row, reached)) for row in rows)
        return [weights.get(i, pull) for i, pull in enumerate(pulls)], unit

    _, (weights, unit) = active_set(optimum_on, ([0] * len(rows), 1), frozenset())
    *step, reached = combined(dict(enumerate(weights)))
    multipliers = [y * scale for y, (_, scale) in zip(weights, scaled, strict=True)]
    if reached == unit:
        return Infeasible(tuple(Fraction(-y, unit) for y in multipliers))
    return Projection(
        tuple(x + Fraction(dx, unit - reached) for x, dx in zip(point, step, strict=True)),
        tuple(Fraction(y, unit - reached) for y in multipliers),
    )


class FaceEquations:
    """Projections onto {x : x B = right, and x is 0 off the face}, where B has full rank there.

    Row j of B is `rows[j]` over `divisors[j]`. On the face, the projection of b is b + B u.
    """

    def __init__(
        self, rows: Sequence[dict[int, int]], divisors: Sequence[int], size: int, face: Face
    ) -> None:
        self._rows, self._face = rows, face
        self._common = math.lcm(*divisors)
        self._factors = [self._common // divisor for divisor in divisors]
        plain, weighted = fmpz_mat(len(face), size), fmpz_mat(size, len(face))
        for position, j in enumerate(face):
            square = self._factors[j] ** 2
            for i, entry in rows[j].items():
                plain[position, i], weighted[i, position] = entry, entry * square
        gram = [list(map(int, row)) for row in (weighted * plain).tolist()]
        self._contents = [math.gcd(*row) for row in gram]
        self._gram = fmpz_mat(
            [[x // k for x in row] for row, k in zip(gram, self._contents, strict=True)]
        )

    def solve(self, point: Vector, right: Sequence[int]) -> tuple[Vector, Vector]:
        """b + B u, also off the face, and u; both over the same denominator."""
        (b, unit), common = point, self._common
        shortfall = [x * common * unit for x in right]
        for j in self._face:
            for i, entry in self._rows[j].items():
                shortfall[i] -= entry * self._factors[j] * b[j]
        content = math.lcm(*self._contents)
        u, scale = solve_in_pieces(
            self._gram, [x * (content // k) for x, k in zip(shortfall, self._contents, strict=True)]
        )
        scale *= content
        moved = [
            x * scale + factor * sparse_dot(row, u)
            for x, factor, row in zip(b, self._factors, self._rows, strict=True)
        ]
        return (moved, scale * unit), ([x * common for x in u], scale * unit)
