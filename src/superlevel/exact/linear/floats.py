"""Approximate solutions of sparse systems in floats: what the routes ask of one, and do with it.

Nothing here is trusted. A singular matrix gives values that are not finite, never an error.
"""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import lapack
from scipy.sparse import csc_array, csgraph, csr_array, issparse, linalg, tril, triu

from superlevel.exact.linear import routes
from superlevel.exact.routing import follow

Floats = NDArray[np.float64]
Solver = Callable[[Floats], Floats]

_KRYLOV_STEPS = 60
_DOMINANT = 0.75  # a move's share of its row, and the share of rows that need such a move


class FloatSystem:
    """A matrix with a full diagonal and no repeated entry: CSR, or dense if it has few rows.

    A `reused` one serves many right-hand sides, and its diagonal preconditions Krylov steps. Those
    add to each row i the unknown `anchor[i]`, which removes a tiny eigenvalue. `iterated` tells
    whether the last solution came from them.
    """

    def __init__(
        self, matrix: Any, *, may_mix_fast: bool = True, reused: bool = False, anchor: Any = None
    ) -> None:
        self.matrix, self._anchor = matrix, anchor
        self.size: int = matrix.shape[0]
        self.may_mix_fast: bool = may_mix_fast
        self.reused: bool = reused
        self.iterated = False

    def solve(self, right: Floats) -> Floats:
        self.iterated = False
        found: Floats = follow(routes.FLOATS, self, right)
        return found

    @property
    def can_factorise(self) -> bool:
        """Whether the factors are sure not to fill memory."""
        return any(route.suits(self) for route in routes.FLOATS if route.name.endswith("LU"))

    @property
    def entries(self) -> int:
        return int(self.matrix.nnz)

    @cached_property
    def bandwidth(self) -> int:
        return int(np.ptp(_row_of_entries(self.matrix) - self.matrix.indices))

    @cached_property
    def _block(self) -> Any:
        return csgraph.connected_components(self.matrix, connection="strong")[1]

    @cached_property
    def largest_block(self) -> int:
        return int(np.bincount(self._block).max())

    @cached_property
    def front(self) -> int:
        """The bandwidth after reordering, without the few rows and columns that touch many."""
        degree = np.diff(self.matrix.indptr) + np.bincount(self.matrix.indices)
        ordinary = np.flatnonzero(degree <= 20 * degree.mean())
        pattern = self.matrix[ordinary][:, ordinary]
        place = np.argsort(csgraph.reverse_cuthill_mckee(abs(pattern)))
        return int(np.abs(place[_row_of_entries(pattern)] - place[pattern.indices]).max(initial=0))

    @cached_property
    def dense_lu(self) -> Solver:
        matrix = self.matrix.toarray() if issparse(self.matrix) else self.matrix
        factors, pivots, _ = lapack.dgetrf(matrix)
        return lambda right: lapack.dgetrs(factors, pivots, right)[0]

    @cached_property
    def banded_lu(self) -> Solver:
        offsets = _row_of_entries(self.matrix) - self.matrix.indices
        below, above = int(offsets.max()), -int(offsets.min())
        band = np.zeros((2 * below + above + 1, self.size), order="F")
        band[below + above + offsets, self.matrix.indices] = self.matrix.data
        factors, pivots, _ = lapack.dgbtrf(band, below, above, overwrite_ab=True)
        return lambda right: lapack.dgbtrs(factors, below, above, right, pivots)[0]

    @cached_property
    def block_lu(self) -> Solver:
        """If the strongly connected blocks are small, their own order leaves little to fill in."""
        order = np.argsort(self._block, kind="stable")
        place = np.empty_like(self.matrix.indices, shape=self.size)
        place[order] = np.arange(self.size)
        rows = self.matrix[order]
        transpose = csc_array((rows.data, place[rows.indices], rows.indptr), self.matrix.shape)
        solve = _superlu(transpose, "T", permc_spec="NATURAL", panel_size=1)
        return lambda right: solve(right[order])[place]

    @cached_property
    def sparse_lu(self) -> Solver:
        # SuperLU sets a full column aside at no cost, but a full row spreads.
        if np.diff(self.matrix.indptr).max() > np.bincount(self.matrix.indices).max():
            return _superlu(self.matrix.T, "T", panel_size=4)
        return _superlu(self.matrix.tocsc(), "N", panel_size=4)

    def by_krylov(self, right: Floats) -> Floats | None:
        found = krylov(self._operator(), right, self._jacobi if self.reused else None)
        self.iterated = self.may_mix_fast = found is not None
        return found

    def by_preconditioned_krylov(self, right: Floats) -> Floats:
        self.iterated, self.may_mix_fast = True, False
        preconditioner = self._jacobi if self.reused else _preconditioner(self.matrix)
        found = krylov(self._operator(), right, preconditioner, patient=True)
        return right * np.nan if found is None else found

    def _operator(self) -> Any:
        matrix, anchor = self.matrix, self._anchor
        if anchor is None:
            return matrix
        return linalg.LinearOperator(matrix.shape, lambda x: matrix @ x + x[anchor], dtype=float)

    @cached_property
    def _jacobi(self) -> Solver:
        diagonal = self.matrix.diagonal()
        return lambda right: right / diagonal


