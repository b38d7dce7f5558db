"""Each false conjecture of the benchmark has an explicit counterexample."""

import runpy
from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from superlevel import MDP, Claim, Evidence
from support.places import ROOT

MODULE = runpy.run_path(str(ROOT / "benchmarks" / "conjectures.py"))
CLAIMS = {name: value for name, value in MODULE.items() if isinstance(value, Claim)}
HALF, NINE_TENTHS, NEAR_ONE = Fraction(1, 2), Fraction(9, 10), Fraction(99, 100)


def weighted(weights, rewards):
    return MDP.from_weights(weights).with_rewards(rewards)


def moves(targets, rewards):
    return MDP([[{t: 1} for t in row] for row in targets], rewards)


def with_policies(mdp, *chosen):
    return mdp, *map(mdp.policy, chosen)


def slow_investment(odds):
    """Action 1 gives up a reward of 1/2 for a small chance of reaching a lasting reward of 1."""
    stay, leave = [10**8, 1], [1, 10**8]
    return weighted([[stay, [odds, 1]], [leave, leave]], [["1/2", 0], [1, 1]])


STICKY = weighted([[[999, 1], [1, 999]], [[1, 999], [999, 1]]], [[0, 0], [0, 0]])
INSTANCES = {
    "midpoint_is_no_worse": with_policies(
        weighted([[[11, 1], [1, 99]], [[1, 9], [1, 99]]], [[1, "3/4"], ["1/2", 1]]), [0, 0], [1, 1]
    ),
    "midpoint_is_no_better": with_policies(
        weighted([[[1, 1], [9, 1]], [[1, 1], [1, 99]]], [[1, "1/4"], [1, 0]]), [0, 1], [1, 0]
    ),
    "discount_99_is_gain_optimal": slow_investment(999),
    "gain_optimal_is_optimal_at_999": slow_investment(9999),
    "optimal_discounts_form_an_interval": weighted(
        [
            [[1, 0, 0, 0], [1, 1, 0, 0]],
            [[0, 1, 0, 1], [0, 1, 0, 0]],
            [[0, 0, 1, 0], [0, 1, 0, 0]],
            [[1, 0, 0, 0], [0, 1, 1, 0]],
        ],
        [["3/4", 1], [0, 0], [1, 1], ["1/2", 1]],
    ),
    "policy_iteration_takes_n_steps": (
        weighted(
            [[[1, 1], [0, 1], [0, 1]], [[0, 1], [1, 0], [1, 0]]],
            [["9/10", "3/4", "9/10"], ["9/10", 1, 0]],
        ),
        [1, 0],
        NEAR_ONE,
    ),
    "looking_further_never_hurts": (
        moves([[0, 1], [0, 0]], [["1/4", "9/10"], [0, 0]]),
        NINE_TENTHS,
    ),
    "settled_greedy_policy_is_optimal": (slow_investment(19), NEAR_ONE),
    "exploring_less_is_better": weighted(
        [[[9, 1], [99, 1]], [[99, 1], [1, 99]]], [["3/4", "9/10"], [0, 1]]
    ),
    "greedy_loss_without_the_factor_2": (
        moves([[1, 0], [0, 0]], [[1, 0], ["9/10", "3/4"]]),
        [1, -1],
        NINE_TENTHS,
    ),
    "simulation_lemma_linear_in_horizon": (
        moves([[0], [1]], [[1], [0]]),
        weighted([[[9, 1]], [[0, 1]]], [[1], [0]]),
        NINE_TENTHS,
    ),
    "average_model_is_no_better": (
        moves([[1], [1], [2]], [[0], [0], [1]]),
        moves([[0], [2], [2]], [[0], [0], [1]]),
        HALF,
    ),
    "close_policies_visit_close_states": with_policies(STICKY, [0, 0], [["99/100", "1/100"], 0]),
    "discounted_value_approaches_gain_steadily": weighted(
        [[[0, 1, 0]], [[0, 0, 1]], [[1, 0, 999]]], [["1/4"], [1], ["1/2"]]
    ),
    "clipping_keeps_an_optimal_policy": (moves([[0, 1], [0, 0]], [[1, 3], [0, 0]]), HALF),
    "optimal_values_compose": (
        moves([[1, 1], [1, 0]], [[0, "9/10"], ["3/4", 0]]),
        ((1, 1), (HALF, 1)),
        NEAR_ONE,
    ),
}


def verdict(name, case):
    evidence = Evidence()
    CLAIMS[name].check(case, evidence)
    return evidence.verdict


@pytest.mark.parametrize("name", [n for n, claim in CLAIMS.items() if claim.expects == "refuted"])
def test_false_conjecture_has_a_counterexample(name):
    assert verdict(name, INSTANCES[name]) == "refuted"


@pytest.mark.parametrize("name", [n for n, claim in CLAIMS.items() if claim.expects == "held"])
@settings(max_examples=20)
@given(data=st.data())
def test_true_conjecture_holds(name, data):
    assert verdict(name, data.draw(CLAIMS[name].cases)) == "held"
