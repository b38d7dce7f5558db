"""The reward-poisoning attack of Zeng, Doan and Romberg's equation (11), and the defence (12).

Each is found exactly, or to a width in floats. aim.py has the notation.
"""

from collections.abc import Sequence
from contextlib import suppress
from fractions import Fraction

from superlevel.errors import InputError
from superlevel.exact.numbers import Number, abbreviated, decimal, rational
from superlevel.robust.aim import Aim, RewardBounds, checked_aim
from superlevel.robust.answers import Attack, Defence
from superlevel.robust.exact.attack import exact_attack
from superlevel.robust.exact.defence import Excesses, exact_defence
from superlevel.robust.exact.goal import ExactGoal
from superlevel.robust.limits import POISONING_STATES
from superlevel.robust.precision import size_of_rewards
from superlevel.robust.widths import Unreached, checked_width, within
from superlevel.tabular.model import MDP

_SLOW_FROM, _SHORT = 50, 10**50  # states, and a common denominator of rewards
_ROUNDED_WIDTHS = [Fraction(1, 10**k) for k in (9, 6, 3)]  # of the rewards' size, tried in turn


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
        from superlevel.robust.rounded.attack import attack_within

        return attack_within(mdp, aim, discount, width)

    def exact() -> Attack:
        return exact_attack(ExactGoal(mdp, aim, discount, "attack"))

    return within(mdp, checked_width(width), bounded, exact)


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
    aim, asked = checked_aim(mdp, target, margin), checked_width(width)
    given = None if precision is None else rational(precision, "the precision")
    if given is not None and given < 0:
        raise InputError(f"the precision must not be negative, and is {abbreviated(given)}")

    def bounded(width: Fraction, known: Fraction | None = given) -> Defence:
        from superlevel.robust.rounded.defence import defence_within

        return defence_within(mdp, aim, box, discount, width, known)

    def rounded(known: Fraction) -> Defence:
        size = size_of_rewards(mdp)
        for width in [asked] if asked else [max(known / 100, w * size) for w in _ROUNDED_WIDTHS]:
            try:
                return bounded(width, known)
            except Unreached as error:
                reason = error
        remedies = ["a larger width"] * bool(asked) + ["bounds on the true reward"] * (not box)
        raise InputError(
            f"the reward may be rounded, by up to {decimal(known)}, and floats give no guarantee"
            f" for all that it may stand for, as {reason}. Give"
            f" {' or '.join([*remedies, 'the exact poisoned reward'])}. If this is that reward,"
            " say so with --precision 0"
        )

    def exact() -> Defence:
        if given:
            return rounded(given)
        excesses = Excesses(ExactGoal(mdp, aim, discount, "defend"))
        if given is None and (inferred := excesses.precision(asked)):
            return rounded(inferred)
        return exact_defence(excesses, box)

    if asked is None and given is None and (evident := _evident_precision(mdp, aim, discount)):
        return rounded(evident)
    return within(mdp, asked, bounded, exact)


def _evident_precision(mdp: MDP, aim: Aim, discount: Number | None) -> Fraction:
    """On a large model, floats see that short numbers are rounded long before exact work would."""
    if _SLOW_FROM <= mdp.states <= POISONING_STATES and mdp.reward_denominator < _SHORT:
        from superlevel.robust.rounded.defence import precision_in_floats

        with suppress(Unreached):
            return precision_in_floats(mdp, aim, discount)
    return Fraction(0)


def _box(bounds: tuple[Number, Number]) -> RewardBounds:
    if not isinstance(bounds, tuple | list) or len(bounds) != 2:
        raise InputError("the bounds must be two numbers, such as 0 and 1")
    low, high = rational(bounds[0], "the lower bound"), rational(bounds[1], "the upper bound")
    if low > high:
        raise InputError(f"the lower bound {abbreviated(low)} is above the upper bound")
    return low, high
