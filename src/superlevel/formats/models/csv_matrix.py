"""Markov chains in CSV: a square matrix, with labels on both sides, on one or on none."""

import re
from collections.abc import Sequence
from functools import cache
from itertools import compress, count, dropwhile, islice, pairwise

from superlevel.errors import InputError
from superlevel.formats.csv_tables import (
    FIRST_LINES,
    MARK,
    distinct_cells,
    read_rows,
    with_decimal_points,
)
from superlevel.formats.files import lines
from superlevel.formats.models.raw import RawModel
from superlevel.formats.names import Axis, listing, spelling, tidy, whole_number

_NUMBER = re.compile(r"[+\u2212-]?[.,]?\d[\d.,/]*(?:[eE][+-]?\d+)?\s?%?")
_AUTOMATIC = re.compile(r"[VX]?[\d.]+")
_ZEROS = frozenset({"", "0", "0.0"})


class NotSquare(InputError):
    pass


def read_matrix(text: str, transposed: bool, labelled: bool) -> RawModel:
    """`labelled` demands the same labels on both sides."""
    sample = list(islice(filter(str.strip, lines(text)), FIRST_LINES))
    plain = [line.strip() for line in sample if not MARK.match(line)] or sample
    common = (d for d in ";\t|," if 2 * sum(d in line for line in plain) > len(plain))
    delimiter = next(common, " ")
    tidied = cache(tidy)
    read = ((line, list(map(tidied, row))) for line, row in read_rows(text, delimiter, 2))
    found = list(dropwhile(lambda row: _is_title(row[1]), read))
    body, sides, tops = _parts([row for _, row in found])
    if labelled and not (sides and tops and set(sides) == set(tops)):
        raise NotSquare
    size, numbers = len(body), [line for line, _ in found[len(found) - len(body) :]]
    names = sides or tops
    if sides and tops and _counts(sides) and not all(map(_AUTOMATIC.fullmatch, tops)):
        names = tops
    states = Axis.named("state", names) if names and body else Axis("state", size)
    columns = _matched(sides, tops) if sides and tops else range(size)
    rows: list[int] = []
    target: list[int] = []
    cells: list[str] = []
    for s, row in enumerate(body):
        kept = [cell not in _ZEROS for cell in row]
        rows += [s] * sum(kept)
        target += compress(columns, kept)
        cells += compress(row, kept)
    state, successor = (target, rows) if transposed else (rows, target)
    if idle := sorted(set(range(size)).difference(state)):
        raise InputError(f"the probabilities of state {(names or range(size))[idle[0]]!r} are 0")
    written = distinct_cells(cells, lambda i: f"a probability on line {numbers[rows[i]]}")
    [shares] = with_decimal_points(delimiter, written)
    return RawModel.of_entries(
        states, Axis("action", 1), state, [0] * len(state), successor, shares
    )


def _is_title(row: list[str]) -> bool:
    filled = list(filter(None, row))
    return len(filled) == 1 and not _NUMBER.fullmatch(filled[0])


def _parts(rows: list[list[str]]) -> tuple[list[list[str]], list[str] | None, list[str] | None]:
    """The numbers, and the labels of the rows and of the columns. The shape says which exist."""
    if len(rows) > 1 and len(rows[0]) + 1 == len(rows[1]):  # R's write.table has no corner
        rows[0].insert(0, "")
    used = {i for row in rows for i in compress(count(), row)}
    if not used or min(map(len, rows)) <= max(used):
        raise NotSquare("its rows differ in length")
    span = slice(min(used), max(used) + 1)
    rows = [row[span] for row in rows]
    top, side = rows[0], [row[0] for row in rows]
    if len(top) == len(side):
        twice = len(set(top[1:]) & set(side[1:]) - {""}) == len(top) - 1
        if _NUMBER.fullmatch(top[0]) or not (twice or _are_labels(top[1:])):
            return rows, None, None
    if len(top) == len(side) or (_are_words(top[1:]) and _are_words(side[1:])):
        return [row[1:] for row in rows[1:]], side[1:], top[1:]
    if len(top) + 1 == len(side) and _are_labels(top):
        return rows[1:], None, top
    if len(top) == len(side) + 1 and _are_labels(side):
        return [row[1:] for row in rows], side, None
    raise NotSquare(f"it has {len(side):,} rows and {len(top):,} columns")


def _are_labels(cells: Sequence[str]) -> bool:
    """Words, or rising integers: a spare row of probabilities is neither."""
    numbers = [n for n in map(whole_number, cells) if n is not None]
    rising = len(numbers) == len(cells) and all(a < b for a, b in pairwise(numbers))
    return rising or _are_words(cells)


def _are_words(cells: Sequence[str]) -> bool:
    return all(cells) and not any(map(_NUMBER.fullmatch, cells))


def _matched(sides: list[str], tops: list[str]) -> Sequence[int]:
    """The row that each column stands for."""
    for same in str, _loosely:
        rows = {same(name): i for i, name in enumerate(sides)}
        if len(rows) == len(sides) == len(tops) and rows.keys() == set(map(same, tops)):
            return [rows[same(name)] for name in tops]
    unrelated = set(sides).isdisjoint(tops)
    if len(sides) == len(tops) and unrelated and (_counts(sides) or _counts(tops)):
        return range(len(sides))
    raise InputError(
        f"the rows are {listing(sides)}, but the columns are {listing(tops)}; "
        "give both the same labels"
    )


def _loosely(name: str) -> int | str:
    """R heads the columns 1 and "light rain" with X1 and light.rain."""
    number = whole_number(name.removeprefix("X"))
    return spelling(name) if number is None else number


def _counts(labels: list[str]) -> bool:
    """Whether they are what pandas or R puts for want of labels: 0, 1, ... or V1, V2, ..."""
    numbers = [whole_number(re.sub("^[VX]", "", name)) for name in labels]
    return numbers[0] in (0, 1) and numbers == [numbers[0] + k for k in range(len(labels))]
