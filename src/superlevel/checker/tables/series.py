"""One rational for each episode (or kernel), so that a formula runs on all of them at once."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from math import gcd
from operator import add, mul, sub
from typing import Any

from ..meter import need_memory, pay_for_keeping, pay_for_products, spend

Number = Any  # Series | Fraction; the arithmetic operators mix the two

OWN_BITS = 2000  # of memory, for a series besides its numbers
_AT_ONCE = 8  # one step of a formula holds about so many series that are not kept


class Series:
    """Integers `tops`, of at most `bits` bits, over one positive `bottom`."""

    def __init__(self, tops: list[int], bottom: int = 1, bits: int | None = None) -> None:
        self.tops, self.bottom = tops, bottom
        self.bits = max(max(tops), -min(tops)).bit_length() if bits is None else bits
        self._is_paid_for = False

    def kept(self) -> "Series":
        """Pays for its memory, once."""
        if not self._is_paid_for:
            pay_for_keeping(len(self.tops), self.bits)
            pay_for_keeping(1, OWN_BITS + self.bottom.bit_length())
            self._is_paid_for = True
        return self

    def __add__(self, other: Number) -> Number:
        return self if other == 0 else self.combined(add, other)

    def __sub__(self, other: Number) -> Number:
        return self if other == 0 else self.combined(sub, other)

    def __rsub__(self, other: Number) -> Number:
        return self * Fraction(-1) + other

    def __mul__(self, other: Number) -> Number:
        if type(other) is not Series:
            return self._times(other.numerator, other.denominator) if other else other
        _pay(len(self.tops), self.bits, other.bits)
        _pay(1, self.bottom.bit_length(), other.bottom.bit_length())
        tops = list(map(mul, self.tops, other.tops))
        return Series(tops, self.bottom * other.bottom, self.bits + other.bits)

    def __abs__(self) -> Number:
        _pay(len(self.tops), self.bits, 0)
        return Series(list(map(abs, self.tops)), self.bottom, self.bits)

    __radd__, __rmul__ = __add__, __mul__

    def combined(self, rule: Callable[[int, int], int], other: Number) -> "Series":
        """The sum, difference, smaller or larger of two numbers, position by position."""
        if type(other) is not Series:
            top = other.numerator
            other = Series([top] * len(self.tops), other.denominator, top.bit_length())
        left, right = self, other
        if left.bottom != right.bottom:
            _pay_for_reducing(left.bottom, right.bottom)
            common = gcd(left.bottom, right.bottom)
            up_left, up_right = right.bottom // common, left.bottom // common
            left, right = left._times(up_left, up_left), right._times(up_right, up_right)
        bits = max(left.bits, right.bits) + 1
        _pay(len(left.tops), bits, 0)
        return Series(list(map(rule, left.tops, right.tops)), left.bottom, bits)

    def take(self, positions: Sequence[int]) -> Number:
        """A number that is the same everywhere becomes a Fraction, which costs far less."""
        if min(self.tops) == max(self.tops):
            return self.overall(min)
        spend(12 * len(positions))  # for memory: the tops are shared, and only the list is new
        taken = Series(list(map(self.tops.__getitem__, positions)), self.bottom, self.bits)
        taken._is_paid_for = True
        return taken

    def total(self) -> Fraction:
        return self.overall(sum)

    def overall(self, rule: Callable[[list[int]], int]) -> Fraction:
        """The sum, the least or the greatest of the numbers."""
        _pay(len(self.tops), self.bits, 0)
        top = rule(self.tops)
        _pay_for_reducing(top, self.bottom)
        return Fraction(top, self.bottom)

    def _times(self, top: int, bottom: int) -> "Series":
        if top == bottom == 1:
            return self
        _pay(len(self.tops), self.bits, top.bit_length())
        _pay(1, self.bottom.bit_length(), bottom.bit_length())
        tops = self.tops if top == 1 else [top * each for each in self.tops]
        return Series(tops, self.bottom * bottom, self.bits + top.bit_length())


def _pay(count: int, bits: int, other_bits: int) -> None:
    """For products. Even one with a short number passes over the long one."""
    need_memory(_AT_ONCE * count, bits + other_bits)
    pay_for_products(count + 10, bits + 64, other_bits + 64)


def _pay_for_reducing(x: int, y: int) -> None:
    pay_for_products(4, x.bit_length() + 64, y.bit_length() + 64)
