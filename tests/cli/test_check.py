"""`check --model`, and what the exit status means."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

import superlevel

MODEL = {"transitions": [[["1/3", "2/3"], [1, 0]], [[1, 0], None]], "rewards": [[1, 0], [4, None]]}
# The same model: actions and successors in another order, one entry split, weights doubled.
RESPELLED = {
    "first_choice": [0, 2, 3],
    "action": [1, 0, 0],
    "first_entry": [0, 1, 4, 5],
    "successor": [0, 1, 0, 1, 0],
    "weight": [7, 1, 2, 3, 2],
}


@pytest.fixture
def check(command):
    Path("model.json").write_text(json.dumps(MODEL))
    document = superlevel.solve(superlevel.load("model.json")).certificate.document
    document["problem"] |= {"model": RESPELLED}
    document["problem"]["rewards"]["numerators"] = [0, 1, 4]
    document["witness"]["policy"] = [1, 2]
    Path("c.json").write_text(json.dumps(document))
    return lambda *options: command("check", "c.json", *options)


def test_a_model_is_compared_by_value(check):
    assert check("--model", "model.json").status == 0


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"transitions": [[["2/3", "1/3"], [1, 0]], [[1, 0], None]]}, "transitions differ"),
        ({"transitions": [[[1, 0], ["1/3", "2/3"]], [[1, 0], None]]}, "transitions differ"),
        ({"rewards": [[0, 1], [4, None]]}, "rewards differ"),
        (
            {
                "transitions": [[["1/3", "2/3"], [1, 0]], [None, [1, 0]]],
                "rewards": [[1, 0], [None, 4]],
            },
            "transitions differ",
        ),
    ],
)
def test_another_model_is_told_apart(check, change, cause):
    Path("other.json").write_text(json.dumps(MODEL | change))
    refused = check("--model", "other.json")
    assert (refused.status, cause in refused.out) == (1, True)


@pytest.mark.parametrize("options", [("--model", ""), ("--reward", "cost"), ("--normalize",)])
def test_a_comparison_is_never_skipped_in_silence(check, options):
    assert check(*options).status == 2


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
def test_a_full_disk_is_not_taken_for_an_invalid_certificate(check):
    with Path("/dev/full").open("w") as full:
        arguments = [sys.executable, "-m", "superlevel.checker", "c.json"]
        done = subprocess.run(arguments, stdout=full, stderr=subprocess.PIPE, text=True)
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
