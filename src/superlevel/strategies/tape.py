"""The choices behind one case, which a search records, edits and plays back."""

import math
import random
from collections import Counter
from collections.abc import Callable, Sequence
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from superlevel.strategies.scales import Scale, Weights
from superlevel.strategies.textures import RICH_TEXTURES, TEXTURES, Levels, levels_from

Dimension = tuple[str, int]  # an axis and its length
Key = tuple[str, int]  # a name, and how often it was asked for before


@dataclass(frozen=True)
class Size:
    value: int
    low: int
    high: int


@dataclass(frozen=True)
class Grid:
    """A table's answers, as positions in its list of options, or as finer levels of its `scale`."""

    levels: Levels
    axes: tuple[str, ...]
    options: int
    scale: Scale | None = None


@dataclass
class Tape:
    sizes: dict[Key, Size] = field(default_factory=dict)
    grids: dict[Key, Grid] = field(default_factory=dict)


@dataclass
class Session:
    """Records the choices behind one case. With a `script`, it also dictates them.

    What the script does not cover is drawn from `improviser`, or else is the plainest option.
    """

    script: Tape | None = None
    improviser: random.Random | None = None
    spread: int = 2  # how many values, from the lowest up, an improvised size may take
    rich: bool = False  # whether to improvise sizes near their top, and tables with all options
    tape: Tape = field(default_factory=Tape)
    asked: Counter[str] = field(default_factory=Counter)

    def _key(self, name: str) -> Key:
        self.asked[name] += 1
        return name, self.asked[name]

    def size(self, axis: str, low: int, high: int, drawn: Callable[[], int]) -> int:
        key = self._key(axis)
        if self.script is None or low == high:
            value = drawn()
        elif key in self.script.sizes:
            value = min(max(self.script.sizes[key].value, low), high)
        elif self.improviser:
            allowed = range(low, high + 1)[: self.spread]
            value = max(self.improviser.choices(allowed, k=6 if self.rich else 2))
        else:
            value = low
        self.tape.sizes[key] = Size(value, low, high)
        return value

    def levels(
        self,
        name: str,
        options: Sequence[Any],
        axes: tuple[Dimension, ...],
        drawn: Callable[[Sequence[Any], tuple[Dimension, ...]], Levels],
    ) -> Levels:
        key, shape = self._key(name), tuple([length for _, length in axes])
        count, scale = math.prod(shape), options if isinstance(options, Scale) else None
        if len(options) == 1 or not count:
            levels = np.zeros(shape, dtype=np.int64)
        elif self.script is None:
            levels = drawn(options, axes)
        elif (grid := self.script.grids.get(key)) and grid.levels.ndim == len(shape):
            levels = _fitted(grid, len(options), scale, shape)
        elif self.improviser:
            levels = self._improvised(self.improviser, options, shape)
        else:
            levels = np.zeros(shape, dtype=np.int64)
        self.tape.grids[key] = Grid(levels, tuple([axis for axis, _ in axes]), len(options), scale)
        return levels

    def _improvised(
        self, chance: random.Random, options: Sequence[Any], shape: tuple[int, ...]
    ) -> Levels:
        count = math.prod(shape)
        # Weights from the whole range make chains that mix at once. A climb leaves those, but rich
        # cases are for where none helps, and rare failures mostly need rare transitions.
        whole_range = 0.1 if self.rich and isinstance(options, Weights) else 0.5
        if isinstance(options, Scale) and chance.random() < whole_range:
            # What falls beyond an end is clipped to it, and worst cases live there.
            beyond = chance.choice((0.05, 0.3, 1.0)) if shape else 0.05
            levels = [options.level_at(chance.uniform(-beyond, 1 + beyond)) for _ in range(count)]
            return np.array(levels, dtype=np.int64).reshape(shape)
        texture = chance.randrange(RICH_TEXTURES if self.rich else len(TEXTURES))
        return levels_from(bytes([texture]) + chance.randbytes(count), options, shape)


SESSION: ContextVar[Session | None] = ContextVar("session", default=None)


def _fitted(grid: Grid, options: int, scale: Scale | None, shape: tuple[int, ...]) -> Levels:
    """The script's answers, though the table's shape or options may have changed since."""
    if grid.levels.shape == shape and grid.options <= options and type(grid.scale) is type(scale):
        return grid.levels
    levels = np.zeros(shape, dtype=np.int64)
    shared = tuple(slice(min(pair)) for pair in zip(shape, grid.levels.shape, strict=True))
    levels[shared] = grid.levels[shared]
    fitted = [
        level if scale and scale.has(level) else min(max(level, 0), options - 1)
        for level in levels.ravel().tolist()
    ]
    return np.array(fitted, dtype=np.int64).reshape(shape)
