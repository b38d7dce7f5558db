"""The best total reward of a model that some policy stops, and in which no loop gains."""

from fractions import Fraction

import numpy as np

from superlevel.tabular.model import Integers, integer_array
from superlevel.tabular.solvers.end_components import Mask
from superlevel.tabular.solvers.iteration import Options, best_total
from superlevel.tabular.solvers.sparse import Indices, Sparse, product
from superlevel.tabular.solvers.stopping import ONE, proper_policy


def optimise(model: Sparse, stops: Mask, always_stops: bool) -> tuple[Indices, Integers, int]:
    """A policy that stops, and its values. Policy iteration never leaves the policies that stop."""
    everything = np.ones_like(stops)
    if model.small:
        start = model.best(stops) if always_stops else proper_policy(model, everything, stops)[0]
        return _improved(model.listed(), start)
    from superlevel.tabular.solvers import corridors
    from superlevel.tabular.solvers.decomposition import first_guess

    if (certain := corridors.certain_moves(model)) is not None:
        start = (
            model.first_choice[:-1] if always_stops else proper_policy(model, everything, stops)[0]
        )
        if found := corridors.solve(model, certain, start, always_stops):
            return found if _is_optimal(model, *found) else _improved(model, found[0])
    policy = np.array(first_guess(model, ONE))
    if not always_stops:
        _, lost = proper_policy(model, np.isin(np.arange(len(stops)), policy), stops)
        policy[lost] = proper_policy(model, everything, stops)[0][lost]
    return _improved(model, policy)


def _improved(options: Options, policy: Indices) -> tuple[Indices, Integers, int]:
    chosen = policy.tolist()
    value, denominator = best_total(options, chosen, ONE)
    return np.array(chosen), integer_array(value), denominator


def _is_optimal(model: Sparse, policy: Indices, value: Integers, denominator: int) -> bool:
    others = np.ones(len(model.total), dtype=bool)
    others[policy] = False
    return not others.any() or model.excess(value, denominator, np.flatnonzero(others)).max() <= 0


def enclose(model: Sparse, stops: Mask, width: Fraction) -> tuple[Indices, Integers, Integers, int]:
    """A policy that stops, and lower and upper numerators. May raise Stalled."""
    from superlevel.tabular.solvers.enclosing import enclose_stopping, grid_for

    ended = np.logical_and.reduceat(stops, model.first_choice[:-1])
    grid = grid_for(width)
    earned = product(model.earned, grid)
    policy, lower, upper, factor = enclose_stopping(model, earned, earned, int(width * grid))
    if earned.min() >= 0:
        lower = np.maximum(lower, 0)
    if earned.max() <= 0:
        upper = np.minimum(upper, 0)
    return policy, np.where(ended, 0, lower), np.where(ended, 0, upper), grid * factor
