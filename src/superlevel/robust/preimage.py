"""The exact defence: minimax over the rewards that the attack maps to the one that is seen.

The attack takes off the true reward a circulation that sums to 0 and, off the target, is positive
only on tight neighbours. Adding back any such circulation gives the preimage.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from operator import mul

from superlevel.errors import InputError
from superlevel.exact.linear_program import Bounds, Infeasible, equal
from superlevel.exact.numbers import Vector, dot, over_one_denominator, readable
from superlevel.robust.goal import Goal
from superlevel.robust.saddle import Polyhedron, Saddle, certified, solve_over
from superlevel.robust.setting import bias_and_gain, refusal

Box = tuple[Fraction, Fraction]


@dataclass(frozen=True)
class Defence(Saddle):
    """`tight` lists the (state, action) of each neighbour that may lose by exactly the margin.

    The guarantee holds if each given reward is within `precision` of the attack's.
    """

    tight: tuple[tuple[int, int], ...]
    precision: Fraction = Fraction(0)


def excesses(goal: Goal, potential: Vector) -> dict[int, tuple[int, int]]:
    """Of each neighbour, as a numerator and a denominator."""
    mdp, (u, scale), margin = goal.mdp, potential, goal.margin
    factor, found = scale // mdp.reward_denominator, {}
    for c, r in enumerate(mdp.reward_numerators.tolist()):
        if c not in goal.on_target:
            row, total, toll = goal.rows[c], goal.totals[c], margin * goal.return_times[c]
            advantage = r * factor * total + sum(map(mul, row.values(), map(u.__getitem__, row)))
            top = advantage * toll.denominator + scale * (total * toll.numerator)
            found[c] = top, scale * (total * toll.denominator)
    return found


def exact_defence(goal: Goal, potential: Vector, tight: Sequence[int], box: Box | None) -> Defence:
    mdp = goal.mdp
    limits = _flow_limits(goal, tight, box)
    # To keep long denominators out of the program, rewards count in units of the model's least
    # denominator, and z is the circulation on a choice over its total weight.
    terms: list[dict[int, int]] = [{} for _ in range(mdp.choices)]
    balance: list[dict[int, int]] = [{} for _ in range(mdp.states)]
    for j, c in enumerate(limits):
        terms[c][j] = goal.totals[c]
        for i, entry in goal.rows[c].items():
            balance[i][j] = entry
    constraints = [equal(row, 0) for row in balance]
    preimage = Polyhedron(
        mdp.reward_numerators.tolist(),
        terms,
        list(limits.values()),
        constraints,
        mdp.reward_denominator,
        [goal.totals[c] for c in limits],
    )
    solved = solve_over(goal, preimage)
    if isinstance(solved, Infeasible):
        assert box is not None  # the cone alone holds the poisoned reward
        raise _outside_bounds(goal, _separating_weights(goal, limits, solved), box)
    shift = bias_and_gain(over_one_denominator(-y for y in solved.multipliers))
    problem = {} if box is None else {"bounds": box}
    halves = solved.halves._replace(multipliers=shift)
    saddle = certified(goal, halves, "robust/defence", problem, tight=goal.tightness(potential))
    return Defence(**vars(saddle), tight=tuple(mdp.pairs[c] for c in tight))


def _flow_limits(goal: Goal, tight: Sequence[int], box: Box | None) -> dict[int, Bounds]:
    """For each choice whose reward the attack may have changed, the bounds on its z."""
    limits: dict[int, Bounds] = dict.fromkeys(goal.chosen, (None, None))
    limits |= dict.fromkeys(tight, (0, None))
    if box is None:
        return limits
    ends = [end * goal.mdp.reward_denominator for end in box]
    for c, r in enumerate(goal.mdp.reward_numerators.tolist()):
        low, high = ((end - r) / goal.totals[c] for end in ends)
        if c not in goal.on_target and (high < 0 or (low > 0 and c not in limits)):
            raise _outside_bounds(goal, {c: Fraction(-1 if high < 0 else 1)}, box)
        if c in limits:
            limits[c] = (low if c in goal.on_target else max(low, Fraction(0)), high)
    return limits


def _separating_weights(
    goal: Goal, limits: dict[int, Bounds], proof: Infeasible
) -> dict[int, Fraction]:
    """B y is orthogonal to every circulation. Drop the entries that only a flow's sign bounds."""
    weights = {}
    for c, (low, _) in limits.items():
        weight = dot(goal.rows[c].values(), map(proof.multipliers.__getitem__, goal.rows[c]))
        if weight < 0 or low or c in goal.on_target:
            weights[c] = weight / goal.totals[c]
    return weights


def _outside_bounds(goal: Goal, weights: dict[int, Fraction], box: Box) -> InputError:
    listed = [weights.get(c, Fraction(0)) for c in range(goal.mdp.choices)]
    mapped = dot(listed, goal.mdp.reward_numerators.tolist()) / goal.mdp.reward_denominator
    inside = dot(listed, (box[w < 0] for w in listed))
    return refusal(
        "the attack maps no reward within the bounds to the model's. A weighted sum of rewards is"
        f" at least {readable(inside)} within the bounds, but at most"
        f" {readable(mapped)} for every reward that it maps there."
        f" The weights are {goal.nonzero(listed)}",
        goal.mdp.nest(listed),
    )
