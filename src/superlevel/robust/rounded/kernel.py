"""The matrix B of robust/kernel.py twice over: sparse in floats, and on integers with rounding.

Floats solve, and integer residuals refine the solution to any number of digits. Restarts stay
implicit: they add (1 - g) <start, bias> to every row, which only shifts the gain.
"""

from collections.abc import Callable
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, hstack, linalg

from superlevel.certificate import Certificate
from superlevel.errors import Rejected
from superlevel.exact.linear.floats import Floats, krylov
from superlevel.exact.linear.routes import KRYLOV_FROM
from superlevel.exact.numbers import Number, Vector, over_one_denominator
from superlevel.robust import limits
from superlevel.robust.kernel import Kernel, require_size
from superlevel.robust.widths import Unreached
from superlevel.tabular.model import MDP

Longs = NDArray[np.object_]  # Python integers

ROUNDING = 4  # the most that a refined potential misses its equations by, in its own unit
_LARGEST = 10**100  # floats have room for the product of two such numbers, and its unit
_STEPS_UNIT = 2**160
_SLOW_ROUNDS = 3


def longs(values: Any) -> Longs:
    return np.array(values, dtype=object)


def rounded(values: Floats) -> Longs:
    if not np.isfinite(values).all():
        raise Unreached("the model is too ill-conditioned")
    return np.asarray(np.frompyfunc(int, 1, 1)(np.rint(values)))


def in_floats(vector: Vector) -> Floats:
    return np.asarray(longs(vector[0]) / vector[1], dtype=float)


def require_float_range(*sizes: Fraction | int) -> None:
    if not all(Fraction(1, _LARGEST) < size < _LARGEST for size in sizes if size):
        raise Unreached("the numbers are beyond the range of floats")


def refined(
    start: Longs, residual: Callable[[Longs], Longs], solve: Callable[[Floats], Floats], enough: int
) -> Longs:
    """Integers whose residual is at most `enough`. `solve` turns a residual into a correction."""
    point, best, slow_rounds = start, None, 0
    while (size := np.abs(miss := residual(point)).max()) > enough:
        if best is None or 2 * size < best:
            best = size
        elif (slow_rounds := slow_rounds + 1) > _SLOW_ROUNDS or size > _LARGEST**3:
            raise Unreached("the model is too ill-conditioned")
        with np.errstate(all="ignore"):
            point = point + rounded(solve(miss.astype(float)))
    return point


