"""The value of each primitive on functions and kernels, in either arithmetic.

A function has the axes (state, action, batch), and a kernel (state, action, outcome, batch). An
axis that a term does not depend on has length 1. Features have the axes (feature, state, batch).
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np

from superlevel.checker.lemma.sorts import POLICY, Sort
from superlevel.statement.arithmetic import Array, Floats, Undecided


@dataclass
class Domain:
    """What a primitive works in. It leaves in `witness` what the checker does not search for."""

    math: Floats
    states: int
    actions: int
    sorts: Sequence[Sort] = ()  # of the arguments
    tie: Array | None = None  # which of several greedy actions to prefer
    witness: Any = None

    def spread(self, x: Array, level: int) -> Array:
        """With full axes for states, at level 1, and for actions too, at level 2."""
        shape = (self.states, self.actions if level == 2 else x.shape[1], *x.shape[2:])
        return x if x.shape == shape else np.broadcast_to(x, shape)

    def identity(self, n: int) -> Array:
        return self.math.indicator(np.eye(n, dtype=bool))[:, :, None]


PRIMITIVES: dict[str, Callable[..., Array]] = {
    "add": lambda _, x, y: x + y,
    "subtract": lambda _, x, y: x - y,
    "multiply": lambda _, x, y: x * y,
    "negative": lambda _, x: -x,
    "divide": lambda on, x, y: x / on.math.nonzero(y, "a divisor is 0"),
    "power": lambda _, x, exponent: x ** int(exponent.flat[0]),
    "abs": lambda on, x: on.math.abs(x),
    "exp": lambda on, x: on.math.exp(x),
    "log": lambda on, x: on.math.log(on.math.positive(x, "its argument is not positive")),
    "sqrt": lambda on, x: on.math.sqrt(on.math.nonnegative(x, "its argument is negative")),
    "states": lambda on: on.math.full((1, 1, 1), on.states),
    "actions": lambda on: on.math.full((1, 1, 1), on.actions),
    "uniform_distribution": lambda on: on.math.full((1, 1, on.states, 1), Fraction(1, on.states)),
    "uniform_policy": lambda on: on.math.full((1, 1, on.actions, 1), Fraction(1, on.actions)),
    "minimum": lambda on, f: -maximum(on, -f),
    "norm": lambda on, f: maximum(on, on.math.abs(f)),
}


def primitive(function: Callable[..., Array]) -> Callable[..., Array]:
    PRIMITIVES[function.__name__] = function
    return function


def as_policy(table: Array) -> Array:
    return table[:, None]


def mean_of_actions(pi: Array, Q: Array) -> Array:
    return Q if Q.shape[1] == 1 else np.add.reduce(pi[:, 0] * Q, 1, keepdims=True)


def mean_of_states(K: Array, V: Array) -> Array:
    return V if len(V) == 1 else np.add.reduce(K * V[:, 0], 2)


@primitive
def maximum(on: Domain, f: Array) -> Array:
    return on.math.largest(f.reshape(-1, 1, f.shape[-1]), 0)


@primitive
def max_action(on: Domain, Q: Array) -> Array:
    return on.math.largest(Q, 1)


@primitive
def greedy(on: Domain, Q: Array) -> Array:
    math, Q = on.math, on.spread(Q, 2)
    is_best = math.reaches(Q[:, :, None], Q[:, None]) | np.eye(on.actions, dtype=bool)[:, :, None]
    best = np.asarray(is_best.all(2))
    if Q.dtype == object and not best.any(1).all():
        raise Undecided("it is too close to call which action is greedy")
    weights = math.indicator(best & (best.cumsum(1) == 1))
    if on.tie is not None:
        preferred = math.indicator(best) * on.tie[:, 0]
        weights = np.where(math.is_zero(preferred).all(1, keepdims=True), weights, preferred)
    on.witness = as_policy(weights / weights.sum(1, keepdims=True))
    result: Array = on.witness
    return result


def _shifted_exp(on: Domain, Q: Array) -> tuple[Array, Array]:
    top = on.math.rounded(max_action(on, Q))
    return top, on.math.exp(on.spread(Q, 2) - top)


@primitive
def softmax(on: Domain, Q: Array) -> Array:
    weights = _shifted_exp(on, Q)[1]
    return as_policy(weights / weights.sum(1, keepdims=True))


@primitive
def log_sum_exp(on: Domain, Q: Array) -> Array:
    top, weights = _shifted_exp(on, Q)
    result: Array = top + on.math.log(weights.sum(1, keepdims=True))
    return result


@primitive
def apply(on: Domain, K: Array, f: Array) -> Array:
    over = on.sorts[0].over
    if over == "pairs":
        return np.add.reduce(_table(on, K, over) * f, (0, 1), keepdims=True)
    return mean_of_actions(K, f) if over == "actions" else mean_of_states(K, f)


def chain(P: Array, pi: Array) -> Array:
    """With the axes (state, next state, batch)."""
    result: Array = np.add.reduce(pi[:, 0, :, None] * P, 1)
    return result


@primitive
def compose(on: Domain, K: Array, L: Array) -> Array:
    if on.sorts[1] == POLICY:
        return np.reshape(K[0, 0][:, None] * L[:, 0], (1, 1, on.states * on.actions, -1))
    if on.sorts[0] == POLICY:
        return chain(L, K)[:, None]
    rows = on.spread(L, 1)
    result: Array = (K[:, :, :, None] * rows.reshape(-1, *rows.shape[2:])).sum(2)
    return result


@primitive
def mix(on: Domain, K: Array, L: Array, x: Array) -> Array:
    complaint = "the weight is not in [0, 1]"
    first, second = on.math.nonnegative(1 - x, complaint), on.math.nonnegative(x, complaint)
    result: Array = first[:, :, None] * K + second[:, :, None] * L
    return result


@primitive
def tv(on: Domain, K: Array, L: Array) -> Array:
    result: Array = np.add.reduce(on.math.abs(K - L), 2) / 2
    return result


def _ratio(on: Domain, p: Array, q: Array, where_p_is_0: int) -> Array:
    absent, one = on.math.is_zero(p), on.math.number(1)
    divisor = on.math.positive(np.where(absent, one, q), "a probability that it divides by is 0")
    return np.where(absent, on.math.number(where_p_is_0), p / divisor)


@primitive
def kl(on: Domain, K: Array, L: Array) -> Array:
    result: Array = (K * on.math.log(_ratio(on, K, L, 1))).sum(2)
    return result


@primitive
def entropy(on: Domain, K: Array) -> Array:
    return -kl(on, K, on.math.full((1, 1, 1, 1), 1))


def _table(on: Domain, K: Array, over: str) -> Array:
    if over == "pairs":
        return K.reshape(on.states, on.actions, -1)
    return K[:, 0] if over == "actions" else K[0, 0][:, None]


@primitive
def probabilities(on: Domain, K: Array) -> Array:
    return _table(on, K, on.sorts[0].over)


@primitive
def density_ratio(on: Domain, K: Array, L: Array) -> Array:
    return _ratio(on, probabilities(on, K), probabilities(on, L), 0)


@primitive
def policy_of(on: Domain, rho: Array) -> Array:
    table = _table(on, rho, "pairs")
    weights = np.where(on.math.is_zero(table).all(1, keepdims=True), on.math.number(1), table)
    return as_policy(weights / weights.sum(1, keepdims=True))
