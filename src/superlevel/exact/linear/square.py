"""The square systems of a basis, whose rows are `{column: coefficient}` in no useful order."""

from collections.abc import Sequence
from functools import cached_property, reduce
from itertools import accumulate

import numpy as np
from flint import fmpz, fmpz_mat, nmod_mat

from superlevel.exact.effort import report
from superlevel.exact.linear import Rows, Solution, solve_sparse

REPORTED_FROM = 150  # unknowns
_COLUMNS_AT_ONCE = 16
_DENSE_UP_TO = 400
_LONG_BITS, _PIECE_BITS = 24_000, 8_000
_PRIME = 8_388_593


def solve_columns(matrix: fmpz_mat, right: list[list[int]], work: str) -> tuple[fmpz_mat, fmpz]:
    """Numerators and one denominator. Long work goes a few columns at a time, and is reported."""
    size, count = len(right), len(right[0])
    if size < REPORTED_FROM or count <= _COLUMNS_AT_ONCE:
        return matrix.solve(fmpz_mat(right)).numer_denom()  # type: ignore[no-any-return]
    parts = []
    for first in range(0, count, _COLUMNS_AT_ONCE):
        report(f"{work} on {size:,} unknowns: {first / count:.0%} done")
        block = fmpz_mat([row[first : first + _COLUMNS_AT_ONCE] for row in right])
        parts.append(matrix.solve(block).numer_denom())
    scale = reduce(fmpz.lcm, (own for _, own in parts))
    columns = [
        column for part, own in parts for column in (part * (scale // own)).transpose().tolist()
    ]
    return fmpz_mat(columns).transpose(), scale


def solve_in_pieces(matrix: fmpz_mat, right: Sequence[int]) -> Solution:
    """Lifting passes over the whole right-hand side for each word of the answer. So a long one is
    cut into pieces, which are solved for together.
    """
    bits = max(map(int.bit_length, right), default=0)
    if not bits:
        return [0] * len(right), 1
    starts = range(0, bits, _PIECE_BITS if bits > _LONG_BITS else bits)
    mask = (1 << starts.step) - 1
    pieces = [[x >> k & mask for k in starts[:-1]] + [x >> starts[-1]] for x in right]
    solved, scale = solve_columns(matrix, pieces, "exact solve")
    joined = solved * fmpz_mat([[1 << k] for k in starts])
    return list(map(int, joined.entries())), int(scale)


class Square:
    def __init__(self, rows: Rows) -> None:
        self._rows = rows

    @cached_property
    def _dense(self) -> fmpz_mat:
        matrix = fmpz_mat(len(self._rows), len(self._rows))
        for i, row in enumerate(self._rows):
            for j, entry in row.items():
                matrix[i, j] = entry
        return matrix

    def dependent(self) -> tuple[list[int], list[int]]:
        """Rows and columns without which it is invertible: none, unless singular modulo a prime."""
        reduced = nmod_mat(self._dense, _PRIME)
        if reduced.rank() == len(self._rows):
            return [], []
        return _dependent_columns(reduced.transpose()), _dependent_columns(reduced)

    def solve(self, right: Sequence[int], *, transposed: bool = False) -> Solution:
        size = len(self._rows)
        if size <= _DENSE_UP_TO or max(map(int.bit_length, right)) > _LONG_BITS:
            return solve_in_pieces(self._dense.transpose() if transposed else self._dense, right)
        rows = _transpose(self._rows) if transposed else self._rows
        order = _row_of_each_column(rows)
        return solve_sparse([rows[i] for i in order], [right[i] for i in order])


def _transpose(rows: Rows) -> Rows:
    columns: list[dict[int, int]] = [{} for _ in rows]
    for i, row in enumerate(rows):
        for j, entry in row.items():
            columns[j][i] = entry
    return columns


def _row_of_each_column(rows: Rows) -> list[int]:
    from scipy.sparse import csgraph, csr_array

    columns = np.array([j for row in rows for j in row], dtype=np.int32)
    first = np.array([0, *accumulate(map(len, rows))], dtype=np.int32)
    pattern = csr_array((np.ones(len(columns)), columns, first))
    return list(map(int, csgraph.maximum_bipartite_matching(pattern, perm_type="row")))


def _dependent_columns(matrix: nmod_mat) -> list[int]:
    echelon, rank = matrix.rref()
    dependent, row = [], 0
    for column in range(matrix.ncols()):
        if row < rank and int(echelon[row, column]):
            row += 1
        else:
            dependent.append(column)
    return dependent
