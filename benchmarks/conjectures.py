"""Conjectures about MDPs, written as a user would write them: `superlevel search` this file.

The false ones are folklore, or known results with a constant or a hypothesis left out, and carry
`expects="refuted"`. A test refutes each with an explicit instance. The true ones
come last. None was adjusted to suit the search.
"""

from fractions import Fraction

from hypothesis import strategies as st

from superlevel import MDP, claim, evaluate, gain, occupancy, solve
from superlevel.strategies import discounts, distributions, mdps, policies, rewards

HALF = Fraction(1, 2)


def mix(one, other):
    """The average of two nested tables of the same shape."""
    if isinstance(one, tuple):
        return tuple(mix(x, y) for x, y in zip(one, other, strict=True))
    return (one + other) / Fraction(2)


def q_values(mdp, value, discount):
    return [
        [r + discount * dot(row, value) for r, row in zip(earned, rows, strict=True)]
        for earned, rows in zip(mdp.rewards, mdp.transitions, strict=True)
    ]


def greedy(mdp, value, discount):
    return [row.index(max(row)) for row in q_values(mdp, value, discount)]


def dot(xs, ys):
    return sum(x * y for x, y in zip(xs, ys, strict=True))


def distance(xs, ys):
    return max(abs(x - y) for x, y in zip(xs, ys, strict=True))


def variation(xs, ys):
    return sum(abs(x - y) for x, y in zip(xs, ys, strict=True)) / 2


def loss(mdp, policy, discount):
    return distance(solve(mdp, discount).value, evaluate(mdp, policy, discount).value)


@st.composite
def two_policies(draw):
    mdp = draw(mdps())
    return mdp, draw(policies(mdp)), draw(policies(mdp))


@st.composite
def policy_and_discount(draw, kind="any"):
    mdp = draw(mdps(kind="any"))
    return mdp, draw(policies(mdp, kind=kind)), draw(discounts())


@st.composite
def two_kernels(draw):
    mdp = draw(mdps(kind="any"))
    rows = [[draw(distributions(mdp.states)) for _ in rows] for rows in mdp.transitions]
    return mdp, MDP(rows, mdp.rewards), draw(discounts())


@st.composite
def estimates(draw):
    mdp, discount = draw(mdps(kind="any")), draw(discounts())
    errors = st.lists(st.fractions(-1, 1, max_denominator=10), min_size=mdp.states)
    return mdp, draw(errors)[: mdp.states], discount


@st.composite
def two_rewards(draw):
    mdp = draw(mdps(kind="any"))
    return mdp, draw(rewards(mdp)), draw(discounts())


discounted = st.tuples(mdps(kind="any"), discounts())


@claim(two_policies(), expects="refuted")
def midpoint_is_no_worse(case, evidence):
    """The midpoint of two policies is no worse than both ends."""
    mdp, one, other = case
    worse_end = min(gain(mdp, one), gain(mdp, other))
    evidence.conclude("midpoint >= worse end", gain(mdp, mix(one, other)), ">=", worse_end)


@claim(two_policies(), expects="refuted")
def midpoint_is_no_better(case, evidence):
    """Mixing two policies never beats the better of them."""
    mdp, one, other = case
    better_end = max(gain(mdp, one), gain(mdp, other))
    evidence.conclude("midpoint <= better end", gain(mdp, mix(one, other)), "<=", better_end)


@claim(mdps(), expects="refuted")
def discount_99_is_gain_optimal(mdp, evidence):
    """A policy that is optimal at discount 99/100 is gain-optimal."""
    policy = solve(mdp, "99/100").policy
    evidence.conclude("its gain is optimal", gain(mdp, policy), ">=", solve(mdp).value[0])


@claim(mdps(), expects="refuted")
def gain_optimal_is_optimal_at_999(mdp, evidence):
    """In an ergodic MDP, a gain-optimal policy is optimal at discount 999/1000."""
    evidence.conclude("it loses nothing", loss(mdp, solve(mdp).policy, "999/1000"), "<=", 0)


