import json
import re
from fractions import Fraction
from pathlib import Path

import pytest

from superlevel import MDP, InputError
from superlevel.formats import load_reward_set, load_rewards, read_reward_set, save
from superlevel.robust import Ball, Box, Inequalities, Inequality, Vertices
from support.robust_oracle import FORCED, REPEAT

SEGMENT = {"vertices": [[[1, 0], [0, 0]], [[0, 0], [0, 1]]]}
GOAL = ["--target", "1,0", "--margin", "1/10"]
ONES = ((1, 1), (1, 1))
ROWS = [["3/4", "1/4"], ["1/4", "3/4"]]
NAMED = {"states": ["low", "high"], "actions": ["wait", "work"], "transitions": [ROWS, ROWS]}


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    save(REPEAT, "repeat.json")
    write("segment.json", SEGMENT)


def write(name, document):
    Path(name).write_text(json.dumps(document))
    return name


def test_minimax_prints_and_certifies_the_repeat_example(command):
    arguments = "minimax", "repeat.json", "--rewards", "segment.json"
    answer = json.loads(command(*arguments, "--json", "--certificate", "c.json").out)
    assert answer["lower"] == answer["upper"] == "1/2"
    assert answer["policy"] == [["1", "0"], ["0", "1"]]
    assert answer["reward"] == [["1/2", "0"], ["0", "1/2"]]
    assert command("check", "c.json", "--model", "repeat.json").status == 0
    assert "average reward: 1/2 (0.5)" in command(*arguments).out
    discounted = command(*arguments, "--discount", "0.9").out
    assert "1/10 times the expected discounted sum from a uniform start. That sum: 5" in discounted


def test_a_euclidean_ball_prints_decimal_bounds(command):
    ball = write("ball.json", {"center": [[1, 0], [0, 1]], "radius": 1, "norm": 2})
    printed = command("minimax", "repeat.json", "--rewards", ball, "--width", "0.001").out
    low, high = map(Fraction, re.search(r"between (0\.\d+) and (0\.\d+)", printed).groups())
    assert (1 - high) ** 2 < Fraction(1, 2) < (1 - low) ** 2
    assert high - low <= Fraction(1, 1000)


@pytest.mark.parametrize("discount", [[], ["--discount", "9/10"]])
def test_a_saved_attack_can_be_defended(command, discount):
    goal = [*GOAL, *discount, "--certificate", "c.json"]
    assert "Cost" in command("attack", "repeat.json", *goal, "--save", "poisoned.json").out
    assert command("check", "c.json", "--model", "repeat.json").status == 0
    assert "--force" in command("attack", "repeat.json", *goal, "--save", "poisoned.json").err
    defence = json.loads(command("defend", "poisoned.json", *goal, "--bounds", "0,1", "--json").out)
    assert (defence["lower"], defence["tight"]) == ("1/2", [[0, 0], [1, 1]])
    assert command("check", "c.json", "--model", "poisoned.json").status == 0
    assert command("check", "c.json", "--model", "repeat.json").status == 1
    assert "rounded" in command("defend", "poisoned.json", *GOAL[:3], "0.09", *discount).out


def test_a_model_that_could_not_be_loaded_again_is_not_saved(command):
    with pytest.raises(InputError, match="could not be loaded again"):
        save(MDP([[[1]]], [[10**100_000]]), "long.json")
    assert not Path("long.json").exists()


def test_a_certificate_never_replaces_an_input(command):
    before = Path("repeat.json").read_text()
    finished = command("attack", "--certificate", "./repeat.json", "repeat.json", *GOAL)
    assert (finished.status, Path("repeat.json").read_text()) == (2, before)
    Path("notes.txt").write_text("mine")
    assert command("attack", "repeat.json", *GOAL, "--certificate", "notes.txt").status == 2
    assert (
        command(
            "attack", "repeat.json", *GOAL, "--save", "x.json", "--certificate", "x.json"
        ).status
        == 2
    )
    for _ in range(2):
        assert command("attack", "repeat.json", *GOAL, "--certificate", "c.json").status == 0


def test_a_target_may_use_names_or_a_file(command):
    write("named.json", NAMED | {"rewards": [[1, 0], [0, 1]]})
    for target in "work, wait", "1,0", write("policy.json", {"low": "work", "high": "wait"}):
        answer = command("attack", "named.json", "--target", target, "--margin", "0.1", "--json")
        assert json.loads(answer.out)["cost"] == "289/225"


