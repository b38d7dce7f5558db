"""Theorem 1 without an assumption that it needs.

A path that fails is only a gap in the proof. A refutation is a wall that every path must cross.
"""

from collections.abc import Sequence
from fractions import Fraction

from superlevel import MDP, Evidence, connect, stationary
from superlevel.exact.numbers import Table
from superlevel.tabular import aliasing_wall, equiconnection_wall

from ._paths import stays_above


def between_classes(
    evidence: Evidence, mdp: MDP, first: Table, second: Table, position: Fraction
) -> None:
    """If the ends lack a common recurrent class, there may be a wall between them."""
    evidence.nontrivial(first != second)
    one, other = (stationary(mdp, end).classes for end in (first, second))
    overlap = len(one) == len(other) == 1 and not set(one[0]).isdisjoint(other[0])
    if evidence.step("each end has one recurrent class, and the two overlap", overlap):
        path = connect(mdp, first, second)
        stays_above(evidence, mdp, path, (first, second), path.at(position))
    elif wall := equiconnection_wall(mdp, first, second):
        evidence.certify(wall)
        evidence.conclude("one path between the two policies serves all rewards", False)


def among_aliased_policies(
    evidence: Evidence,
    mdp: MDP,
    first: Table,
    second: Table,
    position: Fraction,
    aliased: Sequence[int],
) -> None:
    """Every path passes each probability between the ends' in the states that look alike."""
    evidence.nontrivial(first != second)
    if wall := aliasing_wall(mdp, aliased, first, second):
        if wall.certificate:
            evidence.certify(wall.certificate)
        sides = (
            "the best return at the wall that every path crosses (the policies that play action "
            f"{wall.action} with probability {wall.probability} in the states that look alike)",
            "the return of the worse end",
        )
        connected = "some path between the two policies stays in their superlevel set"
        if not evidence.conclude(connected, wall.bound, ">=", wall.level, sides=sides):
            return
    path = connect(mdp, first, second)
    point = path.at(position)
    alike = len({point[s] for s in aliased}) == 1
    if evidence.step("the path acts alike in states that look alike", alike):
        stays_above(evidence, mdp, path, (first, second), point)
