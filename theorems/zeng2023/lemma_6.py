from fractions import Fraction

from superlevel import Assumption, Evidence, claim, inputs
from superlevel.exact.numbers import Table
from superlevel.neural import Matrix, Polygon, connect_full_rank
from superlevel.strategies import full_rank_matrices

from ._existence import constructed
from ._networks import inside
from ._paper import PAPER
from ._walks import conclude_one_sign

TALL = Assumption(
    name="tall",
    meaning="there are more rows than columns",
    holds=lambda first: len(first) > len(first[0]),
    instead={"_rows": lambda _columns: _columns},
    check=lambda evidence, first, second: compare_determinants(evidence, first, second),
    expects="refuted",
)


@claim(
    inputs(
        _columns=lambda choices: choices.size("column", 1, 8),
        _rows=lambda choices, _columns: choices.size("row", _columns + 1, _columns + 4),
        first=lambda _rows, _columns: full_rank_matrices(_rows, _columns),
        second=lambda _rows, _columns: full_rank_matrices(_rows, _columns),
        position=inside,
    ),
    title="Tall matrices of full rank are connected",
    source=f"{PAPER}, Lemma 6",
    assumes=[TALL],
)
def lemma_6(evidence: Evidence, first: Table, second: Table, position: Fraction) -> None:
    r"""If $n < m$, the $m \times n$ matrices of rank $n$ form a connected set."""
    # Each straight edge moves only rows outside a basis, so one left inverse serves all along it.
    path, m, n = connect_full_rank(first, second), len(first), len(first[0])
    evidence.certify(path.certificate)
    evidence.step("the path joins the two", (path.at(0), path.at(1)), "==", (first, second))
    rank = Matrix.of(path.at(position)).rank
    constructed(evidence, "a point on the path has full rank", rank, "==", n)
    evidence.nontrivial(first != second)
    evidence.hard("fewer rows are spare than a basis has", m < 2 * n)


def compare_determinants(evidence: Evidence, first: Table, second: Table) -> None:
    evidence.nontrivial(first != second)
    evidence.step("a row is left to spare", False)
    evidence.argue(
        "The determinant is continuous, and not 0 at full rank, so it keeps its sign on any path."
    )
    one, two = Matrix.of(first).determinant, Matrix.of(second).determinant
    named = {f"the first determinant ({one})": one, f"the second ({two})": two}
    conclude_one_sign(evidence, "a path of full rank joins the two matrices", named)


def straight(first: Table, second: Table) -> Polygon:
    start = Matrix.of(first)
    return Polygon((start, Matrix.of(second)), (start.left_inverse(),))


def one_round(first: Table, second: Table) -> Polygon:
    path = connect_full_rank(first, second)
    return Polygon(path.corners[:2], path.inverses[:1])


lemma_6.mutant("the path is the straight line", connect_full_rank=straight)
lemma_6.mutant("one round is enough", connect_full_rank=one_round)
