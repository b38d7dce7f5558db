"""Bounds of a requested width, from values on a binary grid whose residuals are known exactly.

A model with its exact residuals for rewards has the same optimal policies, so floats can solve
that in turn. Each round adds as many digits as the model's conditioning allows.
"""

import math
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from typing import NamedTuple

import numpy as np
from scipy.sparse import csgraph, csr_array

from superlevel.exact.effort import report
from superlevel.exact.numbers import ONE
from superlevel.tabular.model import Integers
from superlevel.tabular.solvers.end_components import end_components, quotient
from superlevel.tabular.solvers.float_iteration import guess
from superlevel.tabular.solvers.iteration import Witness
from superlevel.tabular.solvers.question import Question
from superlevel.tabular.solvers.routes import Stalled
from superlevel.tabular.solvers.sparse import (
    Bracket,
    Indices,
    Mask,
    Sparse,
    added,
    highest,
    magnitude,
    product,
    ratios,
)

GRID = 64  # grid steps in a width; rounding costs a few of them
_SMALLER_DISCOUNTS = 1 - 2.0**-24, 1 - 2.0**-12
_HOPELESS_BITS = 200
_MOST_BITS = 4096
_TIE = 2**20  # grid steps; values are further from the truth than their residuals are from 0


class Residuals(NamedTuple):
    """With T the step r + discount P: T values - values <= high, and >= low under the policy."""

    policy: Indices
    values: Integers
    low: Integers  # per state, constant in each group
    high: Integers
    residual: Integers  # per choice, rounded down; less `high`, unless the model stops

    @property
    def spread(self) -> int:
        return magnitude(added(self.high, -self.low))


def grid_for(width: Fraction) -> int:
    """A power of 2 such that `width` spans at least GRID steps of its reciprocal."""
    return 1 << math.ceil(GRID / width).bit_length()


def on_grid(model: Sparse, grid: int) -> Sparse:
    """The model with its rewards in units of 1 / grid."""
    return replace(model, earned=product(model.earned, grid))


def narrow(
    model: Sparse, discount: Fraction, group: Indices | None = None, start: Integers | None = None
) -> Residuals:
    """Integer values with high - low <= GRID / 2. Where the model stops, low <= 0 <= high."""
    found, policy = _residuals(model, discount, group, start), None
    # A smaller discount hides rare moves, which is harmless if they change a gain little.
    discounts = [float(discount), *(() if group is None else _SMALLER_DISCOUNTS)]
    while (spread := found.spread) > GRID // 2:
        report(f"narrowing the bounds: {spread.bit_length():,} bits to go")
        residual = found.residual
        if residual.dtype == object:  # floats span too few powers of 2 for hopeless choices too
            residual = np.maximum(residual, -spread << _HOPELESS_BITS)
        reward, exponent = ratios(residual)
        tolerance = math.ldexp(GRID / 8, -exponent)
        step = guess(model, reward, discounts[0], group, tolerance, policy).values
        better = _residuals(model, discount, group, added(found.values, _rounded(step, exponent)))
        if better.spread <= max(spread, GRID) // 2:
            found, policy = better, better.policy
        elif not (discounts := discounts[1:]):
            raise Stalled
    return found


def break_ties(
    model: Sparse, discount: Fraction, group: Indices | None, policy: Indices
) -> Indices:
    """Improve a policy between choices that floats cannot tell apart, by ever longer values.

    This is far cheaper than the rounds of exact policy iteration that it saves.
    """
    values, bits, ties = None, 0, -1
    with suppress(Stalled):
        while bits < _MOST_BITS:
            more = max(bits, 64)
            bits, start = bits + more, None if values is None else product(values, 1 << more)
            found = narrow(on_grid(model, 1 << bits), discount, group, start)
            close = found.residual > -_TIE
            values, policy = found.values, np.where(close[policy], policy, found.policy)
            before, ties = ties, int(close.sum()) - model.states
            if ties in (0, before):
                break
    return policy


