"""Policies in JSON or CSV files, and as they are typed on a command line."""

from collections.abc import Mapping
from fractions import Fraction
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np

from superlevel.errors import InputError
from superlevel.exact.numbers import Table, readable
from superlevel.formats.csv_tables import CsvTable, find_header
from superlevel.formats.files import TABLE_SUFFIXES, naming, read_json, read_text, suffix
from superlevel.formats.models.csv_transitions import ACTION, PROBABILITY, STATE
from superlevel.formats.models.raw import choice_names, label
from superlevel.formats.names import (
    Axis,
    is_list,
    is_nested,
    listing,
    shown,
    spelling,
    whole_number,
)
from superlevel.formats.numbers.distributions import distributions
from superlevel.formats.numbers.rationals import read_rationals
from superlevel.formats.numbers.raw import RawNumbers
from superlevel.tabular.model import MDP, ZERO, integer_array

Shares = tuple[list[int], list[int], RawNumbers]  # states, actions and their probabilities
_COLUMNS = {"state": STATE, "action": ACTION, "probability": PROBABILITY}


def load_policy(path: str | Path, mdp: MDP) -> Table:
    """The policy in a .json or .csv file, as a table `[state][action]` for this model."""
    return read_policy(path, mdp)[0]


def read_policy(path: str | Path, mdp: MDP) -> tuple[Table, list[str]]:
    """The policy, and the repairs to its floats."""
    states = Axis("state", mdp.states, mdp.state_names)
    actions = Axis("action", mdp.actions, mdp.action_names)
    with naming(path):
        if suffix(path) not in TABLE_SUFFIXES:
            return _table(_from_document(read_json(path), mdp, states, actions), mdp, [])
        text = read_text(path)
        names = [*(mdp.state_names or ()), *(mdp.action_names or ())]
        sheet = CsvTable(text, find_header(text, _COLUMNS), _COLUMNS, ("state", "action"), names)
        notes = sheet.unless_mistaken_for("probability")
        return _table(_from_sheet(sheet, mdp, states, actions), mdp, notes)


def read_actions(given: str, mdp: MDP, where: str) -> list[int]:
    """The actions of "1,0" or "left, right", or of a .json or .csv policy that never randomises."""
    if suffix(given) in (".json", *TABLE_SUFFIXES):
        policy = load_policy(given, mdp)
        for s, row in enumerate(policy):
            if 1 not in row:
                state = label(s, mdp.state_names)
                raise InputError(f"{given}: {where} must take a single action in state {state}")
        return [row.index(max(row)) for row in policy]
    actions, own = Axis("action", mdp.actions, mdp.action_names), mdp.states - mdp.added_states
    listed = given.split(",")
    if len(listed) != own:
        raise InputError(
            f"{where} needs one action for each of the {own} states, separated by commas;"
            f" it has {len(listed)}"
        )
    chosen = [actions.index(_labelled(a.strip(), mdp, s), where) for s, a in enumerate(listed)]
    for s, action in enumerate(chosen):
        if action not in mdp.available[s]:
            raise InputError(
                f"{where} takes action {label(action, mdp.action_names)} in state"
                f" {label(s, mdp.state_names)}, where it is not available"
            )
    return chosen + [offered[0] for offered in mdp.available[own:]]


def _labelled(key: Any, mdp: MDP, s: int) -> Any:
    """The number of the choice that a DRN file labels so in this state. Other keys pass through."""
    if (
        not (names := choice_names(mdp))
        or not isinstance(key, str)
        or whole_number(key) is not None
    ):
        return key
    offered = names[mdp.first_choice[s] : mdp.first_choice[s + 1]]
    if offered.count(key) != 1:
        raise InputError(
            f"state {s} has no single choice labelled {shown(key)}; give a position from 0 among "
            f"{listing(offered)}"
        )
    return offered.index(key)


