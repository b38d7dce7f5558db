"""Minimax to a width. cvxpy finds a near saddle point, whose reward is then moved into the set."""

import math
from contextlib import suppress
from fractions import Fraction
from typing import Any

import cvxpy
import numpy as np
from scipy.sparse import csr_array

from superlevel.certificate import vector_document
from superlevel.exact.linear.floats import Floats
from superlevel.exact.linear_program import Constraint, Optimum, minimize
from superlevel.exact.numbers import Number, Vector, dot, over_one_denominator
from superlevel.robust.answers import Saddle
from superlevel.robust.flat_sets import (
    FlatBall,
    FlatInequalities,
    FlatVertices,
    LeastReward,
    flatten,
)
from superlevel.robust.kernel import as_document
from superlevel.robust.limits import MINIMAX_STATES
from superlevel.robust.reward_sets import RewardSet
from superlevel.robust.rounded.hull_iteration import iterate
from superlevel.robust.rounded.kernel import (
    RoundedKernel,
    in_floats,
    longs,
    require_float_range,
    rounded,
)
from superlevel.robust.rounded.saddle import Play, Proposal, bracket, worst_case
from superlevel.robust.widths import Unreached, power_of_ten
from superlevel.tabular.model import MDP

_NARROWEST = Fraction(1, 10**15)  # of the rewards' size
_STATES_PER_VERTEX = 25  # from here on, policy iteration is quicker than the whole program


def minimax_within(
    mdp: MDP, reward_set: RewardSet, discount: Number | None, width: Fraction
) -> Saddle:
    kernel = RoundedKernel(mdp, discount, "minimax", MINIMAX_STATES)
    document, rewards = flatten(kernel, reward_set)

    def attempt(refine: bool) -> Saddle:
        match rewards:
            case FlatVertices():
                proposal = _over_hull(kernel, rewards, width, refine)
            case LeastReward():
                proposal = _at_least_reward(kernel, rewards, width, refine)
            case FlatInequalities():
                proposal = _over_inequalities(kernel, rewards, width, refine)
            case FlatBall():
                proposal = _over_ball(kernel, rewards, width, refine)
        return bracket(kernel, proposal, width, "robust/minimax-bounds", {"set": document})

    try:
        return attempt(refine=False)
    except Unreached:  # refining takes two more solves, so it waits until it is needed
        return attempt(refine=True)


def _magnitude(width: Fraction, *vectors: Vector) -> Fraction:
    """The size by which floats divide the rewards."""
    magnitude = max(width, *(Fraction(max(map(abs, xs)), scale) for xs, scale in vectors))
    require_float_range(magnitude, width)
    if width < _NARROWEST * magnitude:
        raise Unreached("it is finer than they resolve")
    return magnitude


