"""Corollary 1 without one of its assumptions, where there may be no saddle point to find.

The rewards are then a few vertices. They stand for their hull; if not `convex`, for themselves; if
not `closed`, for the hull without its rim. The model's own rewards play no part.
"""

from collections.abc import Sequence
from dataclasses import replace
from itertools import product

from superlevel import MDP, Assumption, Evidence, gain, minimax
from superlevel.exact.numbers import readable
from superlevel.robust import RewardSet, Vertices
from superlevel.strategies import Choices, between, mdps
from superlevel.tabular import is_irreducible, minimax_gap

from ._existence import constructed
from ._saddles import conclude_from_gap

SMALL_MODELS = mdps(max_states=3, min_actions=2)


def by_bounds(assumption: Assumption) -> Assumption:
    """Without this assumption, max-min is bounded from above and min-max from below."""
    instead = {**assumption.instead, "rewards": few_vertices}
    return replace(assumption, instead=instead, check=compare_orders)


def convex(expects: str) -> Assumption:
    return Assumption(
        name="convex",
        meaning="the set of rewards is convex",
        holds=lambda rewards, convex=True: convex or is_one_point(rewards),
        instead={"mdp": SMALL_MODELS, "convex": lambda: False},
        expects=expects,
    )


def stochastic(expects: str) -> Assumption:
    return Assumption(
        name="stochastic",
        meaning="a policy may randomise",
        holds=lambda stochastic=True: stochastic,
        instead={"mdp": SMALL_MODELS, "stochastic": lambda: False},
        expects=expects,
    )


def closed(expects: str) -> Assumption:
    return Assumption(
        name="closed",
        meaning="the set of rewards is closed",
        holds=lambda rewards, closed=True: closed or is_one_point(rewards),
        instead={"mdp": SMALL_MODELS, "rewards": few_vertices, "closed": lambda: False},
        check=find_unattained_minimum,
        expects=expects,
    )


def compare_orders(
    evidence: Evidence,
    mdp: MDP,
    rewards: Vertices,
    aliased: Sequence[int] = (),
    convex: bool = True,
    stochastic: bool = True,
) -> None:
    if mdp.initial is None and not is_irreducible(mdp):
        mdp = mdp.with_initial({0: 1})  # with one recurrent class, any start gives the same return
    gap = minimax_gap(
        mdp, rewards.vertices, aliased=aliased, convex=convex, deterministic=not stochastic
    )
    evidence.nontrivial(not is_one_point(rewards))
    if gap.certificate:
        conclude_from_gap(evidence, gap, "max")
    elif gap.equal:
        evidence.conclude("max-min equals min-max", gap.max_min, "==", gap.min_max)
    else:
        evidence.undecided("neither a saddle point nor a gap was found")


def find_unattained_minimum(evidence: Evidence, mdp: MDP, rewards: Vertices) -> None:
    """A linear function has a minimum on a relatively open set only if it is constant there."""
    saddle = minimax(mdp, rewards)
    evidence.certify(saddle.certificate)
    constructed(evidence, "max-inf equals inf-max", saddle.lower, "==", saddle.upper)
    models = [mdp.with_rewards(vertex) for vertex in rewards.vertices]
    for policy in product(*mdp.available):
        returns = [gain(model, policy) for model in models]
        if min(returns) < max(returns):
            evidence.undefined(
                f"the policy with actions {list(policy)} has no worst reward: its return comes "
                f"arbitrarily near {readable(min(returns))} and never reaches it. As infima, the "
                "two sides agree"
            )
            return


def few_vertices(choices: Choices, mdp: MDP) -> Vertices:
    axes = ("vertex", choices.size("vertex", 2, 3)), ("state", mdp.states), ("action", mdp.actions)
    drawn = choices.table("vertices", between(0, 1), *axes)
    return Vertices(tuple(tuple(map(tuple, table)) for table in drawn))


def is_one_point(rewards: RewardSet) -> bool:
    return isinstance(rewards, Vertices) and len(set(rewards.vertices)) == 1
