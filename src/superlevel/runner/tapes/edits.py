"""Edits of a tape: smaller ones for shrinking, and all the plain ones."""

import itertools
import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from superlevel.strategies.scales import FINE, Weights
from superlevel.strategies.tape import Grid, Key, Tape
from superlevel.strategies.textures import Levels


def shape(tape: Tape) -> tuple[int, int]:
    """Orders cases by their number of states, then by all their sizes together."""
    sizes = tape.sizes.items()
    states = sum(size.value for (axis, _), size in sizes if axis == "state")
    return states, sum(size.value for _, size in sizes)


def detail(tape: Tape) -> tuple[int, int]:
    grids = tape.grids.values()
    return sum(grid.levels.size for grid in grids), sum(int(grid.levels.sum()) for grid in grids)


def with_levels(tape: Tape, key: Key, levels: Levels) -> Tape:
    grid = tape.grids[key]
    return Tape(tape.sizes, {**tape.grids, key: Grid(levels, grid.axes, grid.options, grid.scale)})


def with_entry(tape: Tape, key: Key, position: int, level: int) -> Tape:
    levels = tape.grids[key].levels.copy()
    levels.flat[position] = level
    return with_levels(tape, key, levels)


def reindexed(tape: Tape, key: Key, kept: list[int], merge: tuple[int, int] | None = None) -> Tape:
    """Keep these positions of one axis, in every table that has it.

    `merge` first folds one position into another, in tables such as a kernel that have the axis
    twice, so that what led to a deleted state leads to its stand-in.
    """
    size = tape.sizes[key]
    grids = dict(tape.grids)
    for name, grid in tape.grids.items():
        levels = grid.levels
        along = [i for i, axis in enumerate(grid.axes) if axis == key[0]]
        along = [i for i in along if levels.shape[i] >= size.value]
        if merge and len(along) > 1:
            levels = levels.copy()
            view = np.moveaxis(levels, along[-1], 0)
            view[merge[1]] = np.maximum(view[merge[1]], view[merge[0]])
        for i in along:
            levels = np.take(levels, kept + list(range(size.value, levels.shape[i])), axis=i)
        grids[name] = replace(grid, levels=levels)
    return Tape({**tape.sizes, key: replace(size, value=len(kept))}, grids)


def deletions(tape: Tape) -> Iterator[Tape]:
    """Without half, or one, of the states, actions, layers, or whatever else has a size."""
    for key, size in tape.sizes.items():
        everything = list(range(size.value))
        if size.value // 2 >= max(size.low, 2):
            yield reindexed(tape, key, everything[: size.value // 2])
            yield reindexed(tape, key, everything[-(size.value // 2) :])
        for gone in reversed(everything) if size.value > size.low else ():
            kept = [i for i in everything if i != gone]
            yield reindexed(tape, key, kept)
            if any(grid.axes.count(key[0]) > 1 for grid in tape.grids.values()):
                yield from (reindexed(tape, key, kept, (gone, other)) for other in kept[:4])


def _plainer_levels(grid: Grid, level: int) -> list[int]:
    if grid.scale and level >= FINE:
        return grid.scale.plainer(level)
    return sorted({*range(6), level // 2, level - 2, level - 1} & {*range(level)})


def plainer_entries(tape: Tape, key: Key, position: int) -> Iterator[Tape]:
    grid = tape.grids[key]
    for level in _plainer_levels(grid, int(grid.levels.flat[position])):
        yield with_entry(tape, key, position, level)


def plainer_rows(tape: Tape, key: Key, position: int) -> Iterator[Tape]:
    """The row of weights that starts here, in smaller integers of about the same ratios."""
    grid = tape.grids[key]
    scale, width = grid.scale, grid.levels.shape[-1] if grid.levels.ndim else 1
    if not isinstance(scale, Weights) or position % width:
        return
    weights = list(map(scale.value, grid.levels.flat[position : position + width].tolist()))
    for top in (1, 2, 3, 4, 5, 7, 9, 12, 19, 49, 99, 300, 999, 10**4, 10**5):
        if top < max(weights):
            levels = grid.levels.copy()
            rounded = (max(round(top * w / max(weights)), int(w > 0)) for w in weights)
            levels.flat[position : position + width] = list(map(scale.level_of, rounded))
            yield with_levels(tape, key, levels)


def flattenings(tape: Tape, key: Key) -> Iterator[Tape]:
    """A whole table made plainer at once, then each of its rows."""
    grid = tape.grids[key]
    levels = grid.levels
    for ceiling in (0, 1, 3):
        if levels.max(initial=0) > ceiling:
            yield with_levels(tape, key, np.asarray(np.minimum(levels, ceiling)))
    for level in map(int, np.unique(levels)[::-1]):
        # Equal entries often matter only in being equal, so they move together.
        for lower in _plainer_levels(grid, level) if np.count_nonzero(levels == level) > 1 else ():
            yield with_levels(tape, key, np.where(levels == level, lower, levels))
    for row in np.ndindex(levels.shape[:-1]) if levels.ndim > 1 else ():
        values = levels[row]
        ranks = np.searchsorted(np.unique(np.append(values, 0)), values)
        for plainer in (0 * values, values == values.max(initial=1), values > 0, ranks):
            if plainer.sum() < values.sum() and plainer.max() < grid.options:
                changed = levels.copy()
                changed[row] = plainer
                yield with_levels(tape, key, changed)


def enlargements(tape: Tape) -> Iterator[Tape]:
    """The plainest tape of each shape that is one larger."""
    for key, size in tape.sizes.items():
        if size.value < size.high:
            yield Tape({**tape.sizes, key: replace(size, value=size.value + 1)})


def plain_tapes(tape: Tape, limit: int) -> Iterator[Tape]:
    """Every tape of this shape over the first few options of each table, if `limit` allows."""
    grids = tape.grids
    for depth in (4, 3, 2):
        ranges = [range(min(g.options, depth)) for g in grids.values() for _ in g.levels.flat]
        if math.prod(map(len, ranges)) <= limit:
            break
    else:
        return
    for flat in itertools.product(*ranges):
        entries = iter(flat)
        filled = {
            key: np.fromiter(entries, np.int64, grid.levels.size).reshape(grid.levels.shape)
            for key, grid in grids.items()
        }
        yield Tape(tape.sizes, {key: replace(grids[key], levels=filled[key]) for key in grids})
