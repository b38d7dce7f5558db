"""The expected sum of the first H rewards, by backward induction that rounds against the claim."""

from collections.abc import Sequence
from operator import le
from typing import Any

from ..reading import counted, fields, index, integer, items, show
from ..refusal import Invalid, need
from .bellman import Order, ending
from .question import Question, scaled

MAX_STEPS = 10**9  # the horizon, times the model's entries and STEP_COST
STEP_COST = 100


def horizon(problem: Any, witness: Any) -> str:
    asked = Question(
        problem, witness, required=("horizon",), optional=("discount", "until"), extra=("changes",)
    )
    rows, steps = asked.rows, integer(problem["horizon"], "horizon")
    need(steps > 0, "horizon must be positive")
    need(steps * (len(rows.weight) + STEP_COST) <= MAX_STEPS, "horizon is too long to check")
    largest = steps * asked.unit * (int(max(map(abs, rows.reward))) + 1)
    asked.need_time(steps * largest.bit_length(), "horizon")
    policy, replaced = _last_policy(asked, steps)
    totals = [sum(rows.weight[rows.first[c] : rows.first[c + 1]]) for c in asked.every_row]
    bound = attained = [0] * asked.states
    for step in reversed(range(steps)):
        bound = _step_back(asked, asked.every_row, totals, asked.bound[0], bound)
        attained = _step_back(asked, policy, totals, asked.attained[0], attained)
        for choice in replaced.get(step, ()):
            policy[rows.state[choice]] = choice
    for value, (order, claimed) in (bound, asked.bound), (attained, asked.attained):
        for s in range(asked.states):
            if not order(value[s], claimed[s]):
                raise Invalid(f"the value is too {'low' if order is le else 'high'}, in state {s}")
    discount = f" at discount {show(asked.discount)}" if "discount" in problem else ""
    return asked.statement(f"reward over {counted(steps, 'step')}{discount}{ending(problem)}")


def _last_policy(asked: Question, steps: int) -> tuple[list[int], dict[int, list[int]]]:
    """The policy after all changes, and for each step the choices that its change replaced."""
    (changes,) = asked.extra
    state, policy = asked.rows.state, list(asked.policy)
    replaced: dict[int, list[int]] = {}
    step = 0
    for change in [] if changes is None else items(changes, "changes"):
        listed_step, listed = fields(change, "a change", "step", "choices")
        earlier, step = step, index(listed_step, "a change's step", steps)
        need(step > earlier, "the steps of changes must rise from 1")
        choices = [index(c, "a new choice", len(state)) for c in items(listed, "choices")]
        replaced[step] = [policy[state[choice]] for choice in choices]
        for choice in choices:
            policy[state[choice]] = choice
    return policy, replaced


def _step_back(
    asked: Question, choices: Sequence[int], totals: list[int], order: Order, value: list[int]
) -> list[int]:
    """Per state, the greatest r + discount P value, rounded up; or the least, rounded down."""
    top, bottom = asked.discount.as_integer_ratio()
    sums = asked.rows.excess(choices, bottom * asked.unit, scaled(value, top), [0] * asked.states)
    state = asked.rows.state
    best: dict[int, int] = {}
    for row, weighted in zip(choices, sums, strict=True):
        rounded, rest = divmod(weighted, bottom * totals[row])
        if rest and order is le:
            rounded += 1
        if state[row] not in best or order(best[state[row]], rounded):
            best[state[row]] = rounded
    return [best[s] for s in range(asked.states)]
