"""Exact solutions by iterative refinement: floats give some 40 bits a step, integers keep the rest.

Continued fractions then turn the digits into rationals, which are accepted only if they solve the
system. The work follows the size of the answer, however large the determinant is.
"""

import math
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Any

import numpy as np
from flint import fmpz
from numpy.typing import NDArray
from scipy.sparse import csr_array

from superlevel.exact.effort import report
from superlevel.exact.linear import Rows
from superlevel.exact.linear.floats import FloatSystem
from superlevel.exact.numbers import Vector, sparse_dot

Digit = tuple[NDArray[np.int64], int]  # a vector of integers, and the e of their unit 2^-e

_DIGIT_BITS = 50
_LEAST_PROGRESS = 4  # bits a step; less means that the floats have lost their grip
_WRAPS_SAFELY = 2**44  # with smaller rows a residual fits in int64, even if its terms do not
_ERROR = 2 ** (_DIGIT_BITS + 1)  # of the digits so far, in units of the last one
_PROBED = 61


def lift(rows: Rows, right: Sequence[int], bits: float) -> Vector | None:
    """The solution, unless the floats fail or its denominator has more than about `bits` bits."""
    # One mixture of entries shows cheaply when there are enough digits for the whole vector.
    probed = np.linspace(0, len(rows) - 1, _PROBED).astype(int)
    mixture = np.arange(1, _PROBED + 1)
    digits: list[Digit] = []
    probe, attempt_at = 0, 120.0
    with np.errstate(all="ignore"):
        for digit, exponent in _digits(rows, right):
            probe <<= exponent - digits[-1][1] if digits else 0
            probe += int(digit[probed] @ mixture)
            digits.append((digit, exponent))
            if len(digits) % 64 == 0:
                done = exponent - digits[0][1]
                most = max(done, round(2 * bits) + 200 - digits[0][1])
                report(f"exact solve of {len(rows):,} unknowns: {done:,} of at most {most:,} bits")
            last = exponent > 2 * bits + 200
            if exponent < attempt_at and not last:
                continue
            attempt_at = exponent * 9 // 8 if exponent > bits else min(3 * exponent, 1.5 * bits)
            denominator = _denominator(fmpz(probe), exponent, _ERROR * _PROBED**2)
            found = denominator and _rationals(_assemble(digits), exponent, denominator)
            if found and _solves(rows, right, *found):
                return found
            if last:
                break
    return None


def _digits(rows: Rows, right: Sequence[int]) -> Iterator[Digit]:
    """Ever smaller corrections. The residual is kept exactly, times 2^scale."""
    first = np.cumsum([0, *map(len, rows)])
    columns = np.fromiter(chain.from_iterable(rows), np.int64)
    exact = np.array(list(chain.from_iterable(map(dict.values, rows))), dtype=object)
    norms = np.array([sum(map(abs, row.values())) for row in rows], dtype=object)
    balanced = (exact / np.repeat(norms, np.diff(first))).astype(float)
    approximate = FloatSystem(csr_array((balanced, columns, first), copy=True), reused=True).solve
    small = norms.max() < _WRAPS_SAFELY
    if small:
        words = csr_array((exact.astype(np.int64), columns, first))
        float_norms = norms.astype(float)
    residual, scale, exponent = np.array(right, dtype=object), 0, -math.inf
    while True:
        if residual.dtype == object:
            shift = max(
                r.bit_length() - n.bit_length() for r, n in zip(residual, norms, strict=True)
            )
            left, below = residual << max(-shift, 0), norms << max(shift, 0)
            step = approximate((left / below).astype(float))
        else:
            shift, step = 0, approximate(residual / float_norms)
        largest = np.abs(step).max()
        gained = _DIGIT_BITS - math.frexp(largest)[1] - shift
        if not math.isfinite(largest) or scale + gained < exponent + _LEAST_PROGRESS:
            return
        digit = np.rint(np.ldexp(step, gained + shift)).astype(np.int64)
        exponent = scale + gained
        yield digit, exponent
        if residual.dtype == object:
            product = np.add.reduceat(exact * digit.astype(object)[columns], first[:-1])
            residual = (residual << max(gained, 0)) - (product << max(-gained, 0))
            if small and gained >= 0 and np.abs(residual).max() < 2**62:
                residual = residual.astype(np.int64)
        else:
            residual = (residual << gained) - words @ digit
        scale = max(scale, exponent)


def _assemble(digits: list[Digit]) -> Iterator[Any]:
    """Each entry's digits as one integer, in units of the last digit."""
    finest = digits[-1][1]
    limbs = np.zeros(((finest - digits[0][1]) // 32 + 4, len(digits[0][0])), dtype=np.int64)
    for digit, exponent in digits:
        limb, offset = divmod(finest - exponent, 32)
        limbs[limb] += (digit & ((1 << (32 - offset)) - 1)) << offset
        limbs[limb + 1] += digit >> (32 - offset)
    for limb in range(len(limbs) - 1):
        limbs[limb + 1] += limbs[limb] >> 32
    for entry in limbs.T.astype("<u4", order="C"):
        yield fmpz(int.from_bytes(entry.tobytes(), "little", signed=True))


def _denominator(scaled: Any, exponent: int, error: Any) -> Any:
    """Of the first convergent within `error` of scaled / 2^exponent, if too good to be chance."""
    larger = fmpz(1) << exponent
    smaller = scaled % larger
    before, denominator = fmpz(0), fmpz(1)
    slack = error.bit_length()
    while smaller.bit_length() > denominator.bit_length() + slack:
        quotient, rest = divmod(larger, smaller)
        larger, smaller = smaller, rest
        before, denominator = denominator, before + quotient * denominator
    return denominator if 2 * denominator.bit_length() + slack + 16 < exponent else None


def _rationals(entries: Iterator[Any], exponent: int, denominator: Any) -> Vector | None:
    half, found = fmpz(1) << (exponent - 1), []
    for entry in entries:
        scaled = entry * denominator
        nearest = (scaled + half) >> exponent
        if abs(scaled - (nearest << exponent)) > _ERROR * denominator:
            missing = _denominator(scaled, exponent, _ERROR * denominator)
            if missing is None:
                return None
            denominator *= missing
            nearest = (scaled * missing + half) >> exponent
        found.append((nearest, denominator))
    numerators = [
        top if below is denominator else top * (denominator // below) for top, below in found
    ]
    return list(map(int, numerators)), int(denominator)


def _solves(rows: Rows, right: Sequence[int], numerators: list[int], denominator: int) -> bool:
    return all(
        sparse_dot(row, numerators) == target * denominator
        for row, target in zip(rows, right, strict=True)
    )
