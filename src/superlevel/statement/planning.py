"""The primitives that solve a model: values, gains, biases, times and projections."""

from collections.abc import Callable

import numpy as np

from superlevel.statement.arithmetic import Array, Undecided, has_balls
from superlevel.statement.primitives import (
    Domain,
    as_policy,
    chain,
    entropy,
    greedy,
    log_sum_exp,
    max_action,
    maximum,
    mean_of_actions,
    mean_of_states,
    policy_of,
    primitive,
    softmax,
    tv,
)

LONGEST_MIXING_TIME = 300


def _discount(on: Domain, g: Array) -> Array:
    complaint = "the discount is not in (0, 1)"
    return 1 - on.math.positive(1 - on.math.positive(g, complaint), complaint)


def _system(on: Domain, P: Array, pi: Array, g: Array | int = 1) -> Array:
    result: Array = on.identity(on.states) - g * chain(P, pi)
    return result


def _mean_reward(on: Domain, pi: Array, r: Array) -> Array:
    return on.spread(mean_of_actions(pi, r), 1)[:, 0]


def _value(on: Domain, P: Array, r: Array, pi: Array, g: Array) -> Array:
    return on.math.solve(_system(on, P, pi, g), _mean_reward(on, pi, r))[:, None]


@primitive
def value(on: Domain, P: Array, r: Array, pi: Array, g: Array) -> Array:
    return _value(on, P, r, pi, _discount(on, g))


@primitive
def occupancy(on: Domain, P: Array, pi: Array, mu: Array, g: Array) -> Array:
    system = _system(on, P, pi, _discount(on, g)).swapaxes(0, 1)
    return on.math.solve(system, (1 - g[0]) * mu[0, 0])[None, None]


def _iterate_policies(
    on: Domain, first: Array, evaluate: Callable[[Array], Array], backup: Callable[[Array], Array]
) -> tuple[Array, Array]:
    """An optimal policy and its evaluation. An action gives way only to a better one."""
    actions = np.arange(on.actions)[:, None]
    choice = on.spread(first, 2).argmax(1, keepdims=True)
    for _ in range(on.math.patience):
        pi = as_policy(on.math.indicator(actions == choice))
        evaluation = evaluate(pi)
        Q = on.spread(backup(evaluation), 2)
        better = on.math.exceeds(max_action(on, Q), mean_of_actions(pi, Q))
        if not better.any():
            break
        choice = np.where(better, Q.argmax(1, keepdims=True), choice)
    return pi, evaluation


def _fixed_point(on: Domain, V: Array, image: Callable[[], Array], g: Array) -> Array:
    """The fixed point of a contraction is within its residual over 1 - g of V."""
    return on.math.around(V, lambda: maximum(on, on.math.abs(image() - V)) / (1 - g))


@primitive
def optimal_value(on: Domain, P: Array, r: Array, g: Array) -> Array:
    g = _discount(on, g)

    def backup(V: Array) -> Array:
        result: Array = r + g * mean_of_states(P, V)
        return result

    on.witness, V = _iterate_policies(on, r, lambda pi: _value(on, P, r, pi, g), backup)
    return _fixed_point(on, V, lambda: max_action(on, backup(V)), g)


@primitive
def soft_optimal_value(on: Domain, P: Array, r: Array, g: Array) -> Array:
    """Soft policy iteration, which is Newton's method."""
    g, V = _discount(on, g), on.math.full((on.states, 1, 1), 0)
    for _ in range(14):
        pi = softmax(on, r + g * mean_of_states(P, V))
        V, before = on.math.rounded(_value(on, P, r + entropy(on, pi), pi, g)), V
        if not on.math.exceeds(on.math.abs(V - before) + 1, 1).any():
            break
    on.witness = V
    return _fixed_point(on, V, lambda: log_sum_exp(on, r + g * mean_of_states(P, V)), g)


@primitive
def constrained_value(
    on: Domain, P: Array, r: Array, cost: Array, budget: Array, mu: Array, g: Array
) -> Array:
    """Keeps a policy on each side of the budget, and prices the cost so that they tie, until no
    other policy beats them at that price. The best mixes their occupancies.
    """
    math, one = on.math, on.math.number(1)
    if has_balls(P, r, cost, budget, mu, g):
        raise Undecided("a constrained value needs rational data")

    def best_for(net: Array) -> Array:
        optimal_value(on, P, net, g)
        visits = occupancy(on, P, on.witness, mu, g)[0, 0][:, None] * on.witness[:, 0]
        result: Array = visits / (1 - g)
        return result

    def total(visits: Array, f: Array) -> Array:
        result: Array = (visits * f).sum((0, 1), keepdims=True)
        return result

    cheap, rich = best_for(-cost), best_for(r)
    room = math.nonnegative(budget - total(cheap, cost), "no policy keeps within the budget")
    binds = math.exceeds(total(rich, cost), budget)
    cheap = np.where(binds, cheap, rich)
    for _ in range(math.patience):
        extra = np.where(binds, total(rich - cheap, cost), one)
        price = math.rounded(total(rich - cheap, r) / extra)
        other = best_for(net := r - price * cost)
        better = binds & math.exceeds(total(other, net), total(cheap, net))
        if not better.any():
            break
        over = math.exceeds(total(other, cost), budget)
        cheap, rich = np.where(better & ~over, other, cheap), np.where(better & over, other, rich)
    dual = on.witness
    visits = cheap + (budget - total(cheap, cost)) / extra * (rich - cheap)
    policy = policy_of(on, visits)
    on.witness = {"policy": policy, "multiplier": price.flat[0], "lagrangian_policy": dual}
    result: Array = total(visits, r) + 0 * room
    return result


