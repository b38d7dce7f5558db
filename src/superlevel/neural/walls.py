"""Proofs that no path exists: a wall of networks that every path must cross, at a loss.

A layer that carries one number per state cannot reverse the order of two states without making
them equal, and from there on they share a policy. States with equal features always share one.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from itertools import combinations, count
from typing import Any, NamedTuple

from superlevel.certificate import Certificate
from superlevel.exact.matrices import Matrix
from superlevel.exact.numbers import Table
from superlevel.neural.conditions import equal_features, require_alike, require_all_actions
from superlevel.neural.network import Network, exact_table, networks_document
from superlevel.neural.returns import policy
from superlevel.tabular import MDP, evaluate, gain
from superlevel.tabular.connectedness.families import corners, cover, setting

_SAMPLES = 4
_LEAST_GAP = Fraction(1, 10**9)  # shallower walls are left alone: the checker rounds its exp


@dataclass(frozen=True)
class NetworkWall:
    """Every path between two networks passes one that acts alike in `states` and, if `probability`
    is given, plays action 0 that often there.

    With a certificate, no such network earns above `bound`, and both ends earn at least `level`,
    which is higher. Without one, the two are only estimates, and nothing is shown.
    """

    states: tuple[int, ...]
    probability: Fraction | None
    bound: Fraction
    level: Fraction
    certificate: Certificate | None = None


class _Candidate(NamedTuple):
    """On this wall the `states` play action 0 with one probability, which lies in `span`."""

    states: tuple[int, ...]
    span: tuple[Fraction, Fraction]
    witness: dict[str, Any]

    @property
    def tied(self) -> list[tuple[int, int]]:
        return [(state, 0) for state in self.states]


def find_wall(mdp: MDP, first: Network, second: Network) -> NetworkWall | None:
    """The lowest wall of these kinds between two networks; None if there is none."""
    require_alike(first, second)
    require_all_actions(mdp, first)
    ends, walls = [first, second], list(_crossings(first, second))
    if same := tuple(equal_features(first)):
        low, high = (_rounded_policy(network)[same[0]][0] for network in ends)
        if low > high:
            ends, low, high = ends[::-1], high, low
        if high - low > _LEAST_GAP:
            p = _short((3 * low + high) / 4, (low + 3 * high) / 4)
            walls.append(_Candidate(same, (p, p), {"probability": p}))
    if not walls:
        return None
    height, lowest = min(((_height(mdp, each), each) for each in walls), key=lambda x: x[0])
    return _bounded(mdp, ends, lowest, height)


def _bounded(mdp: MDP, ends: list[Network], wall: _Candidate, height: Fraction) -> NetworkWall:
    """With a certificate, if all of the wall can be shown to lie below both ends."""
    played, probability = list(map(_rounded_policy, ends)), wall.witness.get("probability")
    worse = min(gain(mdp, table) for table in played)
    if worse - height > _LEAST_GAP:
        middle = (height + worse) / 2
        level = _short(middle, (middle + worse) / 2)
        for bound in (height, _short((height + middle) / 2, middle)):
            if covered := cover(mdp, wall.tied, wall.span, [mdp.rewards], bound, halvings=3):
                witness = {"level": level, "bound": bound, "cover": covered, **wall.witness}
                witness["biases"] = [list(evaluate(mdp, table).bias or ()) for table in played]
                witness["states"] = list(wall.states)
                certificate = _certificate(mdp, ends, witness)
                return NetworkWall(wall.states, probability, bound, level, certificate)
    return NetworkWall(wall.states, probability, height, worse)


def _crossings(first: Network, second: Network) -> Iterator[_Candidate]:
    """Two states whose order the networks reverse, in a layer with one number per state."""
    for k, width in enumerate(first.widths):
        last = k == first.depth - 1
        if width != 1 + last:
            continue
        one, other = (net.log_odds if last else net.stack.sums(k).table for net in (first, second))
        # Where the layer is affine in a single feature, tying two states ties them all.
        affine = len(first.features[0]) == 1 and (k == 0 or first.slope == 1)
        for i, j in combinations(range(first.states), 2):
            if (one[i][0] - one[j][0]) * (other[i][0] - other[j][0]) < 0:
                rest = [s for s in range(first.states) if affine and s not in (i, j)]
                yield _Candidate((i, j, *rest), (Fraction(0), Fraction(1)), {"layer": k})
                if affine:
                    break


def _height(mdp: MDP, wall: _Candidate) -> Fraction:
    """The best return among a few policies on the wall."""
    low, high = wall.span
    shares = {low + (high - low) * k / _SAMPLES for k in range(_SAMPLES + 1)}
    return max(gain(mdp, table) for p in shares for table in corners(mdp, wall.tied, p))


def _rounded_policy(network: Network) -> Table:
    rows = [[bounds.upper for bounds in row] for row in policy(network)]
    return tuple(tuple(p / sum(row) for p in row) for row in rows)


def _short(low: Fraction, high: Fraction) -> Fraction:
    """A decimal with few digits that is above low and at most high."""
    return next(x for k in count() if (x := round((low + high) / 2, k)) > low and x <= high)


def _certificate(mdp: MDP, ends: list[Network], witness: dict[str, Any]) -> Certificate:
    setting(mdp, "a wall")  # refuses, with the cause, what the checker's rule does not cover
    stack, other = (network.stack for network in ends)
    if stack.features.rank == mdp.states:
        witness["inverse"] = stack.features.right_inverse().document
    problem = {"model": mdp.model_document(), "rewards": mdp.rewards_document()}
    problem |= networks_document(stack, other)
    return Certificate("neural/wall", problem, witness).checked()


def unreachable(network: Network, logits: Any) -> Certificate | None:
    """A certificate that no first layer gives the policy of these logits; None if none is found.

    If the log-odds read one neuron of one feature, they are monotone in that feature.
    """
    wanted, top = exact_table(logits, "the logits"), network.stack.weights(network.depth - 1)
    if (network.depth, len(network.features[0]), network.actions, top.rank) != (2, 1, 2, 2):
        return None
    if network.slope < 0 or sum(a != b for a, b in top.table) != 1:
        return None
    odds, places = [a - b for a, b in wanted], network.features
    for i, j, k in combinations(sorted(range(network.states), key=places.__getitem__), 3):
        if places[i] < places[j] < places[k] and (odds[j] - odds[i]) * (odds[j] - odds[k]) > 0:
            problem = {**networks_document(network.stack), "logits": Matrix.of(wanted).document}
            witness = {"states": [i, j, k], "inverse": top.left_inverse().document}
            return Certificate("neural/unreachable", problem, witness).checked()
    return None
