"""The greatest total reward: the limit of the expected sum of the first H rewards.

It is +infinity where a policy may reach a loop that gains with no risk of having to lose for ever,
and -infinity where every policy runs that risk and none can gain. What remains is a stochastic
shortest path problem, once each loop that earns nothing has become one state that may stop.
"""

import math
from dataclasses import replace
from fractions import Fraction

import numpy as np

from superlevel.tabular.solvers.divergence import NoTotal, no_total
from superlevel.tabular.solvers.end_components import (
    EndComponents,
    end_components,
    proper_policy,
    prune_dead_ends,
    quotient,
    steer,
    steer_to_exits,
)
from superlevel.tabular.solvers.iteration import Witness
from superlevel.tabular.solvers.loops import LoopGains, loop_gains
from superlevel.tabular.solvers.question import Question
from superlevel.tabular.solvers.shortest_paths import ShortestPaths
from superlevel.tabular.solvers.sparse import Bracket, Indices, Mask, Sparse


class _Oscillates(Exception):
    """At this state of an oscillating loop, every policy that ends earns less than 0."""


def optimise(question: Question, width: Fraction | None = None) -> Witness:
    """May raise NoTotal."""
    model = question.arrays()
    ends = end_components(model)
    if model.earned[ends.internal].any():
        return _with_loops(question, model, ends, width)
    best, steered = _finite(model, ends, width)
    policy_rank = None
    if best.upper is not best.lower or best.lower.max() > 0:
        policy_rank = _steps_to_rest(model, best.policy) if steered else ends.rank
    return best.witness(rank=ends.rank if best.upper.min() < 0 else None, policy_rank=policy_rank)


def _with_loops(
    question: Question, model: Sparse, ends: EndComponents, width: Fraction | None
) -> Witness:
    loops = loop_gains(model, ends, exact=width is None)

    def undefined(policy: Indices, state: np.intp, *places: Mask) -> NoTotal:
        potential = loops.potential.tolist(), loops.denominator
        listed = [among.tolist() for among in places]
        return no_total(question, policy.tolist(), int(state), listed, potential)

    infinity, policy, safe = _infinite_states(model, ends, loops)
    if (infinity > 0).any():
        steps, towards = steer(model, np.flatnonzero(infinity > 0))
        if steps.any():  # a state may gain for ever, but only at the risk of losing for ever
            policy[steps > 0] = towards[steps > 0]
            raise undefined(policy, np.argmax(steps > 0), loops.gaining, infinity < 0)
    finite, counted = infinity == 0, ends.internal & (infinity < 0)[model.owner]
    lower = upper = loops.potential
    denominator, policy_rank = loops.denominator, loops.steps.copy()
    if finite.any():
        choices = np.flatnonzero(safe & finite[model.owner])
        counted[choices] = True
        part = model.restricted(choices)
        oscillating = np.flatnonzero(model.owners(loops.oscillating.internal)[finite])
        try:
            best, _ = _finite(part, end_components(part, part.earned == 0), width, oscillating)
        except _Oscillates as stuck:
            state, rank = np.flatnonzero(finite)[stuck.args[0]], loops.oscillating.rank
            staying = _oscillating_policy(model, loops.oscillating, state)
            raise undefined(staying, state, rank == rank[state]) from None
        denominator = math.lcm(denominator, best.denominator)
        lower = loops.potential * (denominator // loops.denominator)
        upper = lower if best.upper is best.lower else lower.copy()
        for whole, own in (lower, best.lower), (upper, best.upper):
            whole[finite] = own.astype(object) * (denominator // best.denominator)
        policy[finite] = choices[best.policy]
        policy_rank[finite] = _steps_to_rest(part, best.policy)
    tight = counted & (model.excess(upper, denominator) == 0)
    return Bracket(policy, lower, upper, denominator).witness(
        rank=end_components(model, tight).rank,
        policy_rank=policy_rank,
        infinity=None if finite.all() else infinity,
    )


def _infinite_states(
    model: Sparse, ends: EndComponents, loops: LoopGains
) -> tuple[Indices, Indices, Mask]:
    """The certificate's `infinity`, a policy for those states, and the choices of no risk."""
    free = end_components(model, ends.internal & (model.earned == 0))
    not_losing = loops.gaining | model.owners(free.internal | loops.oscillating.internal)
    merged, origin = quotient(model, ends.rank, np.unique(ends.rank[model.owners(ends.internal)]))
    open_to = (origin >= 0) | np.isin(merged.owner, ends.rank[not_losing])
    order = prune_dead_ends(merged, open_to)[ends.rank]
    losing = order < merged.states
    infinity = np.where(losing, order - merged.states, 0)
    safe = ~np.logical_or.reduceat(losing[model.successor], model.first_entry[:-1])
    policy = loops.policy.copy()
    if loops.gaining.any():
        steps, towards = steer(model, np.flatnonzero(loops.gaining), safe)
        policy[steps > 0] = towards[steps > 0]
        winning = loops.gaining | (steps > 0)
        infinity[winning] = model.states - steps[winning]
    return infinity, policy, safe


def _finite(
    model: Sparse, free: EndComponents, width: Fraction | None, oscillating: Indices | None = None
) -> tuple[Bracket, bool]:
    """For a model in which no loop gains, and from whose every state some policy escapes losses.

    `oscillating` is None if all loops are free, or else lists the states of those that oscillate.
    They may stop as well, which bounds what any policy can make of such a loop. Also gives
    whether the policy has to find its way out of a free loop.
    """
    at_rest = model.owners(free.internal)
    if width is None and oscillating is None and (free.internal == at_rest[model.owner]).all():
        # No loop can be left, so there is nothing to merge.
        ending = replace(model, weight=model.weight * np.repeat(~free.internal, model.size))
        return ShortestPaths(ending, free.internal, always_stops=True).solve(), False
    resting = np.unique(free.rank[at_rest])
    stopping = resting if oscillating is None else np.union1d(resting, free.rank[oscillating])
    merged, origin = quotient(model, free.rank, stopping)
    paths = ShortestPaths(merged, origin < 0, always_stops=oscillating is None)
    all_rest = len(stopping) == len(resting)
    best = paths.enclose(width) if width is not None and all_rest else paths.solve()
    chosen = best.policy
    if not all_rest:
        rests = (origin < 0) & np.isin(merged.owner, resting)
        tight = merged.excess(best.lower, best.denominator) == 0
        chosen, lost = proper_policy(merged, rests, tight & (rests | (origin >= 0)))
        if lost.any():
            raise _Oscillates(np.argmax((lost & (origin[best.policy] < 0))[free.rank]))
    policy, exits = model.best(free.internal), origin[chosen]
    steered = steer_to_exits(model, free, policy, exits[exits >= 0]) is not None
    return best.take(free.rank)._replace(policy=policy), steered


def _oscillating_policy(model: Sparse, oscillating: EndComponents, state: int) -> Indices:
    """It stays in this state's end component, and takes a reward there."""
    inside, rank = oscillating
    paid = np.argmax(inside & (model.earned != 0) & (rank == rank[state])[model.owner])
    _, policy = steer(model, model.owner[[paid]], inside)
    policy[model.owner[paid]] = paid
    return policy


def _steps_to_rest(model: Sparse, policy: Indices) -> Indices:
    """Each state's least number of steps to a recurrent class of the policy."""
    chain = model.restricted(policy)
    recurrent = np.flatnonzero(end_components(chain).internal)
    return steer(chain, recurrent)[0]
