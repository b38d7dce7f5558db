"""The reward-poisoning attack of Zeng, Doan and Romberg's equation (11), and the defence (12).

goal.py has the notation. The attack is the projection onto the rewards with no positive excess.
"""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from fractions import Fraction
from functools import lru_cache

import numpy as np
from flint import fmpz

from superlevel.certificate import Certificate
from superlevel.errors import InputError
from superlevel.exact.numbers import Number, Table, Vector, abbreviated, decimal, rational, readable
from superlevel.exact.quadratic_program import Face, FaceEquations, active_set
from superlevel.exact.vectors import RationalVector, fraction
from superlevel.robust.goal import MAX_STATES, Aim, Goal, checked_aim, not_an_attack
from superlevel.robust.precision import inferred_precision, size_of_rewards, widest_doubt
from superlevel.robust.preimage import Box, Defence, exact_defence, excesses
from superlevel.robust.setting import as_document
from superlevel.robust.widths import Unreached, checked_width, within
from superlevel.tabular.model import MDP

_FLOAT_STEPS = 30
_SLOW_FROM, _SHORT = 50, 10**50  # states, and a common denominator of rewards
_ROUNDED_WIDTHS = [Fraction(1, 10**k) for k in (9, 6, 3)]  # of the rewards' size, tried in turn


@dataclass(frozen=True)
class Attack:
    """`reward` is the poisoned reward, and `cost` its squared distance from the true one.

    No successful attack costs less than `lower`, which is `cost` if the answer is exact.
    `multipliers[s][a]` belongs to the neighbour that takes a in s, for half the squared distance.
    """

    reward: Table
    cost: Fraction
    multipliers: Table
    discount: Fraction | None
    certificate: Certificate = field(compare=False)
    lower: Fraction

    @property
    def upper(self) -> Fraction:
        return self.cost


def attack(
    mdp: MDP,
    target: Sequence[int],
    margin: Number,
    discount: Number | None = None,
    width: Number | None = None,
) -> Attack:
    """The nearest reward under which `target`, one action per state, beats every other
    deterministic policy by `margin`. With a `width`, one that costs at most that much more.
    """
    aim = checked_aim(mdp, target, margin)

    def bounded(width: Fraction) -> Attack:
        from superlevel.robust.attack_bounds import attack_within

        return attack_within(mdp, aim, discount, width)

    return within(
        mdp,
        checked_width(width),
        bounded,
        lambda: _exact_attack(Goal(mdp, aim, discount, "attack")),
    )


def _exact_attack(goal: Goal) -> Attack:
    mdp, tolled = goal.mdp, goal.tolled()

    @lru_cache(maxsize=1)
    def solved(face: Face) -> tuple[Vector, Vector]:
        equations = FaceEquations(goal.rows, goal.totals, mdp.states, face)
        return equations.solve(tolled, [0] * mdp.states)

    start, guess = ([0] * mdp.choices, 1), _tight_in_floats(goal, tolled)
    face, (flow, scale) = active_set(lambda face: solved(face)[0], start, guess, goal.on_target)
    factor = scale // mdp.reward_denominator
    poisoned = [r * factor - f for r, f in zip(mdp.reward_numerators.tolist(), flow, strict=True)]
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


def _tight_in_floats(goal: Goal, tolled: Vector) -> Face:
    """Newton's method on the sum of squared violations, which mostly ends in a few steps."""
    largest = max(map(abs, tolled[0])) or 1
    matrix, point = goal.in_floats(), np.array([x / largest for x in tolled[0]])
    face = goal.on_target
    for _ in range(_FLOAT_STEPS):
        rows = sorted(face)
        potential = np.linalg.lstsq(matrix[rows], -point[rows])[0]
        violated = goal.on_target.union(np.flatnonzero(point + matrix @ potential > 0).tolist())
        if violated == face:
            break
        face = violated
    return face


