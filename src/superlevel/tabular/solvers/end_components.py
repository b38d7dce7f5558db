"""The graph of a large model: where a policy can stay for ever, and how to get somewhere.

An end component is a set of states, each with some choices that stay inside, within which every
state reaches every other. Any policy ends up using only the choices of one end component.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from superlevel.exact.graphs import components
from superlevel.tabular.model import Integers
from superlevel.tabular.solvers.sparse import Indices, Sparse, offsets

Mask = NDArray[np.bool_]


class EndComponents(NamedTuple):
    """The maximal ones. Every choice outside them has a successor of lower rank than its state."""

    lasting: Mask  # per choice: it belongs to an end component
    rank: Indices  # per state: 0, 1, ..., shared only by the states of one end component


def _edges(model: Sparse, choices: Mask) -> tuple[Indices, Indices]:
    """The successors by these choices, and where those of each state begin."""
    targets = model.successor if choices.all() else model.successor[np.repeat(choices, model.size)]
    return targets, offsets(model.size * choices)[model.first_choice]


def _graph(model: Sparse, choices: Mask) -> Any:
    from scipy.sparse import csr_array

    targets, first = (indices.astype(np.int32) for indices in _edges(model, choices))
    found = csr_array((np.ones(len(targets)), targets, first), shape=(model.states, model.states))
    found.sum_duplicates()
    return found


def strong_components(model: Sparse, choices: Mask) -> Indices:
    """Under these choices, numbered so that no edge leads to a higher number."""
    labels = np.zeros(model.states, dtype=np.int64)
    if model.small:
        targets, first = _edges(model, choices)
        for label, members in enumerate(components(np.split(targets, first[1:-1]))):
            labels[members] = label
    else:
        from scipy.sparse import csgraph

        _, labels[:] = csgraph.connected_components(_graph(model, choices), connection="strong")
    return labels


def end_components(model: Sparse, among: Mask | None = None) -> EndComponents:
    """Strike out the choices that leave a strongly connected component, until none does."""
    starts = model.first_entry[:-1]
    loops = (model.size == 1) & (model.successor[starts] == model.owner)
    alive = ~loops
    if among is not None:
        alive, loops = alive & among, loops & among
    rank = np.zeros(model.states, dtype=np.int64)
    while alive.any():
        label = strong_components(model, alive)
        if not label.any():
            break
        rank = _refined(rank, label)
        leaving = alive & (np.minimum.reduceat(label[model.successor], starts) < label[model.owner])
        if not leaving.any():
            break
        alive &= ~leaving
        if alive.any():
            rank = _refined(rank, strand(model, alive))
    else:
        rank = _refined(rank, np.arange(model.states))
    return EndComponents(alive | loops, rank)


def _refined(rank: Indices, within: Indices) -> Indices:
    if not rank.any() and np.bincount(within).all():
        return within
    return np.unique(rank * (len(rank) + 1) + within, return_inverse=True)[1]


def strand(model: Sparse, alive: Mask) -> Indices:
    """Strike out each choice that may enter a state with none left; the order they ran out in."""
    choices = np.flatnonzero(alive)
    left = np.bincount(model.owner[choices], minlength=model.states)
    order = np.where(left > 0, model.states, 0)
    targets = model.successor[model.entries(choices)]
    entered = np.bincount(targets, minlength=model.states)
    stranded = np.flatnonzero((left == 0) & (entered > 0)).tolist()
    if not stranded:
        return order
    users = np.repeat(np.arange(len(choices)), model.size[choices])[np.argsort(targets)].data
    first, owner = offsets(entered).tolist(), model.owner[choices].data
    remaining, struck, at_first = left.tolist(), bytearray(len(choices)), len(stranded)
    for t in stranded:
        for c in users[first[t] : first[t + 1]]:
            if not struck[c]:
                struck[c] = True
                remaining[owner[c]] -= 1
                if not remaining[owner[c]]:
                    stranded.append(owner[c])
    alive[choices[np.frombuffer(struck, dtype=bool)]] = False
    order[stranded[at_first:]] = np.arange(1, len(stranded) - at_first + 1)
    return order


def leaders(group: Indices, scores: Integers) -> Indices:
    """For groups 0, 1, ..., the first member of greatest score."""
    if not group.any():
        return np.array([scores.argmax()])
    members = np.flatnonzero(scores == highest(group, scores)[group])
    found: Indices = members[np.unique(group[members], return_index=True)[1]]
    return found


def highest(group: Indices, scores: Integers) -> Integers:
    top = np.full(group.max() + 1, scores.min(), dtype=scores.dtype)
    np.maximum.at(top, group, scores)
    return top


def steer(model: Sparse, allowed: Mask, targets: Indices) -> tuple[Indices, Indices]:
    """Each state's least number of steps to a target, and an allowed choice that may lessen it.

    A state that reaches no target counts as at distance 0.
    """
    if model.small:
        steps = np.full(model.states, model.states)
        steps[targets] = 0
        for _ in range(model.states):
            nearest = np.minimum.reduceat(steps[model.successor], model.first_entry[:-1])
            np.minimum.at(steps, model.owner[allowed], nearest[allowed] + 1)
        progress = 0
    else:
        from scipy.sparse import csgraph

        backwards = _graph(model, allowed).T.tocsr()
        steps = csgraph.dijkstra(backwards, unweighted=True, indices=targets, min_only=True)
        steps = np.minimum(steps, model.states)
        progress = -(model.kernel @ steps)
    nearest = np.minimum.reduceat(steps[model.successor], model.first_entry[:-1])
    closer = allowed & (nearest < steps[model.owner])
    return steps.astype(np.int64) % model.states, model.best(np.where(closer, progress, -np.inf))
