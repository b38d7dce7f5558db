"""The figures of shipped claims, which `theorems/SOURCE/_figures.py` draws from recorded data.

Its `FIGURES` maps the name of a record to a function that yields titles, captions and figures.
"""

import io
from importlib import import_module
from importlib.util import find_spec
from typing import Any

from superlevel.runner.catalogue import SHIPPED

_WIDTH, _HEIGHT = 4.8, 3.7  # inches: the lettering stays legible on a phone


def draw(claim: dict[str, Any], pictures: dict[str, str]) -> list[dict[str, str]]:
    """What the report says of each of the claim's figures. Their SVG is added to `pictures`."""
    module = f"{SHIPPED}.{claim['id'].partition('/')[0]}._figures"
    if not (claim["shipped"] and claim["data"] and find_spec(module)):
        return []
    import matplotlib

    figures: list[dict[str, str]] = []
    # A user's own style must not reach the report, and neither may random ids or the date.
    with matplotlib.rc_context():
        matplotlib.rcdefaults()
        matplotlib.rcParams.update({"svg.hashsalt": "superlevel", "svg.fonttype": "path"})
        for record, plot in import_module(module).FIGURES.items():
            if record not in claim["data"]:
                continue
            for title, caption, figure in plot(claim["data"][record]):
                name = f"{claim['id'].replace('/', '-')}-figure-{len(figures) + 1}"
                pictures[name] = _svg(figure)
                about = {"name": name, "claim": claim["id"], "record": record}
                figures.append(about | {"title": title, "caption": caption})
    return figures


def _svg(figure: Any) -> str:
    figure.set_size_inches(_WIDTH, _HEIGHT)
    svg = io.StringIO()
    figure.savefig(svg, format="svg", dpi=170, metadata={"Date": None, "Creator": None})
    return svg.getvalue()
