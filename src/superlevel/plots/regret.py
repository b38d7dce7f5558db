"""Regret against the number of episodes or the corruption level, from plain data."""

import math
from collections.abc import Mapping
from itertools import cycle
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, NullLocator

from superlevel.plots import BLUE, GREY, ORANGE

# Safe for colour-blind readers. The built-in learners that are most often compared keep theirs.
_COLOURS = {
    "robust reconstruction, practical": BLUE,
    "plain reconstruction, practical": ORANGE,
    "unknown reconstruction, practical": "#009E73",
    "robust reconstruction, certified": "#CC79A7",
    "robust reconstruction, theory": "#E69F00",
    "robust reconstruction, tight": "#56B4E9",
}
_OTHER_COLOURS = ("#000000", "#882255", "#999933", "#332288", "#44AA99", "#888888")
_MARKERS = "osD^v"
_MOST_TICKS = 8


def regret_figure(data: Mapping[str, Any]) -> Figure:
    """Draw what `superlevel.episodic.figure_data` returns. Bars span `low` to `high`."""
    rows_of_legend = math.ceil(len(data["series"]) / 2)
    figure = Figure(figsize=(7, 4 + 0.22 * rows_of_legend), dpi=150, layout="constrained")
    axes = figure.subplots()
    handles = []
    for series, colour, marker in zip(data["series"], _colours(data), cycle(_MARKERS)):
        xs, means, lows, highs = (
            [point[name] for point in series["points"]] for name in ("x", "mean", "low", "high")
        )
        handles += axes.plot(xs, means, color=colour, marker=marker, markersize=5)
        axes.vlines(xs, lows, highs, color=colour, linewidth=1.2)
        axes.plot(xs + xs, lows + highs, "_", color=colour, markersize=8)
    labels = [series["label"] for series in data["series"]]
    points = [point for series in data["series"] for point in series["points"]]
    plain_numbers = FuncFormatter(lambda value, _: f"{value:,.10g}".replace("-", "\u2212"))
    lengths = sorted({point["x"] for point in points})
    logarithmic = data["x"] == "episodes" and min(point["low"] for point in points) > 0
    if logarithmic:
        axes.set(xscale="log", yscale="log")
        axes.yaxis.set_major_locator(LogLocator(subs=(1, 2, 5) if _decades(points) < 4 else (1,)))
        axes.yaxis.set_minor_locator(NullLocator())
        if len(lengths) > 1:
            _draw_slopes(
                axes, min(points, key=lambda point: (point["x"], point["mean"])), lengths[-1]
            )
        if len(lengths) <= _MOST_TICKS:
            axes.set_xticks(lengths)
            axes.xaxis.set_minor_locator(NullLocator())
    else:
        axes.axhline(0, color=GREY, linewidth=0.8, zorder=1)
    axes.yaxis.set_major_formatter(plain_numbers)
    axes.xaxis.set_major_formatter(plain_numbers)
    axes.set_xlabel("episodes $T$" if data["x"] == "episodes" else "corruption level $C^P$")
    axes.set_ylabel("regret $R_T$")
    axes.set_title(data["title"], fontsize="medium", parse_math=False, wrap=True)
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(alpha=0.2)
    columns = 1 if max(map(len, labels)) > 45 else 2
    legend = figure.legend(
        handles,
        [""] * len(labels),
        loc="outside lower center",
        ncols=columns,
        frameon=False,
        fontsize="small",
    )
    for text, label in zip(legend.get_texts(), labels, strict=True):
        text.set(text=label, parse_math=False)
    return figure


def _colours(data: Mapping[str, Any]) -> list[str]:
    """One for each learner. `data["learner"]`, if given, is the learner of every series."""
    names = [data.get("learner") or series["learner"] for series in data["series"]]
    others = dict(zip(sorted(set(names) - _COLOURS.keys()), cycle(_OTHER_COLOURS)))
    return [(_COLOURS | others)[name] for name in names]


def _decades(points: list[Mapping[str, float]]) -> float:
    return math.log10(max(p["high"] for p in points) / min(p["low"] for p in points))


def _draw_slopes(axes: Axes, start: Mapping[str, float], end: float) -> None:
    for power, name in ((0.5, r"$\propto \sqrt{T}$"), (1, r"$\propto T$")):
        height = start["mean"] * (end / start["x"]) ** power
        axes.plot([start["x"], end], [start["mean"], height], ":", color=GREY, lw=1, zorder=1)
        axes.annotate(
            name, (end, height), (7, 0), textcoords="offset points", color=GREY, va="center"
        )
