"""The axioms of each operation. certificates/LEMMAS.md gives the reason for each.

A function takes the meanings of the term's arguments, states facts and laws, and returns the
term's own meaning. Every new symbol is a term, and so has one intended value on each instance.
"""

from collections.abc import Callable
from fractions import Fraction
from typing import Any

from ..refusal import need
from . import sorts
from .polynomials import Kernel, Polynomial, polynomial
from .theory import Condition, Definition

Function = Polynomial
AXIOMS: dict[str, Callable[..., Any]] = {
    "number": lambda _, number: polynomial(number),
    "add": lambda _, x, y: x + y,
    "subtract": lambda _, x, y: x - y,
    "multiply": lambda _, x, y: x * y,
    "negative": lambda _, x: -x,
    "apply": lambda _, K, x: K(x),
    "compose": lambda term, K, L: Kernel(term.sort, lambda x: K(L(x))),
    # These have no axioms of their own; those of the terms that use them say what they are.
    **dict.fromkeys(
        (
            *("uniform_distribution", "uniform_policy", "softmax", "peak", "pair_peak"),
            *("optimal_policy", "gain_optimal_policy", "constrained_policy", "visits"),
            *("common_part", "excess"),
        ),
        lambda term, *_: term.kernel(),
    ),
}


def axioms(function: Callable[..., Any]) -> Callable[..., Any]:
    AXIOMS[function.__name__.rstrip("_")] = function
    return function


# Inputs and sizes


def bounds(kind: str, x: Function) -> dict[str, Condition]:
    """What the kind of an input promises of a function."""
    sign = {"Rewards": ">=", "Share": ">=", "Discount": ">"}.get(kind)
    return {"lower bound": (x, sign), "upper bound": (1 - x, sign)} if sign else {}


@axioms
def input_(term: Definition, _: str, kind: str) -> Function | Kernel:
    if not term.sort.over:
        x = term.atom()
        for name, (left, sign) in bounds(kind, x).items():
            term.fact(name, left, sign, 0)
        return x
    if term.sort == sorts.FEATURES:
        return polynomial(0)  # only its position is used
    K = term.kernel()
    if kind in sorts.DETERMINISTIC:
        term.law("no variance", sorts.outcomes(K.sort).level, lambda x: K(x * x) - K(x) * K(x))
    if kind == "Aggregation":
        term.law("idempotent", 1, lambda x: K(K(x)) - K(x))
    return K


def _count(term: Definition) -> Function:
    n = term.atom()
    term.fact("lower bound", n, ">=", 1)
    term.fact("positive", n, ">", 0)
    return n


def _time(term: Definition, *_: Any) -> Function:
    steps = term.atom()
    term.fact("lower bound", steps, ">=", 0)
    return steps


AXIOMS |= {"states": _count, "actions": _count, "diameter": _time, "mixing_time": _time}


# Arithmetic


@axioms
def named(term: Definition, x: Function) -> Function:
    name = term.atom()
    term.fact("definition", name, "==", x)
    return name


@axioms
def reciprocal(term: Definition, x: Function) -> Function:
    term.needs("nonzero divisor", x * x, ">")
    inverse = term.atom()
    term.fact("definition", x * inverse, "==", 1)
    return inverse


@axioms
def divide(term: Definition, x: Function, y: Function) -> Function:
    term.needs("nonzero divisor", y * y, ">")
    inverse: Function = polynomial(1 / y.constant) if y.constant else term.uses("reciprocal", y)
    return x * inverse


@axioms
def power(_: Definition, x: Function, exponent: Function) -> Function:
    result = polynomial(1)
    for _count in range(int(exponent.constant or 0)):
        result *= x
    return result


def _is_size_of(term: Definition, size: Function, x: Function) -> None:
    term.fact("attained above", size, "==", x, where=x)
    term.fact("attained below", size, "==", -x, where=-x)