def _with_last(on: Domain, rest: Array, last: int) -> Array:
    return np.concatenate([rest, on.math.full((1, rest.shape[-1]), last)])


@primitive
def stationary(on: Domain, P: Array, pi: Array) -> Array:
    """Without the last state, the balance equations of an irreducible chain are an M-matrix."""
    system = _system(on, P, pi)
    weights = _with_last(on, on.math.solve(system[:-1, :-1].swapaxes(0, 1), -system[-1, :-1]), 1)
    result: Array = (weights / weights.sum(0))[None, None]
    return result


@primitive
def gain(on: Domain, P: Array, r: Array, pi: Array) -> Array:
    return mean_of_states(stationary(on, P, pi), mean_of_actions(pi, r))


@primitive
def bias(on: Domain, P: Array, r: Array, pi: Array) -> Array:
    mu, rewards = stationary(on, P, pi), _mean_reward(on, pi, r)
    excess = rewards - mean_of_states(mu, rewards[:, None])[0]
    h = _with_last(on, on.math.solve(_system(on, P, pi)[:-1, :-1], excess[:-1]), 0)[:, None]
    return h - mean_of_states(mu, h)


def _certainly_optimal(
    on: Domain, first: Array, evaluate: Callable[[Array], Array], backup: Callable[[Array], Array]
) -> tuple[Array, Array]:
    pi, evaluation = _iterate_policies(on, first, evaluate, backup)
    if evaluation.dtype == object:
        preferring = Domain(on.math, on.states, on.actions, tie=pi)
        if (greedy(preferring, backup(evaluation)) != pi).any():
            raise Undecided("it is too close to call which policy is optimal")
    return pi, evaluation


@primitive
def optimal_bias(on: Domain, P: Array, r: Array) -> Array:
    on.witness, h = _certainly_optimal(
        on, r, lambda pi: bias(on, P, r, pi), lambda h: r + mean_of_states(P, h)
    )
    return h + maximum(on, -h)


@primitive
def optimal_gain(on: Domain, P: Array, r: Array) -> Array:
    optimal_bias(on, P, r)
    return gain(on, P, r, on.witness)


@primitive
def hitting_time(on: Domain, P: Array, pi: Array, target: Array) -> Array:
    away = 1 - target[0, 0]
    return on.math.solve(_system(on, P, pi, away[:, None]), away)[:, None]


@primitive
def diameter(on: Domain, P: Array) -> Array:
    policies, longest = [], on.math.full((1, 1, 1), 0)
    for row in on.identity(on.states):
        target = row[None, None]
        pi, times = _certainly_optimal(
            on,
            mean_of_states(P, row[:, None]),
            lambda pi, target=target: hitting_time(on, P, pi, target),  # type: ignore[misc]
            lambda times: -mean_of_states(P, times),
        )
        policies.append(pi)
        longest = on.math.larger(longest, maximum(on, times))
    on.witness = policies
    return longest


@primitive
def mixing_time(on: Domain, P: Array, pi: Array) -> Array:
    """The distance never rises, so the last time at which it is too large is found bit by bit."""
    limit, powers, rows = stationary(on, P, pi), [chain(P, pi)], on.identity(on.states)

    def product(K: Array, L: Array) -> Array:
        result: Array = (K[:, :, None] * L).sum(1)
        return result

    def is_far(K: Array) -> Array:
        distance = 4 * maximum(on, tv(on, K[:, None], limit))
        far: Array = on.math.exceeds(distance, 1)
        if K.dtype == object and not (far | (distance <= 1)).all():
            raise Undecided("a mixing time is too close to call")
        return far

    while 2 ** len(powers) <= LONGEST_MIXING_TIME and is_far(powers[-1]).any():
        powers.append(product(powers[-1], powers[-1]))
    steps = on.math.indicator(is_far(rows))
    for bit, power in reversed(list(enumerate(powers))):
        far = is_far(later := product(rows, power))
        steps, rows = steps + 2**bit * on.math.indicator(far), np.where(far, later, rows)
    too_long = steps >= LONGEST_MIXING_TIME
    if steps.dtype != object:
        return np.where(too_long, np.nan, steps)
    if too_long.any():
        raise Undecided(f"a mixing time is over {LONGEST_MIXING_TIME}")
    return steps


def _orthogonal(on: Domain, features: Array, mu: Array, images: Array, target: Array) -> Array:
    """The combination of features whose image misses the target orthogonally to them all."""
    weighted = features * mu[0, 0]
    system, right = (weighted[:, None] * images).sum(2), (weighted * target).sum(1)
    gram = (system[:, :, None] * system[:, None]).sum(0)  # the normal equations need no pivoting
    theta = on.math.solve(gram, (system * right[:, None]).sum(0))
    result: Array = (theta[:, None] * features).sum(0)[:, None]
    return result


@primitive
def projection(on: Domain, features: Array, mu: Array, f: Array) -> Array:
    return _orthogonal(on, features, mu, features, f[:, 0])


@primitive
def td_fixed_point(
    on: Domain, features: Array, mu: Array, P: Array, r: Array, pi: Array, g: Array
) -> Array:
    images = (_system(on, P, pi, _discount(on, g)) * features[:, None]).sum(2)
    return _orthogonal(on, features, mu, images, _mean_reward(on, pi, r))
