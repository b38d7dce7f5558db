"""The report's figures for this source, each under the name of the data that a claim records.

Floats are only for drawing: each caption says what was established.
"""

from collections.abc import Iterator
from fractions import Fraction
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from superlevel.exact.numbers import rational
from superlevel.plots import BLUE, GREY, ORANGE
from superlevel.plots.path import path_figure
from superlevel.tabular import MDP, connect, gain

Plots = Iterator[tuple[str, str, Figure]]  # title, caption, figure

_PALE_BLUE = "#cfe3f2"
_GRID = [Fraction(n, 40) for n in range(41)]


def _surface(
    name: str, data: Any, x: Any, y: Any, view: tuple[int, int], box: tuple[float, ...]
) -> Figure:
    """Both functions are even in x, and their terms are those for x >= 0."""
    terms = [(i, j, float(rational(coefficient))) for i, j, coefficient in data["terms"]]

    def height(x: Any, y: Any) -> Any:
        return sum(coefficient * abs(x) ** i * y**j for i, j, coefficient in terms)

    figure = Figure()
    axes: Any = figure.add_axes((0, 0.06, 0.88, 0.92), projection="3d", computed_zorder=False)
    style = {"cmap": "YlGnBu_r", "linewidth": 0, "antialiased": False, "rasterized": True}
    axes.plot_surface(x, y, height(x, y), rstride=1, cstride=1, **style)
    across, along = np.array([[float(rational(n)) for n in p] for p in data["stationary"]]).T
    axes.plot(across, along, height(across, along), "o", color=ORANGE, mec="white", ms=7)
    axes.view_init(*view)
    axes.set(xlabel="$x$", ylabel="$y$", zlabel=f"${name}(x, y)$", box_aspect=box)
    axes.locator_params(nbins=4, integer=True)
    return figure


def hills(data: Any) -> Plots:
    (left, right), (bottom, top) = data["x"], data["y"]
    x, y = np.meshgrid(np.linspace(left, right, 121), np.linspace(bottom, top, 25))
    caption = (
        "Its two stationary points (dots) are global maximisers. A valley lies between them, so a "
        "high superlevel set has two pieces."
    )
    yield (
        "The function $f$ of the paper's Figure 1",
        caption,
        _surface("f", data, x, y, (14, -76), (5, 3, 3)),
    )


def volcano(data: Any) -> Plots:
    radius, angle = np.meshgrid(np.linspace(0, 2.05, 55), np.linspace(0, 2 * np.pi, 61))
    x, y = radius * np.cos(angle), radius * np.sin(angle)
    figure = _surface("g", data, x, y, (58, -70), (4, 4, 1.6))
    caption = (
        "Every superlevel set is a disc or a ring, and so connected. Yet the origin (dot), at the "
        "bottom of the crater, is a stationary point that is not optimal."
    )
    yield "The function $g$ of the paper's Figure 1", caption, figure


def _example(data: Any) -> tuple[MDP, Fraction]:
    return MDP(data["transitions"], data["rewards"]), rational(data["level"])


def superlevel_set(data: Any) -> Plots:
    mdp, level = _example(data)
    path = connect(mdp, *data["ends"])
    returns = [[float(gain(mdp, [[p, 1 - p], [q, 1 - q]])) for p in _GRID] for q in _GRID]
    points = np.array([[float(row[0]) for row in path.at(x)] for x in _GRID])
    figure = Figure(layout="constrained")
    axes, ticks = figure.subplots(), np.array(_GRID, dtype=float)
    region = axes.contourf(ticks, ticks, returns, [float(level), 2], colors=[_PALE_BLUE])
    contours = axes.contour(ticks, ticks, returns, 5, colors=GREY, linewidths=0.4)
    axes.clabel(contours, fontsize=8)
    (curve,) = axes.plot(*points.T, color=BLUE, linewidth=2.5)
    (line,) = axes.plot(*points[[0, -1]].T, "--", color=ORANGE, linewidth=2)
    axes.plot(*points[[0, -1]].T, "o", color="black", clip_on=False, zorder=5)
    axes.set(
        xlabel="probability of action 0 in state 0", ylabel="probability of action 0 in state 1"
    )
    figure.legend(
        [region.legend_elements()[0][0], curve, line],
        [f"return \N{GREATER-THAN OR EQUAL TO} {level}", "certified path", "straight line"],
        loc="outside upper center",
        ncols=3,
        frameon=False,
        columnspacing=1,
    )
    caption = (
        "All policies of a model with two states and two actions, with contours of the return. "
        f"The worse end returns {min(path.end_returns())}. The straight line between the ends "
        f"falls to {path.straight_gain(Fraction(1, 2))} at its midpoint; Theorem 1's path stays "
        "inside."
    )
    yield "A superlevel set that is connected but not convex", caption, figure


def disconnected_set(data: Any) -> Plots:
    mdp, level = _example(data)
    shares = np.array(_GRID, dtype=float)
    rows = ([p, 1 - p] if data["action"] == 0 else [1 - p, p] for p in _GRID)
    returns = np.array([float(gain(mdp, [row] * mdp.states)) for row in rows])
    figure = Figure(layout="constrained")
    axes = figure.subplots()
    axes.plot(shares, returns, color=BLUE, linewidth=2.5)
    axes.axhline(float(level), color=GREY, linestyle=":", linewidth=1)
    above = list(returns >= float(level))
    axes.fill_between(
        *(shares, returns, float(level)),
        where=above,
        interpolate=True,
        color=_PALE_BLUE,
        label=f"return \N{GREATER-THAN OR EQUAL TO} {level}",
    )
    wall = float(rational(data["probability"]))
    axes.axvline(wall, color=ORANGE, linestyle="--", linewidth=2, label="certified wall")
    axes.set(xlabel=f"probability of action {data['action']}, in both states", ylabel="return")
    axes.set_xlim(0, 1)
    axes.spines[["top", "right"]].set_visible(False)
    figure.legend(loc="outside upper center", ncols=2, frameon=False)
    caption = (
        "A policy that cannot tell the two states apart is one number. The superlevel set at "
        f"{level} falls into two pieces: every path between them crosses the wall at "
        f"{data['probability']}, where the return is {data['bound']}."
    )
    yield "A disconnected set under partial observation", caption, figure


def return_along_path(data: Any) -> Plots:
    figure = path_figure(data["positions"], data["path"], data["line"])
    caption = (
        f"Two networks with widths {', '.join(map(str, data['widths']))}. Theorem 2's path first "
        "and last moves the weights with the policy fixed, so the return is flat there. In between "
        "it is affine. The dashed curve follows the straight line between the weights. Where it is "
        "shaded, it falls below the worse end; the path never does."
    )
    yield "The return along a neural path", caption, figure


FIGURES = {
    "hills": hills,
    "volcano": volcano,
    "superlevel_set": superlevel_set,
    "disconnected_set": disconnected_set,
    "return_along_path": return_along_path,
}
