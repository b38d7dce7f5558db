"""A small model, random networks for it, and their returns in floats."""

import numpy as np

from superlevel import MDP
from superlevel.neural import Network
from support import network_oracle as oracle

LINE = [[0], [1], [2]]
MODEL = MDP.from_weights(
    [[[3, 1, 0], [0, 1, 1]], [[1, 0, 2], [1, 1, 1]], [[1, 0, 0], [1, 2, 4]]]
).with_rewards([[1, 0], [0, 2], ["1/2", 3]])


def drawn(seed, widths, slope="1/10", table=LINE, scale=1):
    random, sizes = np.random.default_rng(seed), [len(table[0]), *widths]
    weights = [random.normal(0, scale, sizes[k : k + 2]) for k in range(len(widths))]
    return Network(table, weights, [random.normal(0, 1, width) for width in widths], slope)


def float_gain(mdp, network):
    table = np.array(network.features, float)
    for weights, biases in zip(network.weights, network.biases, strict=True):
        sums = table @ np.array(weights, float) + np.array(biases, float)
        table = oracle.bend(sums, float(network.slope))
    return oracle.float_gain(
        np.array(mdp.transitions, float), mdp.rewards, oracle.float_policy(sums)
    )
