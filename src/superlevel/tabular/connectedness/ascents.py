"""In any finite model, a path between two policies on which one given reward never dips.

From each end, policy iteration climbs by straight edges to a policy of optimal gain and bias. Two
such policies solve the same equations, and so does every policy between them.
"""

from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple

from superlevel.certificate import Certificate
from superlevel.exact.numbers import Number, Table, dot
from superlevel.tabular.chains import occupancy_witness
from superlevel.tabular.connectedness.paths import checked_position
from superlevel.tabular.model import MDP, PolicyLike
from superlevel.tabular.solvers.solving import evaluate
from superlevel.tabular.tables import mix, q_values


class _Edge(NamedTuple):
    """At both of its ends Pg >= g and r + Ph >= g + h, so no policy on it gains less than g."""

    gain: list[Fraction]
    bias: list[Fraction]


@dataclass(frozen=True, repr=False)
class Ascent:
    """Positions run from 0, the first policy, to 1, the second. The edges are equally long."""

    corners: tuple[Table, ...]
    certificate: Certificate

    def at(self, position: Number) -> Table:
        passed, share = divmod(checked_position(position) * (len(self.corners) - 1), 1)
        corner = self.corners[passed]
        return mix(corner, self.corners[passed + 1], share) if share else corner


def connect_by_ascent(mdp: MDP, first: PolicyLike, second: PolicyLike) -> Ascent:
    """A certified path on which the average reward never falls below both ends. It counts from
    `mdp.initial`, or else from a uniform start.
    """
    ends = mdp.policy(first), mdp.policy(second)
    (up, edges_up), (down, edges_down) = (_climb(mdp, end) for end in ends)
    corners, edges = (*up, *down[::-1]), edges_up + edges_down[-2::-1]
    problem = {
        "model": mdp.model_document(),
        "rewards": mdp.rewards_document(),
        "policies": [mdp.flatten(end) for end in ends],
        **mdp.start_document(),
    }
    witness = {
        "occupancies": [occupancy_witness(mdp, end) for end in ends],
        "corners": [mdp.flatten(corner) for corner in corners],
        "edges": [edge._asdict() for edge in edges],
    }
    return Ascent(corners, Certificate("path/ascent", problem, witness).checked())


def _climb(mdp: MDP, policy: Table) -> tuple[list[Table], list[_Edge]]:
    """The corners up to a bias-optimal policy, and for each the edge that leaves it."""
    corners, edges = [], []
    while True:
        improved, edge = _improve(mdp, policy)
        corners.append(policy)
        edges.append(edge)
        if improved == policy:
            return corners, edges
        policy = improved


def _improve(mdp: MDP, policy: Table) -> tuple[Table, _Edge]:
    """Veinott's step: compare actions by the first three terms of the Laurent series in turn."""
    own = evaluate(mdp, policy)
    gain, bias = list(own.value), list(own.bias or ())
    owed = mdp.with_rewards(mdp.nest(-bias[s] for s, _ in mdp.pairs))
    third = list(evaluate(owed, policy).bias or ())
    unpaid = mdp.with_rewards(mdp.nest([0] * mdp.choices))
    tables = q_values(unpaid, gain), q_values(mdp, bias), q_values(unpaid, third)

    rows, weight = list(policy), Fraction(0)
    for s, offered in enumerate(mdp.available):
        shares = [policy[s][a] for a in offered]
        means = [dot(shares, [table[s][a] for a in offered]) for table in tables]
        advantages = {
            a: [table[s][a] - mean for table, mean in zip(tables, means, strict=True)]
            for a in offered
        }
        best = max(offered, key=advantages.__getitem__)
        if advantages[best] > [0, 0, 0]:
            rows[s] = tuple(Fraction(a == best) for a in range(mdp.actions))
            drift, advantage, _ = advantages[best]
            # Where the gain rises the bias may fall, and a multiple of the gain makes up for it.
            weight = max(weight, -advantage / drift) if drift else weight
    return tuple(rows), _Edge(gain, [h + weight * g for h, g in zip(bias, gain, strict=True)])
