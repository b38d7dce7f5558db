"""A wall in the space of weights: on every path between two networks, some states at some point
give action 0 one probability, and no such policy earns much.
"""

from fractions import Fraction
from typing import Any

from .. import intervals
from ..mdp.bellman import advantages
from ..mdp.cover import EVERY_PROBABILITY, Family
from ..mdp.policies import kept_assumptions
from ..mdp.restarts import read_start
from ..mdp.vectors import Vector, read_rationals, read_vector, vector_of
from ..reading import fields, index, items, rational, show
from ..refusal import need
from .matrices import right_inverse
from .networks import Network, two_networks


def wall(problem: Any, witness: Any) -> str:
    names = ("model", "rewards", "features", "slope", "networks")
    document, rewards, *given = fields(problem, "problem", *names)
    names = ("level", "biases", "states", "bound", "cover")
    level, biases, states, bound, cover, layer, p, inverse = fields(
        witness, "witness", *names, optional=("layer", "probability", "inverse")
    )
    first, second = two_networks(*given)
    model, features = first.read_model(document), first.features
    kept, reward = kept_assumptions(model), read_vector(rewards, "rewards", model.choices)
    level, bound = rational(level, "level"), rational(bound, "bound")
    need(bound < level, "the bound on the wall is not below the level")
    for network, bias in zip((first, second), items(biases, "biases", 2), strict=True):
        # The long-run mean of these advantages is the return less the level.
        advantage = advantages(model, reward, read_rationals(bias, "a bias", model.states), level)
        for s in range(model.states):
            earns = mean_is_not_negative(network, s, advantage.take(model.choices_of(s)))
            need(earns, "a network may earn less than the level")

    states = [index(s, "a state", model.states) for s in items(states, "states")]
    if layer is None:
        p = rational(p, "probability")
        _check_crossing_probability(first, second, states, p)
        span = p, p
    else:
        need(p is None, "give a layer or a probability, but not both")
        _check_crossing_layer(first, second, states, index(layer, "layer", first.last + 1))
        span = EVERY_PROBABILITY
    tied = [model.first_choice[s] for s in states]
    Family(model, read_start(None, model.states), tied).check_cover(span, [reward], bound, cover)

    kind = "differ" if len(set(map(tuple, features.rows))) == model.states else "repeat"
    if inverse is not None:
        kind = f"have rank {right_inverse(features, inverse).width}"
    return (
        f"The {first} with an average reward of at least {show(level)} form a disconnected set: it "
        f"holds the two given ones, and every path between them passes one that earns at most "
        f"{show(bound)}. The features of the {model.states} states {kind}, and {kept}."
    )


def mean_is_not_negative(network: Network, state: int, values: Vector) -> bool:
    """For certain, under the policy in one state. Each exponential is bounded against the claim."""
    logits = Vector(network.sums[-1].rows[state], network.sums[-1].denominator)
    highest, weights = logits.max(), []
    for action, value in enumerate(values.numerators):
        weight = intervals.exp(logits[action] - highest)
        weights.append(
            max(intervals.low(weight), Fraction(0)) if value > 0 else intervals.high(weight)
        )
    return values @ vector_of(weights) >= 0


def _check_crossing_probability(
    first: Network, second: Network, states: list[int], p: Fraction
) -> None:
    """The states always share a policy, which plays action 0 at most and then at least so often."""
    rows = first.features.rows
    alike = all(rows[s] == rows[states[0]] for s in set(states))
    need(alike, "the states of the wall have different features")
    need(0 <= p <= 1, "probability must be from 0 to 1")
    above = [1 - p] + [-p] * (first.actions - 1)  # its mean is action 0's probability, less p
    starts_below = mean_is_not_negative(first, states[0], vector_of(-x for x in above))
    ends_above = mean_is_not_negative(second, states[0], vector_of(above))
    need(starts_below and ends_above, "a network is on the wrong side of the wall")


def _check_crossing_layer(first: Network, second: Network, states: list[int], k: int) -> None:
    """Layer k carries one number per state: a lone neuron's sum, or the log-odds of two actions.

    The ends order two states oppositely by it, so on the way it is equal for both, and they share
    a policy. If it is affine in a single feature, it is then equal for all states.
    """
    need(first.layers[k].width == (2 if k == first.last else 1), "the layer is too wide")
    affine = first.features.width == 1 and (k == 0 or first.slope == 1)
    need(len(states) == 2 or (len(states) > 2 and affine), "the wall cannot tie these states")

    def difference(network: Network) -> int:
        one, other = (network.sums[k].rows[s] for s in states[:2])
        return (one[0] - one[1]) - (other[0] - other[1]) if k == first.last else one[0] - other[0]

    opposite = difference(first) * difference(second) < 0
    need(opposite, "the two networks are not on opposite sides of the wall")
