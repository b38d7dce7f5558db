"""Assumptions on the input `network`. A claim adds the verdict that it expects without each."""

from fractions import Fraction
from functools import partial
from itertools import pairwise
from typing import Any

from superlevel import Assumption
from superlevel.neural import equal_features
from superlevel.strategies import Choices

from ._networks import changing, has_low_rank, level, shallow, slim, widths_decrease

# Counterexamples need weights that work, and are quickest to find with two actions.
SMALL: dict[str, Any] = {"weights": "plain", "actions": (2, 2)}
_LINE: dict[str, Any] = {**SMALL, "features": "line", "sizes": ((3, 3),)}


def _widening(choices: Choices, states: int, actions: int) -> tuple[int, ...]:
    return 2 * states, actions, choices.size("neuron 3", actions + 1, actions + 2), actions


distinct_features = partial(
    Assumption,
    name="distinct-features",
    meaning="different states have different features",
    holds=lambda network: not equal_features(network),
    instead=changing(**SMALL, features="equal", sizes=((2, 3),), widths=shallow),
)
full_rank_features = partial(
    Assumption,
    name="full-rank-features",
    meaning="the features and a constant have rank $|S|$",
    holds=lambda network: not has_low_rank(network),
    instead=changing(features="line", sizes=((3, 4),), actions=(2, 2), widths=shallow),
)
nonlinear = partial(
    Assumption,
    name="nonlinear",
    meaning="the activation's slope is not 1, so it is not linear",
    holds=lambda network: network.slope != 1,
    instead=changing(**_LINE, slopes=(Fraction(1),), widths=shallow),
)
positive_slope = partial(
    Assumption,
    name="positive-slope",
    meaning="the activation's slope is positive, so it has an inverse",
    holds=lambda network: network.slope > 0,
    instead=changing(slopes=(Fraction(0), Fraction(-1, 2), Fraction(-1))),
)
hidden_layer = partial(
    Assumption,
    name="hidden-layer",
    meaning=(
        "there is a hidden layer, as the paper takes for granted; without it, no width is required"
    ),
    holds=lambda network: network.depth > 1,
    instead=changing(**_LINE, widths=lambda choices, states, actions: (actions,)),
)
twice_as_wide = partial(
    Assumption,
    name="twice-as-wide",
    meaning="the first hidden layer has at least $2|S|$ neurons",
    holds=lambda network: network.depth == 1 or network.widths[0] >= 2 * network.states,
    instead=changing(widths=slim),
)
wide = partial(
    Assumption,
    name="wide",
    meaning="the first hidden layer has at least $|S|$ neurons",
    holds=lambda network: network.depth == 1 or network.widths[0] >= network.states,
    instead=changing(
        **SMALL, sizes=((2, 3),), widths=lambda choices, states, actions: (1, actions)
    ),
    also_drops=("twice-as-wide", "decreasing"),
)
decreasing = partial(
    Assumption,
    name="decreasing",
    meaning="the widths strictly decrease",
    holds=widths_decrease,
    instead=changing(widths=level),
)
never_widening = partial(
    Assumption,
    name="never-widening",
    meaning="from the second layer on, the widths do not grow",
    holds=lambda network: all(n >= m for n, m in pairwise(network.widths[1:])),
    instead=changing(widths=_widening, sizes=((3, 5),)),
    also_drops=("decreasing",),
)
no_bottleneck = partial(
    Assumption,
    name="no-bottleneck",
    meaning="no layer after the first has fewer neurons than there are actions",
    holds=lambda network: all(width >= network.actions for width in network.widths[1:]),
    instead=changing(
        **SMALL, sizes=((2, 2),), widths=lambda choices, states, actions: (2 * states, 1, actions)
    ),
    also_drops=("decreasing", "never-widening"),
)
