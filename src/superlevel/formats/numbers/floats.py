"""What a float means, for whole arrays at once.

A float stands for the shortest decimal that prints it. If that decimal is long, and lies within a
few units in the last place of a small fraction or a short decimal, the float stands for that number
instead. Zero is never near anything else.
"""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from superlevel.formats.numbers.raw import SHORT_DIGITS
from superlevel.tabular.model import Integers

Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]

_DIGITS = 17  # enough to tell any two doubles apart
_TENS = np.array([10**power for power in range(400)], dtype=object)
_SMALL_TENS, _FLOAT_TENS = _TENS[:19].astype(np.int64), _TENS[:23].astype(np.float64)


@dataclass(frozen=True)
class Precision:
    short_digits: int  # a decimal with at most this many significant digits means what it says
    units: int  # how many units in the last place count as rounding
    fraction_size: float  # p/q is small if p times q is at most this
    row_slack: float  # how far rounding can take a row's sum from 1


# Storm prints doubles with 10 digits, which moves a row's sum by up to 5e-10.
DOUBLE = Precision(short_digits=SHORT_DIGITS, units=8, fraction_size=1e10, row_slack=1e-9)
SINGLE = Precision(short_digits=5, units=2, fraction_size=1e4, row_slack=2e-6)


def precision_of(values: NDArray[Any]) -> Precision:
    return SINGLE if values.dtype == np.float32 else DOUBLE


def meanings(values: NDArray[Any], strict: bool = False) -> tuple[Integers, Integers, Flags]:
    """For finite floats: numerators, denominators, and which of them differ from the printout.

    `strict` admits only the very smallest fractions and the very shortest decimals.
    """
    precision = precision_of(values)
    if strict:
        precision = replace(precision, fraction_size=1e4, short_digits=4)
    single, size = values.dtype == np.float32, np.abs(values)
    size[size == 0] = 1
    x = size.astype(str).astype(np.float64) if single else size
    digits, places = _shortest_decimals(x)
    step = _SMALL_TENS[_DIGITS - precision.short_digits]
    long = (digits % step != 0) & (x != np.rint(x))
    with np.errstate(over="ignore"):
        reach = precision.units * np.spacing(size).astype(np.float64) / x
    if not single:
        # Up to 15 digits may have been typed, so the reach is less. But spreadsheets and R print
        # exactly 15, and such a decimal is near whatever rounds to it.
        printed = np.where(digits % 1000 == 0, 0, 50 / digits)
        reach = np.where(digits % 100 == 0, np.maximum(reach / 2, printed), reach)
    reach = np.minimum(reach, 1e-6)  # the last place of a subnormal float is not small

    shortened = (digits + step // 2) // step * step
    repaired = long & (np.abs(shortened - digits) <= reach * digits)
    digits, places = _without_trailing_zeros(np.where(repaired, shortened, digits), places)
    top = digits if places.min(initial=0) >= 0 else digits * _TENS[np.maximum(-places, 0)]
    bottom = (_SMALL_TENS if places.max(initial=0) < 19 else _TENS)[np.maximum(places, 0)]

    found, p, q = _small_fractions(x, reach, np.flatnonzero(long), precision.fraction_size)
    repaired[found] |= top[found].astype(object) * q != bottom[found].astype(object) * p
    top[found], bottom[found] = p, q
    return top * np.sign(values).astype(np.int64), bottom, repaired


def _shortest_decimals(x: Floats) -> tuple[Integers, Integers]:
    """What `repr` prints for each x > 0, as digits / 10**places with the digits padded to 17."""
    places = _DIGITS - 1 - np.floor(np.log10(x)).astype(np.int64)
    ordinary = (places >= 2) & (places < len(_FLOAT_TENS))  # the power of ten is itself a float
    tame, scale = np.where(ordinary, x, 1.0), _FLOAT_TENS[np.where(ordinary, places, 0)]
    high, low = _exact_product(tame, scale)
    whole, half_gap = high.astype(np.int64), np.spacing(tame) * scale / 2
    digits = whole + np.rint(low).astype(np.int64)
    for step in 10, 100:
        rest = whole % step
        move = np.rint((rest + low) / step) * step - rest
        digits = np.where(np.abs(move - low) < half_gap, whole + move.astype(np.int64), digits)
    # Below a power of two the gap between floats halves, log10 can be off by one, and two
    # decimals can be equally near.
    ordinary &= (digits % 100 == 0) | (2 * low != np.rint(2 * low))
    ordinary &= (np.frexp(x)[0] != 0.5) & (digits >= 10**16) & (digits < 10**17)
    for i in np.flatnonzero(~ordinary).tolist():
        mantissa, _, exponent = np.format_float_scientific(x[i]).partition("e")
        digits[i] = int(mantissa.replace(".", "").ljust(_DIGITS, "0"))
        places[i] = _DIGITS - 1 - int(exponent)
    return digits, places


def _exact_product(a: Floats, b: Floats) -> tuple[Floats, Floats]:
    """Dekker's product: the rounded result, and its exact error."""

    def halves(value: Floats) -> tuple[Floats, Floats]:
        spread = value * (2.0**27 + 1)
        upper = spread - (spread - value)
        return upper, value - upper

    (a1, a0), (b1, b0), product = halves(a), halves(b), a * b
    return product, ((a1 * b1 - product) + a1 * b0 + a0 * b1) + a0 * b0


def _without_trailing_zeros(digits: Integers, places: Integers) -> tuple[Integers, Integers]:
    for count in 16, 8, 4, 2, 1:
        shorter = digits // 10**count
        drop = (shorter * 10**count == digits) & (places >= count)
        digits, places = np.where(drop, shorter, digits), places - count * drop
    return digits, places


def _small_fractions(
    values: Floats, reach: Floats, among: Integers, largest: float
) -> tuple[Integers, Integers, Integers]:
    """Positions, numerators and denominators of the values that have a small fraction in reach.

    A fraction that close is the last small convergent of the value's continued fraction.
    """
    x = values[among]
    q_before, q, rest = np.zeros_like(x), np.ones_like(x), x - np.rint(x)
    best, most = q.copy(), np.sqrt(largest) / np.sqrt(x)
    with np.errstate(all="ignore"):
        while True:
            rest = 1 / rest
            term = np.rint(rest)
            rest -= term
            q_before, q = q, term * q + q_before
            small = np.abs(q) <= most
            if not small.any():
                break
            np.copyto(best, q, where=small)
    best = np.abs(best)
    p = np.rint(x * best)
    near = (np.abs(p / best - x) <= reach[among] * x) & (p > 0) & (p * best <= largest)
    return among[near], p[near].astype(np.int64), best[near].astype(np.int64)
