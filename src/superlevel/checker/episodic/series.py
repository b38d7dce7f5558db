"""One rational for each episode (or kernel), so that a formula runs on all of them at once."""

import math
from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from operator import mul, sub


class Series:
    def __init__(self, tops: list[int], bottom: int = 1) -> None:
        self.tops, self.bottom = tops, bottom  # the bottom is positive

    def __sub__(self, other: "Series") -> "Series":
        bottom = math.lcm(self.bottom, other.bottom)
        return Series(list(map(sub, self.over(bottom), other.over(bottom))), bottom)

    def __mul__(self, other: "Series") -> "Series":
        return Series(list(map(mul, self.tops, other.tops)), self.bottom * other.bottom)

    def __abs__(self) -> "Series":
        return Series(list(map(abs, self.tops)), self.bottom)

    def times(self, factor: Fraction) -> "Series":
        return Series(
            [top * factor.numerator for top in self.tops], self.bottom * factor.denominator
        )

    def over(self, bottom: int) -> list[int]:
        factor = bottom // self.bottom
        return self.tops if factor == 1 else [top * factor for top in self.tops]

    def take(self, positions: Iterable[int]) -> "Series":
        return Series(list(map(self.tops.__getitem__, positions)), self.bottom)

    def total(self) -> Fraction:
        return Fraction(sum(self.tops), self.bottom)


def across(rule: Callable[[tuple[int, ...]], int], listed: Sequence[Series]) -> Series:
    """The `sum`, `min` or `max` of several series, position by position."""
    bottom = math.lcm(*(series.bottom for series in listed))
    columns = zip(*(series.over(bottom) for series in listed), strict=True)
    return listed[0] if len(listed) == 1 else Series(list(map(rule, columns)), bottom)


def dot(left: Sequence[Series], right: Sequence[Series]) -> Series:
    return across(sum, list(map(mul, left, right)))


def weigh(left: Sequence[Series], right: Sequence[Series]) -> Fraction:
    """The total of `dot`."""
    return sum((product.total() for product in map(mul, left, right)), Fraction())
