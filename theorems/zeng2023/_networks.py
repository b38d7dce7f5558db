"""What the claims on networks share: the inputs to draw, and facts about a network."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import accumulate, pairwise
from typing import Any

from hypothesis.strategies import SearchStrategy

from superlevel import MDP, Claim, inputs
from superlevel.claims.named_inputs import Inputs
from superlevel.neural import Matrix, Network, one_hot
from superlevel.strategies import SLOPES, Choices, between, features, mdps, networks

from ._models import Sizes, mostly_large

NARROW_LAYER = "a hidden layer has fewer neurons than there are states"
SIZES = mostly_large(8)
_SELDOM_NONE = (0, *[1] * 7)
_INSIDE: tuple[Fraction, ...] = tuple(x for x in between(0, 1) if 0 < x < 1)


def for_leaky_relu(claim: Claim) -> Claim:
    note = (
        "The only activation tested is the leaky ReLU family, which multiplies negative numbers by "
        "a slope. The paper allows others."
    )
    return replace(claim, notes=(*claim.notes, note))


def later_widths(choices: Choices, actions: int, most: int, least_step: int = 1) -> list[int]:
    """Up to `most` layers after the first hidden one, and then the logits."""
    fewest = choices.pick("fewest later layers", _SELDOM_NONE)
    count = choices.size("later layer", min(fewest, most), most)
    steps = choices.table("steps", (least_step, least_step + 1), ("later layer", count))
    return list(accumulate(steps, initial=actions))[::-1]


def _with_first(choices: Choices, least: int, later: list[int]) -> tuple[int, ...]:
    return choices.size("neuron 1", least, least + 1), *later


def tapering(choices: Choices, states: int, actions: int, most: int = 3) -> tuple[int, ...]:
    """Assumption 3, with 2 to 5 layers."""
    later = later_widths(choices, actions, most)
    return _with_first(choices, max(2 * states, later[0] + 1), later)


def shallow(choices: Choices, states: int, actions: int) -> tuple[int, ...]:
    """Assumption 3, with one hidden layer."""
    return tapering(choices, states, actions, most=0)


def level(choices: Choices, states: int, actions: int, most: int = 3) -> tuple[int, ...]:
    """Later widths may be equal, and the second may exceed the first."""
    return _with_first(choices, 2 * states, later_widths(choices, actions, most, least_step=0))


def slim(choices: Choices, states: int, actions: int) -> tuple[int, ...]:
    """Decreasing widths, of which the first is as near the number of states as that allows."""
    later = later_widths(choices, actions, most=1)
    return _with_first(choices, max(states, later[0] + 1), later)


def not_growing(choices: Choices, states: int, actions: int) -> tuple[int, ...]:
    fewest = choices.pick("fewest hidden layers", _SELDOM_NONE)
    axis = "hidden layer", choices.size("hidden layer", fewest, 4)
    return tuple(accumulate(choices.table("steps", (0, 1, 2), axis), initial=actions))[::-1]


@dataclass(frozen=True)
class Family:
    """Where to draw networks from. By default they meet all the paper's assumptions."""

    widths: Callable[[Choices, int, int], tuple[int, ...]] = tapering
    features: str = "distinct"
    slopes: tuple[Fraction, ...] = SLOPES
    weights: str = "any"
    sizes: Sizes = SIZES
    actions: tuple[int, int] = (2, 3)


def family(**fields: Any) -> Callable[..., Family]:
    """The input `_family`, from which the inputs below are drawn."""
    return lambda _changes=None: Family(**fields | (_changes or {}))


def changing(**fields: Any) -> dict[str, Any]:
    """For an assumption's `instead`: how the claim's family changes without it."""
    return {"_changes": lambda: fields}


def any_model(choices: Choices, _family: Family) -> SearchStrategy[MDP]:
    kind = choices.pick("kind", ("ergodic", "sparse", "slow"))
    (fewest, most), (least, greatest) = choices.pick("size", _family.sizes), _family.actions
    return mdps(
        kind=kind, min_states=fewest, max_states=most, min_actions=least, max_actions=greatest
    )


def any_network(
    choices: Choices, _family: Family, mdp: MDP | None = None
) -> SearchStrategy[Network]:
    states = mdp.states if mdp else choices.size("state", *choices.pick("size", _family.sizes))
    actions = mdp.actions if mdp else choices.size("action", *_family.actions)
    table = choices.draw(features(states, kind=_family.features))
    widths, slope = _family.widths(choices, states, actions), choices.pick("slope", _family.slopes)
    return networks(table, widths, slope, kind=_family.weights)


def same_architecture(network: Network, _family: Family) -> SearchStrategy[Network]:
    return networks(network.features, network.widths, network.slope, kind=_family.weights)


def inside(choices: Choices) -> Fraction:
    """A position strictly between 0 and 1."""
    return choices.pick("position", _INSIDE)


def one_network(**fields: Any) -> Inputs:
    """A `network` of the family with these fields, and a `position` at which to audit its walk."""
    return inputs(_family=family(**fields), network=any_network, position=inside)


def two_networks(**fields: Any) -> Inputs:
    """`share` places the audited point within each leg of a path, and within its bridge."""
    return inputs(
        _family=family(**fields),
        mdp=any_model,
        network=any_network,
        other=same_architecture,
        share=inside,
    )


def has_low_rank(network: Network) -> bool:
    """Then no affine layer has every table, and only the activation can spread the states out."""
    return network.stack.inputs(0).rank < network.states


def has_narrow_layer(network: Network) -> bool:
    """Then that layer's output cannot have a rank of one per state."""
    return any(width < network.states for width in network.widths[:-1])


def widths_decrease(network: Network) -> bool:
    return all(n > m for n, m in pairwise(network.widths))


def meets_assumption_2(network: Network) -> bool:
    return 0 < network.slope != 1


def meets_assumption_3(network: Network) -> bool:
    return network.widths[0] >= 2 * network.states and widths_decrease(network)


def afresh(network: Network) -> Network:
    """The same weights, without any table that a construction worked out."""
    return replace(network)


def with_one_hot_features(network: Network) -> Network:
    """The first layer's sums stay as they are."""
    first = (Matrix.of(network.features) @ Matrix.of(network.weights[0])).table
    return replace(network, features=one_hot(network.states), weights=(first, *network.weights[1:]))


def with_an_idle_neuron(network: Network) -> Network:
    """It joins the last hidden layer."""
    *weights, inner, outer = network.weights
    *biases, inner_biases, outer_biases = network.biases
    inner_weights, outer_weights = [[*row, 0] for row in inner], [*outer, [0] * network.actions]
    return Network(
        network.features,
        [*weights, inner_weights, outer_weights],
        [*biases, [*inner_biases, 0], outer_biases],
        network.slope,
    )
