"""The value of each term on one instance. Each method is the definition of its operation."""

from collections.abc import Callable
from fractions import Fraction
from typing import Any

from .. import intervals
from ..intervals import Real, absolute, between, high, is_nonzero, is_zero, largest, low, smallest
from ..reading import fields, items, rational, rationals
from ..refusal import need
from . import sorts
from .instance import Sizes, Table, add_up, charge, charge_each, dot, entries, solve
from .sorts import POLICY, Sort

ZERO, ONE = Fraction(0), Fraction(1)
Vector = list[Real]
WITNESSED = (
    *("greedy", "optimal_value", "soft_optimal_value", "constrained_value"),
    *("optimal_gain", "optimal_bias", "diameter"),
)


def _divide(x: Real, y: Real) -> Real:
    need(is_nonzero(y), "a divisor is 0")
    return x / y


def _power(x: Real, exponent: Fraction) -> Real:
    result = ONE
    for _ in range(int(exponent)):
        charge(1, result)
        result *= x
    return result


def _weighted_log(p: Real, q: Real) -> Real:
    """p log(p / q), which is 0 where p is."""
    return ZERO if is_zero(p) else p * intervals.log(_divide(p, q))


def _tv(row: Vector, other: Vector) -> Real:
    return add_up([absolute(p - q) for p, q in zip(row, other, strict=True)]) / 2


def _mix(row: Vector, other: Vector, x: Real) -> Vector:
    need(low(x) >= 0 and high(x) <= 1, "the weight of a mixture is not in [0, 1]")
    return [(1 - x) * p + x * q for p, q in zip(row, other, strict=True)]


def _softmax(numbers: Vector) -> Vector:
    top = max(map(high, numbers))
    weights = [intervals.exp(x - top) for x in numbers]
    whole = add_up(weights)
    return [weight / whole for weight in weights]


def _log_sum_exp(numbers: Vector) -> Real:
    top = max(map(high, numbers))
    return top + intervals.log(add_up([intervals.exp(x - top) for x in numbers]))


# Operations that work on each entry, or each row, by itself.
ENTRYWISE: dict[str, Callable[..., Any]] = {
    "add": lambda x, y: x + y,
    "subtract": lambda x, y: x - y,
    "multiply": lambda x, y: x * y,
    "negative": lambda x: -x,
    "divide": _divide,
    "power": _power,
    "abs": absolute,
    "sqrt": intervals.sqrt,
    "log": intervals.log,
    "exp": intervals.exp,
    "mix": _mix,
    "tv": _tv,
    "kl": lambda row, other: add_up(list(map(_weighted_log, row, other))),
    "entropy": lambda row: -add_up([_weighted_log(p, ONE) for p in row]),
}