def _over_hull(
    kernel: RoundedKernel, hull: FlatVertices, width: Fraction, refine: bool
) -> Proposal:
    magnitude = _magnitude(width, *hull.vertices)
    vertices = np.array(list(map(in_floats, hull.vertices))) / float(magnitude)
    play, mixture = _mixture_in_floats(kernel, vertices, float(width / magnitude), refine)

    grid = power_of_ten(50 * len(vertices) * magnitude / width)
    shares = rounded(np.maximum(mixture, 0) * float(grid))
    shares[np.argmax(shares)] += grid - shares.sum()
    common = math.lcm(*(scale for _, scale in hull.vertices))
    mixed = sum(
        longs(vertex) * (share * (common // scale))
        for share, (vertex, scale) in zip(shares, hull.vertices, strict=True)
        if share
    )

    def floor(occupancy: Vector) -> tuple[Fraction, Any]:
        return Fraction((vertices @ in_floats(occupancy)).min()) * magnitude, ()

    membership = {"mixture": as_document((shares.tolist(), grid))}
    return Proposal(play, magnitude, (list(longs(mixed)), common * grid), membership, floor)


def _mixture_in_floats(
    kernel: RoundedKernel, vertices: Floats, width: float, refine: bool
) -> tuple[Play, Floats]:
    if not refine and kernel.mdp.states >= _STATES_PER_VERTEX * max(len(vertices), 20):
        with suppress(Unreached):
            return iterate(kernel, vertices, width / 10)
    mixture = cvxpy.Variable(len(vertices), nonneg=True)
    reward = cvxpy.Variable(kernel.mdp.choices)  # a variable of its own keeps the factors sparser
    mixed = [reward == vertices.T @ mixture, cvxpy.sum(mixture) == 1]
    return worst_case(kernel, reward, mixed, refine), mixture.value


def _at_least_reward(
    kernel: RoundedKernel, least: LeastReward, width: Fraction, refine: bool
) -> Proposal:
    one = _over_hull(kernel, FlatVertices([over_one_denominator(least.reward)]), width, refine)

    def floor(occupancy: Vector) -> tuple[Fraction, Any]:
        return one.floor(occupancy)[0], least.multipliers

    return one._replace(membership={"mixture": ()}, floor=floor, extent=least.highest)


def _over_ball(kernel: RoundedKernel, ball: FlatBall, width: Fraction, refine: bool) -> Proposal:
    center, radius = over_one_denominator(ball.center), ball.radius
    magnitude = _magnitude(width, center, ([radius.numerator], radius.denominator))
    # Raising a reward never helps the adversary.
    cut = cvxpy.Variable(kernel.mdp.choices, nonneg=ball.norm == 1)
    size = cvxpy.sum(cut) if ball.norm == 1 else cvxpy.norm(cut)
    middle = in_floats(center) / float(magnitude)
    play = worst_case(kernel, middle - cut, [size <= float(radius / magnitude)], refine)

    grid = power_of_ten(1000 / width)
    cuts = rounded(np.maximum(cut.value, 0) * float(magnitude * grid))
    allowed, length = math.floor(radius * grid), _norm_above(cuts, ball.norm)
    if length > allowed:
        cuts = cuts * allowed // length
    reward = longs(center[0]) * grid - cuts * center[1]

    def floor(occupancy: Vector) -> tuple[Fraction, Any]:
        masses, whole = occupancy
        dual = Fraction(max(masses) if ball.norm == 1 else _norm_above(longs(masses), 2), whole)
        return Fraction(float(middle @ in_floats(occupancy))) * magnitude - radius * dual, [dual]

    return Proposal(play, magnitude, (list(reward), center[1] * grid), {"mixture": ()}, floor)


def _norm_above(sizes: Any, norm: int) -> int:
    return int(sizes.sum()) if norm == 1 else math.isqrt(sizes @ sizes) + 1


def _over_inequalities(
    kernel: RoundedKernel, cuts: FlatInequalities, width: Fraction, refine: bool
) -> Proposal:
    choices = kernel.mdp.choices
    if None in cuts.bounds[0]:
        raise Unreached('they need the inequalities to come with "lower" and "upper"')
    ends = [over_one_denominator(side) for side in zip(*cuts.bounds, strict=True)]
    magnitude = _magnitude(width, *ends)
    low, high = (in_floats(end) / float(magnitude) for end in ends)

    # Each limit of a row becomes <normal, r> >= level, with a largest coefficient of 1.
    sides = [
        (i, sign / max(map(abs, _entries(row).values()), default=Fraction(1)), end)
        for i, row in enumerate(cuts.constraints)
        for sign, end in ((1, row.lower), (-1, row.upper))
        if end is not None
    ]
    require_float_range(*(abs(factor * end) for _, factor, end in sides))
    normals = np.zeros((len(sides), choices))
    for normal, (i, factor, _) in zip(normals, sides, strict=True):
        row = _entries(cuts.constraints[i])
        normal[list(row)] = [a * factor for a in row.values()]
    levels = np.array([float(factor * end / magnitude) for _, factor, end in sides])
    reward = cvxpy.Variable(choices)
    rows = csr_array(normals) @ reward >= levels
    play = worst_case(
        kernel, reward, [reward >= low, reward <= high, *([rows] if sides else [])], refine
    )

    prices = np.maximum(rows.dual_value, 0) / kernel.mdp.states if sides else levels
    multipliers = [Fraction(0)] * len(cuts.constraints)
    for price, (i, factor, _) in zip(prices, sides, strict=True):
        multipliers[i] += Fraction(price) * Fraction(float(factor))

    def floor(occupancy: Vector) -> tuple[Fraction, Any]:
        rest = in_floats(occupancy) - prices @ normals
        least = prices @ levels + np.minimum(rest * low, rest * high).sum()
        return Fraction(least) * magnitude, vector_document(multipliers)

    member = _member_near(cuts, reward.value * float(magnitude), width / 20)
    return Proposal(play, magnitude, member, {"mixture": ()}, floor)


def _entries(row: Constraint) -> dict[int, Fraction]:
    assert isinstance(row.coefficients, dict)
    return row.coefficients


def _member_near(cuts: FlatInequalities, near: Floats, room: Fraction) -> Vector:
    """A reward of the set that is within about `room` of a point in floats.

    An exact program finds the step, in units of `room`, under the rows that such a step can break.
    """
    grid = power_of_ten(10 / room)
    point = [
        min(max(Fraction(x, grid), low), high)
        for x, (low, high) in zip(rounded(near * float(grid)), cuts.bounds, strict=True)
    ]
    steps = [
        (max((low - x) / room, -1), min((high - x) / room, 1))
        for x, (low, high) in zip(point, cuts.bounds, strict=True)
    ]
    rows, inside = [], True
    for row in cuts.constraints:
        entries = _entries(row)
        level = dot(entries.values(), map(point.__getitem__, entries))
        span = dot(map(abs, entries.values()), [1] * len(entries))
        low = -span if row.lower is None else max((row.lower - level) / room, -span)
        high = span if row.upper is None else min((row.upper - level) / room, span)
        if low > high:
            raise Unreached("they find no reward in the set")
        if (low, high) != (-span, span):
            rows.append(Constraint(entries, low, high))
            inside &= low <= 0 <= high
    if inside:
        return over_one_denominator(point)
    found = minimize([0] * len(point), rows, steps)
    if not isinstance(found, Optimum):
        raise Unreached("they find no reward in the set")
    return over_one_denominator(x + room * step for x, step in zip(point, found.point, strict=True))
