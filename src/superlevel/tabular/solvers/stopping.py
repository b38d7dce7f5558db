"""Stochastic shortest paths: models that some policy stops, and in which no loop gains.

Merging each end component into one state, with a choice that stops, leads to such a model.
"""

from fractions import Fraction
from typing import NamedTuple

import numpy as np

from superlevel.tabular.solvers.end_components import EndComponents, Mask, steer
from superlevel.tabular.solvers.sparse import Indices, Sparse, offsets

ONE = Fraction(1)


class Quotient(NamedTuple):
    """One state per rank. A choice is repeated until it moves on, and is paid each time."""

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


def leave(model: Sparse, ends: EndComponents, policy: Indices, exits: Indices) -> Indices | None:
    """Make the policy take these choices, and lead to them within end components.

    Gives the number of steps to the exit, unless no state needs any.
    """
    doors = model.owner[exits]
    policy[doors] = exits
    doors = doors[np.bincount(ends.rank)[ends.rank[doors]] > 1]
    if not len(doors):
        return None
    steps, towards = steer(model, ends.lasting, doors)
    policy[steps > 0] = towards[steps > 0]
    return steps


def proper_policy(model: Sparse, allowed: Mask, stops: Mask) -> tuple[Indices, Mask]:
    """A policy of allowed choices that heads for these stops, and the states that reach none."""
    policy, lost = model.best(allowed), np.ones(model.states, dtype=bool)
    if len(chosen := np.flatnonzero(stops & allowed)):
        steps, policy = steer(model, allowed, model.owner[chosen])
        policy[model.owner[chosen]] = chosen
        lost = steps == 0
        lost[model.owner[chosen]] = False
    return policy, lost
