"""Log-odds that zigzag along a line of states need nearly a neuron for each state."""

from fractions import Fraction
from itertools import pairwise

from superlevel import MDP
from superlevel.neural import Matrix, Network

ZIGZAG = (
    r"Let the states lie at $0, 1, \dots, N - 1$, and let $f$ be a constant plus a weighted sum of "
    "neurons of that feature. A neuron bends once, so its second differences have one sign, and "
    "sit on at most two neighbouring states. If $f$ alternates in sign, so do its $N - 2$ second "
    "differences, and each needs a neuron of its own sign. Those of one sign are too far apart to "
    "share a neuron, so $f$ needs $N - 2$."
)
# Five equally likely states. The rewarded action alternates.
ALTERNATING = MDP([[["1/5"] * 5] * 2] * 5, [[1 - s % 2, s % 2] for s in range(5)])


def zigzagging(*order: int) -> Network:
    """Log-odds that alternate along five states, from three neurons in this order."""
    neurons = [((-1, 1, 80), (-1, 2, -32), (1, -3, 32))[j] for j in order]
    weights, biases, effects = zip(*neurons, strict=True)
    layers = [weights], [(effect, 0) for effect in effects]
    return Network([[x] for x in range(5)], layers, (biases, (60, 0)), "1/2")


def behind_two_neurons(top: Network) -> Network:
    """Layers of 10 and 2 neurons pass the feature on to a zigzagging network."""
    passing = Matrix.identity(1, 10).table, Matrix.identity(10, 2, rank=1).table
    padded = Matrix.of(top.weights[0]).above(Matrix.filled(1, 3)).table
    biases = [0] * 10, [0, 0], *top.biases
    return Network(top.features, (*passing, padded, top.weights[1]), biases, top.slope)


def zigzag_neurons(network: Network) -> int:
    """N - 2 if the argument applies to the first log-odds of this network, and otherwise 0."""
    on_a_line = network.features == tuple((Fraction(x),) for x in range(network.states))
    alternates = all(here[0] * there[0] < 0 for here, there in pairwise(network.log_odds))
    return max(network.states - 2, 0) if network.depth == 2 and on_a_line and alternates else 0
