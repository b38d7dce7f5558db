from fractions import Fraction

from superlevel import MDP, Evidence, claim
from superlevel.neural import Network
from superlevel.strategies import Choices

from ._joining import add_wrong_paths, join
from ._models import mostly_large
from ._networks import NARROW_LAYER, for_leaky_relu, has_narrow_layer, level, two_networks
from ._paper import PAPER


def with_a_repeat(choices: Choices, states: int, actions: int) -> tuple[int, ...]:
    first, *later = level(choices, states, actions, most=2)
    repeated = choices.pick("repeated layer", range(len(later)))
    return first, *later[: repeated + 1], *later[repeated:]


@for_leaky_relu
@claim(
    two_networks(widths=with_a_repeat, sizes=mostly_large(6)),
    title="Widths need not strictly decrease",
    source=f"Beyond {PAPER}, Theorem 2",
    ours=True,
)
def equal_widths(
    evidence: Evidence, mdp: MDP, network: Network, other: Network, share: Fraction
) -> None:
    r"""Theorem 2, which joins two networks by one path on which no return falls below both ends,
    holds with $n_2 \geq \dots \geq n_L = |A|$ in place of $n_1 > n_2 > \dots > n_L$.

    Notes:
    Every case has two neighbouring layers of one width.
    """
    # The paper moves whole weight matrices through full rank, which square ones forbid. We move
    # only the |A| - 1 columns that the log-odds need, and those are never square.
    join(evidence, mdp, network, other, share, control=2)
    evidence.hard(NARROW_LAYER, has_narrow_layer(network))


add_wrong_paths(equal_widths)