def defend(
    mdp: MDP,
    target: Sequence[int],
    margin: Number,
    bounds: tuple[Number, Number] | None = None,
    discount: Number | None = None,
    width: Number | None = None,
    precision: Number | None = None,
) -> Defence:
    """The policy with the best worst case over all rewards that the attack maps to the model's.

    With `bounds`, only rewards that lie between them in every entry count. `precision` is the most
    by which an entry of the model's reward may differ from the attack's. By default it is inferred
    from the digits and the near ties. `lower` and `upper` meet, unless that is positive or a
    `width` is given.
    """
    box = None if bounds is None else _box(bounds)
    aim, gap = checked_aim(mdp, target, margin), checked_width(width)
    given = None if precision is None else rational(precision, "the precision")
    if given is not None and given < 0:
        raise InputError(f"the precision must not be negative, and is {abbreviated(given)}")

    def bounded(width: Fraction, known: Fraction | None = given) -> Defence:
        from superlevel.robust.defence_bounds import defence_within

        return defence_within(mdp, aim, box, discount, width, known)

    def rounded(known: Fraction) -> Defence:
        size = size_of_rewards(mdp)
        for width in [gap] if gap else [max(known / 100, w * size) for w in _ROUNDED_WIDTHS]:
            try:
                return bounded(width, known)
            except Unreached as error:
                reason = error
        remedies = ["a larger width"] * bool(gap) + ["bounds on the true reward"] * (not box)
        raise InputError(
            f"the reward may be rounded, by up to {decimal(known)}, and floats give no guarantee"
            f" for all that it may stand for, as {reason}. Give"
            f" {' or '.join([*remedies, 'the exact poisoned reward'])}. If this is that reward,"
            " say so with --precision 0"
        )

    def exact() -> Defence:
        if given:
            return rounded(given)
        goal = Goal(mdp, aim, discount, "defend")
        rewards = mdp.reward_numerators.tolist(), mdp.reward_denominator
        potential = goal.potential(goal.chosen, rewards)
        excess = excesses(goal, potential)
        if given is None and (inferred := _precision(goal, excess, gap)):
            return rounded(inferred)
        for c, (top, bottom) in excess.items():
            if top > 0:
                lead = goal.margin - fraction(top, bottom) / goal.return_times[c]
                raise not_an_attack(goal, c, readable(lead), goal.margin)
        return exact_defence(goal, potential, [c for c, (top, _) in excess.items() if not top], box)

    if gap is None and given is None and (evident := _evident_precision(mdp, aim, discount)):
        return rounded(evident)
    return within(mdp, gap, bounded, exact)


def _evident_precision(mdp: MDP, aim: Aim, discount: Number | None) -> Fraction:
    """On a large model, floats see that short numbers are rounded long before exact work would."""
    if _SLOW_FROM <= mdp.states <= MAX_STATES and mdp.reward_denominator < _SHORT:
        from superlevel.robust.defence_bounds import precision_in_floats

        with suppress(Unreached):
            return precision_in_floats(mdp, aim, discount)
    return Fraction(0)


def _precision(goal: Goal, excess: dict[int, tuple[int, int]], width: Fraction | None) -> Fraction:
    """A sensitivity is at most twice the return time, which rules most neighbours out cheaply."""
    looks_exact = max((top for top, _ in excess.values()), default=0) == 0
    doubt, shifts = widest_doubt(goal.mdp, width, looks_exact), []
    for c, (top, bottom) in excess.items():
        reach = 2 * doubt * goal.return_times[c]
        if not top:
            shifts.append(Fraction(0))
        elif abs(top) * reach.denominator <= reach.numerator * bottom:
            shifts.append(fraction(top, bottom) / goal.sensitivity(c))
    return inferred_precision(goal.mdp, goal.margin, shifts, width)


def _box(bounds: tuple[Number, Number]) -> Box:
    if not isinstance(bounds, tuple | list) or len(bounds) != 2:
        raise InputError("the bounds must be two numbers, such as 0 and 1")
    low, high = rational(bounds[0], "the lower bound"), rational(bounds[1], "the upper bound")
    if low > high:
        raise InputError(f"the lower bound {abbreviated(low)} is above the upper bound")
    return low, high
