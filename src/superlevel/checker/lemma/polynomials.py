"""Terms that stand for functions on every finite MDP at once, in a normal form.

A term is a polynomial in factors. A factor is an atom, or a kernel applied to a monomial. The
normal form builds in what holds for every Markov kernel: it is linear, it keeps constants, and a
factor that it does not average over can be pulled out.
"""

from collections.abc import Callable, Iterable
from fractions import Fraction
from functools import cached_property
from typing import Any

from ..meter import length, spend
from ..refusal import need
from .sorts import Sort, outcomes

# A factor is a number, whose remainder by 3 is its level. A monomial is a sorted tuple of factors.
Monomial = tuple[int, ...]


def level(monomial: Monomial) -> int:
    return max((factor % 3 for factor in monomial), default=0)


class Polynomial:
    position = -1  # of the term that it stands for, if any

    def __init__(self, terms: Iterable[tuple[Monomial, Fraction]] = ()) -> None:
        spend(40)
        sums: dict[Monomial, Fraction] = {}
        for monomial, coefficient in terms:
            if monomial in sums:  # a sum of many short fractions can be a long one
                spend(10 + length(sums[monomial]) * length(coefficient))
                sums[monomial] += coefficient
            else:
                sums[monomial] = coefficient
        self.terms = {monomial: c for monomial, c in sums.items() if c}

    @cached_property
    def size(self) -> int:
        return sum(4 + len(monomial) + length(c) ** 2 for monomial, c in self.terms.items())

    @cached_property
    def level(self) -> int:
        return max(map(level, self.terms), default=0)

    @property
    def constant(self) -> Fraction | None:
        return self.terms.get((), Fraction(0)) if self.terms.keys() <= {()} else None

    def __add__(self, other: "Polynomial | int") -> "Polynomial":
        return total([self, polynomial(other)])

    def __mul__(self, other: "Polynomial | Fraction | int") -> "Polynomial":
        other = polynomial(other)
        spend(self.size * other.size)
        return Polynomial(
            (tuple(sorted(monomial + another)), c * d)
            for monomial, c in self.terms.items()
            for another, d in other.terms.items()
        )

    def __neg__(self) -> "Polynomial":
        return self * -1

    def __sub__(self, other: "Polynomial | int") -> "Polynomial":
        return self + -other

    def __rsub__(self, other: int) -> "Polynomial":
        return -self + other

    __radd__, __rmul__ = __add__, __mul__

    def __eq__(self, other: object) -> bool:
        spend(self.size)
        return isinstance(other, Polynomial) and self.terms == other.terms

    def __hash__(self) -> int:
        spend(self.size)
        return hash(frozenset(self.terms))


def polynomial(x: Polynomial | Fraction | int) -> Polynomial:
    return x if isinstance(x, Polynomial) else Polynomial([((), Fraction(x))])


def total(polynomials: list[Polynomial]) -> Polynomial:
    spend(3 * sum(each.size for each in polynomials))
    return Polynomial(term for each in polynomials for term in each.terms.items())


class Factors:
    """Numbers the factors. A symbol is the position of the term that brought it in."""

    def __init__(self) -> None:
        self._numbers: dict[tuple[int, Monomial], int] = {}
        self.parts: dict[int, tuple[int, Monomial]] = {}  # an atom's monomial is empty

    def factor(self, symbol: int, inner: Monomial, factor_level: int) -> int:
        if (symbol, inner) not in self._numbers:
            number = 3 * len(self.parts) + factor_level
            self._numbers[symbol, inner], self.parts[number] = number, (symbol, inner)
        return self._numbers[symbol, inner]

    def averaged(self, symbol: int, sort: Sort, monomial: Monomial) -> Monomial:
        """A kernel applied to a monomial. A policy averages at one state, so states stay out."""
        outside_level = 1 if sort.over == "actions" else 0
        inner = tuple(f for f in monomial if f % 3 > outside_level)
        if not inner:
            return monomial
        outside = [f for f in monomial if f % 3 <= outside_level]
        return tuple(sorted([*outside, self.factor(symbol, inner, sort.level)]))


class Kernel:
    """A Markov kernel: a symbol, or a mixture or a composition of kernels."""

    position = -1

    def __init__(self, sort: Sort, average: Callable[[Polynomial], Any]) -> None:
        self.sort, self._average = sort, average

    def __call__(self, x: Polynomial) -> Polynomial:
        need(x.level <= outcomes(self.sort).level, "a kernel is applied to the wrong sort")
        spend(10 + 3 * x.size)
        result: Polynomial = self._average(x)
        return result
