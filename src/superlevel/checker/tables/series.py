"""One rational for each episode (or kernel), so that a formula runs on all of them at once."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from math import lcm
from operator import add, mul, sub
from typing import Any

from ..meter import need_memory, pay_for_keeping, pay_for_products

Number = Any  # Series | Fraction; the arithmetic operators mix the two


class Series:
    """Integers `tops`, of at most `bits` bits, over one positive `bottom`."""

    def __init__(self, tops: list[int], bottom: int = 1, bits: int | None = None) -> None:
        self.tops, self.bottom = tops, bottom
        self.bits = max(max(tops), -min(tops)).bit_length() if bits is None else bits

    def __add__(self, other: Number) -> Number:
        return self if other == 0 else self.combined(add, other)

    def __sub__(self, other: Number) -> Number:
        return self if other == 0 else self.combined(sub, other)

    def __rsub__(self, other: Number) -> Number:
        return self * Fraction(-1) + other

    def __mul__(self, other: Number) -> Number:
        if type(other) is not Series:
            return self._times(other.numerator, other.denominator) if other else Fraction(0)
        self._pay(other.bits, other.bottom)
        tops = list(map(mul, self.tops, other.tops))
        return Series(tops, self.bottom * other.bottom, self.bits + other.bits)

    def __abs__(self) -> Number:
        self._pay()
        return Series(list(map(abs, self.tops)), self.bottom, self.bits)

    __radd__, __rmul__ = __add__, __mul__

    def combined(self, rule: Callable[[int, int], int], other: Number) -> "Series":
        """The sum, difference, smaller or larger of two numbers, position by position."""
        if type(other) is not Series:
            top = other.numerator
            other = Series([top] * len(self.tops), other.denominator, top.bit_length())
        longer = self if self.bits >= other.bits else other
        longer._pay(bottom=max(self.bottom, other.bottom))
        bottom = lcm(self.bottom, other.bottom)
        left, right = self.over(bottom), other.over(bottom)
        tops = list(map(rule, left.tops, right.tops))
        return Series(tops, bottom, max(left.bits, right.bits) + 1)

    def over(self, bottom: int) -> "Series":
        """The same numbers, over a multiple of their bottom."""
        factor = bottom // self.bottom
        return self if factor == 1 else self._times(factor, factor)

    def take(self, positions: Sequence[int]) -> Number:
        """A number that is the same everywhere becomes a Fraction, which costs far less."""
        self._pay()
        if min(self.tops) == max(self.tops):
            return Series(self.tops[:1], self.bottom).total()
        pay_for_keeping(len(positions), 0)
        return Series(list(map(self.tops.__getitem__, positions)), self.bottom, self.bits)

    def total(self) -> Fraction:
        self._pay(bottom=self.bottom)
        return Fraction(sum(self.tops), self.bottom)

    def _times(self, top: int, bottom: int) -> "Series":
        self._pay(top.bit_length(), bottom)
        tops = self.tops if top == 1 else [top * each for each in self.tops]
        return Series(tops, self.bottom * bottom, self.bits + top.bit_length())

    def _pay(self, bits: int = 32, bottom: int = 1) -> None:
        """To multiply each top by a number of so many bits, and for a gcd with this bottom."""
        need_memory(len(self.tops), self.bits + bits)
        pay_for_products(len(self.tops) + 20, self.bits, bits)
        pay_for_products(4, self.bits + self.bottom.bit_length(), bottom.bit_length())
