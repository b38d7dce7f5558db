"""Lemma 5, taken out of the proof in which it stands."""

from collections.abc import Sequence
from fractions import Fraction
from itertools import combinations

from superlevel import Evidence, claim
from superlevel.neural import Matrix, Network, obstacle, one_hot, repair_ranks

from ._networks import meets_assumption_2, with_an_idle_neuron, with_one_hot_features
from ._paper import PAPER
from ._zigzag import ZIGZAG, zigzag_neurons

# Assumptions 2 and 3 hold. All ten log-odds go 1, -1, 1, -1, 1, -1 along a line of six states.
ON_A_LINE = Network(
    [[x] for x in range(6)],
    [[[1] * 5 + [0] * 7], [[v] * 10 + [0] for v in (-2, 8, -8, 8, -8, *[0] * 7)]],
    [[0, -1, -2, -3, -4, *[0] * 7], [-7] * 10 + [0]],
    "1/2",
)
# The features have full rank, but the widths 1, 4, 4 grow.
BEHIND_ONE_NEURON = Network(
    one_hot(9),
    [
        [[x] for x in (1, 2, 4, 5, 7, 8, 10, 11, 13)],
        [[1, 1, 1, 1]],
        [[0, 2, 0, 0], [0, 2, 0, 0], [2, 0, 0, 0], [0, 4, 0, 0]],
    ],
    [[0], [-3, -6, -9, -12], [0, 0, 0, 0]],
    "1/2",
)


@claim(
    given=[ON_A_LINE, BEHIND_ONE_NEURON],
    title="Lemma 5 stretched beyond its proof, to any features and widths",
    source=f"Beyond {PAPER}, Lemma 5",
    ours=True,
    expects="refuted",
)
def lemma_5_as_printed(evidence: Evidence, network: Network) -> None:
    r"""Let the activation $\sigma$ be strictly monotone, onto, and no combination of its own shifts
    (Assumption 2). Whatever its features and widths, a network can move continuously, with its
    policy fixed, until $W_1, \dots, W_L$ have full rank.

    Notes:
    This is no further error in the paper. Lemma 5 stands inside the proof of Proposition 1, which
    assumes features of rank $|S|$ and uses decreasing widths. There the lemma held
    (zeng2023/lemma-5).

    The first case has six states on a line and widths $(12, 11)$. Its features have rank 1, so it
    shows only that the implicit assumption is needed. The second has nine one-hot states and widths
    $(1, 4, 4)$, and so repeats Proposition 1's omission (zeng2023/proposition-1-as-printed). In
    each, no network at all with the given policy has weights of full rank.
    """
    if not evidence.step("Assumption 2 holds", meets_assumption_2(network)):
        return
    neurons, full = network.widths[-2], min(network.widths[-2:])
    if not obstacle(network, 1):
        reached = Matrix.of(repair_ranks(network).end.weights[-1]).rank
        evidence.conclude("the last weights reach full rank", reached, "==", full)
        return
    # An intricate policy keeps so many neurons busy that too few are left to complete the rank.
    most = neurons - busy_neurons(evidence, network) + Matrix.of(network.log_odds).rank + 1
    evidence.argue(
        "Let the last hidden layer have $n$ neurons and output $F$, and let the log-odds $Y$ have "
        "rank $q$ and need at least $k$ neurons. The constant and the neurons of a basis give $Y$, "
        "so $[F, 1]$ has rank at least $k + 1$, and a kernel of dimension at most $n - k$. The "
        "differences between the last layer's columns, biases included, are mapped onto the "
        "columns of $Y$, so they span at most $n - k + q$ dimensions, and the columns themselves "
        "one more."
    )
    text = "outside the proof's hypotheses, some network with this policy has weights of full rank"
    sides = "a bound on the rank of the last weights", "full rank"
    evidence.conclude(text, most, ">=", full, sides=sides)


def busy_neurons(evidence: Evidence, network: Network) -> int:
    """How many neurons of the last hidden layer any network with this policy must use."""
    if zigzag := zigzag_neurons(network):
        evidence.argue(ZIGZAG)
        return zigzag
    points = [row[:2] for row in network.log_odds]
    if network.widths[:-2] == (1,) and not any(map(are_collinear, combinations(points, 3))):
        evidence.argue(
            "Behind a first layer of one neuron, each state is one number, and $k$ neurons of it "
            "trace a curve of at most $k + 1$ straight pieces. If no three of the points "
            "$(Y_{s,0}, Y_{s,1})$ lie on a line, each piece holds at most two of them."
        )
        return (len(points) + 1) // 2 - 1
    return 0


def are_collinear(points: Sequence[Sequence[Fraction]]) -> bool:
    return Matrix.of([*point, 1] for point in points).rank < 3


def with_a_uniform_policy(network: Network) -> Network:
    zeros = Matrix.filled(network.widths[-2] + 1, network.actions)
    return network.stack.changed(network.depth - 1, zeros).network


lemma_5_as_printed.mutant("the last hidden layer has one more neuron", network=with_an_idle_neuron)
lemma_5_as_printed.mutant("the policy is uniform", network=with_a_uniform_policy)
lemma_5_as_printed.mutant("the features are one-hot", network=with_one_hot_features)
