"""The attack to a width. cvxpy finds the tight neighbours, and Newton's method adds the digits.

Over potentials u, it minimises the squares of r + gap + B u on the target and of its positive
part elsewhere. Those are what the attack takes off. The gaps are raised by more than all rounding,
so that the target surely wins.
"""

import math
import warnings
from fractions import Fraction
from typing import Any

import cvxpy
import numpy as np
from scipy.linalg import lu_factor, lu_solve

from superlevel.exact.linear.floats import Floats
from superlevel.exact.numbers import Number
from superlevel.exact.vectors import RationalVector
from superlevel.robust.aim import Aim
from superlevel.robust.answers import Attack
from superlevel.robust.kernel import as_document, bias_and_gain
from superlevel.robust.programs import run
from superlevel.robust.rounded.goal import RoundedGoal
from superlevel.robust.rounded.kernel import ROUNDING, Longs, refined, rounded
from superlevel.robust.widths import outward, power_of_ten
from superlevel.tabular.model import MDP

_FINE = Fraction(1, 10**16)  # of the rewards' size; whatever the width, `defend` must see the ties
_FACE_TOLERANCE = 1e-8


def attack_within(mdp: MDP, aim: Aim, discount: Number | None, width: Fraction) -> Attack:
    goal = RoundedGoal(mdp, aim, discount, "attack")
    padding = (2 * goal.sensitivity + 2 * ROUNDING) * goal.off_target
    largest_change = 2 * goal.size + goal.margin * goal.longest_return
    error = min(width / (20 * mdp.choices * largest_change), _FINE * goal.size)
    for_leak = math.isqrt(math.ceil(100 * goal.target.amplification**2 / width))
    unit = power_of_ten(max(max(max(padding), 1) / error, for_leak))
    gaps, about = goal.gaps(unit)
    raised = goal.rewards_in(unit) + gaps + padding
    potential = _least_violation(goal, raised)
    flow = _violation(goal, raised, potential)
    if not flow[goal.off_target].any():
        flow[:] = 0

    scale = math.lcm(unit, mdp.reward_denominator)
    poisoned = (goal.rewards_in(scale) - flow * (scale // unit)).tolist()
    cost = Fraction(flow @ flow, unit**2)
    lower = max(outward(cost, cost, width / 2)[0], Fraction(0))
    changed = np.flatnonzero(goal.off_target & (flow > 0))
    multipliers = np.zeros(mdp.choices, dtype=object)
    multipliers[changed] = rounded(flow[changed].astype(float) * goal.return_times(changed))
    witness = {
        "target": about,
        "reward": as_document((poisoned, scale)),
        "potential": bias_and_gain((potential.tolist(), unit)),
        "lower": lower,
    }
    return Attack(
        reward=mdp.nest(RationalVector(poisoned, scale), None),
        cost=cost,
        multipliers=mdp.nest(RationalVector(multipliers.tolist(), unit)),
        discount=goal.discount,
        certificate=goal.checked("robust/attack-bounds", {}, witness),
        lower=lower,
    )


def _violation(goal: RoundedGoal, raised: Longs, potential: Longs) -> Longs:
    excess = raised + goal.drift(potential)
    return np.where(goal.off_target & (excess < 0), 0, excess)


def _least_violation(goal: RoundedGoal, raised: Longs) -> Longs:
    factors: dict[bytes, Any] = {}
    face = ~goal.off_target

    def residual(potential: Longs) -> Longs:
        nonlocal face
        flow = _violation(goal, raised, potential)
        face = ~goal.off_target | (flow > 0)
        return goal.balance(flow)

    def newton_step(balance: Floats) -> Floats:
        if face.tobytes() not in factors:
            rows = goal.matrix[face]
            factors.clear()
            with warnings.catch_warnings(action="ignore"):
                factors[face.tobytes()] = lu_factor((rows.T @ rows).toarray(), overwrite_a=True)
        step = lu_solve(factors[face.tobytes()], -goal.without_restarts(balance))
        return goal.with_restarts(step)

    size = max(np.abs(raised).max(), 1)
    start = goal.with_restarts(_in_floats(goal, (raised / size).astype(float)))
    return refined(rounded(start * float(size)), residual, newton_step, ROUNDING * len(goal.weight))


def _in_floats(goal: RoundedGoal, raised: Floats) -> Floats:
    potential, flow = cvxpy.Variable(goal.mdp.states), cvxpy.Variable(goal.mdp.choices)
    excess = raised - flow + goal.matrix @ potential
    wins = [excess[goal.chosen] == 0]
    if goal.off_target.any():
        wins.append(excess[np.flatnonzero(goal.off_target)] <= 0)
    run(cvxpy.Problem(cvxpy.Minimize(cvxpy.sum_squares(flow)), wins), tolerance=_FACE_TOLERANCE)
    return np.asarray(potential.value)
