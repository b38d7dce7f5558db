"""Confidence boxes: an interval from `low` to `high` around each entry of the reference kernel."""

from collections.abc import Callable
from fractions import Fraction

from superlevel import inputs
from superlevel.episodic import Kernel, Layout, inner
from superlevel.exact.numbers import Table
from superlevel.strategies import episode_kernels, layouts

from ._formulas import Vector
from ._inputs import any_policy, one_over

BOXES = inputs(
    layout=layouts(min_horizon=2, max_horizon=3, min_width=2, max_actions=2),
    _kernels=lambda layout: episode_kernels(layout, 3),
    _width=one_over("width", 4, 1, 20),
    reference=lambda _kernels: _kernels[0],
    low=lambda reference, _kernels, _width: moved(reference, _kernels[1], -_width),
    high=lambda reference, _kernels, _width: moved(reference, _kernels[2], _width),
    policy=any_policy,
)


def moved(kernel: Kernel, margins: Kernel, width: Fraction) -> Kernel:
    def entry(p: Fraction, margin: Fraction) -> Fraction:
        return min(max(p + width * margin, Fraction()), Fraction(1))

    return tuple(
        tuple(tuple(map(entry, *rows)) for rows in zip(*tables, strict=True))
        for tables in zip(kernel, margins, strict=True)
    )


def box_minimum(low: Vector, high: Vector, values: Vector, *, reverse: bool = False) -> Fraction:
    """The least mean that a pair's box gives the next layer's values."""
    chances, spare = list(low), 1 - sum(low)
    for j in sorted(range(len(values)), key=values.__getitem__, reverse=reverse):
        extra = min(spare, high[j] - low[j])
        chances[j] += extra
        spare -= extra
    return inner(chances, values)


def box_maximum(low: Vector, high: Vector, values: Vector) -> Fraction:
    return box_minimum(low, high, values, reverse=True)


def reach(
    extreme: Callable[..., Fraction], layout: Layout, low: Kernel, high: Kernel, policy: Table
) -> list[Fraction]:
    """For each state, up with `box_maximum` and dn with `box_minimum`."""

    def step_back(s: int, values: Vector) -> Fraction:
        boxes = zip(low[s], high[s], strict=True)
        return inner(policy[s], [extreme(*box, values) for box in boxes])

    chances = []
    for target, h in enumerate(layout.layer_of):
        values = [Fraction(s == target) for s in layout.ranges[h]]
        for layer in reversed(layout.ranges[:h]):
            values = [step_back(s, values) for s in layer]
        chances.append(values[0])
    return chances
