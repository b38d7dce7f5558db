"""The optimal value of a model, or the value of a given policy: discounted or long-run average."""

from collections.abc import Sequence
from typing import Any

from ..reading import show
from ..refusal import need
from .question import Question, constant


def discounted(problem: Any, witness: Any) -> str:
    asked = Question(problem, witness, required=("discount",))
    of_bound, of_policy = asked.excesses()
    halves = (asked.every_row, asked.bound, of_bound), (asked.policy, asked.attained, of_policy)
    for choices, (order, _), excess in halves:
        listed = [excess[c] for c in choices]
        asked.rows.need_sign(
            choices, order, listed, "for one step of the Bellman equation the value"
        )
    return asked.statement(f"value at discount {show(asked.discount)}")


def gain(problem: Any, witness: Any) -> str:
    asked = Question(problem, witness, extra=("potential", "rank", "policy_rank", "offset"))
    potential, rank, policy_rank, offset = asked.extra
    rows, policy, potential = asked.rows, asked.policy, asked.vector(potential, "potential")
    recurring = rows.recurring(asked.every_row, rank, "rank")
    followed = [c for c in recurring if policy[rows.state[c]] == c]
    halves: list[tuple[Sequence[int], Sequence[int], Any]] = [
        (asked.every_row, recurring, asked.bound),
        (policy, rows.recurring(followed, policy_rank, "policy_rank"), asked.attained),
    ]
    for every, choices, (order, value) in halves:
        if not constant(value):
            drift = rows.signs(every, 0, value, value)
            rows.need_sign(every, order, drift, "for its successors the gain")
            level = {c for c, change in zip(every, drift, strict=True) if change == 0}
            choices = [c for c in choices if c in level]
        here = [g + h for g, h in zip(value, potential, strict=True)] if any(value) else potential
        excess = rows.signs(choices, asked.unit, potential, here)
        rows.need_sign(choices, order, excess, "for the potential the gain")
    statement = asked.statement("gain")
    if offset is None:
        return statement
    need(asked.exact and rank is policy_rank is None, "a bias needs an exact gain and no ranks")
    offset = asked.vector(offset, "offset")
    here = [w - h for w, h in zip(offset, potential, strict=True)]
    for choice, excess_of_row in zip(policy, rows.signs(policy, 0, offset, here), strict=True):
        if excess_of_row:
            raise rows.invalid(choice, "offset does not show that the bias has mean 0")
    bias = show(potential[0], asked.denominator)
    return f"{statement}; the listed potential is the policy's bias, {bias} in state 0"