@claim(mdps(kind="any"), expects="refuted")
def optimal_discounts_form_an_interval(mdp, evidence):
    """A policy that is optimal at discounts 1/2 and 9/10 is optimal at 3/4."""
    policy = solve(mdp, HALF).policy
    at_ends = loss(mdp, policy, "9/10") == 0
    evidence.nontrivial(at_ends)
    if at_ends:
        evidence.conclude("it loses nothing at 3/4", loss(mdp, policy, "3/4"), "<=", 0)


@claim(policy_and_discount("deterministic"), expects="refuted")
def policy_iteration_takes_n_steps(case, evidence):
    """Howard's policy iteration needs at most as many improvement steps as there are states."""
    mdp, policy, discount = case
    best, value, steps = solve(mdp, discount).value, evaluate(mdp, policy, discount).value, 0
    while value != best:
        value, steps = evaluate(mdp, greedy(mdp, value, discount), discount).value, steps + 1
    evidence.conclude("steps <= states", steps, "<=", mdp.states)


@claim(discounted, expects="refuted")
def looking_further_never_hurts(case, evidence):
    """The policy that looks two steps ahead is at least as good as the myopic one."""
    mdp, discount = case
    myopic = greedy(mdp, [0] * mdp.states, discount)
    further = greedy(mdp, [max(row) for row in mdp.rewards], discount)
    near, far = (evaluate(mdp, policy, discount).value[0] for policy in (myopic, further))
    evidence.conclude("two steps >= one step", far, ">=", near)


@claim(discounted, expects="refuted")
def settled_greedy_policy_is_optimal(case, evidence):
    """If value iteration keeps one greedy policy for its first 20 sweeps, that one is optimal."""
    mdp, discount = case
    value, seen = [0] * mdp.states, set()
    for _ in range(20):
        seen.add(tuple(greedy(mdp, value, discount)))
        value = [max(row) for row in q_values(mdp, value, discount)]
    evidence.nontrivial(len(seen) == 1)
    if len(seen) == 1:
        evidence.conclude("it loses nothing", loss(mdp, seen.pop(), discount), "<=", 0)


@claim(mdps(), expects="refuted")
def exploring_less_is_better(mdp, evidence):
    """An optimal policy that explores half of the time is no worse than the uniform policy."""
    uniform = mdp.policy()
    exploring = mix(mdp.policy(solve(mdp).policy), uniform)
    evidence.conclude("exploring >= uniform", gain(mdp, exploring), ">=", gain(mdp, uniform))


@claim(estimates(), expects="refuted")
def greedy_loss_without_the_factor_2(case, evidence):
    """Acting greedily on values that are within e of optimal loses at most g e / (1 - g)."""
    mdp, errors, discount = case
    estimate = [v + e for v, e in zip(solve(mdp, discount).value, errors, strict=True)]
    bound = discount * max(map(abs, errors)) / (1 - discount)
    lost = loss(mdp, greedy(mdp, estimate, discount), discount)
    evidence.conclude("loss <= bound", lost, "<=", bound)


@claim(two_kernels(), expects="refuted")
def simulation_lemma_linear_in_horizon(case, evidence):
    """Kernels within e in total variation have optimal values within 2 e / (1 - g)."""
    mdp, model, discount = case
    gap = max(variation(mdp.transitions[s][a], model.transitions[s][a]) for s, a in mdp.pairs)
    error = distance(solve(mdp, discount).value, solve(model, discount).value)
    evidence.conclude("error <= bound", error, "<=", 2 * gap / (1 - discount))


@claim(two_kernels(), expects="refuted")
def average_model_is_no_better(case, evidence):
    """The optimal value of the average of two kernels is at most that of the better kernel."""
    one, other, discount = case
    average = MDP(mix(one.transitions, other.transitions), one.rewards)
    better = max(solve(one, discount).value[0], solve(other, discount).value[0])
    evidence.conclude("average <= better", solve(average, discount).value[0], "<=", better)


@claim(two_policies(), expects="refuted")
def close_policies_visit_close_states(case, evidence):
    """Stationary distributions differ by at most twice as much as their policies do."""
    mdp, one, other = case
    visits = [[sum(row) for row in occupancy(mdp, policy)] for policy in (one, other)]
    gap = max(map(variation, one, other))
    evidence.conclude("visits differ by at most 2 gaps", variation(*visits), "<=", 2 * gap)


