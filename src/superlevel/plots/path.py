"""The return along a certified path, beside the return along the straight line."""

import textwrap
from collections.abc import Mapping, Sequence

from matplotlib.figure import Figure

from superlevel.plots import BLUE, GREY, ORANGE

_MARKERS = "D*s^"


def path_figure(
    positions: Sequence[float],
    along_path: Sequence[float],
    along_line: Sequence[float],
    *,
    line_label: str = "straight line",
    measure: str = "return",
    marks: Mapping[str, tuple[float, float]] | None = None,
) -> Figure:
    """`marks` are labelled (position, value) points. A NaN leaves a gap in its curve."""
    figure = Figure(figsize=(6.4, 4), dpi=150, layout="constrained")
    axes = figure.subplots()
    level = min(along_path[0], along_path[-1])
    axes.plot(positions, along_path, color=BLUE, linewidth=2.5, label="certified path")
    axes.plot(positions, along_line, color=ORANGE, linestyle="--", linewidth=2, label=line_label)
    axes.axhline(level, color=GREY, linestyle=":", linewidth=1, label="worse end", zorder=1)
    below = [value < level for value in along_line]
    axes.fill_between(
        positions, along_line, level, where=below, interpolate=True, color=ORANGE, alpha=0.12, lw=0
    )
    for k, (label, (position, value)) in enumerate((marks or {}).items()):
        marker = _MARKERS[k % len(_MARKERS)]
        axes.plot(position, value, marker, color="black", fillstyle="none", ms=9, label=label)
    axes.set_xlabel("position, from the first end (0) to the second (1)")
    axes.set_ylabel(textwrap.fill(measure, 36), parse_math=False)
    axes.ticklabel_format(axis="y", useOffset=False)
    axes.spines[["top", "right"]].set_visible(False)
    legend = figure.legend(loc="outside upper center", ncols=2 if marks else 3, frameon=False)
    for text in legend.get_texts():
        text.set_parse_math(False)
    return figure
