"""Optimal values of large models, in stages that follow their structure.

The gain is constant within a maximal end component. So first find the best gain of staying in
each, and then, if these differ, solve a stopping problem: which component to settle in. No bias
is computed for the states in between; their ranks show the checker that they do not matter.
"""

import math
from dataclasses import replace
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from superlevel.exact import effort
from superlevel.tabular.evaluation import Witness
from superlevel.tabular.model import Integers, integer_array
from superlevel.tabular.solvers import enclosing, shortest_paths
from superlevel.tabular.solvers.end_components import (
    EndComponents,
    Mask,
    end_components,
    highest,
    strong_components,
)
from superlevel.tabular.solvers.guessing import guess
from superlevel.tabular.solvers.iteration import best_gain, best_total
from superlevel.tabular.solvers.sparse import Indices, Sparse, holding, magnitude, product
from superlevel.tabular.solvers.stopping import leave, quotient

_HOPELESS = 25 * effort.MAX_ANSWER_BITS  # an estimate this large is not worth a closer look
_MANY_BRANCHES = 4_000  # with fewer, a round of exact policy iteration costs little


class Stage(NamedTuple):
    policy: Indices
    lower: Integers
    upper: Integers
    denominator: int
    potential: Integers


def optimise(model: Sparse, discount: Fraction | None, width: Fraction | None) -> Witness:
    """Exact values, or bounds if there is a width. The latter may raise Stalled."""
    if discount is None:
        return _average(model, width)
    if width is not None:
        policy, lower, upper, grid = enclosing.enclose_discounted(model, discount, width)
        return Witness(policy.tolist(), lower.tolist(), upper.tolist(), grid)
    choices = first_guess(model, discount)
    value, denominator = best_total(model, choices, discount)
    return Witness(choices, value, value, denominator)


def first_guess(model: Sparse, discount: Fraction, group: Indices | None = None) -> list[int]:
    """A policy from floats, to start exact policy iteration."""
    _refuse_hopeless(model, discount)
    if len(model.total) == model.states:
        return list(range(model.states))
    policy, _, ties = guess(model, model.rewards[0], float(discount), group)
    if ties and len(model.weight) - len(model.total) > _MANY_BRANCHES:
        policy = enclosing.break_ties(model, discount, group, policy)
    chosen: list[int] = policy.tolist()
    return chosen


def _refuse_hopeless(model: Sparse, discount: Fraction) -> None:
    """Each state of a strongly connected chain adds about the bits of its total to the answer."""
    step = discount.denominator.bit_length() - 1
    if model.states**2 * (magnitude(model.total).bit_length() + step) <= effort.MAX_ANSWER_BITS:
        return
    policy = model.best(model.rewards[0])
    label = strong_components(model, np.isin(np.arange(len(model.total)), policy))
    members = policy[label == np.bincount(label).argmax()]
    bits = sum(map(math.log2, model.total[members].tolist())) + step * len(members)
    if len(members) * bits > _HOPELESS:
        raise effort.out_of_reach(len(members), bits)
    if len(members) * bits > effort.MAX_ANSWER_BITS:
        effort.report("an exact answer is probably out of reach, unlike an interval (--width)")


