"""Policies with one rational per choice, and the assumptions that a counterexample must keep."""

from itertools import pairwise
from typing import Any

from ..reading import index, items
from ..refusal import need
from .flows import long_run_occupancy
from .graphs import check_aperiodic, check_irreducible
from .model import Model
from .vectors import Vector, read_rationals


def sums_by_state(model: Model, per_choice: Vector) -> list[int]:
    """Their numerators."""
    return [sum(per_choice.numerators[low:high]) for low, high in pairwise(model.first_choice)]


def read_policy(model: Model, value: Any, where: str = "a policy") -> Vector:
    policy = read_rationals(value, where, model.choices)
    whole = all(total == policy.denominator for total in sums_by_state(model, policy))
    need(whole and policy.min() >= 0, f"{where} is not a probability distribution in every state")
    return policy


def read_ends(
    model: Model, start: Vector, policies: Any, occupancies: Any
) -> tuple[list[Vector], list[Vector]]:
    """The two policies that a path must join, and their occupancies."""
    ends = [read_policy(model, policy) for policy in items(policies, "policies", 2)]
    pairs = zip(ends, items(occupancies, "occupancies", 2), strict=True)
    return ends, [long_run_occupancy(model, start, policy, proof) for policy, proof in pairs]


def kept_assumptions(model: Model, initial: Any = None) -> str:
    """The words for what is established. Without a start, returns must not depend on it."""
    check_aperiodic(model)
    if initial is not None:
        return "every policy is aperiodic, and returns count from the given start"
    check_irreducible(model)
    return "every policy is irreducible and aperiodic"


def read_aliased(model: Model, aliased: Any) -> list[int]:
    """States that look alike, and so must offer the same actions."""
    states = [index(s, "a state in aliased", model.states) for s in items(aliased, "aliased")]
    need(len(set(states)) == len(states) > 1, "aliased must list two or more different states")
    first, *others = ([model.action[c] for c in model.choices_of(s)] for s in states)
    need(all(actions == first for actions in others), "aliased states must offer the same actions")
    need(len(set(first)) == len(first), "an aliased state repeats an action")
    return states


def check_alike(model: Model, policy: Vector, aliased: list[int]) -> None:
    rows = {tuple(policy.numerators[c] for c in model.choices_of(s)) for s in aliased}
    need(len(rows) <= 1, "a policy tells aliased states apart")
