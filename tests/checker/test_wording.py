"""Numbers and words that the checker works out itself, against calculations by hand."""

from decimal import Context
from fractions import Fraction

import pytest
from checker import test_neural as neural
from checker.test_neural import matrix
from checker.test_value import APART, forged

from superlevel import MDP, checker, minimax, solve
from superlevel.checker import reading
from superlevel.checker.neural import returns as network_returns
from superlevel.checker.neural.networks import Network
from superlevel.robust import Ball


def test_a_wall_says_whether_features_repeat():
    assert "states repeat" in checker.check(neural.forged("equal", {}))
    assert "states differ" in checker.check(neural.forged("affine", {}))


def test_a_neuron_is_in_use_if_the_very_next_layer_reads_it():
    zero, reading_it = matrix([0], [0]), matrix([1], [0])
    network = Network(matrix([1]), 1, [zero, reading_it, zero])
    with pytest.raises(checker.Invalid, match="in use"):
        network.follow({"move": 0, "to": reading_it})


def test_plurals():
    assert [reading.counted(n, "state") for n in (0, 1, 2)] == ["0 states", "1 state", "2 states"]


def test_a_long_decimal_keeps_its_last_digits():
    assert reading.integer("7" * 2000, "x") == 7 * (10**2000 - 1) // 9


def test_layers_count_from_one():
    statement = checker.check(neural.forged("spread", {}))
    assert "Layer 2's biases never change. At the end, layer 1's output" in statement
    assert "layer 2's weights" in checker.check(neural.forged("walk", {}))


def test_an_interval_is_in_every_state_only_if_both_ends_are_constant():
    witness = {"policy": [0, 1], "lower": [0], "upper": [0, 1], "potential": [0]}
    assert "[0, 0] in state 0, in [0, 1] in state 1" in checker.check(forged(APART, witness))


def test_exponents_are_rounded_against_the_claim_and_cannot_overflow():
    def need_mean(odds, *values):
        network = Network(matrix([0]), 1, [matrix([0, 0], [odds, 0])])
        network_returns._need_mean(network, 0, list(values), "negative")

    just_above = Fraction(Context(prec=80).exp(-1)) + Fraction(1, 10**50)
    with pytest.raises(checker.Invalid, match="negative"):
        need_mean(1, -just_above, 1)
    with pytest.raises(checker.Invalid, match="negative"):
        need_mean(10**9, -1, 1)


def test_at_discount_0_the_future_counts_for_nothing():
    certificate = solve(MDP([[[0, 1]], [[0, 1]]], [[1], [0]]), 0).certificate
    assert "is 1 in state 0, 0 in state 1" in certificate.statement
    assert "is 2 in every state" in solve(MDP([[[1]]], [[2]]), 0).certificate.statement


def test_the_width_of_an_enclosed_saddle_value():
    ball = Ball(((1, 1),), Fraction(1), 2)
    found = minimax(MDP([[[1], [1]]]), ball, width="1/100")
    assert found.lower < found.upper
    assert f"at most {reading.show(found.upper - found.lower)} apart" in found.certificate.statement
