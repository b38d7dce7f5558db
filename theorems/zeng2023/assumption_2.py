from fractions import Fraction
from itertools import pairwise

from superlevel import Assumption, Evidence, claim, inputs
from superlevel.neural import Matrix
from superlevel.strategies import ENTRIES, Choices, between

from ._paper import PAPER

SLOPES = tuple(slope for slope in between(0, 3) if slope not in (0, 1))


def distinct_shifts(choices: Choices) -> tuple[Fraction, ...]:
    shifts = choices.table("shifts", ENTRIES[1:], ("shift", choices.size("shift", 1, 6)))
    return tuple(sorted(set(shifts)))


@claim(
    inputs(slope=lambda choices: choices.pick("slope", SLOPES), shifts=distinct_shifts),
    title="Leaky ReLU meets Assumption 2",
    source=f"{PAPER}, Assumption 2 and the remark after it",
    assumes=[
        Assumption(
            name="positive-slope",
            meaning="the slope is positive",
            holds=lambda slope: slope > 0,
            instead={"slope": lambda choices: choices.pick("slope", between(-2, 0))},
            expects="refuted",
        ),
        Assumption(
            name="nonlinear",
            meaning="the slope is not 1",
            holds=lambda slope: slope != 1,
            instead={"slope": lambda: Fraction(1)},
            expects="refuted",
        ),
    ],
)
def assumption_2(evidence: Evidence, slope: Fraction, shifts: tuple[Fraction, ...]) -> None:
    r"""The leaky ReLU $\sigma$, which multiplies negative numbers by a slope, meets Assumption 2 if
    the slope is positive and not 1. That is, it is strictly monotone and onto, and is not
    $\sum_i p_i \sigma(x - q_i)$ for any distinct shifts $q_i \neq 0$.

    Notes:
    The paper names leaky and parametric ReLU without a condition on the slope. A learned slope can
    be 0 or below, or 1, and then the assumption fails.
    """
    # The activation and its shifts are straight between their bends. So their values at the bends,
    # and at one point beyond on each side, decide for all real x and all coefficients.
    bends = sorted({Fraction(0), *shifts})
    points = Matrix.of([x] for x in (bends[0] - 1, *bends, bends[-1] + 1))
    own = points.leaky_relu(slope)
    (low,), (high,) = min(pairwise(own.table), key=lambda pair: pair[1][0] - pair[0][0])
    sides = "its value at one point", "its value at a point further right"
    if evidence.conclude("the activation is strictly increasing", low, "<", high, sides=sides):
        undone = inverse(points, slope).leaky_relu(slope)
        evidence.conclude("it has an inverse, so it is onto", undone.table, "==", points.table)
    shifted = Matrix.of([x - q for q in shifts] for (x,) in points.table).leaky_relu(slope)
    description = "the activation is no combination of its own shifts"
    sides = "the rank of the shifts together with it", "the rank of the shifts alone"
    evidence.conclude(description, shifted.beside(own).rank, ">", shifted.rank, sides=sides)


def inverse(values: Matrix, slope: Fraction) -> Matrix:
    return values.leaky_relu(1 / slope)


assumption_2.mutant("the inverse has the same slope", inverse=Matrix.leaky_relu)
assumption_2.mutant("a shift may be 0", shifts=lambda shifts: (Fraction(0), *shifts))
