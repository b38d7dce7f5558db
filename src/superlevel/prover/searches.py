"""Searches are generators, so that several can take turns and each can be cut short."""

from collections.abc import Generator, Iterable
from typing import TypeVar

from superlevel.prover.ledger import Step

T = TypeVar("T")
# A search yields the work that it has done since its last yield, in about microseconds.
Search = Generator[float, None, Step | None]
BRIEF = 20_000  # of work: enough for a proof of a few lines


def race(searches: Iterable[Search]) -> Search:
    """The search that has done the least work goes next, until one finds a proof.

    A search yields a negative amount to let the others have a head start.
    """
    spent = dict.fromkeys(searches, 0.0)
    while spent:
        search = min(spent, key=spent.__getitem__)
        try:
            work = next(search)
        except StopIteration as stop:
            if stop.value:
                step: Step = stop.value
                return step
            del spent[search]
        else:
            spent[search] += abs(work) + 1
            yield max(work, 0)
    return None


def favoured(search: Search) -> Search:
    """Counts a third of its work, and so gets three turns for each of the others'."""
    try:
        while True:
            yield next(search) / 3
    except StopIteration as stop:
        step: Step | None = stop.value
        return step


def limited(
    search: Generator[float, None, T | None], work: float
) -> Generator[float, None, T | None]:
    try:
        while work > 0:
            work -= max(done := next(search), 1)
            yield done
    except StopIteration as stop:
        result: T | None = stop.value
        return result
    return None


def finished(search: Generator[float, None, T]) -> T:
    try:
        while True:
            next(search)
    except StopIteration as stop:
        result: T = stop.value
        return result
