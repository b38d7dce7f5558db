"""Lemma 5, under the hypotheses of the proof in which it stands."""

from fractions import Fraction

from superlevel import Evidence, claim
from superlevel.neural import Matrix, Network, repair_ranks

from ._existence import constructed
from ._network_assumptions import positive_slope
from ._networks import NARROW_LAYER, for_leaky_relu, has_narrow_layer, not_growing, one_network
from ._paper import PAPER
from ._walks import audited_point, cut_short, shortcut


@for_leaky_relu
@claim(
    one_network(widths=not_growing, features="full-rank"),
    title="Weights can reach full rank",
    source=f"{PAPER}, Lemma 5",
    assumes=[positive_slope(expects="held")],
)
def lemma_5(evidence: Evidence, network: Network, position: Fraction) -> None:
    r"""Let the activation $\sigma$ be strictly monotone, onto, and no combination of its own shifts
    (Assumption 2). If the features have rank $|S|$ and the widths do not grow, any network can move
    continuously, with its policy fixed, until $W_2, \dots, W_L$ have full rank.

    Notes:
    The lemma stands inside the proof of Proposition 1, which assumes features of rank $|S|$ and
    uses the condition on widths that the proposition omits. Both are needed
    (zeng2023/lemma-5-as-printed). The lemma also asks for $W_1$ of full rank, which no proof uses,
    and which is not tested here.
    """
    # From the second layer up: steer the table below so that it uses only a basis of the weights'
    # rows, then move the other rows to unit vectors that complete the rank.
    walk = repair_ranks(network)
    point = audited_point(evidence, walk, network, position)
    evidence.step("the logits are fixed", point.logits, "==", network.logits)
    ranks, full = [Matrix.of(weights).rank for weights in walk.end.weights[1:]], network.widths[1:]
    if constructed(evidence, "the later weights end with full rank", ranks, "==", full):
        evidence.certify(walk.certificate(weights=range(2, network.depth + 1)))
    evidence.hard(NARROW_LAYER, has_narrow_layer(network))


lemma_5.mutant(
    "rows move while still in use",
    repair_ranks=lambda network: shortcut(repair_ranks(network), layers=range(1, network.depth)),
)
lemma_5.mutant(
    "the last rows are never moved",
    repair_ranks=lambda network: cut_short(repair_ranks(network), segments=-1),
)