def _bounds_size_of(term: Definition, size: Function, x: Function) -> None:
    term.fact("nonnegative", size, ">=", 0)
    term.fact("above", size, ">=", x)
    term.fact("below", size, ">=", -x)


@axioms
def abs_(term: Definition, x: Function) -> Function:
    size = term.atom()
    _bounds_size_of(term, size, x)
    _is_size_of(term, size, x)
    return size


def _indicator(term: Definition, *_: Any) -> Function:
    event = term.atom()
    term.fact("lower bound", event, ">=", 0)
    term.fact("upper bound", 1, ">=", event)
    return event


AXIOMS["exceeds"] = _indicator


@axioms
def is_positive(term: Definition, x: Function) -> Function:
    event = _indicator(term)
    term.fact("sign", term.uses("abs", x), "==", (2 * event - 1) * x)
    return event


@axioms
def sqrt(term: Definition, x: Function) -> Function:
    term.needs("nonnegative radicand", x, ">=")
    root = term.atom()
    term.fact("nonnegative", root, ">=", 0)
    term.fact("definition", root * root, "==", x)
    return root


@axioms
def log(term: Definition, x: Function) -> Function:
    term.needs("positive argument", x, ">")
    operation, used = term.made_by(x)
    if operation == "exp":
        return polynomial(used[0])
    y: Function = (
        term.uses("log_probabilities", *used) if operation == "probabilities" else term.atom()
    )
    term.fact("tangent", x - 1, ">=", y)
    term.fact("reciprocal tangent", x * y, ">=", x - 1)
    return y


@axioms
def exp(term: Definition, x: Function) -> Function:
    y = term.atom()
    term.fact("positive", y, ">", 0)
    term.fact("tangent", y, ">=", 1 + x)
    term.fact("reciprocal tangent", 1, ">=", y * (1 - x))
    return y


# Extremes


def _peak(term: Definition, f: Function) -> Kernel:
    """The point at which a function is largest."""
    of_pairs = term.theory.terms.sorts[f.position] == sorts.OF_PAIRS
    at: Kernel = term.uses("pair_peak" if of_pairs else "peak", f)
    return at


@axioms
def maximum(term: Definition, f: Function) -> Function:
    most = term.atom()
    term.fact("bound", most, ">=", f)
    term.fact("attained", most, "==", _peak(term, f)(f))
    return most


@axioms
def minimum(term: Definition, f: Function) -> Function:
    least = term.atom()
    term.fact("bound", f, ">=", least)
    term.fact("attained", least, "==", _peak(term, term.uses("negative", f))(f))
    return least


@axioms
def norm(term: Definition, f: Function) -> Function:
    size, absolute = term.atom(), term.uses("abs", f)
    _bounds_size_of(term, size, f)
    _is_size_of(term, size, _peak(term, absolute)(f))
    term.fact("bound", size, ">=", absolute)
    return size


@axioms
def greedy(term: Definition, Q: Function) -> Kernel:
    pi = term.kernel()
    term.fact("greedy", pi(Q), ">=", Q)
    return pi


@axioms
def max_action(term: Definition, Q: Function) -> Function:
    pi: Kernel = term.uses("greedy", Q)
    return pi(Q)


# Discounted values


@axioms
def resolvent(term: Definition, P: Kernel, pi: Kernel, g: Function) -> Kernel:
    _needs_discount(term, g)
    D = term.kernel()
    term.law("first step", 1, lambda x: D(x) - (1 - g) * x - g * pi(P(D(x))))
    term.law("last step", 1, lambda x: D(x) - (1 - g) * x - g * D(pi(P(x))))
    return D


def _needs_discount(term: Definition, g: Function) -> None:
    term.needs("discount above 0", g, ">")
    term.needs("discount below 1", 1 - g, ">")


