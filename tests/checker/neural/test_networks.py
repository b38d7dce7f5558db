"""Networks and their segments, apart from any certificate."""

from decimal import Context
from fractions import Fraction

import pytest

from superlevel import MDP, checker
from superlevel.checker.mdp.vectors import vector_of
from superlevel.checker.neural.networks import Network, two_networks
from superlevel.checker.neural.wall import mean_is_not_negative
from support.forging import matrix, refusal

ONE_STATE, TWO = MDP([[[1], [1]]]).model_document(), MDP([[[0, 1]], [[1, 0]]]).model_document()


def test_networks_must_fit_each_other_and_the_model():
    narrow, wide = [matrix([0], [0])], [matrix([0, 0], [0, 0])]
    for ends in ([narrow, wide], [wide, narrow]):
        assert "same widths" in refusal(two_networks, matrix([0]), 1, ends)
    for features in (matrix([0]), matrix([0], [0], [0])):
        assert "features" in refusal(Network(features, 1, narrow).read_model, TWO)
    assert "last layer" in refusal(Network(matrix([0], [0]), 1, wide).read_model, TWO)
    assert "last layer" in refusal(Network(matrix([0]), 1, narrow).read_model, ONE_STATE)


def test_a_segment_may_not_change_one_state_or_one_neuron():
    features, zero = matrix([0], [1]), matrix([0, 0], [0, 0])
    move = {"move": 0, "to": matrix([1, 0], [0, 0])}
    assert "policy" in refusal(Network(features, 1, [zero]).follow, move)
    reading_one = matrix([1, 0], [0, 0], [0, 0])
    assert "in use" in refusal(Network(features, 1, [zero, reading_one]).follow, move)


def test_a_neuron_is_in_use_if_the_very_next_layer_reads_it():
    zero, reading_it = matrix([0], [0]), matrix([1], [0])
    network = Network(matrix([1]), 1, [zero, reading_it, zero])
    with pytest.raises(checker.Invalid, match="in use"):
        network.follow({"move": 0, "to": reading_it})


def test_exponentials_are_bounded_against_the_claim_and_cannot_overflow():
    def shown(odds, *values):
        network = Network(matrix([0]), 1, [matrix([0, 0], [odds, 0])])
        return mean_is_not_negative(network, 0, vector_of(values))

    true = Fraction(Context(prec=200).exp(-1))
    for sign in (-1, 1):
        assert shown(1, -sign * true + Fraction(1, 10**70), sign)
        assert not shown(1, -sign * true - Fraction(1, 10**150), sign)
    assert not shown(10**9, -1, 1)
    assert not shown(10**9, 0, -1)
    assert shown(10**9, 0, 1)


def test_a_lift_sets_the_biases_of_just_the_layers_above():
    network = Network(matrix([1]), 1, [matrix([1], [0])] * 2 + [matrix([1, 0], [0, 0])])
    network.follow({"lift": 1, "to": matrix([1], [5]), "biases": [matrix([-5, 0])]})
    assert [network.biases(k).rows for k in range(3)] == [[[0]], [[5]], [[-5, 0]]]


def test_the_last_layer_has_no_activation_to_undo():
    network = Network(matrix([1]), 0, [matrix([-1], [0]), matrix([0, 0], [-1, 0])])
    network.check_invertible(1)
    assert "no inverse" in refusal(network.check_invertible, 0)


def test_a_selector_passes_on_one_sum_fewer_than_there_are_actions():
    section = {"control": 0, "inverse": matrix([1], [0])}
    narrow = Network(matrix([1]), 0, [matrix([1], [0]), matrix([1, 0], [0, 0])])
    wide = Network(matrix([1]), 0, [matrix([1, -1], [0, 0]), matrix([1, 0], [0, 0], [0, 0])])
    for network in narrow, wide:
        network.check_invertible(network.read_section(section))


def test_a_steer_is_pulled_back_to_a_control_layer_above_the_first():
    network = Network(matrix([1]), 1, [matrix([2], [0])] * 3 + [matrix([0, 0], [0, 0])])
    inverses = [matrix([0], [1]), matrix([1], denominator=2)]
    network.follow({"steer": 2, "to": matrix([10]), "biases": matrix([0, 0]), "inverses": inverses})
    assert [sums.rows for sums in network.sums[:3]] == [[[2]], [[5]], [[10]]]
