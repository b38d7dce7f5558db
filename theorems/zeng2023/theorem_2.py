from fractions import Fraction

from superlevel import MDP, Evidence, claim
from superlevel.assumptions import aperiodic, irreducible, unichain
from superlevel.neural import Network, connect

from . import _network_assumptions as assumed
from ._joining import add_wrong_paths, join
from ._models import closed_blocks, models
from ._networks import SIZES, has_low_rank, has_narrow_layer, two_networks
from ._paper import PAPER
from ._zigzag import ALTERNATING, behind_two_neurons, zigzagging

# Action i pays in state i. Both networks mostly play it, with their neurons in opposite orders.
LINE, UNUSED, NO_BIASES = [[-1], [1]], [[0, 0]] * 2, [[0] * 4, [0] * 2]
ILLUSTRATION = {
    "mdp": MDP([[["3/4", "1/4"], ["1/4", "3/4"]]] * 2, [[1, 0], [0, 1]]),
    "network": Network(LINE, [[[2, -2, 1, 0]], [[0, 1], [1, 0], *UNUSED]], NO_BIASES, "1/10"),
    "other": Network(LINE, [[[-1, 1, 0, 1]], [[1, 0], [0, 1], *UNUSED]], NO_BIASES, "1/10"),
    "share": Fraction(1, 2),
}
WIDENING = {
    "mdp": ALTERNATING,
    "network": behind_two_neurons(zigzagging(0, 1, 2)),
    "other": behind_two_neurons(zigzagging(2, 1, 0)),
    "share": Fraction(1, 2),
}


@claim(
    two_networks(),
    given=[ILLUSTRATION],
    title="Superlevel sets of networks are connected",
    source=f"{PAPER}, Theorem 2",
    assumes=[
        irreducible(expects="held", models=models(["unichain"], SIZES)),
        aperiodic(expects="held", models=models(["periodic"], SIZES)),
        unichain(expects="held", models=closed_blocks),
        assumed.distinct_features(expects="refuted"),
        assumed.nonlinear(expects="refuted"),
        assumed.positive_slope(expects="held"),
        assumed.hidden_layer(expects="refuted"),
        assumed.twice_as_wide(expects="held"),
        assumed.wide(expects="refuted"),
        assumed.decreasing(expects="held"),
        assumed.never_widening(expects="proof-gap", given=[WIDENING]),
        assumed.no_bottleneck(expects="refuted"),
    ],
)
def theorem_2(
    evidence: Evidence, mdp: MDP, network: Network, other: Network, share: Fraction
) -> None:
    r"""Let every policy's chain be irreducible and aperiodic (Assumption 1), let the activation
    $\sigma$ be strictly monotone, onto, and no combination of its own shifts (Assumption 2), and
    let the widths satisfy $n_1 \geq 2|S|$ and $n_1 > \dots > n_L = |A|$ (Assumption 3). If
    different states have different features, any two policy networks with a hidden layer are joined
    by one continuous path of weights on which $J_r \geq \min(J_r(\theta_1), J_r(\theta_2))$ for
    every reward $r$. So every superlevel set of the average reward $J_r$ is connected.

    Notes:
    The paper plainly means networks with a hidden layer, though it does not say so. That is an
    implicit assumption, not an error; zeng2023/theorem-2-limits shows that it is needed even with
    $2|S|$ outputs.

    The paper takes Lemmas 1, 2, 5 and 6 from earlier work, so the construction is ours: it follows
    the paper's outline, but meets in a normal form.

    The only activation tested is the leaky ReLU family, which multiplies negative numbers by a
    slope. The paper allows others.

    The slope need not be positive: raising the biases keeps every neuron in use on one side of its
    bend. Nor need there be one recurrent class, if returns count from a given start.

    Widths that grow are open: we know neither a path nor a counterexample. In the given case they
    are $(10, 2, 3, 2)$ on five states. Both networks earn over $9/10$ with all three neurons of
    layer 3 in use, and the straight line between them dips. Two neurons can neither tell five
    states apart linearly nor steer three, and our construction needs one or the other.

    Slips of the pen: the words of Assumption 3 ask for more than $2|S|$ neurons, and its formula
    allows exactly that many. The proof gives the second network the first one's bias $b_2$. It also
    needs Proposition 1's path to serve all rewards, which that proof shows and its statement does
    not mention.
    """
    # The first layer becomes a fixed family of hinges, whose output has full rank, by the exchange
    # of Lemma 2. The layers from the second on are then a network as in Proposition 1.
    join(evidence, mdp, network, other, share, control=2)
    evidence.hard(
        "the features have low rank, and a hidden layer has fewer neurons than there are states",
        has_low_rank(network) and has_narrow_layer(network),
    )
    if network == ILLUSTRATION["network"]:
        path = connect(mdp, network, other, control=2)
        shape = {"widths": list(network.widths), "segments": path.segments}
        evidence.record("return_along_path", path.profile()._asdict() | shape)


add_wrong_paths(theorem_2)
