"""The answer of `connect`, as a document, as a short account for people, and as a plot."""

import io
from collections.abc import Callable
from fractions import Fraction
from pathlib import Path
from typing import Any

from superlevel.cli.connect_ends import Joined
from superlevel.cli.listing import (
    choice_label,
    how_many_listed,
    names_document,
    show_model,
    show_rest,
    state_label,
)
from superlevel.cli.output import print_table, say
from superlevel.errors import InputError
from superlevel.exact.numbers import Table, abbreviated, decimal, readable
from superlevel.files import write_atomically
from superlevel.neural import Bounds
from superlevel.tabular.model import MDP

_SAMPLES = [Fraction(k, 4) for k in range(5)]
_PLOT_FORMATS = ("png", "svg", "pdf")
# Each plotted point costs a solve. Both counts put a point wherever two legs of a path meet.
_STEPS, _FEWER_STEPS, _MANY_STATES = 60, 12, 200


def document(
    joined: Joined, position: Fraction | None, preferred_return: Fraction | Bounds | None
) -> dict[str, Any]:
    """Returns of policies are Fractions. Those of networks are Bounds: [lower, upper] in JSON."""
    path = joined.path
    answer = {
        "ends": joined.sort,
        "statement": path.certificate.statement,
        "returns": path.end_returns(),
        "samples": [
            {"position": x, "path": path.gain(x), "straight_line": path.straight_gain(x)}
            for x in _SAMPLES
        ],
        **joined.details(),
        "point": None,
        "repairs": joined.repairs,
        **names_document(joined.mdp),
    }
    if position is not None:
        point = {"position": position, "share": path.share(position), "return": path.gain(position)}
        if preferred_return is not None:
            point["preferred_return"] = preferred_return
        answer["point"] = point | joined.point(position)
    return answer


def show(joined: Joined, answer: dict[str, Any], everything: bool) -> None:
    show_model(joined.mdp, joined.repairs)
    if not joined.mdp.reward_numerators.any():
        say("Every reward is 0.")
    if activation := answer.get("activation"):
        say(
            f"The returns are those of networks with {activation} between layers. Weights trained "
            "with another activation, such as Stable-Baselines' default tanh, give another policy."
        )
    say(f"\n{_measure(joined).capitalize()}:")
    rows = [
        [abbreviated(each["position"]), _number(each["path"]), _number(each["straight_line"])]
        for each in answer["samples"]
    ]
    print_table(["position", "certified path", joined.line], rows)
    if point := answer["point"]:
        chosen = "At" if "preferred_return" not in point else "Best for the second reward is"
        say(f"\n{chosen} position {readable(point['position'])}:")
        if "policy" in point:
            _show_policy(joined.mdp, point["policy"], everything)
        say(f"Return: {_number(point['return'])}")
        if "preferred_return" in point:
            say(f"Return under the second reward: {_number(point['preferred_return'])}")
        if "saved_return" in point:
            say(f"Saved as {point['saved']}. Load it as float64, since its weights can be large.")
            say(f"Return of the saved weights: {_number(point['saved_return'])}")
            if point["copied"]:
                say(f"Copied from FROM, not fitted to these weights: {', '.join(point['copied'])}")
        elif "saved" in point:
            say(f"Saved as {point['saved']}")
        elif "policy" not in point:
            say("--save FILE writes the network there.")
    if "plot" in answer:
        say(f"\nPlot: {answer['plot']}")
    say(f"\nCertified: {answer['statement'].removesuffix('.')}.")


def _show_policy(mdp: MDP, policy: Table, everything: bool) -> None:
    own = mdp.states - mdp.added_states
    listed = how_many_listed(own, everything)
    rows = (
        [state_label(mdp, s), choice_label(mdp, a, s), p]
        for s in range(listed)
        for a, p in enumerate(policy[s])
        if p
    )
    print_table(["state", "action", "probability"], rows)
    show_rest(own - listed, "state")


def _number(value: Fraction | Bounds) -> str:
    if isinstance(value, Fraction):
        return readable(value)
    return "about " + decimal(0 if value.lower <= 0 <= value.upper else value.lower, 9)


def _measure(joined: Joined) -> str:
    if joined.discount is None:
        return "average reward"
    start = "the start" if joined.mdp.initial else "a uniform start"
    return f"value from {start} at discount {abbreviated(joined.discount)}"


def plot_format(file: Path) -> str:
    ending = file.suffix.lower().removeprefix(".")
    if ending not in _PLOT_FORMATS:
        raise InputError(f"{file}: the name of a plot must end in .png, .svg or .pdf")
    return ending


def draw(
    joined: Joined, answer: dict[str, Any], file: Path, progress: Callable[[str], None]
) -> None:
    from superlevel.plots.path import path_figure

    steps = _STEPS if joined.mdp.states <= _MANY_STATES else _FEWER_STEPS
    points = []
    for k in range(steps + 1):
        progress(f"plotting point {k + 1} of {steps + 1}")
        x = Fraction(k, steps)
        points.append([_float(y) for y in (x, joined.path.gain(x), joined.path.straight_gain(x))])
    point, marks = answer["point"], {}
    if point:
        marks["chosen point"] = _float(point["position"]), _float(point["return"])
    positions, on_path, on_line = zip(*points, strict=True)
    figure = path_figure(
        positions, on_path, on_line, line_label=joined.line, measure=_measure(joined), marks=marks
    )
    image = io.BytesIO()
    figure.savefig(image, format=plot_format(file))
    answer["plot"] = write_atomically(file, image.getvalue())


def _float(value: Fraction | Bounds) -> float:
    if abs(value if isinstance(value, Fraction) else value.lower) > 10**300:
        raise InputError("the returns are too large to plot")
    return float(value)
