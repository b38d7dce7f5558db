"""Real numbers: a Fraction where one is known, and otherwise an interval that holds the number."""

from collections.abc import Callable, Iterable
from decimal import ROUND_CEILING, ROUND_FLOOR, Context, Decimal, InvalidOperation, Overflow
from fractions import Fraction
from math import isqrt
from typing import Any

from .meter import cost, length, spend
from .reading import show
from .refusal import need

DIGITS = 80
_DOWN = Context(DIGITS, ROUND_FLOOR, Emin=-9999, Emax=9999, traps=[InvalidOperation, Overflow])
_UP = Context(DIGITS, ROUND_CEILING, Emin=-9999, Emax=9999, traps=[InvalidOperation, Overflow])

Real = Any  # Fraction | Interval; the arithmetic operators mix the two


class Interval:
    def __init__(self, low: Decimal, high: Decimal) -> None:
        need(low.is_finite() and high.is_finite(), "a number is too large or too small to enclose")
        self.low, self.high = low, high

    def __add__(self, other: Real) -> Real:
        other = enclosed(other)
        return Interval(_DOWN.add(self.low, other.low), _UP.add(self.high, other.high))

    def __neg__(self) -> Real:
        return Interval(self.high.copy_negate(), self.low.copy_negate())

    def __sub__(self, other: Real) -> Real:
        return self + -other

    def __rsub__(self, other: Real) -> Real:
        return -self + other

    def __mul__(self, other: Real) -> Real:
        if is_zero(other):
            return Fraction(0)
        other = enclosed(other)
        corners = [(a, b) for a in (self.low, self.high) for b in (other.low, other.high)]
        return Interval(
            min(_DOWN.multiply(a, b) for a, b in corners),
            max(_UP.multiply(a, b) for a, b in corners),
        )

    def __truediv__(self, other: Real) -> Real:
        return self * (Fraction(1) / other)

    def __rtruediv__(self, other: Real) -> Real:
        need(is_nonzero(self), "a divisor may be 0")
        return Interval(_DOWN.divide(1, self.high), _UP.divide(1, self.low)) * other

    __radd__, __rmul__ = __add__, __mul__


def enclosed(x: Real) -> Interval:
    if isinstance(x, Interval):
        return x
    spend(length(x) ** 2)
    return Interval(
        _DOWN.divide(x.numerator, x.denominator), _UP.divide(x.numerator, x.denominator)
    )


def low(x: Real) -> Fraction:
    return _compared(x.low if isinstance(x, Interval) else x)


def high(x: Real) -> Fraction:
    return _compared(x.high if isinstance(x, Interval) else x)


def _compared(end: Decimal | Fraction) -> Fraction:
    """Pays for a comparison. A short decimal can be a long fraction."""
    number = Fraction(end)
    spend(cost(length(number)))
    return number


def between(least: Fraction, most: Fraction) -> Real:
    return least if least == most else Interval(enclosed(least).low, enclosed(most).high)


def is_zero(x: Real) -> bool:
    return not isinstance(x, Interval) and x == 0


def is_nonzero(x: Real) -> bool:
    """Like every test here, true only if that is certain."""
    return low(x) > 0 or high(x) < 0


def largest(numbers: Iterable[Real]) -> Real:
    listed = list(numbers)
    return between(max(map(low, listed)), max(map(high, listed)))


def smallest(numbers: Iterable[Real]) -> Real:
    return -largest(-x for x in numbers)


def absolute(x: Real) -> Real:
    return largest([x, -x, Fraction(0)])


def _increasing(function: Callable[[Decimal], Decimal], x: Real) -> Interval:
    """`decimal` rounds exp, ln and sqrt to the nearest, so the next numbers hold the value."""
    spend(4000)
    x = enclosed(x)
    return Interval(_DOWN.next_minus(function(x.low)), _UP.next_plus(function(x.high)))


def exp(x: Real) -> Real:
    return Fraction(1) if is_zero(x) else _increasing(_UP.exp, x)


def log(x: Real) -> Real:
    need(low(x) > 0, "the argument of a logarithm is not positive")
    return Fraction(0) if is_zero(x - 1) else _increasing(_UP.ln, x)


def sqrt(x: Real) -> Real:
    need(low(x) >= 0, "the argument of a square root is negative")
    if not isinstance(x, Interval):
        root = Fraction(isqrt(x.numerator), isqrt(x.denominator))
        if root * root == x:
            return root
    return _increasing(_UP.sqrt, x)


def shown(x: Real) -> str:
    if not isinstance(x, Interval):
        return show(x)
    least, most = Context(12, ROUND_FLOOR).plus(x.low), Context(12, ROUND_CEILING).plus(x.high)
    return f"a number in [{least}, {most}]"
