"""Numbers as files and arrays hold them, made exact in bulk: each distinct value is read once."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import lru_cache
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from superlevel.errors import InputError
from superlevel.exact.numbers import abbreviated
from superlevel.formats.numbers.floats import DOUBLE, Flags, meanings, precision_of
from superlevel.formats.numbers.raw import Place, RawNumbers, numbering, token, without_repair
from superlevel.tabular.model import Integers, integer_array

_BLOCK = 1 << 14  # floats converted at a time, so that the work stays in the cache
_SAMPLE = 1 << 18
_SHOWN = 3
_CHANCE = 5_000
_GOLDEN_RATIO = 0x9E3779B97F4A7C15  # times 2**64: the multiplier of Fibonacci hashing
_HASHABLE = frozenset({int, float, str, Fraction})


@dataclass(frozen=True)
class Rationals:
    """Number i is `numerator[codes[i]] / denominator[codes[i]]`, not always in lowest terms."""

    codes: Integers
    numerator: Integers
    denominator: Integers
    rounded: Flags  # it was a float or a decimal, so whoever wrote it may have rounded it
    repaired: Integers  # the codes of the floats that were read as a nearby number
    originals: NDArray[Any]  # those floats
    row_slack: float = DOUBLE.row_slack

    def __getitem__(self, positions: Any) -> Self:
        return replace(self, codes=self.codes[positions])

    def value(self, code: int) -> Fraction:
        return Fraction(int(self.numerator[code]), int(self.denominator[code]))

    def fractions(self) -> list[Fraction]:
        distinct = list(map(Fraction, self.numerator.tolist(), self.denominator.tolist()))
        return list(map(distinct.__getitem__, self.codes.tolist()))

    @property
    def signs(self) -> Integers:
        signs: Integers = np.sign(self.numerator).astype(np.int8)[self.codes]
        return signs

    def repairs(self, what: str) -> list[str]:
        if not len(self.repaired):
            return []
        used = np.zeros(len(self.numerator), dtype=bool)
        used[self.codes] = True
        found = np.flatnonzero(used[self.repaired])
        notes = [
            f"read the {what} {self.originals[i]!s} as {abbreviated(self.value(self.repaired[i]))}"
            for i in found[:_SHOWN]
        ]
        if len(found) > _SHOWN:
            notes[-1] += f", and {len(found) - _SHOWN:,} more such floats likewise"
        return notes


def read_number(value: object, where: str = "value") -> Fraction:
    """One number from a file or an array: an integer, a fraction, a decimal or a float.

    "1/3" and short decimals mean what they say; 0.33333333333333337 is read as 1/3.
    """
    return _meaning(_token(value, where))


@lru_cache(4096, typed=True)
def _meaning(number: float | Fraction | int) -> Fraction:
    plain = without_repair(number)
    return _distinct_floats(np.array([number])).value(0) if plain is None else plain


def _token(value: object, where: str) -> float | Fraction | int:
    if isinstance(value, np.float32):
        return _from_array(np.array([value]), lambda _: where).value(0)
    return token(value, where)


def read_rationals(numbers: RawNumbers) -> Rationals:
    """Each may have any of the forms that `read_number` takes."""
    values, place, codes = numbers
    if hasattr(values, "mask") and values.mask.any():
        raise InputError(f"{place(int(np.argmax(values.mask)))} is masked")
    if not isinstance(values, np.ndarray):
        found = _from_list(values, place)
    elif values.dtype.kind in "biuf" and values.dtype.itemsize <= 8:
        found = _from_array(values, place)
    else:
        found = _from_list(values.tolist(), place)
    return found if codes is None else found[np.fromiter(codes, np.int32, len(codes))]


def _from_list(values: Sequence[Any], place: Place) -> Rationals:
    if not set(map(type, values)) <= _HASHABLE:  # True would pass for 1, and lists do not hash
        values = [v if type(v) in _HASHABLE else _token(v, place(i)) for i, v in enumerate(values)]
    code_of = numbering()
    codes = np.fromiter(map(code_of.__getitem__, values), dtype=np.int64, count=len(values))
    distinct = list(code_of)
    tokens: list[Any] = []
    try:
        for value in distinct:
            tokens.append(_token(value, "\0"))
    except InputError as error:
        where = place(int(np.argmax(codes == len(tokens))))
        raise InputError(str(error).replace("\0", where, 1)) from None
    is_float = np.array([type(number) is float for number in tokens], dtype=bool)
    floating, exact = np.flatnonzero(is_float), np.flatnonzero(~is_float).tolist()
    floats = _distinct_floats(np.array([tokens[i] for i in floating.tolist()], dtype=np.float64))
    order = np.argsort(np.concatenate([floating, integer_array(exact)]))
    tops = integer_array([tokens[i].numerator for i in exact])
    bottoms = integer_array([tokens[i].denominator for i in exact])
    rounded = is_float.copy()
    rounded[exact] = [_is_decimal(distinct[i]) for i in exact]
    return Rationals(
        codes,
        np.concatenate([floats.numerator, tops])[order],
        np.concatenate([floats.denominator, bottoms])[order],
        rounded,
        floating[floats.repaired],
        floats.originals,
    )


def _is_decimal(value: object) -> bool:
    return isinstance(value, str) and ("." in value or "e" in value.lower())


def _from_array(values: NDArray[Any], place: Place) -> Rationals:
    if values.dtype.kind == "f":
        values = values.astype(np.float32 if values.itemsize == 4 else np.float64, copy=False)
        if not (finite := np.isfinite(values)).all():
            first = int(np.argmin(finite))
            _token(float(values[first]), place(first))
    sample = values[:: max(1, len(values) // _SAMPLE)]
    if len(values) > _SAMPLE and len(np.unique(sample)) > len(sample) * 0.9:
        distinct, codes = values, np.arange(len(values), dtype=np.int32)
    else:
        distinct = np.unique(values)
        codes = _positions(distinct, values)
    if values.dtype.kind == "f":
        return replace(_distinct_floats(distinct), codes=codes)
    top, none = integer_array([int(n) for n in distinct.tolist()]), np.zeros(0, dtype=np.int64)
    return Rationals(codes, top, np.ones(len(top), np.int64), np.zeros(len(top), bool), none, none)


def _positions(distinct: NDArray[Any], values: NDArray[Any]) -> Integers:
    """Where each value stands among the sorted ones. A hash table saves most binary searches."""
    bits = len(distinct).bit_length() + 4

    def slots(some: NDArray[Any]) -> Integers:
        mixed = some.astype(np.float64).view(np.uint64) * np.uint64(_GOLDEN_RATIO)
        return (mixed >> np.uint64(64 - bits)).view(np.int64)

    table, codes = np.zeros(1 << bits, dtype=np.int32), np.empty(len(values), dtype=np.int32)
    table[slots(distinct)] = np.arange(len(distinct))
    for low in range(0, len(values), _BLOCK):
        block = values[low : low + _BLOCK]
        found = table[slots(block)]
        clashed = distinct[found] != block
        found[clashed] = np.searchsorted(distinct, block[clashed])
        codes[low : low + _BLOCK] = found
    return codes


def _distinct_floats(values: NDArray[Any]) -> Rationals:
    blocks = [meanings(values[low : low + _BLOCK]) for low in range(0, len(values), _BLOCK)]
    nothing = np.zeros(0, dtype=np.int64)
    top, bottom, changed = (
        np.concatenate(parts)
        for parts in zip(*blocks or [(nothing, nothing, nothing > 0)], strict=True)
    )
    if 0 < len(few := np.flatnonzero(changed)) * _CHANCE < len(values):
        # Among so many arbitrary floats, a few lie near some fraction by chance. Taking those
        # would lengthen the denominator that all the rewards share.
        top[few], plain, changed[few] = meanings(values[few], strict=True)
        bottom = bottom.astype(np.result_type(bottom, plain), copy=False)
        bottom[few] = plain
    repaired, rounded = np.flatnonzero(changed), np.ones(len(values), dtype=bool)
    slack = precision_of(values).row_slack
    return Rationals(nothing, top, bottom, rounded, repaired, values[repaired], slack)
