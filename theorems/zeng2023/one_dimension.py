from collections.abc import Sequence
from fractions import Fraction
from itertools import groupby, pairwise
from typing import Any

from superlevel import Assumption, Evidence, claim
from superlevel.exact.polynomials import (
    Coefficients,
    antiderivative,
    derivative,
    minus,
    product,
    signs,
    value_at,
)
from superlevel.strategies import Choices, generator

from ._paper import PAPER

SHARES = [Fraction(n, 12) for n in (6, 4, 8, 3, 9, 2, 10, 1, 11, 5, 7, 0, 12)]
GRADIENT_DOMINATION = Assumption(
    name="gradient-domination",
    meaning="every stationary point is a global maximiser",
    holds=lambda polynomial, reach: is_dominated(polynomial, reach),
    without=generator(lambda choices: curve(choices, turns=choices.size("turn", 1, 3))),
    expects="refuted",
)


@claim(
    generator(lambda choices: curve(choices, turns=0)),
    title="Gradient domination in one dimension",
    source=f"{PAPER}, section 1.2",
    assumes=[GRADIENT_DOMINATION],
)
def one_dimension(
    evidence: Evidence, polynomial: Coefficients, reach: int, level: Fraction
) -> None:
    r"""If a differentiable function of one variable has no suboptimal stationary point on an
    interval, then each superlevel set $\{x : f(x) \ge \lambda\}$ is connected.

    Notes:
    The cases are polynomials, of degree up to 10.
    """
    # The interval is [-reach, reach], and root isolation gives the signs on it.
    taken = signs(minus(polynomial, level), -reach, reach)
    sides = "the number of its pieces", "the most that a connected set has"
    evidence.conclude("the superlevel set is connected", pieces(taken), "<=", 1, sides=sides)
    slopes = [slope for slope in signs(derivative(polynomial), -reach, reach) if slope]
    unimodal = slopes == sorted(slopes, reverse=True)
    evidence.step("the function never rises after a fall, which covers every level", unimodal)
    evidence.nontrivial(-1 in taken and 1 in taken)
    evidence.hard("the function is not monotone", len(set(slopes)) > 1)
    evidence.classify("monotone" if len(set(slopes)) == 1 else "not monotone")


def pieces(taken: Sequence[int]) -> int:
    """How many runs of these signs are not negative."""
    return sum(inside for inside, _ in groupby(sign >= 0 for sign in taken))


def is_dominated(polynomial: Coefficients, reach: int) -> bool:
    """The derivative is 0 at most once, and only on its way from positive to negative.

    Nothing else will do: between two global maximisers lies a lower stationary point.
    """
    slopes = signs(derivative(polynomial), -reach, reach)
    return all(left > right for left, right in pairwise(slopes))


def curve(choices: Choices, turns: int) -> dict[str, Any]:
    """Built from the factors of its derivative, which is 0 only at the peak and the turns."""
    reach = choices.pick("reach", (1, 2, 3))
    inside = [reach * (2 * share - 1) for share in SHARES]
    peak = choices.pick("peak", [*inside, Fraction(-2 * reach), Fraction(2 * reach)])
    factors: list[Coefficients] = [(peak, -1)] * choices.pick("flatness", (1, 1, 1, 3))
    factors += [(-turn, 1) for turn in choices.table("turn", inside, ("turn", turns))]
    bumps = ("bump", choices.size("bump", 0, 3))
    centres = choices.table("centre", inside, bumps)
    depths = choices.table("depth", (1, Fraction(1, 4), Fraction(1, 10**6), 3), bumps)
    factors += [(c * c + depth, -2 * c, 1) for c, depth in zip(centres, depths, strict=True)]
    polynomial = antiderivative(product(*factors))
    one, other = (value_at(polynomial, choices.pick("at", inside[::-1])) for _ in range(2))
    return {"polynomial": polynomial, "reach": reach, "level": (one + other) / 2}


one_dimension.mutant(
    "sublevel sets are connected", pieces=lambda taken: pieces([-sign for sign in taken])
)
# The step then reads the signs of the second derivative, and any concave function would pass it.
one_dimension.mutant(
    "the function is concave", derivative=lambda polynomial: derivative(derivative(polynomial))
)
one_dimension.mutant(
    "a superlevel set contains an end of the interval",
    pieces=lambda taken: min(pieces([1, *taken]), pieces([*taken, 1])),
)
