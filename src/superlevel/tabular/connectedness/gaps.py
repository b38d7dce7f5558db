"""Where Corollary 1 ends: max-min against min-max when one of its assumptions is dropped.

A mixture of policies bounds min-max from below. Max-min is then no linear program, so it is bounded
from above within a family that has one parameter. This is for counterexamples, on small models.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from typing import Any

from superlevel.certificate import Certificate
from superlevel.errors import InputError
from superlevel.exact.linear_program import matrix_game
from superlevel.exact.numbers import Table, dot
from superlevel.tabular.chains import occupancy, occupancy_witness
from superlevel.tabular.connectedness.families import (
    Pair,
    acts_alike,
    aliased_actions,
    corners,
    cover,
    setting,
)
from superlevel.tabular.connectedness.paths import policy_of
from superlevel.tabular.model import MDP, TableLike

Mixture = dict[Table, Fraction]

_GRID = tuple(Fraction(k, 4) for k in range(5))


@dataclass(frozen=True)
class Gap:
    """Max-min is at most `max_min`, and min-max is at least `min_max`.

    If the first is smaller, the certificate shows it. If `equal`, both are one exact value.
    Otherwise nothing is decided.
    """

    max_min: Fraction
    min_max: Fraction
    equal: bool = False
    certificate: Certificate | None = None


def minimax_gap(
    mdp: MDP,
    vertices: Sequence[TableLike],
    *,
    aliased: Sequence[int] = (),
    convex: bool = True,
    deterministic: bool = False,
) -> Gap:
    """Compare both orders of play, for rewards in the convex hull of `vertices` or, if not
    `convex`, among them. Policies act alike in the `aliased` states, or are `deterministic`.
    """
    if not vertices:
        raise InputError("the set of rewards is empty")
    if aliased and deterministic:
        raise InputError("policies may be aliased or deterministic, not both")
    problem = setting(mdp, "a minimax gap")
    game = _Game(mdp, vertices, convex)
    pure = corners(mdp)
    hull_value, hull_mixture = game.value(pure)
    ceiling = game.min_max(pure)[0] if not convex else hull_value
    if aliased:
        action = aliased_actions(mdp, aliased)[0]
        families = [[(s, action) for s in aliased]]
        sampled = (policy for p in _GRID for policy in corners(mdp, families[0], p))
        played = [policy for policy in dict.fromkeys(sampled) if acts_alike(policy, aliased)]
        problem["aliased"] = list(aliased)
    else:
        jumping = [] if mdp.initial is None else mdp.pairs
        families = [[], *([(s, a)] for s, a in jumping if a != mdp.available[s][-1])]
        played = pure
    blends = [] if deterministic else game.blends(hull_mixture)
    attained = max(min(game.returns(p)) for p in [*played, *blends] if acts_alike(p, aliased))
    if attained == ceiling:
        return Gap(attained, attained, equal=True)

    lower, mixture = game.min_max(played)
    witness: dict[str, Any] | None
    if deterministic:
        witness, mixture = {"bound": attained}, {p: mixture.get(p, Fraction(0)) for p in pure}
    else:
        witness = next(_bounds_below(lower, game, families), None)
    if witness is None:
        return Gap(hull_value, lower)
    problem |= {"vertices": game.vertices, "convex": convex, "deterministic": deterministic}
    witness["mixture"] = list(mixture.values())
    witness["policies"] = [
        {"policy": mdp.flatten(policy), "occupancy": occupancy_witness(mdp, policy)}
        for policy in mixture
    ]
    certificate = Certificate("gap/minimax", problem, witness).checked()
    return Gap(witness["bound"], lower, certificate=certificate)


class _Game:
    """The matrix game of some policies against the vertices."""

    def __init__(self, mdp: MDP, vertices: Sequence[TableLike], convex: bool) -> None:
        self.mdp, self.tables, self.convex = mdp, vertices, convex
        self.vertices = [mdp.flatten(table, f"reward {j}") for j, table in enumerate(vertices)]
        self.occupancy: Callable[[Table], list[Fraction]] = cache(
            lambda policy: mdp.flatten(occupancy(mdp, policy))
        )

    def returns(self, policy: Table) -> list[Fraction]:
        visits = self.occupancy(policy)
        return [dot(vertex, visits) for vertex in self.vertices]

    def value(self, policies: Sequence[Table]) -> tuple[Fraction, Mixture]:
        """The best worst-case return of a lottery over the policies, and that lottery."""
        value, shares, _ = matrix_game(list(map(self.returns, policies)))
        return value, {p: share for p, share in zip(policies, shares, strict=True) if share}

    def min_max(self, policies: Sequence[Table]) -> tuple[Fraction, Mixture]:
        """What these policies secure once the reward is known, and those that are needed."""
        if self.convex:
            return self.value(policies)
        table = {policy: self.returns(policy) for policy in policies}
        replies = [max(table, key=lambda p: table[p][j]) for j in range(len(self.vertices))]
        secured = min(table[reply][j] for j, reply in enumerate(replies))
        return secured, dict.fromkeys(replies, Fraction(1, len(set(replies))))

    def blends(self, mixture: Mixture) -> list[Table]:
        """Policies that follow the lottery's occupancy, and one of its members where that is 0."""
        columns = zip(*map(self.occupancy, mixture), strict=True)
        visits = self.mdp.nest(dot(mixture.values(), column) for column in columns)
        return [policy_of(visits, member) for member in mixture]


def _bounds_below(
    lower: Fraction, game: _Game, families: Sequence[Sequence[Pair]]
) -> Iterator[dict[str, Any]]:
    """Bounds on max-min below `lower`: the best value on a grid if that holds, or a looser one."""
    for tied in families:
        sampled = max(game.value(corners(game.mdp, tied, p))[0] for p in (_GRID if tied else [0]))
        if sampled >= lower:
            continue
        for bound, halvings in ((sampled, 0), ((sampled + lower) / 2, 3)):
            if found := cover(game.mdp, tied, (0, 1), game.tables, bound, halvings=halvings):
                # Several tied pairs are those of the aliased states, which the problem names.
                named = {"tied": game.mdp.pairs.index(tied[0])} if len(tied) == 1 else {}
                yield {"bound": bound, "cover": found, **named}
