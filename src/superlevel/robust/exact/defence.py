"""The exact defence: minimax over the rewards that the attack maps to the one that is seen.

The attack takes off the true reward a circulation that sums to 0 and, off the target, is positive
only on tight neighbours. Adding back any such circulation gives the preimage.
"""

from collections.abc import Sequence
from fractions import Fraction

from superlevel.errors import InputError
from superlevel.exact.linear.basis import transpose
from superlevel.exact.linear_program import Bounds, Infeasible, equal
from superlevel.exact.numbers import dot, over_one_denominator, readable, sparse_dot
from superlevel.exact.vectors import fraction
from superlevel.robust.aim import RewardBounds, not_an_attack
from superlevel.robust.answers import Defence
from superlevel.robust.exact.goal import ExactGoal
from superlevel.robust.exact.saddle import Polyhedron, certified, solve_over
from superlevel.robust.kernel import Refusal, bias_and_gain
from superlevel.robust.precision import inferred_precision, widest_doubt


class Excesses:
    """Under the model's reward. `of[c]` is a neighbour's, as a numerator and a denominator."""

    def __init__(self, goal: ExactGoal) -> None:
        self.goal, self.potential = goal, goal.potential(goal.chosen, goal.rewards)
        (u, scale), (rewards, unit) = self.potential, goal.rewards
        self.of: dict[int, tuple[int, int]] = {}
        factor = scale // unit
        for c, r in enumerate(rewards):
            if c not in goal.on_target:
                total, gap = goal.totals[c], goal.margin * goal.return_times[c]
                advantage = r * factor * total + sparse_dot(goal.rows[c], u)
                top = advantage * gap.denominator + scale * (total * gap.numerator)
                self.of[c] = top, scale * (total * gap.denominator)

    def precision(self, width: Fraction | None) -> Fraction:
        """A sensitivity is at most twice the return time, which rules most neighbours out."""
        goal, looks_exact = self.goal, max((top for top, _ in self.of.values()), default=0) == 0
        doubt, shifts = widest_doubt(goal.mdp, width, looks_exact), []
        for c, (top, bottom) in self.of.items():
            most = 2 * doubt * goal.return_times[c]
            if not top:
                shifts.append(Fraction(0))
            elif abs(top) * most.denominator <= most.numerator * bottom:
                shifts.append(fraction(top, bottom) / goal.sensitivity(c))
        return inferred_precision(goal.mdp, goal.margin, shifts, width)

    def tight(self) -> list[int]:
        """Refuses a reward that no attack produces."""
        goal = self.goal
        for c, (top, bottom) in self.of.items():
            if top > 0:
                lead = goal.margin - fraction(top, bottom) / goal.return_times[c]
                raise not_an_attack(goal, c, readable(lead), goal.margin)
        return [c for c, (top, _) in self.of.items() if not top]


def exact_defence(excesses: Excesses, box: RewardBounds | None) -> Defence:
    goal, tight = excesses.goal, excesses.tight()
    limits = _flow_limits(goal, tight, box)
    # To keep long denominators out of the program, rewards count in units of the model's least
    # denominator, and z is the circulation on a choice over its total weight.
    terms: list[dict[int, int]] = [{} for _ in goal.rows]
    for j, c in enumerate(limits):
        terms[c][j] = goal.totals[c]
    balance = [equal(row, 0) for row in transpose([goal.rows[c] for c in limits], goal.mdp.states)]
    (rewards, unit), totals = goal.rewards, [goal.totals[c] for c in limits]
    preimage = Polyhedron(rewards, terms, list(limits.values()), balance, unit, totals)
    solved = solve_over(goal, preimage)
    if isinstance(solved, Infeasible):
        assert box is not None  # the cone alone holds the poisoned reward
        raise _outside_bounds(goal, _separating_weights(goal, limits, solved), box)
    shift = bias_and_gain(over_one_denominator(-y for y in solved.multipliers))
    problem = {} if box is None else {"bounds": box}
    pair = solved.pair._replace(multipliers=shift)
    witness = goal.tightness(excesses.potential)
    saddle = certified(goal, pair, "robust/defence", problem, tight=witness)
    return Defence(**vars(saddle), tight=tuple(goal.mdp.pairs[c] for c in tight))


def _flow_limits(
    goal: ExactGoal, tight: Sequence[int], box: RewardBounds | None
) -> dict[int, Bounds]:
    """For each choice whose reward the attack may have changed, the bounds on its z."""
    limits: dict[int, Bounds] = dict.fromkeys(goal.chosen, (None, None))
    limits |= dict.fromkeys(tight, (0, None))
    if box is None:
        return limits
    rewards, unit = goal.rewards
    ends = [end * unit for end in box]
    for c, r in enumerate(rewards):
        low, high = ((end - r) / goal.totals[c] for end in ends)
        if c not in goal.on_target and (high < 0 or (low > 0 and c not in limits)):
            raise _outside_bounds(goal, {c: Fraction(-1 if high < 0 else 1)}, box)
        if c in limits:
            limits[c] = (low if c in goal.on_target else max(low, Fraction(0)), high)
    return limits


def _separating_weights(
    goal: ExactGoal, limits: dict[int, Bounds], proof: Infeasible
) -> dict[int, Fraction]:
    """B y is orthogonal to every circulation. Drop the entries that only a flow's sign bounds."""
    weights = {}
    for c, (low, _) in limits.items():
        weight = dot(goal.rows[c].values(), map(proof.multipliers.__getitem__, goal.rows[c]))
        if weight < 0 or low or c in goal.on_target:
            weights[c] = weight / goal.totals[c]
    return weights


def _outside_bounds(goal: ExactGoal, weights: dict[int, Fraction], box: RewardBounds) -> InputError:
    listed = [weights.get(c, Fraction(0)) for c in range(goal.mdp.choices)]
    mapped = dot(listed, goal.mdp.reward_vector)
    inside = dot(listed, (box[w < 0] for w in listed))
    return Refusal(
        "the attack maps no reward within the bounds to the model's. A weighted sum of rewards is"
        f" at least {readable(inside)} within the bounds, but at most"
        f" {readable(mapped)} for every reward that it maps there."
        f" The weights are {goal.nonzero(listed)}",
        goal.mdp.nest(listed),
    )
