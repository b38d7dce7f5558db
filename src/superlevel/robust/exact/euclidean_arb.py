"""A nearly optimal pair over a Euclidean ball, for models whose exact faces have long numbers.

The faces of euclidean.py are solved in floats of high precision. The results are then made exactly
feasible, so rounding can only widen the bounds.
"""

import math
from collections.abc import Sequence
from fractions import Fraction
from typing import Any

from flint import arb, arb_mat, ctx

from superlevel.exact.numbers import Vector, sparse_dot, to_flint
from superlevel.exact.quadratic_program import Face
from superlevel.robust.exact.kernel import ExactKernel

_NEWTON_STEPS = 20


def nearly_optimal(
    kernel: ExactKernel,
    center: Sequence[Fraction],
    radius: Fraction,
    grid: int,
    face: Face,
    spare_bits: int,
) -> tuple[Vector, Vector, Vector] | None:
    """An occupancy, a cut no longer than the radius, and a potential for center - cut; or None."""
    tolerance = min(Fraction(1, grid), radius / 2)
    unit = 1 << (int(1 / tolerance).bit_length() + spare_bits)
    with ctx.workprec(2 * unit.bit_length() + int(max(radius, *map(abs, center))).bit_length()):
        found = _newton(kernel, center, radius - tolerance, face)
        if found is None:
            return None
        u = [_whole(x * unit) for x in found]
    cut = []
    for x, row, total in zip(center, kernel.rows, kernel.totals, strict=True):
        drift = Fraction(sparse_dot(row, u), total)
        cut.append(max(0, math.ceil(x * unit + drift)))
    if not 0 < sum(x * x for x in cut) <= (radius * unit) ** 2:
        return None
    main, finer = kernel.best_of_each_state(cut), max(kernel.totals)
    others = set(range(len(cut))).difference(main)
    fixed = {c: cut[c] * finer // kernel.totals[c] for c in others if cut[c]}
    occupancy = kernel.occupancy(main, fixed, sum(cut) * finer)
    return (occupancy, (cut, unit), (u, unit)) if min(occupancy[0]) >= 0 else None


def _newton(
    kernel: ExactKernel, center: Sequence[Fraction], radius: Fraction, face: Face
) -> list[Any] | None:
    """The potential on a face that holds exactly the choices with a positive advantage."""
    states, middle = kernel.mdp.states, [arb(to_flint(x)) for x in center]
    whole = arb_mat(len(center), states)
    for c, (row, total) in enumerate(zip(kernel.rows, kernel.totals, strict=True)):
        for i, entry in row.items():
            whole[c, i] = arb(entry) / total
    rows = whole.tolist()
    for _ in range(_NEWTON_STEPS):
        part = arb_mat([rows[c] for c in face])
        pull = part.transpose() * arb_mat([[middle[c]] for c in face])
        right = arb_mat([[-(i == 0), -pull[i, 0]] for i in range(states)])
        solved = (part.transpose() * part).solve(right, nonstop=True, algorithm="approx")
        even, moved = (whole * solved).transpose().tolist()
        tilt = [x + dx for x, dx in zip(middle, moved, strict=True)]
        room = arb(to_flint(radius**2)) - sum(tilt[c] * tilt[c] for c in face)
        t = (room / sum(even[c] * even[c] for c in face)).sqrt().mid()
        if not t.is_finite():
            return None
        advantage = [(x + t * y).mid() for x, y in zip(tilt, even, strict=True)]
        positive = [c for c, x in enumerate(advantage) if x > 0]
        previous, face = face, frozenset(positive + kernel.best_of_each_state(advantage))
        if face == previous:
            break
    return [t * x + y for x, y in solved.tolist()]


def _whole(value: Any) -> int:
    return int(value.mid().floor().unique_fmpz())
