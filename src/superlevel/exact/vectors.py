"""Long vectors of long rationals, which pay for a gcd only where an entry is read."""

import math
import numbers
import operator
from collections.abc import Callable, Iterator, Mapping, Sequence
from fractions import Fraction
from typing import Any, overload

from flint import fmpq

from superlevel.exact.numbers import abbreviated, over_one_denominator, rational

_SHOWN = 12
_LONG_BITS = 4_000  # past this FLINT's gcd beats Python's, conversions included


def fraction(numerator: int, denominator: int) -> Fraction:
    if denominator.bit_length() < _LONG_BITS:
        return Fraction(numerator, denominator)
    # Fraction adopts the terms of a Rational without reducing them again.
    return Fraction(_Reduced(fmpq(numerator, denominator)))  # type: ignore[call-overload,no-any-return]


@numbers.Rational.register
class _Reduced:
    def __init__(self, value: Any) -> None:
        self.numerator, self.denominator = int(value.numerator), int(value.denominator)


def _entrywise(operation: Callable[[Any, Any], Any], mine: Sequence[Any], other: Any) -> list[Any]:
    others = list(other) if isinstance(other, Sequence) else [other] * len(mine)
    if len(others) != len(mine):
        raise ValueError(f"vectors of {len(mine)} and {len(others)} entries do not match")
    if not all(isinstance(entry, numbers.Rational) for entry in (*mine, *others)):
        raise TypeError("a vector of values combines only with finite Fractions and integers")
    return list(map(operation, mine, map(rational, others)))


def _arithmetic(operation: Callable[[Any, Any], Any]) -> Callable[[Any, Any], "RationalVector"]:
    return lambda *pair: RationalVector(*over_one_denominator(_entrywise(operation, *pair)))


def _order(relation: Callable[[Any, Any], Any]) -> Callable[[Any, Any], bool]:
    return lambda *pair: all(_entrywise(relation, *pair))


class RationalVector(Sequence[Fraction]):
    """Fractions kept as integers over one positive denominator. Equals a list or tuple of them.

    Arithmetic goes entry by entry, with a number or a sequence. An order holds if it does in each.
    """

    __slots__ = ("denominator", "numerators")

    def __init__(self, numerators: Sequence[int], denominator: int) -> None:
        self.numerators, self.denominator = numerators, denominator

    def __len__(self) -> int:
        return len(self.numerators)

    @overload
    def __getitem__(self, index: int) -> Fraction: ...
    @overload
    def __getitem__(self, index: slice) -> "RationalVector": ...
    def __getitem__(self, index: int | slice) -> "Fraction | RationalVector":
        if isinstance(index, slice):
            return RationalVector(self.numerators[index], self.denominator)
        return fraction(self.numerators[index], self.denominator)

    def __iter__(self) -> Iterator[Fraction]:
        previous, value = 0, Fraction(0)
        for numerator in self.numerators:
            if numerator != previous:
                previous, value = numerator, fraction(numerator, self.denominator)
            yield value

    def average(self, distribution: Mapping[int, Fraction]) -> Fraction:
        weights, total = over_one_denominator(distribution.values())
        weighted = sum(w * self.numerators[i] for i, w in zip(distribution, weights, strict=True))
        return fraction(weighted, total * self.denominator)

    def extremes(self) -> tuple[Fraction, Fraction]:
        low, high = min(self.numerators), max(self.numerators)
        return fraction(low, self.denominator), fraction(high, self.denominator)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, RationalVector | list | tuple):
            return NotImplemented
        return list(self) == list(other)

    def __hash__(self) -> int:
        return hash(tuple(self))

    __add__ = __radd__ = _arithmetic(operator.add)
    __mul__ = __rmul__ = _arithmetic(operator.mul)
    __sub__ = _arithmetic(operator.sub)
    __rsub__ = _arithmetic(lambda mine, theirs: theirs - mine)
    __truediv__ = _arithmetic(operator.truediv)
    __le__, __lt__ = _order(operator.le), _order(operator.lt)
    __ge__, __gt__ = _order(operator.ge), _order(operator.gt)

    def __neg__(self) -> "RationalVector":
        return self * -1

    def __abs__(self) -> "RationalVector":
        return _arithmetic(lambda mine, _: abs(mine))(self, 0)

    def __repr__(self) -> str:
        rest = f", and {len(self) - _SHOWN:,} more" if len(self) > _SHOWN else ""
        shown = (str(v) if isinstance(v, float) else abbreviated(v) for v in self[:_SHOWN])
        return f"[{', '.join(shown)}{rest}]"


class ExtendedVector(RationalVector):
    """Some entries are `math.inf` or `-math.inf`, by their sign; their numerators mean nothing."""

    __slots__ = ("signs",)

    def __init__(self, numerators: Sequence[int], denominator: int, signs: Sequence[int]) -> None:
        super().__init__(numerators, denominator)
        self.signs = signs

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return ExtendedVector(self.numerators[index], self.denominator, self.signs[index])
        return self.signs[index] * math.inf if self.signs[index] else super().__getitem__(index)

    def __iter__(self) -> Iterator[Any]:
        return map(self.__getitem__, range(len(self)))

    def average(self, distribution: Mapping[int, Fraction]) -> Any:
        """`math.nan` if both infinities have weight."""
        infinite = [self[i] for i in distribution if self.signs[i]]
        return sum(infinite) if infinite else super().average(distribution)

    def extremes(self) -> tuple[Any, Any]:
        def order(i: int) -> tuple[int, int]:
            return self.signs[i], self.numerators[i]

        return self[min(range(len(self)), key=order)], self[max(range(len(self)), key=order)]
