"""The intended value of every term and polynomial of a proof, on one instance."""

import math
from fractions import Fraction
from itertools import product

from superlevel.checker import Invalid, intervals
from superlevel.checker.intervals import Interval, high, low
from superlevel.checker.lemma import sorts
from superlevel.checker.lemma.evaluation import Evaluation
from superlevel.checker.lemma.instance import entries, solve
from superlevel.checker.lemma.statement import arguments
from superlevel.checker.refusal import need

ZERO, ONE = Fraction(0), Fraction(1)
CERTAINLY = {
    "==": lambda x: low(x) == high(x) == 0,
    ">=": lambda x: low(x) >= 0,
    ">": lambda x: low(x) > 0,
}
POSSIBLY = {
    "==": lambda x: low(x) <= 0 <= high(x),
    ">=": lambda x: high(x) >= 0,
    ">": lambda x: high(x) > 0,
}
# These compare or search, which enclosures do not allow.
_NEED_RATIONALS = {"greedy", "is_positive", "peak", "pair_peak", "common_part", "excess", "exceeds"}
_NEED_RATIONALS |= {"exceeds_at", "optimal_policy", "gain_optimal_policy", "constrained_policy"}
_NEED_RATIONALS |= {"optimal_value", "optimal_bias", "optimal_gain", "constrained_value", "visits"}
_NEED_RATIONALS |= {"soft_optimal_value", "mixing_time"}


class Undefined(Exception):
    """The term has no meaning on this instance."""


class Unknown(Exception):
    """Enclosures do not settle the value."""


def numbers(value):
    return [x for part in value for x in numbers(part)] if isinstance(value, list) else [value]


def is_rational(value):
    return not any(isinstance(x, Interval) for x in numbers(value))


