"""The optimal value of a model, or the value of a given policy: discounted or long-run average."""

from collections.abc import Sequence
from operator import add, sub
from typing import Any

from ..reading import show
from ..refusal import need
from .bellman import Bellman
from .question import ONE_STEP, Half, Question, is_constant


def discounted(problem: Any, witness: Any) -> str:
    """v -> r + discount P v is monotone, and from any start its iterates tend to the value."""
    asked = Question(problem, witness, required=("discount",))
    for half, signs in zip((asked.bound, asked.attained), asked.step_signs(), strict=True):
        asked.check_signs(half.choices, half.side, signs, ONE_STEP)
    return asked.statement(f"value at discount {show(asked.discount)}")


def gain(problem: Any, witness: Any) -> str:
    asked = Question(problem, witness, extra=("potential", "rank", "policy_rank", "offset"))
    potential, rank, policy_rank, offset = asked.extra
    potential, state = asked.per_state(potential, "potential"), asked.model.state
    recurring = asked.recurring(asked.bound.choices, rank, "rank")
    followed = asked.policy
    if rank is not None:
        followed = [c for c in recurring if asked.policy[state[c]] == c]
    followed_for_ever = asked.recurring(followed, policy_rank, "policy_rank")
    of_bound = _check_gain(asked, asked.bound, recurring, potential, [])
    known = of_bound if asked.exact and len(of_bound) == asked.model.choices else []
    _check_gain(asked, asked.attained, followed_for_ever, potential, known)
    if offset is None:
        return asked.statement("gain")

    # Multiplying w = h + P w by the limiting matrix P* gives P* h = 0, which singles out the bias.
    unranked = rank is None and policy_rank is None
    need(asked.exact and unranked, "a bias needs an exact gain and no ranks")
    offset = asked.per_state(offset, "offset")
    signs = _unrewarded(asked).signs(asked.policy, offset, list(map(sub, offset, potential)))
    for choice, sign in zip(asked.policy, signs, strict=True):
        if sign:
            raise asked.invalid(choice, "offset does not show that the bias has mean 0")
    bias = f"the listed potential is the policy's bias, {show(potential[0], asked.denominator)}"
    return f"{asked.statement('gain')}; {bias} in state 0"


def _check_gain(
    asked: Question, half: Half, recurring: Sequence[int], h: list[int], known: list[int]
) -> list[int]:
    """For an upper bound g: P g <= g, and r + P h <= g + h for each choice that may recur.

    In a recurrent class P g = g, and the mean of the second inequality bounds the class's gain.
    Gives the signs of that inequality. `known` has them for every choice, unless it is empty.
    """
    choices, side, g = half
    if not is_constant(g):
        drift = _unrewarded(asked).signs(choices, g, g)
        asked.check_signs(choices, side, drift, "for its successors the gain")
        level = {c for c, sign in zip(choices, drift, strict=True) if sign == 0}
        recurring = [c for c in recurring if c in level]
    if known:
        signs = [known[c] for c in recurring]
    else:
        signs = asked.bellman.signs(recurring, h, list(map(add, g, h)) if any(g) else h)
    asked.check_signs(recurring, side, signs, "for the potential the gain")
    return signs


def _unrewarded(asked: Question) -> Bellman:
    return Bellman(asked.model, [0] * asked.model.choices)
