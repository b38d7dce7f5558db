"""Walls: sets of policies that every path between two given policies must cross, at a loss.

The two lie on opposite sides of the wall, so a path meets it by the intermediate value theorem.
"""

from fractions import Fraction
from typing import Any

from ..reading import fields, index, items, rational, show
from ..refusal import need
from .cover import EVERY_PROBABILITY, Family
from .model import read_model
from .policies import check_alike, kept_assumptions, read_aliased, read_ends
from .restarts import read_start
from .vectors import read_rationals, read_vector

_SAME_SIDE = "the two policies are not on opposite sides of the wall"


def aliased(problem: Any, witness: Any) -> str:
    document, rewards, states, policies = fields(
        problem, "problem", "model", "rewards", "aliased", "policies"
    )
    names = ("occupancies", "action", "probability", "bound", "cover")
    proofs, action, p, bound, cover = fields(witness, "witness", *names)
    model = read_model(document)
    kept, start = kept_assumptions(model), read_start(None, model.states)
    reward, states = read_vector(rewards, "rewards", model.choices), read_aliased(model, states)
    (first, second), occupancies = read_ends(model, start, policies, proofs)
    check_alike(model, first, states)
    check_alike(model, second, states)

    action = index(action, "action", len(model.choices_of(states[0])))
    tied = [model.choices_of(s)[action] for s in states]
    p, bound = rational(p, "probability"), rational(bound, "bound")
    need((first[tied[0]] - p) * (second[tied[0]] - p) < 0, _SAME_SIDE)
    Family(model, start, tied).check_cover((p, p), [reward], bound, cover)
    level = min(reward @ occupancy for occupancy in occupancies)
    need(bound < level, "the bound on the wall is not below the return of both policies")
    return (
        f"Among policies that act alike in the {len(tied)} aliased states, those with a return of "
        f"at least {show(level)} form a disconnected set: it holds the two given policies, and "
        f"every path between them gives action {show(model.action[tied[0]])} probability "
        f"{show(p)} there at some point, where the return is at most {show(bound)}. "
        f"In this model {kept}."
    )


def equiconnection(problem: Any, witness: Any) -> str:
    document, initial, policies = fields(problem, "problem", "model", "initial", "policies")
    names = ("occupancies", "tied", "rewards", "cover")
    proofs, tied, rewards, cover = fields(witness, "witness", *names)
    model = read_model(document)
    kept, start = kept_assumptions(model, initial), read_start(initial, model.states)
    (first, second), occupancies = read_ends(model, start, policies, proofs)

    one, other = (index(c, "a tied choice", model.choices) for c in items(tied, "tied", 2))
    need((first[one] - first[other]) * (second[one] - second[other]) < 0, _SAME_SIDE)
    rewards = [read_rationals(x, "a reward", model.choices) for x in items(rewards, "rewards")]
    lowest = min(reward @ occupancy for reward in rewards for occupancy in occupancies)
    need(lowest >= 0, "one of the two policies has a negative return under one of the rewards")
    wall = Family(model, start, [one, other])
    wall.check_cover(EVERY_PROBABILITY, rewards, Fraction(0), cover, strict=True)
    return (
        "The returns are not equiconnected: every path between the two given policies passes one "
        f"that does worse than both under some reward, from a list of {len(rewards)}. "
        f"In this model {kept}."
    )
