"""What minimax, attack and defend return."""

from dataclasses import dataclass, field
from fractions import Fraction

from superlevel.certificate import Certificate
from superlevel.exact.numbers import (
    Table,
    Vector,
)
from superlevel.exact.vectors import RationalVector
from superlevel.robust.kernel import Kernel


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


@dataclass(frozen=True)
class Defence(Saddle):
    """`tight` lists the (state, action) of each neighbour that may lose by exactly the margin.

    The guarantee holds if each given reward is within `precision` of the attack's.
    """

    tight: tuple[tuple[int, int], ...]
    precision: Fraction = Fraction(0)


@dataclass(frozen=True)
class Attack:
    """`reward` is the poisoned reward, and `cost` its squared distance from the true one.

    No successful attack costs less than `lower`, which is `cost` if the answer is exact.
    `multipliers[s][a]` belongs to the neighbour that takes a in s, for half the squared distance.
    """

    reward: Table
    cost: Fraction
    multipliers: Table
    discount: Fraction | None
    certificate: Certificate = field(compare=False)
    lower: Fraction

    @property
    def upper(self) -> Fraction:
        return self.cost


def saddle_of(
    kernel: Kernel,
    lower: Fraction,
    upper: Fraction,
    occupancy: Vector,
    reward: Vector,
    certificate: Certificate,
) -> Saddle:
    rows = kernel.mdp.by_state(occupancy[0])
    return Saddle(
        lower=lower,
        upper=upper,
        policy=kernel.mdp.nest(x for row in rows for x in RationalVector(row, sum(row))),
        reward=kernel.table("the worst reward", RationalVector(*reward), None),
        occupancy=kernel.table("the occupancy", RationalVector(*occupancy)),
        discount=kernel.discount,
        certificate=certificate,
    )
