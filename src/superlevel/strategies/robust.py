"""Convex sets of rewards for a given MDP: never empty, and always compact."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import partial
from typing import Literal

from hypothesis.errors import InvalidArgument
from hypothesis.strategies import SearchStrategy

from superlevel.exact.numbers import Table, dot
from superlevel.robust import Ball, Box, Inequalities, Inequality, RewardSet, Vertices
from superlevel.strategies.choices import Choices, generator
from superlevel.strategies.numbers import between
from superlevel.strategies.tape import Dimension
from superlevel.tabular.model import MDP

_UNIT = between(0, 1)
_COEFFICIENTS = between(-2, 2)[:5]
_RADII = (*_UNIT[1:], Fraction(0), Fraction(3))


def _tables(
    choices: Choices, mdp: MDP, name: str, options: Sequence[Fraction], axis: Dimension
) -> tuple[Table, ...]:
    drawn = choices.table(name, options, axis, ("state", mdp.states), ("action", mdp.actions))
    return tuple(mdp.nest(table[s][a] for s, a in mdp.pairs) for table in drawn)


def _vertices(choices: Choices, mdp: MDP) -> Vertices:
    count = choices.size("vertex", 1, 4)
    return Vertices(_tables(choices, mdp, "vertices", _UNIT, ("vertex", count)))


def _box(choices: Choices, mdp: MDP) -> Box:
    corners = list(map(mdp.flatten, _tables(choices, mdp, "corners", _UNIT, ("corner", 2))))
    return Box(mdp.nest(map(min, *corners)), mdp.nest(map(max, *corners)))


def _inequalities(choices: Choices, mdp: MDP) -> Inequalities:
    """Cuts of the unit box that all keep one drawn reward; those with no slack pass through it."""
    axis = "inequality", choices.size("inequality", 1, 4)
    (kept,) = _tables(choices, mdp, "kept reward", _UNIT[::-1], ("kept", 1))
    normals = _tables(choices, mdp, "normals", _COEFFICIENTS, axis)
    slacks = choices.table("slacks", _UNIT, axis)
    senses = choices.table("senses", (">=", "<=", "=="), axis)
    rows = []
    for normal, slack, sense in zip(normals, slacks, senses, strict=True):
        level = dot(mdp.flatten(normal), mdp.flatten(kept))
        limits = {">=": (level - slack, None), "<=": (None, level + slack), "==": (level, level)}
        rows.append(Inequality(normal, *limits[sense]))
    lower, upper = (mdp.nest([Fraction(end)] * mdp.choices) for end in (0, 1))
    return Inequalities(tuple(rows), lower, upper)


def _ball(choices: Choices, mdp: MDP, norm: Literal[1, 2, "inf"]) -> Ball:
    (center,) = _tables(choices, mdp, "center", _UNIT, ("center", 1))
    return Ball(center, choices.pick("radius", _RADII), norm)


_BUILDERS: dict[str, Callable[[Choices, MDP], RewardSet]] = {
    "vertices": _vertices,
    "box": _box,
    "inequalities": _inequalities,
    "ball-1": partial(_ball, norm=1),
    "ball-2": partial(_ball, norm=2),
    "ball-inf": partial(_ball, norm="inf"),
}
REWARD_SET_KINDS = tuple(_BUILDERS)


def reward_sets(mdp: MDP, *, kinds: Sequence[str] = REWARD_SET_KINDS) -> SearchStrategy[RewardSet]:
    """Sets of the kinds "vertices", "box", "inequalities", "ball-1", "ball-2" and "ball-inf".

    The first three lie within [0, 1], and so do the centres of the balls.
    """
    if not kinds or not set(kinds) <= set(REWARD_SET_KINDS):
        raise InvalidArgument(
            f"kinds is {kinds!r}; list one or more of {', '.join(REWARD_SET_KINDS)}"
        )
    builders = [_BUILDERS[kind] for kind in kinds]
    return generator(lambda choices: choices.pick("set kind", builders)(choices, mdp))
