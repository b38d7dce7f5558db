"""Ranges of numbers that a search can move through continuously, and then simplify.

A scale is the tuple of its plainest values, and a level below FINE is a place in that tuple. Each
higher level stands for one more number of the range. A lower level is always a plainer number.
A *position*, from 0 to 1, is the coordinate along which a search moves.
"""

import math
from collections.abc import Callable
from fractions import Fraction
from functools import cached_property, lru_cache
from typing import Any

FINE = 256
_DIGITS = 6
_HEAVIEST = 10**_DIGITS
_BASE = 1 << 20  # above every numerator


class Scale(tuple[Any, ...]):
    @cached_property
    def lookup(self) -> Callable[[int], Any]:
        """`value`, remembered, since tables ask for the same few levels all the time."""
        return lru_cache(2048)(self.value)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (tuple(self),)

    def value(self, level: int) -> Any:
        raise NotImplementedError

    def position(self, level: int) -> float:
        raise NotImplementedError

    @classmethod
    def level_at(cls, position: float, digits: int = _DIGITS) -> int:
        """Positions beyond an end are clipped to it."""
        raise NotImplementedError

    def has(self, level: int) -> bool:
        """Whether this is one of its fine levels."""
        raise NotImplementedError

    def roundings(self, level: int) -> list[int]:
        """Fine levels of about the same number, with fewer digits."""
        raise NotImplementedError

    def plainer(self, level: int) -> list[int]:
        """Lower levels to try in its place: the very plainest, and those of numbers near it."""
        here = self.value(level)
        nearest = sorted(range(len(self)), key=lambda plain: abs(self[plain] - here))[:4]
        levels = {*range(min(3, len(self))), *nearest, *self.roundings(level)}
        return sorted(lower for lower in levels if lower < level)


def _level(share: Fraction) -> int:
    return FINE + share.denominator * _BASE + share.numerator


@lru_cache(4096)
def _share(level: int) -> Fraction:
    return Fraction(*reversed(divmod(level - FINE, _BASE)))


class Rationals(Scale):
    """Fractions from the least of the plain values to the greatest."""

    @cached_property
    def _span(self) -> tuple[Fraction, Fraction]:
        return min(self), max(self) - min(self)

    @cached_property
    def _is_unit(self) -> bool:
        return self._span == (Fraction(0), Fraction(1))

    def value(self, level: int) -> Any:
        if level < FINE:
            return self[level]
        return _share(level) if self._is_unit else self._span[0] + self._span[1] * _share(level)

    def position(self, level: int) -> float:
        low, width = self._span
        return float((self[level] - low) / (width or 1) if level < FINE else _share(level))

    @classmethod
    def level_at(cls, position: float, digits: int = _DIGITS) -> int:
        top = round(min(max(position, 0), 1) * 10**digits)
        common = math.gcd(top, 10**digits)
        return int(FINE + 10**digits // common * _BASE + top // common)

    def has(self, level: int) -> bool:
        bottom, top = divmod(level - FINE, _BASE)
        return bottom > 0 and top <= bottom

    def roundings(self, level: int) -> list[int]:
        if level < FINE:
            return []
        limits = (5, 10, 30, 100, 300, 10**3, 10**4, 10**5)
        levels = (_level(_share(level).limit_denominator(limit)) for limit in limits)
        return list(filter(self.has, levels))


class Discounts(Rationals):
    """Positions crowd towards both ends, where a bound's terms change fastest."""

    _EDGE = Fraction(1, 10**4)

    @cached_property
    def _span(self) -> tuple[Fraction, Fraction]:
        return Fraction(0), Fraction(1)

    def position(self, level: int) -> float:
        return math.acos(1 - 2 * float(self.value(level))) / math.pi

    @classmethod
    def level_at(cls, position: float, digits: int = _DIGITS) -> int:
        discount = (1 - math.cos(math.pi * min(max(position, 0), 1))) / 2
        edge = max(float(cls._EDGE), 10.0**-digits)
        return super().level_at(min(max(discount, edge), 1 - edge), digits)

    def has(self, level: int) -> bool:
        return super().has(level) and self._EDGE <= _share(level) <= 1 - self._EDGE


class Weights(Scale):
    """Integers up to a million, of which only the ratios matter. Cubing reaches rare ones."""

    _LEAST = 0

    def value(self, level: int) -> Any:
        return self[level] if level < FINE else level - FINE

    def position(self, level: int) -> float:
        return math.cbrt(self.value(level) / _HEAVIEST)

    @classmethod
    def level_at(cls, position: float, digits: int = _DIGITS) -> int:
        return FINE + max(round(min(max(position, 0.0), 1.0) ** 3 * 10.0**digits), cls._LEAST)

    def has(self, level: int) -> bool:
        return self._LEAST <= level - FINE <= _HEAVIEST

    def level_of(self, weight: int) -> int:
        weight = min(max(weight, self._LEAST), _HEAVIEST)
        return self.index(weight) if weight in self else FINE + weight

    def roundings(self, level: int) -> list[int]:
        weight = self.value(level)
        units = (10**digits for digits in range(1, len(str(weight))))
        return [self.level_of(weight // unit * unit) for unit in units]


class PositiveWeights(Weights):
    _LEAST = 1
