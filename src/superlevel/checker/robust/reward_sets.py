"""Convex sets of rewards. Each bounds <r, d> from below over itself, and tests membership."""

from collections.abc import Collection
from fractions import Fraction
from typing import Any, NamedTuple, Protocol

from .. import meter
from ..mdp.vectors import (
    Vector,
    aligned,
    combination,
    constant,
    read_distribution,
    read_rationals,
    read_vector,
    vector_of,
)
from ..reading import fields, items, rational, rationals
from ..refusal import need


class RewardSet(Protocol):
    def floor(self, occupancy: Vector, multipliers: Any) -> Fraction:
        """At most <r, occupancy>, for every member r."""

    def check_member(self, reward: Vector, witness: Any) -> None: ...


class Hull:
    def __init__(self, value: Any, size: int) -> None:
        [listed] = fields(value, "set", "vertices")
        self.vertices = [read_vector(x, "a vertex", size) for x in items(listed, "vertices")]

    def floor(self, occupancy: Vector, multipliers: Any) -> Fraction:
        items(multipliers, "multipliers", 0)
        return min(vertex @ occupancy for vertex in meter.paced(self.vertices))

    def largest_entry(self) -> Fraction:
        return max(vertex.max_norm() for vertex in self.vertices)

    def check_member(self, reward: Vector, mixture: Any) -> None:
        shares = read_distribution(mixture, "mixture", len(self.vertices))
        mixed = combination(shares, self.vertices)
        need((mixed - reward).is_zero(), "reward is not that mixture of the vertices")


class Ball:
    def __init__(self, value: Any, size: int) -> None:
        center, radius, self.norm = fields(value, "set", "center", "radius", "norm")
        self.center, self.radius = read_vector(center, "center", size), rational(radius, "radius")
        need(self.norm in ("1", "2", "inf"), 'norm must be "1", "2" or "inf"')
        need(self.radius >= 0, "radius must not be negative")

    def floor(self, occupancy: Vector, multipliers: Any) -> Fraction:
        """By Hölder's inequality. The one multiplier is at least the occupancy's dual norm."""
        [length] = rationals(multipliers, "multipliers", 1)
        dual = {"1": "inf", "2": "2", "inf": "1"}[self.norm]
        need(_is_within(occupancy, dual, length), "the multiplier is below the occupancy's norm")
        return self.center @ occupancy - self.radius * length

    def largest_entry(self) -> Fraction:
        return self.center.max_norm() + self.radius

    def check_member(self, reward: Vector, mixture: Any) -> None:
        items(mixture, "mixture", 0)
        need(_is_within(reward - self.center, self.norm, self.radius), "reward is outside the ball")


def _is_within(vector: Vector, norm: str, radius: Fraction) -> bool:
    if norm == "1":
        return sum(map(abs, vector.numerators)) <= radius * vector.denominator
    if norm == "2":
        return radius >= 0 and vector @ vector <= radius**2
    return vector.max_norm() <= radius


class Limits(NamedTuple):
    """On one side, for each coordinate but those that are `absent`."""

    values: Vector
    absent: Collection[int] = ()


class Box(NamedTuple):
    lower: Limits
    upper: Limits

    def minimum(self, weights: Vector) -> Fraction:
        """Of <weights, x>. It lies at the corner that the signs of the weights select."""
        w = weights.numerators
        falls = any(w[i] > 0 for i in self.lower.absent) or any(w[i] < 0 for i in self.upper.absent)
        need(not falls, "the multipliers leave the return unbounded")
        (lows, highs), denominator = aligned(self.lower.values, self.upper.values)
        corner = [low if x > 0 else high for x, low, high in zip(w, lows, highs, strict=True)]
        return weights @ Vector(corner, denominator)

    def holds(self, point: Vector) -> bool:
        above, below = point - self.lower.values, self.upper.values - point
        too_low = {i for i, x in enumerate(above.numerators) if x < 0}
        too_high = {i for i, x in enumerate(below.numerators) if x < 0}
        return too_low.issubset(self.lower.absent) and too_high.issubset(self.upper.absent)


def _read_end(value: Any, size: int) -> Limits:
    if value is None:
        return Limits(constant(0, size), absent=range(size))
    return Limits(read_vector(value, "an end", size))


def _read_limits(listed: list[Any]) -> Limits:
    values = read_rationals([0 if x is None else x for x in listed], "limits", len(listed))
    return Limits(values, absent=[i for i, x in enumerate(listed) if x is None])


class Polyhedron:
    """The rewards in one box, whose products with some rows lie in another."""

    def __init__(self, value: Any, size: int) -> None:
        lower, upper, rows = fields(value, "set", optional=("lower", "upper", "inequalities"))
        self.box = Box(_read_end(lower, size), _read_end(upper, size))
        self.rows, lows, highs = [], [], []
        for row in [] if rows is None else items(rows, "inequalities"):
            normal, low, high = fields(
                row, "a row", "coefficients", optional=("at_least", "at_most")
            )
            self.rows.append(read_vector(normal, "coefficients", size))
            lows.append(low)
            highs.append(high)
        self.row_box = Box(_read_limits(lows), _read_limits(highs))

    def floor(self, occupancy: Vector, multipliers: Any) -> Fraction:
        """<r, d> is the sum of y <row, r> over the rows, plus <r, what they leave of d>."""
        y = read_vector(multipliers, "multipliers", len(self.rows))
        rest = occupancy - combination(y, self.rows) if self.rows else occupancy
        return self.row_box.minimum(y) + self.box.minimum(rest)

    def largest_entry(self) -> Fraction:
        need(not any(end.absent for end in self.box), "the set needs both lower and upper")
        return max(end.values.max_norm() for end in self.box)

    def check_member(self, reward: Vector, mixture: Any) -> None:
        items(mixture, "mixture", 0)
        products = vector_of(row @ reward for row in self.rows)
        need(self.box.holds(reward) and self.row_box.holds(products), "reward is outside the set")


def read_set(value: Any, size: int) -> Hull | Ball | Polyhedron:
    need(type(value) is dict, "set must be an object")
    if "vertices" in value:
        return Hull(value, size)
    return Ball(value, size) if "center" in value else Polyhedron(value, size)
