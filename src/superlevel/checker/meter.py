"""One meter of cost, which bounds the time and the memory that a certificate can take.

Rules pay before they work, so that a refusal is quick. A unit is about a tenth of a microsecond.
Only a logged run adds to its budget, in step with its length.
"""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from fractions import Fraction
from math import isqrt, lcm
from typing import Any, TypeVar

from .refusal import Invalid

SECOND = 10_000_000
SHORT_BUDGET = 6 * SECOND  # for a lemma, whose cases are small
LONG_BUDGET = 600 * SECOND  # for a model, which may have millions of states
MAX_BITS_HELD, SHORT_BITS = 2**34, 2048

Round = TypeVar("Round")


class _Meter:
    def __init__(self, left: int) -> None:
        self.left = left


_running: ContextVar[_Meter | None] = ContextVar("meter", default=None)


class TooLarge(Invalid):
    """Past a stated limit."""


@contextmanager
def metered(budget: int) -> Iterator[None]:
    token = _running.set(_Meter(budget))
    try:
        yield
    finally:
        _running.reset(token)


def is_metered() -> bool:
    return _running.get() is not None


def spend(units: int) -> None:
    meter = _running.get()
    if meter is not None:
        if units > meter.left:
            raise TooLarge("checking this certificate would take too long")
        meter.left -= units


def paced(rounds: Sequence[Round]) -> Iterator[Round]:
    """The rounds of a long loop, which is refused early if at its pace it would pass the budget."""
    meter = _running.get() or _Meter(0)
    at_first = meter.left
    for done, item in enumerate(rounds):
        if done % 100 == 0 and (at_first - meter.left) * len(rounds) > at_first * done:
            raise TooLarge("checking this certificate would take too long")
        yield item


def pay_for_arithmetic(count: int, bits: int, other_bits: int) -> None:
    """Multiplying and adding, but not dividing. Long integers gain by Karatsuba's method."""
    short, long = (bits, other_bits) if bits < other_bits else (other_bits, bits)
    if short > 4096:
        short = 64 * isqrt(short)
    spend(10 + count // 2 + count * long * (short + 30) // 60_000)


def pay_for_scaling(count: int, bits: int, factor_bits: int) -> None:
    """Multiplying each number of a table, to make another."""
    pay_for_arithmetic(count, bits, factor_bits)
    need_memory(count, bits + factor_bits)


def pay_for_products(count: int, bits: int, other_bits: int) -> None:
    """Of integers of these two lengths."""
    spend(count + count * bits * other_bits // 60_000)


def pay_for_keeping(count: int, bits: int) -> None:
    """So many numbers, until the check ends. The long budget buys about 4 GB."""
    spend(count * (bits + 320) // 6)


def need_memory(count: int, bits: int) -> None:
    """One long number in a file can lengthen many others, so refuse before working them out."""
    if count * (bits - SHORT_BITS) > MAX_BITS_HELD:
        raise TooLarge("the numbers would grow too long to check")


def common_multiple(values: Iterable[int], uses: int) -> int:
    """The least common multiple, if there is memory to scale so many numbers by it."""
    common = 1
    for value in set(values):
        pay_for_products(1, common.bit_length(), value.bit_length())
        common = lcm(common, value)
        need_memory(uses, common.bit_length())
    return common


def length(number: Fraction | int) -> int:
    """Multiplying two numbers costs about the product of their lengths."""
    return 1 + (number.numerator.bit_length() + number.denominator.bit_length()) // 256


def cost(longest: int) -> int:
    """Of one operation on fractions of this length. It is mostly that of reducing the result."""
    return 30 + 10 * longest + longest**2 // 8


def pay_for_reading(*values: Any) -> None:
    """Pay to parse parts of a file, before any of them is parsed."""
    pending = list(values)
    while pending:
        value = pending.pop()
        if type(value) in (list, tuple, dict):
            spend(30 * len(value))
            pending += [*value, *value.values()] if type(value) is dict else value
        elif type(value) is str:
            spend(2 * (len(value) // 64) ** 2)  # a character is at most 4 bits
        elif type(value) in (int, Fraction):
            spend(length(value) ** 2)
