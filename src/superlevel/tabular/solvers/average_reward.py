"""The optimal gain of a large model, in stages that follow its end components.

The gain is constant within a maximal end component. So first find the best gain of staying in
each, and then, if these differ, solve a stopping problem: which component to settle in. No bias
is computed for the states in between; their ranks show the checker that they do not matter.
"""

import math
from dataclasses import replace
from fractions import Fraction

import numpy as np

from superlevel.exact.numbers import ONE
from superlevel.tabular.model import Integers
from superlevel.tabular.solvers import intervals
from superlevel.tabular.solvers.end_components import (
    EndComponents,
    end_components,
    quotient,
    steer_to_exits,
)
from superlevel.tabular.solvers.iteration import Witness
from superlevel.tabular.solvers.question import Question
from superlevel.tabular.solvers.shortest_paths import ShortestPaths
from superlevel.tabular.solvers.sparse import (
    Bracket,
    Indices,
    Mask,
    Sparse,
    highest,
    magnitude,
    product,
    widened,
)
from superlevel.tabular.solvers.warm_start import best_gain_from_floats


def optimise(question: Question, width: Fraction | None = None) -> Witness:
    model = question.arrays()
    policy, gain, unsettled = _greedy(model, np.zeros(model.states, dtype=np.int64))
    if not unsettled.any():
        return Bracket(policy, gain, gain, 1, np.zeros_like(policy)).witness()
    ends = end_components(model)
    internal = np.flatnonzero(ends.internal)
    inner = model.restricted(internal)
    states = model.owner[internal[inner.first_choice[:-1]]]
    nodes, group = np.unique(ends.rank[states], return_inverse=True)
    inside = gain_inside(inner, group, width)
    policy[states] = internal[inside.policy]
    lowest, greatest = int(inside.lower.min()), int(inside.upper.max())
    if greatest - lowest <= (width or 0) * inside.denominator:
        lower = np.full(model.states, lowest, dtype=object)
        upper = lower if width is None else np.full(model.states, greatest, dtype=object)
        factor, steps = 1, None
    else:
        worth = highest(group, inside.lower), highest(group, inside.upper)
        room = None if width is None else math.floor(width * inside.denominator)
        exits, lower, upper, factor, _ = _best_exits(model, ends, nodes, *worth, room)
        steps = steer_to_exits(model, ends, policy, exits)
    assert inside.potential is not None
    potential = np.zeros(model.states, dtype=object)
    potential[states] = inside.potential if factor == 1 else product(inside.potential, factor)
    found = Bracket(policy, lower, upper, inside.denominator * factor, potential)
    return found.witness(rank=None if inner is model else ends.rank, policy_rank=steps)


def _greedy(model: Sparse, group: Indices) -> tuple[Indices, Integers, Mask]:
    """A group needs no solving if each of its states can earn the group's greatest reward.

    Gives each state's best-paid choice, its reward, and whether its group does need solving.
    """
    floor = model.earned // model.total
    ceiling = -(-model.earned // model.total)
    policy = model.best(floor)
    top = highest(group, np.maximum.reduceat(ceiling, model.first_choice[:-1]))[group]
    return policy, top, np.bincount(group, floor[policy] != top)[group] > 0


def gain_inside(model: Sparse, group: Indices, width: Fraction | None) -> Bracket:
    """The best gain within each end component, for a model that consists of them."""
    policy, reward, unsettled = _greedy(model, group)
    grid = 1 if width is None else intervals.grid_for(width)
    if not unsettled.any():
        gain = product(reward, grid)
        return Bracket(policy, gain, gain, grid, np.zeros_like(policy))
    choices = np.flatnonzero(unsettled[model.owner])
    part, part_group = (
        model.restricted(choices),
        np.unique(group[unsettled], return_inverse=True)[1],
    )
    if width is None:
        found = Bracket.of(best_gain_from_floats(part, part_group))
    else:
        near = intervals.narrow(intervals.on_grid(part, grid), ONE, part_group)
        found = Bracket(near.policy, near.low, near.high, grid, near.values)
    if part is model:
        return found
    policy[unsettled] = choices[found.policy]
    lower = product(reward, found.denominator).astype(object)
    upper, potential = lower.copy(), np.zeros(model.states, dtype=object)
    lower[unsettled], upper[unsettled] = found.lower, found.upper
    potential[unsettled] = found.potential
    return Bracket(policy, lower, upper, found.denominator, potential)


def _best_exits(
    model: Sparse,
    ends: EndComponents,
    nodes: Indices,
    lower: Integers,
    upper: Integers,
    width: int | None,
) -> Bracket:
    """The choices by which to move on, for a policy, and each state's best final gain."""
    stopping, origin = quotient(model, ends.rank, nodes)
    # Prizes start at 0, or else the slight discount that floats need would reward lingering.
    least = int(lower.min())
    low, high = np.zeros((2, len(origin)), dtype=object)
    low[origin < 0], high[origin < 0] = lower.astype(object) - least, upper.astype(object) - least
    if width is None:
        stopping = replace(stopping, earned=widened(low, magnitude(low)))
        best = ShortestPaths(stopping, origin < 0, always_stops=True).solve()
    else:
        best = intervals.enclose_stopping(stopping, low, high, width)
    taken, base = origin[best.policy], least * best.denominator
    low = best.lower.astype(object) + base
    high = low if width is None else best.upper.astype(object) + base
    return Bracket(taken[taken >= 0], low, high, best.denominator).take(ends.rank)
