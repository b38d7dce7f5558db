"""The expected sum of the first H rewards, by backward induction that rounds against the claim."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

from .. import meter
from ..reading import counted, fields, index, integer, items, show
from ..refusal import need
from .question import UPPER, Question, until_in_words
from .vectors import scaled


def horizon(problem: Any, witness: Any) -> str:
    """A step of the induction is monotone, so rounding only moves a result to its own side."""
    asked = Question(
        problem, witness, required=("horizon",), optional=("discount", "until"), extra=("changes",)
    )
    model, steps = asked.model, integer(problem["horizon"], "horizon")
    need(steps > 0, "horizon must be positive")
    meter.spend(100 * steps)
    bits = asked.bellman.long + asked.bellman.short + steps.bit_length()  # of any sum
    meter.need_memory(model.choices, bits)
    meter.pay_for_products(2 * steps, model.choices * bits, asked.discount.denominator.bit_length())
    policy, replaced = _last_policy(asked, steps)
    best = max if asked.bound.side == UPPER else min
    bound = attained = [0] * model.states
    totals = scaled(list(map(model.total, range(model.choices))), asked.discount.denominator)
    for step in meter.paced(range(steps)[::-1]):
        by_choice = _step_back(asked, asked.bound.choices, asked.bound.side, bound, totals)
        bound = [best(by_choice[low:high]) for low, high in pairwise(model.first_choice)]
        attained = _step_back(asked, policy, asked.attained.side, attained, totals)
        for choice in replaced.get(step, ()):
            policy[model.state[choice]] = choice
    for found, (_, side, claimed) in (bound, asked.bound), (attained, asked.attained):
        signs = [(x > y) - (x < y) for x, y in zip(found, claimed, strict=True)]
        asked.check_signs(policy, side, signs, "the value")
    discount = f" at discount {show(asked.discount)}" if "discount" in problem else ""
    name = f"reward over {counted(steps, 'step')}{discount}{until_in_words(problem)}"
    return asked.statement(name)


def _last_policy(asked: Question, steps: int) -> tuple[list[int], dict[int, list[int]]]:
    """The policy after all changes, and for each step the choices that its change replaced."""
    [changes] = asked.extra
    state, policy = asked.model.state, list(asked.policy)
    replaced: dict[int, list[int]] = {}
    earlier = 0
    for change in [] if changes is None else items(changes, "changes"):
        step, listed = fields(change, "a change", "step", "choices")
        step = index(step, "a change's step", steps)
        need(step > earlier, "the steps of changes must rise from 1")
        choices = [index(c, "a new choice", len(state)) for c in items(listed, "choices")]
        replaced[step] = [policy[state[choice]] for choice in choices]
        for choice in choices:
            policy[state[choice]] = choice
        earlier = step
    return policy, replaced


def _step_back(
    asked: Question, choices: Sequence[int], side: int, value: list[int], totals: list[int]
) -> list[int]:
    """For each choice, r + discount P value: rounded up for an upper bound, and else down.

    `totals` are the choices' totals, times the discount's denominator.
    """
    ahead = scaled(value, asked.discount.numerator)
    sums = zip(choices, asked.bellman.residuals(choices, ahead, [0] * len(value)), strict=True)
    if side == UPPER:
        return [-(-numerator // totals[c]) for c, numerator in sums]
    return [numerator // totals[c] for c, numerator in sums]
