"""Walls: sets of policies that every path between two given policies must cross, at a loss."""

from collections.abc import Sequence
from fractions import Fraction
from typing import Any

from ..reading import fields, index, items, rational, rationals, show
from ..refusal import need
from .families import (
    aliased_choices,
    dot,
    kept_assumptions,
    need_alike,
    need_cover,
    need_occupancy,
    state_of,
)
from .model import Model

Pair = list[list[Fraction]]


def aliased(problem: Any, witness: Any) -> str:
    kernel, listed, alike, ends = fields(
        problem, "problem", "model", "rewards", "aliased", "policies"
    )
    proofs, action, share, bound, cover = fields(
        witness, "witness", "occupancies", "action", "probability", "bound", "cover"
    )
    model = Model(kernel)
    start, kept = kept_assumptions(model, None)
    rewards, firsts = model.rewards(listed), aliased_choices(model, alike)
    policies, occupancies = _ends(model, start, ends, proofs)
    for policy in policies:
        need_alike(model, policy, firsts, "a policy")
    offered = len(model.choices_of(state_of(model, firsts[0])))
    tied = [first + index(action, "action", offered) for first in firsts]
    share, bound = rational(share, "probability"), rational(bound, "bound")
    _need_sides([policy[tied[0]] - share for policy in policies])
    need_cover(model, tied, (share, share), [rewards], bound, cover)
    level = min(dot(rewards, occupancy) for occupancy in occupancies)
    need(bound < level, "the bound on the wall is not below the return of both policies")
    return (
        f"Among policies that act alike in the {len(tied)} aliased states, those with a return of "
        f"at least {show(level)} form a disconnected set: it holds the two given policies, and "
        f"every path between them gives action {show(model.action[tied[0]])} probability "
        f"{show(share)} there at some point, where the return is at most {show(bound)}. "
        f"In this model {kept}."
    )


def equiconnection(problem: Any, witness: Any) -> str:
    kernel, initial, ends = fields(problem, "problem", "model", "initial", "policies")
    proofs, pair, listed, cover = fields(
        witness, "witness", "occupancies", "tied", "rewards", "cover"
    )
    model = Model(kernel)
    start, kept = kept_assumptions(model, initial)
    policies, occupancies = _ends(model, start, ends, proofs)
    one, other = (index(c, "a tied choice", model.choices) for c in items(pair, "tied", 2))
    _need_sides([policy[one] - policy[other] for policy in policies])
    rewards = [rationals(item, "a reward", model.choices) for item in items(listed, "rewards")]
    lowest = min(dot(reward, occupancy) for reward in rewards for occupancy in occupancies)
    need(lowest >= 0, "one of the two policies has a negative return under one of the rewards")
    span = (Fraction(0), Fraction(1))
    need_cover(model, [one, other], span, rewards, Fraction(0), cover, start=start, strict=True)
    return (
        "The returns are not equiconnected: every path between the two given policies passes one "
        f"that does worse than both under some reward, from a list of {len(rewards)}. "
        f"In this model {kept}."
    )


def _ends(model: Model, start: Sequence[Fraction], ends: Any, proofs: Any) -> tuple[Pair, Pair]:
    policies = [model.policy(item, "a policy") for item in items(ends, "policies", 2)]
    proved = zip(policies, items(proofs, "occupancies", 2), strict=True)
    return policies, [need_occupancy(model, start, *each, "an occupancy") for each in proved]


def _need_sides(heights: list[Fraction]) -> None:
    need(heights[0] * heights[1] < 0, "the two policies are not on opposite sides of the wall")
