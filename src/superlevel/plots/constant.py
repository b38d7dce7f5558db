"""A lemma's least constant against the discount."""

import io
from pathlib import Path
from typing import TYPE_CHECKING

from matplotlib.figure import Figure

from superlevel.files import write_atomically
from superlevel.plots import BLUE, ORANGE

if TYPE_CHECKING:
    from superlevel.runner import Tightened


def constant_figure(found: "Tightened") -> Figure:
    figure = Figure(figsize=(6, 3.8), layout="constrained")
    axes = figure.subplots()
    proved = [(float(g), float(upper)) for g, _, upper in found.profile if upper is not None]
    if proved:
        axes.plot(*zip(*proved, strict=True), color=BLUE, label="proved enough")
    discounts = [float(g) for g, _, _ in found.profile]
    reached = [float(lower) for _, lower, _ in found.profile]
    axes.plot(discounts, reached, "o", color=ORANGE, label="worst ratio found, on an exact case")
    if found.growth and reached and 0 < 30 * min(reached) < max(reached):
        axes.set_yscale("log")
    else:
        axes.set_ylim(min([0, *reached]), 1.15 * max([1e-9, *reached, *(y for _, y in proved)]))
    axes.set(xlabel="discount", xlim=(0, 1))
    axes.set_ylabel(f"least {found.name}", parse_math=False)
    axes.set_title(found.entry.id, parse_math=False)
    axes.legend(frameon=False)
    return figure


def save_plot(found: "Tightened", path: Path) -> None:
    drawn = io.BytesIO()
    constant_figure(found).savefig(drawn, format=path.suffix[1:].lower(), dpi=150)
    write_atomically(path, drawn.getvalue())