@axioms
def value(term: Definition, P: Kernel, r: Function, pi: Kernel, g: Function) -> Function:
    _needs_discount(term, g)
    V, D = term.atom(), term.uses("resolvent", P, pi, g)
    term.fact("Bellman equation", V, "==", pi(r + g * P(V)))
    term.fact("discounted sum", (1 - g) * V, "==", D(pi(r)))
    return V


@axioms
def optimal_value(term: Definition, P: Kernel, r: Function, g: Function) -> Function:
    _needs_discount(term, g)
    V: Function = term.uses("value", P, r, term.uses("optimal_policy", P, r, g), g)
    term.fact("optimality", V, ">=", r + g * P(V))
    return V


@axioms
def soft_optimal_value(term: Definition, P: Kernel, r: Function, g: Function) -> Function:
    _needs_discount(term, g)
    V: Function = term.means(term.atom())
    Q = term.uses("add", r, term.uses("multiply", g, term.uses("apply", P, V)))
    term.fact("soft Bellman equation", V, "==", term.uses("log_sum_exp", Q))
    return V


@axioms
def constrained_value(
    term: Definition, P: Kernel, r: Function, c: Function, budget: Function, mu: Kernel, g: Function
) -> Function:
    _needs_discount(term, g)
    least_cost = -mu(term.uses("optimal_value", P, term.uses("negative", c), g))
    term.needs("feasible budget", budget - least_cost, ">=")
    pi = term.uses("constrained_policy", P, r, c, budget, mu, g)
    term.fact("within budget", budget, ">=", mu(term.uses("value", P, c, pi, g)))
    best = term.atom()
    term.fact("attained", best, "==", mu(term.uses("value", P, r, pi, g)))
    return best


@axioms
def occupancy(term: Definition, P: Kernel, pi: Kernel, mu: Kernel, g: Function) -> Kernel:
    _needs_discount(term, g)
    D = term.uses("resolvent", P, pi, g)
    return Kernel(term.sort, lambda x: mu(D(x)))


# Average reward


@axioms
def stationary(term: Definition, P: Kernel, pi: Kernel) -> Kernel:
    mu = term.kernel()
    term.law("balance", 1, lambda x: mu(x) - mu(pi(P(x))))
    return mu


@axioms
def gain(term: Definition, P: Kernel, r: Function, pi: Kernel) -> Function:
    rho = term.atom()
    term.fact("stationary mean", rho, "==", term.uses("stationary", P, pi)(pi(r)))
    return rho


@axioms
def bias(term: Definition, P: Kernel, r: Function, pi: Kernel) -> Function:
    h = term.atom()
    term.fact("Poisson equation", term.uses("gain", P, r, pi) + h, "==", pi(r + P(h)))
    term.fact("mean 0", term.uses("stationary", P, pi)(h), "==", 0)
    return h


@axioms
def optimal_bias(term: Definition, P: Kernel, r: Function) -> Function:
    pi = term.uses("gain_optimal_policy", P, r)
    h, rho = term.atom(), term.uses("gain", P, r, pi)
    term.fact("Poisson equation", rho + h, "==", pi(r + P(h)))
    term.fact("optimality", rho + h, ">=", r + P(h))
    term.fact("nonnegative", h, ">=", 0)
    term.fact("minimum 0", _peak(term, term.uses("negative", term.means(h)))(h), "==", 0)
    return h


@axioms
def optimal_gain(term: Definition, P: Kernel, r: Function) -> Function:
    term.uses("optimal_bias", P, r)
    rho: Function = term.uses("gain", P, r, term.uses("gain_optimal_policy", P, r))
    return rho


@axioms
def hitting_time(term: Definition, P: Kernel, pi: Kernel, target: Kernel) -> Function:
    T, visits = term.atom(), term.uses("visits", P, pi, target)
    away = 1 - term.uses("probabilities", target)
    term.fact("nonnegative", T, ">=", 0)
    term.fact("first step", T, "==", away * (1 + pi(P(T))))
    term.law("Dynkin's formula", 1, lambda x: x - target(x) - T * visits(x - pi(P(x))))
    return T


