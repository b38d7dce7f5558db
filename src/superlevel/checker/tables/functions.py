"""What the operators and the functions of a formula mean. Each refuses a value of a wrong sort."""

import itertools
from collections.abc import Callable, Iterable
from fractions import Fraction
from math import prod
from operator import mul, sub
from typing import Any

from .. import intervals
from ..intervals import Interval, high, low
from ..meter import cost, length, pay_for_keeping, spend
from ..refusal import need
from .arithmetic import Number, add_up, dot, kept, largest, operate, smallest
from .series import Series


def listed(value: Any) -> Any:
    need(type(value) is list, "a list is needed")
    return value


def truth(value: Any) -> bool:
    need(type(value) is bool, "a condition is needed")
    return bool(value)


def real(value: Any) -> Number:
    need(type(value) in (Fraction, Interval), "a number that does not vary is needed")
    return value


def whole(value: Any) -> int:
    need(type(value) is Fraction and value.denominator == 1, "an integer is needed")
    return int(value.numerator)


def entry(table: Any, position: Any) -> Any:
    place = whole(position)
    need(0 <= place < len(listed(table)), "an index is outside its list")
    return table[place]


def sign_of(x: Any) -> int:
    """An interval that holds 0 decides nothing."""
    decided = low(real(x)) > 0 or high(x) < 0 or type(x) is Fraction
    need(decided, "a comparison is too close to decide")
    return 1 if low(x) > 0 else -1 if high(x) < 0 else 0


def compare(relation: Callable[[Any, Any], bool], x: Number, y: Number) -> bool:
    if type(x) is type(y) is Fraction:
        return bool(operate(relation, x, y))
    return relation(sign_of(operate(sub, x, y)), 0)


def divide(x: Number, y: Number) -> Number:
    need(sign_of(y) != 0, "a divisor is 0")
    return operate(mul, x, Fraction(1) / y)


def power(x: Number, exponent: Number) -> Fraction:
    need(type(x) is Fraction, "the base of a power must be rational")
    times = abs(whole(exponent))
    spend(times)
    spend(cost(1 + times * (x.numerator.bit_length() + x.denominator.bit_length()) // 256))
    return Fraction(x**times if exponent >= 0 else divide(Fraction(1), x**times))


def _absolute(x: Any) -> Number:
    return abs(x) if type(x) is Series else intervals.absolute(real(x))


def _sign(x: Any) -> Number:
    if type(x) is Series:
        spend(30 + 2 * len(x.tops))
        return Series([(top > 0) - (top < 0) for top in x.tops])
    return Fraction(sign_of(x))


def _range(first: Any, end: Any = None) -> list[Fraction]:
    start, stop = (0, whole(first)) if end is None else (whole(first), whole(end))
    spend(cost(length(start) + length(stop)))
    pay_for_keeping(max(stop - start, 0), 512 * length(start))
    return list(map(Fraction, range(start, stop)))


def _zip(*lists: Any) -> list[list[Any]]:
    need(len({len(listed(each)) for each in lists}) == 1, "zip needs lists of one length")
    pay_for_keeping(len(lists[0]), 256 + 64 * len(lists))
    return list(map(list, zip(*lists, strict=True)))


def _product(lists: Any) -> list[list[Any]]:
    need(len(listed(lists)) <= 64, "a product takes at most 64 lists")
    count = prod(len(each) for each in map(listed, lists))
    spend(5 * len(lists))
    pay_for_keeping(count, 256 + 64 * len(lists))
    return list(map(list, itertools.product(*lists))) if count else []  # it would copy each list


def _in_full(numbers: Iterable[Number]) -> list[Number]:
    """So that no partial result waits, unpaid, while a generator works out its next number."""
    return numbers if type(numbers) is list else list(map(kept, numbers))


# These take one list, or one generator.
FOLDS: dict[str, Callable[[Iterable[Any]], Any]] = {
    "sum": lambda numbers: add_up(_in_full(numbers)),
    "max": lambda numbers: largest(_in_full(numbers)),
    "min": lambda numbers: smallest(_in_full(numbers)),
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
