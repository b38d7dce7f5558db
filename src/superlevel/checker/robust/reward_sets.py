"""Convex sets of rewards. Each bounds <r, d> from below over itself, and tests membership.

`reach` is at least the size of every entry of every member.
"""

from fractions import Fraction
from itertools import compress
from operator import mul, sub
from typing import Any

from ..mdp.flows import aligned, between, inner, largest_size, least
from ..meter import need_memory
from ..reading import Vector, distribution, fields, fractions, items, rational, rationals, vector
from ..refusal import need


class Hull:
    def __init__(self, value: Any, size: int) -> None:
        listed = items(fields(value, "set", "vertices")[0], "vertices")
        self.vertices = [vector(vertex, "a vertex", size) for vertex in listed]

    def floor(self, occupancy: Vector, multipliers: Any) -> Fraction:
        items(multipliers, "multipliers", 0)
        return min(inner(vertex, occupancy) for vertex in self.vertices)

    def reach(self) -> Fraction:
        return max(map(largest_size, self.vertices))

    def need_member(self, reward: Vector, mixture: Any) -> None:
        shares, whole = distribution(mixture, "mixture", len(self.vertices))
        vertices, scale = aligned(*self.vertices)
        need_memory(len(reward[0]), whole.bit_length())
        mixed = [sum(map(mul, shares, entries)) for entries in zip(*vertices, strict=True)]
        (ours, theirs), _ = aligned((mixed, scale * whole), reward)
        need(ours == theirs, "reward is not that mixture of the vertices")


class Ball:
    def __init__(self, value: Any, size: int) -> None:
        center, radius, self.norm = fields(value, "set", "center", "radius", "norm")
        self.center, self.radius = vector(center, "center", size), rational(radius, "radius")
        need(self.norm in ("1", "2", "inf"), 'norm must be "1", "2" or "inf"')
        need(self.radius >= 0, "radius must not be negative")

    def floor(self, occupancy: Vector, multipliers: Any) -> Fraction:
        """The one multiplier is at least the dual norm of the occupancy."""
        [length] = rationals(multipliers, "multipliers", 1)
        dual = {"1": "inf", "2": "2", "inf": "1"}[self.norm]
        need(_within(occupancy, dual, length), "the multiplier is below the occupancy's norm")
        return inner(self.center, occupancy) - self.radius * length

    def reach(self) -> Fraction:
        return largest_size(self.center) + self.radius

    def need_member(self, reward: Vector, mixture: Any) -> None:
        items(mixture, "mixture", 0)
        (point, center), scale = aligned(reward, self.center)
        offset = list(map(sub, point, center)), scale
        need(_within(offset, self.norm, self.radius), "reward is outside the ball")


def _within(offset: Vector, norm: str, radius: Fraction) -> bool:
    if norm == "2":
        return radius >= 0 and inner(offset, offset) <= radius**2
    sizes = list(map(abs, offset[0]))
    return (sum(sizes) if norm == "1" else max(sizes)) <= radius * offset[1]


class Polyhedron:
    """Each row, and each coordinate, lies between two limits, of which any may be absent."""

    def __init__(self, value: Any, size: int) -> None:
        *ends, rows = fields(value, "set", optional=("lower", "upper", "inequalities"))
        self.ends = [[None] * size if x is None else fractions(x, "an end", size) for x in ends]
        self.rows: list[Vector] = []
        self.limits: tuple[list[Any], list[Any]] = [], []
        for row in [] if rows is None else items(rows, "inequalities"):
            normal, *pair = fields(row, "a row", "coefficients", optional=("at_least", "at_most"))
            self.rows.append(vector(normal, "coefficients", size))
            for side, x in zip(self.limits, pair, strict=True):
                side.append(None if x is None else rational(x, "a limit"))

    def floor(self, occupancy: Vector, multipliers: Any) -> Fraction:
        """<r, d> is the sum of y <row, r> over the rows, plus <r, what they leave of d>."""
        ys, unit = vector(multipliers, "multipliers", len(self.rows))
        nonzero = sum(len(row) - row.count(0) for row, _ in compress(self.rows, ys))
        need_memory(nonzero, max(map(abs, [unit, *ys])).bit_length())
        used = [([y * a for a in row], k * unit) for y, (row, k) in zip(ys, self.rows, strict=True)]
        terms, scale = aligned(occupancy, *used)
        rest = [d - sum(taken) for d, *taken in zip(*terms, strict=True)]
        return Fraction(least(ys, *self.limits), unit) + Fraction(least(rest, *self.ends), scale)

    def reach(self) -> Fraction:
        ends = [x for end in self.ends for x in end if x is not None]
        need(len(ends) == 2 * len(self.ends[0]), "the set needs both lower and upper")
        return max(map(abs, ends))

    def need_member(self, reward: Vector, mixture: Any) -> None:
        items(mixture, "mixture", 0)
        rows = [inner(row, reward) for row in self.rows]
        inside = between(*reward, *self.ends) and between(rows, 1, *self.limits)
        need(inside, "reward is outside the set")


RewardSet = Hull | Ball | Polyhedron


def read_set(value: Any, size: int) -> RewardSet:
    need(type(value) is dict, "set must be an object")
    return (Hull if "vertices" in value else Ball if "center" in value else Polyhedron)(value, size)
