"""Softmax leaves the rationals. These compute with rigorous balls, and round them back."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import Any, NamedTuple

from flint import arb, ctx

from superlevel.exact.numbers import to_flint

BITS = 96
Balls = list[list[Any]]


class Bounds(NamedTuple):
    """A real number lies between these two."""

    lower: Fraction
    upper: Fraction

    def __float__(self) -> float:
        return float((self.lower + self.upper) / 2)


def refined(compute: Callable[[], Balls]) -> Balls:
    """Raise the working precision until every ball has a radius below 2^-BITS."""
    precision, small = BITS + 64, arb(2) ** -BITS
    while True:
        with ctx.workprec(precision):
            balls = compute()
        if all(ball.rad() < small for row in balls for ball in row):
            return balls
        precision *= 2


def enclose(ball: Any) -> Bounds:
    """Multiples of 2^-BITS on either side of a ball."""
    with ctx.workprec(ball.bits() + BITS + 64):
        scaled = ball * 2**BITS
        ends = scaled.lower().floor(), scaled.upper().ceil()
    return Bounds(*(Fraction(int(end.unique_fmpz()), 2**BITS) for end in ends))


def softmax(logits: Sequence[Sequence[Any]]) -> Balls:
    """Row by row, from Fractions or balls, at the working precision."""
    powers = [[arb(x if isinstance(x, arb) else to_flint(x)).exp() for x in row] for row in logits]
    return [[power / sum(row) for power in row] for row in powers]


def rounded_log_odds(masses: Callable[[], Balls]) -> list[list[Fraction]]:
    """The log-odds of the policy that plays in proportion to positive masses, to within 2^-94."""
    logs = refined(lambda: [[(mass / row[-1]).log() for mass in row[:-1]] for row in masses()])
    return [[enclose(ball).lower for ball in row] + [Fraction(0)] for row in logs]
