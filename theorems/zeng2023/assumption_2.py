r"""Assumption 2, for leaky ReLU.

The leaky ReLU $\sigma$, which multiplies negative numbers by a slope, meets Assumption 2 if the
slope is positive and not 1. That is, it is strictly monotone and onto, and is not
$\sum_i p_i \sigma(x - q_i)$ for any distinct shifts $q_i \neq 0$.
"""

from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import partial
from itertools import pairwise
from typing import NamedTuple

from superlevel.claims import Assumption, Claim, Evidence
from superlevel.neural import Matrix
from superlevel.strategies import ENTRIES, Choices, between, generator

from ._paper import PAPER, stated

SLOPES = tuple(slope for slope in between(0, 3) if slope not in (0, 1))


class Case(NamedTuple):
    slope: Fraction
    shifts: tuple[Fraction, ...]


def case(choices: Choices, slopes: Sequence[Fraction]) -> Case:
    shifts = choices.table("shifts", ENTRIES[1:], ("shift", choices.size("shift", 1, 6)))
    return Case(choices.pick("slope", slopes), tuple(sorted(set(shifts))))


def check(
    given: Case,
    evidence: Evidence,
    *,
    undo: Callable[[Fraction], Fraction] = lambda slope: 1 / slope,
) -> None:
    """The activation and its shifts are straight between their bends. So their values at the bends,
    and at one point beyond on each side, decide for all real x and all coefficients whether one
    function is a combination of the others.
    """
    slope, shifts = given
    bends = sorted({Fraction(0), *shifts})
    points = Matrix.of([x] for x in (bends[0] - 1, *bends, bends[-1] + 1))
    own = points.leaky_relu(slope)
    (low,), (high,) = min(pairwise(own.table), key=lambda pair: pair[1][0] - pair[0][0])
    sides = "its value at one point", "its value at a point further right"
    if evidence.conclude("the activation is strictly increasing", low, "<", high, sides=sides):
        undone = points.leaky_relu(undo(slope)).leaky_relu(slope)
        evidence.conclude("it has an inverse, so it is onto", undone.table, "==", points.table)
    shifted = Matrix.of([x - q for q in shifts] for (x,) in points.table).leaky_relu(slope)
    together = shifted.beside(own).rank
    evidence.conclude(
        "the activation is no combination of its own shifts",
        together,
        ">",
        shifted.rank,
        sides=("the rank of the shifts together with it", "the rank of the shifts alone"),
    )


CLAIM = Claim(
    title="Leaky ReLU meets Assumption 2",
    source=f"{PAPER}, Assumption 2 and the remark after it",
    statement=stated(__doc__),
    cases=generator(partial(case, slopes=SLOPES)),
    check=check,
    assumes=(
        Assumption(
            name="positive-slope",
            meaning="the slope is positive",
            holds=lambda given: given.slope > 0,
            without=generator(partial(case, slopes=between(-2, 0))),
            expects="refuted",
        ),
        Assumption(
            name="nonlinear",
            meaning="the slope is not 1",
            holds=lambda given: given.slope != 1,
            without=generator(partial(case, slopes=(Fraction(1),))),
            expects="refuted",
        ),
    ),
    mutants={
        "the inverse has the same slope": partial(check, undo=lambda slope: slope),
        "a shift may be 0": lambda given, evidence: check(
            given._replace(shifts=(Fraction(0), *given.shifts)), evidence
        ),
    },
    notes=(
        "The paper names leaky and parametric ReLU without a condition on the slope. A learned "
        "slope can be 0 or below, or 1, and then the assumption fails.",
    ),
)
