"""Lemma 3, taken out of the proof in which it stands."""

from superlevel import Evidence, claim
from superlevel.exact.numbers import Table
from superlevel.neural import Matrix, Network, obstacle, solve_first_layer, unreachable

from ._networks import meets_assumption_2, meets_assumption_3, with_one_hot_features
from ._paper import PAPER
from ._walks import conclude_unreachable

LAST_LAYER = [[1, 0], [1, 1], *[[0, 0]] * 4]
ON_A_LINE = Network([[0], [1], [2]], [[[0] * 6], LAST_LAYER], [[0] * 6, [0, 0]], "1/2")


@claim(
    given=[{"network": ON_A_LINE, "logits": ((0, 0), (1, 0), (0, 0))}],
    title="Lemma 3 stretched beyond its proof, to features of low rank",
    source=f"Beyond {PAPER}, Lemma 3",
    ours=True,
    expects="refuted",
)
def lemma_3_as_printed(evidence: Evidence, network: Network, logits: Table) -> None:
    r"""Let the features have any rank, let the activation $\sigma$ be strictly monotone, onto, and
    no combination of its own shifts (Assumption 2), let the widths satisfy $n_1 \geq 2|S|$ and
    $n_1 > \dots > n_L = |A|$ (Assumption 3), and let $W_2, \dots, W_L$ have full rank (Condition
    1). For any $k \geq 2$ and any table $F$, some first layer makes layer $k$ put out $F$.

    Notes:
    This is no error in the paper. Lemma 3 stands inside the proof of Proposition 1, which assumes
    features of rank $|S|$, and Appendix C.3 says that it uses this. There the lemma held
    (zeng2023/lemma-3). This case shows only that the implicit assumption is needed.

    Take three states on a line, widths $(6, 2)$, and a last layer of full rank whose log-odds read
    one neuron. They are monotone along the line, so no first layer favours an action in the middle
    state alone.
    """
    assumed = meets_assumption_2(network) and meets_assumption_3(network)
    full_rank = Matrix.of(network.weights[1]).rank == network.actions
    if not evidence.step("Assumptions 2 and 3 and Condition 1 hold", assumed and full_rank):
        return
    if certificate := unreachable(network, logits):
        conclude_unreachable(evidence, certificate, logits)
    elif evidence.step("the paper's map h applies", not obstacle(network, 1)):
        reached = solve_first_layer(network, 2, logits).log_odds
        wanted = [(a - b, 0) for a, b in logits]
        evidence.conclude("h gives the wanted policy", reached, "==", wanted)


lemma_3_as_printed.mutant("the features are one-hot", network=with_one_hot_features)
lemma_3_as_printed.mutant(
    "the wanted log-odds are monotone", logits=lambda: ((0, 0), (1, 0), (3, 0))
)
