"""The Markov chain that a policy induces, and the policy as certificates state it."""

import math
from fractions import Fraction
from typing import Any, NamedTuple

from superlevel.tabular.model import MDP, PolicyLike


class MarkovChain(NamedTuple):
    """State s moves to t with probability rows[s][t] / totals[s], and earns rewards[s] / totals[s].

    A row that falls short of its total stops the chain with the probability that is missing.
    """

    rows: list[dict[int, int]]
    totals: list[int]
    rewards: list[int]


def induced_chain(mdp: MDP, policy: PolicyLike | None) -> tuple[MarkovChain, list[int]]:
    """The chain, earning reward numerators, and each choice's share of its state's total."""
    # `policy_rows` is slower than reading a table of Fractions as it is, but says what is wrong.
    mixed = (_is_table(mdp, policy) and _mix(mdp, policy)) or _mix(mdp, mdp.policy_rows(policy))
    assert mixed is not None
    return mixed


def _is_table(mdp: MDP, policy: Any) -> bool:
    return (
        type(policy) is tuple
        and len(policy) == mdp.states
        and mdp.states * mdp.actions <= 4 * mdp.choices  # or most of it would be read for nothing
        and all(type(row) is tuple and len(row) == mdp.actions for row in policy)
        and {type(p) for row in policy for p in row} == {Fraction}
    )


def _mix(mdp: MDP, table: Any) -> tuple[MarkovChain, list[int]] | None:
    """None if some row is not a distribution over the available actions."""
    chain, shares = MarkovChain([], [], []), []
    choices = iter(zip(mdp.rows, mdp.listed("reward_numerators"), strict=True))
    for offered, probabilities in zip(mdp.available, table, strict=True):
        if len(offered) < len(probabilities) and any(
            p and a not in offered for a, p in enumerate(probabilities)
        ):
            return None
        terms, bottoms, weights = [], 1, 1
        for a, (row, reward) in zip(offered, choices, strict=False):
            top, bottom = probabilities[a].as_integer_ratio()
            weight = sum(row.values())
            if top:
                bottoms, weights = math.lcm(bottoms, bottom), math.lcm(weights, weight)
            terms.append((top, bottom, weight, row, reward))
        total = bottoms * weights  # as the checker scales a mixed row
        mixed: dict[int, int] = {}
        earned = covered = 0
        for top, bottom, weight, row, reward in terms:
            share = top * total // bottom
            shares.append(share)
            if share > 0:
                covered += share
                earned += share * reward
                scale = share // weight
                for t, w in row.items():
                    mixed[t] = mixed.get(t, 0) + scale * w
            elif share < 0:
                return None
        if covered != total:
            return None
        chain.rows.append(mixed)
        chain.totals.append(total)
        chain.rewards.append(earned)
    return chain, shares


def policy_document(mdp: MDP, shares: list[int]) -> list[int]:
    """One weight per choice, coprime within a state, as certificates state a given policy."""
    weights: list[int] = []
    for own in mdp.by_state(shares):
        common = math.gcd(*own)
        weights += [share // common for share in own]
    return weights
