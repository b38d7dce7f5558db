"""Policies in JSON or CSV files, and as they are typed on a command line."""

from collections.abc import Mapping
from fractions import Fraction
from pathlib import Path
from typing import Any

import numpy as np

from superlevel.errors import InputError
from superlevel.exact.numbers import ZERO, Table, readable
from superlevel.formats.csv_tables import CsvTable, find_header
from superlevel.formats.files import TABLE_SUFFIXES, naming, read_json, read_text, suffix
from superlevel.formats.models.csv_transitions import ACTION, PROBABILITY, STATE
from superlevel.formats.names import (
    Axis,
    is_list,
    is_nested,
    listing,
    shown,
    spelling,
    whole_number,
)
from superlevel.formats.numbers.distributions import as_fractions, offsets
from superlevel.formats.numbers.rationals import read_rationals
from superlevel.formats.numbers.raw import RawNumbers
from superlevel.tabular.model import MDP, integer_array

_COLUMNS = {"state": STATE, "action": ACTION, "probability": PROBABILITY}
_SURELY = Fraction(1)


def load_policy(path: str | Path, mdp: MDP) -> Table:
    """The policy in a .json or .csv file, as a table `[state][action]` for this model."""
    return read_policy(path, mdp)[0]


def read_policy(path: str | Path, mdp: MDP) -> tuple[Table, list[str]]:
    """The policy, and the repairs to its floats."""
    reader = _Reader(mdp)
    with naming(path):
        if suffix(path) in TABLE_SUFFIXES:
            return reader.from_csv(read_text(path))
        return reader.from_json(read_json(path))


def read_actions(given: str, mdp: MDP, where: str) -> list[int]:
    """The actions of "1,0" or "left, right", or of a .json or .csv policy that never randomises."""
    reader = _Reader(mdp)
    if suffix(given) not in (".json", *TABLE_SUFFIXES):
        return reader.from_words(given.split(","), where)
    policy = load_policy(given, mdp)
    for s, row in enumerate(policy):
        if _SURELY not in row:
            state = reader.states.label(s)
            raise InputError(f"{given}: {where} must take a single action in state {state}")
    return [row.index(_SURELY) for row in policy]


