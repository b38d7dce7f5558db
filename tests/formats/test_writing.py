"""What is saved loads again unchanged."""

from fractions import Fraction

import pytest
from hypothesis import given

from superlevel import MDP, load, solve
from superlevel.formats import (
    save,
    to_drn,
)
from superlevel.strategies import mdps
from support.model_files import EXAMPLES, HEADER


@pytest.mark.parametrize("ending", ["json", "drn", "drn.gz"])
@pytest.mark.parametrize(
    ("name", "content"),
    [
        (
            "m.json",
            {"P": {"a": [{"b": 1}], "b": [{"b": 1}]}, "labels": {"x": [1, "a"], "y": ["b"]}},
        ),
        ("m.csv", "state,next_state,probability,state_labels\na,b,1,x\nb,b,1,y x"),
    ],
)
def test_labels_are_read_and_written(file, tmp_path, name, content, ending):
    mdp = load(file(name, content))
    assert mdp.labels == {"x": [0, 1], "y": [1]}
    assert load(save(mdp, tmp_path / f"out.{ending}")).labels.items() >= mdp.labels.items()


def test_the_start_survives_drn(tmp_path):
    mdp = MDP([[[1, 0]], [[0, 1]]], [[2], [7]], initial=["4/5", "1/5"])
    assert solve(load(save(mdp, tmp_path / "m.drn"))).initial_value == 3


@given(mdp=mdps(kind="any", min_reward=-2, allow_unavailable=True))
def test_saved_models_load_unchanged(tmp_path_factory, mdp):
    folder = tmp_path_factory.mktemp("saved")
    assert load(save(mdp, folder / "m.json.gz")) == mdp
    from_drn = load(save(mdp, folder / "m.drn.gz"))
    assert from_drn.model_document() == mdp.model_document()
    assert (from_drn.reward_vector, from_drn.initial) == (mdp.reward_vector, mdp.initial)


def test_saved_json_keeps_names_long_numbers_and_many_actions(file, tmp_path):
    tiny = Fraction(1, 7**6000)
    long = MDP([[[tiny, 1 - tiny]], [[1, 0]]], [[tiny], [-(2**63)]])
    many = load(file("m.csv", HEADER + "".join(f"s,a{i},s,1,{i}\n" for i in range(40))))
    for mdp in long, many, load(EXAMPLES / "machine.csv"):
        again = load(save(mdp, tmp_path / "out.json"))
        assert again == mdp
        assert (again.state_names, again.action_names) == (mdp.state_names, mdp.action_names)
    assert load(file("m.drn", to_drn(long))) == long
