from fractions import Fraction

from superlevel import MDP, Evidence, claim
from superlevel.neural import Network
from superlevel.strategies import Choices

from ._joining import add_wrong_paths, join
from ._models import mostly_large
from ._networks import for_leaky_relu, has_low_rank, later_widths, two_networks
from ._paper import PAPER


def one_per_state(choices: Choices, states: int, actions: int) -> tuple[int, ...]:
    return states, *later_widths(choices, actions, most=2)


@for_leaky_relu
@claim(
    two_networks(widths=one_per_state, sizes=mostly_large(6)),
    title="A first layer of one neuron per state is enough",
    source=f"Beyond {PAPER}, Theorem 2",
    ours=True,
)
def slim_first_layer(
    evidence: Evidence, mdp: MDP, network: Network, other: Network, share: Fraction
) -> None:
    r"""Theorem 2, which joins two networks by one path on which no return falls below both ends,
    holds with $n_1 = |S|$ in place of $n_1 \geq 2|S|$, and with no condition that links $n_1$ to
    $n_2$.

    Notes:
    One neuron fewer can be too few (zeng2023/one-neuron-short).
    """
    # The next layer's biases act as one more neuron, a constant. So |S| - 1 hinges span all tables,
    # and one neuron is left to spare, which lets the others be exchanged one at a time.
    join(evidence, mdp, network, other, share, control=2)
    evidence.hard("the features have low rank", has_low_rank(network))


add_wrong_paths(slim_first_layer)
