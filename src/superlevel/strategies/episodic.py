"""Strategies for layered episodic MDPs whose kernels and losses change from episode to episode.

Tables are drawn on a full grid of layers by states, and then cut to the layout, so that a search
can delete a layer, a state, an action or an episode from all of them at once.
"""

from collections.abc import Sequence
from fractions import Fraction
from typing import Any

from hypothesis.errors import InvalidArgument
from hypothesis.strategies import SearchStrategy

from superlevel.episodic import Adversary, Episode, History, Kernel, Layout
from superlevel.exact.numbers import Number, Table
from superlevel.strategies.choices import Choices, generator
from superlevel.strategies.numbers import between, normalised
from superlevel.strategies.scales import Weights

_WEIGHTS = Weights((0, 1, 2, 3, 5, 9))
_MOST_FINE_ROWS = 160  # each adds up to 23 bits to a common denominator, which has a limit


def _require_range(name: str, low: int, high: int) -> None:
    if not 1 <= low <= high:
        raise InvalidArgument(f"min_{name} and max_{name} must satisfy 1 <= {low} <= {high}")


def layouts(
    *,
    min_horizon: int = 1,
    max_horizon: int = 4,
    min_width: int = 1,
    max_width: int = 3,
    min_actions: int = 1,
    max_actions: int = 3,
) -> SearchStrategy[Layout]:
    _require_range("horizon", min_horizon, max_horizon)
    _require_range("actions", min_actions, max_actions)
    _require_range("width", min_width, max_width)

    def build(choices: Choices) -> Layout:
        horizon = choices.size("layer", min_horizon, max_horizon)
        width = choices.size("state", min_width, max_width)
        actions = choices.size("action", min_actions, max_actions)
        widths = choices.table(
            "width", (width, width, width, max(min_width, width - 1)), ("layer", horizon)
        )
        return Layout((1, *widths[1:], 1), actions)

    return generator(build)


def _by_state(
    choices: Choices, name: str, options: Sequence[Any], layout: Layout, count: int, *axes: Any
) -> list[list[Any]]:
    """For each of `count` episodes and each state, nested options along the other axes."""
    frame = ("episode", count), ("layer", layout.horizon), ("state", max(layout.layers))
    return [
        [cell for cells, size in zip(grid, layout.layers, strict=False) for cell in cells[:size]]
        for grid in choices.table(name, options, *frame, *axes)
    ]


def _weights(layout: Layout, count: int) -> Sequence[int]:
    rows = count * layout.ranges[-2].start * layout.actions
    return _WEIGHTS if rows <= _MOST_FINE_ROWS else tuple(_WEIGHTS)


def _point_mass(weights: Sequence[int]) -> tuple[Fraction, ...]:
    heaviest = weights.index(max(weights))
    return normalised([int(j == heaviest) for j in range(len(weights))])


def episode_kernels(
    layout: Layout, count: int = 1, *, deterministic: bool = False
) -> SearchStrategy[tuple[Kernel, ...]]:
    """Each layer of each kernel is its own, or else the same as in the first kernel."""

    shaped = _point_mass if deterministic else normalised

    def build(choices: Choices) -> tuple[Kernel, ...]:
        axes = ("action", layout.actions), ("state", max(layout.layers))
        drawn = [
            [
                tuple(shaped(row[: len(layout.successors(s))]) for row in rows)
                for s, rows in enumerate(weights)
            ]
            for weights in _by_state(
                choices, "kernel", _weights(layout, count), layout, count, *axes
            )
        ]
        frame = ("episode", count), ("layer", layout.horizon)
        shared = choices.table("shared", (False, False, True), *frame)
        return tuple(
            tuple(drawn[0 if shared[t][h] else t][s] for s, h in enumerate(layout.layer_of))
            for t in range(count)
        )

    return generator(build)


def episode_tables(
    layout: Layout, count: int = 1, *, low: Number = 0, high: Number = 1
) -> SearchStrategy[tuple[Table, ...]]:
    """Tables of numbers from low to high: by default, losses."""
    options = between(low, high)

    def build(choices: Choices) -> tuple[Table, ...]:
        drawn = _by_state(choices, "table", options, layout, count, ("action", layout.actions))
        return tuple(tuple(map(tuple, table)) for table in drawn)

    return generator(build)


def episode_policies(layout: Layout, count: int = 1) -> SearchStrategy[tuple[Table, ...]]:
    def build(choices: Choices) -> tuple[Table, ...]:
        drawn = _by_state(
            choices, "policy", _weights(layout, count), layout, count, ("action", layout.actions)
        )
        return tuple(tuple(map(normalised, table)) for table in drawn)

    return generator(build)


def histories(
    shapes: SearchStrategy[Layout] | None = None,
    *,
    min_episodes: int = 1,
    max_episodes: int = 3,
    one_kernel: bool = False,
    deterministic: bool = False,
    lowest_loss: Number = 0,
    with_bonuses: bool = False,
) -> SearchStrategy[History]:
    """Kernels, losses and policies, episode by episode; `with_bonuses` adds any Qhat and B >= 0.

    If `deterministic`, each row of each kernel has one successor.
    """
    _require_range("episodes", min_episodes, max_episodes)
    shape = layouts() if shapes is None else shapes

    def build(choices: Choices) -> History:
        layout, count = choices.draw(shape), choices.size("episode", min_episodes, max_episodes)
        kernels = choices.draw(episode_kernels(layout, count, deterministic=deterministic))
        parts = [
            kernels[:1] * count if one_kernel else kernels,
            choices.draw(episode_tables(layout, count, low=lowest_loss)),
            choices.draw(episode_policies(layout, count)),
        ]
        if with_bonuses:
            tables = episode_tables(layout, count, high=4)
            parts += [choices.draw(tables), choices.draw(tables)]
        return History(layout, tuple(Episode(*episode) for episode in zip(*parts, strict=True)))

    return generator(build)


def adversaries(
    shapes: SearchStrategy[Layout] | None = None, *, min_episodes: int = 1, max_episodes: int = 6
) -> SearchStrategy[Adversary]:
    drawn = histories(shapes, min_episodes=min_episodes, max_episodes=max_episodes)
    return generator(lambda choices: choices.draw(drawn).adversary)
