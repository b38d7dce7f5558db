"""Random edits of a tape, which a climb tries."""

import math
import random
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from superlevel.runner.cases.sources import Drawn
from superlevel.runner.tapes.edits import reindexed, with_entry, with_levels
from superlevel.strategies.scales import Scale, Weights
from superlevel.strategies.tape import Grid, Key, Tape
from superlevel.strategies.textures import Levels


def offspring(members: Sequence[Drawn], chance: random.Random) -> tuple[Tape, bytes]:
    """The choices of a new case, from a population that is listed best first."""
    parent = members[0] if chance.random() < 0.8 else chance.choice(members)
    tape, noise = parent.tape, bytearray(parent.noise or b"")
    if len(members) > 2 and tape.grids and chance.random() < 0.15:
        better, worse = sorted(chance.sample(range(len(members)), 2))
        factor = chance.choice((-0.5, -0.25, 0.5, 1, 1, 2, 4))
        return _along(tape, members[better].tape, members[worse].tape, factor), bytes(noise)
    for _ in range(chance.choice((1, 1, 1, 1, 2, 2, 3))):
        if noise and (not tape.grids or chance.random() < 0.3):
            place = chance.randrange(len(noise))
            step = round(chance.gauss(0, 4)) or 1
            noise[place] = chance.choice((chance.randrange(256), noise[place] + step)) % 256
        else:
            tape = _mutation(tape, chance.choice(members).tape, chance)
    return tape, bytes(noise)


def _rows(levels: Levels) -> Levels:
    return levels.reshape(-1, levels.shape[-1] if levels.ndim else 1)


def _positions(scale: Scale, row: Levels) -> NDArray[np.float64]:
    positions = np.array([scale.position(level) for level in row.tolist()])
    return positions / (positions.max() or 1) if isinstance(scale, Weights) else positions


def _place(
    scale: Scale, row: Levels, before: NDArray[np.float64], after: NDArray[np.float64]
) -> None:
    """Move a row in place. Weights count only as ratios, so they are scaled and not clipped."""
    if isinstance(scale, Weights):
        row[:] = list(map(scale.level_at, (after / max(after.max(), 1e-9)).tolist()))
    else:
        for i in np.flatnonzero(before != after):
            row[i] = scale.level_at(float(after[i]))


def _along(tape: Tape, better: Tape, worse: Tape, factor: float) -> Tape:
    """Further in the direction that leads from one member to a better one."""
    for key, grid in tape.grids.items():
        ahead, behind = better.grids.get(key), worse.grids.get(key)
        if not (grid.scale and grid.levels.size and ahead and behind):
            continue
        if _are_alike(grid, ahead) and _are_alike(grid, behind):
            levels = grid.levels.copy()
            for rows in zip(*map(_rows, (levels, ahead.levels, behind.levels)), strict=True):
                if (rows[1] != rows[2]).any():
                    here, one, other = (_positions(grid.scale, row) for row in rows)
                    _place(grid.scale, rows[0], here, here + factor * (one - other))
            tape = with_levels(tape, key, levels)
    return tape


def _mutation(tape: Tape, peer: Tape, chance: random.Random) -> Tape:
    """One entry or one row changed or, now and then, a size changed by one."""
    resizable = [key for key, size in tape.sizes.items() if size.low < size.high]
    editable = {key: g for key, g in tape.grids.items() if g.options > 1 and g.levels.size}
    if resizable and (not editable or chance.random() < 0.08):
        return _resized(tape, chance.choice(resizable), chance)
    if not editable:
        return tape
    (key,) = chance.choices(list(editable), [math.sqrt(g.levels.size) for g in editable.values()])
    grid = editable[key]
    levels = grid.levels.copy()
    rows = _rows(levels)
    row, column = rows[chance.randrange(len(rows))], chance.randrange(rows.shape[1])
    kind = chance.random()
    if levels.ndim and kind < (0.2 if isinstance(grid.scale, Weights) else 0.08):
        row[:] = 0
        row[column] = grid.options - 1 if isinstance(grid.scale, Weights) else 1
    elif levels.size > 1 and kind > 0.92:
        _copy_within(tape, grid, row, column, chance)
    elif grid.scale and kind < 0.85:
        _slide(grid.scale, row, column, _distance(grid, peer.grids.get(key)), chance)
    else:
        return _other_option(tape, key, chance)
    return with_levels(tape, key, levels)


def _distance(grid: Grid, other: Grid | None) -> float:
    """How far apart two members are in one table, which shrinks as a climb closes in."""
    if not (grid.scale and other and _are_alike(grid, other)):
        return 0
    rows = zip(_rows(grid.levels), _rows(other.levels), strict=True)
    pairs = [pair for pair in rows if (pair[0] != pair[1]).any()]
    gaps = (abs(_positions(grid.scale, a) - _positions(grid.scale, b)).max() for a, b in pairs[:2])
    return float(max(gaps, default=0))


def _are_alike(one: Grid, other: Grid) -> bool:
    same_options = one.scale is other.scale and one.options == other.options
    return same_options and one.levels.shape == other.levels.shape


def _slide(scale: Scale, row: Levels, column: int, distance: float, chance: random.Random) -> None:
    before = _positions(scale, row)
    after, kind = before.copy(), chance.random()
    if kind < 0.3:
        after[column] = chance.choice([end for end in (0, 1) if end != before[column]])
    elif kind < 0.4:
        after[column] = chance.random()
    else:
        longest = distance if distance and kind < 0.65 else 0.5
        step = chance.choice((-1, 1)) * longest * 10 ** (-2.5 * chance.random() ** 2)
        after[column] += (
            step if 0 < before[column] < 1 else math.copysign(step, 0.5 - after[column])
        )
    _place(scale, row, before, after)


def _copy_within(tape: Tape, grid: Grid, row: Levels, column: int, chance: random.Random) -> None:
    """Ties and near-ties: a row or an entry becomes like another, here or in a similar table."""
    alike = [other for other in tape.grids.values() if _are_alike(grid, other)]
    rows = _rows(chance.choice(alike).levels)
    model = rows[chance.randrange(len(rows))]
    if isinstance(grid.scale, Weights) or chance.random() < 0.3:
        row[:] = model
    else:
        row[column] = model[chance.randrange(len(model))]
    if grid.scale and chance.random() < 0.5:
        before = _positions(grid.scale, row)
        after = before.copy()
        after[column] += chance.choice((-1, 1)) * 10 ** chance.uniform(-6, -1)
        _place(grid.scale, row, before, after)


def _other_option(tape: Tape, key: Key, chance: random.Random) -> Tape:
    grid = tape.grids[key]
    position, last = chance.randrange(grid.levels.size), grid.options - 1
    present = int(grid.levels.flat[position])
    anywhere = (chance.randint(0, last) for _ in range(3))
    nearby = (min(max(present + step, 0), last) for step in (-1, 1))
    levels = [level for level in (0, 1, last, *anywhere, *nearby) if level != present]
    return with_entry(tape, key, position, chance.choice(levels))


def _resized(tape: Tape, key: Key, chance: random.Random) -> Tape:
    size = tape.sizes[key]
    kept = list(range(size.value))
    if size.value == size.high or (size.value > size.low and chance.random() < 0.65):
        kept.pop(chance.randrange(size.value))
    elif kept:
        kept.append(chance.choice(kept))
    else:
        return Tape({**tape.sizes, key: replace(size, value=1)}, tape.grids)
    return reindexed(tape, key, kept)
