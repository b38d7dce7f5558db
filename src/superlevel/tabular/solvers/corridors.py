"""Policy iteration for stopping models in which many moves are certain, as in protocols and mazes.

A *corridor* is a run of certain moves. Pointer doubling sums the rewards along all corridors at
once, which leaves a small linear system over the states where the policy's chain branches.
"""

from fractions import Fraction
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from superlevel.exact.linear import floats
from superlevel.tabular.evaluation import total_reward
from superlevel.tabular.model import Integers, integer_array
from superlevel.tabular.solvers.end_components import Mask
from superlevel.tabular.solvers.sparse import (
    Floats,
    Indices,
    Sparse,
    added,
    magnitude,
    offsets,
    product,
)
from superlevel.tabular.solvers.stopping import proper_policy

_SWEEPS = 4  # of value iteration between solves
_MOST_ROUNDS = 30
_NOISE = 2.0**-40
_FACTORS = np.arange(2, 65)  # by which a short denominator grows
_FEW_BRANCHES = 40  # states, up to which an exact solve is as quick as any guess


class _Contracted(NamedTuple):
    """A policy's chain, from one branching state to the next."""

    chain: Sparse  # a successor may be listed more than once
    end: Indices  # per original state: the state of `chain` at the end of its corridor
    earned: Integers  # on the way there


def certain_moves(model: Sparse) -> Mask | None:
    """The choices with one successor, if they are many and their sums fit in machine words."""
    certain = (model.total == 1) & (model.weight[model.first_entry[:-1]] == 1)
    largest = magnitude(model.earned) * magnitude(model.total) * model.states
    fits = object not in (model.earned.dtype, model.total.dtype) and largest < 2**60
    return certain if fits and 4 * np.count_nonzero(certain) > len(certain) else None


def solve(
    model: Sparse, certain: Mask, policy: Indices, always_stops: bool
) -> tuple[Indices, Integers, int] | None:
    """From a policy that stops, one that floats cannot improve and its exact values, or None."""
    for _ in range(_MOST_ROUNDS):
        if (contracted := _contract(model, certain, policy)) is None:
            return None
        if len(model.total) == model.states and contracted.chain.states <= _FEW_BRANCHES:
            return policy, *_exact_values(contracted, None)
        if (branching := _float_values(contracted.chain)) is None:
            return None
        values = contracted.earned + branching[contracted.end]
        improved = _improved(model, policy, values)
        if improved is None:
            if not (always_stops or _stops(contracted.chain)):
                return None  # rounding has made a loop look better than it is
            return policy, *_exact_values(contracted, branching)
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


def _stops(chain: Sparse) -> bool:
    stops = np.add.reduceat(chain.weight, chain.first_entry[:-1]) < chain.total
    return not proper_policy(chain, np.ones_like(stops), stops)[1].any()


def _float_values(chain: Sparse) -> Floats | None:
    size, row = chain.states, np.repeat(np.arange(chain.states), chain.size)
    if size <= floats.ALWAYS_DENSE:
        matrix = np.diag(chain.total.astype(float))
        np.subtract.at(matrix, (row, chain.successor), chain.weight)
        solver: floats.Solver | None = floats.dense(matrix)
    else:
        own = np.arange(size)
        places = np.concatenate([own, row]), np.concatenate([own, chain.successor])
        entries = np.concatenate([chain.total, -chain.weight], dtype=float)
        solver = floats.factorise(csr_array((entries, places)))
    values = solver(chain.earned.astype(float)) if solver else None
    return values if values is not None and np.isfinite(values).all() else None


def _improved(model: Sparse, policy: Indices, values: Floats) -> Indices | None:
    """The greedy policy after a few sweeps, or None if no choice is clearly better."""
    if len(model.total) == model.states:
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


def _exact_values(contracted: _Contracted, guess: Floats | None) -> tuple[Integers, int]:
    chain = contracted.chain
    found = None if guess is None else _short_values(chain, guess)
    if found is None:
        listed = chain.merged().chain(list(range(chain.states)))
        values, denominator = total_reward(listed, Fraction(1))
        found = integer_array(values), denominator
    return added(product(contracted.earned, found[1]), found[0][contracted.end]), found[1]


def _short_values(chain: Sparse, guess: Floats) -> tuple[Integers, int] | None:
    """The exact values, if they have a denominator so short that floats reveal it."""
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
