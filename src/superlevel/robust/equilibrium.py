"""The robust policy and the worst reward, over any of the reward sets."""

from contextlib import suppress
from fractions import Fraction

from superlevel.exact.effort import OutOfReach
from superlevel.exact.numbers import Number
from superlevel.robust.answers import Saddle
from superlevel.robust.exact.minimax import exact_minimax
from superlevel.robust.limits import EUCLIDEAN_STATES
from superlevel.robust.reward_sets import Ball, RewardSet
from superlevel.robust.widths import checked_width, within
from superlevel.tabular.model import MDP

EUCLIDEAN_WIDTH = Fraction(1, 10**12)


def minimax(
    mdp: MDP, reward_set: RewardSet, discount: Number | None = None, width: Number | None = None
) -> Saddle:
    """The policy with the best worst-case return over the set. The model's rewards play no part.

    With a `width`, `lower` and `upper` are at most that far apart. Without one they are equal,
    except over a Euclidean ball, where they are at most 1e-12 apart.
    """
    asked = checked_width(width)

    def exact() -> Saddle:
        return exact_minimax(mdp, reward_set, discount, asked or EUCLIDEAN_WIDTH)

    def bounded(width: Fraction) -> Saddle:
        from superlevel.robust.rounded.minimax import minimax_within

        return minimax_within(mdp, reward_set, discount, width)

    if isinstance(reward_set, Ball) and reward_set.norm == 2 and mdp.states <= EUCLIDEAN_STATES:
        with suppress(OutOfReach):  # its own method meets any width, with an exact occupancy
            return exact()
    return within(mdp, asked, bounded, exact)
