"""Apart from Theorem 1's certificate: sympy confirms that its path has the mixed occupancy."""

from collections.abc import Sequence
from fractions import Fraction
from functools import partial
from typing import Any

from superlevel import MDP, Evidence
from superlevel.exact.numbers import Table

Rows = Sequence[Sequence[Any]]
SHAPES = ((2, 2), (2, 3), (3, 2))


def solves_to_mixture(mdp: MDP, first: Table, second: Table) -> bool:
    """Whether the stationary distribution of pi_x is (1 - x) mu1 + x mu2, in the field Q(x)."""
    from sympy import QQ, Symbol
    from sympy.polys.matrices import DomainMatrix

    ring = QQ[Symbol("x")]
    (x,) = ring.gens

    def exact(values: Sequence[Fraction]) -> list[Any]:
        return [QQ(value.numerator, value.denominator) for value in values]

    def stationary_weights(table: Rows) -> list[Any]:
        """Of the policy in proportion to the table. Scaling a row of I - P clears its divisor."""
        scaled = [[ring.zero] * mdp.states for _ in table]
        for s, a in mdp.pairs:
            for t, p in enumerate(exact(mdp.transitions[s][a])):
                scaled[t][s] += table[s][a] * ((s == t) - p)
        (solution,) = DomainMatrix(scaled, (mdp.states,) * 2, ring).nullspace().to_list()
        return [v * sum(row) for v, row in zip(solution, table, strict=True)]

    table = [[ring.zero] * mdp.actions for _ in range(mdp.states)]
    for share, end in ((1 - x, first), (x, second)):
        weights = stationary_weights([exact(row) for row in end])
        for s, a in mdp.pairs:
            table[s][a] += share * (weights[s] / sum(weights)) * exact(end[s])[a]
    weights = stationary_weights(table)
    return all(w == sum(weights) * sum(row) for w, row in zip(weights, table, strict=True))


def mixture_identities(evidence: Evidence) -> None:
    """With d = D / Z for each end, the mixed occupancy is M / (Z1 Z2), and pi_x is M by rows."""
    from superlevel.tabular.symbolic import SymbolicModel

    for shape in SHAPES:
        model = SymbolicModel(*shape, policies=2, scalars=1)
        identity = partial(evidence.identity, shape=model.shape)
        (x,), (one, other) = model.scalars, map(model.occupancy, model.policies)
        totals = [sum(map(sum, table)) for table in (one, other)]
        mixed = combination((1 - x) * totals[1], one, x * totals[0], other)
        identity("the mixture is stationary under its own policy", model.imbalance(mixed))
        identity("the mixture sums to 1", [sum(map(sum, mixed)) - totals[0] * totals[1]])
        for end, policy in enumerate(model.policies):
            rows = [[entry.subs(x, end) for entry in row] for row in mixed]
            residuals = [
                entry - sum(row) * p
                for row, shares in zip(rows, policy, strict=True)
                for entry, p in zip(row, shares, strict=True)
            ]
            identity(f"at x = {end} the path is at policy {end + 1}", residuals)


def combination(a: Any, one: Rows, b: Any, other: Rows) -> list[list[Any]]:
    """a one + b other, for tables of polynomials."""
    pairs = zip(one, other, strict=True)
    return [[a * p + b * q for p, q in zip(*rows, strict=True)] for rows in pairs]
