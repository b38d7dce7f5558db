"""What the checks of the lemmas share: the audit of a walk, wrong walks, and two obstructions."""

from collections.abc import Iterable, Mapping
from fractions import Fraction
from typing import Any

from superlevel import Certificate, Evidence
from superlevel.neural import Network, Walk

from ._networks import afresh


def audited_point(evidence: Evidence, walk: Walk, start: Network, position: Fraction) -> Network:
    """Apart from the certificate: evaluate one point of the walk afresh."""
    point = afresh(walk.at(position))
    evidence.nontrivial(bool(walk.segments))
    evidence.step("the path starts at the given network", walk.at(0) == start)
    evidence.step("the policy is fixed", point.log_odds, "==", start.log_odds)
    return point


def shortcut(walk: Walk, layers: Iterable[int]) -> Walk:
    """Only these layers, counted from 0, move. Each goes straight to where the walk takes it."""
    straight = Walk(walk.corners[0])
    for layer in layers:
        straight.move(layer, walk.here.layers[layer])
    return straight


def cut_short(walk: Walk, segments: int) -> Walk:
    """Keep `walk.segments[:segments]`."""
    del walk.segments[segments:]
    del walk.corners[len(walk.segments) + 1 :]
    return walk


def conclude_unreachable(evidence: Evidence, certificate: Certificate, logits: Any) -> None:
    """From a certificate of `unreachable`, which names three states in their order on a line."""
    evidence.certify(certificate)
    left, middle, right = (logits[s][0] - logits[s][1] for s in certificate.witness["states"])
    conclude_one_sign(
        evidence,
        "on these features of low rank, some first layer gives the wanted policy",
        {
            "the wanted log-odds' first step along the line": middle - left,
            "their second step (since one neuron is monotone)": right - middle,
        },
    )


def conclude_one_sign(evidence: Evidence, description: str, named: Mapping[str, Fraction]) -> None:
    """The statement needs two numbers, neither of them 0, to have one sign."""
    one, other = (f"the sign of {name}" for name in named)
    left, right = (1 if number > 0 else -1 for number in named.values())
    evidence.conclude(description, left, "==", right, sides=(one, other))