@axioms
def fastest_policy(term: Definition, P: Kernel, target: Kernel) -> Kernel:
    pi: Kernel = term.means(term.kernel())
    term.fact("diameter", term.uses("diameter", P), ">=", term.uses("hitting_time", P, pi, target))
    return pi


# Kernels


@axioms
def mix(term: Definition, K: Kernel, L: Kernel, weight: Function) -> Kernel:
    term.needs("weight at least 0", weight, ">=")
    term.needs("weight at most 1", 1 - weight, ">=")
    return Kernel(term.sort, lambda x: (1 - weight) * K(x) + weight * L(x))


@axioms
def policy_of(term: Definition, rho: Kernel) -> Kernel:
    pi = term.kernel()
    term.law("conditioning", 2, lambda x: rho(x) - rho(pi(x)))
    return pi


@axioms
def tv(term: Definition, K: Kernel, L: Kernel) -> Function:
    swapped = term.theory.terms.positions.get(("tv", L.position, K.position))
    if swapped in term.theory.meanings:
        return polynomial(term.theory.meanings[swapped])
    t, rows = term.atom(), max(K.sort, L.sort)
    C, A, B = term.uses("common_part", K, L), term.uses("excess", K, L), term.uses("excess", L, K)
    term.fact("nonnegative", t, ">=", 0)
    term.fact("at most 1", 1, ">=", t)
    level = sorts.outcomes(rows).level
    term.law("coupling, first", level, lambda x: K(x) - (1 - t) * C(x) - t * A(x))
    term.law("coupling, second", level, lambda x: L(x) - (1 - t) * C(x) - t * B(x))
    if sorts.has_probabilities(rows):
        event = term.uses("exceeds", K, L)
        term.fact("attained", t, "==", K(event) - L(event))
    return t


@axioms
def exceeds_at(term: Definition, K: Kernel, L: Kernel, point: Any) -> Function:
    need(term.made_by(point)[0] in ("State", "peak", "pair_peak"), "exceeds_at needs a point")
    event = _indicator(term)
    term.fact("attained", point(term.uses("tv", K, L)), "==", point(K(event) - L(event)))
    return event


def _uniform(term: Definition, K: Kernel) -> tuple[Function, Callable[[Function], Function]]:
    """The number of a kernel's outcomes, and the plain mean over them."""
    if K.sort.over == "pairs":
        states, actions = term.uses("uniform_distribution"), term.uses("uniform_policy")
        count = term.uses("multiply", term.uses("states"), term.uses("actions"))
        return count, lambda x: states(actions(x))
    uniform = "uniform_policy" if K.sort.over == "actions" else "uniform_distribution"
    return term.uses(K.sort.over), term.uses(uniform)


@axioms
def probabilities(term: Definition, K: Kernel) -> Function:
    p, (count, mean) = term.atom(), _uniform(term, K)
    kind, used = term.made_by(K)
    positive = (*sorts.POSITIVE, "softmax", "stationary", "uniform_policy", "uniform_distribution")
    term.fact("lower bound", p, ">" if kind in positive else ">=", 0)
    term.fact("upper bound", 1, ">=", p)
    term.law("sum", term.sort.level, lambda x: K(x) - count * mean(p * x))
    if kind.startswith("uniform"):
        term.fact("uniform", count * p, "==", 1)
    if term.theory.terms.is_state(K.position):
        term.fact("one state", K(p), "==", 1)
        term.fact("indicator", p * p, "==", p)
        term.law("at the state", 1, lambda x: p * (x - K(x)))
    if kind == "mix":
        first, second = (term.uses("probabilities", part) for part in used[:2])
        term.fact("mixture", p, "==", (1 - used[2]) * first + used[2] * second)
    if kind == "occupancy":
        term.fact("start", p, ">=", (1 - used[3]) * term.uses("probabilities", used[2]))
    if kind == "compose" and K.sort == sorts.PAIR_DISTRIBUTION:
        first, second = (term.uses("probabilities", part) for part in used)
        term.fact("product", p, "==", first * second)
    return p


