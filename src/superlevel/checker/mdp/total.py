"""The total reward: the limit of the expected sum of the first H rewards, as H grows."""

from collections.abc import Sequence
from operator import le
from typing import Any

from ..meter import need_memory
from ..reading import fields, index, integers, items
from ..refusal import need
from .bellman import Order, PerRow, Rows, ending, read_rows
from .graphs import all_reach, reached
from .question import Question, scaled


def total(problem: Any, witness: Any) -> str:
    asked = Question(
        problem, witness, optional=("until",), extra=("infinity", "rank", "policy_rank")
    )
    rows, (infinity, rank, policy_rank) = asked.rows, asked.extra
    if infinity is not None:
        infinity = integers(infinity, "infinity", asked.states)
    of_bound, of_policy = asked.excesses()
    _need_half(rows, asked.every_row, *asked.bound, of_bound, infinity, rank, "rank")
    _need_half(rows, asked.policy, *asked.attained, of_policy, infinity, policy_rank, "policy_rank")
    if not asked.exact:
        # Bounds that do not meet would leave room for sums that have no limit.
        finite = [c for s, c in enumerate(asked.policy) if not (infinity and infinity[s])]
        for row in rows.recurring(finite, policy_rank, "policy_rank"):
            if rows.reward[row]:
                raise rows.invalid(row, "the policy may earn rewards for ever")
    return asked.statement(f"total reward{ending(problem)}", infinity)


def _need_half(
    rows: Rows,
    choices: Sequence[int],
    order: Order,
    value: list[int],
    excess: PerRow,
    infinity: list[int] | None,
    rank: Any,
    where: str,
) -> None:
    """No policy made of these choices exceeds `value`. For a lower bound, the signs turn round."""
    sign = 1 if order is le else -1
    level = [0] * rows.states if infinity is None else scaled(infinity, sign)
    if infinity is not None:
        choices = [c for c in choices if level[rows.state[c]] <= 0]  # +infinity bounds anything
        for row in choices:
            if max(level[t] for t in rows.successors(row)) > 0:
                raise rows.invalid(row, "a choice may lead to an infinite value that is left out")
        choices = rows.recurring(choices, level, "infinity")
    listed = [excess[c] for c in choices]
    rows.need_sign(choices, order, listed, "for one step of the Bellman equation the value")
    least = min(value) if order is le else -max(value)
    if infinity is None and least >= 0:
        return
    # A loop of tight rows earns 0 on average, so it must not be promised less.
    for row in rows.recurring([c for c in choices if excess[c] == 0], rank, where):
        if level[rows.state[row]] < 0 or sign * value[rows.state[row]] < 0:
            raise rows.invalid(row, f"{where} allows a loop that never collects the value")


def no_total(problem: Any, witness: Any) -> str:
    """A policy whose rewards have no sum, or whose sum may be +infinity and may be -infinity."""
    fields(problem, "problem", "model", "rewards", "policy", optional=("until",))
    names = ("state", "loops", "denominator", "potential")
    state, loops, denominator, potential = fields(witness, "witness", *names)
    rows = read_rows(problem)
    start, unit = index(state, "state", rows.states), rows.unit(denominator)
    potential = integers(potential, "potential", rows.states)
    need_memory(len(rows.weight), max(unit, *map(abs, potential)).bit_length())
    need(len(items(loops, "loops")) <= 2, "loops must list one state or two")
    loops = [index(z, "a state of loops", rows.states) for z in loops]
    onward = [rows.successors(s) for s in range(rows.states)]
    need(reached([start], onward).issuperset(loops), f"state {start} does not reach every loop")
    signs = []
    for z in loops:
        members = reached([z], onward)
        outside = set(range(rows.states)) - members
        need(all_reach([z, *outside], onward), f"state {z} is not recurrent")
        need(any(rows.reward[s] for s in members), f"the class of state {z} earns nothing")
        excess = rows.excess(members, unit, potential, potential)
        signs.append({"gains" if x > 0 else "loses" for x in excess if x})
    opening = f"the given policy has no total reward{ending(problem)} from state {start}"
    if len(loops) == 1:
        need(signs == [set()], "potential does not show that the rewards average 0")
        return (
            f"{opening}: it may enter the recurrent class of state {loops[0]}, whose rewards"
            " average 0 but are not all 0, so that their sum never settles"
        )
    need(
        signs == [{"gains"}, {"loses"}], "potential does not show one loop gaining, then one losing"
    )
    return (
        f"{opening}: it may enter the recurrent class of state {loops[0]}, where the sum tends to"
        f" +infinity, or that of state {loops[1]}, where it tends to -infinity"
    )
