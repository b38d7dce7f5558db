"""Rows of probabilities as coprime integer weights, with their sums checked exactly."""

import math
from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import cache
from itertools import pairwise

import numpy as np

from superlevel.errors import InputError
from superlevel.exact.numbers import decimal, over_one_denominator, readable
from superlevel.formats.limits import MAX_STATES, common_denominator
from superlevel.formats.numbers.floats import Flags, Floats
from superlevel.formats.numbers.rationals import Rationals
from superlevel.formats.numbers.raw import Place
from superlevel.tabular.model import Integers

ROOM = 1 << 62  # integers below this can be added in pairs without overflow
_BLOCK = 1 << 16
_SHOWN = 3


class BadSum(InputError):
    """A row is further from summing to 1 than rounding explains."""


def as_fractions(
    first: Integers, key: Integers, numbers: Rationals, row_name: Place, normalize: bool = False
) -> tuple[list[dict[int, Fraction]], list[str]]:
    """As `to_weights`, for rows that may hold zeros: each as `{key: probability}`; and repairs."""
    positive = numbers.signs > 0
    first = offsets(positive)[first]
    weight, notes = to_weights(first, numbers[positive], row_name, normalize)
    first, keys, weights = (array.tolist() for array in merged(first, key[positive], weight))
    share, rows = cache(Fraction), []
    for low, high in pairwise(first):
        total = sum(weights[low:high])
        rows.append({keys[i]: share(weights[i], total) for i in range(low, high)})
    return rows, notes


def to_weights(
    first: Integers, numbers: Rationals, row_name: Place, normalize: bool
) -> tuple[Integers, list[str]]:
    """Weights for positive numbers, of which row i holds `first[i]:first[i + 1]`; and repairs."""
    if (empty := first[1:] == first[:-1]).any():
        raise BadSum(f"{row_name(int(np.argmax(empty)))} sums to 0, not 1")
    weight: Integers = np.empty(first[-1], dtype=np.int64)
    miss = np.empty(len(first) - 1)
    for low, high in _blocks(first):
        span = slice(first[low], first[high])
        own = first[low : high + 1] - first[low]
        scaled, miss[low:high] = _scaled(own, numbers[span], low, row_name)
        weight = weight.astype(np.result_type(weight, scaled), copy=False)
        weight[span] = scaled
    off = np.flatnonzero(miss)
    if not len(off):
        return weight, []

    def sums(rows: Integers) -> list[str]:
        return [f"{row_name(i)} sums to {_sum(numbers[first[i] : first[i + 1]])}" for i in rows]

    rounded = np.logical_or.reduceat(numbers.rounded[numbers.codes], first[:-1])[off]
    slight = rounded & (miss[off] <= numbers.row_slack)
    far, near = off[~slight], off[slight]
    if len(far) and not normalize:
        listed = "; ".join(f"{words}, not 1" for words in sums(far[:_SHOWN]))
        more = f"; and so on for {len(far) - _SHOWN:,} more rows" if len(far) > _SHOWN else ""
        raise BadSum(listed + more)
    notes = []
    for rows, reason in (near, "for rounding"), (far, "on request"):
        notes += [f"rescaled {reason}: {words}" for words in sums(rows[:_SHOWN])]
        if len(rows) > _SHOWN:
            notes[-1] += f"; and {len(rows) - _SHOWN:,} more rows likewise"
    return weight, notes


def merged(first: Integers, successor: Integers, weight: Integers) -> tuple[Integers, ...]:
    """The rows with successors in order and repeats added up. It writes into the last two."""
    lengths, end = np.diff(first), 0
    for low, high in _blocks(first):
        span, own = slice(first[low], first[high]), first[low : high + 1] - first[low]
        targets, weights = successor[span], weight[span]
        key = np.repeat(np.arange(high - low) * MAX_STATES, lengths[low:high]) + targets
        if (key[1:] < key[:-1]).any():
            order = np.argsort(key)
            key, targets, weights = key[order], targets[order], weights[order]
        if (key[1:] == key[:-1]).any():
            kept = np.flatnonzero(np.diff(key, prepend=-1))
            own = np.searchsorted(kept, own)
            targets, weights = targets[kept], _coprime(own, np.add.reduceat(weights, kept))
            lengths[low:high] = np.diff(own)
        successor[end : end + own[-1]], weight[end : end + own[-1]] = targets, weights
        end += own[-1]
    return offsets(lengths), successor[:end], weight[:end]


