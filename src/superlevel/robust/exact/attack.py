"""The exact attack: the projection onto the rewards with no positive excess."""

from fractions import Fraction
from functools import lru_cache

import numpy as np
from flint import fmpz

from superlevel.exact.numbers import (
    Vector,
)
from superlevel.exact.quadratic_program import Face, FaceEquations, active_set
from superlevel.exact.vectors import RationalVector, fraction
from superlevel.robust.answers import Attack
from superlevel.robust.exact.goal import ExactGoal
from superlevel.robust.kernel import as_document

_FLOAT_STEPS = 30


def exact_attack(goal: ExactGoal) -> Attack:
    mdp, raised = goal.mdp, goal.raised_by_gaps()

    @lru_cache(maxsize=1)
    def solved(face: Face) -> tuple[Vector, Vector]:
        equations = FaceEquations(goal.rows, goal.totals, mdp.states, face)
        return equations.solve(raised, [0] * mdp.states)

    start, guess = ([0] * mdp.choices, 1), _tight_in_floats(goal, raised)
    face, (flow, scale) = active_set(lambda face: solved(face)[0], start, guess, goal.on_target)
    rewards, unit = goal.rewards
    factor = scale // unit
    poisoned = [r * factor - f for r, f in zip(rewards, flow, strict=True)]
    witness = {"reward": as_document((poisoned, scale)), "tight": goal.tightness(solved(face)[1])}
    cost = fraction(int(sum(fmpz(f) ** 2 for f in flow)), scale * scale)
    multipliers = (
        fraction(f * time.numerator, scale * time.denominator)
        if f and c not in goal.on_target
        else Fraction(0)
        for c, (f, time) in enumerate(zip(flow, goal.return_times, strict=True))
    )
    return Attack(
        reward=goal.table("the reward", RationalVector(poisoned, scale), None),
        cost=cost,
        multipliers=goal.table("the multipliers", multipliers),
        discount=goal.discount,
        certificate=goal.checked("robust/attack", {}, witness),
        lower=cost,
    )


def _tight_in_floats(goal: ExactGoal, raised: Vector) -> Face:
    """Newton's method on the sum of squared violations, which mostly ends in a few steps."""
    largest = max(map(abs, raised[0])) or 1
    matrix, point = goal.in_floats(), np.array([x / largest for x in raised[0]])
    face = goal.on_target
    for _ in range(_FLOAT_STEPS):
        rows = sorted(face)
        potential = np.linalg.lstsq(matrix[rows], -point[rows])[0]
        violated = goal.on_target.union(np.flatnonzero(point + matrix @ potential > 0).tolist())
        if violated == face:
            break
        face = violated
    return face
