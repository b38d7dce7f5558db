"""What the claims about reward poisoning share: attacks to draw, and equation (11) by brute force.

Rewards and occupancies are flat here, with one entry for each available (state, action).
"""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from operator import sub

from superlevel import MDP, attack, inputs, occupancy
from superlevel.exact.linear_program import Constraint, Outcome, minimize
from superlevel.exact.numbers import Table, dot
from superlevel.strategies import Choices, mdps

from ._models import ERGODIC

Policy = tuple[int, ...]
Vector = Sequence[Fraction]
Normals = dict[tuple[int, int], Vector]  # by the (state, action) at which a neighbour differs

MARGINS = tuple(map(Fraction, ("1/10", "0", "1/2", "1/100", "1", "1/1000000")))
MODELS = [
    mdps(kind=kind, min_states=n, max_states=4, min_actions=2, allow_unavailable=kind == "sparse")
    for n in (1, 3)
    for kind in ERGODIC
]


def any_target(choices: Choices, mdp: MDP) -> Policy:
    positions = choices.table("target", range(mdp.actions), ("state", mdp.states))
    return tuple(row[k % len(row)] for row, k in zip(mdp.available, positions, strict=True))


def positive_margin(choices: Choices) -> Fraction:
    return choices.pick("margin", [margin for margin in MARGINS if margin])


# The model holds the true reward, which lies in [0, 1].
POISONING = inputs(
    mdp=lambda choices: choices.pick("class", MODELS),
    target=any_target,
    margin=lambda choices: choices.pick("margin", MARGINS),
)


def poisoned(mdp: MDP, target: Policy, margin: Fraction) -> MDP:
    return mdp.with_rewards(attack(mdp, target, margin).reward)


def visits(mdp: MDP, policy: Policy | Table) -> Vector:
    return mdp.flatten(occupancy(mdp, policy))


def normals(mdp: MDP, target: Policy, rivals: Iterable[Policy]) -> list[Vector]:
    """The target's lead over a rival is the inner product of the reward with the rival's normal."""
    own = visits(mdp, target)
    return [list(map(sub, own, visits(mdp, rival))) for rival in rivals]


def neighbour_normals(mdp: MDP, target: Policy) -> Normals:
    neighbours = {
        (s, a): (*target[:s], a, *target[s + 1 :]) for s, a in mdp.pairs if a != target[s]
    }
    return dict(zip(neighbours, normals(mdp, target, neighbours.values()), strict=True))


def tight(every: Normals, reward: Vector, margin: Fraction) -> Normals:
    """Of the neighbours that lose by exactly the margin."""
    return {pair: normal for pair, normal in every.items() if dot(normal, reward) == margin}


def less(apex: Vector, edges: Normals, weights: Vector) -> Vector:
    """The apex less a weighted sum of the edges."""
    return [x - dot(weights, entries) for x, *entries in zip(apex, *edges.values(), strict=True)]


def least_over_cone(
    objective: Vector, apex: Vector, edges: Normals, upper: Fraction | None
) -> Outcome:
    """Minimise over the weights >= 0 that keep `less` within [0, upper], if there is an `upper`."""
    box = [
        Constraint(entries, x - upper, x)
        for x, *entries in zip(apex, *edges.values(), strict=True)
        if upper is not None
    ]
    return minimize(objective, box)
