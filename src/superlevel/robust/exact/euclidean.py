"""The saddle point over a Euclidean ball, whose value max <center, d> - radius |d| is irrational.

For t > 0, let d(t) be the occupancy nearest to center / t. It is the best response to the reward
center - t d(t), which is in the ball if t |d(t)| <= radius, and is the worst there on equality.
On one face d(t) = even + tilt / t with orthogonal parts, so the t for equality is one square root.
"""

import math
from collections.abc import Iterable, Sequence
from fractions import Fraction
from functools import lru_cache, partial

import numpy as np

from superlevel.exact.numbers import Vector, dot, over_one_denominator
from superlevel.exact.quadratic_program import Face, FaceEquations, active_set
from superlevel.exact.vectors import fraction
from superlevel.robust.exact.euclidean_arb import nearly_optimal
from superlevel.robust.exact.kernel import ExactKernel
from superlevel.robust.exact.saddle import PrimalDual
from superlevel.robust.widths import Unreached, power_of_ten

_CHOICES_WORTH_CVXPY = 64  # below this, exact steps from scratch take less than its import
_LONG_BITS = 20_000  # from here on, exact faces cost more than rounded ones
_SPARE_BITS = (100, 1000)


def euclidean_pair(
    kernel: ExactKernel, center: Sequence[Fraction], radius: Fraction, width: Fraction
) -> PrimalDual:
    mdp, grid = kernel.mdp, max(power_of_ten(10 / width), 10)
    scores = _cone_program(kernel, center, radius) if mdp.choices > _CHOICES_WORTH_CVXPY else None
    main = kernel.best_of_each_state(scores or center)
    face = frozenset(main + [c for c, score in enumerate(scores or ()) if score > 0])
    if math.lcm(*kernel.totals).bit_length() * mdp.states > _LONG_BITS:
        for spare_bits in _SPARE_BITS:
            if near := nearly_optimal(kernel, center, radius, grid, face, spare_bits):
                pair = _pair(center, radius, grid, *near)
                if pair.upper - pair.lower <= width:
                    return pair
    start = kernel.occupancy(main)
    return _pair(center, radius, grid, *_exactly(kernel, center, radius, grid, face, start))


def _pair(
    center: Sequence[Fraction], radius: Fraction, grid: int, d: Vector, cut: Vector, u: Vector
) -> PrimalDual:
    """The bounds from an occupancy, and from the reward center - cut with its potential."""
    square, fine = _square(d, range(len(center))), grid * math.ceil(radius)
    length = _root_below(square, fine)
    if length**2 < square:
        length += Fraction(1, fine)
    lower, upper = dot(center, d[0]) / d[1] - radius * length, fraction(u[0][0], u[1])
    if lower != upper:
        lower = Fraction(math.floor(lower * grid), grid)
        upper = Fraction(math.ceil(upper * grid), grid)
    reward = _sum(over_one_denominator(center), Fraction(-1), cut)
    return PrimalDual(lower, d, [length], upper, reward, u)


def _exactly(
    kernel: ExactKernel,
    center: Sequence[Fraction],
    radius: Fraction,
    grid: int,
    face: Face,
    point: Vector,
) -> tuple[Vector, Vector, Vector]:
    """d(t), t d(t) and its potential, for a t with radius - 2 / grid <= t |d(t)| <= radius."""
    mdp, middle = kernel.mdp, over_one_denominator(center)

    @lru_cache(maxsize=2)
    def parts(face: Face) -> list[tuple[Vector, Vector]]:
        """`even` and `tilt`, each with its potential."""
        equations = FaceEquations(kernel.rows, kernel.totals, mdp.states, face)
        balanced = [0] * mdp.states
        even = equations.solve(([0] * mdp.choices, 1), [-1, *balanced[1:]])
        return [even, equations.solve(middle, balanced)]

    def nearest(t: Fraction, face: Face) -> Vector:
        (even, _), (tilt, _) = parts(face)
        return _sum(even, 1 / t, tilt)

    low, high = Fraction(0), radius * (mdp.choices + 1)
    while True:
        even, tilt = (_square(part, face) for part, _ in parts(face))
        t = _root_below(max(radius**2 - tilt, Fraction(0)) / even, grid)
        if not low < t < high:
            t = (low + high) / 2
        face, point = active_set(partial(nearest, t), point, face)
        square = _square(point, face)
        if t * t * square > radius**2:
            high = t
        elif t * t * square < max(radius - Fraction(2, grid), Fraction(0)) ** 2:
            low = t
        else:
            break

    (_, even_potential), (_, tilt_potential) = parts(face)
    cut = [x * t.numerator for x in point[0]], point[1] * t.denominator
    return point, cut, _sum(tilt_potential, t, even_potential)


def _sum(left: Vector, weight: Fraction, right: Vector) -> Vector:
    """left + weight right."""
    (xs, x_scale), (ys, y_scale) = left, right
    scale = math.lcm(x_scale, y_scale * weight.denominator)
    a, b = scale // x_scale, scale // (y_scale * weight.denominator) * weight.numerator
    return [a * x + b * y for x, y in zip(xs, ys, strict=True)], scale


def _square(vector: Vector, face: Iterable[int]) -> Fraction:
    return fraction(sum(vector[0][j] ** 2 for j in face), vector[1] ** 2)


def _root_below(value: Fraction, grid: int) -> Fraction:
    """The square root if it is rational, or else the multiple of 1 / grid just below it."""
    root = Fraction(math.isqrt(value.numerator), math.isqrt(value.denominator))
    return root if root**2 == value else Fraction(math.isqrt(math.floor(value * grid**2)), grid)


def _cone_program(
    kernel: ExactKernel, center: Sequence[Fraction], radius: Fraction
) -> list[float] | None:
    """In floats, each choice's occupancy less its multiplier: positive on the optimal face."""
    import cvxpy

    from superlevel.robust.programs import run

    unit = max(radius, *map(abs, center))
    d = cvxpy.Variable(len(center))
    right = np.zeros(kernel.mdp.states)
    right[0] = -1
    signs = d >= 0
    worst = np.array([float(x / unit) for x in center]) @ d - float(radius / unit) * cvxpy.norm(d)
    problem = cvxpy.Problem(cvxpy.Maximize(worst), [signs, kernel.in_floats().T @ d == right])
    try:
        run(problem, tolerance=1e-12)
    except Unreached:
        return None
    return None if d.value is None else list(d.value - signs.dual_value)
