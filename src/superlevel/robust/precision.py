"""How far a given reward may be from the one that the attack produced.

An attack that changes anything leaves a neighbour exactly tight, and rounding breaks that tie. So a
near tie is taken for a broken one. A neighbour's *shift* is the least change, to each reward, that
makes it tight. It is positive if the neighbour loses by less than the margin.
"""

import math
from collections.abc import Sequence
from fractions import Fraction

from superlevel.robust.widths import one_digit, power_of_ten
from superlevel.tabular.model import MDP

_PLAIN = 20  # numbers with a denominator up to this, such as tenths, mean what they say
_LONG = 1_000
_MOST_PLACES = 400
# Shifts over the rewards' size. Doubles err by 1e-16, single floats by 6e-8, and solvers by 1e-3.
_TIE, _NEAR, _NEAR_IF_LONG = (Fraction(1, 10**k) for k in (14, 6, 3))
_CHANCE = Fraction(1, 10**4)  # about that of an exact attack leaving a near tie beside its ties
_CANCELLATION = 100  # errors may cancel in a shift, so they can be this many times larger


def size_of_rewards(mdp: MDP) -> Fraction:
    return Fraction(max(map(abs, mdp.reward_numerators.tolist())) or 1, mdp.reward_denominator)


def last_place(mdp: MDP) -> Fraction:
    """A unit in the last decimal or binary place of the rewards; 0 if they show none."""
    denominator, numerators = mdp.reward_denominator, mdp.reward_numerators.tolist()
    grid = math.gcd(denominator, 10**_MOST_PLACES)
    other_factors = denominator // grid
    if other_factors > _PLAIN or grid <= _PLAIN * other_factors:
        return Fraction(0)
    # An attack changes at least two entries, and rounding leaves them long.
    if sum(denominator > _PLAIN * math.gcd(x, denominator) for x in numerators) < 2:
        return Fraction(0)
    if other_factors > 1 or grid % 5:
        return Fraction(1, grid)
    # If they were rounded to significant digits, the largest has the coarsest last place.
    ten = next(10**k for k in range(_MOST_PLACES + 1) if 10**k % grid == 0)
    wholes = {abs(x) * (ten // grid) for x in numerators}
    digits = max(100, *map(_without_trailing_zeros, wholes))  # 3 digits or more
    return Fraction(max(power_of_ten(max(wholes) + 1) // power_of_ten(digits + 1), 1), ten)


def _without_trailing_zeros(whole: int) -> int:
    while whole and whole % 10 == 0:
        whole //= 10
    return whole


def widest_doubt(mdp: MDP, width: Fraction | None, looks_exact: bool) -> Fraction:
    """No larger shift bears on the precision. A reward looks exact if its largest shift is 0."""
    share = _NEAR if looks_exact else _NEAR_IF_LONG
    return max(last_place(mdp), share * size_of_rewards(mdp), width or Fraction(0))


def inferred_precision(
    mdp: MDP, margin: Fraction, shifts: Sequence[Fraction], width: Fraction | None
) -> Fraction:
    """0 if no tie looks broken."""
    if mdp.reward_denominator <= _PLAIN:
        return Fraction(0)
    size, place = size_of_rewards(mdp), last_place(mdp)
    broken = sorted(abs(shift) for shift in shifts if shift)
    if shifts and abs(max(shifts)) <= _TIE * size:
        # There are ties, and no neighbour loses by too little: it looks like an exact attack.
        unlikely = min(_NEAR * size, _CHANCE * min(size, margin or size) / mdp.choices)
        near = most = max(unlikely, place if place * _LONG <= 1 else Fraction(0))
    else:
        near = most = max(_NEAR * size, place, width or Fraction(0))
        explained = any(shift <= place for shift in broken[:1])
        if mdp.reward_denominator > _LONG and not explained:
            most = max(near, _NEAR_IF_LONG * size)
    if not broken or broken[0] > most:
        return Fraction(0)
    # Each broken tie suggests a larger error, which may have broken the next one too.
    precision = broken[0]
    for shift in broken:
        if shift <= max(near, precision):
            precision = min(max(place, _CANCELLATION * shift), max(most, place))
    return one_digit(precision, math.ceil)