def test_an_unavailable_action_has_no_reward(command):
    save(FORCED, "forced.json")
    answer = command("attack", "forced.json", "--target", "0,0", "--margin", "0", "--json")
    assert json.loads(answer.out)["reward"][1][1] is None


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("attack repeat.json --target 1 --margin 1", "each of the 2 states"),
        ("attack repeat.json --target 1,2 --margin 1", "names action '2'"),
        ("attack forced.json --target 0,1 --margin 1", "state 1, where it is not available"),
        ("attack repeat.json --target mixed.json --margin 1", "single action in state 0"),
        ("attack repeat.json --target 1,0 --margin much", "the margin is 'much'"),
        ("defend repeat.json --target 1,0 --margin 1", "no attack with this target"),
        ("defend repeat.json --target 0,1 --margin 0 --bounds 1", "as in 0,1"),
        ("defend repeat.json --target 0,1 --margin 0 --bounds 2,3", "no reward within the bounds"),
        ("minimax repeat.json --rewards absent.json", "absent.json"),
        ("minimax river.json --rewards segment.json", "closed, and never reaches state 1"),
    ],
)
def test_bad_input_gets_one_message(command, arguments, cause):
    save(FORCED, "forced.json")
    write("mixed.json", [["1/2", "1/2"], [1, 0]])
    write("river.json", {"transitions": [[[1, 0], [0.4, 0.6]], [[1, 0], [0.4, 0.6]]]})
    finished = command(*arguments.split())
    assert (finished.status, finished.out) == (2, "")
    assert cause in finished.err


@pytest.mark.parametrize(
    ("document", "expected"),
    [
        ({"vertices": [[1, [1.0, "1"]]], "description": "flat"}, Vertices((ONES,))),
        ({"lower": 1, "upper": {"1": [1, 1], "0": 1}}, Box(ONES, ONES)),
        ({"Centre": ONES, "radius": 0.1, "norm": "2"}, Ball(ONES, Fraction(1, 10), 2)),
        ({"center": ONES, "radius": 0, "norm": float("inf")}, Ball(ONES, 0, "inf")),
        (
            {"inequalities": [{"coefficients": {"1": {"0": 2}}, "equals": 3}], "upper": 1},
            Inequalities((Inequality(((0, 0), (2, 0)), 3, 3),), upper=ONES),
        ),
    ],
)
def test_the_forms_of_a_reward_set(document, expected):
    assert load_reward_set(write("set.json", document), REPEAT) == expected


@pytest.mark.parametrize(
    ("document", "cause"),
    [
        ([ONES], "must be a JSON object"),
        ({}, "none of them"),
        ({"lower": 0}, "Found: 'lower'"),
        ({**SEGMENT, "lower": 0, "upper": 1}, "a reward set needs"),
        ({"verticies": [ONES]}, "did you mean 'vertices'"),
        ({**SEGMENT, "scale": 2}, "unknown key 'scale'"),
        ({"vertices": 3}, "must be a list"),
        ({"vertices": [[1, 0, 0, 1]]}, "vertex 0 has length 4"),
        ({"vertices": [[[1, 0, 0], [0, 1, 0]]]}, "vertex 0, state 0 has length 3"),
        ({"vertices": [[[1, None], [0, 1]]]}, "state 0, action 1 is missing"),
        ({"vertices": [[[1, 0], [float("nan"), 1]]]}, "state 1, action 0 is nan"),
        ({"vertices": [[[1, 0], [[1], 1]]]}, "state 1, action 0"),
        ({"center": ONES, "radius": 1, "norm": True}, "the norm must be"),
        ({"center": ONES, "radius": None, "norm": 1}, "the radius"),
        ({"inequalities": [{"coefficients": ONES}]}, "inequality 0 needs"),
        ({"inequalities": [{"coefficients": ONES, "equals": 1, "at_most": 2}]}, "0 needs"),
    ],
)
def test_a_bad_reward_set_file_is_named(document, cause):
    with pytest.raises(InputError, match=f"^set.json: .*{cause}"):
        load_reward_set(write("set.json", document), REPEAT)


def test_floats_are_repaired_and_reported():
    document = {"lower": 0, "upper": [[0.33333333333333337, 1], [1, None]]}
    box, repairs = read_reward_set(write("set.json", document), FORCED)
    assert box.upper[0][0] == Fraction(1, 3)
    assert "as 1/3" in repairs[0]


@pytest.mark.parametrize("document", [ONES, {"rewards": ONES}, {"0": 1, "1": 1}])
def test_one_reward_table(document):
    assert load_rewards(write("reward.json", document), REPEAT) == ONES
