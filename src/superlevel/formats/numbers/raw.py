"""Numbers as a file holds them, one at a time. `columns` reads them in bulk."""

import math
import re
from collections.abc import Callable, Sequence
from decimal import Decimal
from fractions import Fraction
from typing import Any, NamedTuple

from superlevel.errors import InputError
from superlevel.exact.numbers import rational

Place = Callable[[int], str]  # words for the position of a number, asked for only to complain

SHORT_DIGITS = 10  # a decimal with at most this many significant digits means what it says
_PRINTED = re.compile(r"[+-]?(?=\.?\d)(\d*)\.?(\d*)(?:[eE][+-]?\d{1,3})?", re.ASCII)
_LONGEST_PRINTOUT = 80


class RawNumbers(NamedTuple):
    values: Any  # a flat list or array, not yet read
    place: Place

    def taken(self, positions: Sequence[int]) -> "RawNumbers":
        values = list(map(self.values.__getitem__, positions))
        return RawNumbers(values, lambda i: self.place(positions[i]))


def token(value: object, where: str) -> float | Fraction | int:
    """A float if the value is one or is the printout of one, and otherwise the exact number."""
    if isinstance(value, str | Decimal):
        value = str(value).strip().replace("\u2212", "-")
        value = value if value.lstrip("+-").isdecimal() else float_if_printed(value)
    if isinstance(value, float):
        if not math.isfinite(value):
            raise InputError(f"{where} is {value}, which is not a finite number")
        return float(value)
    if value is None:
        raise InputError(f"{where} is missing")
    return value if type(value) is int else rational(value, where)


def without_repair(number: float | Fraction | int) -> Fraction | None:
    """What a token says, or None for a float so long that it may stand for a nearby number."""
    if not isinstance(number, float):
        return Fraction(number)
    return rational(repr(number)) if float(f"{number:.{SHORT_DIGITS}g}") == number else None


def float_if_printed(written: str) -> float | str:
    """The float of which this text is a printout, to any number of digits; or else the text."""
    match = len(written) <= _LONGEST_PRINTOUT and _PRINTED.fullmatch(written)
    if not match:
        return written
    value = float(written)
    if repr(value) == written:
        return value
    digits = (match[1] + match[2]).strip("0")
    if not digits:
        return 0.0
    printout = f"{abs(value):.{len(digits) - 1}e}".partition("e")[0].replace(".", "")
    return value if printout == digits and math.isfinite(value) else written
