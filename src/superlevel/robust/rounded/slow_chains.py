"""A robust policy that divides its time between regions which it hardly ever leaves.

The shares of time then depend on flows far below the error of floats. So the occupancy is balanced
to many more digits, with a faint flow added between the regions, and its chain is solved in long
decimals by the elimination of Grassmann, Taksar and Heyman, which never subtracts.
"""

import heapq
import math
from decimal import Decimal, localcontext
from fractions import Fraction
from typing import Any

import cvxpy
import numpy as np

from superlevel.exact.effort import report
from superlevel.exact.linear.floats import Floats
from superlevel.exact.numbers import Vector
from superlevel.robust.programs import run
from superlevel.robust.rounded.kernel import Longs, RoundedKernel, rounded
from superlevel.robust.widths import Unreached

_UNIT = 10**80
_DIGITS = 200
_ROUNDS = 3
_TOLERANCE = 1e-10
_FINEST = 10**20  # in the unit; a smaller residual is rounding
_MAX_UPDATES = 50_000_000

Rows = list[dict[int, Decimal]]


def slow_occupancy(
    kernel: RoundedKernel, occupancy: Floats, resolution: Fraction
) -> tuple[Vector, dict[str, Any]]:
    """For a model without a discount: a balanced occupancy near this one, and its steps home.

    The added flow changes a return by a small part of the rewards' size over `resolution`.
    """
    weights = np.maximum(_rebalanced(kernel, occupancy, resolution), 1)
    visits = kernel.per_state(weights)
    home, mdp = int(np.argmax(visits)), kernel.mdp
    with localcontext(prec=_DIGITS):
        rows: Rows = [{} for _ in range(mdp.states)]
        for c, t, weight in zip(kernel.source, mdp.successor.tolist(), kernel.weight, strict=True):
            if t != (s := kernel.owner[c]):
                chance = Decimal(weights[c] * weight) / (visits[s] * kernel.total[c])
                rows[s][t] = rows[s].get(t, 0) + chance
        stationary, times = _solved(rows, home)
        steps = [int(4 * time) for time in times]
        unit = _UNIT * (max(steps) + 1)
        scales = [
            max(int(x * unit / v), 1) for x, v in zip(stationary * _UNIT, visits, strict=True)
        ]
    masses = np.array(scales, dtype=object)[kernel.owner] * weights
    return (masses.tolist(), masses.sum()), {"state": home, "steps": steps}


def _rebalanced(kernel: RoundedKernel, occupancy: Floats, resolution: Fraction) -> Longs:
    faint = math.floor(_UNIT / (50 * resolution * kernel.mdp.choices))
    flow = _projected(kernel, rounded(occupancy * float(_UNIT))) + faint
    for _ in range(_ROUNDS):
        flow = _projected(kernel, flow)
    return np.asarray(flow)


def _projected(kernel: RoundedKernel, flow: Longs) -> Longs:
    """The nearest flow that is balanced and not negative, to about ten more digits."""
    miss = kernel.balance(flow)[1:]
    size = max(np.abs(miss).max(initial=0), _FINEST)
    step = cvxpy.Variable(len(flow))
    near_zero = np.flatnonzero(flow < size * len(flow))
    limits = [kernel.moves[:, 1:].T @ step == (-miss / size).astype(float)]
    limits += [step[near_zero] >= (-flow[near_zero] / size).astype(float)] if len(near_zero) else []
    run(cvxpy.Problem(cvxpy.Minimize(cvxpy.sum_squares(step)), limits), tolerance=_TOLERANCE)
    return np.asarray(np.maximum(flow + rounded(step.value * float(size)), 0))


def _solved(rows: Rows, home: int) -> tuple[Any, list[Decimal]]:
    """The stationary measure with 1 at home, and the steps to it. Rows omit the diagonal."""
    entering: list[set[int]] = [set() for _ in rows]
    for s, row in enumerate(rows):
        for t in row:
            entering[t].add(s)
    cost, eliminated, updates = [Decimal(1)] * len(rows), [], 0
    queue = [(0, s) for s in range(len(rows)) if s != home]
    while queue:
        known, s = heapq.heappop(queue)
        if (work := len(rows[s]) * len(entering[s])) > known:
            heapq.heappush(queue, (work, s))
            continue
        if (updates := updates + work) + work * math.isqrt(work) // 3 > _MAX_UPDATES:
            raise Unreached("the robust policy's chain mixes too slowly for a model of this size")
        if work > len(rows):
            report(f"eliminating the states of a slow chain: {len(queue):,} left")
        leaves = sum(rows[s].values())
        shares = {i: rows[i].pop(s) / leaves for i in entering[s]}
        for t, chance in rows[s].items():
            entering[t].remove(s)
            for i, share in shares.items():
                if i != t:
                    rows[i][t] = rows[i].get(t, 0) + share * chance
                    entering[t].add(i)
        for i, share in shares.items():
            cost[i] += share * cost[s]
        eliminated.append((s, shares, leaves))

    stationary, times = np.full(len(rows), Decimal(1)), [Decimal(0)] * len(rows)
    for s, shares, leaves in reversed(eliminated):
        stationary[s] = sum(stationary[i] * share for i, share in shares.items())
        times[s] = (cost[s] + sum(chance * times[t] for t, chance in rows[s].items())) / leaves
    return stationary, times