def krylov(
    operator: Any, right: Floats, precondition: Solver | None = None, *, patient: bool = False
) -> Floats | None:
    """The solution if BiCGSTAB finds it, which a short run does where a chain mixes fast."""
    size = np.abs(right).max()
    if not size:
        return right
    right = right / size
    guide = precondition and linalg.LinearOperator(operator.shape, precondition, dtype=float)
    # A start with no pattern averts the breakdowns that sparse right-hand sides cause.
    found = np.random.default_rng(0).standard_normal(len(right)) / len(right)
    for steps in [5 * _KRYLOV_STEPS] * 2 if patient else [_KRYLOV_STEPS]:
        found, _ = linalg.bicgstab(operator, right, found, rtol=1e-13, maxiter=steps, M=guide)
        if np.abs(operator @ found - right).max() < min(1e-2, 1e-9 * max(1, np.abs(found).max())):
            return np.asarray(found * size)
    return None


def _superlu(columns: csc_array, side: str, **options: Any) -> Solver:
    try:
        factors = linalg.splu(columns, diag_pivot_thresh=0.01, relax=1, **options)
    except RuntimeError:  # a pivot of 0
        return lambda right: right * np.nan
    return lambda right: factors.solve(right, side)


def _preconditioner(matrix: csr_array) -> Solver:
    """An approximate solver, to guide a long Krylov run on a matrix too wide to factorise.

    Where moves are nearly deterministic it leaves out the others, and the rest factorises cheaply.
    """
    row, size = _row_of_entries(matrix), np.abs(matrix.data)
    moves = row != matrix.indices
    strong = size >= _DOMINANT * np.bincount(row, size * moves)[row]
    if (strong & moves).sum() > _DOMINANT * matrix.shape[0]:
        kept = strong | ~moves
        part = csr_array((matrix.data[kept], (row[kept], matrix.indices[kept])), matrix.shape)
        system = FloatSystem(part, may_mix_fast=False)
        if system.can_factorise:
            return system.solve
    return _gauss_seidel(matrix)


def _gauss_seidel(matrix: csr_array) -> Solver:
    """One sweep each way."""
    down, up = (
        linalg.splu(half(matrix, format="csc"), "NATURAL", 0, relax=1, panel_size=1)
        for half in (tril, triu)
    )
    diagonal = matrix.diagonal()
    return lambda right: up.solve(diagonal * down.solve(right))


def _row_of_entries(matrix: csr_array) -> NDArray[np.int64]:
    return np.repeat(np.arange(matrix.shape[0]), np.diff(matrix.indptr))