@claim(mdps(), expects="refuted")
def discounted_value_approaches_gain_steadily(mdp, evidence):
    """(1 - g) times the optimal value is nearer the optimal gain at g = 9/10 than at g = 1/2."""
    best = solve(mdp).value[0]
    low, high = (abs((1 - g) * solve(mdp, g).value[0] - best) for g in (HALF, Fraction(9, 10)))
    evidence.conclude("nearer at 9/10", high, "<=", low)


@claim(st.tuples(mdps(kind="any", min_reward=-3, max_reward=3), discounts()), expects="refuted")
def clipping_keeps_an_optimal_policy(case, evidence):
    """Clipping the rewards to [-1, 1] leaves an optimal policy optimal."""
    mdp, discount = case
    clipped = mdp.with_rewards([[max(-1, min(r, 1)) for r in row] for row in mdp.rewards])
    lost = loss(clipped, solve(mdp, discount).policy, discount)
    evidence.conclude("it loses nothing", lost, "<=", 0)


@claim(two_rewards(), expects="refuted")
def optimal_values_compose(case, evidence):
    """For the average of two rewards, greed on the average of their optimal values is optimal."""
    mdp, second, discount = case
    both = mdp.with_rewards(mix(mdp.rewards, second))
    values = (tuple(solve(task, discount).value) for task in (mdp, mdp.with_rewards(second)))
    lost = loss(both, greedy(both, mix(*values), discount), discount)
    evidence.conclude("it loses nothing", lost, "<=", 0)


@claim(policy_and_discount())
def greedy_step_improves(case, evidence):
    """The greedy policy of a policy's values is at least as good in every state."""
    mdp, policy, discount = case
    before = evaluate(mdp, policy, discount).value
    after = evaluate(mdp, greedy(mdp, before, discount), discount).value
    for s in range(mdp.states):
        evidence.conclude(f"no worse in state {s}", after[s], ">=", before[s])


@claim(estimates())
def greedy_loss_with_the_factor_2(case, evidence):
    """Acting greedily on values that are within e of optimal loses at most 2 g e / (1 - g)."""
    mdp, errors, discount = case
    estimate = [v + e for v, e in zip(solve(mdp, discount).value, errors, strict=True)]
    bound = 2 * discount * max(map(abs, errors)) / (1 - discount)
    lost = loss(mdp, greedy(mdp, estimate, discount), discount)
    evidence.conclude("loss <= bound", lost, "<=", bound)


@claim(estimates())
def shaping_keeps_an_optimal_policy(case, evidence):
    """Shaping the rewards with a potential leaves an optimal policy optimal."""
    mdp, potential, discount = case
    ahead = q_values(mdp, potential, discount)
    shaped = mdp.with_rewards([[q - potential[s] for q in row] for s, row in enumerate(ahead)])
    lost = loss(shaped, solve(mdp, discount).policy, discount)
    evidence.conclude("it loses nothing", lost, "<=", 0)


@claim(two_policies())
def midpoint_in_one_state_lies_between(case, evidence):
    """If two policies differ in one state only, their midpoint's gain lies between theirs."""
    mdp, one, other = case
    other = (other[0], *one[1:])
    ends, middle = (gain(mdp, one), gain(mdp, other)), gain(mdp, mix(one, other))
    evidence.conclude("midpoint >= worse end", middle, ">=", min(ends))
    evidence.conclude("midpoint <= better end", middle, "<=", max(ends))


@claim(two_rewards())
def optimal_value_is_convex_in_the_reward(case, evidence):
    """The optimal value of the average of two rewards is at most the average optimal value."""
    mdp, second, discount = case
    tasks = mdp, mdp.with_rewards(second), mdp.with_rewards(mix(mdp.rewards, second))
    one, other, middle = (solve(task, discount).value[0] for task in tasks)
    evidence.conclude("convex", middle, "<=", (one + other) / 2)
