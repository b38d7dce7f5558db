"""Inputs that several claims share."""

from collections.abc import Callable
from fractions import Fraction
from typing import Any

from superlevel import Assumption, inputs
from superlevel.episodic import Kernel, Layout
from superlevel.exact.numbers import Table
from superlevel.strategies import (
    Choices,
    episode_kernels,
    episode_policies,
    episode_tables,
    layouts,
    vectors,
)

from ._formulas import Vector


def one_of(name: str, *options: Any) -> Callable[[Choices], Any]:
    return lambda choices: choices.pick(name, options)


def one_over(name: str, *denominators: int) -> Callable[[Choices], Fraction]:
    return one_of(name, *(Fraction(1, n) for n in denominators))


def count(axis: str, low: int, high: int) -> Callable[[Choices], int]:
    return lambda choices: choices.size(axis, low, high)


def any_kernel(choices: Choices, layout: Layout) -> Kernel:
    return choices.draw(episode_kernels(layout))[0]


def any_policy(choices: Choices, layout: Layout) -> Table:
    return choices.draw(episode_policies(layout))[0]


def any_table(choices: Choices, layout: Layout) -> Table:
    return choices.draw(episode_tables(layout))[0]


def by_state(choices: Choices, layout: Layout, most: int = 1) -> Vector:
    return tuple(row[0] for row in choices.draw(episode_tables(layout, high=most))[0])


def by_episode(choices: Choices, _episodes: int) -> Vector:
    return choices.draw(vectors(_episodes, low=0, high=1, axis="episode"))


# The episode's kernel is P_t, and the reference is any other kernel P.
EPISODE = inputs(
    layout=layouts(min_horizon=2, max_horizon=4, min_width=2, max_actions=2),
    _certain=one_of("certain", True, False),
    _kernels=lambda layout, _certain: episode_kernels(layout, 2, deterministic=_certain),
    kernel=lambda _kernels: _kernels[0],
    reference=lambda _kernels: _kernels[1],
    losses=any_table,
    policy=any_policy,
)

# In episode t, corruption moves the chance of reaching one state by at most shifts[t].
SHIFTS = inputs(
    _episodes=count("episode", 1, 12),
    shifts=by_episode,
    _share=one_of("guess", 1, 1, 2),
    guess=lambda shifts, _share: 2 * sum(shifts) * _share,
)
GUESS = Assumption(
    name="guess",
    meaning="the guess $G$ is at least the corruption",
    holds=lambda guess, shifts: guess >= 2 * sum(shifts),
    instead={"_share": one_over("guess", 2, 4)},
    expects="refuted",
)
