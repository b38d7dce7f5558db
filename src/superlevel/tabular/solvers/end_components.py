"""The graph of a large model: where a policy can stay for ever, and how to get somewhere.

An end component is a set of states, each with some choices that stay inside, within which every
state reaches every other. Any policy ends up using only the choices of one end component.
"""

from typing import Any, NamedTuple

import numpy as np

from superlevel.exact.graphs import components
from superlevel.tabular.solvers.sparse import Indices, Mask, Sparse, offsets


class EndComponents(NamedTuple):
    """The maximal ones. Every choice outside them has a successor of lower rank than its state."""

    internal: Mask  # per choice: it belongs to an end component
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
            rank = _refined(rank, prune_dead_ends(model, alive))
    else:
        rank = _refined(rank, np.arange(model.states))
    return EndComponents(alive | loops, rank)


def _refined(rank: Indices, within: Indices) -> Indices:
    if not rank.any() and np.bincount(within).all():
        return within
    return np.unique(rank * (len(rank) + 1) + within, return_inverse=True)[1]


def prune_dead_ends(model: Sparse, alive: Mask) -> Indices:
    """Strike out each choice that may enter a state with none left; the order they ran out in."""
    choices = np.flatnonzero(alive)
    left = np.bincount(model.owner[choices], minlength=model.states)
    order = np.where(left > 0, model.states, 0)
    targets = model.successor[model.entries(choices)]
    entered = np.bincount(targets, minlength=model.states)
    dead = np.flatnonzero((left == 0) & (entered > 0)).tolist()
    if not dead:
        return order
    users = np.repeat(np.arange(len(choices)), model.size[choices])[np.argsort(targets)].data
    first, owner = offsets(entered).tolist(), model.owner[choices].data
    remaining, struck, at_first = left.tolist(), bytearray(len(choices)), len(dead)
    for t in dead:
        for c in users[first[t] : first[t + 1]]:
            if not struck[c]:
                struck[c] = True
                remaining[owner[c]] -= 1
                if not remaining[owner[c]]:
                    dead.append(owner[c])
    alive[choices[np.frombuffer(struck, dtype=bool)]] = False
    order[dead[at_first:]] = np.arange(1, len(dead) - at_first + 1)
    return order


def steer(model: Sparse, targets: Indices, allowed: Mask | None = None) -> tuple[Indices, Indices]:
    """Each state's least number of steps to a target, and an allowed choice that may lessen it.

    A state that reaches no target counts as at distance 0.
    """
    allowed = np.ones(model.choices, dtype=bool) if allowed is None else allowed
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


class Quotient(NamedTuple):
    """One state per rank. A choice is repeated until it moves on, and is paid each time.

    With a choice that stops in each end component, this is a stochastic shortest path problem.
    """

    model: Sparse
    origin: Indices  # per choice: its number in the original model, or -1 if it stops


def quotient(model: Sparse, rank: Indices, stopping: Indices | None = None) -> Quotient:
    """Each rank in `stopping` gains a choice that stops. Choices that never move on are dropped."""
    stopping = np.zeros(0, dtype=np.int64) if stopping is None else stopping
    source, target = rank[model.owner], rank[model.successor]
    onward = target != np.repeat(source, model.size)
    total = model.total - np.add.reduceat(model.weight * ~onward, model.first_entry[:-1])
    owner = np.concatenate([stopping, source[moving := np.flatnonzero(total)]])
    order = np.argsort(owner, kind="stable")
    owner, origin = owner[order], np.concatenate([np.full(len(stopping), -1), moving])[order]
    moves = origin >= 0
    size = np.add.reduceat(onward, model.first_entry[:-1], dtype=np.int64)[origin] * moves
    # A choice with no successor gets one entry of no weight.
    listed, size = np.repeat(size > 0, np.maximum(size, 1)), np.maximum(size, 1)
    successor, weight = np.repeat(owner, size), np.zeros(len(listed), dtype=total.dtype)
    entries = model.entries(origin[moves])
    entries = entries[onward[entries]]
    successor[listed], weight[listed] = target[entries], model.weight[entries]
    total, earned = np.where(moves, total[origin], 1), np.where(moves, model.earned[origin], 0)
    collapsed = Sparse(offsets(np.bincount(owner)), offsets(size), successor, weight, total, earned)
    return Quotient(collapsed.merged(), origin)


def steer_to_exits(
    model: Sparse, ends: EndComponents, policy: Indices, exits: Indices
) -> Indices | None:
    """Make the policy take these choices, and lead to them within end components.

    Gives the number of steps to the exit, unless no state needs any.
    """
    sources = model.owner[exits]
    policy[sources] = exits
    sources = sources[np.bincount(ends.rank)[ends.rank[sources]] > 1]
    if not len(sources):
        return None
    steps, towards = steer(model, sources, ends.internal)
    policy[steps > 0] = towards[steps > 0]
    return steps


def proper_policy(model: Sparse, stops: Mask, allowed: Mask | None = None) -> tuple[Indices, Mask]:
    """A policy of allowed choices that heads for these stops, and the states that reach none."""
    allowed = np.ones_like(stops) if allowed is None else allowed
    policy, lost = model.best(allowed), np.ones(model.states, dtype=bool)
    if len(chosen := np.flatnonzero(stops & allowed)):
        steps, policy = steer(model, model.owner[chosen], allowed)
        policy[model.owner[chosen]] = chosen
        lost = steps == 0
        lost[model.owner[chosen]] = False
    return policy, lost
