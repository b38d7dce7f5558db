from collections.abc import Sequence
from fractions import Fraction

from superlevel import MDP, Evidence, claim, evaluate, inputs, occupancy, solve
from superlevel.assumptions import aperiodic, irreducible
from superlevel.exact.numbers import Table, dot
from superlevel.strategies import policies
from superlevel.tabular import q_values

from ._models import ERGODIC_MODELS, PERIODIC_MODELS, UNICHAIN_MODELS
from ._paper import PAPER


@claim(
    inputs(
        mdp=ERGODIC_MODELS,
        _kind=lambda choices: choices.pick("policy kind", ("deterministic", "any")),
        policy=lambda mdp, _kind: policies(mdp, kind=_kind),
    ),
    title="Gradient domination of the average reward",
    source=f"{PAPER}, sections 1 and 1.2, quoting earlier work",
    assumes=[irreducible("refuted", UNICHAIN_MODELS), aperiodic("held", PERIODIC_MODELS)],
)
def gradient_domination(evidence: Evidence, mdp: MDP, policy: Table) -> None:
    r"""Let every policy's chain be irreducible and aperiodic (Assumption 1), and let $\mu_\pi$ be
    its stationary distribution. The average reward satisfies
    $J_r(\pi^\star) - J_r(\pi) \le D \max_{\pi'} \langle \pi' - \pi, \nabla J_r(\pi) \rangle$ with
    $D = \max_s \mu_{\pi^\star}(s) / \mu_\pi(s)$. So every first-order stationary policy is optimal.

    Notes:
    The paper gives the inequality in words only. The form with $D$ is not taken from it.
    """
    own, best = evaluate(mdp, policy), solve(mdp)
    J, J_star, h = own.value[0], best.value[0], list(own.bias or ())
    advantages = [[q - h[s] - J for q in row] for s, row in enumerate(q_values(mdp, h))]
    optimal = occupancy(mdp, best.policy)
    evidence.step("performance difference", J_star - J, "==", sum(map(dot, optimal, advantages)))

    mu = [sum(row, Fraction()) for row in occupancy(mdp, policy)]
    ascent = dot(mu, map(max, advantages))  # the steepest slope, by the argument in ASCENT
    if ascent == 0:
        is_optimal = "a policy with no direction of ascent is optimal"
        sides = "its return", "the optimal return"
        if not evidence.conclude(is_optimal, J, "==", J_star, sides=sides):
            evidence.argue(ASCENT)
    if min(mu) > 0:
        D = mismatch([sum(row) / m for row, m in zip(optimal, mu, strict=True)])
        evidence.conclude("the ascent bounds the gap", J_star - J, "<=", D * ascent)
        evidence.hard("the mismatch D is above 5/4", Fraction(5, 4) < D)
    evidence.nontrivial(J_star > J and mdp.states > 1 and (ascent == 0 or min(mu) > 0))


ASCENT = (
    "With one recurrent class under every policy, the stationary distribution is continuous in "
    "the policy. So by the performance difference identity, the slope of $J_r$ towards another "
    "policy is that policy's mean advantage in the states that this one visits, weighted by its "
    "visits."
)


def mismatch(ratios: Sequence[Fraction]) -> Fraction:
    return max(ratios)


gradient_domination.mutant("the mismatch D is left out", mismatch=lambda ratios: 1)
gradient_domination.mutant("D is the least ratio", mismatch=min)
