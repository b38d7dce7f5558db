"""Proposition 1, with the condition on widths that its proof uses."""

from fractions import Fraction
from itertools import pairwise

from superlevel import MDP, Assumption, Evidence, claim
from superlevel.neural import Network

from ._joining import add_wrong_paths, join
from ._network_assumptions import SMALL, positive_slope
from ._networks import (
    NARROW_LAYER,
    changing,
    for_leaky_relu,
    has_narrow_layer,
    not_growing,
    two_networks,
)
from ._paper import PAPER

NOT_GROWING = Assumption(
    name="not-growing",
    meaning="no layer is wider than the one before",
    holds=lambda network: all(n >= m for n, m in pairwise(network.widths)),
    instead=changing(**SMALL, sizes=((2, 2),), widths=lambda *_: (1, 2)),
    expects="refuted",
)


@for_leaky_relu
@claim(
    two_networks(widths=not_growing, features="full-rank"),
    title="Connected superlevel sets with features of full rank",
    source=f"{PAPER}, Proposition 1",
    assumes=[NOT_GROWING, positive_slope(expects="held")],
)
def proposition_1(
    evidence: Evidence, mdp: MDP, network: Network, other: Network, share: Fraction
) -> None:
    r"""Let every policy's chain be irreducible and aperiodic (Assumption 1), and let the activation
    $\sigma$ be strictly monotone, onto, and no combination of its own shifts (Assumption 2). If the
    features have rank $|S|$ and the widths do not grow, any two policy networks are joined by one
    continuous path on which no average reward $J_r$ falls below both of its end values.

    Notes:
    The condition on widths is our repair of the printed statement
    (zeng2023/proposition-1-as-printed). It is less than the proof's Assumption 3, because Theorem 2
    applies the proposition to the layers from the second on, which need not be $2|S|$ wide.
    """
    # The first layer can put out any table, so it is the layer to solve for. The layers above it
    # must have inverses, which takes the condition on widths.
    join(evidence, mdp, network, other, share, control=1)
    evidence.hard(NARROW_LAYER, has_narrow_layer(network))


add_wrong_paths(proposition_1)
