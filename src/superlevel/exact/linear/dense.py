"""Exact solutions of dense integer systems, by FLINT."""

from collections.abc import Sequence
from functools import reduce

from flint import fmpz, fmpz_mat

from superlevel.exact.effort import report
from superlevel.exact.linear.routes import LONG_RIGHT_SIDE
from superlevel.exact.numbers import Vector

REPORTED_FROM = 150  # unknowns
_COLUMNS_AT_ONCE = 16
_PIECE_BITS = 8_000


def solve_dense(entries: list[int], right: Sequence[int]) -> Vector:
    """`entries` lists the matrix row by row. Raises ZeroDivisionError if it is singular."""
    size = len(right)
    solution = fmpz_mat(size, size, entries).solve(fmpz_mat(size, 1, list(right)))
    numerators, denominator = solution.numer_denom()
    return list(map(int, numerators.entries())), int(denominator)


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


def solve_in_pieces(matrix: fmpz_mat, right: Sequence[int]) -> Vector:
    """Lifting passes over the whole right-hand side for each word of the answer. So a long one is
    cut into pieces, which are solved for together.
    """
    bits = max(map(int.bit_length, right), default=0)
    if not bits:
        return [0] * len(right), 1
    starts = range(0, bits, _PIECE_BITS if bits > LONG_RIGHT_SIDE else bits)
    mask = (1 << starts.step) - 1
    pieces = [[x >> k & mask for k in starts[:-1]] + [x >> starts[-1]] for x in right]
    solved, scale = solve_columns(matrix, pieces, "exact solve")
    joined = solved * fmpz_mat([[1 << k] for k in starts])
    return list(map(int, joined.entries())), int(scale)
