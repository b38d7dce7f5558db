"""Where Theorem 1 ends: walls that every path between two policies must cross, at a loss.

These functions are for counterexamples, so they take small models only.
"""

import copy
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import combinations

from superlevel.certificate import Certificate
from superlevel.errors import InputError
from superlevel.exact.numbers import Table, dot
from superlevel.tabular.chains import gain, occupancy, occupancy_witness
from superlevel.tabular.connectedness.families import (
    acts_alike,
    aliased_actions,
    corners,
    cover,
    setting,
)
from superlevel.tabular.model import MDP, PolicyLike
from superlevel.tabular.structure import require_irreducible

_PLACES = (Fraction(1, 2), Fraction(1, 4), Fraction(3, 4))


@dataclass(frozen=True)
class Wall:
    """The policies that play `action` with `probability` in the aliased states.

    None of them returns more than `bound`, and both ends return at least `level`. If `bound` is
    below `level`, the certificate shows that the superlevel set at `level` is disconnected.
    """

    action: int
    probability: Fraction
    bound: Fraction
    level: Fraction
    certificate: Certificate | None


def aliasing_wall(
    mdp: MDP, aliased: Sequence[int], first: PolicyLike, second: PolicyLike
) -> Wall | None:
    """The lowest of a few walls between two policies that cannot tell the aliased states apart.

    None if the two agree in those states, so that no such wall lies between them.
    """
    require_irreducible(mdp, "a wall")
    mdp = copy.copy(mdp)
    mdp.initial = None  # no return depends on it, and this kind of certificate has none
    problem = setting(mdp, "a wall")
    actions, ends = aliased_actions(mdp, aliased), (mdp.policy(first), mdp.policy(second))
    if not all(acts_alike(end, aliased) for end in ends):
        raise InputError("both policies must act alike in the aliased states")
    here, there = (end[aliased[0]] for end in ends)
    walls = [
        (action, here[action] + place * (there[action] - here[action]))
        for action in (actions[:1] if len(actions) == 2 else actions)
        for place in _PLACES
        if here[action] != there[action]
    ]
    heights = {
        (a, p): max(gain(mdp, policy) for policy in corners(mdp, [(s, a) for s in aliased], p))
        for a, p in walls
    }
    if not heights:
        return None
    (action, p), bound = min(heights.items(), key=lambda wall: wall[1])
    level = min(gain(mdp, end) for end in ends)
    if bound >= level:
        return Wall(action, p, bound, level, None)
    problem["rewards"], problem["aliased"] = mdp.rewards_document(), list(aliased)
    problem["policies"] = [mdp.flatten(end) for end in ends]
    witness = {
        "occupancies": [occupancy_witness(mdp, end) for end in ends],
        "action": actions.index(action),
        "probability": p,
        "bound": bound,
        "cover": cover(mdp, [(s, action) for s in aliased], (p, p), [mdp.rewards], bound),
    }
    return Wall(action, p, bound, level, Certificate("wall/aliased", problem, witness).checked())


def equiconnection_wall(mdp: MDP, first: PolicyLike, second: PolicyLike) -> Certificate | None:
    """A certificate that no one path between two policies serves all rewards, if one is found.

    It tries each wall on which two actions of different states are equally likely. Returns count
    from the model's initial distribution, or a uniform one.
    """
    mdp = mdp.with_initial(mdp.start)
    problem = setting(mdp, "a wall")
    ends = mdp.policy(first), mdp.policy(second)
    rewards = list(_rewards_that_spare(mdp, *(occupancy(mdp, end) for end in ends)))
    for tied in combinations(mdp.pairs, 2):
        (s, a), (t, b) = tied
        before, after = (end[s][a] - end[t][b] for end in ends)
        free = s != t and len(mdp.available[s]) > 1 and len(mdp.available[t]) > 1
        if not (free and before * after < 0):
            continue
        if found := cover(mdp, tied, (0, 1), rewards, 0, strict=True, halvings=2):
            terms = [term for piece in found["pieces"] for term in piece]
            used = [j for j in range(len(rewards)) if any(term["weights"][j] for term in terms)]
            for term in terms:
                term["weights"] = [term["weights"][j] for j in used]
            problem["policies"] = [mdp.flatten(end) for end in ends]
            witness = {
                "occupancies": [occupancy_witness(mdp, end) for end in ends],
                "tied": [mdp.pairs.index(pair) for pair in tied],
                "rewards": [mdp.flatten(rewards[j]) for j in used],
                "cover": found,
            }
            return Certificate("wall/equiconnection", problem, witness).checked()
    return None


def _rewards_that_spare(mdp: MDP, *occupancies: Table) -> Iterator[Table]:
    """Rewards whose nonnegative combinations are all those under which neither return is negative.

    Elimination gives, for each independent occupancy, a reward that only it collects. It leaves
    rewards that neither collects, and those count with both signs.
    """
    ends = [mdp.flatten(table) for table in occupancies]
    neutral = [[Fraction(c == k) for c in range(mdp.choices)] for k in range(mdp.choices)]
    collected: list[list[Fraction]] = []
    for end in ends:
        if pivot := next((reward for reward in neutral if dot(reward, end)), None):
            neutral.remove(pivot)
            unit = [r / dot(pivot, end) for r in pivot]
            for reward in neutral + collected:
                share = dot(reward, end)
                reward[:] = [r - share * u for r, u in zip(reward, unit, strict=True)]
            collected.append(unit)
    opposite = [[-r for r in reward] for reward in neutral]
    return map(mdp.nest, collected + neutral + opposite)
