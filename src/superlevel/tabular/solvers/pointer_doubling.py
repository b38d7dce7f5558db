"""Policy iteration for stopping models in which many moves are certain, as in protocols and mazes.

Pointer doubling sums the rewards along all runs of certain moves at once, which leaves a small
linear system over the states where the policy's chain branches.
"""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from superlevel.exact.linear.floats import FloatSystem
from superlevel.exact.linear.routes import DENSE_LU
from superlevel.exact.numbers import ONE
from superlevel.exact.routing import note
from superlevel.tabular.model import Integers, integer_array
from superlevel.tabular.solvers.end_components import proper_policy
from superlevel.tabular.solvers.iteration import total_reward
from superlevel.tabular.solvers.routes import FEW_BRANCHES
from superlevel.tabular.solvers.sparse import (
    Bracket,
    Floats,
    Indices,
    Mask,
    Sparse,
    added,
    offsets,
    product,
)

_SWEEPS = 4  # of value iteration between solves
_MOST_ROUNDS = 30
_NOISE = 2.0**-40
_FACTORS = np.arange(2, 65)  # by which a short denominator grows


class _Contracted(NamedTuple):
    """A policy's chain, from one branching state to the next."""

    chain: Sparse  # a successor may be listed more than once
    end: Indices  # per original state: the state of `chain` at the end of its run
    earned: Integers  # on the way there


def solve(model: Sparse, certain: Mask, policy: Indices, always_stops: bool) -> Bracket | None:
    """From a policy that stops, one that floats cannot improve and its exact values, or None."""
    for _ in range(_MOST_ROUNDS):
        if (contracted := _contract(model, certain, policy)) is None:
            return None
        chain = contracted.chain
        if model.choices == model.states and chain.states <= FEW_BRANCHES:
            return _exact_values(policy, contracted, None)
        if (branching := _float_values(chain)) is None:
            return None
        improved = _improved(model, policy, contracted.earned + branching[contracted.end])
        if improved is None:
            if not always_stops and proper_policy(chain, chain.stops())[1].any():
                return None  # rounding has made a loop look better than it is
            return _exact_values(policy, contracted, branching)
        policy = improved
    return None


def _contract(model: Sparse, certain: Mask, policy: Indices) -> _Contracted | None:
    """None if the policy runs in a circle."""
    inside = certain[policy]
    end = np.where(inside, model.successor[model.first_entry[policy]], np.arange(model.states))
    earned = model.earned[policy] * inside
    for _ in range(model.states.bit_length() + 1):
        if not inside[end].any():
            break
        earned, end = earned + earned[end], end[end]
    else:
        return None
    choices, end = policy[~inside], (np.cumsum(~inside) - 1)[end]
    entries, first = model.entries(choices), offsets(model.size[choices])
    successor, weight = model.successor[entries], model.weight[entries]
    right = model.earned[choices] + np.add.reduceat(weight * earned[successor], first[:-1])
    own = np.arange(len(choices) + 1)
    chain = Sparse(own, first, end[successor], weight, model.total[choices], right)
    return _Contracted(chain, end, earned)


def _float_values(chain: Sparse) -> Floats | None:
    size, row = chain.states, np.repeat(np.arange(chain.states), chain.size)
    if size <= DENSE_LU:  # building a sparse matrix would take longer than the solve
        matrix = np.diag(chain.total.astype(float))
        np.subtract.at(matrix, (row, chain.successor), chain.weight)
    else:
        own = np.arange(size)
        places = np.concatenate([own, row]), np.concatenate([own, chain.successor])
        matrix = csr_array((np.concatenate([chain.total, -chain.weight], dtype=float), places))
    system = FloatSystem(matrix, may_mix_fast=False)
    values = system.solve(chain.earned.astype(float)) if system.can_factorise else None
    return values if values is not None and np.isfinite(values).all() else None


def _improved(model: Sparse, policy: Indices, values: Floats) -> Indices | None:
    """The greedy policy after a few sweeps, or None if no choice is clearly better."""
    if model.choices == model.states:
        return None
    reward = model.rewards[0]
    noise = _NOISE * (np.abs(values) + np.abs(reward[policy]))
    for sweep in range(_SWEEPS + 1):
        scores = reward + model.kernel @ values
        own = scores[policy]
        values = own.copy()
        np.maximum.at(values, model.owner, scores)
        if not sweep and not (values > own + noise).any():
            return None
    better = np.flatnonzero(scores == np.where(values > own + noise, values, np.nan)[model.owner])
    improved = policy.copy()
    improved[model.owner[better]] = better
    return improved


def _exact_values(policy: Indices, contracted: _Contracted, guess: Floats | None) -> Bracket:
    chain = contracted.chain
    found = None if guess is None else _short_values(chain, guess)
    if found is None:
        listed = chain.merged().chain(list(range(chain.states)))
        values, denominator = total_reward(listed, ONE)
        found = integer_array(values), denominator
    value = added(product(contracted.earned, found[1]), found[0][contracted.end])
    return Bracket(policy, value, value, found[1])


def _short_values(chain: Sparse, guess: Floats) -> tuple[Integers, int] | None:
    """The exact values, if they have a denominator so short that floats reveal it."""
    note("rounding")
    denominator, largest = 1, max(np.abs(guess).max(), 1.0)
    while (error := denominator * largest * _NOISE / 16) < 2.0**-6:
        scaled = guess * denominator
        gaps = np.abs(scaled - np.rint(scaled))
        if not len(stray := np.flatnonzero(gaps > error)):
            values = np.rint(scaled).astype(np.int64)
            return None if chain.excess(values, denominator).any() else (values, denominator)
        # Rounding can mimic a long denominator, so take the least that any of a sample has.
        sample = gaps[stray[:: len(stray) // 512 + 1], None] * _FACTORS
        fitting = (np.abs(sample - np.rint(sample)) <= error * _FACTORS).any(axis=0)
        if not fitting.any():
            return None
        denominator *= int(_FACTORS[fitting.argmax()])
    return None
