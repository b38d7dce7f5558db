"""The greatest total reward: the limit of the expected sum of the first H rewards.

It is +infinity where a policy may reach a loop that gains with no risk of having to lose for ever,
and -infinity where every policy runs that risk and none can gain. What remains is a stochastic
shortest path problem, once each loop that earns nothing has become one state that may stop.
"""

import math
from dataclasses import replace
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from superlevel.tabular.evaluation import Witness
from superlevel.tabular.model import Integers
from superlevel.tabular.solvers import shortest_paths
from superlevel.tabular.solvers.end_components import (
    EndComponents,
    Mask,
    end_components,
    steer,
    strand,
)
from superlevel.tabular.solvers.loops import Loops, loops
from superlevel.tabular.solvers.sparse import Indices, Sparse
from superlevel.tabular.solvers.stopping import leave, proper_policy, quotient


class Divergent(Exception):
    """From `state` the policy may enter a loop that oscillates, or ones that gain and lose."""

    def __init__(self, state: int, policy: Indices, found: Loops, places: list[Mask]) -> None:
        self.state, self.policy, self.loops = state, policy, found
        self.places = places  # for each loop, states among which a recurrent class is reached


class _Finite(NamedTuple):
    policy: Indices
    lower: Integers
    upper: Integers
    denominator: int
    steered: bool  # whether the policy has to find its way out of a free loop


class _Oscillates(Exception):
    """At this state of an oscillating loop, every policy that ends earns less than 0."""


def optimise_total(model: Sparse, width: Fraction | None) -> Witness:
    """Exact values, or bounds if there is a width. May raise Divergent, or with a width Stalled."""
    ends = end_components(model)
    if model.earned[ends.lasting].any():
        return _with_loops(model, ends, width)
    policy, lower, upper, denominator, steered = _finite(model, ends, width)
    low = lower.tolist()
    found = Witness(policy.tolist(), low, low if upper is lower else upper.tolist(), denominator)
    rank = ends.rank.tolist()
    if upper.min() < 0:
        found = found._replace(rank=rank)
    if upper is not lower or lower.max() > 0:
        order = _steps_to_rest(model, policy).tolist() if steered else rank
        found = found._replace(policy_rank=order)
    return found


