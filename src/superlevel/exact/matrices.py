"""Dense rational matrices, with the few operations that constructions on networks need."""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from functools import cached_property
from typing import Any

from flint import fmpq_mat

from superlevel.exact.numbers import Table, from_flint, to_flint


class Matrix:
    """An immutable matrix. `Matrix.of(table)` makes one, and `.table` gives Fractions back."""

    def __init__(self, held: Any) -> None:
        self._held = held
        self.height: int = held.nrows()
        self.width: int = held.ncols()

    @staticmethod
    def of(table: Iterable[Iterable[Fraction | int]]) -> "Matrix":
        return Matrix(fmpq_mat([[to_flint(value) for value in row] for row in table]))

    @staticmethod
    def filled(height: int, width: int, value: int = 0) -> "Matrix":
        return Matrix(fmpq_mat(height, width, [value] * (height * width)))

    @staticmethod
    def identity(height: int, width: int, rank: int | None = None) -> "Matrix":
        """Ones on the diagonal, or on its first `rank` places, and zeros elsewhere."""
        held = fmpq_mat(height, width)
        for i in range(min(height, width) if rank is None else rank):
            held[i, i] = 1
        return Matrix(held)

    @cached_property
    def _rows(self) -> list[list[Any]]:
        return self._held.tolist()  # type: ignore[no-any-return]

    @cached_property
    def table(self) -> Table:
        return tuple(tuple(map(from_flint, row)) for row in self._rows)

    @cached_property
    def document(self) -> dict[str, Any]:
        """Integer rows over one denominator, as the checker reads them."""
        numerators, denominator = self._held.numer_denom()
        rows = [list(map(int, row)) for row in numerators.tolist()]
        return {"rows": rows, "denominator": int(denominator)}

    @property
    def bits(self) -> int:
        """The length of the longest number in `document`."""
        longest = max(max(map(abs, row)) for row in self.document["rows"])
        return int(max(longest, self.document["denominator"])).bit_length()

    @property
    def transposed(self) -> "Matrix":
        return Matrix(self._held.transpose())

    @property
    def rank(self) -> int:
        return int(self._held.numer_denom()[0].rank())

    @property
    def determinant(self) -> Fraction:
        return from_flint(self._held.det())

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Matrix) and bool(self._held == other._held)

    def __add__(self, other: "Matrix") -> "Matrix":
        return Matrix(self._held + other._held)

    def __sub__(self, other: "Matrix") -> "Matrix":
        return Matrix(self._held - other._held)

    def __matmul__(self, other: "Matrix") -> "Matrix":
        return Matrix(self._held * other._held)

    def toward(self, other: "Matrix", share: Fraction) -> "Matrix":
        """The point at that share of the straight line to the other matrix."""
        if share == 1:
            return other
        return Matrix(self._held + (other._held - self._held) * to_flint(share))

    def leaky_relu(self, slope: Fraction) -> "Matrix":
        """Negative entries multiplied by the slope."""
        factor = to_flint(slope)
        entries = [x * factor if x.p < 0 else x for x in self._held.entries()]
        return Matrix(fmpq_mat(self.height, self.width, entries))

    def rows(self, positions: Iterable[int]) -> "Matrix":
        return self._from_rows([self._rows[i] for i in positions])

    def columns(self, positions: Iterable[int]) -> "Matrix":
        listed = list(positions)
        entries = [row[j] for row in self._rows for j in listed]
        return Matrix(fmpq_mat(self.height, len(listed), entries))

    def with_rows(self, positions: Iterable[int], new: "Matrix") -> "Matrix":
        rows = list(self._rows)
        for i, row in zip(positions, new._rows, strict=True):
            rows[i] = row
        return self._from_rows(rows)

    def with_columns(self, positions: Iterable[int], new: "Matrix") -> "Matrix":
        return self.transposed.with_rows(positions, new.transposed).transposed

    def above(self, other: "Matrix") -> "Matrix":
        return self._from_rows(self._rows + other._rows)

    def beside(self, other: "Matrix") -> "Matrix":
        return self.transposed.above(other.transposed).transposed

    def _from_rows(self, rows: list[list[Any]]) -> "Matrix":
        return Matrix(fmpq_mat(len(rows), self.width, [x for row in rows for x in row]))

    def basis(self, order: Iterable[int] | None = None) -> list[int]:
        """The columns, in that order, that are independent of those kept before them."""
        listed = list(range(self.width) if order is None else order)
        leading = listed[: self.height]
        if self.columns(leading).rank == len(leading):  # usual, and far quicker than reducing
            return leading
        reduced, _, rank = self.columns(listed)._held.numer_denom()[0].rref()
        pivots = (next(j for j, x in enumerate(row) if x) for row in reduced.tolist()[:rank])
        return [listed[j] for j in pivots]

    def express(self, wanted: "Matrix", basis: Sequence[int]) -> "Matrix":
        """The C with `self @ C == wanted` whose rows outside a basis of the columns are zero."""
        if not basis:
            return Matrix.filled(self.width, wanted.width)
        tall = self.columns(basis)
        square = tall.transposed.basis()
        solution = tall.rows(square)._held.solve(wanted.rows(square)._held)
        return Matrix.filled(self.width, wanted.width).with_rows(basis, Matrix(solution))

    def right_inverse(self, order: Iterable[int] | None = None) -> "Matrix":
        """For independent rows: a right inverse that uses the first basis of the columns."""
        return self.express(Matrix.identity(self.height, self.height), self.basis(order))

    def left_inverse(self) -> "Matrix":
        return self.transposed.right_inverse().transposed

    def pseudoinverse(self) -> "Matrix":
        """The Moore-Penrose inverse of a matrix of full rank."""
        if self.height < self.width:
            return self.transposed.pseudoinverse().transposed
        flipped = self._held.transpose()
        return Matrix((flipped * self._held).solve(flipped))