class Evaluation:
    def __init__(self, sizes: Sizes) -> None:
        self.sizes, self.S, self.A = sizes, sizes.states, sizes.actions

    def of(self, operation: str, given: list[Sort], values: list[Table], witness: Any) -> Table:
        """`given` holds the sorts of the arguments, and `values` their values."""
        charge_each(2, values)
        if operation in ENTRYWISE:
            return self.table(lambda s, a: ENTRYWISE[operation](*(x[s][a] for x in values)))
        before = [given] if operation in sorts.ON_KERNELS else []
        after = [witness] if operation in WITNESSED else []
        result: Table = getattr(self, operation)(*before, *values, *after)
        return result

    def table(self, entry: Callable[[int, int], Any]) -> Table:
        return [[entry(s, a) for a in self.A] for s in self.S]

    def constant(self, entry: Any) -> Table:
        return self.by_state([entry] * len(self.S))

    def by_state(self, listed: list[Any]) -> Table:
        charge(len(self.sizes.pairs))
        return self.table(lambda s, _: listed[s])

    # Sizes, extremes and policies

    def states(self) -> Table:
        return self.constant(Fraction(len(self.S)))

    def actions(self) -> Table:
        return self.constant(Fraction(len(self.A)))

    def uniform_distribution(self) -> Table:
        return self.constant([ONE / len(self.S)] * len(self.S))

    def uniform_policy(self) -> Table:
        return self.constant([ONE / len(self.A)] * len(self.A))

    def maximum(self, f: Table) -> Table:
        return self.constant(largest(entries(f)))

    def minimum(self, f: Table) -> Table:
        return self.constant(smallest(entries(f)))

    def norm(self, f: Table) -> Table:
        return self.constant(largest(map(absolute, entries(f))))

    def max_action(self, Q: Table) -> Table:
        return self.by_state(list(map(largest, Q)))

    def log_sum_exp(self, Q: Table) -> Table:
        return self.by_state(list(map(_log_sum_exp, Q)))

    def softmax(self, Q: Table) -> Table:
        return self.by_state(list(map(_softmax, Q)))

    def greedy(self, Q: Table, witness: Any) -> Table:
        pi = self._policy(witness)
        for s, a in self.sizes.pairs:
            best = all(low(Q[s][a]) >= high(Q[s][b]) for b in self.A if b != a)
            need(best or pi[s][0][a] == 0, "a policy takes an action that is not greedy")
        return pi

    def _policy(self, witness: Any) -> Table:
        return self.sizes.read(witness, POLICY, "a witness's policy")

    def policy_of(self, rho: Table) -> Table:
        """Uniform in a state without weight."""
        rows = self.probabilities([sorts.PAIR_DISTRIBUTION], rho)
        rows = [[ONE] * len(row) if all(map(is_zero, row)) else row for row in rows]
        return self.by_state([[_divide(p, add_up(row)) for p in row] for row in rows])

    # Kernels

    def apply(self, given: list[Sort], K: Table, f: Table) -> Table:
        if given[0].over == "actions":
            return self.by_state(self._mean(K, f))
        outcomes = entries(f) if given[0].over == "pairs" else _column(f)
        return self.table(lambda s, a: dot(K[s][a], outcomes))

    def compose(self, given: list[Sort], K: Table, L: Table) -> Table:
        if given[1] == POLICY:
            return self.constant([K[0][0][s] * L[s][0][a] for s, a in self.sizes.pairs])
        columns = [self.apply(given, K, [[row[t] for row in rows] for rows in L]) for t in self.S]
        return self.table(lambda s, a: [column[s][a] for column in columns])

    def probabilities(self, given: list[Sort], K: Table) -> Table:
        if given[0].over == "pairs":
            return self.table(lambda s, a: K[0][0][s * len(self.A) + a])
        return self.table(lambda s, a: K[s][0][a if given[0].over == "actions" else s])

    def density_ratio(self, given: list[Sort], K: Table, L: Table) -> Table:
        """0 where K has no weight."""
        p, q = self.probabilities(given, K), self.probabilities(given, L)
        return self.table(lambda s, a: ZERO if is_zero(p[s][a]) else _divide(p[s][a], q[s][a]))

    def _mean(self, pi: Table, f: Table) -> Vector:
        return [dot(pi[s][0], f[s]) for s in self.S]

    def _chain(self, P: Table, pi: Table) -> Table:
        return [[dot(pi[s][0], [row[t] for row in P[s]]) for t in self.S] for s in self.S]

    def _backup(self, P: Table, r: Table, g: Real, V: Vector) -> Table:
        return self.table(lambda s, a: r[s][a] + g * dot(P[s][a], V))

    def _identity_minus(self, g: Real, K: Table) -> Table:
        charge(2 * len(self.S) ** 2, g, K)
        return [[int(s == t) - g * K[s][t] for t in self.S] for s in self.S]

    # Discounted

    def value(self, P: Table, r: Table, pi: Table, g: Table) -> Table:
        system = self._identity_minus(_discount(g), self._chain(P, pi))
        return self.by_state(solve(system, self._mean(pi, r)))

    def occupancy(self, P: Table, pi: Table, mu: Table, g: Table) -> Table:
        system = self._identity_minus(_discount(g), self._chain(P, pi))
        return self.constant(solve(_transposed(system), [(1 - g[0][0]) * p for p in mu[0][0]]))

    def optimal_value(self, P: Table, r: Table, g: Table, witness: Any) -> Table:
        V = _column(self.value(P, r, self._policy(witness), g))
        return self._fixed_point(V, list(map(largest, self._backup(P, r, g[0][0], V))), g)

    def soft_optimal_value(self, P: Table, r: Table, g: Table, witness: Any) -> Table:
        V = rationals(witness, "a witness's values", len(self.S))
        return self._fixed_point(V, list(map(_log_sum_exp, self._backup(P, r, g[0][0], V))), g)

    def _fixed_point(self, V: Vector, image: Vector, g: Table) -> Table:
        """The fixed point of a g-contraction is within |image - V| / (1 - g) of V."""
        residual = largest(absolute(x - v) for x, v in zip(image, V, strict=True))
        radius = high(residual / (1 - _discount(g)))
        return self.by_state([between(low(v) - radius, high(v) + radius) for v in V])

    def constrained_value(
        self, P: Table, r: Table, cost: Table, budget: Table, mu: Table, g: Table, witness: Any
    ) -> Table:
        """From below by a policy within the budget, and from above by a multiplier."""
        names = "policy", "multiplier", "lagrangian_policy"
        policy, multiplier, dual = fields(witness, "a constrained value's witness", *names)
        pi, price = self._policy(policy), rational(multiplier, "a multiplier")
        earned, spent = (dot(mu[0][0], _column(self.value(P, f, pi, g))) for f in (r, cost))
        need(price >= 0, "a multiplier is negative")
        need(high(spent) <= low(budget[0][0]), "a policy is over the budget")
        charge(2 * len(self.sizes.pairs), price, r, cost)
        net = self.table(lambda s, a: r[s][a] - price * cost[s][a])
        bound = dot(mu[0][0], _column(self.optimal_value(P, net, g, dual))) + price * budget[0][0]
        return self.constant(between(low(earned), high(bound)))

    # Average reward. The chains are irreducible, so each system has one solution.

    def stationary(self, P: Table, pi: Table) -> Table:
        balance = _transposed(self._identity_minus(ONE, self._chain(P, pi)))
        others = len(self.S) - 1
        return self.constant(solve([[ONE] * len(self.S), *balance[1:]], [ONE] + [ZERO] * others))

    def gain(self, P: Table, r: Table, pi: Table) -> Table:
        return self.constant(dot(self.stationary(P, pi)[0][0], self._mean(pi, r)))

    def bias(self, P: Table, r: Table, pi: Table) -> Table:
        weights, rewards = self.stationary(P, pi)[0][0], self._mean(pi, r)
        poisson = self._identity_minus(ONE, self._chain(P, pi))
        gain = dot(weights, rewards)
        excess = [x - gain for x in rewards]
        return self.by_state(solve([weights, *poisson[1:]], [ZERO, *excess[1:]]))

    def optimal_bias(self, P: Table, r: Table, witness: Any) -> Table:
        h = _column(self.bias(P, r, self._policy(witness)))
        self.greedy(self._backup(P, r, ONE, h), witness)
        least = smallest(h)
        return self.by_state([x - least for x in h])

    def optimal_gain(self, P: Table, r: Table, witness: Any) -> Table:
        self.optimal_bias(P, r, witness)
        return self.gain(P, r, self._policy(witness))

    def hitting_time(self, P: Table, pi: Table, target: Table) -> Table:
        away, K = [1 - p for p in target[0][0]], self._chain(P, pi)
        stopped = [[away[s] * p for p in K[s]] for s in self.S]
        return self.by_state(solve(self._identity_minus(ONE, stopped), away))

    def diameter(self, P: Table, witness: Any) -> Table:
        """The witness is the fastest policy towards each state."""
        times = []
        for t, policy in enumerate(items(witness, "the fastest policies", len(self.S))):
            target = self.constant([Fraction(s == t) for s in self.S])
            T = _column(self.hitting_time(P, self._policy(policy), target))
            self.greedy(self._backup(P, self.constant(ZERO), -ONE, T), policy)
            times += T
        return self.constant(largest(times))

    def mixing_time(self, P: Table, pi: Table) -> Table:
        """The first time at which every start is within 1/4 of stationary."""
        limit, columns = self.stationary(P, pi)[0][0], _transposed(self._chain(P, pi))
        rows, steps = [[Fraction(s == t) for t in self.S] for s in self.S], ZERO
        while high(distance := largest(_tv(row, limit) for row in rows)) > ONE / 4:
            need(low(distance) > ONE / 4, "a mixing time is not determined")
            rows, steps = [[dot(row, column) for column in columns] for row in rows], steps + 1
        return self.constant(steps)

    # Features

    def projection(self, features: Table, mu: Table, f: Table) -> Table:
        return self._orthogonal(features, mu, features, _column(f))

    def td_fixed_point(
        self, features: Table, mu: Table, P: Table, r: Table, pi: Table, g: Table
    ) -> Table:
        system = self._identity_minus(_discount(g), self._chain(P, pi))
        images = [[dot(row, feature) for row in system] for feature in features]
        return self._orthogonal(features, mu, images, self._mean(pi, r))

    def _orthogonal(self, features: Table, mu: Table, images: Table, target: Vector) -> Table:
        """The combination of features whose image misses the target orthogonally to them all."""
        weighted = [[p * x for p, x in zip(mu[0][0], f, strict=True)] for f in features]
        system = [[dot(w, image) for image in images] for w in weighted]
        theta = solve(system, [dot(w, target) for w in weighted])
        return self.by_state([dot(theta, row) for row in _transposed(features)])


def _column(f: Table) -> Vector:
    return [row[0] for row in f]


def _transposed(matrix: Table) -> Table:
    return [list(column) for column in zip(*matrix, strict=True)]


def _discount(g: Table) -> Real:
    need(low(g[0][0]) > 0 and high(g[0][0]) < 1, "a discount is not in (0, 1)")
    return g[0][0]