class Intended:
    """Operations of statements mean what the checker computes, with witnesses that are found by
    trying every deterministic policy. The others are defined here.
    """

    def __init__(self, theory, inputs):
        self.theory, self.terms, self.inputs = theory, theory.terms, inputs
        self.sizes, self.chance = inputs.sizes, inputs.chance
        self.on, self.S, self.A = Evaluation(self.sizes), self.sizes.states, self.sizes.actions
        self._values, self._monomials = {}, {}

    def __getitem__(self, position):
        if position not in self._values:
            self._values[position] = self._value(self.terms.listed[position])
        return self._values[position]

    def _value(self, term):
        operation = term[0]
        if operation == "input":
            return self.sizes.read_input(self.inputs.drawn(term[2]), term[2], term[1])
        if operation == "number":
            return self.on.constant(term[1])
        values = [self[i] for i in arguments(term)]
        self.given = [self.terms.sorts[i] for i in arguments(term)]
        if operation in _NEED_RATIONALS and not is_rational(values):
            raise Unknown
        try:
            if hasattr(self, operation):
                return getattr(self, operation)(*values)
            return self.on.of(operation, self.given, values, None)
        except Invalid as reason:
            raise Undefined(f"{term}: {reason}") if is_rational(values) else Unknown from None
        except ArithmeticError:  # exp(exp(exp(5)))
            raise Unknown from None

    # Polynomials and lines

    def polynomial(self, x):
        tables = [(c, self._monomial(monomial)) for monomial, c in x.terms.items()]
        return self.on.table(lambda s, a: sum((c * f[s][a] for c, f in tables), ZERO))

    def _monomial(self, monomial):
        if monomial not in self._monomials:
            tables = []
            for factor in monomial:
                symbol, inner = self.theory.factors.parts[factor]
                tables.append(self.mean(symbol, self._monomial(inner)) if inner else self[symbol])
            self._monomials[monomial] = self.on.table(
                lambda s, a: math.prod((f[s][a] for f in tables), start=ONE)
            )
        return self._monomials[monomial]

    def mean(self, kernel, f):
        return self.on.apply([self.terms.sorts[kernel]], self[kernel], f)

    def holds(self, left, sign):
        return all(map(CERTAINLY[sign], entries(self.polynomial(left))))

    def confirm(self, line, name):
        """Fails unless the line is true. Returns whether its suppositions hold anywhere."""
        supposed = [(self.polynomial(left), sign) for left, sign in line.suppositions]
        left = self.polynomial(line.left)
        points = [
            (s, a)
            for s, a in self.sizes.pairs
            if all(CERTAINLY[sign](f[s][a]) for f, sign in supposed)
        ]
        assert all(POSSIBLY[line.sign](left[s][a]) for s, a in points), f"{name} is false"
        return bool(points)

    # Policies

    def _deterministic(self):
        """Each as a witness and as a table, in a drawn order so that ties fall either way."""
        choices = list(product(self.A, repeat=len(self.S)))
        for choice in self.chance.sample(choices, len(choices)):
            rows = [[Fraction(a == chosen) for a in self.A] for chosen in choice]
            yield rows, self.on.by_state(rows)

    def _best(self, score):
        return max(self._deterministic(), key=lambda both: sum(numbers(score(both[1]))))

    def greedy(self, Q):
        def row(values):
            best = [x == max(values) for x in values]
            weights = [is_best * self.chance.randrange(3) for is_best in best]
            return _normalised(weights if any(weights) else best)

        return self.on.greedy(Q, list(map(row, Q)))

    def optimal_policy(self, P, r, g):
        if not 0 < g[0][0] < 1:
            return self.on.uniform_policy()
        return self._best(lambda pi: self.on.value(P, r, pi, g))[1]

    def optimal_value(self, P, r, g):
        return self.on.optimal_value(P, r, g, _rows(self.optimal_policy(P, r, g)))

    def soft_optimal_value(self, P, r, g):
        need(0 < g[0][0] < 1, "the discount")
        rows = [[(float(r[s][a]), list(map(float, P[s][a]))) for a in self.A] for s in self.S]
        V, discount = [0.0] * len(self.S), float(g[0][0])
        for _ in range(100):
            Q = [[x + discount * sum(map(float.__mul__, p, V)) for x, p in row] for row in rows]
            V = [max(q) + math.log(sum(math.exp(x - max(q)) for x in q)) for q in Q]
        return self.on.soft_optimal_value(P, r, g, list(map(Fraction, V)))

    def gain_optimal_policy(self, P, r):
        return self._best(lambda pi: self.on.gain(P, r, pi))[1]

    def optimal_bias(self, P, r):
        return self.on.optimal_bias(P, r, _rows(self.gain_optimal_policy(P, r)))

    def optimal_gain(self, P, r):
        return self.on.optimal_gain(P, r, _rows(self.gain_optimal_policy(P, r)))

    def fastest_policy(self, P, target):
        return self._best(lambda pi: [-T for T in numbers(self.on.hitting_time(P, pi, target))])[1]

    def diameter(self, P):
        targets = [self.on.constant([Fraction(s == t) for s in self.S]) for t in self.S]
        times = [self.on.hitting_time(P, self.fastest_policy(P, t), t) for t in targets]
        return self.on.constant(max(numbers(times)))

    def _constrained(self, P, r, cost, budget, mu, g):
        """With one constraint, the best occupancy mixes those of two deterministic policies."""

        def total(weights, f):
            return sum(map(Fraction.__mul__, weights, entries(f))) / (1 - g[0][0])

        corners = []
        for rows, pi in self._deterministic():
            d = self.on.occupancy(P, pi, mu, g)[0][0]
            weights = [d[s] * rows[s][a] for s, a in self.sizes.pairs]
            corners.append((total(weights, cost) - budget[0][0], weights))
        feasible = [weights for over, weights in corners if over <= 0]
        for (under, cheap), (over, dear) in product(corners, repeat=2):
            if under < 0 < over:
                x = under / (under - over)
                feasible.append([(1 - x) * p + x * q for p, q in zip(cheap, dear, strict=True)])
        need(bool(feasible), "no policy keeps within the budget")
        best = max(feasible, key=lambda weights: total(weights, r))
        return self.on.constant(total(best, r)), self.on.policy_of(self.on.constant(best))

    def constrained_value(self, *given):
        return self._constrained(*given)[0]

    def constrained_policy(self, *given):
        try:
            return self._constrained(*given)[1]
        except Invalid:
            return self.on.uniform_policy()

    # Other objects that only a proof speaks of

    def named(self, x):
        return x

    def reciprocal(self, x):
        return self.on.of("divide", [], [self.on.constant(ONE), x], None)

    def is_positive(self, x):
        return self.on.table(lambda s, a: Fraction(x[s][a] > 0))

    def peak(self, f):
        return self._on_the_largest([row[0] for row in f])

    def pair_peak(self, f):
        return self._on_the_largest(entries(f))

    def _on_the_largest(self, values):
        chosen = self.chance.choice([i for i, x in enumerate(values) if x == max(values)])
        return self.on.constant([Fraction(i == chosen) for i in range(len(values))])

    def resolvent(self, P, pi, g):
        """From each state, the occupancy."""
        starts = [self.on.constant([Fraction(s == t) for t in self.S]) for s in self.S]
        return self.on.by_state([self.on.occupancy(P, pi, mu, g)[0][0] for mu in starts])

    def visits(self, P, pi, target):
        """From each state, the share of the time before the target that is spent in each state."""
        K = self.on.compose([sorts.POLICY, sorts.TRANSITIONS], pi, P)
        away = [1 - p for p in target[0][0]]
        system = [[(s == t) - away[s] * K[s][0][t] for t in self.S] for s in self.S]
        columns = [solve(system, [away[s] * (s == t) for s in self.S]) for t in self.S]
        return self.on.by_state([_normalised([column[s] for column in columns]) for s in self.S])

    def common_part(self, K, L):
        return self.on.table(lambda s, a: _normalised(list(map(min, K[s][a], L[s][a]))))

    def excess(self, K, L):
        return self.on.table(
            lambda s, a: _normalised([max(p - q, 0) for p, q in zip(K[s][a], L[s][a], strict=True)])
        )

    def exceeds(self, K, L):
        p, q = (self.on.probabilities(self.given, kernel) for kernel in (K, L))
        return self.on.table(lambda s, a: Fraction(p[s][a] > q[s][a]))

    def exceeds_at(self, K, L, point):
        where = point[0][0].index(1)
        s, a = self.sizes.pairs[where] if self.given[2].over == "pairs" else (where, 0)
        return self.on.by_state([Fraction(K[s][a][t] > L[s][a][t]) for t in self.S])

    def log_probabilities(self, K):
        """0 where the probability is."""
        p = self.on.probabilities(self.given, K)
        return self.on.table(
            lambda s, a: ZERO if intervals.is_zero(p[s][a]) else intervals.log(p[s][a])
        )


def _rows(pi):
    return [row[0] for row in pi]


def _normalised(weights):
    """Uniform if there is no weight."""
    weights = weights if any(weights) else [1] * len(weights)
    return [Fraction(weight) / sum(weights) for weight in weights]
