"""Features and policy networks. Zero weights, duplicate neurons and low ranks are common."""

from collections.abc import Sequence
from fractions import Fraction
from typing import Any

from hypothesis.errors import InvalidArgument
from hypothesis.strategies import SearchStrategy

from superlevel.exact.numbers import Number, Table
from superlevel.neural import Matrix, Network
from superlevel.strategies.choices import Choices, generator, require_kind

_SIZES = ("1", "2", "1/2", "3", "4", "2/3", "7/4", "8")
ENTRIES = (Fraction(0), *(sign * Fraction(size) for size in _SIZES for sign in (1, -1)))
SLOPES = tuple(map(Fraction, ("1/2", "1/100", "2/3", "3")))

_FEATURE_KINDS = ("distinct", "line", "full-rank", "equal")
_NETWORK_KINDS = ("any", "plain", "full-rank", "zero")
_FLAWS = ("none", "none", "none", "none", "duplicate neurons", "rank one", "zero weights")


def features(states: int, *, kind: str = "distinct") -> SearchStrategy[Table]:
    """A row per state: "distinct" rows of 1 to 3 numbers, or of one ("line"); independent rows
    ("full-rank"); or distinct rows, except that the first two are "equal".
    """
    require_kind(kind, _FEATURE_KINDS)
    if states < 1 + (kind == "equal"):
        raise InvalidArgument(f"{states} states are too few for {kind} features")
    span = {"line": (1, 1), "full-rank": (states, states + 1)}.get(kind, (1, 3))

    def build(choices: Choices) -> Table:
        axis = "feature", choices.size("feature", *span)
        rows = choices.table("features", ENTRIES, ("state", states), axis)
        if kind == "full-rank":
            return _independent(rows)
        for s, row in enumerate(rows):
            while row in rows[:s]:
                row[0] += 1
        if kind == "equal":
            rows[1] = rows[0]
        return tuple(map(tuple, rows))

    return generator(build)


def networks(
    inputs: Table, widths: Sequence[int], slope: Number = SLOPES[0], *, kind: str = "any"
) -> SearchStrategy[Network]:
    """Networks on a table of features. "any" often plants a flaw in a layer, "plain" never does,
    "full-rank" gives the weights of every later layer independent columns, and "zero" is all 0.
    """
    require_kind(kind, _NETWORK_KINDS)
    if min(widths, default=0) < 1:
        raise InvalidArgument("a network needs at least one layer, and widths of at least 1")
    if kind == "full-rank" and list(widths) != sorted(widths, reverse=True):
        raise InvalidArgument("independent columns need widths that do not grow")
    names = ["feature", *(f"neuron {k}" for k in range(1, len(widths))), "action"]
    axes = list(zip(names, [len(inputs[0]), *widths], strict=True))

    entries = ENTRIES[:1] if kind == "zero" else ENTRIES

    def build(choices: Choices) -> Network:
        flaws = choices.table(
            "flaws", _FLAWS if kind == "any" else _FLAWS[:1], ("layer", len(widths))
        )
        weights, biases = [], []
        for k, flaw in enumerate(flaws):
            table = choices.table(f"weights {k + 1}", entries, axes[k], axes[k + 1])
            row = choices.table(f"biases {k + 1}", entries, axes[k + 1])
            if flaw == "duplicate neurons":
                *table, row = ([each[j // 2] for j in range(len(row))] for each in (*table, row))
            elif flaw == "rank one":
                table = [[each[0] * x for x in table[0]] for each in table]
            elif flaw == "zero weights":
                table = [[ENTRIES[0]] * len(row)] * len(table)
            weights.append(_full_column_rank(table) if kind == "full-rank" and k else table)
            biases.append(row)
        return Network(inputs, weights, biases, slope)

    return generator(build)


def full_rank_matrices(rows: int, columns: int) -> SearchStrategy[Table]:
    """Matrices with independent columns."""
    if not 1 <= columns <= rows:
        raise InvalidArgument(f"{columns} columns of {rows} entries cannot be independent")
    axes = ("row", rows), ("column", columns)
    return generator(lambda choices: _full_column_rank(choices.table("matrix", ENTRIES, *axes)))


def _full_column_rank(table: list[Any]) -> Table:
    return tuple(zip(*_independent(list(zip(*table, strict=True))), strict=True))


def _independent(rows: list[Any]) -> Table:
    """Each row that depends on earlier ones gives way to a unit vector that does not."""
    pool = Matrix.of(rows).above(Matrix.identity(len(rows[0]), len(rows[0])))
    basis = pool.transposed.basis()
    units = (i for i in basis if i >= len(rows))
    return pool.rows(i if i in basis else next(units) for i in range(len(rows))).table
