"""Certified optimal values and policy values, for every finite MDP.

The trusted checker has accepted a result before it is returned.
"""

from typing import overload

from superlevel.errors import InputError
from superlevel.exact.effort import OutOfReach, Progress, reporting_to
from superlevel.exact.numbers import Number, rational, readable
from superlevel.tabular.chains import policy_document
from superlevel.tabular.evaluation import induced_chain
from superlevel.tabular.model import MDP, PolicyLike
from superlevel.tabular.solvers.answers import Interval, Solution
from superlevel.tabular.solvers.criteria import Goal, criterion
from superlevel.tabular.solvers.task import Task


@overload
def solve(
    mdp: MDP,
    discount: Number | None = None,
    minimize: bool = False,
    *,
    total: bool = False,
    until: Goal | None = None,
    horizon: int | None = None,
    width: None = None,
    progress: Progress | None = None,
) -> Solution: ...
@overload
def solve(
    mdp: MDP,
    discount: Number | None = None,
    minimize: bool = False,
    *,
    total: bool = False,
    until: Goal | None = None,
    horizon: int | None = None,
    width: Number,
    progress: Progress | None = None,
) -> Interval: ...
def solve(
    mdp: MDP,
    discount: Number | None = None,
    minimize: bool = False,
    *,
    total: bool = False,
    until: Goal | None = None,
    horizon: int | None = None,
    width: Number | None = None,
    progress: Progress | None = None,
) -> Solution | Interval:
    """The optimal gain of every state, or its optimal value by another criterion.

    `total` asks for the expected sum of all rewards, `until` for that sum up to the states with
    this label or name, and `horizon` for the sum of so many rewards.
    With `width`, bounds at most that far apart. `progress` receives a line of text now and then.
    """
    asked = criterion(mdp, discount, total, until, horizon)
    goal = {"objective": "min" if minimize else "max"}
    return _answer(Task(mdp, asked, -1 if minimize else 1, goal), None, width, progress)


@overload
def evaluate(
    mdp: MDP,
    policy: PolicyLike | None,
    discount: Number | None = None,
    *,
    total: bool = False,
    until: Goal | None = None,
    horizon: int | None = None,
    width: None = None,
    progress: Progress | None = None,
) -> Solution: ...
@overload
def evaluate(
    mdp: MDP,
    policy: PolicyLike | None,
    discount: Number | None = None,
    *,
    total: bool = False,
    until: Goal | None = None,
    horizon: int | None = None,
    width: Number,
    progress: Progress | None = None,
) -> Interval: ...
def evaluate(
    mdp: MDP,
    policy: PolicyLike | None,
    discount: Number | None = None,
    *,
    total: bool = False,
    until: Goal | None = None,
    horizon: int | None = None,
    width: Number | None = None,
    progress: Progress | None = None,
) -> Solution | Interval:
    """As `solve`, for one policy: a table, one action per state, or None for the uniform one."""
    asked = criterion(mdp, discount, total, until, horizon)
    chain, shares = induced_chain(mdp, policy)
    goal = {"policy": policy_document(mdp, shares)}
    return _answer(Task(mdp, asked, 1, goal, chain), policy, width, progress)


def _answer(
    task: Task, given: PolicyLike | None, width: Number | None, progress: Progress | None
) -> Solution | Interval:
    room = None if width is None else rational(width, "the width")
    if room is not None and room <= 0:
        raise InputError(f"the width must be positive, not {readable(room)}")
    with reporting_to(progress):
        try:
            found = task.witness(room)
        except OutOfReach as reason:
            if room is None:
                advice = "Ask for a certified interval instead: --width 1e-9, or width= in Python"
                raise OutOfReach(f"{reason}. {advice}") from None
            cause = "the model is too ill-conditioned for floats to reach this width"
            raise OutOfReach(f"{cause}, and {reason}. Try a larger width") from None
        answer = Solution if room is None else Interval
        return answer(task, found, given, task.certificate(found))
