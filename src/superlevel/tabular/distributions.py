"""Rows of probabilities as users give them in Python, checked and turned into integer weights."""

from collections.abc import Mapping
from fractions import Fraction
from numbers import Integral
from typing import Any

from superlevel.errors import InputError
from superlevel.exact.numbers import ZERO, over_one_denominator, rational, readable


def length_of(value: Any) -> int:
    """The length of a list-like value, or -1 for anything else."""
    if isinstance(value, list | tuple):
        return len(value)
    import numpy as np

    return len(value) if isinstance(value, np.ndarray) and value.ndim > 0 else -1


def _blank_elsewhere(row: Any, offered: list[int]) -> bool:
    """Whether all other actions have None, or all have 0. There may be thousands, so count them."""
    if not isinstance(row, list | tuple) or len(offered) == len(row):
        return False
    blank = row[next((k for k, a in enumerate(offered) if a != k), len(offered))]
    if blank is not None and not (type(blank) in (int, Fraction) and blank == 0):
        return False
    count: int = row.count(blank) - [row[a] for a in offered].count(blank)
    return count == len(row) - len(offered)


def read_weights(row: Any, length: int, where: str, item: str = "state") -> dict[int, int]:
    """The positive entries of a distribution, as integers, in order."""
    if isinstance(row, Mapping):
        if stray := [t for t in row if t not in range(length)]:
            raise InputError(f"{where} names {item} {stray[0]!r}, which does not exist")
        given = sorted(row.items())
    elif length_of(row) == length:
        given = list(enumerate(row))
    else:
        raise InputError(f"{where} must list {length} probabilities, one for each {item}")
    numerators, denominator = over_one_denominator(
        p if type(p) is Fraction else rational(p, f"{where}, entry {t}") for t, p in given
    )
    weights = {int(t): n for (t, _), n in zip(given, numerators, strict=True) if n}
    for t, n in weights.items():
        if n < 0:
            raise InputError(f"{where} gives {item} {t} a negative probability")
    if sum(numerators) != denominator:
        total = Fraction(sum(numerators), denominator)
        raise InputError(f"{where} sums to {readable(total)}, not 1")
    return weights


def read_policy_row(row: Any, offered: list[int], actions: int, where: str) -> dict[int, Fraction]:
    """Each offered action's probability, from a row of them or from one action."""
    if isinstance(row, int | Integral):
        weights = {int(row): 1}
    elif length_of(row) == actions and _blank_elsewhere(row, offered):
        own = {a: row[a] for a in offered if row[a] is not None}
        weights = read_weights(own, actions, where, "action")
    else:
        listed = [0 if p is None else p for p in row] if length_of(row) >= 0 else row
        weights = read_weights(listed, actions, where, "action")
    shares, total = dict.fromkeys(offered, ZERO), sum(weights.values())
    if unavailable := weights.keys() - shares.keys():
        raise InputError(f"{where} uses action {min(unavailable)}, which is not available")
    return shares | {a: Fraction(weight, total) for a, weight in weights.items()}
