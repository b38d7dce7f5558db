import operator
from collections.abc import Callable, Sequence
from fractions import Fraction
from itertools import pairwise
from typing import Any

from superlevel import Evidence, claim
from superlevel.exact.numbers import Table
from superlevel.neural import Matrix
from superlevel.neural.exchange import on_polygon
from superlevel.strategies import ENTRIES, Choices, generator

from ._existence import constructed
from ._networks import inside
from ._paper import PAPER

HALF = Fraction(1, 2)
Corners = Sequence[Table]
Edge = tuple[Matrix, Matrix]


@claim(
    generator(lambda choices: two_polygons(choices)),
    title="Products and sums of connected sets",
    source=f"{PAPER}, Lemma 4",
)
def lemma_4(
    evidence: Evidence, operation: str, left: Corners, right: Corners, share: Fraction
) -> None:
    r"""If $A$ and $B$ are connected sets of matrices, so are $\{ab\}$ and $\{a + b\}$, for
    $a \in A$ and $b \in B$.

    Notes:
    Connected means path-connected, as in the paper. Only polygons are tried.
    """
    # Walk both polygons at once, and cut at the corners of either. On each piece their product is a
    # quadratic curve, and their sum a straight one. Three points decide such a curve.
    combine = operator.matmul if operation == "product" else operator.add
    A, B = ([Matrix.of(corner) for corner in side] for side in (left, right))
    for low, high in pairwise(cuts(left, right)):
        a, b = ((on_polygon(side, low), on_polygon(side, high)) for side in (A, B))
        start, control, end = combine(a[0], b[0]), mixed_term(combine, a, b), combine(a[1], b[1])
        for x in (Fraction(0), HALF, Fraction(1), share):
            curve = start.toward(control, x).toward(control.toward(end, x), x).table
            place = low + x * (high - low)
            member = combine(on_polygon(A, place), on_polygon(B, place)).table
            constructed(evidence, "the curve lies in the combined set", curve, "==", member)
    evidence.classify(operation)
    evidence.nontrivial(len(set(left)) > 1 and len(set(right)) > 1)


def cuts(*polygons: Corners) -> list[Fraction]:
    return sorted({Fraction(k, len(each) - 1) for each in polygons for k in range(len(each))})


def mixed_term(combine: Callable[[Matrix, Matrix], Matrix], a: Edge, b: Edge) -> Matrix:
    return combine(a[0], b[1]).toward(combine(a[1], b[0]), HALF)


def two_polygons(choices: Choices) -> dict[str, Any]:
    operation = choices.pick("operation", ("product", "sum"))
    row, inner, column = ((name, choices.size(name, 1, 3)) for name in ("row", "inner", "column"))
    shapes = [(row, inner), (inner, column)] if operation == "product" else [(row, column)] * 2
    polygons = {}
    for side, axes in zip(("left", "right"), shapes, strict=True):
        corner = f"{side} corner", choices.size(f"{side} corner", 2, 4)
        drawn = choices.table(side, ENTRIES, corner, *axes)
        polygons[side] = tuple(tuple(map(tuple, table)) for table in drawn)
    return {"operation": operation, **polygons, "share": inside(choices)}


lemma_4.mutant(
    "the product of two straight lines is straight",
    mixed_term=lambda combine, a, b: combine(a[0], b[0]).toward(combine(a[1], b[1]), HALF),
)
lemma_4.mutant("only the ends are joined", cuts=lambda *polygons: [Fraction(0), Fraction(1)])
