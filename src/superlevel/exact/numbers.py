"""Rationals as users give and see them, at any length, and their FLINT counterparts."""

import math
import numbers
import re
from collections.abc import Iterable, Sequence
from decimal import Decimal, localcontext
from fractions import Fraction
from operator import mul
from typing import Any

from flint import fmpq, fmpz

from superlevel.errors import InputError

Number = Fraction | int | str
Table = tuple[tuple[Fraction, ...], ...]
Vector = tuple[list[int], int]  # numerators over one positive denominator

ZERO, ONE = Fraction(0), Fraction(1)
MAX_DIGITS = 100_000
MAX_EXPONENT = 1_000
_QUOTIENT = re.compile(r"([+-]?)(\d+)\s*/\s*(\d+)", re.ASCII)
_DECIMAL = re.compile(r"([+-]?)(?=\.?\d)(\d*)\.?(\d*)(?:[eE]([+-]?\d{1,9}))?", re.ASCII)


def rational(value: object, where: str = "value") -> Fraction:
    """An integer, a Fraction, or text such as "1/3", "0.25" or "1e-20". Floats are refused."""
    if type(value) is Fraction:
        return value
    if isinstance(value, str):
        return _parse(value.strip(), where)
    if isinstance(value, numbers.Rational) and not isinstance(value, bool):
        return Fraction(int(value.numerator), int(value.denominator))
    if isinstance(value, float):
        raise InputError(
            f'{where} is the float {value}; give a Fraction or text such as "1/3" '
            "(superlevel.from_arrays reads a model of floats)"
        )
    raise InputError(f"{where} must be a number, not {type(value).__name__}")


def _parse(written: str, where: str) -> Fraction:
    if len(written) > MAX_DIGITS:
        raise InputError(f"{where} has more than {MAX_DIGITS:,} digits")
    if match := _QUOTIENT.fullmatch(written):
        sign, top, bottom = match.groups()
        if not bottom.strip("0"):
            raise InputError(f"{where} has denominator 0")
        size = Fraction(int(fmpz(top)), int(fmpz(bottom)))
    elif match := _DECIMAL.fullmatch(written):
        sign, whole, decimals, exponent = match.groups("0")
        if abs(int(exponent)) > MAX_EXPONENT:
            raise InputError(f"{where} has an exponent beyond {MAX_EXPONENT}")
        size = int(fmpz(whole + decimals)) * Fraction(10) ** (int(exponent) - len(decimals))
    else:
        raise InputError(f"{where} is {written[:40]!r}, which is not a finite number")
    return -size if sign == "-" else size


def text(value: Fraction | int) -> str:
    """The whole number, "3/4" or "2". FLINT does the digits, since `str` stops at 4,300."""
    top = str(fmpz(value.numerator))
    return top if value.denominator == 1 else f"{top}/{fmpz(value.denominator)}"


def decimal(value: Fraction | int, digits: int = 6) -> str:
    """The value rounded to `digits` significant digits, also beyond the range of floats."""
    top, bottom = value.numerator, value.denominator
    shift = digits + 10 - (top.bit_length() - bottom.bit_length()) * 30103 // 100000
    leading = top * 10 ** max(shift, 0) // (bottom * 10 ** max(-shift, 0))
    with localcontext(prec=digits):
        rounded = Decimal(leading).scaleb(-shift).normalize()
    return f"{rounded:f}" if -5 <= rounded.adjusted() < digits else f"{rounded:e}"


def abbreviated(value: Fraction | int) -> str:
    """The exact value, with the middle of any long run of digits left out."""
    return "/".join(
        part if len(part) <= 24 else f"{part[:8]}...{part[-4:]} [{len(part.lstrip('-'))} digits]"
        for part in text(value).split("/")
    )


def readable(value: Fraction | int) -> str:
    """For people: the exact value, abbreviated if long, with its decimal beside it."""
    if value.denominator == 1 and abs(value.numerator) < 10**23:
        return text(value)
    return f"{abbreviated(value)} ({decimal(value)})"


def over_one_denominator(values: Iterable[Fraction | int]) -> Vector:
    listed = list(values)
    common = math.lcm(*{value.denominator for value in listed})
    return [value.numerator * (common // value.denominator) for value in listed], common


def dot(left: Iterable[Fraction | int], right: Iterable[Fraction | int]) -> Fraction:
    (xs, x_scale), (ys, y_scale) = over_one_denominator(left), over_one_denominator(right)
    return Fraction(sum(x * y for x, y in zip(xs, ys, strict=True)), x_scale * y_scale)


def scaled(values: list[int], factor: int) -> list[int]:
    return values if factor == 1 else [factor * value for value in values]


def sparse_dot(row: dict[int, int], values: Sequence[int]) -> int:
    """The product of a row, given as `{position: coefficient}`, with the values."""
    total: int = sum(map(mul, row.values(), map(values.__getitem__, row)))
    return total


def to_flint(value: Fraction | int) -> Any:
    return fmpq(value.numerator, value.denominator)


def from_flint(value: Any) -> Fraction:
    return Fraction(int(value.numerator), int(value.denominator))