def offsets(lengths: Sequence[int] | Integers) -> Integers:
    first = np.zeros(len(lengths) + 1, dtype=np.int64)
    np.cumsum(lengths, out=first[1:], dtype=np.int64)
    return first


def _coprime(first: Integers, weight: Integers) -> Integers:
    shared = np.maximum(np.gcd.reduceat(weight, first[:-1]), 1)
    return weight // np.repeat(shared, np.diff(first)) if shared.max() > 1 else weight


def _sum(row: Rationals) -> str:
    numerators, denominator = over_one_denominator(map(row.value, row.codes.tolist()))
    total = Fraction(sum(numerators), denominator)
    if abs(total - 1) < Fraction(1, 10**5):
        return f"1 {'+' if total > 1 else '-'} {decimal(abs(total - 1), 3)}"
    return readable(total)


def _blocks(first: Integers) -> Iterator[tuple[int, int]]:
    cuts = np.searchsorted(first, np.arange(0, first[-1], _BLOCK))
    return pairwise(np.unique(np.append(cuts, len(first) - 1)).tolist())


def _scaled(
    first: Integers, numbers: Rationals, offset: int, name: Place
) -> tuple[Integers, Floats]:
    """Each row over its own denominator, and how far its sum is from 1 (0 only if it is 1)."""
    starts, lengths = first[:-1], np.diff(first)
    tops, bottoms = numbers.numerator[numbers.codes], numbers.denominator[numbers.codes]
    (top, top_fits), (bottom, bottom_fits) = _narrowed(tops), _narrowed(bottoms)
    common = np.lcm.reduceat(bottom, starts)
    factor, remainder = np.divmod(np.repeat(common, lengths), bottom)
    fits = np.logical_and.reduceat(top_fits & bottom_fits & (remainder == 0), starts) & (common > 0)
    fits &= np.add.reduceat(top * factor.astype(np.float64), starts) < ROOM
    weight = top * factor
    miss = np.abs(np.add.reduceat(weight, starts) - common) / np.maximum(common, 1)
    weight = _coprime(first, weight)
    if fits.all():
        return weight, miss

    large = np.repeat(~fits, lengths)
    numerators, denominators = tops[large].tolist(), bottoms[large].tolist()
    rows, ends = np.flatnonzero(~fits).tolist(), np.cumsum(lengths[~fits]).tolist()
    weights: list[int] = []
    for i, (low, high) in zip(rows, pairwise([0, *ends]), strict=True):
        below = denominators[low:high]
        try:
            scale = common_denominator(set(below), high - low, "its probabilities")
        except InputError as error:
            raise InputError(f"{name(offset + i)}: {error}") from None
        row = [n * (scale // d) for n, d in zip(numerators[low:high], below, strict=True)]
        gap = abs(sum(row) - scale)
        shared = math.gcd(sum(row), *row)  # the sum makes the running gcd small at once
        miss[i] = gap and max(min(gap, scale) / scale, math.ulp(0))
        weights += row if shared == 1 else [w // shared for w in row]
    if sum(weights) >= ROOM:
        weight = weight.astype(object)
    weight[large] = weights
    return weight, miss


def _narrowed(values: Integers) -> tuple[Integers, Flags]:
    """The values as int64, with 1 in place of any that is too large; and which are not."""
    fits = values < ROOM
    return (values if fits.all() else np.where(fits, values, 1)).astype(np.int64, copy=False), fits
