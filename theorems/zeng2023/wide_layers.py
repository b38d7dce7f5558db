from fractions import Fraction

from superlevel import MDP, Evidence, claim
from superlevel.neural import Network
from superlevel.strategies import Choices

from ._joining import add_wrong_paths, join
from ._models import mostly_large
from ._networks import for_leaky_relu, has_low_rank, two_networks
from ._paper import PAPER

SLOPES = tuple(map(Fraction, ("0", "-1", "-1/2", "1/100")))


def all_wide(choices: Choices, states: int, actions: int) -> tuple[int, ...]:
    axis = "hidden layer", choices.size("hidden layer", 1, 3)
    return *choices.table("widths", range(states, states + 4), axis), actions


@for_leaky_relu
@claim(
    two_networks(widths=all_wide, sizes=mostly_large(6), slopes=SLOPES),
    title="Wide layers allow plain ReLU and any order of widths",
    source=f"Beyond {PAPER}, Theorem 2",
    ours=True,
)
def wide_layers(
    evidence: Evidence, mdp: MDP, network: Network, other: Network, share: Fraction
) -> None:
    """If every hidden layer has at least $|S|$ neurons, Theorem 2, which joins two networks by one
    path on which no return falls below both ends, holds for widths in any order, and for leaky ReLU
    of every slope but 1.
    """
    # Each hidden layer in turn becomes a family of hinges on the layer below. Only the last layer
    # is then solved for, so no activation and no weight matrix is ever inverted.
    join(evidence, mdp, network, other, share, control=None)
    evidence.hard("the features have low rank", has_low_rank(network))


add_wrong_paths(wide_layers)
