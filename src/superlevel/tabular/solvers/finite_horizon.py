"""Backward induction for the sum of the first H rewards, on a grid fine enough for the answer."""

import math
from fractions import Fraction

import numpy as np

from superlevel.errors import InputError
from superlevel.exact import effort
from superlevel.exact.numbers import ONE
from superlevel.tabular.solvers.iteration import Witness
from superlevel.tabular.solvers.question import Question
from superlevel.tabular.solvers.sparse import Sparse, magnitude, widened

# These keep a certificate within the checker's budget.
MAX_STEPS, STEP_COST = 10**9, 100  # for the horizon times (entries + STEP_COST)
MAX_WORK = 4 * 10**12  # for the horizon times the entries, the bits, and the discount's words
_REPORT_EVERY = 200_000  # entries


def optimise(question: Question, width: Fraction | None) -> Witness:
    """Each step rounds down, by less than one unit of the grid, or not at all on the exact grid."""
    model, horizon = question.arrays(), question.horizon
    assert horizon is not None
    entries = len(model.weight)
    if horizon * (entries + STEP_COST) > MAX_STEPS:
        longest = MAX_STEPS // (entries + STEP_COST)
        raise InputError(
            f"the horizon of this model can be at most {longest:,}; for the long run, ask for the"
            " total reward or the gain"
        )
    top, bottom = (ONE if question.discount is None else question.discount).as_integer_ratio()
    grid, exact = _grid(model, horizon, bottom, width)
    bound = (horizon * (magnitude(model.earned // model.total) + 2) * grid) * bottom
    if horizon * entries * bound.bit_length() * (bottom.bit_length() // 64 + 1) > MAX_WORK:
        raise InputError("the numbers of this model or width are too long for such a horizon")
    weight, total, earned = (
        widened(array, bound * magnitude(model.total))
        for array in (model.weight, model.total, model.earned)
    )
    weight, total, earned = weight * top, total * bottom, earned * (grid * bottom)
    value = np.zeros(model.states, dtype=earned.dtype)
    policy, changes = model.first_choice[:-1], []
    rows, states, pause = model.first_entry[:-1], policy, _REPORT_EVERY // (entries + STEP_COST) + 1
    for step in reversed(range(horizon)):
        score = (earned + np.add.reduceat(weight * value[model.successor], rows)) // total
        value = np.maximum.reduceat(score, states)
        if (worse := score[policy] != value).any():
            if step + 1 < horizon:
                changes.append((step + 1, policy[worse].tolist()))
            policy = np.where(worse, model.best(score), policy)
        if step % pause == 0:
            effort.report(f"backward induction: step {horizon - step:,} of {horizon:,}")
    lower = value.tolist()
    upper = lower if exact else [v + horizon for v in lower]
    return Witness(policy.tolist(), lower, upper, grid, changes=changes[::-1])


def _grid(model: Sparse, horizon: int, bottom: int, width: Fraction | None) -> tuple[int, bool]:
    """The exact grid, unless a coarser one gives the width."""
    rounded = None if width is None else 1 << math.ceil(horizon / width).bit_length()
    entries = len(model.weight)
    # Checking takes many minutes at MAX_WORK.
    affordable = min(effort.MAX_ANSWER_BITS // entries, MAX_WORK // (8 * horizon * entries))
    most_bits = affordable if rounded is None else rounded.bit_length()
    step = bottom
    for total in set(model.total.tolist()):
        step = math.lcm(step, bottom * total)
        if (bits := horizon * math.log2(step)) > most_bits:
            if rounded is None:
                raise effort.OutOfReach(
                    f"an exact answer is out of reach: it takes {horizon:,} steps on numbers of"
                    f" {round(bits * 0.30103):,} digits or more"
                )
            return rounded, False
    return step**horizon, True
