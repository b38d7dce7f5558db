"""The report's figures for this source, each under the name of the data that a claim records."""

from collections.abc import Iterator
from typing import Any

from matplotlib.figure import Figure

from superlevel.plots.regret import regret_figure


def regret_figures(data: Any) -> Iterator[tuple[str, str, Figure]]:
    for plotted in data:
        yield plotted["title"], plotted["caption"], regret_figure({**plotted, "title": ""})


FIGURES = {"regret_figures": regret_figures}
