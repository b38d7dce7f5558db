"""Rational matrices. A rank is shown by a one-sided inverse, which is multiplied out."""

from fractions import Fraction
from itertools import chain
from math import gcd
from operator import mul
from typing import Any

from .. import meter
from ..mdp.vectors import Vector, longest
from ..reading import fields, integer, integers, items
from ..refusal import need

_CELL_BITS = 512  # the memory of a number, besides its digits


class Matrix:
    """The entries row after row, in lowest terms, so that equal matrices are equal as written."""

    def __init__(self, entries: Vector, width: int) -> None:
        self.entries = _lowest_terms(entries)
        numerators, self.denominator = self.entries.numerators, self.entries.denominator
        self.rows = [numerators[i : i + width] for i in range(0, len(numerators), width)]
        self.height, self.width = len(self.rows), width
        self.memory = len(numerators) * (self.entries.bits + _CELL_BITS)

    def __eq__(self, other: Any) -> bool:
        return bool(self.denominator == other.denominator and self.rows == other.rows)

    def __add__(self, other: "Matrix") -> "Matrix":
        return Matrix(self.entries + other.entries, self.width)

    def __sub__(self, other: "Matrix") -> "Matrix":
        return Matrix(self.entries - other.entries, self.width)

    def __matmul__(self, other: "Matrix") -> "Matrix":
        cells, bits = self.height * other.width, (self.entries.bits, other.entries.bits)
        meter.pay_for_arithmetic(cells * self.width, *bits)
        meter.need_memory(1, cells * (sum(bits) + _CELL_BITS))
        columns = list(zip(*other.rows, strict=True))
        products = [sum(map(mul, row, column)) for row in self.rows for column in columns]
        return Matrix(Vector(products, self.denominator * other.denominator), other.width)

    def leaky_relu(self, slope: Fraction) -> "Matrix":
        top, bottom = slope.as_integer_ratio()
        meter.pay_for_scaling(len(self.entries), self.entries.bits, longest([top, bottom]))
        numerators = [x * (top if x < 0 else bottom) for x in self.entries.numerators]
        return Matrix(Vector(numerators, bottom * self.denominator), self.width)


def _lowest_terms(entries: Vector) -> Vector:
    numerators, denominator = entries.numerators, entries.denominator
    meter.pay_for_products(2, entries.bits, denominator.bit_length())
    candidate = gcd(denominator, sum(numerators))  # a multiple of the answer, and mostly 1
    if candidate == 1:
        return entries
    meter.pay_for_products(len(numerators), entries.bits, candidate.bit_length())
    common = gcd(candidate, *numerators)
    return Vector([x // common for x in numerators], denominator // common)


def from_rows(rows: list[list[int]], denominator: int = 1) -> Matrix:
    return Matrix(Vector(list(chain.from_iterable(rows)), denominator), len(rows[0]))


def identity(height: int, width: int, rank: int) -> Matrix:
    return from_rows([[int(i == j < rank) for j in range(width)] for i in range(height)])


def read_matrix(
    value: Any, where: str, height: int | None = None, width: int | None = None
) -> Matrix:
    rows, denominator = fields(value, where, "rows", "denominator")
    rows, denominator = items(rows, where, height), integer(denominator, f"{where}.denominator")
    need(denominator > 0, f"the denominator of {where} must be positive")
    width = width or len(items(rows[0], f"a row of {where}"))
    return from_rows([integers(row, f"a row of {where}", width) for row in rows], denominator)


def left_inverse(matrix: Matrix, value: Any) -> Matrix:
    """It shows that the columns are independent."""
    inverse = read_matrix(value, "an inverse", matrix.width, matrix.height)
    _check_identity(inverse @ matrix)
    return inverse


def right_inverse(matrix: Matrix, value: Any) -> Matrix:
    """It shows that the rows are independent."""
    inverse = read_matrix(value, "an inverse", matrix.width, matrix.height)
    _check_identity(matrix @ inverse)
    return inverse


def _check_identity(product: Matrix) -> None:
    size = product.height
    need(product == identity(size, size, size), "a matrix is not the inverse that it should be")
