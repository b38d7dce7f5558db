"""The robust policy and the worst reward, over any of the reward sets."""

from collections.abc import Sequence
from contextlib import suppress
from fractions import Fraction
from operator import mul

from superlevel.certificate import vector_document
from superlevel.exact.effort import OutOfReach
from superlevel.exact.linear_program import NONNEGATIVE, Infeasible, at_least, at_most, equal
from superlevel.exact.numbers import Number, Vector, abbreviated, over_one_denominator
from superlevel.exact.vectors import fraction
from superlevel.robust.euclidean import EUCLIDEAN_STATES, euclidean_halves
from superlevel.robust.reward_sets import Ball, RewardSet
from superlevel.robust.saddle import (
    Halves,
    Polyhedron,
    Saddle,
    Solved,
    break_tie,
    certified,
    solve_over,
)
from superlevel.robust.setting import MAX_ENTRIES, Setting, listing, refusal, require_exact_size
from superlevel.robust.stated_sets import Around, Cuts, Hull, Least, stated
from superlevel.robust.widths import checked_width, within
from superlevel.tabular.model import MDP
from superlevel.tabular.solvers.solving import solve

MAX_STATES = 2_500
MAX_FREE_REWARDS = 4_000  # where the program has a variable for each state-action pair
EUCLIDEAN_WIDTH = Fraction(1, 10**12)


def minimax(
    mdp: MDP, reward_set: RewardSet, discount: Number | None = None, width: Number | None = None
) -> Saddle:
    """The policy with the best worst-case return over the set. The model's rewards play no part.

    With a `width`, `lower` and `upper` are at most that far apart. Without one they are equal,
    except over a Euclidean ball, where they are at most 1e-12 apart.
    """
    gap = checked_width(width)
    euclidean = isinstance(reward_set, Ball) and reward_set.norm == 2
    if euclidean and mdp.states <= EUCLIDEAN_STATES:
        with suppress(OutOfReach):  # its own method meets any width, with an exact occupancy
            return _exact_minimax(mdp, reward_set, discount, gap or EUCLIDEAN_WIDTH)

    def bounded(width: Fraction) -> Saddle:
        from superlevel.robust.equilibrium_bounds import minimax_within

        return minimax_within(mdp, reward_set, discount, width)

    return within(
        mdp, gap, bounded, lambda: _exact_minimax(mdp, reward_set, discount, gap or EUCLIDEAN_WIDTH)
    )


def _exact_minimax(
    mdp: MDP, reward_set: RewardSet, discount: Number | None, euclidean_width: Fraction
) -> Saddle:
    """With the policy's exact occupancy, and bounds that meet except over a Euclidean ball."""
    setting = Setting(mdp, discount, "minimax", MAX_STATES)
    document, rewards = stated(setting, reward_set)
    match rewards:
        case Hull(vertices):
            halves = _over_vertices(setting, vertices)
        case Least(reward, _, multipliers):
            halves = _at_one_reward(setting, reward)._replace(multipliers=multipliers)
        case Cuts():
            halves = _over_inequalities(setting, rewards)
        case Around(center, radius, 2):
            halves = euclidean_halves(setting, center, radius, euclidean_width)
        case Around(center, radius):
            halves = _over_ball(setting, center, radius)
    return certified(setting, halves, "robust/minimax", {"set": document})


def _solve_nonempty(setting: Setting, rewards: Polyhedron) -> Solved:
    solved = solve_over(setting, rewards)
    if not isinstance(solved, Infeasible):
        return solved
    used = [
        f"inequality {i} ({'at_most' if y > 0 else 'at_least'}) times {abbreviated(abs(y))}"
        for i, y in enumerate(solved.multipliers)
        if y
    ]
    boxed = " within the box" if any(end != (None, None) for end in rewards.bounds) else ""
    raise refusal(
        f"the reward set is empty: no reward{boxed} meets even the sum of {listing(used)}",
        solved.multipliers,
    )


def _at_one_reward(setting: Setting, reward: Sequence[Fraction]) -> Halves:
    """For a set whose least reward is the worst for every policy."""
    mdp, (numerators, unit) = setting.mdp, over_one_denominator(reward)
    best = solve(setting.kernel.with_rewards(mdp.nest(reward)))
    chosen = [c for c, (s, a) in enumerate(mdp.pairs) if best.policy[s] == a]
    potential = setting.potential(chosen, (numerators, unit))
    value = best.value[0]
    return Halves(value, setting.occupancy(chosen), (), value, (numerators, unit), potential)


def _over_vertices(setting: Setting, vertices: Sequence[Vector]) -> Halves:
    mdp, count = setting.mdp, len(vertices)
    require_exact_size("minimax", "numbers in the vertices", count * mdp.choices, MAX_ENTRIES)
    # z is a vertex's share over its denominator, which keeps every coefficient an integer.
    terms = [dict(enumerate(entries)) for entries in zip(*(v for v, _ in vertices), strict=True)]
    scales = [scale for _, scale in vertices]
    whole = equal(dict(enumerate(scales)), 1)
    hull = Polyhedron([0] * mdp.choices, terms, [NONNEGATIVE] * count, [whole], z_units=scales)
    halves, z, _ = _solve_nonempty(setting, hull)
    masses, total = halves.occupancy
    worst = [
        k
        for k, (vertex, scale) in enumerate(vertices)
        if fraction(sum(map(mul, vertex, masses)), scale * total) == halves.lower
    ]
    if sum(map(bool, masses)) < mdp.states + len(worst) - 1:
        # Too few tight choices to pin the mixture down: spread it as evenly as they allow.
        even = [at_least({k: scales[k], count: -1}, 0) for k in worst]
        spread = hull._replace(bounds=[NONNEGATIVE] * (count + 1), constraints=[whole, *even])
        halves, z, _ = break_tie(setting, spread, halves)
    mixture = vector_document(z[k] * scale for k, scale in enumerate(scales))
    return halves._replace(mixture=mixture)


def _over_inequalities(setting: Setting, cuts: Cuts) -> Halves:
    size, purpose = setting.mdp.choices, "minimax over inequalities"
    require_exact_size(purpose, "coefficients", len(cuts.constraints) * size, MAX_ENTRIES)
    require_exact_size(purpose, "state-action pairs", size, MAX_FREE_REWARDS)
    rewards = Polyhedron([0] * size, [{c: 1} for c in range(size)], *cuts)
    halves, _, multipliers = _solve_nonempty(setting, rewards)
    return halves._replace(multipliers=vector_document(multipliers))


def _over_ball(setting: Setting, center: Sequence[Fraction], radius: Fraction) -> Halves:
    purpose = "minimax over a 1-norm ball"
    require_exact_size(purpose, "state-action pairs", len(center), MAX_FREE_REWARDS)
    # Raising a reward never helps the adversary, so z is what it takes off each one.
    choices = range(len(center))
    budget = at_most(dict.fromkeys(choices, 1), radius)
    ball = Polyhedron(center, [{c: -1} for c in choices], [NONNEGATIVE] * len(center), [budget])
    halves = _solve_nonempty(setting, ball).halves
    masses, whole = halves.occupancy
    return halves._replace(multipliers=[Fraction(max(masses), whole)])
