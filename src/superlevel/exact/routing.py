"""Choosing a method from an ordered table, and keeping a record of the methods that ran."""

from collections.abc import Callable, Iterable
from contextvars import ContextVar
from typing import Any, Generic, NamedTuple, Self, TypeVar

Problem = TypeVar("Problem")
Answer = TypeVar("Answer")

_record: ContextVar[dict[str, None] | None] = ContextVar("routes", default=None)


class Route(NamedTuple, Generic[Problem, Answer]):
    """A method for the problems that it suits. Its attempt gives None to leave one to the next."""

    name: str
    suits: Callable[[Problem], object]
    attempt: Callable[..., Answer | None]


def always(_: object) -> bool:
    return True


def follow(routes: Iterable[Route[Problem, Answer]], problem: Problem, *arguments: Any) -> Answer:
    """The answer of the first route that suits the problem and does not give it up."""
    for name, suits, attempt in routes:
        if suits(problem):
            note(name)
            if (answer := attempt(problem, *arguments)) is not None:
                return answer
    raise AssertionError("the last route of a table must take every problem")


def note(name: str) -> None:
    if (record := _record.get()) is not None:
        record[name] = None


class Recording(dict[str, None]):
    """Its keys are the routes that run inside the `with`, in the order of their first start."""

    def __enter__(self) -> Self:
        self._token = _record.set(self)
        return self

    def __exit__(self, *_: object) -> None:
        _record.reset(self._token)
