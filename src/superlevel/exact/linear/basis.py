"""The square systems of a linear program's basis, whose rows come in no useful order."""

from collections.abc import Sequence
from functools import cached_property
from itertools import accumulate

import numpy as np
from flint import fmpz_mat, nmod_mat

from superlevel.exact.linear import Rows, routes
from superlevel.exact.linear.dense import solve_in_pieces
from superlevel.exact.linear.system import solve_sparse
from superlevel.exact.numbers import Vector
from superlevel.exact.routing import follow

_PRIME = 8_388_593


class BasisMatrix:
    def __init__(self, rows: Rows) -> None:
        self.rows = rows

    @cached_property
    def dense(self) -> fmpz_mat:
        matrix = fmpz_mat(len(self.rows), len(self.rows))
        for i, row in enumerate(self.rows):
            for j, entry in row.items():
                matrix[i, j] = entry
        return matrix

    def dependent(self) -> tuple[list[int], list[int]]:
        """Rows and columns without which it is invertible: none, unless singular modulo a prime."""
        reduced = nmod_mat(self.dense, _PRIME)
        if reduced.rank() == len(self.rows):
            return [], []
        return _dependent_columns(reduced.transpose()), _dependent_columns(reduced)

    def solve(self, right: Sequence[int], *, transposed: bool = False) -> Vector:
        return follow(routes.BASIS, BasisSystem(self, right, transposed))


class BasisSystem:
    def __init__(self, matrix: BasisMatrix, right: Sequence[int], transposed: bool) -> None:
        self.matrix, self.right, self.transposed = matrix, right, transposed
        self.size: int = len(right)

    @property
    def right_bits(self) -> int:
        return max(map(int.bit_length, self.right))

    def by_flint(self) -> Vector:
        dense = self.matrix.dense
        return solve_in_pieces(dense.transpose() if self.transposed else dense, self.right)

    def by_matching(self) -> Vector:
        """Put the rows in an order that fills the diagonal, which the sparse routes need."""
        from scipy.sparse import csgraph, csr_array

        rows = transpose(self.matrix.rows, self.size) if self.transposed else self.matrix.rows
        columns = np.array([j for row in rows for j in row], dtype=np.int32)
        first = np.array([0, *accumulate(map(len, rows))], dtype=np.int32)
        pattern = csr_array((np.ones(len(columns)), columns, first))
        order = csgraph.maximum_bipartite_matching(pattern, perm_type="row").tolist()
        return solve_sparse([rows[i] for i in order], [self.right[i] for i in order])


def transpose(rows: Rows, width: int) -> Rows:
    columns: list[dict[int, int]] = [{} for _ in range(width)]
    for i, row in enumerate(rows):
        for j, entry in row.items():
            columns[j][i] = entry
    return columns


def _dependent_columns(matrix: nmod_mat) -> list[int]:
    echelon, rank = matrix.rref()
    dependent, row = [], 0
    for column in range(matrix.ncols()):
        if row < rank and int(echelon[row, column]):
            row += 1
        else:
            dependent.append(column)
    return dependent
