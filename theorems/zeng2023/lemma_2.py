from fractions import Fraction
from itertools import combinations

from superlevel import Assumption, Evidence, claim
from superlevel.neural import Matrix, Network, replace_first_layer, spread_first_layer
from superlevel.strategies import Choices

from ._existence import constructed
from ._models import mostly_large
from ._network_assumptions import decreasing, twice_as_wide
from ._networks import (
    changing,
    for_leaky_relu,
    has_low_rank,
    one_network,
    same_architecture,
    shallow,
)
from ._paper import PAPER
from ._walks import audited_point, conclude_one_sign, cut_short, shortcut


def few(choices: Choices, states: int, actions: int) -> tuple[int, ...]:
    return choices.size("neuron 1", states + 1, 2 * states - 1), actions


def growing(choices: Choices, states: int, actions: int) -> tuple[int, ...]:
    return 2 * states, choices.size("column", 2 * states, 2 * states + 1)


# On three states of a line, the product is a constant and the middle state's indicator.
LINE, NO_BIASES = [[0, 1], [1, 1], [2, 1]], [[0, 0, 0], [0, 0]]
BUMP = Network(LINE, [[[0, 1, 1], [1, 0, -1]], [[1, -2], [0, 3], [0, -4]]], NO_BIASES, "1/2")
SWAPPED = Network(LINE, [[[0, 1, 1], [1, -1, 0]], [[1, -2], [0, -4], [0, 3]]], NO_BIASES, "1/2")


@for_leaky_relu
@claim(
    one_network(widths=shallow)
    .replacing(other=same_architecture)
    .then(lambda network, other: {"network": spanning(network), "other": spanning(other)}),
    title="First layers of full rank can be exchanged",
    source=f"{PAPER}, Lemma 2",
    assumes=[
        twice_as_wide(
            meaning="the layer has at least $2|S|$ neurons",
            instead=changing(widths=few, actions=(2, 2)),
            expects="held",
        ),
        decreasing(
            meaning="$V$ has more rows than columns",
            instead=changing(widths=growing, sizes=mostly_large(5)),
            expects="held",
        ),
        Assumption(
            name="spare-neuron",
            meaning="the layer has more than $|S|$ neurons",
            holds=lambda network: network.widths[0] > network.states,
            instead=changing(widths=lambda _, states, actions: (states, actions), sizes=((2, 4),)),
            given=[{"network": BUMP, "other": SWAPPED, "position": Fraction(1, 2)}],
            check=lambda evidence, network, other: compare_determinants(evidence, network, other),
            also_drops=("twice-as-wide", "decreasing"),
            expects="refuted",
        ),
    ],
)
def lemma_2(evidence: Evidence, network: Network, other: Network, position: Fraction) -> None:
    r"""Let the activation $\sigma$ be strictly monotone, onto, and no combination of its own shifts
    (Assumption 2), and let the widths satisfy $n_1 \geq 2|S|$ and $n_1 > \dots > n_L = |A|$
    (Assumption 3). If $\sigma(XW)$ and $\sigma(XW')$ have rank $|S|$, then $(W, V)$ can move
    continuously, with $\sigma(XW) V$ fixed, until $W$ is $W'$.

    Notes:
    With $|S|$ neurons the lemma fails, even if the widths decrease. The given case has three states
    on a line and widths $(3, 2)$, and $W'$ is $W$ with two neurons swapped.
    """
    # Each round folds V onto a basis of the neurons, and then replaces neurons outside it.
    walk = replace_first_layer(network, other)
    point = audited_point(evidence, walk, network, position)
    evidence.step("the product is fixed", point.logits, "==", network.logits)
    evidence.step("no bias is used", point.biases, "==", network.biases)
    constructed(evidence, "the path ends at W'", walk.end.weights[0], "==", other.weights[0])
    evidence.certify(walk.certificate())
    evidence.hard("the features have low rank", has_low_rank(network))


def spanning(network: Network) -> Network:
    """Lemma 1's first layer, whose biases become weights on a constant feature, as in the paper."""
    spread = spread_first_layer(network).end
    weights = [*spread.weights[0], spread.biases[0]], network.weights[1]
    zeros = [[0] * width for width in network.widths]
    return Network([[*row, 1] for row in network.features], weights, zeros, network.slope)


def compare_determinants(evidence: Evidence, network: Network, other: Network) -> None:
    evidence.step("a neuron is left to spare", network.widths[0], ">", network.states)
    if argument := why_invertible(network):
        evidence.argue(argument)
        one, two = (Matrix.of(end.output(1)).determinant for end in (network, other))
        conclude_one_sign(
            evidence,
            "some path to the other first layer keeps the product fixed",
            {f"the determinant at the start ({one})": one, f"that at the end ({two})": two},
        )


def why_invertible(network: Network) -> str | None:
    """An argument that a square first layer stays invertible while the product is fixed."""
    rank = Matrix.of(network.logits).rank
    if rank == network.states:
        return (
            r"The fixed product has rank $|S|$, so the square matrix $\sigma(XW)$ stays invertible "
            "on any path. Its determinant is continuous, and so keeps its sign."
        )
    on_a_line = all(row[1:] == (Fraction(1),) for row in network.features) and network.slope >= 0
    rows = [row for _, row in sorted(zip(network.features, network.logits, strict=True))]
    has_bump = any(left == right != middle for left, middle, right in combinations(rows, 3))
    if rank == network.states - 1 and on_a_line and has_bump:
        return (
            r"The fixed product has rank $|S| - 1$. If the square matrix $\sigma(XW)$ were "
            "singular, its columns would span those of the product and no more. So each neuron "
            "would be equal in the two states in which the product is. A neuron is monotone along "
            "the line of states, so it would be the same in the state between them, where the "
            "product differs. Hence the determinant keeps its sign on any path."
        )
    return None


lemma_2.mutant(
    "all neurons move at once",
    replace_first_layer=lambda *ends: shortcut(replace_first_layer(*ends), layers=[0, 1]),
)
lemma_2.mutant(
    "one round is enough",
    replace_first_layer=lambda *ends: cut_short(replace_first_layer(*ends), segments=2),
)
