"""Certified optimal values and policy values, for every finite MDP.

The trusted checker has accepted a result before it is returned.
"""

from typing import TypedDict, Unpack, overload

from superlevel.exact.effort import OutOfReach, Progress, reporting_to
from superlevel.exact.numbers import Number
from superlevel.exact.routing import Recording, follow
from superlevel.tabular.model import MDP, PolicyLike
from superlevel.tabular.solvers import routes
from superlevel.tabular.solvers.answers import Interval, Solution
from superlevel.tabular.solvers.certificates import value_certificate
from superlevel.tabular.solvers.question import Question, Until


class _Options(TypedDict, total=False):
    total: bool
    until: Until | None
    horizon: int | None
    progress: Progress | None


@overload
def solve(
    mdp: MDP,
    discount: Number | None = None,
    minimize: bool = False,
    *,
    width: None = None,
    **options: Unpack[_Options],
) -> Solution: ...
@overload
def solve(
    mdp: MDP,
    discount: Number | None = None,
    minimize: bool = False,
    *,
    width: Number,
    **options: Unpack[_Options],
) -> Interval: ...
def solve(
    mdp: MDP,
    discount: Number | None = None,
    minimize: bool = False,
    *,
    total: bool = False,
    until: Until | None = None,
    horizon: int | None = None,
    width: Number | None = None,
    progress: Progress | None = None,
) -> Solution | Interval:
    """The optimal gain of every state, or its optimal value by another criterion.

    `total` asks for the expected sum of all rewards, `until` for that sum up to the states with
    this label or name, and `horizon` for the sum of so many rewards.
    With `width`, bounds at most that far apart. `progress` receives a line of text now and then.
    """
    question = Question(mdp, discount, total, until, horizon, width, -1 if minimize else 1)
    return _answer(question, progress)


@overload
def evaluate(
    mdp: MDP,
    policy: PolicyLike | None,
    discount: Number | None = None,
    *,
    width: None = None,
    **options: Unpack[_Options],
) -> Solution: ...
@overload
def evaluate(
    mdp: MDP,
    policy: PolicyLike | None,
    discount: Number | None = None,
    *,
    width: Number,
    **options: Unpack[_Options],
) -> Interval: ...
def evaluate(
    mdp: MDP,
    policy: PolicyLike | None,
    discount: Number | None = None,
    *,
    total: bool = False,
    until: Until | None = None,
    horizon: int | None = None,
    width: Number | None = None,
    progress: Progress | None = None,
) -> Solution | Interval:
    """As `solve`, for one policy: a table, one action per state, or None for the uniform one."""
    question = Question(mdp, discount, total, until, horizon, width)
    question.fix_policy(policy)
    return _answer(question, progress)


def _answer(question: Question, progress: Progress | None) -> Solution | Interval:
    exact = question.width is None
    with reporting_to(progress), Recording() as taken:
        try:
            found = follow(routes.CRITERIA, question)
        except OutOfReach as reason:
            if exact:
                advice = "Ask for a certified interval instead: --width 1e-9, or width= in Python"
                raise OutOfReach(f"{reason}. {advice}") from None
            cause = "the model is too ill-conditioned for floats to reach this width"
            raise OutOfReach(f"{cause}, and {reason}. Try a larger width") from None
        certificate = value_certificate(question, found)
    return (Solution if exact else Interval)(question, found, certificate, tuple(taken))
