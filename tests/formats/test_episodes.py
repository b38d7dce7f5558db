"""Adversaries from files, lists and arrays."""

import json
from fractions import Fraction

import numpy as np
import pytest

from superlevel.episodic import corruption
from superlevel.errors import InputError
from superlevel.formats.episodes import load_adversary, read_adversary

FILE = {
    "layers": [1, 2, 1],
    "actions": 2,
    "kernels": {"true": [[[1, 0], ["1/3", "2/3"]]], "swapped": [[["1/3", "2/3"], [1, 0]]]},
    "losses": {"usual": [[0, 0], [0.1, 0.5], [1, 1]]},
    "schedule": [
        {"episodes": 2, "kernel": "swapped", "losses": "usual"},
        {"episodes": 5, "cycle": [["true", "usual"], ["true", "usual"], ["swapped", "usual"]]},
    ],
}


def test_a_file_with_names_and_cycles(tmp_path):
    (path := tmp_path / "roads.json").write_text("\ufeff" + json.dumps(FILE), newline="\r\n")
    adversary = load_adversary(path)
    assert (adversary.episodes, corruption(adversary).value) == (7, 4)
    assert adversary.losses[0][1][0] == Fraction(1, 10)


def test_floats_and_arrays_mean_the_same_as_fractions():
    third = np.array([[[1, 0], [1 - 2 / 3, 2 / 3]]])
    for kind in (np.float64, np.float32):
        kernels = {"true": third.astype(kind), "swapped": third[:, ::-1].astype(kind)}
        assert read_adversary(FILE | {"kernels": kernels, "actions": 2.0}) == read_adversary(FILE)


def test_a_row_that_misses_one_by_rounding_is_mended_and_reported():
    kernels = FILE["kernels"] | {"true": [[[1, 0], [0.3333333333, 0.6666666666]]]}
    adversary = read_adversary(FILE | {"kernels": kernels})
    assert adversary.kernels[0][0][1] == (Fraction("0.3333333333"), Fraction("0.6666666667"))
    assert "kernel 'true', state 0, action 1 missed 1 by 1e-10" in adversary.repairs[0]


def test_without_a_schedule_tables_are_in_order_and_one_serves_for_all():
    document = {**FILE, "kernels": list(FILE["kernels"].values())}
    del document["schedule"]
    assert read_adversary(document).positions(0, 2).tolist() == [[0, 0], [1, 0]]
    with pytest.raises(InputError, match="need a schedule"):
        read_adversary(document | {"kernels": FILE["kernels"]})
    with pytest.raises(InputError, match="2 kernels and 3 loss tables"):
        read_adversary(document | {"losses": [FILE["losses"]["usual"]] * 3})


@pytest.mark.parametrize(
    ("change", "complaint"),
    [
        ({"layers": [2, 2, 1]}, "must each hold 1 state"),
        ({"layers": [1, 2]}, "must each hold 1 state"),
        ({"layers": [1]}, "from 2 to 101 sizes"),
        ({"layers": [1, 0, 1]}, "size of layer 1 must be from 1"),
        ({"layers": [1, 2.5, 1]}, "size of layer 1 must be a whole number"),
        ({"layers": 3}, "layers must be a list"),
        ({"layers": [1, 3, 1]}, "state 0, action 0 lists 2 items; it needs 3"),
        ({"actions": True}, "actions must be a whole number"),
        ({"losses": {"usual": [[0, 0], [0, 1.5], [0, 0]]}}, r"state 1, action 1 is 3/2.*\[0, 1\]"),
        ({"losses": {"usual": [[0, -1], [0, 0], [0, 0]]}}, r"state 0, action 1 is -1.*\[0, 1\]"),
        ({"losses": {"usual": [[0, float("nan")], [0, 0], [0, 0]]}}, "not a finite number"),
        ({"losses": {"usual": [[0, None], [0, 0], [0, 0]]}}, "is missing"),
        ({"losses": {"usual": [[0, 0]] * 4}}, "each state but the terminal one"),
        ({"losses": []}, "losses must be a list of loss tables"),
        ({"kernels": {"true": [[[1, 0], [0.3, 0.6]]]}}, "action 1 sums to 9/10"),
        ({"kernels": {"true": [[[1, 0], [-1, 2]]]}}, "negative probability"),
        ({"schedule": []}, "number of episodes must be from 1"),
        ({"schedule": [{"episodes": 10**12, "cycle": [[0, 0]]}]}, "episodes of phase 0 must be"),
        ({"schedule": [{"episodes": 1, "cycle": []}]}, "cycle of phase 0 is empty"),
        ({"schedule": [{"episodes": 1, "cycle": [["tru", "usual"]]}]}, "names kernel 'tru'"),
        ({"schedule": [{"episodes": 1, "kernel": "true"}]}, "phase 0 must give"),
        ({"schedule": [{"episodes": 1, "cycle": [[0, 0]], "repeat": 3}]}, "unknown field 'repeat'"),
        ({"schedule": [[1, 0, 0]]}, "must be an object"),
    ],
)
def test_a_bad_file_is_refused_with_its_place(tmp_path, change, complaint):
    (path := tmp_path / "bad.json").write_text(json.dumps(FILE | change))
    with pytest.raises(InputError, match=f"bad.json: .*{complaint}"):
        load_adversary(path)
