"""Choosing between an exact answer and bounds of a given width, and saying why neither is had."""

import math
from collections.abc import Callable
from contextvars import copy_context
from fractions import Fraction
from typing import TypeVar

from superlevel.errors import InputError
from superlevel.exact.effort import OutOfReach, report, reporting_to
from superlevel.exact.numbers import Number, rational, readable
from superlevel.tabular.model import MDP

T = TypeVar("T")

LEAST_WIDTH = Fraction(1, 10**1000)
ALWAYS_EXACT = 64  # choices; up to here an exact answer takes less than importing cvxpy


class Unreached(Exception):
    """Floats did not lead to a certificate. The message says what they found instead."""


def checked_width(width: Number | None) -> Fraction | None:
    checked = None if width is None else rational(width, "the width")
    if checked is not None and checked < LEAST_WIDTH:
        raise InputError(f"the width must be at least 1e-1000, not {readable(checked)}")
    return checked


def within(
    mdp: MDP, width: Fraction | None, bounded: Callable[[Fraction], T], exact: Callable[[], T]
) -> T:
    """An exact answer meets any width, so it serves where it is quick and where floats fail."""
    remedy = "a width, such as --width 1e-9, gives certified bounds sooner and on larger models"
    if width is not None and mdp.choices > ALWAYS_EXACT:
        try:
            return bounded(width)
        except Unreached as reason:
            remedy = f"floats cannot give bounds of this width, as {reason}"
    outside = copy_context()
    try:
        with reporting_to(lambda progress: outside.run(report, f"{progress} ({remedy})")):
            return exact()
    except OutOfReach as error:
        raise OutOfReach(f"{error}; {remedy}") from None


def power_of_ten(least: Fraction | int) -> int:
    """The first of 1, 10, 100, ... that is at least this."""
    power = 1
    while power < least:
        power *= 10
    return power


def one_digit(value: Fraction, rounding: Callable[[Fraction], int]) -> Fraction:
    """A value below 1 to one significant digit, and any other to a whole number."""
    grid = power_of_ten(1 / value)
    return Fraction(rounding(value * grid), grid)


def outward(low: Fraction, high: Fraction, room: Fraction) -> tuple[Fraction, Fraction]:
    """Short decimals, each from one to two `room` beyond its end."""
    grid = power_of_ten(1 / room)
    return (
        Fraction(math.floor((low - room) * grid), grid),
        Fraction(math.ceil((high + room) * grid), grid),
    )
