from fractions import Fraction
from itertools import product

from superlevel import MDP, Evidence, claim
from superlevel.exact.numbers import Table
from superlevel.neural import Network, policy, value

from ._existence import constructed
from ._networks import for_leaky_relu, widths_decrease
from ._paper import PAPER
from ._zigzag import ALTERNATING, ZIGZAG, zigzag_neurons, zigzagging


def paying(*rows: tuple[Fraction | int, int], actions: int = 6) -> Table:
    """Per state, the reward of action 0 and that of every other action."""
    return tuple((Fraction(own), *[Fraction(rest)] * (actions - 1)) for own, rest in rows)


ONE_LAYER = {
    "rewards": paying((Fraction(1, 2), 0), (0, 1), (Fraction(1, 2), 0)),
    "network": Network([[-1], [0], [1]], [[[3, 0, 0, 0, 0, 0]]], [[0] * 6], "1/2"),
    "other": Network([[-1], [0], [1]], [[[-3, 0, 0, 0, 0, 0]]], [[0] * 6], "1/2"),
}
SEGMENT = {"vertices": (paying((1, 0), (0, 1), (0, 0)), paying((0, 0), (0, 1), (1, 0)))}
NARROW = {
    "rewards": ALTERNATING.rewards,
    "network": zigzagging(0, 1, 2),
    "other": zigzagging(1, 0, 2),
}


@for_leaky_relu
@claim(
    given=[ONE_LAYER, ONE_LAYER | SEGMENT, NARROW],
    title="Theorem 2 needs a hidden layer, and a wide one",
    source=f"Beyond {PAPER}, Theorem 2 and Corollary 2",
    ours=True,
)
def theorem_2_limits(
    evidence: Evidence,
    rewards: Table,
    network: Network,
    other: Network,
    vertices: tuple[Table, ...] = (),
) -> None:
    """A single layer of $2|S|$ neurons, with no hidden layer, can have a disconnected superlevel
    set, and break the minimax equality. Strictly decreasing widths with $n_1 = |S| - 2$ can have a
    disconnected superlevel set too.

    Notes:
    The paper plainly means networks with a hidden layer, so the first two cases mark an implicit
    assumption, not an error.

    For $n_1 = |S| - 1$, see zeng2023/one-neuron-short.
    """
    evidence.step("the widths strictly decrease", widths_decrease(network))
    if vertices:  # the case is about Corollary 2, for the rewards between them
        argue_log_concavity(evidence, network)
        evidence.argue(
            "The same inequality bounds sup-min: every network plays action 0 in the middle state "
            "at least as often as in one of the outer states. Min-sup is at least the mean return "
            "of two networks."
        )
        sup_min = max(min(best_return(r, side) for r in vertices) for side in (0, 2))
        min_sup = min((earned(r, network) + earned(r, other)) / 2 for r in vertices)
        constructed(evidence, "sup-min is below min-sup", sup_min, "<", min_sup)
    else:
        wall = idle_neuron_wall if network.depth > 1 else equal_ends_wall
        bound = wall(evidence, rewards, network, other)
        ends = min(earned(rewards, network), earned(rewards, other))
        description = "every network on the wall earns less than both ends"
        constructed(evidence, description, bound, "<", ends)


def earned(rewards: Table, network: Network) -> Fraction:
    """A lower bound on the return. Transitions are uniform, so that is a mean over the states."""
    uniform = [[[1] * network.states] * network.actions] * network.states
    return value(MDP.from_weights(uniform, rewards), network).lower


def best_return(rewards: Table, *outer: int) -> Fraction:
    """The greatest return if p is equal in these outer states, and no less in the middle one."""
    return max(
        sum(row[0] if plays else max(row[1:]) for plays, row in zip(p, rewards, strict=True))
        / Fraction(3)
        for p in product((0, 1), repeat=3)
        if all(p[1] >= p[s] == p[outer[0]] for s in outer)
    )


def argue_log_concavity(evidence: Evidence, network: Network) -> None:
    left, middle, right = network.features
    evidence.step("the layer has 2|S| neurons", network.widths[0], ">=", 2 * network.states)
    evidence.step("state 1 lies between the others", len(left) == 1 and left < middle < right)
    evidence.argue(
        "Without a hidden layer, $1/p$, for the probability $p$ of action 0, is a sum of "
        "exponentials of affine functions of the feature. So it is convex, and $p$ in the middle "
        "state is at least the lesser of $p$ in the outer two. A path that reverses the order of "
        "those two passes a network where they are equal. The return is linear in the three "
        "probabilities, so on that wall it is greatest where each is 0 or 1."
    )


def equal_ends_wall(
    evidence: Evidence, rewards: Table, first: Network, second: Network
) -> Fraction:
    """A bound on the return where the outer states play action 0 equally often."""
    argue_log_concavity(evidence, first)
    one, two = ([row[0] for row in policy(network)] for network in (first, second))
    apart = one[0].upper < one[2].lower and two[2].upper < two[0].lower
    evidence.step("the networks are on opposite sides of the wall", apart)
    return best_return(rewards, 0, 2)


def idle_neuron_wall(
    evidence: Evidence, rewards: Table, first: Network, second: Network
) -> Fraction:
    """A bound on the return where neuron 0 has no effect."""
    evidence.argue(ZIGZAG)
    evidence.argue(
        "A path that reverses the sign of a neuron's effect on the log-odds passes a network that "
        "does without that neuron. If too few are left for log-odds that alternate, some state "
        "plays its rewarded action with probability at most $1/2$."
    )
    evidence.step("a zigzag needs every neuron", zigzag_neurons(first), ">=", first.widths[0])
    evidence.step("the rewarded action alternates", rewards, "==", ALTERNATING.rewards)
    one, two = (net.weights[1][0][0] - net.weights[1][0][1] for net in (first, second))
    evidence.step("neuron 0 has opposite effects in the two networks", one * two, "<", 0)
    return 1 - Fraction(1, 2 * first.states)


theorem_2_limits.mutant("both ends are one network", other=lambda network: network)
theorem_2_limits.mutant(
    "action 0 is best everywhere",
    rewards=lambda network: paying(*[(1, 0)] * network.states, actions=network.actions),
)
