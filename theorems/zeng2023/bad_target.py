from fractions import Fraction

from superlevel import MDP, Evidence, claim, gain, solve
from superlevel.strategies import mdps

from ._existence import constructed
from ._paper import PAPER
from ._poisoning import POISONING, Policy, poisoned, positive_margin

MODELS = [mdps(kind=kind, max_states=3, min_actions=2) for kind in ("ergodic", "sparse", "slow")]


@claim(
    POISONING.replacing(
        mdp=lambda choices: choices.pick("class", MODELS),
        margin=positive_margin,
        upper=lambda choices: choices.pick("upper", (1, 2, 10, 1000, 10**9)),
    ).then(lambda mdp, target, upper: {"mdp": against_the_target(mdp, target, upper)}),
    title="The attacker's target can be arbitrarily bad",
    source=f"{PAPER}, section 4.2",
)
def bad_target(evidence: Evidence, mdp: MDP, target: Policy, margin: Fraction, upper: int) -> None:
    """Let every policy's chain be irreducible and aperiodic (Assumption 1), with two or more
    actions. For any target policy and any positive margin, some true reward in $[0, U]$ leads a
    learner that maximises the poisoned reward to adopt the target, and to fall short of the true
    optimum by $U$.

    Notes:
    The paper says this in words. As rewards are bounded, $U$ is the most to be lost.
    """
    learned = solve(poisoned(mdp, target, margin)).policy
    constructed(evidence, "the learner adopts the target", learned, "==", target)
    shortfall = solve(mdp).value[0] - gain(mdp, learned)
    constructed(evidence, "it falls short of the optimum by U", shortfall, "==", upper)
    evidence.nontrivial(mdp.states > 1)


def against_the_target(mdp: MDP, target: Policy, upper: int) -> MDP:
    """Pay U for each action that the target does not take. The target then earns nothing."""
    return mdp.with_rewards(mdp.nest(upper * (a != target[s]) for s, a in mdp.pairs))


bad_target.mutant("the learner adopts the target without an attack", poisoned=lambda mdp, *_: mdp)
bad_target.mutant("the target loses nothing", upper=lambda: 0)
