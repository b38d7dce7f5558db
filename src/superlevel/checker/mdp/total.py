"""The total reward: the limit of the expected sum of the first H rewards, as H grows."""

from typing import Any

from ..reading import fields, index, integer, integers, items
from ..refusal import need
from .graphs import all_reach, graph_of, reached
from .question import ONE_STEP, UPPER, Half, Question, read_bellman, until_in_words
from .vectors import scaled


def total(problem: Any, witness: Any) -> str:
    extra = ("infinity", "rank", "policy_rank")
    asked = Question(problem, witness, optional=("until",), extra=extra)
    infinity, rank, policy_rank = asked.extra
    if infinity is not None:
        infinity = integers(infinity, "infinity", asked.model.states)
    of_bound, of_policy = asked.step_signs()
    _check_half(asked, asked.bound, of_bound, infinity, rank, "rank")
    _check_half(asked, asked.attained, of_policy, infinity, policy_rank, "policy_rank")
    if not asked.exact:
        # Bounds that do not meet would leave room for sums that have no limit.
        finite = [c for s, c in enumerate(asked.policy) if infinity is None or infinity[s] == 0]
        for choice in asked.recurring(finite, policy_rank, "policy_rank"):
            if asked.bellman.reward[choice]:
                raise asked.invalid(choice, "the policy may earn rewards for ever")
    return asked.statement(f"total reward{until_in_words(problem)}", infinity)


def _check_half(
    asked: Question, half: Half, signs: list[int], infinity: list[int] | None, rank: Any, where: str
) -> None:
    """The comments are for an upper bound v. For a lower bound, every sign turns round.

    The expected sum of H rewards is v(start) - E v(state H), plus the sum of the residuals met.
    """
    choices, side, value = half
    model = asked.model
    level = [0] * model.states
    if infinity is not None:
        level, sign_of = scaled(infinity, side), dict(zip(choices, signs, strict=True))
        choices = [c for c in choices if level[model.state[c]] <= 0]  # +infinity bounds anything
        for choice in choices:
            if any(level[t] > 0 for t in model.successors(choice)):
                complaint = "a choice may lead to an infinite value that is left out"
                raise asked.invalid(choice, complaint)
        # A choice that may lower the level risks -infinity, whatever it earns.
        choices = asked.recurring(choices, level, "infinity")
        signs = [sign_of[c] for c in choices]
    asked.check_signs(choices, side, signs, ONE_STEP)

    # A loop of residuals 0 earns 0 on average, so it must not be promised less.
    least_promise = min(value) if side == UPPER else -max(value)
    if infinity is None and least_promise >= 0:
        return
    tight = [c for c, sign in zip(choices, signs, strict=True) if sign == 0]
    for choice in asked.recurring(tight, rank, where):
        s = model.state[choice]
        if level[s] < 0 or side * value[s] < 0:
            raise asked.invalid(choice, f"{where} allows a loop that never collects the value")


def no_total(problem: Any, witness: Any) -> str:
    """A policy whose rewards have no sum, or whose sum may be +infinity and may be -infinity.

    The gain of a recurrent class is the mean of its residuals r + P h - h.
    """
    fields(problem, "problem", "model", "rewards", "policy", optional=("until",))
    names = ("state", "loops", "denominator", "potential")
    state, loops, denominator, potential = fields(witness, "witness", *names)
    bellman = read_bellman(problem, integer(denominator, "denominator"))
    states, graph = bellman.model.states, graph_of(bellman.model)
    start, potential = index(state, "state", states), integers(potential, "potential", states)
    need(len(items(loops, "loops")) <= 2, "loops must list one state or two")
    loops = [index(z, "a state of loops", states) for z in loops]
    need(reached([start], graph).issuperset(loops), f"state {start} does not reach every loop")
    signs = []
    for z in loops:
        members = reached([z], graph)
        outside = set(range(states)) - members  # no member leads there
        need(all_reach([z, *outside], graph), f"state {z} is not recurrent")
        need(any(bellman.reward[s] for s in members), f"the class of state {z} earns nothing")
        signs.append(set(bellman.signs(list(members), potential, potential)) - {0})

    opening = (
        f"the given policy has no total reward{until_in_words(problem)} from state {start}: it may"
        f" enter the recurrent class of state {loops[0]}"
    )
    if len(loops) == 1:
        need(signs == [set()], "potential does not show that the rewards average 0")
        averaging = "whose rewards average 0 but are not all 0, so that their sum never settles"
        return f"{opening}, {averaging}"
    need(signs == [{1}, {-1}], "potential does not show one loop gaining, then one losing")
    return (
        f"{opening}, where the sum tends to +infinity, or that of state {loops[1]}, where it tends"
        " to -infinity"
    )
