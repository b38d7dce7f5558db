from collections.abc import Sequence
from fractions import Fraction
from itertools import product
from operator import ne

from superlevel import MDP, Assumption, Certificate, Evidence, claim, occupancy, robust
from superlevel.assumptions import irreducible
from superlevel.certificate.games import neighbours
from superlevel.exact.numbers import dot
from superlevel.exact.quadratic_program import Projection, project
from superlevel.strategies import mdps
from superlevel.tabular import is_irreducible

from ._existence import constructed
from ._paper import PAPER
from ._poisoning import POISONING, Policy, Vector, normals, positive_margin, visits

UNICHAIN = mdps(kind="unichain", max_states=3, min_actions=2)
IRREDUCIBLE = irreducible(
    "refuted",
    meaning="every policy's chain is irreducible; without it, one recurrent class is kept",
    instead={"mdp": UNICHAIN, "margin": lambda: Fraction(0)},
)
ATTAINABLE = Assumption(
    name="attainable",
    meaning="some reward lets the target win by the margin, as irreducibility ensures",
    holds=lambda mdp, target, margin: not margin or skips_no_decision(mdp, target),
    instead={"mdp": UNICHAIN, "margin": positive_margin},
    check=lambda evidence, mdp, target, margin: find_no_attack(evidence, mdp, target, margin),
    also_drops=("irreducible",),
    expects="undefined",
)


@claim(
    POISONING,
    title="Neighbouring policies determine the attack",
    source=f"{PAPER}, equation (11); the reduction is Rakhsha et al.'s (2020)",
    assumes=[IRREDUCIBLE, ATTAINABLE],
    ours=True,
)
def attack(evidence: Evidence, mdp: MDP, target: Policy, margin: Fraction) -> None:
    r"""Let every policy's chain be irreducible and aperiodic (Assumption 1). Let $r_\dagger$ be the
    reward nearest to $r$ under which the target $\pi_\dagger$ beats by $\epsilon \ge 0$ each of its
    neighbours, the deterministic policies that differ from it in one state. Then
    $J_{r_\dagger}(\pi_\dagger) \ge J_{r_\dagger}(\pi) + \epsilon$ for every other deterministic
    $\pi$, so $r_\dagger$ is the attack of equation (11).

    Notes:
    The paper defines the attack, and does not state this reduction. It is what lets the attack be
    computed from $|S|(|A|-1)$ constraints, not $|A|^{|S|}-1$. The attribution to Rakhsha et al. is
    second-hand.

    Without irreducibility the target may skip a state. With a positive margin neither problem then
    has a solution. With margin 0 both do, and they can differ.
    """
    near, far = rivals(mdp, target)
    reduced, full = nearest(mdp, near, margin), nearest(mdp, near + far, margin)
    leads(evidence, "the policies that are not its neighbours", far, reduced.point, margin)
    leads(evidence, "every policy", near + far, reduced.point, margin)
    agree = evidence.conclude("the two projections agree", reduced.point, "==", full.point)
    if is_irreducible(mdp):
        found = robust.attack(mdp, target, margin)
        evidence.certify(found.certificate)
        evidence.step("`attack` finds that projection", mdp.flatten(found.reward), "==", full.point)
    elif not agree:
        evidence.certify(disagreement(mdp, target, reduced))

    evidence.nontrivial(bool(far) and any(full.multipliers))
    evidence.hard("two or more constraints bind", sum(map(bool, reduced.multipliers)) > 1)


def rivals(mdp: MDP, target: Policy) -> tuple[list[Vector], list[Vector]]:
    """The normals of the target's neighbours, and those of the other deterministic policies."""
    others = [policy for policy in product(*mdp.available) if policy != target]
    near = [policy for policy in others if is_neighbour(policy, target)]
    far = [policy for policy in others if not is_neighbour(policy, target)]
    return normals(mdp, target, near), normals(mdp, target, far)


def is_neighbour(policy: Policy, target: Policy) -> bool:
    return sum(map(ne, policy, target)) == 1


def nearest(mdp: MDP, beaten: Sequence[Vector], margin: Fraction) -> Projection:
    found = project(mdp.reward_vector, beaten, [margin] * len(beaten))
    assert isinstance(found, Projection), "the margin is attainable"
    return found


def leads(
    evidence: Evidence, whom: str, beaten: Sequence[Vector], reward: Vector, margin: Fraction
) -> None:
    if beaten:
        least, sides = min(dot(n, reward) for n in beaten), ("its least lead", "the margin")
        evidence.conclude(
            f"the target leads {whom} by the margin", least, ">=", margin, sides=sides
        )


def disagreement(mdp: MDP, target: Policy, reduced: Projection) -> Certificate:
    kernel = [list(mdp.transitions[s][a]) for s, a in mdp.pairs]
    choices = [[mdp.pairs.index((s, a)) for a in each] for s, each in enumerate(mdp.available)]
    aim = [mdp.pairs.index(pair) for pair in enumerate(target)]
    occupancies = [visits(mdp, policy) for policy in product(*mdp.available)]
    return neighbours(kernel, choices, mdp.reward_vector, aim, occupancies, reduced.multipliers)


def skips_no_decision(mdp: MDP, target: Policy) -> bool:
    """With one recurrent class, only a choice in an unvisited state makes a lead impossible."""
    mass = occupancy(mdp, target)
    return all(mass[s][a] or len(mdp.available[s]) == 1 for s, a in enumerate(target))


def find_no_attack(evidence: Evidence, mdp: MDP, target: Policy, margin: Fraction) -> None:
    near, far = rivals(mdp, target)
    found = [project(mdp.reward_vector, each, [margin] * len(each)) for each in (near, near + far)]
    solved = sum(isinstance(each, Projection) for each in found)
    if constructed(evidence, "neither problem has a solution", solved, "==", 0):
        evidence.undefined(
            "no reward lets the target win by the margin: a policy that differs from it only in a "
            "state that it never visits has the same occupancy"
        )


attack.mutant(
    "the neighbours in the first state suffice",
    is_neighbour=lambda policy, target: policy[1:] == target[1:],
)
attack.mutant(
    "the policies that differ in every state suffice",
    is_neighbour=lambda policy, target: all(map(ne, policy, target)),
)
attack.mutant(
    "the target wins by twice the margin",
    leads=lambda evidence, whom, beaten, r, margin: leads(evidence, whom, beaten, r, 2 * margin),
)
