"""A small policy network as a diagram: a column for each layer, and a line for each weight."""

from collections.abc import Iterator
from itertools import chain
from typing import Any, NamedTuple

from superlevel.neural import Network
from superlevel.report.diagrams import is_short, number
from superlevel.report.pages import render

MAX_WIDTH, MAX_DEPTH = 12, 4
_MOST_LABELS = 8  # between two layers; more would cover each other
_RADIUS, _ACROSS, _TOP, _SIDE, _KEY = 15, 112, 46, 74, 40
_SHARES = (0.5, 0.36, 0.64, 0.26, 0.74)  # the places on a line that its label may take


class Link(NamedTuple):
    start: complex
    end: complex
    negative: bool
    label: str
    place: complex


def draw(network: Network) -> tuple[str | None, list[bool]]:
    """The SVG, if it is small enough; and for each layer, whether that shows all of it exactly."""
    sizes = len(network.features[0]), *network.widths
    if max(sizes) > MAX_WIDTH or network.depth > MAX_DEPTH:
        return None, [False] * network.depth
    step = 46 if max(sizes) <= 6 else 33
    columns = [
        [
            complex(_SIDE + k * _ACROSS, _TOP + step * (row + (max(sizes) - size) / 2))
            for row in range(size)
        ]
        for k, size in enumerate(sizes)
    ]
    layers = [
        list(_links(weights, columns[k], columns[k + 1]))
        for k, weights in enumerate(network.weights)
    ]
    complete = [
        all(link.label for link in links) and all(map(is_short, chain(biases, *weights)))
        for links, weights, biases in zip(layers, network.weights, network.biases, strict=True)
    ]
    svg = render(
        "network.svg",
        columns=columns,
        biases=[list(map(number, row)) for row in network.biases],
        links=list(chain(*layers)),
        width=2 * _SIDE + network.depth * _ACROSS,
        height=_TOP + step * (max(sizes) - 1) + _RADIUS + _KEY,
        radius=_RADIUS,
    )
    return svg, complete


def _links(weights: Any, starts: list[complex], ends: list[complex]) -> Iterator[Link]:
    nonzero = [
        (start, end, weight)
        for start, row in zip(starts, weights, strict=True)
        for end, weight in zip(ends, row, strict=True)
        if weight
    ]
    labelled = len(nonzero) <= _MOST_LABELS
    for start, end, weight in nonzero:
        others = [(a, b) for a, b, _ in nonzero if labelled and (a, b) != (start, end)]
        share = _clearest(start, end, others)
        label = number(weight) if labelled else ""
        yield Link(start, end, weight < 0, label, start + share * (end - start))


def _clearest(start: complex, end: complex, others: list[tuple[complex, complex]]) -> float:
    """The share of the line at which the other lines are furthest, or far enough."""

    def room(share: float) -> float:
        gaps = (abs((1 - share) * (start - a) + share * (end - b)) for a, b in others)
        return min([_RADIUS, *gaps])

    return max(_SHARES, key=room)
