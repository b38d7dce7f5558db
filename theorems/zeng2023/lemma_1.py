from fractions import Fraction
from typing import Any

from superlevel import Evidence, claim
from superlevel.neural import Matrix, Network, obstacle, spread_first_layer

from ._existence import constructed
from ._network_assumptions import distinct_features, nonlinear, positive_slope, twice_as_wide, wide
from ._networks import afresh, changing, for_leaky_relu, has_low_rank, one_network, shallow
from ._paper import PAPER
from ._walks import audited_point, shortcut

RANK_TOO_LOW: dict[str, Any] = {
    "expects": "refuted",
    "check": lambda evidence, network: bound_the_rank(evidence, network),
}


@for_leaky_relu
@claim(
    one_network(widths=shallow),
    title="The first layer can reach full rank",
    source=f"{PAPER}, Lemma 1",
    assumes=[
        distinct_features(**RANK_TOO_LOW),
        nonlinear(**RANK_TOO_LOW),
        positive_slope(expects="held"),
        twice_as_wide(expects="held"),
        wide(
            **RANK_TOO_LOW,
            meaning="the layer has at least $|S|$ neurons",
            instead=changing(widths=lambda *_: (3, 2), sizes=((4, 5),), actions=(2, 2)),
            also_drops=("twice-as-wide",),
        ),
    ],
)
def lemma_1(evidence: Evidence, network: Network, position: Fraction) -> None:
    r"""Let the activation $\sigma$ be strictly monotone, onto, and no combination of its own shifts
    (Assumption 2), and let the widths satisfy $n_1 \geq 2|S|$ and $n_1 > \dots > n_L = |A|$
    (Assumption 3). If the features $X$ have distinct rows, $(W, b, V)$ can move continuously, with
    $\sigma(XW + 1 b^T) V$ fixed, until $\sigma(XW + 1 b^T)$ has rank $|S|$.

    Notes:
    A slip of the pen: the lemma writes $N$ for the number of states without defining it.
    """
    # The network is the lemma's (X, W, b, V), with biases after V that never move. V is folded onto
    # a basis of the neurons. The others are then unused, and become hinges that enlarge the span.
    walk = spread_first_layer(network)
    point = audited_point(evidence, walk, network, position)
    evidence.step("the sums are fixed", point.logits, "==", network.logits)
    evidence.step("the biases after V are fixed", point.biases[1], "==", network.biases[1])
    rank = Matrix.of(afresh(walk.end).output(1)).rank
    if constructed(evidence, "the output ends with rank |S|", rank, "==", network.states):
        evidence.certify(walk.certificate(outputs=[1]))
    evidence.hard("the features have low rank", has_low_rank(network))


def bound_the_rank(evidence: Evidence, network: Network) -> None:
    evidence.step(f"the construction applies ({obstacle(network, 2)})", False)
    evidence.argue(
        "The first layer's output has a column per neuron, and equal rows where features are "
        "equal. With slope 1 its columns lie in the span of the features and a constant. Each of "
        "these bounds its rank, whatever the weights."
    )
    spanned = network.stack.inputs(0).rank if network.slope == 1 else network.states
    ceiling = min(network.widths[0], len(set(network.features)), spanned)
    description = "the first layer can reach an output of full rank"
    sides = "the greatest rank that any weights allow", "the number of states"
    evidence.conclude(description, ceiling, ">=", network.states, sides=sides)


lemma_1.mutant(
    "neurons are replaced while still in use",
    spread_first_layer=lambda network: shortcut(spread_first_layer(network), layers=[0]),
)
lemma_1.mutant(
    "unused neurons are left as they are",
    spread_first_layer=lambda network: shortcut(spread_first_layer(network), layers=[1]),
)
