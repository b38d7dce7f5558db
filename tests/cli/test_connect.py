import json
import math
from fractions import Fraction

import numpy as np
import pytest

from superlevel.plots.path import path_figure

ROWS = [["3/4", "1/4"], ["1/4", "3/4"]]


@pytest.fixture
def connect(command, tmp_path):
    files = {
        "model.json": {"transitions": [ROWS, ROWS], "rewards": [[1, 0], [0, 1]]},
        "split.json": {"transitions": [[[1, 0]], [[0, 1]]], "rewards": [[1], [0]]},
        "best.json": [[1, 0], [0, 1]],
        "comfort.json": [[0, 1], [0, 1]],
    }
    for name, content in files.items():
        (tmp_path / name).write_text(json.dumps(content))
    for name, sign in (("left.npz", 1), ("right.npz", -1)):
        np.savez(
            tmp_path / name,
            **{"fc1.weight": np.eye(4, 2), "fc1.bias": np.zeros(4), "fc2.bias": np.zeros(2)},
            **{"fc2.weight": np.array([[3.0 * sign, 2.0 * sign, 0, 0], [0, 0, 0, 0.5]])},
        )
    return lambda words: command("connect", *words.split())


def answer(finished):
    assert finished.status == 0, finished.err
    return json.loads(finished.out)


def test_people_see_both_curves_the_point_and_the_statement(connect):
    out = connect("model.json 0,0 1,1 --at 0.5").out
    assert "1/2 3/4 (0.75) 1/2 (0.5)" in " ".join(out.split())
    assert "0 0 3/4 (0.75) 0 1 1/4 (0.25)" in " ".join(out.split())
    assert "Certified: the path of Theorem 1" in out


def test_the_saved_point_and_certificate_serve_other_commands(connect, command):
    found = answer(connect("model.json 0,0 1,1 --at 1/2 --save p.json --certificate c.json --json"))
    assert found["point"]["policy"] == [["3/4", "1/4"], ["1/4", "3/4"]]
    assert (
        answer(command("solve", "model.json", "--policy", "p.json", "--json"))["value"]
        == [found["point"]["return"]] * 2
    )
    (checked,) = answer(command("check", "c.json", "--model", "model.json", "--json"))
    assert checked["valid"]
    assert command("check", "c.json", "--model", "split.json").status == 1


def test_a_second_reward_with_a_floor(connect):
    found = answer(connect("model.json best.json 1,1 --prefer comfort.json --floor 0.9 --json"))
    assert found["returns"] == ["1", "3/4"]
    chosen = [found["point"][key] for key in ("position", "return", "preferred_return")]
    assert chosen == ["2/5", "9/10", "7/10"]


def test_a_discount_gives_values_from_the_start(connect, command):
    found = answer(connect("split.json 0,0 0,0 --discount 9/10 --certificate c.json --json"))
    assert found["returns"] == ["5", "5"]
    assert command("check", "c.json", "--model", "split.json").status == 0


@pytest.mark.parametrize(("name", "start"), [("a.png", b"\x89PNG"), ("a.SVG", b"<?xml")])
def test_plots_are_written_in_the_named_format(connect, tmp_path, name, start):
    assert connect(f"model.json 0,0 1,1 --at 1/3 --plot {name}").status == 0
    assert (tmp_path / name).read_bytes().startswith(start)


def test_the_figure_holds_the_data_and_keeps_labels_as_text():
    figure = path_figure([0, 0.5, 1], [2, 2.5, 3], [2, 1, 3], marks={r"$\bad$": (0.5, 2.5)})
    curves = [list(line.get_ydata()) for line in figure.axes[0].lines]
    assert curves == [[2, 2.5, 3], [2, 1, 3], [2, 2], [2.5]]
    figure.draw_without_rendering()


def test_two_networks_are_joined_and_a_point_is_saved_in_their_layout(connect, tmp_path):
    words = "model.json left.npz right.npz --slope 0.1 --at 1/2 --save mid.npz --json"
    found = answer(connect(words))
    ends = [Fraction(lower) for lower, _ in found["returns"]]
    assert min(Fraction(each["straight_line"][1]) for each in found["samples"]) < min(ends)
    assert math.isclose(Fraction(found["point"]["saved_return"][0]), sum(ends) / 2)
    with np.load(tmp_path / "mid.npz") as saved:
        assert saved["fc1.weight"].shape == (4, 2)


def test_networks_take_a_second_reward(connect):
    out = connect("model.json left.npz right.npz --slope 0.1 --prefer comfort.json").out
    assert "Best for the second reward is position 1:" in out
    words = "model.json left.npz right.npz --slope 0.1 --prefer comfort.json --floor 0.68 --json"
    point = answer(connect(words))["point"]
    assert 0 < Fraction(point["share"]) < 1
    assert math.isclose(Fraction(point["return"][0]), 0.68)


@pytest.mark.parametrize(
    ("words", "complaint"),
    [
        ("split.json 0,0 0,0", "2 recurrent classes, {0} and {1}"),
        ("model.json 0 1,1", "FROM needs one action for each"),
        ("model.json a.npy 1,1", "a.npy: FROM must be a .json"),
        ("model.json 0,0 1,2", "TO names action"),
        ("model.json 0,0 gone.json", "gone.json: cannot read"),
        ("model.json 0,0 left.npz", "not one of each"),
        ("model.json 0,0 1,1 --slope 0.1", "--slope is for networks"),
        ("model.json 0,0 1,1 --at 2", "from 0 to 1"),
        ("model.json 0,0 1,1 --at 0 --prefer comfort.json", "give one of them"),
        ("model.json 0,0 1,1 --floor 0", "goes with --prefer"),
        ("model.json 0,0 1,1 --prefer comfort.json --floor 1", "the most is 3/4"),
        ("model.json 0,0 1,1 --save p.json", "choose it with"),
        ("model.json 0,0 1,1 --at 0 --save best.json", "give --force"),
        ("model.json 0,0 1,1 --at 0 --save p.txt", "must end in .json"),
        ("model.json 0,0 1,1 --plot p.gif", "must end in .png"),
        ("model.json left.npz right.npz", "give the slope"),
        ("model.json a.pt b.pt --slope 0", "never loaded"),
    ],
)
def test_bad_input_gets_one_message(connect, words, complaint):
    finished = connect(words)
    assert (finished.status, finished.out) == (2, "")
    assert complaint in finished.err


def test_a_missing_argument_is_named(command):
    finished = command("connect")
    assert (finished.status, "MODEL" in finished.err) == (2, True)