def _residuals(
    model: Sparse, discount: Fraction, group: Indices | None, values: Integers | None
) -> Residuals:
    if values is None:
        values, residual = np.zeros(model.states, dtype=np.int64), model.earned // model.total
    else:
        top, bottom = discount.as_integer_ratio()
        backup = added(product(model.earned, bottom), product(model.expected_next(values), top))
        residual = added(backup // product(model.total, bottom), -values[model.owner])
    part = np.zeros(model.states, dtype=np.int64) if group is None else group
    policy = model.best(residual)
    high = highest(part, residual[policy])[part] + 1
    low = -highest(part, -residual[policy])[part]
    if discount == 1 and group is None:
        return Residuals(policy, values, np.minimum(low, 0), np.maximum(high, 0), residual)
    return Residuals(policy, values, low, high, added(residual, -high[model.owner]))


def _rounded(values: Integers, exponent: int) -> Integers:
    """The nearest integers to values 2^exponent, or as near as floats tell."""
    largest = np.abs(values).max()
    if not math.isfinite(largest):
        raise Stalled
    shift = max(0, math.frexp(largest)[1] + exponent - 60)
    return product(np.rint(np.ldexp(values, exponent - shift)).astype(np.int64), 1 << shift)


def optimise(question: Question, width: Fraction) -> Witness:
    """MacQueen's bounds on the discounted value."""
    model, discount = question.arrays(), question.discount
    assert discount is not None
    grid = grid_for(width * (1 - discount))
    policy, values, low, high, _ = narrow(on_grid(model, grid), discount)
    below, above = (int(end[0]) / (1 - discount) for end in (low, high))
    lower, upper = (np.array([end], dtype=object) for end in (math.floor(below), math.ceil(above)))
    return Bracket(policy, added(values, lower), added(values, upper), grid).witness()


def enclose_stopping(model: Sparse, low: Integers, high: Integers, width: int) -> Bracket:
    """Bounds for a model whose choices earn `low` to `high`, and whose loops lose.

    A penalty for each step gives values that a policy keeps up, and a bonus gives values that no
    choice can raise. Both cost in proportion to the time to stop, so the grid grows to suit.
    """
    for bits in (16, 32, 64):
        factor = 1 << bits
        policy, lower, *_ = narrow(
            _with_bonus(replace(model, earned=product(low, factor)), -1), ONE
        )
        generous = replace(model, earned=product(high, factor))
        plateau = _plateaus(generous, lower, width << (3 * bits // 4 - 4))
        upper = narrow(_with_bonus(quotient(generous, plateau).model, 1), ONE).values[plateau]
        if magnitude(added(upper, -lower)) <= width * factor:
            return Bracket(policy, lower, upper, factor)
    raise Stalled


def _with_bonus(model: Sparse, sign: int) -> Sparse:
    return replace(model, earned=added(model.earned, product(model.total, sign * GRID)))


def _plateaus(model: Sparse, values: Integers, close: int) -> Indices:
    """Number the sets of states that free moves join, and whose values are close.

    A bonus would pay a policy to linger in one for ages. Merging it can only raise the values.
    """
    free, source = _free(model), np.repeat(model.owner, model.size)
    level = np.repeat(free, model.size) & (abs(values[source] - values[model.successor]) <= close)
    edges = np.ones(level.sum()), (source[level], model.successor[level])
    _, joined = csgraph.connected_components(csr_array(edges, (model.states,) * 2), directed=False)
    merged = quotient(model, joined.astype(np.int64)).model
    plateau: Indices = end_components(merged, _free(merged)).rank[joined]
    inside = np.logical_and.reduceat(
        plateau[source] == plateau[model.successor], model.first_entry[:-1]
    )
    hides_a_reward = (inside & (model.earned > 0) & ~model.stops()).any()
    return np.arange(model.states) if hides_a_reward else plateau


def _free(model: Sparse) -> Mask:
    free: Mask = ~model.stops() & (model.earned == 0)
    return free
