from fractions import Fraction
from operator import ne

from superlevel import MDP, Evidence, claim, connect, gain, occupancy
from superlevel.assumptions import aperiodic, irreducible, unichain
from superlevel.exact.numbers import Table
from superlevel.tabular import PolicyPath, mix, policy_of

from ._mixture import mixture_identities, solves_to_mixture
from ._models import MULTICHAIN_MODELS, PERIODIC_MODELS, models, mostly_large, observable
from ._paper import PAPER
from ._paths import TWO_POLICIES, against_the_line, policy_at, stays_above
from ._walls import among_aliased_policies, between_classes


@claim(
    TWO_POLICIES.then(against_the_line),
    title="Superlevel sets are connected",
    source=f"{PAPER}, Theorem 1",
    assumes=[
        irreducible("held", models(["unichain"], mostly_large(5))),
        aperiodic("held", PERIODIC_MODELS),
        unichain("refuted", MULTICHAIN_MODELS, check=between_classes),
        observable("refuted", check=among_aliased_policies),
    ],
    symbolic=mixture_identities,
)
def theorem_1(
    evidence: Evidence, mdp: MDP, first: Table, second: Table, position: Fraction
) -> None:
    r"""Let every policy's chain be irreducible and aperiodic (Assumption 1), and let $J_r$ be the
    long-run average of the reward $r$. Any two policies are joined by one continuous path on which
    $J_r \geq \min(J_r(\pi_1), J_r(\pi_2))$ for every $r$: the functions $J_r$ are equiconnected. So
    every superlevel set $\{\pi : J_r(\pi) \geq \lambda\}$ is connected.

    Notes:
    A slip of the pen: as printed, the path has $p(0) = \pi_2$ and $p(1) = \pi_1$, the reverse of
    what the proof says. Exchanging $\alpha$ and $1 - \alpha$ mends it, and is done here.

    With one recurrent class and transient states, the paper's formula is $0/0$ where an end never
    goes. The statement stays true: the certified path changes those states apart, before and after
    the formula.

    With several recurrent classes, no one path need serve all rewards. Each single superlevel set
    is still connected (zeng2023/several-classes).

    Section 5 asks whether partial observation can disconnect a superlevel set. It can. We claim no
    novelty: Müller and Montúfar study this geometry in The Geometry of Memoryless Stochastic Policy
    Optimization in Infinite-Horizon POMDPs (ICLR 2022), cited here from its abstract.
    """
    # The path mixes occupancies, so one path and one certificate serve every reward.
    path = connect(mdp, first, second)
    point = policy_at(path, position)
    mixed = mix(occupancy(mdp, first), occupancy(mdp, second), path.share(position))
    evidence.step("the point's occupancy is the mixture", occupancy(mdp, point), "==", mixed)
    if mdp.states <= 4 and not path.unvisited:  # sympy takes long on more
        solved = solves_to_mixture(mdp, first, second)
        evidence.step("sympy finds the mixed distribution for all x", solved)
    worse = stays_above(evidence, mdp, path, (first, second), point)

    straight = mix(first, second, position)
    evidence.nontrivial(sum(map(ne, first, second)) > 1 and point != straight)  # it is no line
    dips = gain(mdp, straight) < worse
    evidence.hard("the straight line between the two policies dips below both", dips)


def with_distributions_swapped(path: PolicyPath, x: Fraction) -> Table:
    def weighted(policy: Table, visits: Table) -> Table:
        rows = zip(policy, visits, strict=True)
        return tuple(tuple(p * sum(row) for p in shares) for shares, row in rows)

    one, other = weighted(path.first, path.occupancy(1)), weighted(path.second, path.occupancy(0))
    return policy_of(mix(one, other, x), path.second)


theorem_1.mutant(
    "the path is the straight line", policy_at=lambda path, x: mix(path.first, path.second, x)
)
theorem_1.mutant("the ends are reversed", policy_at=lambda path, x: path.at(1 - x))
theorem_1.mutant("the stationary distributions are swapped", policy_at=with_distributions_swapped)
