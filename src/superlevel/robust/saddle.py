"""Saddle points, and the one linear program that finds them over any polyhedron of rewards:

    minimise the gain, over potentials u and rewards r in the set, subject to r + B u <= 0.

Its multipliers are the occupancy of the robust policy.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import pairwise
from operator import mul
from typing import Any, NamedTuple

from superlevel.certificate import Certificate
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
from superlevel.exact.numbers import Table, Vector, over_one_denominator
from superlevel.exact.vectors import RationalVector, fraction
from superlevel.robust.setting import Frame, Setting, as_document, bias_and_gain, refusal


@dataclass(frozen=True)
class Saddle:
    """`policy` earns at least `lower` under every reward of the set. Under `reward`, which is in
    the set, no policy earns more than `upper`.

    With a discount g, a return is (1 - g) times the expected discounted sum from the start.
    """

    lower: Fraction
    upper: Fraction
    policy: Table
    reward: Table
    occupancy: Table
    discount: Fraction | None
    certificate: Certificate = field(compare=False)

    @property
    def discounted_sum(self) -> tuple[Fraction, Fraction] | None:
        """`lower` and `upper` as expected discounted sums; None without a discount."""
        g = self.discount
        return None if g is None else (self.lower / (1 - g), self.upper / (1 - g))


class Halves(NamedTuple):
    """The two sides of a saddle point, as the checker reads them."""

    lower: Fraction
    occupancy: Vector
    multipliers: Any
    upper: Fraction
    reward: Vector
    potential: Vector
    mixture: Any = ()


def certified(
    setting: Setting, halves: Halves, kind: str, problem: dict[str, Any], **witness: Any
) -> Saddle:
    witness["lower"] = {
        "occupancy": as_document(halves.occupancy),
        "multipliers": halves.multipliers,
        "value": halves.lower,
    }
    witness["upper"] = {
        "reward": as_document(halves.reward),
        "mixture": halves.mixture,
        "bias": bias_and_gain(halves.potential)["bias"],
        "value": halves.upper,
    }
    certificate = setting.checked(kind, problem, witness)
    ends = halves.lower, halves.upper
    return saddle_of(setting, *ends, halves.occupancy, halves.reward, certificate)


def saddle_of(
    frame: Frame,
    lower: Fraction,
    upper: Fraction,
    occupancy: Vector,
    reward: Vector,
    certificate: Certificate,
) -> Saddle:
    mdp, masses = frame.mdp, occupancy[0]
    by_state = [masses[low:high] for low, high in pairwise(mdp.first_choice.tolist())]
    return Saddle(
        lower=lower,
        upper=upper,
        policy=mdp.nest(x for row in by_state for x in RationalVector(row, sum(row))),
        reward=frame.table("the worst reward", RationalVector(*reward), None),
        occupancy=frame.table("the occupancy", RationalVector(*occupancy)),
        discount=frame.discount,
        certificate=certificate,
    )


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
            x + sum(map(mul, term.values(), map(numbers.__getitem__, term)))
            for x, term in zip(numbers[len(z) :], self.terms, strict=True)
        ], scale * self.unit

    def split(self, point: Sequence[Fraction]) -> tuple[Vector, Vector]:
        """The reward and the potential at a point of the program."""
        potential, scale = over_one_denominator(point[len(self.bounds) :])
        return self.moved(point[: len(self.bounds)], self.base), (potential, scale * self.unit)


class Solved(NamedTuple):
    """`halves` lacks what depends on the kind of set, which follows from z and the multipliers."""

    halves: Halves
    z: Sequence[Fraction]
    multipliers: Sequence[Fraction]


def _constraints(setting: Setting, rewards: Polyhedron) -> list[Constraint]:
    """On z followed by u: the set's own, then r + B u <= 0."""
    size = len(rewards.bounds)
    bellman = [
        at_most(
            {j: a * total for j, a in term.items()} | {size + i: a for i, a in row.items()},
            -total * base,
        )
        for base, term, row, total in zip(
            rewards.base, rewards.terms, setting.rows, setting.totals, strict=True
        )
    ]
    return [*rewards.constraints, *bellman]


def break_tie(setting: Setting, rewards: Polyhedron, halves: Halves) -> Solved:
    """Of the rewards that hold every policy to `halves.upper`, one with the largest last z."""
    size, states = len(rewards.bounds), setting.mdp.states
    gain = halves.upper * rewards.unit
    bounds = [*rewards.bounds, (gain, gain), *[FREE] * (states - 1)]
    objective = [int(j == size - 1) for j in range(size + states)]
    constraints, units = _constraints(setting, rewards), rewards.units(states)
    point = optimum(maximize(objective, constraints, bounds, units=units)).point
    reward, potential = rewards.split(point)
    return Solved(halves._replace(reward=reward, potential=potential), point[:size], ())


def solve_over(setting: Setting, rewards: Polyhedron) -> Solved | Infeasible:
    """If the set is empty, the multipliers of its own constraints that show it."""
    mdp, size, own = setting.mdp, len(rewards.bounds), len(rewards.constraints)
    outcome = minimize(
        [int(j == size) for j in range(size + mdp.states)],
        _constraints(setting, rewards),
        [*rewards.bounds, *[FREE] * mdp.states],
        units=rewards.units(mdp.states),
    )
    if isinstance(outcome, Infeasible):
        return Infeasible(outcome.multipliers[:own])
    if isinstance(outcome, Unbounded):
        steps, _ = rewards.moved(outcome.ray[:size], [0] * mdp.choices)
        longest = max(map(abs, steps))
        ray = [fraction(step, longest) for step in steps]
        raise refusal(
            "the worst case is minus infinity: the possible rewards hold a ray along which every"
            f" policy's return falls without end. Its direction is {setting.nonzero(ray)}",
            mdp.nest(ray, None),
        )
    prices, scale = over_one_denominator(outcome.multipliers[own:])
    masses = [-y * total for y, total in zip(prices, setting.totals, strict=True)]
    value = outcome.value / rewards.unit
    halves = Halves(value, (masses, scale), (), value, *rewards.split(outcome.point))
    return Solved(halves, outcome.point[:size], outcome.multipliers[:own])
