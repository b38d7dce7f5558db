"""What the claims on paths of policies share: two policies to join, and the test of a path."""

from collections.abc import Sequence
from fractions import Fraction
from operator import sub

from superlevel import MDP, Evidence, gain, inputs, occupancy
from superlevel.exact.numbers import Table, dot
from superlevel.strategies import Choices, between, policies
from superlevel.tabular import PolicyPath, mix
from superlevel.tabular.connectedness.ascents import Ascent

from ._existence import constructed
from ._models import ERGODIC_MODELS


def first_policy(choices: Choices, mdp: MDP, _kind: str, aliased: Sequence[int] = ()) -> Table:
    """It acts alike in the states that look alike."""
    drawn = choices.draw(policies(mdp, kind=_kind))
    return tuple(drawn[aliased[0] if s in aliased else s] for s in range(mdp.states))


def second_policy(choices: Choices, mdp: MDP, _kind: str, aliased: Sequence[int] = ()) -> Table:
    """With its rows reversed, so that the plainest two policies differ."""
    return tuple(row[::-1] for row in first_policy(choices, mdp, _kind, aliased))


TWO_POLICIES = inputs(
    mdp=ERGODIC_MODELS,
    _kind=lambda choices: choices.pick("policy kind", ("deterministic", "any", "positive")),
    first=first_policy,
    second=second_policy,
    position=lambda choices: choices.pick("position", [x for x in between(0, 1) if 0 < x < 1]),
)


def policy_at(path: PolicyPath | Ascent, position: Fraction) -> Table:
    return path.at(position)


def stays_above(
    evidence: Evidence, mdp: MDP, path: PolicyPath | Ascent, ends: Sequence[Table], point: Table
) -> Fraction:
    """The path joins the ends, and is no worse than both. Gives the return of the worse end.

    The certificate covers the whole path. Apart from it, one point of the path is solved for.
    """
    evidence.certify(path.certificate)
    reached = [policy_at(path, Fraction(x)) for x in (0, 1)]
    evidence.step("the path runs from the first policy to the second", reached, "==", ends)
    worse = min(gain(mdp, end) for end in ends)
    constructed(evidence, "the point is no worse than both ends", gain(mdp, point), ">=", worse)
    return worse


def against_the_line(
    choices: Choices,
    mdp: MDP,
    first: Table,
    second: Table,
    position: Fraction,
    aliased: Sequence[int] = (),
) -> dict[str, MDP]:
    """Mostly, rewards that the two ends collect about equally, and the straight line less. Drawn
    rewards seldom do that. These point from the line's occupancy to the segment between the ends'.
    """
    may_be_walled = aliased or mdp.initial  # a counterexample reads better with plain rewards
    if may_be_walled or not choices.pick("against the line", (*[True] * 7, False)):
        return {}
    one, other, straight = (
        mdp.flatten(occupancy(mdp, policy))
        for policy in (first, second, mix(first, second, position))
    )
    along, away = list(map(sub, other, one)), list(map(sub, one, straight))
    share = dot(away, along) / (dot(along, along) or 1)
    rewards = [x - share * y for x, y in zip(away, along, strict=True)]
    low, span = min(rewards), max(rewards) - min(rewards)
    if not span:
        return {}
    return {"mdp": mdp.with_rewards(mdp.nest(round((r - low) / span, 9) for r in rewards))}
