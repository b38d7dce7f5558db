"""Vectors of rationals. Each operation pays the meter before it works."""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from itertools import starmap
from operator import mul
from typing import Any

from .. import meter, reading
from ..refusal import need


class Vector:
    """Integer numerators over one positive denominator, not always in lowest terms."""

    def __init__(self, numerators: list[int], denominator: int = 1) -> None:
        self.numerators, self.denominator = numerators, denominator
        self.bits = longest(numerators)

    def __len__(self) -> int:
        return len(self.numerators)

    def __getitem__(self, position: int) -> Fraction:
        return _fraction(self.numerators[position], self.denominator)

    def __add__(self, other: "Vector") -> "Vector":
        (ours, theirs), denominator = aligned(self, other)
        return Vector([x + y for x, y in zip(ours, theirs, strict=True)], denominator)

    def __sub__(self, other: "Vector") -> "Vector":
        (ours, theirs), denominator = aligned(self, other)
        return Vector([x - y for x, y in zip(ours, theirs, strict=True)], denominator)

    def __mul__(self, other: "Vector") -> "Vector":
        """Entry by entry."""
        meter.pay_for_scaling(len(self), self.bits, other.bits)
        products = [x * y for x, y in zip(self.numerators, other.numerators, strict=True)]
        return Vector(products, self.denominator * other.denominator)

    def __matmul__(self, other: "Vector") -> Fraction:
        meter.pay_for_arithmetic(len(self), self.bits, other.bits)
        inner = sum(starmap(mul, zip(self.numerators, other.numerators, strict=True)))
        return _fraction(inner, self.denominator * other.denominator)

    def take(self, positions: Iterable[int]) -> "Vector":
        return Vector([self.numerators[i] for i in positions], self.denominator)

    def min(self) -> Fraction:
        return _fraction(min(self.numerators), self.denominator)

    def max(self) -> Fraction:
        return _fraction(max(self.numerators), self.denominator)

    def max_norm(self) -> Fraction:
        return _fraction(max(map(abs, self.numerators)), self.denominator)

    def is_zero(self) -> bool:
        return not any(self.numerators)

    def is_distribution(self) -> bool:
        meter.pay_for_arithmetic(len(self), self.bits, 0)
        return min(self.numerators) >= 0 and sum(self.numerators) == self.denominator


def _fraction(numerator: int, denominator: int) -> Fraction:
    meter.pay_for_products(2, numerator.bit_length(), denominator.bit_length())
    return Fraction(numerator, denominator)


def longest(integers: Sequence[int]) -> int:
    """The bits of the longest."""
    return max(map(int.bit_length, integers)) if integers else 0


def scaled(integers: list[int], factor: int) -> list[int]:
    if factor == 1:
        return integers
    meter.pay_for_scaling(len(integers), longest(integers), factor.bit_length())
    return [factor * x for x in integers]


def _quotient(multiple: int, divisor: int) -> int:
    bits = divisor.bit_length()
    meter.pay_for_products(1, multiple.bit_length() - bits + 30, bits)
    return multiple // divisor


def aligned(*vectors: Vector) -> tuple[list[list[int]], int]:
    """Each vector's numerators over their least common denominator, and that denominator."""
    common = meter.common_multiple([vector.denominator for vector in vectors], 1)
    tables = []
    for vector in vectors:
        factor = _quotient(common, vector.denominator)
        meter.pay_for_scaling(len(vector), vector.bits, factor.bit_length())
        tables.append(vector.numerators if factor == 1 else [factor * x for x in vector.numerators])
    return tables, common


def combination(weights: Vector, vectors: Sequence[Vector]) -> Vector:
    """The sum of each weight times its vector."""
    used = [(w, vector) for w, vector in zip(weights.numerators, vectors, strict=True) if w]
    total = [0] * len(vectors[0])
    common = meter.common_multiple([vector.denominator for _, vector in used], len(total))
    bits = weights.bits + common.bit_length() + max(vector.bits for vector in vectors)
    meter.need_memory(len(total), bits)
    for weight, vector in used:
        meter.pay_for_arithmetic(len(total), bits - vector.bits, vector.bits)
        factor = weight * _quotient(common, vector.denominator)
        total = [t + factor * x for t, x in zip(total, vector.numerators, strict=True)]
    return Vector(total, weights.denominator * common)


def vector_of(values: Iterable[Fraction | int]) -> Vector:
    """One long denominator lengthens every entry, so the memory is paid for too."""
    listed = []
    for value in values:
        meter.pay_for_keeping(1, value.numerator.bit_length() + value.denominator.bit_length())
        listed.append(value)
    common = meter.common_multiple([x.denominator for x in listed], len(listed))
    meter.pay_for_keeping(len(listed), common.bit_length())
    return Vector([x.numerator * _quotient(common, x.denominator) for x in listed], common)


def constant(value: Fraction | int, length: int) -> Vector:
    return Vector([value.numerator] * length, value.denominator)


def read_vector(value: Any, where: str, length: int) -> Vector:
    return Vector(*reading.vector(value, where, length))


def read_distribution(value: Any, where: str, length: int) -> Vector:
    shares = read_vector(value, where, length)
    need(shares.is_distribution(), f"{where} is not a distribution")
    return shares


def read_rationals(value: Any, where: str, length: int) -> Vector:
    meter.pay_for_reading(value)
    return vector_of(reading.rationals(value, where, length))


def read_probabilities(value: Any, where: str, length: int) -> Vector:
    shares = read_rationals(value, where, length)
    need(shares.is_distribution(), f"{where} is not a probability distribution")
    return shares
