import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis.errors import InvalidArgument

from superlevel.neural import Matrix, one_hot
from superlevel.strategies import features, networks


def test_degenerate_starts_are_common():
    seen = []

    @settings(max_examples=100)
    @given(networks(one_hot(3), (6, 4, 2)))
    def look(network):
        first = Matrix.of([*network.weights[0], network.biases[0]]).transposed.table
        ranks = [Matrix.of(weights).rank for weights in network.weights]
        seen.append((0 in ranks, len(set(first)) < 6, 0 < ranks[1] < 4, ranks == [3, 4, 2]))

    look()
    assert min(np.sum(seen, axis=0)) >= 5


def test_contradictory_strategies():
    with pytest.raises(InvalidArgument, match="too few"):
        features(1, kind="equal")
    with pytest.raises(InvalidArgument, match="do not grow"):
        networks(one_hot(2), (1, 2), kind="full-rank")
