from fractions import Fraction

from superlevel import MDP, Evidence, claim
from superlevel.neural import Matrix, Network, one_hot
from superlevel.tabular import ergodicity

from ._joining import join
from ._networks import meets_assumption_2, with_an_idle_neuron
from ._paper import PAPER

WITNESS = {
    "mdp": MDP([[["1/2", "1/2"]] * 2] * 2, [[1, 0], [0, 1]]),
    "network": Network(one_hot(2), [[[4], [0]], [[1, 0]]], [[0], [-2, 0]], "1/2"),
    "other": Network(one_hot(2), [[[0], [4]], [[-1, 0]]], [[0], [2, 0]], "1/2"),
    "share": Fraction(1, 2),
}


@claim(
    given=[WITNESS],
    title="Proposition 1 without a condition on widths",
    source=f"{PAPER}, Proposition 1",
    expects="refuted",
)
def proposition_1_as_printed(
    evidence: Evidence, mdp: MDP, network: Network, other: Network, share: Fraction
) -> None:
    r"""Let every policy's chain be irreducible and aperiodic (Assumption 1), and let the activation
    $\sigma$ be strictly monotone, onto, and no combination of its own shifts (Assumption 2). If the
    features have rank $|S|$, every superlevel set of the average reward is connected in the space
    of weights.

    Notes:
    Proposition 1 omits a condition on widths. Take two equally likely states with one-hot features,
    a reward of 1 for action $i$ in state $i$, and a hidden layer of one neuron. Two networks earn
    at least $7/10$, but the neuron is higher in state 0 in one of them, and in state 1 in the
    other. Every path between them passes a network that treats both states alike, and so earns
    $1/2$.

    The proof uses that the widths decrease (Assumption 3), which the statement does not list.
    Theorem 2 needs the proposition only for widths that do not grow, where it held
    (zeng2023/proposition-1), so that theorem is not affected.
    """
    assumed = bool(ergodicity(mdp).holds) and meets_assumption_2(network)
    full_rank = Matrix.of(network.features).rank == mdp.states
    if evidence.step("Assumptions 1 and 2 hold, and X has rank |S|", assumed and full_rank):
        join(evidence, mdp, network, other, share, control=1)


proposition_1_as_printed.mutant(
    "the hidden layer has a second neuron",
    network=with_an_idle_neuron,
    other=lambda other: with_an_idle_neuron(other),
)
# The same wall stands between the networks, but it costs nothing to cross.
proposition_1_as_printed.mutant(
    "one action is best in both states", mdp=lambda mdp: mdp.with_rewards([[1, 0], [1, 0]])
)
