from collections.abc import Sequence

from superlevel import Evidence, claim
from superlevel.neural import Matrix, Network

from ._existence import constructed
from ._networks import for_leaky_relu, meets_assumption_2
from ._paper import PAPER

LINE = tuple((x,) for x in range(5))
LOG_ODDS = tuple((int(s == 1), int(s == 3), 0) for s in range(5))


def bending_at(*states: int, log_odds: Sequence[Sequence[int]] = LOG_ODDS) -> Network:
    """The network with these log-odds whose neurons bend at these states."""
    hidden = Network(LINE, [[[1] * 4], [[0] * 3] * 4], [[-s for s in states], [0] * 3], "1/2").stack
    return hidden.changed(1, hidden.inputs(1).right_inverse() @ Matrix.of(log_odds)).network


@for_leaky_relu
@claim(
    given=[{"network": bending_at(0, 1, 2, 3), "other": bending_at(1, 0, 2, 3)}],
    title="One neuron fewer than states is too few",
    source=f"Beyond {PAPER}, Theorem 2",
    ours=True,
)
def one_neuron_short(evidence: Evidence, network: Network, other: Network) -> None:
    """With strictly decreasing widths and $n_1 = |S| - 1$, two policy networks can have the same
    policy, and yet no path between them keeps it. So no one path serves both every reward $r$ and
    its opposite $-r$: the average rewards $J_r$ are not equiconnected.

    Notes:
    The second network is the first with two neurons swapped, which takes the determinant from $1/8$
    to $-1/8$. If every policy's chain is irreducible, a path on which no return changes must keep
    the occupancy, and so the policy. Whether each single superlevel set is connected is not decided
    here.
    """
    for end in (network, other):
        evidence.step("five states lie on a line", end.features, "==", LINE)
        evidence.step("the widths are 4 and 3", end.widths, "==", (4, 3))
        evidence.step("the slope is positive, and not 1", meets_assumption_2(end))
        evidence.step("the log-odds mark states 1 and 3", end.log_odds, "==", LOG_ODDS)
    evidence.argue(
        "Let $F$ be the output of four neurons on the states $0, 1, 2, 3, 4$ of a line, and let "
        "the columns of $[F, 1]$ span the indicators of states 1 and 3. Suppose that $[F, 1]$ is "
        "singular. On the states 0, 2 and 4 its columns then span at most two dimensions, so every "
        "neuron $f$ that is not constant has the same ratio $(f(2) - f(0)) / (f(4) - f(2))$. That "
        "ratio leaves at most two places for its bend, one on each side of state 2. So the span "
        "has dimension at most 3, and is that of the two indicators and the constant. But every "
        "monotone function in it is constant, and so cannot give an indicator. Hence the "
        "determinant of $[F, 1]$ keeps its sign on any path that keeps these log-odds."
    )
    one, two = (end.stack.inputs(1).determinant for end in (network, other))
    constructed(evidence, "the two determinants have opposite signs", one * two, "<", 0)


one_neuron_short.mutant("two pairs of neurons are swapped", other=lambda: bending_at(1, 0, 3, 2))
one_neuron_short.mutant(
    "any policy will do",
    network=lambda: bending_at(0, 1, 2, 3, log_odds=[[0] * 3] * 5),
    other=lambda: bending_at(1, 0, 2, 3, log_odds=[[0] * 3] * 5),
)
