"""Models as nested lists and mappings, which is how JSON holds them."""

import math
from collections.abc import Mapping, Sequence
from itertools import chain, compress
from numbers import Real
from typing import Any

from superlevel.errors import InputError
from superlevel.formats.limits import require_size
from superlevel.formats.models.axes import CHOOSE_AXES, precedes
from superlevel.formats.models.raw import Graph, RawModel
from superlevel.formats.names import (
    Axis,
    is_list,
    is_nested,
    known_fields,
    listing,
    require_one_spelling,
    shown,
    spelling,
    whole_number,
)
from superlevel.formats.numbers.raw import RawNumbers

MODEL_FIELDS = {
    "transitions": (
        "P",
        "Q",
        "transition",
        "transition_matrix",
        "transition_probabilities",
        "sparse transitions",
    ),
    "rewards": ("R", "reward", "reward_matrix"),
    "initial": ("start", "init", "initial_state", "initial_distribution"),
    "state_names": ("states",),
    "action_names": ("actions",),
}
_REMARKS = frozenset({"name", "title", "description", "comment", "source", "$schema"})
_NUMBER_TYPES = frozenset({int, float})


def model_fields(given: Mapping[str, Any], what: str) -> tuple[dict[str, Any], list[str]]:
    """The fields of a JSON or NPZ model, and a note on any others."""
    fields, others = known_fields(given, MODEL_FIELDS, what)
    if "transitions" not in fields:
        raise InputError(
            f"there is no {what} 'transitions' or 'P'; found: {listing(given) or 'none'}"
        )
    others = [key for key in others if key.lower() not in _REMARKS]
    return fields, [f"ignored the {what} {listing(others)}"] if others else []


def read_document(document: Any, order: str | None) -> RawModel:
    document = document if isinstance(document, dict) else {"P": document}
    given = document.get("labels")  # in any other form, it is some other tool's remark
    are_sets = isinstance(given, dict) and all(map(is_list, given.values()))
    labels = document.pop("labels") if are_sets else {}
    fields, notes = model_fields(document, "key")
    ours = "transitions" in map(spelling, document)  # other keys come with other tools' habits
    if order is None and not ours and _is_cube(fields["transitions"]):
        raise InputError(
            "there are as many actions as states, so both orders of the axes fit: "
            f"{CHOOSE_AXES}. The key 'transitions' always means the first"
        )
    raw = read_nested(**fields, order=order)
    for name, listed in labels.items():
        where = f"the label {shown(name)}"
        labels[name] = sorted({raw.graph.states.index(s, where) for s in listed})
    raw.labels, raw.repairs = labels, notes
    return raw


def _is_cube(given: Any) -> bool:
    def full(value: Any) -> bool:
        return is_list(value) and len(value) == len(given) > 1

    return full(given) and all(full(rows) and all(map(full, rows)) for rows in given)


def read_nested(
    transitions: Any,
    rewards: Any = None,
    initial: Any = None,
    state_names: Any = None,
    action_names: Any = None,
    order: str | None = None,
) -> RawModel:
    if not is_nested(transitions):
        raise InputError(f"the transitions must be a list P[s][a][t], not {shown(transitions)}")
    if order is not None:
        if _depth(rewards) == _depth(transitions):
            rewards = _state_first(rewards, order, "the rewards")
        transitions = _state_first(transitions, order, "the transitions")
    states = named_axis("state", len(transitions), state_names, _keys([transitions]))
    require_size(states.size, 1)
    table = states.spread(transitions, "the transitions")
    if _depth(table) == 2 and not any(_depth(rows) > 1 for rows in table):  # a Markov chain
        table = [[row] for row in table]
        if rewards is not None:  # a row of rewards is by next state, unless it is [r]
            rewards = [
                [row] if _depth(row) == 1 and not (is_list(row) and len(row) == 1) else row
                for row in states.spread(rewards, "the rewards")
            ]
    widest = max((len(rows) for rows in table if is_nested(rows)), default=0)
    actions = named_axis("action", widest, action_names, _keys(table))
    require_size(states.size, actions.size)
    row: Any = table[0][0] if is_list(table[0]) and len(table[0]) else None
    if order is None and is_list(row) and len(row) == actions.size != states.size:
        raise InputError(
            f"state 0, action 0 has length {len(row)}, but the number of states is {states.size}. "
            "For P[a][s][t], give --axes action,state,next"
        )
    graph = Graph(states, actions, state=[], action=[], first_entry=[0], successor=[])
    rows, paid = _add_choices(graph, table, rewards)
    probability = graph.per_entry(_add_entries(graph, rows), "probability")
    raw = RawModel(graph, probability, initial=read_initial(initial, states))
    if any(map(is_nested, paid)):
        each = [x for c, reward in enumerate(paid) for x in _entry_rewards(graph, c, reward)]
        raw.entry_rewards = graph.per_entry(each, "reward")
    else:
        raw.rewards = [graph.per_choice(paid, "reward")]
    return raw


