from fractions import Fraction
from typing import NamedTuple

from superlevel import MDP, Assumption, Certificate, Evidence, attack, claim, inputs
from superlevel.certificate import vector_document
from superlevel.exact.linear_program import Optimum, Unbounded
from superlevel.exact.numbers import Table
from superlevel.robust import Attack
from superlevel.strategies import between, rewards
from superlevel.tabular import mix

from ._paper import PAPER
from ._poisoning import (
    POISONING,
    Normals,
    Policy,
    Vector,
    least_over_cone,
    less,
    neighbour_normals,
    poisoned,
    tight,
)


class Poisoning(NamedTuple):
    """Saved cases hold these three as one record."""

    mdp: MDP
    target: Policy
    margin: Fraction


BOX = Assumption(
    name="box",
    meaning="rewards lie in $[0, U]$",
    holds=lambda upper: upper is not None,
    instead={"upper": lambda: None},
    expects="refuted",
)


@claim(
    inputs(
        poisoning=lambda choices: Poisoning(**choices.draw(POISONING.strategy)),
        inside=lambda poisoning: rewards(poisoning.mdp, low=0, high=4),
        anywhere=lambda poisoning: rewards(poisoning.mdp, low=-1, high=3),
        share=lambda choices: choices.pick("share", between(0, 1)[2:]),
        upper=lambda: Fraction(1),
    ),
    title="The attack's preimage is convex and compact",
    source=f"{PAPER}, Appendix D",
    assumes=[BOX],
)
def appendix_d(
    evidence: Evidence,
    poisoning: Poisoning,
    inside: Table,
    anywhere: Table,
    share: Fraction,
    upper: Fraction | None,
) -> None:
    r"""Let every policy's chain be irreducible and aperiodic (Assumption 1). The attack maps a
    reward to the nearest one under which a target policy wins by a margin. The rewards in $[0, U]$
    that it maps to $r_\dagger$ form a convex, compact set. They are those of the form
    $r_\dagger - \sum_i y_i (d_\dagger - d_i)$ with $y \ge 0$. Here $d_\dagger$ is the target's
    occupancy, and $d_i$ that of a policy that differs from it in one state and loses by exactly the
    margin.

    Notes:
    The paper shows convexity from the projection's optimality condition. The description as a cone
    is not in the paper; it is the same condition, in terms of multipliers.

    Compactness comes only from the box $[0, U]$, which the paper assumes for true rewards. Problem
    (11) has no such limit, so the poisoned reward itself often leaves the box.
    """
    mdp, target, margin = poisoning
    found = attack(mdp, target, margin)
    evidence.certify(found.certificate)
    apex, every = mdp.flatten(found.reward), neighbour_normals(mdp, target)
    edges = tight(every, apex, margin)

    def point(normals: Normals, y: Table) -> Vector:
        """Each neighbour has the weight of the (state, action) at which it differs."""
        return less(apex, normals, [y[s][a] for s, a in normals])

    def attacked(reward: Vector) -> Vector:
        return poisoned(mdp.with_rewards(mdp.nest(reward)), target, margin).reward_vector

    true, other = point(edges, found.multipliers), point(edges, inside)
    evidence.conclude("the true reward is in the cone", true, "==", mdp.reward_vector)
    evidence.conclude("a point of the cone is mapped to the apex", attacked(other), "==", apex)
    mixed = mix(true, other, share)
    evidence.conclude("so is its mixture with the true reward", attacked(mixed), "==", apex)
    returns, belongs = attacked(point(every, anywhere)) == apex, in_cone(anywhere, every, edges)
    evidence.conclude("a point is mapped there only if it is in the cone", returns, "==", belongs)

    farthest = least_over_cone([Fraction(-1)] * len(edges), apex, edges, upper)
    endless = sum(farthest.ray) if isinstance(farthest, Unbounded) else 0
    bounded = "the rewards that the attack maps to the poisoned one form a bounded set"
    sides = "the weight of a direction in which the set never ends", "that of no direction"
    evidence.conclude(bounded, endless, "==", 0, sides=sides)
    if isinstance(farthest, Optimum):
        corner = less(apex, edges, farthest.point)
        evidence.conclude("a far corner is mapped to the apex", attacked(corner), "==", apex)
    elif isinstance(farthest, Unbounded):
        evidence.certify(ray(found, apex, less(apex, edges, farthest.ray)))

    evidence.nontrivial(other != true and bool(edges))
    evidence.hard("the cone has two or more edges", len(edges) > 1)


def in_cone(y: Table, every: Normals, edges: Normals) -> bool:
    """The normals are linearly independent, so a point's weights decide this."""
    return all(y[s][a] >= 0 if (s, a) in edges else y[s][a] == 0 for s, a in every)


def ray(found: Attack, apex: Vector, onward: Vector) -> Certificate:
    return Certificate(
        "robust/ray",
        found.certificate.problem | {"rewards": vector_document(apex)},
        found.certificate.witness | {"reward": vector_document(onward)},
    )


def in_span(y: Table, every: Normals, edges: Normals) -> bool:
    return not any(y[s][a] for s, a in every.keys() - edges.keys())


appendix_d.mutant("every neighbour spans the cone", tight=lambda every, *_: every)
appendix_d.mutant(
    "the cone opens the other way", inside=lambda inside: [[-y for y in row] for row in inside]
)
appendix_d.mutant("the weights may be negative", in_cone=in_span)
