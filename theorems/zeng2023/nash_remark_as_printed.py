from fractions import Fraction

from superlevel import MDP, Evidence, claim, defend, gain, solve
from superlevel.neural import Network, one_hot, unattained
from superlevel.tabular import Solution, ergodicity

from ._networks import meets_assumption_2, meets_assumption_3
from ._paper import PAPER
from ._repeat import with_state_rewards

# The model holds the poisoned reward. Only the shape of the network matters.
WITNESS = {
    "mdp": MDP([[["1/2", "1/2"]] * 2] * 2, [[1, 0], [0, 1]]),
    "network": Network(one_hot(2), [[[0] * 4] * 2, [[0, 0]] * 4], [[0] * 4, [0, 0]], "1/2"),
    "target": (0, 1),
    "margin": Fraction(1, 4),
}


@claim(
    given=[WITNESS],
    title="A Nash equilibrium among networks",
    source=f"{PAPER}, the remark after Corollary 2, and Section 4.2",
    expects="refuted",
)
def nash_remark_as_printed(
    evidence: Evidence, mdp: MDP, network: Network, target: tuple[int, ...], margin: Fraction
) -> None:
    r"""Corollary 2 establishes the minimax equality or, equivalently, the existence of a Nash
    equilibrium, for policy networks against a convex set of rewards. That is a network and a reward
    of which each is a best reply to the other.

    Notes:
    A Nash equilibrium need not exist among networks. Take two equally likely states, and the single
    reward of 1 for action $i$ in state $i$, which is the set that the paper's own defence faces
    here. Networks come arbitrarily near a return of 1, and none reaches it, because softmax plays
    every action.

    Corollary 2 itself is stated with a supremum, and is not affected; nor is the remark for tabular
    policies. The maximum over $\theta$ in Section 4.2 should be a supremum too. Networks come
    within any $\epsilon$ of an equilibrium.
    """
    assumed = meets_assumption_2(network) and meets_assumption_3(network)
    if not evidence.step("Assumptions 1 to 3 hold", assumed and bool(ergodicity(mdp).holds)):
        return
    best = solve(mdp).value[0]
    if certificate := unattained(mdp, network):
        # With no constraint of the attack tight, the poisoned reward is its own only preimage.
        tight = defend(mdp, target, margin, precision=0).tight
        evidence.step("the defence faces this one reward", tight, "==", ())
        evidence.certify(certificate)
        sides = (
            "the return of the worst policy (whose actions every network also plays)",
            "the optimal return",
        )
        attained = "some network is a best reply to the one reward in the set"
        evidence.conclude(attained, worst_played(mdp).value[0], "==", best, sides=sides)
    else:
        evidence.conclude("the uniform policy is a best reply", gain(mdp, mdp.policy()), "==", best)


def worst_played(mdp: MDP) -> Solution:
    """Softmax plays every action, where a table may play the best ones alone."""
    return solve(mdp, minimize=True)


nash_remark_as_printed.mutant("all actions are equally good", mdp=with_state_rewards)
nash_remark_as_printed.mutant("policies are tables", worst_played=solve)
