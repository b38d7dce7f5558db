"""JSON files that hold one reward table, or a convex set of them."""

from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from pathlib import Path
from typing import Any, Literal

from superlevel.errors import InputError
from superlevel.exact.numbers import Table
from superlevel.formats.files import naming, read_json
from superlevel.formats.names import (
    Axis,
    is_list,
    is_nested,
    known_fields,
    listing,
    shown,
    whole_number,
)
from superlevel.formats.numbers.rationals import read_rationals
from superlevel.formats.numbers.raw import Place, RawNumbers
from superlevel.robust import Ball, Box, Inequalities, Inequality, RewardSet, Vertices
from superlevel.tabular.model import MDP

_SET_FIELDS = {
    "vertices": (),
    "lower": (),
    "upper": (),
    "inequalities": (),
    "center": ("centre",),
    "radius": (),
    "norm": (),
    "description": ("comment",),
}
_ROW_FIELDS = dict.fromkeys(("coefficients", "at_least", "at_most", "equals", "description"), ())
_FORMS = (
    '"vertices"; "lower" and "upper"; "center", "radius" and "norm"; or "inequalities", to which'
    ' "lower" and "upper" may be added'
)


def load_rewards(path: str | Path, mdp: MDP) -> Table:
    """The table `[state][action]` in a file, which holds it bare or under "rewards"."""
    reader = _Reader(mdp)
    with naming(path):
        given = read_json(path)
        if isinstance(given, Mapping):
            keys = [
                k for k in ("rewards", "reward") if k in given and reader.states.find(k) is None
            ]
            given = given[keys[0]] if keys else given
        return reader.table(given, "the rewards")


def load_reward_set(path: str | Path, mdp: MDP) -> RewardSet:
    """The set of rewards that a file describes for this model."""
    return read_reward_set(path, mdp)[0]


def read_reward_set(path: str | Path, mdp: MDP) -> tuple[RewardSet, list[str]]:
    """The set, and the repairs to its floats."""
    reader = _Reader(mdp)
    with naming(path):
        return reader.reward_set(read_json(path)), reader.repairs


class _Reader:
    def __init__(self, mdp: MDP) -> None:
        self.mdp = mdp
        self.states = Axis("state", mdp.states - mdp.added_states, mdp.state_names)
        self.actions = Axis("action", mdp.actions, mdp.action_names)
        self.repairs: list[str] = []

    def reward_set(self, document: Any) -> RewardSet:
        given = _fields(document, _SET_FIELDS, "the reward set", f"; it needs {_FORMS}")
        keys = set(given)
        if keys == {"vertices"}:
            listed = _numbered(given, "vertices")
            return Vertices(tuple(self.table(vertex, f"vertex {k}") for k, vertex in listed))
        if keys == {"center", "radius", "norm"}:
            radius = self.number(given["radius"], "the radius")
            return Ball(self.table(given["center"], "the center"), radius, _norm(given["norm"]))
        ends = {end: self.end(given[end], end) for end in ("lower", "upper") if end in given}
        if keys == {"lower", "upper"}:
            return Box(**ends)
        if keys - {"lower", "upper"} == {"inequalities"}:
            rows = _numbered(given, "inequalities")
            return Inequalities(tuple(self.inequality(row, i) for i, row in rows), **ends)
        raise InputError(f"a reward set needs {_FORMS}. Found: {listing(given) or 'none of them'}")

    def inequality(self, row: Any, number: int) -> Inequality:
        where = f"inequality {number}"
        given = _fields(row, _ROW_FIELDS, where)
        coefficients = given.pop("coefficients", None)
        if coefficients is None or not given or ("equals" in given and len(given) > 1):
            raise InputError(
                f'{where} needs "coefficients", and "equals" or else "at_least", "at_most" or both'
            )
        limits = {key: self.number(limit, f"{key} of {where}") for key, limit in given.items()}
        low, high = (limits.get(key, limits.get("equals")) for key in ("at_least", "at_most"))
        return Inequality(self.table(coefficients, where, gaps=0), low, high)

    def end(self, given: Any, where: str) -> Table:
        """One number may stand for a whole side of a box."""
        return self.table(given if is_nested(given) else [given] * self.states.size, where)

    def table(self, given: Any, where: str, gaps: int | None = None) -> Table:
        """A state may have one number for all its actions, as in a model's rewards."""
        mdp, rows = self.mdp, []
        for s, row in enumerate(self.states.spread(given, where, gaps)):
            place = f"{where}, state {self.states.label(s)}"
            rows.append(
                self.actions.spread(row, place, gaps) if is_nested(row) else [row] * mdp.actions
            )
        rows += [[0] * mdp.actions] * mdp.added_states

        def choice(c: int) -> str:
            s, a = mdp.pairs[c]
            return f"{where}, state {self.states.label(s)}, action {self.actions.label(a)}"

        listed = [rows[s][a] for s, a in mdp.pairs]
        if None in listed:
            raise InputError(f"{choice(listed.index(None))} is missing")
        return mdp.nest(self.numbers(listed, choice, f"entry of {where}"))

    def number(self, given: Any, where: str) -> Fraction:
        return self.numbers([given], lambda _: where, where.removeprefix("the "))[0]

    def numbers(self, given: Sequence[Any], place: Place, what: str) -> list[Fraction]:
        numbers = read_rationals(RawNumbers(given, place))
        self.repairs += numbers.repairs(what)
        return numbers.fractions()


def _fields(
    given: Any, names: Mapping[str, Sequence[str]], where: str, hint: str = ""
) -> dict[str, Any]:
    if not isinstance(given, Mapping):
        raise InputError(f"{where} must be a JSON object, not {shown(given)}{hint}")
    found, unknown = known_fields(given, names, "key")
    if unknown:
        raise InputError(f"{where} has the unknown key {shown(unknown[0])}{hint}")
    return {key: value for key, value in found.items() if key != "description"}


def _numbered(given: Mapping[str, Any], key: str) -> Iterator[tuple[int, Any]]:
    if not is_list(given[key]):
        raise InputError(f'"{key}" must be a list, not {shown(given[key])}')
    return enumerate(given[key])


def _norm(given: Any) -> Literal[1, 2, "inf"]:
    if whole_number(given) in (1, 2):
        return 1 if whole_number(given) == 1 else 2
    if isinstance(given, str | float) and str(given).strip().lower() in ("inf", "infinity"):
        return "inf"
    raise InputError(f'the norm must be 1, 2 or "inf", not {shown(given)}')
