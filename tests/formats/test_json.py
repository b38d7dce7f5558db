"""Models in JSON, as they are really written."""

from fractions import Fraction
from itertools import permutations

import numpy as np
import pytest

from superlevel import MDP, InputError, load
from support.model_files import PUTERMAN

ROWS = [[[0.5, 0.5], [0, 1]], [[0, 1], None]]


@pytest.mark.parametrize(
    "document",
    [
        {"transitions": ROWS, "rewards": [[5, 10], [-1, None]]},
        {"P": ROWS, "R": [["5", 10.0], -1], "name": "two states"},
        {"transitions": [ROWS[0], [[0, 1], [0, 0]]], "R": [[5, 10], [-1, "-inf"]]},
        {"P": [[{"1": "1/2", "0": 0.5}, {"1": 1}], {"0": {"1": 1}}], "R": [[5, 10], {"0": -1}]},
        {"P": ROWS, "R": [[[4, 6], {"1": 10}], [[99, -1], None]]},
        {
            "transitions": {
                "a": {"x": {"a": 0.5, "b": 0.5}, "y": {"b": 1}},
                "b": {"x": {"b": 1}},
            },
            "rewards": {"b": -1, "a": {"y": 10, "x": 5}},
        },
    ],
)
def test_json_forms(file, document):
    mdp = load(file("m.json", document))
    assert (mdp, mdp.repairs) == (PUTERMAN, ())


def test_json_names_start_and_unknown_keys(file):
    document = {"states": ["a", "b"], "P": ROWS, "initial": "b", "gamma": 0.9}
    mdp = load(file("m.json", document))
    assert (mdp.state_names, mdp.initial) == (["a", "b"], {1: 1})
    assert mdp.repairs == ("ignored the key 'gamma'",)


def test_json_chain_and_other_axes(file):
    assert load(file("m.json", [[0, 1], [1, 0]])) == MDP([[[0, 1]], [[1, 0]]])
    path = file("m.json", {"P": [[[0, 1], [1, 0]]], "R": [[1], [2]]})
    assert load(path, axes="action,state,next") == MDP([[[0, 1]], [[1, 0]]], [[1], [2]])
    with pytest.raises(InputError, match="--axes action,state,next"):
        load(path)


@pytest.mark.parametrize("key", ["P", "Q", "transition_matrix"])
def test_a_cube_under_another_tools_key_needs_its_axes(file, key):
    cube = [[[0.25, 0.75], [1, 0]], [[0, 1], [0.5, 0.5]]]
    path = file("m.json", {key: cube})
    with pytest.raises(InputError, match="give --axes"):
        load(path)
    assert load(path, axes="action,state,next").transitions[0][1] == (0, 1)
    assert load(path, axes="state,action,next") == load(file("n.json", {"transitions": cube}))


@pytest.mark.parametrize("order", list(permutations(range(3))))
def test_json_in_any_order_of_the_axes(file, order):
    kernel = np.array([[[1, 3], [4, 0], [2, 2]], [[0, 4], [3, 1], [4, 0]]]) / 4
    paid = np.arange(12).reshape(2, 3, 2)
    axes = ",".join(["state", "action", "next"][i] for i in order)
    moved = {"P": kernel.transpose(order).tolist(), "R": paid.transpose(order).tolist()}
    expected = MDP(kernel.astype(str).tolist(), (kernel * paid).sum(2).astype(str).tolist())
    assert load(file("m.json", moved), axes=axes) == expected


@pytest.mark.parametrize(
    "rewards", [[[6, 0], [0, 2]], [{"0": 6}, {"1": 2}], [[3], {"1": 2}], [3, [0, 2]], [[3], [1]]]
)
def test_a_chains_rewards_are_by_next_state(file, rewards):
    assert load(file("m.json", {"P": [[0.5, 0.5]] * 2, "R": rewards})).reward_vector == [3, 1]


def test_json_names_that_are_one_number_stay_apart(file):
    mdp = load(file("m.json", {"P": {"0": {"1": {"00": 1}}, "00": {"01": {"0": 1}}}}))
    assert (mdp.state_names, mdp.action_names) == (["0", "00"], ["1", "01"])
    assert mdp == MDP([[[0, 1], None], [None, [1, 0]]])


def test_json_keeps_digits_that_a_float_would_lose(file):
    mdp = load(file("m.json", "[[0.99999999999999999999, 1e-20], [1e-400, 1]]"))
    assert mdp.transitions[0][0][1] == Fraction(1, 10**20)
    assert mdp.transitions[1][0][0] > 0


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ({"P": [[[1.5, -0.5]], [[0, 1]]]}, "state 0, action 0 gives state 1 the negative"),
        ({"P": [[[1, 0]], [[1]]]}, "state 1, action 0 has length 1"),
        ({"P": [[[1, 0], [1, 0]], [[1, 0]]]}, "state 1 has length 1.*write null"),
        ({"P": [[[1, 0]], [None]]}, "state 1 has no available action"),
        ({"P": [[[True, 0]], [[0, 1]]]}, "next state 0 must be a number"),
        ({"P": [[[False, 1]], [[0, 1]]]}, "next state 0 must be a number"),
        ({"P": [[{"7": 1}]]}, "names state '7'"),
        ({"P": ROWS, "R": [[5, None], [1, 1]]}, "reward at state 0, action 1 is missing"),
        ({"P": ROWS, "R": [[5, 1]]}, "the rewards has length 1"),
        ({"P": ROWS, "rewrads": [[5, 1]]}, "did you mean 'rewards'"),
        ({"P": ROWS, "transitions": ROWS}, "both give transitions"),
        ({"P": ROWS, "initial": [0.5, 0.4]}, "the initial distribution sums to 9/10"),
        ({"P": ROWS, "states": ["a", "b"], "initial": {"a": 1, "0": 1}}, "state '0' twice"),
        ({"P": ROWS, "states": ["a", "a"]}, "two states are named 'a'"),
        ({"P": [{"0": 0.5, "00": 0.5}]}, "states '0' and '00' are the same number"),
        ({"P": ROWS, "labels": {"goal": [2]}}, "the label 'goal' names state 2"),
        ({"rewards": [[0]]}, "no key 'transitions'"),
        ({"P": []}, "no states"),
        ('{"P": [[[NaN]]]}', "state 0, action 0, next state 0 is nan"),
        ('{"P": [[[1]]], "P": [[[1]]]}', "appears twice"),
        ('{"P": [[[1/2, 1/2]]]}', "line 1, column 11.*needs quotes"),
        ('{"P": [[[1]]', "ends before"),
        ("[" * 100_000, "nested too deeply"),
        ("[[" + "1" * 200_000 + "]]", "more than 100,000 digits"),
        ("[[1e999999999]]", "exponent"),
    ],
    ids=lambda value: str(value)[:40],
)
def test_bad_json_names_the_cause(file, content, cause):
    with pytest.raises(InputError, match=rf"m\.json: .*{cause}"):
        load(file("m.json", content))