def _with_loops(model: Sparse, ends: EndComponents, width: Fraction | None) -> Witness:
    found = loops(model, ends, exact=width is None)
    free = end_components(model, ends.lasting & (model.earned == 0))
    infinity, policy, safe = _infinite_states(model, ends, found, free)
    finite, counted = infinity == 0, ends.lasting & (infinity < 0)[model.owner]
    lower = upper = found.potential
    denominator, policy_rank = found.denominator, found.steps.copy()
    if finite.any():
        choices = np.flatnonzero(safe & finite[model.owner])
        counted[choices] = True
        part = model.only(choices)
        wavering = np.flatnonzero(model.owners(found.oscillating.lasting)[finite])
        try:
            best = _finite(part, end_components(part, part.earned == 0), width, wavering)
        except _Oscillates as stuck:
            raise _oscillation(model, found, np.flatnonzero(finite)[stuck.args[0]]) from None
        denominator = math.lcm(denominator, best.denominator)
        lower = found.potential * (denominator // found.denominator)
        upper = lower if best.upper is best.lower else lower.copy()
        for whole, own in (lower, best.lower), (upper, best.upper):
            whole[finite] = own.astype(object) * (denominator // best.denominator)
        policy[finite] = choices[best.policy]
        policy_rank[finite] = _steps_to_rest(part, best.policy)
    tight = counted & (model.excess(upper, denominator) == 0)
    low = lower.tolist()
    return Witness(
        policy.tolist(),
        low,
        low if upper is lower else upper.tolist(),
        denominator,
        rank=end_components(model, tight).rank.tolist(),
        policy_rank=policy_rank.tolist(),
        infinity=None if finite.all() else infinity.tolist(),
    )


def _infinite_states(
    model: Sparse, ends: EndComponents, found: Loops, free: EndComponents
) -> tuple[Indices, Indices, Mask]:
    """The certificate's `infinity`, a policy for those states, and the choices of no risk."""
    havens = found.gaining | model.owners(free.lasting | found.oscillating.lasting)
    merged, origin = quotient(model, ends.rank, np.unique(ends.rank[model.owners(ends.lasting)]))
    open_to = (origin >= 0) | np.isin(merged.owner, ends.rank[havens])
    order = strand(merged, open_to)[ends.rank]
    losing = order < merged.states
    infinity = np.where(losing, order - merged.states, 0)
    safe = ~np.logical_or.reduceat(losing[model.successor], model.first_entry[:-1])
    policy = found.policy.copy()
    if found.gaining.any():
        steps, towards = steer(model, safe, np.flatnonzero(found.gaining))
        policy[steps > 0] = towards[steps > 0]
        winning = found.gaining | (steps > 0)
        infinity[winning] = model.states - steps[winning]
        steps, towards = steer(model, np.ones_like(safe), np.flatnonzero(winning))
        if steps.any():
            policy[steps > 0] = towards[steps > 0]
            raise Divergent(int(np.argmax(steps > 0)), policy, found, [found.gaining, losing])
    return infinity, policy, safe


def _finite(
    model: Sparse, free: EndComponents, width: Fraction | None, wavering: Indices | None = None
) -> _Finite:
    """For a model in which no loop gains, and from whose every state some policy escapes losses.

    `wavering` is None if all loops are free, or else lists the states of those that oscillate.
    They may stop as well, which bounds what any policy can make of such a loop.
    """
    at_rest = model.owners(free.lasting)
    if width is None and wavering is None and (free.lasting == at_rest[model.owner]).all():
        # No loop can be left, so there is nothing to merge.
        ending = replace(model, weight=model.weight * np.repeat(~free.lasting, model.size))
        policy, value, denominator = shortest_paths.optimise(ending, free.lasting, True)
        return _Finite(policy, value, value, denominator, steered=False)
    resting = np.unique(free.rank[at_rest])
    stopping = resting if wavering is None else np.union1d(resting, free.rank[wavering])
    merged, origin = quotient(model, free.rank, stopping)
    if width is not None and len(stopping) == len(resting):
        chosen, lower, upper, denominator = shortest_paths.enclose(merged, origin < 0, width)
        lower, upper = lower[free.rank], upper[free.rank]
    else:
        chosen, value, denominator = shortest_paths.optimise(merged, origin < 0, wavering is None)
        if len(stopping) > len(resting):
            rests = (origin < 0) & np.isin(merged.owner, resting)
            tight = merged.excess(value, denominator) == 0
            stopped = origin[chosen] < 0
            chosen, lost = proper_policy(merged, tight & (rests | (origin >= 0)), rests)
            if lost.any():
                raise _Oscillates(np.argmax((lost & stopped)[free.rank]))
        lower = upper = value[free.rank]
    policy, exits = model.best(free.lasting), origin[chosen]
    steered = leave(model, free, policy, exits[exits >= 0]) is not None
    return _Finite(policy, lower, upper, denominator, steered)


def _oscillation(model: Sparse, found: Loops, state: int) -> Divergent:
    """A policy that stays in this state's oscillating end component, and takes a reward there."""
    inside, rank = found.oscillating
    paid = np.argmax(inside & (model.earned != 0) & (rank == rank[state])[model.owner])
    _, policy = steer(model, inside, model.owner[[paid]])
    policy[model.owner[paid]] = paid
    return Divergent(int(state), policy, found, [rank == rank[state]])


def _steps_to_rest(model: Sparse, policy: Indices) -> Indices:
    """Each state's least number of steps to a recurrent class of the policy."""
    chain = model.only(policy)
    recurrent = np.flatnonzero(end_components(chain).lasting)
    return steer(chain, np.ones(model.states, dtype=bool), recurrent)[0]
