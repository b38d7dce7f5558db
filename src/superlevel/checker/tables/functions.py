"""What the operators and the functions of a formula mean. Each refuses a value of a wrong sort."""

import itertools
from collections.abc import Callable, Iterable
from fractions import Fraction
from math import prod
from operator import mul
from typing import Any, cast

from .. import intervals
from ..intervals import Interval, high, low
from ..meter import cost, length, pay_for_keeping, spend
from ..refusal import need
from .arithmetic import Number, add_up, dot, largest, operate, smallest
from .series import Series


def listed(value: Any) -> list[Any]:
    need(type(value) is list, "a list is needed")
    return cast(list[Any], value)


def truth(value: Any) -> bool:
    need(type(value) is bool, "a condition is needed")
    return bool(value)


def real(value: Any) -> Number:
    need(type(value) in (Fraction, Interval), "a number that does not vary is needed")
    return value


def whole(value: Any) -> int:
    need(type(value) is Fraction and value.denominator == 1, "an integer is needed")
    return int(value)


def entry(table: Any, position: Any) -> Any:
    need(0 <= whole(position) < len(listed(table)), "an index is outside its list")
    return table[whole(position)]


def sign_of(x: Any) -> int:
    """An interval that holds 0 decides nothing."""
    decided = low(real(x)) > 0 or high(x) < 0 or type(x) is Fraction
    need(decided, "a comparison is too close to decide")
    return 1 if low(x) > 0 else -1 if high(x) < 0 else 0


def divide(x: Number, y: Number) -> Number:
    need(sign_of(y) != 0, "a divisor is 0")
    return operate(mul, x, Fraction(1) / y)


def power(x: Number, exponent: Number) -> Fraction:
    need(type(x) is Fraction, "the base of a power must be rational")
    times = abs(whole(exponent))
    spend(cost(1 + times * (x.numerator.bit_length() + x.denominator.bit_length()) // 256))
    return Fraction(x**times if exponent >= 0 else divide(Fraction(1), x**times))


def _absolute(x: Any) -> Number:
    return abs(x) if type(x) is Series else intervals.absolute(real(x))


def _sign(x: Any) -> Number:
    if type(x) is Series:
        spend(2 * len(x.tops))
        return Series([(top > 0) - (top < 0) for top in x.tops])
    return Fraction(sign_of(x))


def _range(first: Any, end: Any = None) -> list[Fraction]:
    start, stop = (0, whole(first)) if end is None else (whole(first), whole(end))
    pay_for_keeping(max(stop - start, 0), 256 * length(first))
    return list(map(Fraction, range(start, stop)))


def _zip(*lists: Any) -> list[list[Any]]:
    need(len({len(listed(each)) for each in lists}) == 1, "zip needs lists of one length")
    pay_for_keeping(len(lists[0]), 64 * len(lists))
    return list(map(list, zip(*lists, strict=True)))


def _product(lists: Any) -> list[list[Any]]:
    need(len(listed(lists)) <= 64, "a product takes at most 64 lists")
    pay_for_keeping(prod(len(listed(each)) for each in lists), 64 * len(lists))
    return list(map(list, itertools.product(*lists)))


# These take one list, or one generator.
FOLDS: dict[str, Callable[[Iterable[Any]], Any]] = {
    "sum": add_up,
    "max": largest,
    "min": smallest,
    "all": lambda conditions: all(map(truth, conditions)),
    "any": lambda conditions: any(map(truth, conditions)),
}

FUNCTIONS: dict[str, Callable[..., Any]] = {
    "abs": _absolute,
    "sign": _sign,
    "log": lambda x: intervals.log(real(x)),
    "dot": lambda left, right: dot(listed(left), listed(right)),
    "len": lambda values: Fraction(len(listed(values))),
    "range": _range,
    "zip": _zip,
    "product": _product,
}