class _Reader:
    def __init__(self, mdp: MDP) -> None:
        self.mdp = mdp
        self.states = Axis("state", mdp.states, mdp.state_names)
        self.actions = Axis("action", mdp.actions, mdp.action_names)

    def from_words(self, words: list[str], where: str) -> list[int]:
        mdp, own = self.mdp, self.mdp.states - self.mdp.added_states
        if len(words) != own:
            raise InputError(
                f"{where} needs one action for each of the {own} states, separated by commas;"
                f" it has {len(words)}"
            )
        chosen = [self.actions.index(self._key(a.strip(), s), where) for s, a in enumerate(words)]
        for s, action in enumerate(chosen):
            if action not in mdp.available[s]:
                raise InputError(
                    f"{where} takes action {self.actions.label(action)} in state"
                    f" {self.states.label(s)}, where it is not available"
                )
        return chosen + [offered[0] for offered in mdp.available[own:]]

    def from_json(self, given: Any) -> tuple[Table, list[str]]:
        mdp, states = self.mdp, self.states
        if isinstance(given, Mapping):
            keys = [key for key in given if spelling(key) == "policy" and states.find(key) is None]
            given = _by_names(given, given[keys[0]], mdp) if len(keys) == 1 else given
        if isinstance(given, list) and len(given) == states.size - mdp.added_states:
            given = given + [None] * mdp.added_states
        listed = []
        for s, row in enumerate(states.spread(given, "the policy")):
            if isinstance(row, Mapping):
                row = {self._key(key, s): p for key, p in row.items()}
            if is_nested(row):
                row = self.actions.keyed(row, self._where(s))
                listed += [(s, a, p) for a, p in row.items() if p is not None]
            elif row is not None:
                listed.append((s, self._single_action(self._key(row, s), s), 1))
        state, action, shares = ([share[i] for share in listed] for i in range(3))

        def place(i: int) -> str:
            return f"the policy at state {states.label(state[i])}, action {action[i]}"

        return self._policy(state, action, RawNumbers(shares, place))

    def from_csv(self, text: str) -> tuple[Table, list[str]]:
        names = [*(self.states.names or ()), *(self.actions.names or ())]
        table = CsvTable(text, find_header(text, _COLUMNS), _COLUMNS, ("state", "action"), names)
        ignored = table.unless_mistaken_for("probability")

        def positions(axis: Axis, keys: list[Any]) -> list[int]:
            found = {key: axis.find(key) for key in dict.fromkeys(keys)}
            for stray in (key for key in found if found[key] is None):
                axis.index(stray, table.place(axis.kind, stray))
            return [found[key] or 0 for key in keys]

        state = positions(self.states, table.columns["state"])
        action = positions(self.actions, list(map(self._key, table.columns["action"], state)))
        is_random = "probability" in table.columns
        shares = table.numbers("probability")[0] if is_random else RawNumbers([1] * len(state))
        policy, repairs = self._policy(state, action, shares)
        return policy, repairs + ignored

    def _where(self, state: int) -> str:
        return f"the policy in state {self.states.label(state)}"

    def _key(self, key: Any, s: int) -> Any:
        """The number of the choice that a DRN file labels so in this state, or else the key."""
        names, first = self.mdp.choice_names, self.mdp.first_choice
        if not names or not isinstance(key, str) or whole_number(key) is not None:
            return key
        offered = names[first[s] : first[s + 1]]
        if offered.count(key) != 1:
            raise InputError(
                f"state {s} has no single choice labelled {shown(key)}; give a position from 0 "
                f"among {listing(offered)}"
            )
        return offered.index(key)

    def _single_action(self, given: Any, s: int) -> int:
        """An integer that is one action's position and another's name is refused."""
        actions = self.actions
        if type(given) is int and 0 <= given < actions.size and actions.find(given) != given:
            raise InputError(
                f"{self._where(s)} is {given}, but the actions are named "
                f"{listing(actions.names or ())}; write the name in quotes"
            )
        return actions.index(given, self._where(s))

    def _policy(
        self, states: list[int], actions: list[int], numbers: RawNumbers
    ) -> tuple[Table, list[str]]:
        """From entries in any order. A state with one action needs none."""
        mdp, state, action = self.mdp, integer_array(states), integer_array(actions)
        shares, offered = read_rationals(numbers), np.diff(mdp.first_choice)
        pairs = np.repeat(np.arange(mdp.states), offered) * mdp.actions + mdp.action
        unavailable = (shares.signs != 0) & ~np.isin(state * mdp.actions + action, pairs)
        for wrong, why in (shares.signs < 0, ""), (unavailable, ", but it is not available there"):
            if wrong.any():
                i = int(np.argmax(wrong))
                raise InputError(
                    f"{self._where(state[i])} gives action {self.actions.label(action[i])} the "
                    f"probability {readable(shares.value(shares.codes[i]))}{why}"
                )
        counts = np.bincount(state, minlength=mdp.states)
        if (missing := (counts == 0) & (offered > 1)).any():
            raise InputError(f"{self._where(int(np.argmax(missing)))} is missing")
        if not states:
            raise InputError("the policy is empty")
        given, order = np.flatnonzero(counts).tolist(), np.argsort(state, kind="stable")
        first, keys = offsets(counts[given]), action[order]
        rows, notes = as_fractions(first, keys, shares[order], lambda i: self._where(given[i]))
        table = [[ZERO] * mdp.actions for _ in range(mdp.states)]
        for s in np.flatnonzero(counts == 0).tolist():
            table[s][mdp.action[mdp.first_choice[s]]] = _SURELY
        for s, row in zip(given, rows, strict=True):
            for a, share in row.items():
                table[s][a] = share
        return tuple(map(tuple, table)), shares.repairs("policy's probability") + notes


def _by_names(answer: Mapping[str, Any], policy: Any, mdp: MDP) -> Any:
    """`solve --json` gives positions in its own lists of states and actions."""

    def names(key: str, wanted: object) -> list[str]:
        listed: Any = answer.get(key)
        return list(map(str, listed)) if wanted and is_list(listed) and is_list(policy) else []

    def named(row: Any) -> Any:
        if is_list(row) and len(row) == len(actions):
            return dict(zip(actions, row, strict=True))
        return actions[row] if type(row) is int and 0 <= row < len(actions) else row

    states, actions = names("states", mdp.state_names), names("actions", mdp.action_names)
    policy = list(map(named, policy)) if actions else policy
    return (
        dict(zip(states, policy, strict=True)) if states and len(states) == len(policy) else policy
    )
