"""Exact numbers, the MDP type, its structure, and operations on tables."""

from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given

from superlevel import MDP, InputError, load, solve, strategies
from superlevel.exact.numbers import decimal, rational, readable, text
from superlevel.tabular import ergodicity, evaluate, require_irreducible
from superlevel.tabular.tables import greedy, mix, q_values

PUTERMAN = MDP([[["1/2", "1/2"], [0, 1]], [[0, 1], None]], [[5, 10], [-1, None]])


@pytest.mark.parametrize(
    ("given_as", "value"),
    [
        (" -1 / 3 ", Fraction(-1, 3)),
        (".25", Fraction(1, 4)),
        ("1e-20", Fraction(1, 10**20)),
        (np.int64(2**62), Fraction(2**62)),
    ],
)
def test_numbers_mean_what_they_say(given_as, value):
    assert rational(given_as) == value
    assert rational(given_as) ** 3 == value**3


@pytest.mark.parametrize("bad", [0.5, "NaN", "1/0", "1e999999", "", ".", "1/2/3", True, None])
def test_what_is_not_an_exact_number_is_refused(bad):
    with pytest.raises(InputError, match="the place"):
        rational(bad, "the place")


def test_long_numbers_are_written_whole_and_shown_short():
    long = Fraction(-(7**9000), 3**9001)
    assert rational(text(long)) == long
    assert len(readable(long)) < 80
    assert [decimal(n) for n in (0, 100, Fraction(2, 3), Fraction(1, 10**400))] == [
        "0",
        "100",
        "0.666667",
        "1e-400",
    ]


@pytest.mark.parametrize(
    ("transitions", "rewards", "words"),
    [
        ([], None, "no states"),
        ([[["1/2"]]], None, "state 0, action 0 sums to 1/2"),
        ([[[2, -1]], [[0, 1]]], None, "gives state 1 a negative probability"),
        ([[[1, 0]], [[1]]], None, "state 1, action 0 must list 2"),
        ([[{1: 1}]], None, "names state 1"),
        ([[None]], None, "state 0 has no available action"),
        ([[[1]]], [[1, 2]], "rewards, state 0"),
        ([[[1]]], [[0.5]], "float"),
    ],
)
def test_a_bad_model_is_refused_with_place_and_cause(transitions, rewards, words):
    with pytest.raises(InputError, match=words):
        MDP(transitions, rewards)


@pytest.mark.parametrize(
    ("policy", "words"),
    [([0, 1], "action 1, which is not available"), ([[1, 1], 0], "sums to 2"), ([0], "2 states")],
)
def test_a_bad_policy_is_refused(policy, words):
    with pytest.raises(InputError, match=words):
        PUTERMAN.policy(policy)


def test_assumption_1_fails_with_a_witness():
    assert ergodicity(PUTERMAN).closed_set == {1: 0}
    with pytest.raises(InputError, match="never reaches state 0: action 0 in state 1"):
        require_irreducible(PUTERMAN, "this")
    swap = MDP([[["1/2", "1/2"], [0, 1]], [[1, 0], None]])
    assert ergodicity(swap).periodic_policy == (1, 0)


def test_a_long_cycle_is_found_periodic():
    states = 3000
    cycle = MDP([[{(s + 1) % states: 1}] for s in range(states)])
    assert ergodicity(cycle).periodic_policy == (0,) * states


def test_tables_mix_entry_by_entry():
    assert mix([[1, 0], [4, None]], [[0, 1], [0, None]], "1/4") == (
        (Fraction(3, 4), Fraction(1, 4)),
        (3, None),
    )


@given(strategies.mdps(kind="any", allow_unavailable=True), strategies.discounts())
def test_greed_on_optimal_values_is_optimal(mdp, discount):
    value = solve(mdp, discount).value
    policy = greedy(mdp, value, discount)
    assert value == [row[a] for row, a in zip(q_values(mdp, value, discount), policy, strict=True)]
    assert evaluate(mdp, policy, discount).value == value


def test_labels_name_sets_of_states():
    mdp = MDP([[[0, 1]], [[0, 1]]])
    assert mdp.with_labels({"goal": (1, 0, 1)}).labels == {"goal": [0, 1]}
    assert not mdp.labels
    with pytest.raises(InputError, match="label 'goal' names state 2"):
        mdp.with_labels({"goal": [2]})


def test_the_labels_of_a_drn_file_reach_the_model(tmp_path):
    step = "\naction 0\n0 : 1\n"
    (tmp_path / "m.drn").write_text(
        "@type: MDP\n@nr_states\n3\n@model\n"
        f'state 0 [1] far "x = [2]"{step}state 1 [2] init far{step}state 2 // init{step}'
    )
    mdp = load(tmp_path / "m.drn")
    assert mdp.labels == {"far": [0, 1], "x = [2]": [0], "init": [1]}
    assert mdp.initial == {1: 1}
