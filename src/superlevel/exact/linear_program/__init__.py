"""Linear programs, solved exactly: HiGHS proposes a basis, and exact pivoting finishes.

    best = maximize([3, 2], [at_most([1, 1], 4), at_most({0: 1}, 3)])    # over x >= 0

The answer is an `Optimum`, `Infeasible` or `Unbounded`, and each carries its own proof.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from typing import Any, NamedTuple

from superlevel.exact.linear_program.pivoting import IntegerProgram, Termination, pivot
from superlevel.exact.linear_program.proposal import propose
from superlevel.exact.numbers import dot, over_one_denominator
from superlevel.exact.vectors import fraction

Rational = Fraction | int
Coefficients = Sequence[Rational] | Mapping[int, Rational]  # all of them, or {variable: nonzero}
Bounds = tuple[Rational | None, Rational | None]

FREE: Bounds = (None, None)
NONNEGATIVE: Bounds = (0, None)


class Constraint(NamedTuple):
    """lower <= <coefficients, x> <= upper, where None is no limit."""

    coefficients: Coefficients
    lower: Rational | None
    upper: Rational | None


def at_most(coefficients: Coefficients, limit: Rational) -> Constraint:
    return Constraint(coefficients, None, limit)


def at_least(coefficients: Coefficients, limit: Rational) -> Constraint:
    return Constraint(coefficients, limit, None)


def equal(coefficients: Coefficients, limit: Rational) -> Constraint:
    return Constraint(coefficients, limit, limit)


@dataclass(frozen=True)
class Optimum:
    """`multipliers` solve the dual: each is the value's slope in its constraint's binding limit."""

    value: Fraction
    point: tuple[Fraction, ...]
    multipliers: tuple[Fraction, ...]


@dataclass(frozen=True)
class Infeasible:
    """The constraints, added up with these multipliers, fail everywhere within the bounds.

    A positive multiplier takes its constraint's upper limit, and a negative one the lower.
    """

    multipliers: tuple[Fraction, ...]


@dataclass(frozen=True)
class Unbounded:
    """point + t ray is feasible for every t >= 0, and the objective improves along it."""

    point: tuple[Fraction, ...]
    ray: tuple[Fraction, ...]


Outcome = Optimum | Infeasible | Unbounded


def maximize(
    objective: Sequence[Rational],
    constraints: Sequence[Constraint],
    bounds: Sequence[Bounds] | None = None,
    *,
    units: Sequence[int] | None = None,
    sense: int = 1,
) -> Outcome:
    """`bounds` has one (lower, upper) for each variable; by default they are all >= 0.

    `units` only guides the floats: variable j is of the order of 1 / units[j].
    """
    variables = len(objective)
    limits = [NONNEGATIVE] * variables if bounds is None else list(bounds)
    if len(limits) != variables:
        raise ValueError(f"there are {variables} variables but {len(limits)} bounds")
    rows, row_scales = [], []
    for coefficients, lower, upper in constraints:
        row, scale = _integer_row(coefficients, variables)
        rows.append(row)
        row_scales.append(scale)
        limits.append((lower and lower * scale, upper and upper * scale))
    if any(low is not None and high is not None and low > high for low, high in limits):
        raise ValueError("a lower limit is above its upper limit")
    _, unit = over_one_denominator(x for pair in limits for x in pair if x is not None)
    cost, cost_scale = over_one_denominator(objective)
    program = IntegerProgram(
        cost=[sense * c for c in cost],
        rows=rows,
        lower=[None if low is None else int(low * unit) for low, _ in limits],
        upper=[None if high is None else int(high * unit) for _, high in limits],
        units=units or [1] * variables,
    )
    why, (values, scale), (proof, proof_scale) = pivot(program, propose(program))
    if why is Termination.INFEASIBLE:
        weights = zip(proof, row_scales, strict=True)
        return Infeasible(tuple(Fraction(y * s, proof_scale) for y, s in weights))
    point = tuple(fraction(x, scale * unit) for x in values[:variables])
    if why is Termination.UNBOUNDED:
        return Unbounded(point, tuple(Fraction(x, proof_scale) for x in proof[:variables]))
    multipliers = tuple(
        fraction(sense * y * s, proof_scale * cost_scale)
        for y, s in zip(proof, row_scales, strict=True)
    )
    return Optimum(dot(objective, values[:variables]) / (scale * unit), point, multipliers)


minimize = partial(maximize, sense=-1)


def optimum(outcome: Outcome) -> Optimum:
    """The outcome of a program that is known to be feasible and bounded."""
    if not isinstance(outcome, Optimum):
        raise ArithmeticError(f"the linear program is {type(outcome).__name__.lower()}")
    return outcome


class MatrixGame(NamedTuple):
    """The mixture of `rows` secures at least `value`, and that of `columns` concedes no more."""

    value: Fraction
    rows: tuple[Fraction, ...]
    columns: tuple[Fraction, ...]


def matrix_game(payoff: Sequence[Sequence[Rational]]) -> MatrixGame:
    """The multipliers of the row player's program are the column player's mixture."""
    count = len(payoff)
    constraints = [at_least([*column, -1], 0) for column in zip(*payoff, strict=True)]
    constraints.append(equal([1] * count + [0], 1))
    best = optimum(maximize([0] * count + [1], constraints, [NONNEGATIVE] * count + [FREE]))
    return MatrixGame(best.value, best.point[:-1], tuple(-y for y in best.multipliers[:-1]))


def _integer_row(coefficients: Coefficients, variables: int) -> tuple[dict[int, int], int]:
    if isinstance(coefficients, Mapping):
        fits = not coefficients or 0 <= min(coefficients) <= max(coefficients) < variables
        columns, values = list(coefficients), list(coefficients.values())
    else:
        fits = len(coefficients) == variables
        columns, values = list(range(variables)), list(coefficients)
    if not fits:
        raise ValueError(f"a constraint does not fit the {variables} variables")
    numerators: list[Any] = values
    scale = 1
    if not set(map(type, values)) <= {int}:
        numerators, scale = over_one_denominator(values)
    return {j: a for j, a in zip(columns, numerators, strict=True) if a}, scale
