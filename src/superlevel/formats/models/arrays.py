"""Models as dense or sparse arrays, in the conventions of QuantEcon, pymdptoolbox and MATLAB."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from superlevel.errors import InputError
from superlevel.formats.limits import require_size
from superlevel.formats.models.axes import (
    ACTION_FIRST,
    ACTION_LAST,
    CHOOSE_AXES,
    STATE_FIRST,
    axis_order,
    precedes,
)
from superlevel.formats.models.nested import (
    marks_unavailable,
    named_axis,
    read_initial,
    read_nested,
)
from superlevel.formats.models.raw import Graph, RawModel
from superlevel.formats.names import is_list
from superlevel.formats.numbers.distributions import offsets
from superlevel.tabular.model import MDP, Integers

Array = NDArray[Any]


def from_arrays(
    transitions: Any,
    rewards: Any = None,
    *,
    axes: str | None = None,
    s_indices: Any = None,
    a_indices: Any = None,
    initial: Any = None,
    state_names: Any = None,
    action_names: Any = None,
    normalize: bool = False,
) -> MDP:
    """A model from lists, NumPy arrays or SciPy sparse matrices, of floats or exact numbers.

    `transitions` is P[s][a][t] (QuantEcon), P[a][s][t] or a list of sparse matrices
    (pymdptoolbox), one square matrix (a Markov chain), or one row per pair of `s_indices` and
    `a_indices` (QuantEcon's state-action form). `axes` gives any other order, and is needed if
    the shape fits two. Rewards are per state, pair or transition; -inf marks an unavailable action.
    """
    order = axis_order(axes)
    extras = {"initial": initial, "state_names": state_names, "action_names": action_names}
    _require_bare(transitions, "transitions")
    _require_bare(rewards, "rewards")
    if s_indices is not None or a_indices is not None:
        rows = _listed_pairs(_array(transitions, "transitions"), s_indices, a_indices)
    elif _holds_sparse(transitions):
        order = order or ACTION_FIRST
        rows = _stacked_pairs(_stacked(transitions, order, "transitions"), order)
    elif _is_irregular(transitions):
        return read_nested(transitions, rewards, **extras, order=order).to_mdp(normalize)
    else:
        rows = _dense_pairs(_array(transitions, "transitions"), order)
    return _raw_model(rows, rewards, **extras).to_mdp(normalize)


def _require_bare(given: Any, name: str, depth: int = 3) -> None:
    """Refuse what NumPy would quietly strip: a mask, or labels that reorder the columns."""
    if isinstance(given, np.ndarray) and np.any(getattr(given, "mask", False)):
        raise InputError(f"the {name} have masked entries; say what they are with .filled()")
    if hasattr(given, "columns") and name == "transitions":
        rows, columns = list(given.index), list(given.columns)
        if len(rows) == len(columns) and set(rows) & set(columns) and rows != columns:
            raise InputError(f"the rows and columns of the {name} differ in their labels or order")
    elif depth and isinstance(given, list | tuple) and given and hasattr(given[0], "__len__"):
        for item in given:
            _require_bare(item, name, depth - 1)


@dataclass(frozen=True)
class _Rows:
    """A dense or sparse matrix whose row i belongs to the pair (`state[i]`, `action[i]`)."""

    matrix: Any
    state: Integers
    action: Integers
    order: str | None  # None: the pairs were listed

    @property
    def shape(self) -> tuple[int, int]:
        return self.matrix.shape[1], int(self.action.max()) + 1


def _dense_pairs(given: Any, order: str | None) -> _Rows:
    if given.ndim == 2:
        count, states = given.shape
        if count != states and states != 1 and order is None and not count % states:
            raise InputError(
                f"the {count} rows of the transitions have no stated order: {CHOOSE_AXES}"
            )
        return _stacked_pairs(_as_rows(given, order), order or STATE_FIRST)
    if given.ndim != 3:
        raise InputError(f"the transitions have shape {given.shape}; they need 2 or 3 axes")
    if order is None and len(set(given.shape)) == 1 < len(given):
        raise InputError(
            f"the transitions have shape {given.shape}, with as many actions as states, so "
            f"both orders of the axes fit: {CHOOSE_AXES}"
        )
    for tried in [order] if order else [STATE_FIRST, ACTION_FIRST, ACTION_LAST]:
        sizes = dict(zip(tried.split(","), given.shape, strict=True))
        if sizes["state"] == sizes["next"]:
            return _stacked_pairs(_as_rows(given, tried), tried)
    raise InputError(
        f"the transitions have shape {given.shape}, which does not fit {order or STATE_FIRST}"
    )


def _as_rows(given: Any, order: str | None) -> Any:
    """With the next state along the last axis, and the others in one."""
    if given.ndim == 2:
        return given.T if precedes(order, "next", "state") else given
    axes = sorted(range(3), key=lambda i: (order or STATE_FIRST).split(",")[i] == "next")
    return given.transpose(axes).reshape((-1, given.shape[axes[2]]))


def _stacked_pairs(matrix: Any, order: str) -> _Rows:
    count, states = matrix.shape
    if count % states:
        raise InputError(
            f"the transitions have {count} rows for {states} states; "
            "give each row's state and action in s_indices and a_indices"
        )
    require_size(states, count // states)
    _require_entries(matrix)
    if precedes(order, "action", "state"):
        action, state = np.divmod(np.arange(count), states)
    else:
        state, action = np.divmod(np.arange(count), count // states)
    return _Rows(matrix, state, action, order)


def _require_entries(matrix: Any) -> None:
    """A sparse matrix may declare any shape, so see that its data could fill it."""
    if _is_sparse(matrix) and matrix.nnz < matrix.shape[1]:
        raise InputError(
            f"the transitions have {matrix.shape[1]:,} states but only {matrix.nnz:,} entries"
        )


def _listed_pairs(matrix: Any, s_indices: Any, a_indices: Any) -> _Rows:
    if s_indices is None or a_indices is None:
        raise InputError("s_indices and a_indices must be given together")
    state, action = read_indices(s_indices, "s_indices"), read_indices(a_indices, "a_indices")
    if matrix.ndim != 2 or not matrix.shape[0] == len(state) == len(action):
        raise InputError(
            f"the transitions have shape {matrix.shape}, but need one row for each of the "
            f"{len(state)} s_indices and {len(action)} a_indices"
        )
    rows = _Rows(matrix, state, action, None)
    require_size(*rows.shape)
    _require_entries(matrix)
    if state.max() >= rows.shape[0]:
        raise InputError(f"s_indices holds {state.max()}, but there are {rows.shape[0]} states")
    return rows


def read_indices(given: Any, name: str) -> Integers:
    _require_bare(given, name)
    array = _array(given, name)
    if array.dtype == object and set(map(type, array.flat)) <= {int, np.int32, np.int64}:
        array = np.array(array.tolist())
    if _is_sparse(array) or array.ndim != 1 or array.dtype.kind not in "iu":
        raise InputError(f"{name} must be a flat array of integers")
    if array.min() < 0 or array.max() >= 1 << 40:
        raise InputError(f"{name} holds {array.min() if array.min() < 0 else array.max()}")
    indices: Integers = array.astype(np.int64, copy=False)
    return indices


def _raw_model(
    rows: _Rows, rewards: Any, initial: Any, state_names: Any, action_names: Any
) -> RawModel:
    states, actions = rows.shape
    paid = None if rewards is None else _rewards_by_row(rows, rewards)
    pair = rows.state * actions + rows.action
    order = np.argsort(pair, kind="stable")
    if (repeated := np.diff(pair[order]) == 0).any():
        row = order[np.argmax(repeated)]
        raise InputError(f"state {rows.state[row]}, action {rows.action[row]} is listed twice")
    if paid is not None and not _is_sparse(paid):
        order = order[~_unavailable(paid)[order]]
    first, successor, values = _entries(rows.matrix, order)
    axes = named_axis("state", states, state_names), named_axis("action", actions, action_names)
    graph = Graph(*axes, rows.state[order], rows.action[order], first, successor)
    raw = RawModel(graph, graph.per_entry(values, "probability"))
    raw.initial = read_initial(initial, graph.states)
    if paid is not None and paid.ndim == 1:
        raw.rewards = [graph.per_choice(paid[order], "reward")]
    elif paid is not None and len(successor):
        each = np.asarray(paid[np.repeat(order, np.diff(first)), successor]).ravel()
        raw.entry_rewards = graph.per_entry(each, "reward")
    return raw


def _entries(matrix: Any, order: Integers) -> tuple[Integers, Integers, Array]:
    """The offsets, columns and values of these rows."""
    whole = len(order) == matrix.shape[0] and (np.diff(order) == 1).all()
    if _is_sparse(matrix):
        matrix = matrix.tocsr() if whole else matrix.tocsr()[order]
        return matrix.indptr.astype(np.int64), matrix.indices, matrix.data
    matrix = matrix if whole else matrix[order]
    if matrix.dtype == object:
        zeros = (type(p) in (int, float) and not p for p in matrix.flat)
        present = ~np.fromiter(zeros, dtype=bool).reshape(matrix.shape)
    else:
        present = matrix != 0
    return offsets(present.sum(axis=1)), np.nonzero(present)[1], matrix[present]


def _rewards_by_row(rows: _Rows, rewards: Any) -> Any:
    """One reward for each row of the transitions, or a matrix of their shape."""
    (states, actions), count = rows.shape, len(rows.state)
    if _holds_sparse(rewards):
        given = _stacked(rewards, rows.order or STATE_FIRST, "rewards")
    else:
        given = _array(rewards, "rewards")
        sizes = {"state": states, "action": actions, "next": states}
        cube = rows.order and tuple(sizes[axis] for axis in rows.order.split(","))
        if given.shape == cube or (given.shape == (states, states) and actions == 1):
            given = _as_rows(given, rows.order)
    if given.shape == (count, states):
        return given.tocsr() if _is_sparse(given) else given
    per_row, per_pair = ((count,), (count, 1)), ((states, actions), (actions, states))
    if given.shape not in (*per_row, *per_pair, (states,), (states, 1)):
        raise InputError(
            f"the rewards have shape {given.shape}; for {states} states and {actions} actions, "
            f"give {(states, actions)}, one per state, or the shape of the transitions"
        )
    given = given.toarray() if _is_sparse(given) else given
    if given.shape in per_row:
        return given.ravel()
    if given.shape in per_pair:
        return (given if given.shape == per_pair[0] else given.T)[rows.state, rows.action]
    return given.ravel()[rows.state]


def _unavailable(paid: Array) -> Array:
    """Per row: whether its reward is -inf, on every transition if there is one for each."""
    if paid.dtype.kind in "OU":
        marked = np.fromiter(map(marks_unavailable, paid.flat), dtype=bool).reshape(paid.shape)
    else:
        marked = paid == -np.inf
    return marked if marked.ndim == 1 else np.asarray(marked.all(axis=1))


def _is_sparse(value: object) -> bool:
    return hasattr(value, "tocsr")


def _holds_sparse(value: Any) -> bool:
    flat = is_list(value) and (not isinstance(value, np.ndarray) or value.shape == (len(value),))
    return flat and len(value) > 0 and _is_sparse(value[0])


def _is_irregular(value: Any) -> bool:
    """Whether it is nested like a JSON model, with mappings or None, rather than like an array."""
    if not isinstance(value, list | tuple):
        return isinstance(value, Mapping)
    return any(
        isinstance(rows, Mapping)
        or (is_list(rows) and any(row is None or isinstance(row, Mapping) for row in rows))
        for rows in value
    )


def _stacked(matrices: Any, order: str, name: str) -> Any:
    from scipy.sparse import vstack

    if not order.startswith("action"):
        raise InputError(f"a list of sparse {name} needs the axes {ACTION_FIRST}")
    size = matrices[0].shape[0]
    for a, matrix in enumerate(matrices):
        if not _is_sparse(matrix) or matrix.shape != (size, size) or not size:
            raise InputError(f"the {name} of action {a} must be a sparse {size} by {size} matrix")
    require_size(size, len(matrices))
    return vstack([_as_rows(matrix, order) for matrix in matrices], format="csr")


def _array(given: Any, name: str) -> Any:
    if not _is_sparse(given):
        if isinstance(given, np.ndarray) and given.dtype == object:
            given = given.tolist()
        listed = isinstance(given, list | tuple)
        # As objects, Python's numbers keep their types, where NumPy would round them to floats.
        plain = listed and not all(isinstance(item, np.ndarray) for item in given)
        try:
            given = np.asarray(given, dtype=object if plain else None)
        except (ValueError, TypeError):
            raise InputError(f"the {name} are ragged: their rows differ in length") from None
        if given.dtype == object and given.ndim <= 3:
            _require_regular(given, name)
    if given.dtype.kind not in "biufOU" or (given.dtype.kind == "f" and given.dtype.itemsize > 8):
        raise InputError(f"the {name} have the type {given.dtype.name}; use floats or integers")
    if 0 in given.shape:
        raise InputError(f"the {name} are empty")
    return given


def _require_regular(array: Array, name: str) -> None:
    if set(map(type, array.flat)) & {list, tuple, np.ndarray}:
        lengths = [len(item) if is_list(item) else -1 for item in array.flat]
        odd = next((i for i, length in enumerate(lengths) if length != lengths[0]), 0)
        one, other = ("".join(f"[{i}]" for i in np.unravel_index(k, array.shape)) for k in (0, odd))
        raise InputError(f"the {name} are ragged: {name}{other} differs in length from {name}{one}")
