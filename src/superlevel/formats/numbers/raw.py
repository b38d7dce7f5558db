"""Numbers as a file holds them, one at a time. `rationals` reads them in bulk."""

import math
import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from decimal import Decimal
from fractions import Fraction
from itertools import count
from typing import Any, NamedTuple

from superlevel.errors import InputError
from superlevel.exact.numbers import rational

Place = Callable[[int], str]  # words for the position of a number, asked for only to complain

SHORT_DIGITS = 10  # a decimal with at most this many significant digits means what it says
_PRINTED = re.compile(r"[+-]?(?=\.?\d)(\d*)\.?(\d*)(?:[eE][+-]?\d{1,3})?", re.ASCII)
_LONGEST_PRINTOUT = 80
_LONG = 1 << 64


class RawNumbers(NamedTuple):
    """The numbers are `values`, or with `codes` number i is `values[codes[i]]`."""

    values: Any  # a flat list or array, not yet read
    place: Place = str  # of each value
    codes: Sequence[int] | None = None

    def taken(self, positions: Sequence[int]) -> "RawNumbers":
        codes = positions if self.codes is None else list(map(self.codes.__getitem__, positions))
        return self._replace(codes=codes)

    def as_written(self) -> list[Fraction]:
        """What they say, if they are listed, short, and need no repair."""
        if isinstance(self.values, list | tuple):
            found = [without_repair(token(value, "")) for value in self.values]
            short = [x for x in found if x is not None and x.denominator < _LONG]
            if len(short) == len(found):
                return short if self.codes is None else [short[code] for code in self.codes]
        raise InputError("the numbers are in an array, or long")


def numbering() -> dict[Any, int]:
    """A dictionary that gives each key it has not seen the next code: 0, 1, 2, ..."""
    return defaultdict(count().__next__)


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
