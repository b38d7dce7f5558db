"""Numbers and words that the checker works out itself, against calculations by hand."""

import math
from decimal import Context
from fractions import Fraction

import pytest
from checker import test_episodic as episodic
from checker import test_neural as neural
from checker.test_neural import matrix
from checker.test_robust import SKIPPING, vector
from checker.test_value import APART, forged

from superlevel import MDP, checker, minimax, solve
from superlevel.checker import reading
from superlevel.checker.episodic import run as episodic_run
from superlevel.checker.neural import returns as network_returns
from superlevel.checker.neural.networks import Network
from superlevel.robust import Ball


def test_the_projection_for_a_neighbour_that_wins():
    """The reward moves by d_target - d_neighbour = (1, -2/3, -1/3, 0), to (1, 5/3, -1/3, 20)."""
    rewards = vector(0, "7/3", 0, 20)
    problem = {"model": SKIPPING.model_document(), "rewards": rewards, "target": [0, 0]}
    flows = [[1, 0, 0, 0], [1, 0, 0, 0], [0, "2/3", "1/3", 0], [0, "2/3", 0, "1/3"]]
    witness = {"occupancies": flows, "multipliers": [0, 1]}
    document = {"format": 1, "kind": "robust/neighbours", "problem": problem, "witness": witness}
    assert "the target's 1, another policy earns 70/9" in checker.check(document)
    for multipliers in ([0, "1/2"], [0, 2]):
        with pytest.raises(checker.Invalid, match="projection"):
            checker.check(document | {"witness": witness | {"multipliers": multipliers}})


@pytest.mark.parametrize("x", [2, 5])
def test_logarithms_are_enclosed_beyond_the_reach_of_floats(x):
    low, high = episodic_run.logarithm(Fraction(x))
    assert low < Fraction(Context(prec=80).ln(x)) < high < low + Fraction(1, 10**19)


def test_the_regret_of_unshifted_weights_and_its_bound():
    """The second action loses 1 twelve times, and then gains 24."""
    early, last = sum(1 / (2**t + 1) for t in range(12)), 1 / (2**12 + 1)
    regret, bound = early - 24 * last + 12, 1 + math.log(2) / 2 * (early + 576 * last)
    statement = checker.check(episodic.forged("unshifted-weights", {}))
    assert f"regret about {regret:.6f}," in statement
    assert statement.endswith(f"below about {bound:.6f}")


def test_the_visited_corruption_counts_only_the_actions_played():
    """In each of three episodes, the action played is 1 from the reference, and the other 2."""
    reference = vector("1/2", "1/2", 0, 1, 1, 1, 1, 1)
    changes = {"problem.reference": reference, "problem.measure": "visited", "problem.constant": -9}
    statement = checker.check(episodic.forged("error-sum", changes))
    assert "P of cost 6," in statement
    assert "exceeds -9 times 3," in statement


def test_a_bin_holds_its_lower_end():
    changes = {"problem.denominators": [1, 1, "3/2"]}
    statement = checker.check(episodic.forged("uncovered-bias", changes))
    assert statement.endswith("totals 2, less than the bias 8/3")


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


def test_an_earlier_format_is_refused():
    with pytest.raises(checker.Invalid, match="format must be"):
        checker.check(episodic.forged("comparator", {"format": 0}))


def test_the_terminal_state_is_counted_and_layers_count_from_one():
    assert "H = 2, S = 4 and A = 2" in checker.check(episodic.forged("comparator", {}))
    statement = checker.check(neural.forged("spread", {}))
    assert "Layer 2's biases never change. At the end, layer 1's output" in statement
    assert "layer 2's weights" in checker.check(neural.forged("walk", {}))


def test_an_interval_is_in_every_state_only_if_both_ends_are_constant():
    witness = {"policy": [0, 1], "lower": [0], "upper": [0, 1], "potential": [0]}
    assert "[0, 0] in state 0, in [0, 1] in state 1" in checker.check(forged(APART, witness))


def test_each_player_takes_the_best_of_several_games():
    """With one row in each face and pure columns, sup-min is 3 and min-sup is 3."""
    problem = {"payoff": [[1, 2], [3, 4]], "bends": [[0, 0]], "curvature": "convex"}
    problem |= {"faces": [[0], [1]], "rows": "mixed", "columns": "pure"}
    witness = {"sup_min": [{"x": [1], "y": [1, 0]}] * 2, "min_sup": [{"x": [0, 1], "y": [1]}] * 2}
    document = {"format": 1, "kind": "game/values", "problem": problem, "witness": witness}
    assert "sup-min is 3 and min-sup is 3" in checker.check(document)
    assert "mixes the rows" in checker.check(document)
    assert "plays the last row" in checker.check(document | {"problem": problem | {"rows": "last"}})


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
