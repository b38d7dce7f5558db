"""The exact saddle point over each kind of reward set."""

from collections.abc import Sequence
from fractions import Fraction
from operator import mul

from superlevel.certificate import vector_document
from superlevel.exact.linear_program import NONNEGATIVE, Infeasible, at_least, at_most, equal
from superlevel.exact.numbers import (
    Number,
    Vector,
    abbreviated,
    over_one_denominator,
)
from superlevel.exact.vectors import fraction
from superlevel.robust.answers import Saddle
from superlevel.robust.exact.euclidean import euclidean_pair
from superlevel.robust.exact.kernel import ExactKernel
from superlevel.robust.exact.saddle import (
    Polyhedron,
    PrimalDual,
    Solved,
    break_tie,
    certified,
    solve_over,
)
from superlevel.robust.flat_sets import (
    FlatBall,
    FlatInequalities,
    FlatVertices,
    LeastReward,
    flatten,
)
from superlevel.robust.kernel import Refusal, listing
from superlevel.robust.limits import MINIMAX_STATES
from superlevel.robust.reward_sets import RewardSet
from superlevel.tabular.model import MDP
from superlevel.tabular.solvers.solving import solve


def exact_minimax(
    mdp: MDP, reward_set: RewardSet, discount: Number | None, euclidean_width: Fraction
) -> Saddle:
    """With the policy's exact occupancy, and bounds that meet except over a Euclidean ball."""
    kernel = ExactKernel(mdp, discount, "minimax", MINIMAX_STATES)
    document, rewards = flatten(kernel, reward_set)
    match rewards:
        case FlatVertices(vertices):
            pair = _over_vertices(kernel, vertices)
        case LeastReward(reward, _, multipliers):
            pair = _at_one_reward(kernel, reward)._replace(multipliers=multipliers)
        case FlatInequalities():
            pair = _over_inequalities(kernel, rewards)
        case FlatBall(center, radius, 2):
            pair = euclidean_pair(kernel, center, radius, euclidean_width)
        case FlatBall(center, radius):
            pair = _over_ball(kernel, center, radius)
    return certified(kernel, pair, "robust/minimax", {"set": document})


def _solve_nonempty(kernel: ExactKernel, rewards: Polyhedron) -> Solved:
    solved = solve_over(kernel, rewards)
    if not isinstance(solved, Infeasible):
        return solved
    used = [
        f"inequality {i} ({'at_most' if y > 0 else 'at_least'}) times {abbreviated(abs(y))}"
        for i, y in enumerate(solved.multipliers)
        if y
    ]
    boxed = " within the box" if any(end != (None, None) for end in rewards.bounds) else ""
    raise Refusal(
        f"the reward set is empty: no reward{boxed} meets even the sum of {listing(used)}",
        solved.multipliers,
    )


def _at_one_reward(kernel: ExactKernel, reward: Sequence[Fraction]) -> PrimalDual:
    """For a set whose least reward is the worst for every policy."""
    mdp, (numerators, unit) = kernel.mdp, over_one_denominator(reward)
    best = solve(kernel.restarted.with_rewards(mdp.nest(reward)))
    chosen = [c for c, (s, a) in enumerate(mdp.pairs) if best.policy[s] == a]
    potential = kernel.potential(chosen, (numerators, unit))
    value = best.value[0]
    return PrimalDual(value, kernel.occupancy(chosen), (), value, (numerators, unit), potential)


def _over_vertices(kernel: ExactKernel, vertices: Sequence[Vector]) -> PrimalDual:
    mdp, count = kernel.mdp, len(vertices)
    # z is a vertex's share over its denominator, which keeps every coefficient an integer.
    terms = [dict(enumerate(entries)) for entries in zip(*(v for v, _ in vertices), strict=True)]
    scales = [scale for _, scale in vertices]
    whole = equal(dict(enumerate(scales)), 1)
    hull = Polyhedron([0] * mdp.choices, terms, [NONNEGATIVE] * count, [whole], z_units=scales)
    pair, z, _ = _solve_nonempty(kernel, hull)
    masses, total = pair.occupancy
    worst = [
        k
        for k, (vertex, scale) in enumerate(vertices)
        if fraction(sum(map(mul, vertex, masses)), scale * total) == pair.lower
    ]
    if sum(map(bool, masses)) < mdp.states + len(worst) - 1:
        # Too few tight choices to pin the mixture down: spread it as evenly as they allow.
        even = [at_least({k: scales[k], count: -1}, 0) for k in worst]
        spread = hull._replace(bounds=[NONNEGATIVE] * (count + 1), constraints=[whole, *even])
        pair, z, _ = break_tie(kernel, spread, pair)
    mixture = vector_document(z[k] * scale for k, scale in enumerate(scales))
    return pair._replace(mixture=mixture)


def _over_inequalities(kernel: ExactKernel, cuts: FlatInequalities) -> PrimalDual:
    size = kernel.mdp.choices
    rewards = Polyhedron([0] * size, [{c: 1} for c in range(size)], *cuts)
    pair, _, multipliers = _solve_nonempty(kernel, rewards)
    return pair._replace(multipliers=vector_document(multipliers))


def _over_ball(kernel: ExactKernel, center: Sequence[Fraction], radius: Fraction) -> PrimalDual:
    # Raising a reward never helps the adversary, so z is what it takes off each one.
    choices = range(len(center))
    budget = at_most(dict.fromkeys(choices, 1), radius)
    ball = Polyhedron(center, [{c: -1} for c in choices], [NONNEGATIVE] * len(center), [budget])
    pair = _solve_nonempty(kernel, ball).pair
    masses, whole = pair.occupancy
    return pair._replace(multipliers=[Fraction(max(masses), whole)])
