"""Approximate solutions of sparse systems in floats, by the method that suits the pattern.

Nothing here is trusted. A singular matrix gives values that are not finite, never an error.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import lapack
from scipy.sparse import csc_array, csgraph, csr_array, linalg, tril, triu

Floats = NDArray[np.float64]
Solver = Callable[[Floats], Floats]

ALWAYS_FACTORISE = 500  # unknowns; beyond it, the factors of a well-connected matrix fill in
ALWAYS_DENSE = 160
_NARROW_BAND = 40
_WIDEST_FRONT = 3_000  # factorising takes about the cube of this in operations
_KRYLOV_STEPS = 60
_DOMINANT = 0.75  # a move's share of its row, and the share of rows that need such a move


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


def is_narrow(matrix: csr_array) -> bool:
    offsets = _row_of_entries(matrix) - matrix.indices
    return bool(offsets.max() - offsets.min() <= _NARROW_BAND)


def factorise(matrix: csr_array) -> Solver | None:
    """None if the factors might fill memory. The diagonal must be full, and no entry repeated."""
    size = matrix.shape[0]
    if size <= ALWAYS_DENSE or 8 * matrix.nnz > size**2:
        return dense(matrix.toarray())
    if is_narrow(matrix):
        return _banded(matrix)
    try:
        if triangular := _nearly_triangular(matrix):
            return triangular
        one_successor = matrix.nnz <= 2 * size
        if size <= _WIDEST_FRONT or one_successor or _front(matrix) <= _WIDEST_FRONT:
            return _sparse_factors(matrix)
    except RuntimeError:  # SuperLU met a pivot of 0
        return lambda right: np.full(size, np.nan)
    return None


def dense(matrix: Floats) -> Solver:
    factors, pivots, _ = lapack.dgetrf(matrix)
    return lambda right: lapack.dgetrs(factors, pivots, right)[0]


def _sparse_factors(matrix: csr_array) -> Solver:
    # SuperLU sets a full column aside at no cost, but a full row spreads.
    flip = np.diff(matrix.indptr).max() > np.bincount(matrix.indices).max()
    columns, side = (matrix.T, "T") if flip else (matrix.tocsc(), "N")
    factors = linalg.splu(columns, diag_pivot_thresh=0.01, relax=1, panel_size=4)
    return lambda right: factors.solve(right, side)


def preconditioner(matrix: csr_array) -> Solver:
    """An approximate solver, to guide a long Krylov run on a matrix too wide to factorise.

    Where moves are nearly deterministic it leaves out the others, and the rest factorises cheaply.
    """
    row, size = _row_of_entries(matrix), np.abs(matrix.data)
    moves = row != matrix.indices
    strong = size >= _DOMINANT * np.bincount(row, size * moves)[row]
    if (strong & moves).sum() > _DOMINANT * matrix.shape[0]:
        kept = strong | ~moves
        part = csr_array((matrix.data[kept], (row[kept], matrix.indices[kept])), matrix.shape)
        if solver := factorise(part):
            return solver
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


def _banded(matrix: csr_array) -> Solver:
    offsets = _row_of_entries(matrix) - matrix.indices
    below, above = int(offsets.max()), -int(offsets.min())
    band = np.zeros((2 * below + above + 1, matrix.shape[0]), order="F")
    band[below + above + offsets, matrix.indices] = matrix.data
    factors, pivots, _ = lapack.dgbtrf(band, below, above, overwrite_ab=True)
    return lambda right: lapack.dgbtrs(factors, below, above, right, pivots)[0]


def _nearly_triangular(matrix: csr_array) -> Solver | None:
    """If the strongly connected blocks are small, their own order leaves little to fill in."""
    _, block = csgraph.connected_components(matrix, connection="strong")
    if np.bincount(block).max() > ALWAYS_DENSE:
        return None
    order = np.argsort(block, kind="stable")
    place = np.empty_like(matrix.indices, shape=len(order))
    place[order] = np.arange(len(order))
    rows = matrix[order]
    transpose = csc_array((rows.data, place[rows.indices], rows.indptr), matrix.shape)
    factors = linalg.splu(transpose, "NATURAL", 0.01, relax=1, panel_size=1)
    return lambda right: factors.solve(right[order], "T")[place]


def _front(matrix: csr_array) -> int:
    """The bandwidth after reordering, without the few rows and columns that touch many others."""
    degree = np.diff(matrix.indptr) + np.bincount(matrix.indices)
    ordinary = np.flatnonzero(degree <= 20 * degree.mean())
    pattern = matrix[ordinary][:, ordinary]
    place = np.argsort(csgraph.reverse_cuthill_mckee(abs(pattern)))
    return int(np.abs(place[_row_of_entries(pattern)] - place[pattern.indices]).max(initial=0))
