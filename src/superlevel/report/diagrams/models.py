"""A small model as a state diagram: one panel for each action, and for each distinct episode."""

import cmath
from collections.abc import Iterator
from itertools import islice, product
from typing import NamedTuple

from superlevel.episodic import Episode, History
from superlevel.report.diagrams import number
from superlevel.report.pages import render
from superlevel.tabular import MDP

MAX_STATES, MAX_PANELS = 5, 6
MAX_HORIZON, MAX_LAYER = 4, 3
RADIUS = 21
_RING = {1: 0, 2: 50, 3: 62, 4: 98, 5: 125}  # how far the states lie from the panel's centre
_TITLE, _MARGIN, _STEP, _PHONE = 27, 13, 78 + 62j, 440
_LONGEST_NAME = 7


class Arrow(NamedTuple):
    path: str
    head: str
    label: str
    place: complex


class Node(NamedTuple):
    place: complex
    name: str
    earns: str
    offered: bool


class Panel(NamedTuple):
    title: str
    nodes: list[Node]
    arrows: list[Arrow]


def draw(model: MDP | History) -> str | None:
    """The SVG, if the model is small enough."""
    panels = list(
        islice(_ring(model) if isinstance(model, MDP) else _layers(model), MAX_PANELS + 1)
    )
    if not 0 < len(panels) <= MAX_PANELS:
        return None
    reach = [n.place + RADIUS * d for n in panels[0].nodes for d in (1 + 1j, -1 - 1j)]
    labels = [arrow.place for panel in panels for arrow in panel.arrows]
    reach += [place + corner for place in labels for corner in (14 + 8j, -14 - 8j)]
    left, top = min(p.real for p in reach) - _MARGIN, min(p.imag for p in reach) - _TITLE
    width = round(max(p.real for p in reach) + _MARGIN - left)
    height = round(max(p.imag for p in reach) + _MARGIN - top)
    across = min(len(panels), 2 if 2 * width <= _PHONE else 1)
    return render(
        "diagram.svg",
        panels=panels,
        origin=-complex(left, top),
        across=across,
        down=-(-len(panels) // across),
        width=width,
        height=height,
        radius=RADIUS,
    )


def _ring(mdp: MDP) -> Iterator[Panel]:
    if mdp.states > MAX_STATES:
        return
    outwards = _directions(mdp.states)
    places = [_RING[mdp.states] * direction for direction in outwards]
    if mdp.states == 2:  # loops on top keep two panels within the width of a phone
        outwards = [-1j, -1j]
    for a, name in enumerate(mdp.action_names or range(mdp.actions)):
        arrows = list(_arrows(mdp, a, places, outwards))
        yield Panel(f"action {_short(name, 14)}", list(_nodes(mdp, a, places)), arrows)


def _layers(history: History) -> Iterator[Panel]:
    shape = history.layout
    if shape.horizon > MAX_HORIZON or max(shape.layers) > MAX_LAYER:
        return
    places = [
        complex(h * _STEP.real, (row - (size - 1) / 2) * _STEP.imag)
        for h, size in enumerate(shape.layers)
        for row in range(size)
    ]
    alike: dict[Episode, list[str]] = {}
    for t, episode in enumerate(history.episodes):
        alike.setdefault(Episode(episode.kernel, episode.losses, ()), []).append(str(t))
    for (episode, numbers), a in product(alike.items(), range(shape.actions)):
        losses = [*(f"loss {number(row[a])}" for row in episode.losses), ""]
        nodes = [Node(place, str(s), losses[s], True) for s, place in enumerate(places)]
        arrows = [
            _arrow(*_straight(places[s], places[t]), "" if p == 1 else number(p))
            for s, rows in enumerate(episode.kernel)
            for t, p in zip(shape.successors(s), rows[a], strict=True)
            if p
        ]
        yield Panel(f"episode {_short(', '.join(numbers), 10)}: action {a}", nodes, arrows)


def _directions(states: int) -> list[complex]:
    """From the centre of a ring to each state."""
    first = {1: -cmath.pi / 2, 2: cmath.pi, 4: -3 * cmath.pi / 4}.get(states, -cmath.pi / 2)
    return [cmath.rect(1, first + cmath.tau * s / states) for s in range(states)]


def _nodes(mdp: MDP, action: int, places: list[complex]) -> Iterator[Node]:
    for s, place in enumerate(places):
        reward = mdp.rewards[s][action]
        shown = f"r={number(reward)}" if reward is not None and any(mdp.reward_vector) else ""
        name = _short((mdp.state_names or range(mdp.states))[s], _LONGEST_NAME)
        yield Node(place, name, shown, reward is not None)


def _arrows(
    mdp: MDP, action: int, places: list[complex], outwards: list[complex]
) -> Iterator[Arrow]:
    for s, here in enumerate(places):
        for t, probability in enumerate(mdp.transitions[s][action] or ()):
            if probability:
                curve = _loop(here, outwards[s]) if s == t else _bow(here, places[t])
                yield _arrow(*curve, number(probability))


def _loop(centre: complex, outwards: complex) -> tuple[list[complex], complex]:
    turn = cmath.rect(1, 0.5)
    start, end = outwards / turn, outwards * turn
    far = RADIUS + 36
    curve = [
        centre + RADIUS * start,
        centre + far * start,
        centre + far * end,
        centre + RADIUS * end,
    ]
    return curve, centre + (RADIUS + 33) * outwards + 8 * outwards.real


def _straight(start: complex, end: complex) -> tuple[list[complex], complex]:
    along = (end - start) / abs(end - start)
    start, end = start + RADIUS * along, end - RADIUS * along
    return [start, start, start, end], start + 0.35 * (end - start)


def _bow(start: complex, end: complex) -> tuple[list[complex], complex]:
    """Bent to one side, so that the way back has room. The label keeps clear of the centre."""
    along = (end - start) / abs(end - start)
    turn = cmath.rect(1, -0.42)
    start, end = start + RADIUS * along * turn, end - RADIUS * along / turn
    pull = abs(end - start) / 3
    curve = [start, start + pull * along * turn, end - pull * along / turn, end]
    t = 0.45 if pull < 42 else 0.27
    weights = ((1 - t) ** 3, 3 * t * (1 - t) ** 2, 3 * t * t * (1 - t), t**3)
    return curve, sum(w * point for w, point in zip(weights, curve, strict=True))


def _arrow(curve: list[complex], place: complex, label: str) -> Arrow:
    tip = curve[-1]
    back = (curve[-2] - tip) / abs(curve[-2] - tip)
    head = [tip, tip + back * (8 + 3j), tip + back * (8 - 3j)]
    return Arrow(f"M{_points(curve[:1])} C{_points(curve[1:])}", _points(head), label, place)


def _points(points: list[complex]) -> str:
    return " ".join(f"{point.real:.1f},{point.imag:.1f}" for point in points)


def _short(name: object, longest: int) -> str:
    written = str(name)
    return (
        written if len(written) <= longest else f"{written[: longest - 1]}\N{HORIZONTAL ELLIPSIS}"
    )
