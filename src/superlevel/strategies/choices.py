"""How generators ask for their choices, so that a search can edit a case without leaving its class.

A generator is a function from `Choices` to a value. It must give a valid value for *any* answers,
and a plainer one for earlier options. Hypothesis supplies the answers, unless a search is
steering. Then they come from a tape that the search edits: it deletes a state by deleting that
position from every table with a "state" axis, and runs the generator again. So a shrunk
counterexample is always a value that the generator could have drawn.
"""

import math
import random
from collections.abc import Callable, Collection, Sequence
from functools import cache, lru_cache
from typing import Any, TypeVar
from weakref import WeakKeyDictionary

import numpy as np
from hypothesis import strategies as st
from hypothesis.errors import InvalidArgument

from superlevel.strategies.scales import FINE, Scale
from superlevel.strategies.tape import SESSION, Dimension
from superlevel.strategies.textures import Levels, levels_from

T = TypeVar("T")

# Hypothesis charges per draw far more than per byte, so answers are cut from blocks of bytes.
_BLOCK_BYTES, _LARGEST_DRAWN_TABLE = 128, 256
_MOST_TO_MERGE, _MOST_TO_DELETE = 6, 16  # positions of an axis
_BLOCKS = st.binary(min_size=_BLOCK_BYTES, max_size=_BLOCK_BYTES)
_integers = lru_cache(256)(st.integers)
_BUILDERS: WeakKeyDictionary[st.SearchStrategy[Any], Callable[["Choices"], Any]]
_BUILDERS = WeakKeyDictionary()


class Choices:
    def __init__(
        self,
        draw: Callable[[st.SearchStrategy[Any]], Any],
        opener: Callable[[st.SearchStrategy[Any]], Callable[["Choices"], Any] | None] | None = None,
    ) -> None:
        self._draw, self._opener = draw, opener or builder
        self._session = SESSION.get()  # None under a plain `@given`, where nothing is recorded
        self._unused = b""
        self._highs: dict[str, int] = {}
        self._removed: dict[str, dict[int, int]] = {}

    def draw(self, strategy: st.SearchStrategy[T]) -> T:
        """A value from another strategy. A search can edit it best if that is a generator too."""
        build = self._opener(strategy)
        value: T = build(self) if build else self._draw(strategy)
        return value

    def size(self, axis: str, low: int, high: int) -> int:
        """How many there are of something, such as "state": the name that tables use for it."""
        self._highs[axis], self._removed[axis] = high, {}

        def drawn() -> int:
            return self._drawn_size(axis, low, high) if low < high else low

        return self._session.size(axis, low, high, drawn) if self._session else drawn()

    def _drawn_size(self, axis: str, low: int, high: int) -> int:
        """An integer, which Hypothesis lowers to delete the last position.

        Each other way to remove a position has a switch of two bytes, which acts when both are 0.
        So chance almost never sets one, and shrinking tries them all.
        """
        count: int = self._draw(_integers(low, high))
        removals, removed = _removals(high), self._removed[axis]
        switches = memoryview(self._bytes(2 * len(removals))).cast("H")
        for switch, (gone, heir) in zip(switches, removals, strict=True):
            if switch or max(gone, heir) >= count or gone in removed or heir in removed:
                continue
            if count - len(removed) > low:
                removed[gone] = heir
        return count - len(removed)

    def pick(self, name: str, options: Sequence[T]) -> T:
        """One of at most 256 options, which are listed plainest first."""
        value: T = _lookup(options)(int(self._levels(name, options, ())))
        return value

    def table(self, name: str, options: Sequence[Any], *axes: Dimension) -> list[Any]:
        """Nested lists of options, for axes such as `("state", 3), ("action", 2)`."""
        levels = self._levels(name, options, axes)
        nested = list(map(_lookup(options), levels.ravel().tolist()))
        for position in reversed(range(1, len(axes))):
            width, count = levels.shape[position], math.prod(levels.shape[:position])
            nested = [nested[i * width : (i + 1) * width] for i in range(count)]
        return nested

    def _levels(self, name: str, options: Sequence[Any], axes: tuple[Dimension, ...]) -> Levels:
        if not 0 < len(options) <= FINE:
            raise InvalidArgument(f"'{name}' needs from 1 to 256 options, not {len(options)}")
        if self._session is None:
            return self._drawn_levels(options, axes)
        return self._session.levels(name, options, axes, self._drawn_levels)

    def _drawn_levels(self, options: Sequence[Any], axes: tuple[Dimension, ...]) -> Levels:
        """Cut from the largest shape, so that when Hypothesis lowers a size the rest stays put."""
        shape = tuple([length for _, length in axes])
        largest = tuple([max(self._highs.get(axis, 0), length) for axis, length in axes])
        if largest == shape or math.prod(largest) >= _LARGEST_DRAWN_TABLE:
            return levels_from(self._bytes(math.prod(shape) + 1), options, shape)
        whole = levels_from(self._bytes(math.prod(largest) + 1), options, largest)
        for position, (axis, length) in enumerate(axes):
            whole = _cut(whole, position, length, self._removed.get(axis, {}))
        return whole

    def _bytes(self, count: int) -> bytes:
        if count > _LARGEST_DRAWN_TABLE:  # a large table is expanded from a few bytes
            start = self._bytes(9)
            rest = random.Random(start).randbytes(count - 1) if any(start) else bytes(count - 1)
            return start[:1] + rest
        while len(self._unused) < count:
            self._unused += self._draw(_BLOCKS)
        taken, self._unused = self._unused[:count], self._unused[count:]
        return taken


@cache
def _removals(positions: int) -> list[tuple[int, int]]:
    """Pairs of a position and the one that it is merged into; merged into itself, it is deleted."""
    last_first = range(positions)[::-1] if positions <= _MOST_TO_DELETE else ()
    if positions > _MOST_TO_MERGE:
        return [(gone, gone) for gone in last_first]
    return [(gone, heir) for gone in last_first for heir in range(positions)]


def _cut(levels: Levels, axis: int, length: int, removed: dict[int, int]) -> Levels:
    """The first positions that are not removed. An heir takes the higher level of the two."""
    kept = [position for position in range(levels.shape[axis]) if position not in removed]
    if not removed or len(kept) < length:
        return levels.take(range(length), axis)
    slices = levels.swapaxes(0, axis)
    for gone, heir in removed.items():
        slices[heir] = np.maximum(slices[heir], slices[gone])
    return levels.take(kept[:length], axis)


def _lookup(options: Sequence[Any]) -> Callable[[int], Any]:
    return options.lookup if isinstance(options, Scale) else options.__getitem__


def require_kind(kind: str, known: Collection[str]) -> None:
    if kind not in known:
        raise InvalidArgument(f"kind is {kind!r}; use one of {', '.join(known)}")


def builder(strategy: st.SearchStrategy[T]) -> Callable[[Choices], T] | None:
    """The generator behind a strategy, if it is one of ours."""
    return _BUILDERS.get(strategy)


def generator(build: Callable[[Choices], T]) -> st.SearchStrategy[T]:
    """The Hypothesis strategy of a generator."""
    strategy = _generated(build)
    _BUILDERS[strategy] = build
    return strategy


@st.composite
def _generated(draw: st.DrawFn, build: Callable[[Choices], T]) -> T:
    return build(Choices(draw))
