"""Both values of a piecewise linear game, each from the saddle points of a few matrix games.

f(x, y) = <x, A y> + sign max_k <b_k, y>, where x mixes the rows of one face and y the columns.
"""

from collections.abc import Sequence
from fractions import Fraction
from operator import mul
from typing import Any

from .reading import fields, index, items, need_distribution, rationals, show
from .refusal import need

MAX_SIZE = 20
Matrix = Sequence[Sequence[Fraction]]
SIGNS = {"convex": 1, "concave": -1}


def values(problem: Any, witness: Any) -> str:
    names = ("payoff", "bends", "curvature", "faces", "rows", "columns")
    payoff, bends, curvature, faces, rows, columns = fields(problem, "problem", *names)
    width = len(_few(_few(payoff, "payoff")[0], "payoff[0]"))
    payoff = [rationals(row, "a row of payoff", width) for row in payoff]
    bends = [rationals(bend, "a bend", width) for bend in _few(bends, "bends")]
    faces = [
        [index(i, "a row of a face", len(payoff)) for i in _few(face, "a face")]
        for face in _few(faces, "faces")
    ]
    need(curvature in tuple(SIGNS), "curvature must be 'convex' or 'concave'")
    need(rows in ("mixed", "last"), "rows must be 'mixed' or 'last'")
    need(columns in ("mixed", "pure"), "columns must be 'mixed' or 'pure'")
    sign, used = SIGNS[curvature], sorted({i for face in faces for i in face})

    def bent(chosen: Sequence[int], by: Matrix) -> Matrix:
        return [[payoff[i][j] + sign * b[j] for j in range(width)] for i in chosen for b in by]

    corners = [[max(column) for column in zip(*bends, strict=True)]]
    inner = bends if (sign, columns) == (1, "mixed") else corners
    lower = [bent(face, inner) for face in (faces if rows == "mixed" else [[i] for i in used])]
    if columns == "pure":
        upper: list[Matrix] = [[[row[j]] for row in bent(used, corners)] for j in range(width)]
    else:
        upper = [bent(used, bends)] if sign == 1 else [bent(used, [b]) for b in bends]
    first, second = fields(witness, "witness", "sup_min", "min_sup")
    sup_min = max(map(_value, lower, items(first, "sup_min", len(lower))))
    min_sup = min(map(_value, upper, items(second, "min_sup", len(upper))))
    return (
        f"In this {len(payoff)} by {width} game, {curvature} in y, where x "
        f"{'mixes the rows' if rows == 'mixed' else 'plays the last row in use'} of one face (out "
        f"of {len(faces)}) and y is {columns}, sup-min is {show(sup_min)} and min-sup is "
        f"{show(min_sup)}: the minimax equality {'holds' if sup_min == min_sup else 'fails'}."
    )


def _few(value: Any, where: str) -> list[Any]:
    need(len(items(value, where)) <= MAX_SIZE, f"{where} has more than {MAX_SIZE} items")
    return items(value, where)


def _value(matrix: Matrix, saddle: Any) -> Fraction:
    x, y = fields(saddle, "a saddle point", "x", "y")
    x, y = rationals(x, "x", len(matrix)), rationals(y, "y", len(matrix[0]))
    need_distribution(x, "x")
    need_distribution(y, "y")
    secured = min(sum(map(mul, x, column), Fraction()) for column in zip(*matrix, strict=True))
    conceded = max(sum(map(mul, y, row), Fraction()) for row in matrix)
    need(secured == conceded, "x and y are not a saddle point")
    return secured