class RoundedKernel(Kernel):
    """`matrix` is B without the restarts. For its potential u, the gain is <`cost`, u>."""

    def __init__(self, mdp: MDP, discount: Number | None, purpose: str, max_states: int) -> None:
        super().__init__(mdp, discount, purpose)
        self.require_size("states", mdp.states, max_states)
        self.require_size("state-action pairs", mdp.choices, limits.CHOICES)
        self.require_size("transitions", mdp.entries, limits.ENTRIES)
        self.require_irreducible()
        self.factor = Fraction(1) if self.discount is None else self.discount
        self.owner = np.repeat(np.arange(mdp.states), np.diff(mdp.first_choice))
        self.source = np.repeat(np.arange(mdp.choices), np.diff(mdp.first_entry))
        self.weight = mdp.weight.astype(object)
        self.total = np.add.reduceat(self.weight, mdp.first_entry[:-1])
        self.start, self.whole = over_one_denominator(mdp.start)

        g, restart = float(self.factor), float(1 - self.factor)
        # The diagonal comes from the other entries, as 1 - P(s | s) may cancel.
        leaves = mdp.successor != self.owner[self.source]
        chance = g * leaves * (self.weight / self.total[self.source]).astype(float)
        shape = mdp.choices, mdp.states
        away = csr_array((chance, (self.source, mdp.successor)), shape=shape)
        own = csr_array((away.sum(axis=1) + restart, (np.arange(mdp.choices), self.owner)), shape)
        self.moves = away - own
        self.matrix = hstack([csr_array(-np.ones((mdp.choices, 1))), self.moves[:, 1:]], "csr")
        self.cost = restart * in_floats((self.start, self.whole))
        self.cost[0] = 1

    def require_size(self, what: str, count: int, exact_limit: int, over: str = "") -> None:
        purpose = self.purpose + (f" over {over}, to a width," if over else " to a width")
        require_size(purpose, what, count, limits.WIDER * exact_limit)

    def checked(self, kind: str, problem: dict[str, Any], witness: dict[str, Any]) -> Certificate:
        """Floats proposed it, so a refusal is a failed attempt and not a fault."""
        try:
            return super().checked(kind, problem, witness)
        except Rejected as error:
            raise Unreached(f"their answer is too rough ({error.__cause__})") from None

    def expected_next(self, values: Longs, choices: Any = None) -> Longs:
        """The mean of the values after each choice, rounded down. Values may have columns."""
        first, total = self.mdp.first_entry[:-1], self.total
        entries: Any = slice(None)
        if choices is not None:
            entries, total = np.flatnonzero(np.isin(self.source, choices)), total[choices]
            first = np.searchsorted(entries, first[choices])
        terms = values[self.mdp.successor[entries]].T * self.weight[entries]
        sums = np.add.reduceat(terms, first, axis=-1)
        if self.discount is None:
            return np.asarray(sums // total).T
        top, bottom = self.discount.as_integer_ratio()
        restarted = longs((bottom - top) * (longs(self.start) @ values))[..., None]
        mixed = sums * (top * self.whole) + restarted * total
        return np.asarray(mixed // (total * bottom * self.whole)).T

    def drift(self, potential: Longs) -> Longs:
        """B u, rounded down."""
        bias = np.concatenate([longs([0]), potential[1:]])
        return np.asarray(self.expected_next(bias) - bias[self.owner] - potential[0])

    def balance(self, flow: Longs) -> Longs:
        """flow B, rounded: minus the sum, then inflow less outflow in states 1, 2, ..."""
        top, bottom = self.factor.as_integer_ratio()
        net = longs(self.start) * ((bottom - top) * flow.sum()) // (bottom * self.whole)
        shares = (flow * top)[self.source] * self.weight // (self.total * bottom)[self.source]
        np.add.at(net, self.mdp.successor, shares)
        net -= np.add.reduceat(flow, self.mdp.first_choice[:-1])
        net[0] = -flow.sum()
        return np.asarray(net)

    def with_restarts(self, potential: Floats) -> Floats:
        """The potential of B that does what this one does under `matrix`."""
        return np.concatenate([[self.cost @ potential], potential[1:]])

    def without_restarts(self, balance: Floats) -> Floats:
        """The balance under `matrix` of a flow that has this one under B."""
        return np.concatenate([balance[:1], balance[1:] + self.cost[1:] * balance[0]])

    def per_state(self, values: NDArray[Any]) -> NDArray[Any]:
        return np.add.reduceat(values, self.mdp.first_choice[:-1])

    def best(self, scores: Floats) -> NDArray[np.intp]:
        """The choice with the highest score in each state."""
        return np.lexsort((-scores, self.owner))[self.mdp.first_choice[:-1]]

    def chain(self, occupancy: Floats, grid: int) -> "RoundedChain":
        """Of the occupancy's policy, in multiples of 1 / grid."""
        visits = np.maximum(self.per_state(occupancy), np.finfo(float).tiny)
        weights = rounded(occupancy / visits[self.owner] * float(grid))
        weights[self.best(occupancy)] += grid - self.per_state(weights)
        return RoundedChain(self, weights, grid)

    def pure(self, chosen: Any) -> "RoundedChain":
        weights = np.zeros(self.mdp.choices, dtype=object)
        weights[chosen] = 1
        return RoundedChain(self, weights, 1)


class RoundedChain:
    """The chain of a policy, given as integer weights that sum to `whole` in each state."""

    def __init__(self, kernel: RoundedKernel, weights: Longs, whole: int) -> None:
        self.kernel, self.weights, self.whole = kernel, weights, whole
        self.policy = (weights / whole).astype(float)
        used, mdp = np.flatnonzero(self.policy), kernel.mdp
        entries = self.policy[used], (kernel.owner[used], used)
        self.matrix = csr_array(entries, shape=(mdp.states, mdp.choices)) @ kernel.matrix
        self._iterates = mdp.states > KRYLOV_FROM

    @cached_property
    def _factors(self) -> Any:
        try:
            return linalg.splu(self.matrix.tocsc())
        except RuntimeError:
            raise Unreached("the model is too ill-conditioned") from None

    def solve(self, right: Floats, *, transposed: bool = False) -> Floats:
        if self._iterates:
            found = krylov(self.matrix.T if transposed else self.matrix, right)
            if found is not None:
                return found
            self._iterates = False
        return np.asarray(self._factors.solve(right, "T" if transposed else "N"))

    @cached_property
    def stationary(self) -> Floats:
        return self.solve(-self.kernel.cost, transposed=True)

    def potential(self, reward: Longs) -> Longs:
        """The policy's gain and bias, in the unit of the reward."""
        kernel = self.kernel
        return refined(
            np.zeros(kernel.mdp.states, dtype=object),
            lambda u: kernel.per_state((reward + kernel.drift(u)) * self.weights) // self.whole,
            lambda miss: kernel.with_restarts(self.solve(-miss)),
            ROUNDING,
        )

    def visits(self, wanted: Longs) -> Longs:
        """A mass for each state, such that the policy's flow has about the `wanted` balance."""
        kernel = self.kernel
        return refined(
            np.zeros(kernel.mdp.states, dtype=object),
            lambda x: wanted - kernel.balance(x[kernel.owner] * self.weights) // self.whole,
            lambda miss: self.solve(kernel.without_restarts(miss), transposed=True),
            ROUNDING * len(kernel.weight),
        )

    @cached_property
    def home(self) -> dict[str, Any]:
        """The most visited state, and four times the steps to it, which covers all rounding."""
        state = int(np.argmax(self.stationary))
        gain, *rest = self.potential((self.kernel.owner == state).astype(object) * _STEPS_UNIT)
        if gain <= 0:
            raise Unreached("the model is too ill-conditioned")
        bias = [0, *rest]
        return {"state": state, "steps": [4 * (bias[state] - h) // gain for h in bias]}

    @cached_property
    def amplification(self) -> int:
        """More than the checker's imbalance, for a flow that `visits` has balanced."""
        kernel, steps = self.kernel, self.home["steps"]
        return int(8 * ROUNDING * len(kernel.weight) * kernel.mdp.states * (max(steps) + 1))
