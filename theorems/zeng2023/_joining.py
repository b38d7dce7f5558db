"""The check behind Theorem 2, Proposition 1 and their extensions: find a path, or a wall.

The certificate covers every point of the path and every reward. Apart from it, an audit evaluates
points of the path, solves for their occupancies in ball arithmetic, and compares.
"""

from dataclasses import replace
from fractions import Fraction
from typing import Any

from flint import arb, ctx

from superlevel import MDP, Certificate, Claim, Evidence
from superlevel.exact.numbers import to_flint
from superlevel.neural import Network, NetworkPath, connect, find_wall, obstacle, occupancy_balls

from ._existence import constructed
from ._networks import afresh

ROUNDING = Fraction(1, 2**80)  # the bridge is irrational, and its points come rounded


def join(
    evidence: Evidence,
    mdp: MDP,
    first: Network,
    second: Network,
    share: Fraction,
    *,
    control: int | None,
) -> None:
    """`control` is the layer to solve for, where the construction applies with it.

    A construction that does not apply is only a gap in the proof. A refutation is a wall.
    """
    evidence.nontrivial(first != second and mdp.states > 1)
    evidence.classify(f"{first.depth} layers" if first.depth > 1 else "1 layer")
    if first == second:
        return
    if reason := obstacle(first):
        evidence.step(f"the construction applies ({reason})", False)
        look_for_wall(evidence, mdp, first, second)
        return
    evidence.nontrivial(first.log_odds != second.log_odds)
    usable = control is not None and control <= first.depth and not obstacle(first, control)
    path = connect(mdp, first, second, control=control if usable else None)
    evidence.certify(path.certificate)
    ends = path.at(0), path.at(1)
    evidence.step("the path runs from the first network to the second", ends == (first, second))
    legs = [point_of(path, x).log_odds for x in (share / 3, 1 - share / 3)]
    own = [first.log_odds, second.log_odds]
    constructed(evidence, "each leg of the certified path keeps its end's policy", legs, "==", own)
    audit_bridge(evidence, mdp, path, share)


def point_of(path: NetworkPath, position: Fraction) -> Network:
    return afresh(path.at(position))


def audit_bridge(evidence: Evidence, mdp: MDP, path: NetworkPath, share: Fraction) -> None:
    one, other, found = (
        [mass for row in occupancy_balls(mdp, network) for mass in row]
        for network in (path.first, path.second, point_of(path, path.position(share)))
    )
    x, *rewards = map(to_flint, (share, *mdp.reward_vector))
    with ctx.workprec(192):
        off = sum(abs((1 - x) * p + x * q - d) for p, q, d in zip(one, other, found, strict=True))
        first, second, earned = (
            sum(mass * r for mass, r in zip(masses, rewards, strict=True))
            for masses in (one, other, found)
        )
        dip = arb.min(first, second) - earned
    if evidence.step("the bridge's occupancy is the mixture, up to rounding", off, "<", ROUNDING):
        evidence.step("it is no worse than both ends, up to rounding", dip, "<", ROUNDING)


def look_for_wall(evidence: Evidence, mdp: MDP, first: Network, second: Network) -> None:
    wall = find_wall(mdp, first, second)
    if wall is None or not (wall.certificate or wall.bound >= wall.level):
        return
    if wall.certificate:
        evidence.certify(wall.certificate)
    act = f"play action 0 with probability {wall.probability}" if wall.probability else "act alike"
    *others, last = sorted(wall.states)
    description = "some path between the two networks stays in their superlevel set"
    sides = (
        "a bound on the return at the wall that every path crosses (the networks that "
        f"{act} in states {', '.join(map(str, others))} and {last})",
        "a return that both ends reach",
    )
    evidence.conclude(description, wall.bound, ">=", wall.level, sides=sides)


def add_wrong_paths(claim: Claim) -> None:
    """The mutants of a claim whose check is `join`."""
    claim.mutant(
        "the path is the straight line of weights",
        point_of=lambda path, x: path.first.toward(path.second, x),
    )
    claim.mutant("the bridge is a straight line", point_of=straight_bridge)
    claim.mutant("every other segment is left out", connect=thinned)


def straight_bridge(path: NetworkPath, x: Fraction) -> Network:
    begin, end = path.BRIDGE
    return path.at(begin).toward(path.at(end), path.share(x)) if begin < x < end else path.at(x)


def thinned(mdp: MDP, first: Network, second: Network, control: int | None) -> NetworkPath:
    path = connect(mdp, first, second, control=control)
    legs = [leg[::2] for leg in path.certificate.witness["legs"]]
    return replace(path, certificate=with_witness(path.certificate, legs=legs))


def with_witness(certificate: Certificate, **changes: Any) -> Certificate:
    return replace(certificate, witness=certificate.witness | changes)
