"""Convex sets of rewards. Each bounds <r, d> from below over itself, and tests membership."""

from collections.abc import Sequence
from fractions import Fraction
from typing import Any, Protocol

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
from ..refusal import Invalid, need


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


class Box:
    """Each coordinate lies between two limits. A limit of None is absent."""

    def __init__(
        self, lows: Sequence[int | None], highs: Sequence[int | None], denominator: int
    ) -> None:
        self.lows, self.highs, self.denominator = lows, highs, denominator

    def minimum(self, weights: Vector) -> Fraction:
        """Of <weights, x>. It lies at the corner that the signs of the weights select."""
        corner = []
        for weight, low, high in zip(weights.numerators, self.lows, self.highs, strict=True):
            limit = low if weight > 0 else high if weight < 0 else 0
            if limit is None:
                raise Invalid("the multipliers leave the return unbounded")
            corner.append(limit)
        return weights @ Vector(corner, self.denominator)

    def __contains__(self, point: Vector) -> bool:
        for limits, side in (self.lows, 1), (self.highs, -1):
            limited = [i for i, limit in enumerate(limits) if limit is not None]
            present = Vector([limit for limit in limits if limit is not None], self.denominator)
            if any(side * x < 0 for x in (point.take(limited) - present).numerators):
                return False
        return True


class Polyhedron:
    """The rewards in one box, whose products with some rows lie in another."""

    def __init__(self, value: Any, size: int) -> None:
        lower, upper, rows = fields(value, "set", optional=("lower", "upper", "inequalities"))
        ends = [read_vector(x, "an end", size) for x in (lower, upper) if x is not None]
        numerators, denominator = aligned(constant(0, 1), *ends)
        self.box = Box(
            [None] * size if lower is None else numerators[1],
            [None] * size if upper is None else numerators[-1],
            denominator,
        )
        self.ends, self.rows = ends, []
        limits: list[Any] = []  # each row's lower limit, and then its upper one
        for row in [] if rows is None else items(rows, "inequalities"):
            normal, *pair = fields(row, "a row", "coefficients", optional=("at_least", "at_most"))
            self.rows.append(read_vector(normal, "coefficients", size))
            limits += pair
        given = read_rationals([0 if x is None else x for x in limits], "limits", len(limits))
        limits = [None if x is None else n for x, n in zip(limits, given.numerators, strict=True)]
        self.row_box = Box(limits[0::2], limits[1::2], given.denominator)

    def floor(self, occupancy: Vector, multipliers: Any) -> Fraction:
        """<r, d> is the sum of y <row, r> over the rows, plus <r, what they leave of d>."""
        y = read_vector(multipliers, "multipliers", len(self.rows))
        rest = occupancy - combination(y, self.rows) if self.rows else occupancy
        return self.row_box.minimum(y) + self.box.minimum(rest)

    def largest_entry(self) -> Fraction:
        need(len(self.ends) == 2, "the set needs both lower and upper")
        return max(end.max_norm() for end in self.ends)

    def check_member(self, reward: Vector, mixture: Any) -> None:
        items(mixture, "mixture", 0)
        products = vector_of(row @ reward for row in self.rows)
        need(reward in self.box and products in self.row_box, "reward is outside the set")


def read_set(value: Any, size: int) -> Hull | Ball | Polyhedron:
    need(type(value) is dict, "set must be an object")
    if "vertices" in value:
        return Hull(value, size)
    return Ball(value, size) if "center" in value else Polyhedron(value, size)
