import pickle
from fractions import Fraction

import numpy as np
import pytest

import superlevel
from superlevel import InputError, neural
from superlevel.neural import Network
from support.networks import LINE, MODEL, drawn, float_gain


def test_floats_are_read_as_what_they_hold():
    network = Network([[0.1]], [np.array([[0.1, 1]], np.float32)], [["1/3", 0]], "0.01")
    assert network.features == ((Fraction(0.1),),)
    assert network.weights[0][0][0] == Fraction(13421773, 2**27)
    assert (network.biases[0][0], network.slope) == (Fraction(1, 3), Fraction(1, 100))


def test_a_network_survives_pickling_after_use():
    network = drawn(0, (3, 2))
    assert network.logits == pickle.loads(pickle.dumps(network)).logits


@pytest.mark.parametrize(
    ("weights", "biases", "complaint"),
    [
        ([], [], "1 to 64 layers"),
        ([[[1, 2]]], [[0]], "must be 1 x 1, not 1 x 2"),
        ([[[1, 2], [3]]], [[0, 0]], "rows of one length"),
        ([[[1, float("nan")]]], [[0, 0]], "layer 1's weights, row 0, entry 1 is nan"),
        ([[1, 2]], [[0, 0]], "row 0 must be a list"),
    ],
)
def test_malformed_networks(weights, biases, complaint):
    with pytest.raises(InputError, match=complaint):
        Network(LINE, weights, biases, 0)


def test_value_agrees_with_floats_and_with_the_tabular_solver():
    network = drawn(1, (4, 2))
    lower, upper = neural.value(MODEL, network)
    assert 0 < upper - lower < Fraction(1, 2**90)
    assert float(lower) == pytest.approx(float_gain(MODEL, network))
    uniform, started = drawn(0, (2,), scale=0), MODEL.with_initial([0, 1, 0])
    uniform = Network(LINE, uniform.weights, [[0, 0]], 0)
    lower, upper = neural.value(started, uniform, "9/10")
    assert lower <= superlevel.evaluate(started, started.policy(), "9/10").initial_value <= upper
