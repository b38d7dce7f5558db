from dataclasses import replace
from fractions import Fraction
from itertools import product
from typing import Any

from superlevel import MDP, Evidence, claim, defend, gain
from superlevel.exact.linear_program import optimum
from superlevel.exact.numbers import dot
from superlevel.robust import Defence

from ._existence import constructed
from ._paper import PAPER
from ._poisoning import (
    POISONING,
    Policy,
    least_over_cone,
    neighbour_normals,
    poisoned,
    tight,
    visits,
)


@claim(
    POISONING,
    title="The defence against poisoning has a saddle point",
    source=f"{PAPER}, section 4.2, equation (14)",
)
def poisoning_minimax(evidence: Evidence, mdp: MDP, target: Policy, margin: Fraction) -> None:
    r"""Let every policy's chain be irreducible and aperiodic (Assumption 1), and let $C$ be the
    rewards in $[0, U]$ that the attack maps to the observed $r_\dagger$. Then
    $\max_\pi \min_{r \in C} J_r(\pi) = \min_{r \in C} \max_\pi J_r(\pi)$, and a maximising policy
    earns at least that value under the true reward.

    Notes:
    The defender is taken to know the attacker's target and margin exactly, as in the paper.

    Without the box the preimage is not compact, and the value can be minus infinity.
    `superlevel defend` then refuses, and gives the ray.
    """
    observed = poisoned(mdp, target, margin)
    defence = defend(observed, target, margin, bounds=(0, 1), precision=0)
    evidence.certify(defence.certificate)

    # Apart from the certificate, both halves by brute force. C is the cone of Appendix D.
    apex, own = observed.reward_vector, visits(mdp, defence.policy)
    edges = tight(neighbour_normals(mdp, target), apex, margin)
    slopes = [-dot(edge, own) for edge in edges.values()]
    secured = dot(apex, own) + optimum(least_over_cone(slopes, apex, edges, Fraction(1))).value
    worst = at_its_worst(mdp, defence)
    reply = max(gain(worst, policy) for policy in product(*mdp.available))
    again = poisoned(worst, target, margin).rewards
    evidence.step("the worst reward is in the preimage", again, "==", observed.rewards)
    evidence.step("the defender secures the certified value", secured, "==", defence.lower)
    evidence.step("the worst reward holds every policy to it", reply, "==", defence.upper)
    constructed(evidence, "max-min equals min-max", defence.lower, "==", defence.upper)
    earned = dot(mdp.reward_vector, own)
    evidence.conclude("the true return is at least that value", earned, ">=", defence.lower)

    evidence.nontrivial(defence.policy != mdp.policy(target) and observed != mdp)
    evidence.hard("the attack's preimage has two or more dimensions", len(edges) > 1)


def at_its_worst(mdp: MDP, defence: Defence) -> MDP:
    return mdp.with_rewards(defence.reward)


def playing_the_target(mdp: MDP, target: Policy, margin: Fraction, **known: Any) -> Defence:
    return replace(defend(mdp, target, margin, **known), policy=mdp.policy(target))


def playing_uniformly(mdp: MDP, target: Policy, margin: Fraction, **known: Any) -> Defence:
    return replace(defend(mdp, target, margin, **known), policy=mdp.policy())


poisoning_minimax.mutant("the defender plays the target", defend=playing_the_target)
poisoning_minimax.mutant("the true reward is the worst", at_its_worst=lambda mdp, _: mdp)
poisoning_minimax.mutant("the defender plays uniformly", defend=playing_uniformly)