def named_axis(kind: str, size: int, given: Any, keys: Sequence[Any] = ()) -> Axis:
    """States or actions: named as given, or else by the keys that the model uses for them."""
    given = given.tolist() if hasattr(given, "tolist") else given
    if given is None or type(given) is int:
        count, numbers = max(len(keys), given or 0), set(map(whole_number, keys))
        if (
            None not in numbers
            and len(numbers) == len(keys)
            and all(n in range(count) for n in numbers)
        ):
            axis = Axis(kind, max(size, count if keys else 0))
        else:
            axis = Axis(kind, max(size, len(keys)), list(map(str, keys)))
        if given not in (None, axis.size):
            raise InputError(
                f"the number of {kind}s is given as {shown(given)}, but is {axis.size}"
            )
        return axis
    if not is_list(given) or not all(type(name) in (str, int) for name in given):
        raise InputError(f"the {kind}s must be a list of names")
    if len(given) < size or (len(given) > size and not keys):
        raise InputError(f"there are {len(given)} {kind} names, but {size} {kind}s")
    return Axis.named(kind, list(map(str, given)))


def read_initial(given: Any, states: Axis) -> tuple[Sequence[int], RawNumbers] | None:
    """A start state, or a distribution as a full list or a mapping."""
    if given is None:
        return None
    where = "the initial distribution"
    if hasattr(given, "flat") and given.ndim == 1:
        start, shares = list(range(states.size)), states.spread(given, where)
    else:
        given = given.tolist() if hasattr(given, "flat") else given
        found = states.keyed(given if is_nested(given) else {given: 1}, where)
        start, shares = list(found), list(found.values())
    return start, RawNumbers(shares, lambda i: f"{where} at state {states.label(start[i])}")


def marks_unavailable(reward: object) -> bool:
    if isinstance(reward, str):
        return reward.strip().lower() in ("-inf", "-infinity")
    return isinstance(reward, float | Real) and reward == -math.inf


def _add_choices(graph: Graph, table: Sequence[Any], rewards: Any) -> tuple[list[Any], list[Any]]:
    """Lists the available choices in the graph, and returns their rows and their rewards."""
    states, actions, state, action, _, _ = graph
    rows, paid = [], []
    per_state: Sequence[Any] = (
        [0] * states.size if rewards is None else states.spread(rewards, "the rewards")
    )
    for s, (offered, earned) in enumerate(zip(table, per_state, strict=True)):
        name = states.label(s)
        try:
            offered = actions.keyed({} if offered is None else offered, f"state {name}")
        except InputError as error:
            hint = "; write null for an unavailable action" if is_list(offered) else ""
            raise InputError(f"{error}{hint}") from None
        per_action = is_nested(earned)
        if per_action:
            earned = actions.keyed(earned, f"the row of rewards of state {name}")
        for a, row in offered.items():
            reward = earned.get(a) if per_action else earned
            if row is not None and not marks_unavailable(reward):
                state.append(s)
                action.append(a)
                rows.append(row)
                paid.append(reward)
    return rows, paid


def _add_entries(graph: Graph, rows: Sequence[Any]) -> list[Any]:
    """Lists the entries of dense or sparse rows, without plain zeros; returns their numbers."""
    states, first, successor = graph.states, graph.first_entry, graph.successor
    given: list[Any] = []
    known: dict[Any, int] = {}
    for c, row in enumerate(rows):
        if isinstance(row, dict | Mapping):
            for key in row:
                if key not in known:
                    known[key] = states.index(key, graph.choice_name(c))
            successor += map(known.__getitem__, row)
            given += row.values()
        else:
            if not (is_list(row) and len(row) == states.size):
                states.spread(row, graph.choice_name(c))
            keep = (
                row
                if set(map(type, row)) <= _NUMBER_TYPES
                else [type(p) not in _NUMBER_TYPES or p for p in row]
            )
            successor += compress(range(states.size), keep)
            given += compress(row, keep)
        first.append(len(given))
    require_one_spelling("state", known)
    return given


def _entry_rewards(graph: Graph, c: int, reward: Any) -> list[Any]:
    reached = graph.successor[graph.first_entry[c] : graph.first_entry[c + 1]]
    states, where = graph.states, f"the reward at {graph.choice_name(c)}"
    if isinstance(reward, Mapping):
        listed = states.keyed(reward, where)
        return [listed.get(t, 0) for t in reached]
    if is_list(reward):
        row = states.spread(reward, where)
        return [row[t] for t in reached]
    return [reward] * len(reached)


def _depth(value: Any) -> int:
    """How many lists or mappings enclose the first number, counted up to 4."""
    depth = 0
    while depth < 4 and is_nested(value):
        items = value.values() if isinstance(value, Mapping) else value
        depth, value = depth + 1, next((v for v in items if v is not None), None)
    return depth


def _keys(containers: Sequence[Any]) -> list[Any]:
    return list(dict.fromkeys(chain.from_iterable(c for c in containers if isinstance(c, Mapping))))


def _state_first(given: Any, order: str, what: str) -> Any:
    """The axes sorted into state, action, next, by swapping neighbours."""

    def swapped(lists: Any) -> list[Any]:
        if not (is_list(lists) and all(map(is_list, lists))) or len(set(map(len, lists))) > 1:
            raise InputError(f"{what} must be full lists to have the axes {order}")
        return list(zip(*lists, strict=True))

    rank = list(map(["state", "action", "next"].index, order.split(",")))
    if _depth(given) == 2:  # a Markov chain
        return swapped(given) if precedes(order, "next", "state") else given
    for i in 0, 1, 0:
        if rank[i] > rank[i + 1]:
            rank[i], rank[i + 1] = rank[i + 1], rank[i]
            given = list(map(swapped, given)) if i else swapped(given)
    return given
