from dataclasses import replace
from fractions import Fraction

from superlevel import MDP, Evidence, claim, inputs, minimax, solve
from superlevel.assumptions import aperiodic, irreducible, unichain
from superlevel.robust import RewardSet, Saddle
from superlevel.strategies import reward_sets

from ._existence import constructed, within
from ._gaps import by_bounds, closed, convex, stochastic
from ._models import ERGODIC_MODELS, MULTICHAIN_MODELS, PERIODIC_MODELS, UNICHAIN_MODELS, observable
from ._paper import PAPER
from ._saddles import is_euclidean, must_randomise, secures


@claim(
    inputs(mdp=ERGODIC_MODELS, rewards=reward_sets),
    title="The minimax equality for tabular policies",
    source=f"{PAPER}, Corollary 1",
    assumes=[
        by_bounds(irreducible("held", UNICHAIN_MODELS)),
        aperiodic("held", PERIODIC_MODELS),
        by_bounds(unichain("refuted", MULTICHAIN_MODELS)),
        by_bounds(observable("refuted")),
        by_bounds(convex("refuted")),
        by_bounds(stochastic("refuted")),
        closed("undefined"),
    ],
)
def corollary_1(evidence: Evidence, mdp: MDP, rewards: RewardSet) -> None:
    r"""Let every policy's chain be irreducible and aperiodic (Assumption 1). For a compact convex
    set $C$ of rewards, the long-run average reward $J_r$ satisfies
    $\max_\pi \min_{r \in C} J_r(\pi) = \min_{r \in C} \max_\pi J_r(\pi)$.

    Notes:
    Problem (7) asks only for some convex set, while Theorem 3, on which the corollary rests, asks
    for a compact one. As rewards are bounded, closed and not empty is enough.

    The sets are hulls of vertices, boxes, polytopes cut by inequalities, and balls of the 1, 2 and
    maximum norms. Over a Euclidean ball the value is usually irrational, so there both sides are
    shown to lie in one rational interval of width at most $10^{-12}$.
    """
    saddle = minimax(mdp, rewards)
    evidence.certify(saddle.certificate)
    lower, upper = saddle.lower, saddle.upper

    # Apart from the certificate: lower <= max-min <= min-max <= upper.
    secured = secures(mdp, rewards, saddle.policy, lower)
    evidence.step("the robust policy secures the lower value against the whole set", secured)
    reply = solve(mdp.with_rewards(saddle.reward)).value[0]
    evidence.step("the worst reward holds every policy to the upper value", reply, "<=", upper)
    if is_euclidean(rewards):
        within(evidence, "both orders lie within 1e-12", upper - lower, Fraction(1, 10**12))
    else:
        constructed(evidence, "max-min equals min-max", lower, "==", upper)

    mixed = evidence.nontrivial(must_randomise(mdp, rewards, saddle.policy, saddle.reward, lower))
    evidence.hard("a robust policy must randomise, on 5 to 8 states", mixed and mdp.states >= 5)


def with_likeliest_actions(mdp: MDP, rewards: RewardSet) -> Saddle:
    saddle = minimax(mdp, rewards)
    return replace(saddle, policy=mdp.policy([row.index(max(row)) for row in saddle.policy]))


def with_uniform_policy(mdp: MDP, rewards: RewardSet) -> Saddle:
    return replace(minimax(mdp, rewards), policy=mdp.policy())


def with_reward_reversed(mdp: MDP, rewards: RewardSet) -> Saddle:
    saddle = minimax(mdp, rewards)
    return replace(saddle, reward=mdp.nest(mdp.flatten(saddle.reward)[::-1]))


corollary_1.mutant("the robust policy is deterministic", minimax=with_likeliest_actions)
corollary_1.mutant("the uniform policy is robust", minimax=with_uniform_policy)
corollary_1.mutant("the worst reward is read backwards", minimax=with_reward_reversed)
