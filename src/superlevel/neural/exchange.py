"""Replacing one spanning family of vectors by another, without ever losing the span (Lemma 6)."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from superlevel.certificate import Certificate
from superlevel.errors import InputError
from superlevel.exact.matrices import Matrix
from superlevel.exact.numbers import Number, Table
from superlevel.neural.network import exact_table
from superlevel.tabular.connectedness.paths import checked_position


def exchange(
    slots: Matrix,
    targets: Matrix,
    vectors: Callable[[Matrix], Matrix] = lambda slots: slots,
    pinned: Sequence[int] = (),
) -> Iterator[tuple[list[int], Matrix]]:
    """Rounds that take the columns of `slots` to those of `targets`: a basis, and the next slots.

    `vectors` turns slots into columns, and may append the `pinned` ones. The targets' must
    span, with a slot to spare. A round changes only slots outside its basis, so no span is lost.
    """
    needed = [j for j in vectors(targets).basis([*pinned, *range(slots.width)]) if j not in pinned]
    spare = [j for j in range(slots.width) if j not in needed]
    while slots != targets:
        todo = [j for j in needed if slots.columns([j]) != targets.columns([j])]
        done = [j for j in needed if j not in todo]
        basis = vectors(slots).basis([*pinned, *done, *spare, *todo])
        if not todo:
            yield basis, targets
            return
        free = [j for j in todo if j not in basis]
        # A copy in a spare slot pushes the original out of the next basis.
        idle, stuck = [j for j in spare if j not in basis], [j for j in todo if j in basis]
        copies = min(len(idle), len(stuck))
        if not free and not copies:
            raise InputError("the exchange needs one vector more than a basis has")
        new = targets.columns(free).beside(slots.columns(stuck[:copies]))
        slots = slots.with_columns(free + idle[:copies], new)
        yield basis, slots


def on_polygon(corners: Sequence[Matrix], position: Fraction) -> Matrix:
    """The point at a position from 0 to 1, of which each edge takes an equal share."""
    passed, share = divmod(position * (len(corners) - 1), 1)
    return corners[passed].toward(corners[passed + 1], share) if share else corners[passed]


@dataclass(frozen=True, repr=False)
class Polygon:
    """Straight edges between matrices, each edge with one left inverse that serves all along it."""

    corners: tuple[Matrix, ...]
    inverses: tuple[Matrix, ...]

    def at(self, position: Number) -> Table:
        return on_polygon(self.corners, checked_position(position)).table

    @property
    def certificate(self) -> Certificate:
        first, *between, last = (corner.document for corner in self.corners)
        witness = {"corners": between, "inverses": [each.document for each in self.inverses]}
        return Certificate("neural/full-rank", {"matrices": [first, last]}, witness)


def connect_full_rank(first: Any, second: Any) -> Polygon:
    """A path between two tall matrices on which the columns stay independent."""
    start, end = (Matrix.of(exact_table(table, "a matrix")) for table in (first, second))
    if (start.height, start.width) != (end.height, end.width):
        raise InputError("the two matrices must have one shape")
    if min(start.rank, end.rank) < start.width:
        raise InputError("both matrices must have independent columns")
    rounds = list(exchange(start.transposed, end.transposed))
    rounds = rounds or [(start.transposed.basis(), end.transposed)]
    return Polygon(
        (start, *(rows.transposed for _, rows in rounds)),
        tuple(rows.right_inverse(basis).transposed for basis, rows in rounds),
    )