def _needs_positive(term: Definition, L: Kernel) -> None:
    """Enough for a term to be defined, but not necessary, so it never becomes a fact."""
    if not term.is_known_defined:
        p = term.uses("probabilities", L) if sorts.has_probabilities(L.sort) else polynomial(0)
        term.theory.require((p, ">"), "a term is not shown defined: positive probabilities")


@axioms
def density_ratio(term: Definition, K: Kernel, L: Kernel) -> Function:
    _needs_positive(term, L)
    w = term.atom()
    term.fact("nonnegative", w, ">=", 0)
    p, q = term.uses("probabilities", K), term.uses("probabilities", L)
    term.fact("definition", w * q, "==", p)
    term.law("change of measure", term.sort.level, lambda x: K(x) - L(w * x))
    return w


# Logarithms of probabilities


@axioms
def log_sum_exp(term: Definition, _: Function) -> Function:
    return term.atom()


@axioms
def log_probabilities(term: Definition, K: Kernel) -> Function:
    logarithm = term.atom()
    term.fact("at most 0", 0, ">=", logarithm)
    kind, used = term.made_by(K)
    if kind == "softmax":
        term.fact("softmax", logarithm, "==", used[0] - term.uses("log_sum_exp", used[0]))
    if kind.startswith("uniform"):
        term.fact("uniform", logarithm, "==", -term.uses("log", term.uses(K.sort.over)))
    return logarithm


@axioms
def entropy(term: Definition, K: Kernel) -> Function:
    H = term.atom()
    term.fact("nonnegative", H, ">=", 0)
    if K.sort.over != "pairs":
        term.fact("at most uniform", term.uses("log", term.uses(K.sort.over)), ">=", H)
    if sorts.has_probabilities(K.sort):
        term.fact("definition", H, "==", -K(term.uses("log_probabilities", K)))
    return H


@axioms
def kl(term: Definition, K: Kernel, L: Kernel) -> Function:
    _needs_positive(term, L)
    divergence, t = term.atom(), term.uses("tv", K, L)
    term.fact("Gibbs' inequality", divergence, ">=", 0)
    term.fact("Pinsker's inequality", divergence, ">=", Fraction(2) * t * t)
    if sorts.has_probabilities(max(K.sort, L.sort)):
        logarithms = term.uses("log_probabilities", K) - term.uses("log_probabilities", L)
        term.fact("definition", divergence, "==", K(logarithms))
    return divergence


# Features


def _in_span(term: Definition, features: Any, mu: Kernel, u: Function, error: Function) -> None:
    """u is a combination of the features, and its error is orthogonal to every such."""
    known = term.theory.spans.setdefault(features.position, [])
    known.append((term.position, mu, u, error))
    for position, nu, v, other_error in known:
        term.fact(f"orthogonal to {position}", mu(error * v), "==", 0)
        if position != term.position:
            term.fact(f"orthogonal, {position} to it", nu(other_error * u), "==", 0)


@axioms
def projection(term: Definition, features: Any, mu: Kernel, f: Function) -> Function:
    _needs_positive(term, mu)
    u = term.atom()
    _in_span(term, features, mu, u, f - u)
    return u


@axioms
def td_fixed_point(
    term: Definition, features: Any, mu: Kernel, P: Kernel, r: Function, pi: Kernel, g: Function
) -> Function:
    _needs_discount(term, g)
    if not term.is_known_defined:
        on_policy = term.theory.terms.listed[mu.position] == ("stationary", P.position, pi.position)
        complaint = "a term is not shown defined: a TD fixed point off the policy"
        term.theory.require((polynomial(int(on_policy)), ">"), complaint)
    u = term.atom()
    _in_span(term, features, mu, u, pi(r + g * P(u)) - u)
    return u
