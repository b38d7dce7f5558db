"""`solve`, `stationary` and `convert`."""

import json
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest

from superlevel import load
from superlevel.cli.listing import outward_bounds
from support.places import ROOT

EXAMPLES = ROOT / "examples" / "models"
MACHINE, RIVER, QUEUE = (EXAMPLES / n for n in ("machine.csv", "riverswim.json", "queue.drn"))


@pytest.fixture
def answer(command):
    def run(*arguments):
        finished = command(*arguments, "--json")
        assert finished.status == 0, finished.err
        return json.loads(finished.out)

    return run


def test_solve_writes_a_certificate_about_the_model(answer):
    found = answer("solve", RIVER, "--certificate", "c.json")
    assert (found["value"], found["policy"]) == (["7203/16805"] * 6, [1] * 6)
    assert (found["initial_value"], found["repairs"]) == ("7203/16805", [])
    assert answer("check", "c.json", "--model", RIVER)[0]["valid"]


def test_solve_options(answer):
    assert answer("solve", QUEUE, "--reward", "waiting", "--minimize")["value"][0] == "26/49"
    assert answer("solve", MACHINE, "--discount", "0.9")["value"][0] == "9775/109"
    assert answer("solve", EXAMPLES / "repeat.json", "--bias")["value"] == ["1", "1"]
    bias = list(map(Fraction, answer("solve", MACHINE, "--bias")["bias"]))
    assert bias[1] + Fraction(195, 22) == Fraction(-5, 2) + bias[0]
    lake = "gym:FrozenLake-v1", "--option", "is_slippery=False", "--option", "map_name=8x8"
    assert answer("solve", *lake, "--discount", "1/2")["initial_value"] == "1/8192"


def test_the_printed_policy_can_be_evaluated(answer):
    lake = "solve", "gym:FrozenLake-v1", "--discount", "9/10"
    best = answer(*lake)
    Path("best.json").write_text(json.dumps(best))
    assert answer(*lake, "--policy", "best.json")["value"] == best["value"]


def test_width_gives_bounds_around_the_exact_value(answer, command):
    taxi = "solve", "gym:Taxi-v4", "--discount", "99/100"
    exact, found = Fraction(answer(*taxi)["initial_value"]), answer(*taxi, "--width", "1e-6")
    low, high = Fraction(found["initial_lower"]), Fraction(found["initial_upper"])
    assert low <= exact <= high <= low + Fraction(1, 10**6)
    assert "6.32746" in command(*taxi, "--width", "1e-9").out


@pytest.mark.parametrize("low", [Fraction(1, 3), Fraction(-2, 3), Fraction(10**9, 7), Fraction(0)])
def test_printed_bounds_are_rounded_outwards(low):
    high = low + Fraction(1, 3 * 10**12)
    below, above = map(Fraction, outward_bounds(low, high))
    assert below <= low < high <= above < below + 2 * (high - low)


def test_people_get_names_decimals_and_repairs(command):
    shown = command("solve", MACHINE, "--discount", "9/10").out
    assert "8525/109 (78.211)" in shown
    assert "service" in shown
    assert "3 states" in shown
    assert "0.33333333333333337 as 1/3" in command("solve", "gym:FrozenLake-v1").out


def test_output_stays_short_and_names_stay_text(command):
    names = ["\x1b[2J[bold]x", *map("s{}".format, range(1, 300))]
    np.savez("big.npz", P=np.eye(300), R=np.arange(300), states=names)
    for name in "solve", "stationary":
        shown = command(name, "big.npz").out
        assert len(shown.splitlines()) < 40
        assert r"\x1b[2J[bold]x" in shown
        assert "s299" in command(name, "big.npz", "--all").out
    assert "Range: 0 to 299" in command("solve", "big.npz").out


def test_stationary(answer):
    Path("chain.json").write_text(
        '[[0, "1/3", 0, "2/3"], [0, 0, 1, 0], [0, 1, 0, 0], [0, 0, 0, 1]]'
    )
    found = answer("stationary", "chain.json", "--certificate", "c.json")
    assert found["distributions"] == [["0", "1/2", "1/2", "0"], ["0", "0", "0", "1"]]
    assert answer("check", "c.json")[0]["valid"]
    found = answer("stationary", MACHINE, "--policy", EXAMPLES / "machine_policy.csv")
    assert found["distributions"] == [["50/59", "8/59", "1/59"]]
    assert answer("stationary", QUEUE)["distributions"][0][0] == "13/29"


def test_convert_says_what_is_lost_and_replaces_nothing_unasked(command):
    assert "holds no names" in command("convert", MACHINE, "m.drn").err
    assert load("m.drn") == load(MACHINE)
    assert command("convert", RIVER, "m.drn").status == 2
    assert command("convert", RIVER, "m.drn", "--force").status == 0
    assert load("m.drn") == load(RIVER)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("solve", "absent.json"), "cannot read the file"),
        (("solve", "model.xlsx"), "must end in .json"),
        (("solve", QUEUE), "choose one with --reward"),
        (("solve", RIVER, "--discount", "1"), "below 1"),
        (("solve", RIVER, "--reward", "x"), "DRN file only"),
        (("solve", RIVER, "--option", "a=1"), "gym: environments only"),
        (("solve", MACHINE, "--axes", "s,a,t"), "NPZ and JSON"),
        (("solve", "gym:Taxi-v4", "--option", "rainy"), "KEY=VALUE"),
        (("solve", RIVER, "--policy", "p.json", "--minimize"), "nothing to choose"),
        (("solve", RIVER, "--bias", "--discount", "1/2"), "exact gain"),
        (("convert", RIVER, "m.csv"), "must end in .json or .drn"),
    ],
)
def test_bad_usage_gets_one_message(command, arguments, cause):
    finished = command(*arguments)
    assert (finished.status, finished.out, finished.err.count("\n")) == (2, "", 1)
    assert cause in finished.err
