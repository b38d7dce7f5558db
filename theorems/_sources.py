"""A source, and its statements with the claims that test them."""

from collections.abc import Sequence
from typing import NamedTuple


class Statement(NamedTuple):
    place: str
    says: str
    claims: Sequence[str] = ()
    untested: str = ""


class Source(NamedTuple):
    """`name` is the first part of its claims' ids. `caveat` applies to all of them."""

    name: str
    authors: str
    title: str
    caveat: str
    statements: Sequence[Statement]


def row(place: str, says: str, *claims: str, untested: str = "") -> Statement:
    return Statement(place, says, claims, untested)