def _from_document(given: Any, mdp: MDP, states: Axis, actions: Axis) -> Shares:
    if isinstance(given, Mapping):
        wrapped = [key for key in given if spelling(key) == "policy" and states.find(key) is None]
        given = _by_names(given, given[wrapped[0]], mdp) if len(wrapped) == 1 else given
    if isinstance(given, list) and len(given) == states.size - mdp.added_states:
        given = given + [None] * mdp.added_states
    listed = []
    for s, row in enumerate(states.spread(given, "the policy")):
        where = f"the policy in state {label(s, states.names)}"
        if isinstance(row, Mapping):
            row = {_labelled(key, mdp, s): p for key, p in row.items()}
        if is_nested(row):
            listed += [(s, a, p) for a, p in actions.keyed(row, where).items() if p is not None]
        elif row is not None:
            listed.append((s, _single_action(_labelled(row, mdp, s), actions, where), 1))
    state, action, shares = ([share[i] for share in listed] for i in range(3))
    return (
        state,
        action,
        RawNumbers(
            shares,
            lambda i: f"the policy at state {label(state[i], states.names)}, action {action[i]}",
        ),
    )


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


def _single_action(given: Any, actions: Axis, where: str) -> int:
    """An integer that is one action's position and another's name is refused."""
    by_name = actions.find(given)
    if type(given) is int and 0 <= given < actions.size and by_name != given:
        raise InputError(
            f"{where} is {given}, but the actions are named {listing(actions.names or ())}; "
            "write the name in quotes"
        )
    return actions.index(given, where)


def _from_sheet(sheet: CsvTable, mdp: MDP, states: Axis, actions: Axis) -> Shares:
    def positions(axis: Axis, keys: list[Any]) -> list[int]:
        found = {key: axis.find(key) for key in dict.fromkeys(keys)}
        for stray in (key for key in found if found[key] is None):
            axis.index(stray, sheet.place(axis.kind, stray))
        return [found[key] or 0 for key in keys]

    state = positions(states, sheet.columns["state"])
    cells = zip(sheet.columns["action"], state, strict=True)
    action = positions(actions, [_labelled(key, mdp, s) for key, s in cells])
    if "probability" in sheet.columns:
        return state, action, sheet.numbers("probability")[0]
    return state, action, RawNumbers([1] * len(state), str)


def _table(shares: Shares, mdp: MDP, ignored: list[str]) -> tuple[Table, list[str]]:
    state, action = integer_array(shares[0]), integer_array(shares[1])
    column = read_rationals(*shares[2])

    def where(s: int) -> str:
        return f"the policy in state {label(s, mdp.state_names)}"

    signs = column.numerator[column.codes]
    offered = np.repeat(np.arange(mdp.states), np.diff(mdp.first_choice)) * mdp.actions + mdp.action
    unavailable = (signs != 0) & ~np.isin(state * mdp.actions + action, offered)
    for wrong, why in (signs < 0, ""), (unavailable, ", but it is not available there"):
        if wrong.any():
            i = int(np.argmax(wrong))
            raise InputError(
                f"{where(state[i])} gives action {label(action[i], mdp.action_names)} the "
                f"probability {readable(column.value(column.codes[i]))}{why}"
            )
    given = np.unique(state)
    forced = np.diff(mdp.first_choice) == 1
    forced[given] = True
    if not forced.all():
        raise InputError(f"{where(int(np.argmin(forced)))} is missing")

    kept = np.flatnonzero(signs)
    kept = kept[np.argsort(state[kept], kind="stable")]
    first = np.append(np.searchsorted(state[kept], given), len(kept))
    if not len(given):
        raise InputError("the policy is empty")
    weight, notes = distributions(first, column[kept], lambda i: where(given[i]), normalize=False)
    rows = [[ZERO] * mdp.actions for _ in range(mdp.states)]
    for s in np.setdiff1d(np.arange(mdp.states), given).tolist():
        rows[s][mdp.action[mdp.first_choice[s]]] = Fraction(1)
    chosen, weights = action[kept].tolist(), weight.tolist()
    for s, (low, high) in zip(given.tolist(), pairwise(first.tolist()), strict=True):
        total = sum(weights[low:high])
        for a, w in zip(chosen[low:high], weights[low:high], strict=True):
            rows[s][a] += Fraction(w, total)
    return tuple(map(tuple, rows)), column.repairs("policy's probability") + notes + ignored
