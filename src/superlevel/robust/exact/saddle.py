"""Saddle points, and the one linear program that finds them over any polyhedron of rewards:

    minimise the gain, over potentials u and rewards r in the set, subject to r + B u <= 0.

Its multipliers are the occupancy of the robust policy.
"""

from collections.abc import Sequence
from fractions import Fraction
from typing import Any, NamedTuple

from superlevel.exact.linear_program import (
    FREE,
    Bounds,
    Constraint,
    Infeasible,
    Unbounded,
    at_most,
    maximize,
    minimize,
    optimum,
)
from superlevel.exact.numbers import Vector, over_one_denominator, sparse_dot
from superlevel.exact.vectors import fraction
from superlevel.robust.answers import Saddle, saddle_of
from superlevel.robust.exact.kernel import ExactKernel
from superlevel.robust.kernel import Refusal, as_document, bias_and_gain


class PrimalDual(NamedTuple):
    """The two sides of a saddle point, as the checker reads them."""

    lower: Fraction
    occupancy: Vector
    multipliers: Any
    upper: Fraction
    reward: Vector
    potential: Vector
    mixture: Any = ()


def certified(
    kernel: ExactKernel, pair: PrimalDual, kind: str, problem: dict[str, Any], **witness: Any
) -> Saddle:
    witness["lower"] = {
        "occupancy": as_document(pair.occupancy),
        "multipliers": pair.multipliers,
        "value": pair.lower,
    }
    witness["upper"] = {
        "reward": as_document(pair.reward),
        "mixture": pair.mixture,
        "bias": bias_and_gain(pair.potential)["bias"],
        "value": pair.upper,
    }
    certificate = kernel.checked(kind, problem, witness)
    ends = pair.lower, pair.upper
    return saddle_of(kernel, *ends, pair.occupancy, pair.reward, certificate)


class Polyhedron(NamedTuple):
    """The rewards (base[c] + <terms[c], z>) / unit, for z within the bounds and the constraints."""

    base: Sequence[Fraction | int]
    terms: Sequence[dict[int, int]]
    bounds: Sequence[Bounds] = ()
    constraints: Sequence[Constraint] = ()
    unit: int = 1
    z_units: Sequence[int] = ()  # where a z is far below 1, about how many of it make 1

    def units(self, states: int) -> list[int]:
        return [*self.z_units, *[1] * (len(self.bounds) - len(self.z_units) + states)]

    def moved(self, z: Sequence[Fraction], base: Sequence[Fraction | int]) -> Vector:
        numbers, scale = over_one_denominator([*z, *base])
        return [
            x + sparse_dot(term, numbers)
            for x, term in zip(numbers[len(z) :], self.terms, strict=True)
        ], scale * self.unit

    def split(self, point: Sequence[Fraction]) -> tuple[Vector, Vector]:
        """The reward and the potential at a point of the program."""
        potential, scale = over_one_denominator(point[len(self.bounds) :])
        return self.moved(point[: len(self.bounds)], self.base), (potential, scale * self.unit)


class Solved(NamedTuple):
    """`pair` lacks what depends on the kind of set, which follows from z and the multipliers."""

    pair: PrimalDual
    z: Sequence[Fraction]
    multipliers: Sequence[Fraction]


def _constraints(kernel: ExactKernel, rewards: Polyhedron) -> list[Constraint]:
    """On z followed by u: the set's own, then r + B u <= 0."""
    size = len(rewards.bounds)
    bellman = [
        at_most(
            {j: a * total for j, a in term.items()} | {size + i: a for i, a in row.items()},
            -total * base,
        )
        for base, term, row, total in zip(
            rewards.base, rewards.terms, kernel.rows, kernel.totals, strict=True
        )
    ]
    return [*rewards.constraints, *bellman]


def break_tie(kernel: ExactKernel, rewards: Polyhedron, pair: PrimalDual) -> Solved:
    """Of the rewards that hold every policy to `pair.upper`, one with the largest last z."""
    size, states = len(rewards.bounds), kernel.mdp.states
    gain = pair.upper * rewards.unit
    bounds = [*rewards.bounds, (gain, gain), *[FREE] * (states - 1)]
    objective = [int(j == size - 1) for j in range(size + states)]
    constraints, units = _constraints(kernel, rewards), rewards.units(states)
    point = optimum(maximize(objective, constraints, bounds, units=units)).point
    reward, potential = rewards.split(point)
    return Solved(pair._replace(reward=reward, potential=potential), point[:size], ())


def solve_over(kernel: ExactKernel, rewards: Polyhedron) -> Solved | Infeasible:
    """If the set is empty, the multipliers of its own constraints that show it."""
    mdp, size, own = kernel.mdp, len(rewards.bounds), len(rewards.constraints)
    outcome = minimize(
        [int(j == size) for j in range(size + mdp.states)],
        _constraints(kernel, rewards),
        [*rewards.bounds, *[FREE] * mdp.states],
        units=rewards.units(mdp.states),
    )
    if isinstance(outcome, Infeasible):
        return Infeasible(outcome.multipliers[:own])
    if isinstance(outcome, Unbounded):
        steps, _ = rewards.moved(outcome.ray[:size], [0] * mdp.choices)
        longest = max(map(abs, steps))
        ray = [fraction(step, longest) for step in steps]
        raise Refusal(
            "the worst case is minus infinity: the possible rewards hold a ray along which every"
            f" policy's return falls without end. Its direction is {kernel.nonzero(ray)}",
            mdp.nest(ray, None),
        )
    prices, scale = over_one_denominator(outcome.multipliers[own:])
    masses = [-y * total for y, total in zip(prices, kernel.totals, strict=True)]
    value = outcome.value / rewards.unit
    pair = PrimalDual(value, (masses, scale), (), value, *rewards.split(outcome.point))
    return Solved(pair, outcome.point[:size], outcome.multipliers[:own])
