"""Metered arithmetic on the three kinds of number: a Fraction, an Interval and a Series."""

from collections.abc import Callable, Iterable
from fractions import Fraction
from functools import partial, reduce
from operator import add, mul
from typing import Any

from .. import intervals
from ..intervals import Interval
from ..meter import cost, length, pay_for_keeping, spend
from ..refusal import need
from .series import Series

Number = Any
_ZERO = Fraction(0)


def operate(rule: Callable[[Number, Number], Number], x: Number, y: Number) -> Number:
    kinds = {type(x), type(y)}
    if Series in kinds:  # which pays for itself
        need(kinds <= {Fraction, Series}, "a number that varies combines only with rationals")
    else:
        need(kinds <= {Fraction, Interval}, "arithmetic needs numbers")
        spend(cost(max(_length(x), _length(y))))
    return rule(x, y)


def _length(x: Number) -> int:
    return length(x) if type(x) is Fraction else 8


def kept(value: Any) -> Any:
    """Pays for the memory of a value. A list's items were paid for when it was made."""
    if type(value) is Series:
        pay_for_keeping(len(value.tops), value.bits)
    else:
        pay_for_keeping(2, 256 * length(value) if type(value) is Fraction else 0)
    return value


def add_up(numbers: Iterable[Number]) -> Number:
    total = _ZERO
    for x in numbers:
        total = operate(add, total, x)
    return total


def dot(left: list[Number], right: list[Number]) -> Number:
    need(len(left) == len(right), "an inner product needs lists of one length")
    return add_up(map(partial(operate, mul), left, right))


def larger(x: Number, y: Number) -> Number:
    if type(x) is Series or type(y) is Series:
        return x.combined(max, y) if type(x) is Series else y.combined(max, x)
    return intervals.largest([x, y])


def smaller(x: Number, y: Number) -> Number:
    if type(x) is Series or type(y) is Series:
        return x.combined(min, y) if type(x) is Series else y.combined(min, x)
    return intervals.smallest([x, y])


def extreme(of_two: Callable[[Number, Number], Number], numbers: Iterable[Number]) -> Number:
    rest = iter(numbers)
    first = next(rest, None)
    need(type(first) in (Fraction, Interval, Series), "a minimum or a maximum needs a number")
    return reduce(partial(operate, of_two), rest, first)


largest, smallest = partial(extreme, larger), partial(extreme, smaller)
