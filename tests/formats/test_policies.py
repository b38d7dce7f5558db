"""Policies and reward tables in files."""

from fractions import Fraction

import pytest

from superlevel import InputError, load
from superlevel.formats import (
    load_policy,
    load_reward_set,
    read_policy,
)
from support.model_files import EXAMPLES, HEADER, PUTERMAN


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("p.json", [0, [0.5, "1/2", None], 2]),
        ("p.json", {"policy": ["run", {"service": 0.5, "run": 0.5}, [0, 0, 1]], "value": []}),
        ("p.json", {"worn": [0.5, 0.5, 0]}),
        ("p.csv", "State;Action;Probability\nworn;run;0,5\nworn;service;50%\n"),
        ("p.csv", (EXAMPLES / "machine_policy.csv").read_text()),
    ],
)
def test_policy_forms(file, name, content):
    half = Fraction(1, 2)
    expected = ((1, 0, 0), (half, half, 0), (0, 0, 1))
    assert load_policy(file(name, content), load(EXAMPLES / "machine.csv")) == expected


@pytest.mark.parametrize("coefficients", [[[1, None], [1, None]], [None, [1, None]], {"0": None}])
def test_a_null_coefficient_is_not_zero(file, coefficients):
    path = file("r.json", {"inequalities": [{"coefficients": coefficients, "at_most": 1}]})
    with pytest.raises(InputError, match=r"inequality 0, state 0, action . is missing"):
        load_reward_set(path, PUTERMAN)


def test_a_printed_policy_goes_by_its_own_names(file):
    mdp = load(file("m.csv", HEADER + "a,-1,b,1,0\na,1,b,1,0\nb,0,a,1,0\nb,1,a,1,0"))
    printed = {"states": ["b", "a"], "actions": ["1", "0", "-1"], "policy": [0, [0, 0, 1]]}
    assert load_policy(file("p.json", printed), mdp) == ((1, 0, 0), (0, 0, 1))


def test_policy_floats_are_repaired_and_listed(file):
    table, repairs = read_policy(file("p.json", [[1 / 3, 1 - 1 / 3], 0]), PUTERMAN)
    assert table[0] == (Fraction(1, 3), Fraction(2, 3))
    assert len(repairs) == 2


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("p.json", [0, 1], "state 1 gives action 1 .* not available"),
        ("p.json", [0, 2], "names action 2"),
        ("p.json", [0], "has length 1"),
        ("p.json", [None, 0], "state 0 is missing"),
        ("p.json", [[0.5, 0.4], 0], "state 0 sums to 9/10"),
        ("p.json", [[1.5, -0.5], 0], "the probability -1/2"),
        ("p.json", [True, 0], "names action true"),
        ("p.csv", "state,action,weight\n0,0,0.5\n", "if it is 'weight', rename it"),
        ("p.csv", "state,action\n0,0\n0,1\n", "state 0 sums to 2"),
        ("p.csv", "state,action\n0,0\n5,0\n", "line 3 names state '5'"),
    ],
)
def test_bad_policy_names_the_cause(file, name, content, cause):
    with pytest.raises(InputError, match=cause):
        load_policy(file(name, content), PUTERMAN)
