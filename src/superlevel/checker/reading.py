"""Strict readers for the values in a certificate, and the wording of numbers.

In a file an integer is a JSON integer or a decimal or "0x" hexadecimal string, and a rational is an
integer or "p/q". A certificate checked in memory may also hold Fractions.
"""

import re
from decimal import Decimal
from fractions import Fraction
from typing import Any

from .refusal import Invalid, need

MAX_DIGITS = 1_000_000
_INTEGER = re.compile(r"(-?)(?:0x([0-9a-f]+)|([0-9]+))")


def fields(value: Any, where: str, *names: str, optional: tuple[str, ...] = ()) -> list[Any]:
    """The values of exactly these keys, in order; None for an optional key that is absent."""
    if type(value) is not dict:
        raise Invalid(f"{where} must be an object")
    for name in names:
        if name not in value:
            raise Invalid(f"{where} lacks the field '{name}'")
    for name, item in value.items():
        if name not in names and name not in optional:
            raise Invalid(f"{where} has an unknown field {name[:40]!a}")
        if item is None:
            raise Invalid(f"{where} has null for '{name}'")
    return list(map(value.get, names + optional))


def items(value: Any, where: str, length: int | None = None) -> list[Any]:
    """A list of this length or, if none is given, a list that is not empty."""
    if type(value) not in (list, tuple):
        raise Invalid(f"{where} must be a list")
    if length is None and not value:
        raise Invalid(f"{where} is empty")
    if length is not None and len(value) != length:
        raise Invalid(f"{where} has {len(value)} items, not {length}")
    return value if type(value) is list else list(value)


def integer(value: Any, where: str) -> int:
    if type(value) is int:
        return value
    match = _INTEGER.fullmatch(value) if type(value) is str else None
    if match is None:
        raise Invalid(f"{where} must be an integer")
    need(len(value) <= MAX_DIGITS, f"{where} has more than {MAX_DIGITS} digits")
    size = int(match[2], 16) if match[2] else _decimal(match[3])
    return -size if match[1] else size


def _decimal(digits: str) -> int:
    """`int` refuses long decimal strings, so convert by halves."""
    if len(digits) <= 600:
        return int(digits)
    half = len(digits) // 2
    return _decimal(digits[:-half]) * int(10**half) + _decimal(digits[-half:])


def index(value: Any, where: str, size: int) -> int:
    position = integer(value, where)
    need(0 <= position < size, f"{where} must be from 0 to {size - 1}")
    return position


def integers(value: Any, where: str, length: int | None = None) -> list[int]:
    listed = items(value, where, length)
    if set(map(type, listed)) <= {int}:
        return listed
    return [integer(item, f"{where}[{i}]") for i, item in enumerate(listed)]


def rational(value: Any, where: str) -> Fraction:
    if type(value) is Fraction:
        return value
    top, slash, bottom = value.partition("/") if type(value) is str else (value, "", "")
    denominator = integer(bottom, f"the denominator of {where}") if slash else 1
    need(denominator > 0, f"the denominator of {where} must be positive")
    return Fraction(integer(top, f"the numerator of {where}"), denominator)


def rationals(value: Any, where: str, length: int | None = None) -> list[Fraction]:
    return [
        item if type(item) is Fraction else rational(item, f"{where}[{i}]")
        for i, item in enumerate(items(value, where, length))
    ]


def vector(value: Any, where: str, length: int | None = None) -> tuple[list[int], int]:
    """Integer numerators over one positive denominator."""
    numerators, denominator = fields(value, where, "numerators", "denominator")
    scale = integer(denominator, f"{where}.denominator")
    need(scale > 0, f"{where}.denominator must be positive")
    return integers(numerators, f"{where}.numerators", length), scale


def discount_factor(value: Any) -> Fraction:
    discount = rational(value, "discount")
    need(0 <= discount < 1, "discount must be at least 0 and below 1")
    return discount


def counted(count: int, noun: str) -> str:
    return f"{show(count)} {noun}{'s' * (count != 1)}"


def show(value: Fraction | int, denominator: int = 1) -> str:
    """value / denominator: exactly if short, or else "about" its first 12 digits."""
    top, bottom = value.numerator, value.denominator * denominator
    if top == 0 or max(top.bit_length(), bottom.bit_length()) <= 2000:
        exact = str(Fraction(top, bottom if top else 1))
        if len(exact) <= 80:
            return exact
    shift = 14 - (top.bit_length() - bottom.bit_length()) * 30103 // 100000
    digits = str(abs(top) * 10 ** max(shift, 0) // (bottom * 10 ** max(-shift, 0)))
    sign = "-" if top < 0 else ""
    return f"about {sign}{digits[0]}.{digits[1:12]}e{len(digits) - 1 - shift}"


def rounded(value: Fraction) -> str:
    """Like `show`, but with six decimals where the fraction would be hard to read."""
    simple = value.denominator <= 10**6 or not Fraction(1, 1000) <= abs(value) <= 10**20
    return show(value) if simple else f"about {Decimal(round(value * 10**6)).scaleb(-6)}"


def between(lower: Fraction, upper: Fraction) -> str:
    return rounded(lower) if lower == upper else f"between {rounded(lower)} and {rounded(upper)}"