def _average(model: Sparse, width: Fraction | None) -> Witness:
    policy, gain, unsettled = _greedy(model, np.zeros(model.states, dtype=np.int64))
    if not unsettled.any():
        value = gain.tolist()
        return Witness(policy.tolist(), value, value, 1, [0] * model.states)
    ends = end_components(model)
    lasting = np.flatnonzero(ends.lasting)
    inner = model.only(lasting)
    states = model.owner[lasting[inner.first_choice[:-1]]]
    nodes, group = np.unique(ends.rank[states], return_inverse=True)
    inside = stay(inner, group, width)
    policy[states] = lasting[inside.policy]
    policy_rank = None
    lowest, greatest = int(inside.lower.min()), int(inside.upper.max())
    if greatest - lowest <= (width or 0) * inside.denominator:
        lower, factor = [lowest] * model.states, 1
        upper = lower if width is None else [greatest] * model.states
    else:
        worth = highest(group, inside.lower), highest(group, inside.upper)
        room = None if width is None else math.floor(width * inside.denominator)
        exits, low, high, factor = _settle(model, ends, nodes, *worth, room)
        lower = low[ends.rank].tolist()
        upper = lower if width is None else high[ends.rank].tolist()
        steps = leave(model, ends, policy, exits)
        policy_rank = None if steps is None else steps.tolist()
    potential = np.zeros(model.states, dtype=object)
    potential[states] = inside.potential if factor == 1 else product(inside.potential, factor)
    rank = None if len(lasting) == len(model.total) else ends.rank.tolist()
    denominator = inside.denominator * factor
    return Witness(
        policy.tolist(), lower, upper, denominator, potential.tolist(), rank, policy_rank
    )


def _greedy(model: Sparse, group: Indices) -> tuple[Indices, Integers, Mask]:
    """A group needs no solving if each of its states can earn the group's greatest reward.

    Gives each state's best-paid choice, its reward, and whether its group does need solving.
    """
    floor = model.earned // model.total
    ceiling = -(-model.earned // model.total)
    policy = model.best(floor)
    top = highest(group, np.maximum.reduceat(ceiling, model.first_choice[:-1]))[group]
    return policy, top, np.bincount(group, floor[policy] != top)[group] > 0


def stay(model: Sparse, group: Indices, width: Fraction | None) -> Stage:
    """The best gain within each end component, for a model that consists of them."""
    policy, reward, unsettled = _greedy(model, group)
    if not unsettled.any():
        grid = 1 if width is None else enclosing.grid_for(width)
        gain = product(reward, grid)
        return Stage(policy, gain, gain, grid, np.zeros(model.states, dtype=np.int64))
    choices = np.flatnonzero(unsettled[model.owner])
    part, part_group = model.only(choices), np.unique(group[unsettled], return_inverse=True)[1]
    if width is None:
        chosen = first_guess(part, Fraction(1), part_group)
        gains, potentials, denominator = best_gain(part, chosen)
        low = high = np.array(gains, dtype=object)
        found = Stage(np.array(chosen), low, high, denominator, integer_array(potentials))
    else:
        grid = enclosing.grid_for(width)
        near = enclosing.narrow(enclosing.scaled(part, grid), Fraction(1), part_group)
        found = Stage(near.policy, near.low, near.high, grid, near.values)
    if part is model:
        return found
    policy[unsettled] = choices[found.policy]
    lower = product(reward, found.denominator).astype(object)
    upper, potential = lower.copy(), np.zeros(model.states, dtype=object)
    lower[unsettled], upper[unsettled] = found.lower, found.upper
    potential[unsettled] = found.potential
    return Stage(policy, lower, upper, found.denominator, potential)


def _settle(
    model: Sparse,
    ends: EndComponents,
    nodes: Indices,
    lower: Integers,
    upper: Integers,
    width: int | None,
) -> tuple[Indices, Integers, Integers, int]:
    """The choices by which to move on, and each rank's best final gain, times a factor."""
    stopping, origin = quotient(model, ends.rank, nodes)
    # Prizes start at 0, or else the slight discount that floats need would reward lingering.
    least = int(lower.min())
    low, high = np.zeros((2, len(origin)), dtype=object)
    low[origin < 0], high[origin < 0] = lower.astype(object) - least, upper.astype(object) - least
    if width is None:
        stopping = replace(stopping, earned=holding(low, magnitude(low)))
        policy, low, factor = shortest_paths.optimise(stopping, origin < 0, always_stops=True)
        high = low
    else:
        policy, low, high, factor = enclosing.enclose_stopping(stopping, low, high, width)
    taken = origin[policy]
    low, high = (bound.astype(object) + least * factor for bound in (low, high))
    return taken[taken >= 0], low, high, factor
