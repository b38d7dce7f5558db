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
_INTERVAL_LENGTH = 8  # an interval costs as much as a fraction of this length


def operate(rule: Callable[[Number, Number], Any], x: Number, y: Number) -> Any:
    if type(x) is type(y) is Fraction:
        spend(cost(max(length(x), length(y))))
    elif Series in (kinds := {type(x), type(y)}):
        need(kinds <= {Fraction, Series}, "a number that varies combines only with rationals")
        spend(30)  # it pays for its own items
    else:
        need(kinds <= {Fraction, Interval}, "arithmetic needs numbers")
        spend(cost(_INTERVAL_LENGTH))  # a long fraction pays when it is enclosed
    return rule(x, y)


def kept(value: Any) -> Any:
    """Pays for the memory of a value. A list's items were paid for when it was made."""
    if type(value) is Fraction:
        pay_for_keeping(2, 256 * length(value))
    else:
        pay_for_keeping(2, 256 * _INTERVAL_LENGTH if type(value) is Interval else 0)
    return held(value)


def held(value: Any) -> Any:
    """A value that waits while others are worked out. Few do, but a series may be large."""
    return value.kept() if type(value) is Series else value


def add_up(numbers: Iterable[Number]) -> Number:
    rest = iter(numbers)
    return reduce(partial(operate, add), rest, _number(next(rest, _ZERO)))


def dot(left: list[Number], right: list[Number]) -> Number:
    need(len(left) == len(right), "an inner product needs lists of one length")
    return add_up(map(partial(operate, mul), left, right))


def largest(numbers: Iterable[Number]) -> Number:
    return _extreme(partial(_either, max, intervals.largest), numbers)


def smallest(numbers: Iterable[Number]) -> Number:
    return _extreme(partial(_either, min, intervals.smallest), numbers)


def _extreme(of_two: Callable[[Number, Number], Number], numbers: Iterable[Number]) -> Number:
    rest = iter(numbers)
    return reduce(partial(operate, of_two), rest, _number(next(rest, None)))


def _either(choose: Any, among_intervals: Any, x: Number, y: Number) -> Number:
    if type(x) is Series or type(y) is Series:
        return x.combined(choose, y) if type(x) is Series else y.combined(choose, x)
    return choose(x, y) if type(x) is type(y) is Fraction else among_intervals([x, y])


def _number(value: Any) -> Number:
    need(type(value) in (Fraction, Interval, Series), "a sum or an extreme needs a number")
    return value
