"""Theorem 2 of Zeng, Doan and Romberg (2023): a path between two networks that serves all rewards.

Each network walks, with its policy fixed, to a normal form that depends on the policy alone. A
bridge of normal forms joins the two, on which the occupancy mixes those of the ends.
"""

from dataclasses import dataclass
from fractions import Fraction
from typing import ClassVar, NamedTuple

from superlevel.certificate import Certificate, vector_document
from superlevel.errors import InputError
from superlevel.exact.matrices import Matrix
from superlevel.exact.numbers import Number, to_flint
from superlevel.neural.balls import Balls, Bounds, rounded_log_odds
from superlevel.neural.conditions import control_layer, require_alike, require_fit
from superlevel.neural.network import Network, networks_document
from superlevel.neural.normal_form import Section, normalise
from superlevel.neural.returns import SoftmaxChain
from superlevel.neural.walk import Walk
from superlevel.tabular.connectedness.paths import checked_position
from superlevel.tabular.model import MDP, TableLike


class Profile(NamedTuple):
    """For plots: the return at each position on the path, and on the straight line of weights."""

    positions: list[float]
    path: list[float]
    line: list[float]


@dataclass(frozen=True, repr=False, eq=False)
class NetworkPath:
    """Positions run from 0, the first network, to 1, the second. The bridge is the middle third."""

    BRIDGE: ClassVar[tuple[Fraction, Fraction]] = Fraction(1, 3), Fraction(2, 3)

    first: Network
    second: Network
    legs: tuple[Walk, Walk]
    certificate: Certificate
    _section: Section
    _chain: SoftmaxChain

    @property
    def segments(self) -> int:
        """How many exact segments the two legs have together."""
        return sum(len(leg.segments) for leg in self.legs)

    @property
    def control(self) -> int:
        """The layer, from 1, that changes on the bridge."""
        return self._section.control + 1

    def share(self, position: Number) -> Fraction:
        """The x for which the occupancy at a position is (1 - x) d1 + x d2."""
        return min(max(3 * checked_position(position) - 1, Fraction(0)), Fraction(1))

    def position(self, share: Fraction) -> Fraction:
        """A position with that share: 0 for 0, and 1 for 1."""
        return share if share in (0, 1) else (1 + share) / 3

    def at(self, position: Number) -> Network:
        """The network at a position. On the legs it is exact. Inside the bridge the true weights
        are irrational, and the log-odds of this network are within 2^-94 of the true ones.
        """
        place, share = checked_position(position), self.share(position)
        if share in (0, 1):
            return self.legs[int(share)].at(3 * min(place, 1 - place))
        return self._section.realise(self._mixed_log_odds(share)).network

    def _mixed_log_odds(self, share: Fraction) -> Matrix:
        """Of the policy that plays in proportion to the mixture of the two ends' flows."""
        visited, offered = self._chain.visited, self._chain.mdp.available

        def mixed() -> Balls:
            one, other = (self._chain.flows(end.log_odds) for end in (self.first, self.second))
            x = to_flint(share)
            return [[(1 - x) * one[s][a] + x * other[s][a] for a in offered[s]] for s in visited]

        # The flows say nothing of unvisited states or unavailable actions. These go straight.
        straight = self.first.stack.log_odds.toward(self.second.stack.log_odds, share)
        log_odds = list(map(list, straight.table))
        for s, row in zip(visited, rounded_log_odds(mixed), strict=True):
            for a, odds in zip(offered[s], row, strict=True):
                log_odds[s][a] = odds + log_odds[s][offered[s][-1]]
        return Matrix.of(log_odds)

    def end_returns(self, rewards: TableLike | None = None) -> tuple[Bounds, Bounds]:
        """The returns of the two networks, under the model's rewards unless others are given."""
        value = self._chain.value
        return value(self.first.log_odds, rewards), value(self.second.log_odds, rewards)

    def gain(self, position: Number) -> Bounds:
        """The return of `at(position)`, found by evaluating that network."""
        return self._chain.value(self.at(position).log_odds)

    def straight_gain(self, position: Number) -> Bounds:
        """The return at that position on the straight line between the two networks' weights."""
        between = self.first.stack.toward(self.second.stack, checked_position(position))
        return self._chain.value(between.log_odds.table)

    def profile(self, points: int = 61) -> Profile:
        if points < 2:
            raise InputError(f"a profile needs at least 2 points, not {points}")
        places = [Fraction(i, points - 1) for i in range(points)]
        curves = (places, map(self.gain, places), map(self.straight_gain, places))
        return Profile(*([float(x) for x in curve] for curve in curves))

    def __repr__(self) -> str:
        return f"<NetworkPath of {self.segments} segments and a bridge>"


def connect(
    mdp: MDP,
    first: Network,
    second: Network,
    discount: Number | None = None,
    *,
    control: int | None = None,
) -> NetworkPath:
    """The certified path from one network to another, on which no return dips below both ends.

    `control` is the layer, from 1, that the construction solves for; by default the quickest.
    Where the start matters to the average reward, it is `mdp.initial`.
    """
    require_alike(first, second)
    require_fit(mdp, first)
    layer = control_layer(first, second, control=control)
    chain = SoftmaxChain(mdp, discount)
    section = Section(first.stack, layer, [first.stack.log_odds, second.stack.log_odds])
    legs = normalise(first.stack, section), normalise(second.stack, section)
    problem = {"model": mdp.model_document(), **networks_document(first.stack, second.stack)}
    witness: dict[str, object] = {
        "legs": [leg.document for leg in legs],
        "section": section.document,
    }
    if len(chain.classes) == 1:
        witness["root"] = chain.classes[0][0]
    else:
        problem["initial"] = vector_document(mdp.start)
    if chain.discount is not None:
        problem |= {"discount": chain.discount, "initial": vector_document(mdp.start)}
    certificate = Certificate("neural/path", problem, witness).checked()
    return NetworkPath(first, second, legs, certificate, section, chain)
