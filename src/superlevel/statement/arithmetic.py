"""The two arithmetics that primitives are written on, once: floats in batches, and exact numbers.

Arrays end in a batch axis. Exact ones have a batch of one, and hold FLINT rationals or Arb balls.
"""

from collections.abc import Callable
from fractions import Fraction
from typing import Any

import numpy as np
from flint import arb, fmpq, fmpq_mat
from numpy.typing import NDArray

from superlevel.exact.numbers import to_flint

Array = NDArray[Any]
PRECISION = 200  # bits; the checker has more, so it decides whatever these do


class Undefined(Exception):
    """A term has no meaning on an exact case."""


class Undecided(Exception):
    """Balls overlap, or the numbers grow too long."""


class Floats:
    """A member of the batch on which a term has no meaning becomes NaN."""

    log: Any = np.log
    exp: Any = np.exp
    sqrt: Any = np.sqrt
    abs: Any = np.abs
    larger: Any = np.maximum
    patience = 40  # rounds of an iteration

    def number(self, value: Fraction | int) -> Any:
        return float(value)

    def full(self, shape: tuple[int, ...], value: Fraction | int) -> Array:
        return np.full(shape, self.number(value))

    def indicator(self, mask: Array) -> Array:
        return mask.astype(float)

    def largest(self, x: Array, axis: int) -> Array:
        result: Array = self.larger.reduce(x, axis, keepdims=True)
        return result

    def exceeds(self, x: Any, y: Any) -> Any:
        """Beyond rounding errors; for exact numbers, for certain."""
        return x - y > 1e-12 * (1 + np.abs(y))

    def reaches(self, x: Array, y: Array) -> Array:
        result: Array = ~self.exceeds(y, x)
        return result

    def is_zero(self, x: Array) -> Array:
        result: Array = x == 0
        return result

    def positive(self, x: Array, _: str) -> Array:
        return np.where(x > 1e-300, x, np.nan)

    def nonnegative(self, x: Array, _: str) -> Array:
        return np.where(x >= -1e-12, np.maximum(x, 0), np.nan)

    def nonzero(self, x: Array, _: str) -> Array:
        return np.where(np.abs(x) > 1e-14, x, np.nan)

    def rounded(self, x: Array) -> Array:
        return x

    def around(self, x: Array, radius: Callable[[], Array]) -> Array:
        return x

    def solve(self, matrix: Array, right: Array) -> Array:
        """Gauss-Jordan without pivoting, which suits M-matrices and Gram matrices."""
        n = len(right)
        rows = np.empty((n, n + 1, max(matrix.shape[-1], right.shape[-1])), matrix.dtype)
        rows[:, :n], rows[:, n] = matrix, right
        for k in range(n):
            pivot = rows[k, k + 1 :] / self._pivot(rows[k, k])
            rows[:, k + 1 :] -= rows[:, k, None] * pivot
            rows[k, k + 1 :] = pivot
        return rows[:, n]

    def _pivot(self, x: Array) -> Array:
        return x


def has_balls(*arrays: Array) -> bool:
    return any(isinstance(x, arb) for each in arrays if each.dtype == object for x in each.flat)


def _larger(x: Any, y: Any) -> Any:
    return x if x >= y else y if y >= x else arb(x).max(arb(y))


def _sqrt(x: Any) -> Any:
    if isinstance(x, fmpq) and (root := fmpq(x.p.isqrt(), x.q.isqrt())) * root == x:
        return root
    return arb(x).sqrt()


def _middle(x: Any) -> Any:
    if isinstance(x, fmpq):
        return x
    mantissa, exponent = x.mid().man_exp()
    return mantissa * fmpq(2) ** int(exponent)


def _widened(x: Any, radius: Any) -> Any:
    return x if radius == 0 else arb(x - radius).union(arb(x + radius))


_SINGULAR = "its linear system has no single solution"


class Exact(Floats):
    log = np.frompyfunc(lambda x: fmpq(0) if x == 1 else arb(x).log(), 1, 1)
    exp = np.frompyfunc(lambda x: fmpq(1) if x == 0 else arb(x).exp(), 1, 1)
    sqrt = np.frompyfunc(_sqrt, 1, 1)
    abs = np.frompyfunc(lambda x: _larger(_larger(x, -x), fmpq(0)), 1, 1)
    larger = np.frompyfunc(_larger, 2, 1)
    patience = 500

    def number(self, value: Fraction | int) -> Any:
        return to_flint(value)

    def indicator(self, mask: Array) -> Array:
        result: Array = np.where(mask, fmpq(1), fmpq(0))
        return result

    def exceeds(self, x: Any, y: Any) -> Any:
        return x > y

    def reaches(self, x: Array, y: Array) -> Array:
        return x >= y

    def _demand(self, x: Array, true: Array, false: Array, complaint: str) -> Array:
        if false.any():
            raise Undefined(complaint)
        if not true.all():
            raise Undecided(f"it is too close to call whether {complaint}")
        return x

    def positive(self, x: Array, complaint: str) -> Array:
        return self._demand(x, x > 0, x <= 0, complaint)

    def nonnegative(self, x: Array, complaint: str) -> Array:
        return self._demand(x, x >= 0, x < 0, complaint)

    def nonzero(self, x: Array, complaint: str) -> Array:
        return self._demand(x, x != 0, x == 0, complaint)

    def rounded(self, x: Array) -> Array:
        result: Array = np.frompyfunc(_middle, 1, 1)(x)
        return result

    def around(self, x: Array, radius: Callable[[], Array]) -> Array:
        result: Array = np.frompyfunc(_widened, 2, 1)(x, radius())
        return result

    def solve(self, matrix: Array, right: Array) -> Array:
        n = len(right)
        if n == 0 or has_balls(matrix, right):
            return super().solve(matrix, right)
        try:
            solution = fmpq_mat(n, n, [*matrix.flat]).solve(fmpq_mat(n, 1, [*right.flat]))
        except ZeroDivisionError:
            raise Undefined(_SINGULAR) from None
        return np.array(solution.entries(), object).reshape(n, 1)

    def _pivot(self, x: Array) -> Array:
        return self.nonzero(x, _SINGULAR)


FLOATS, EXACT = Floats(), Exact()
