"""Storm opens what `convert` writes, and finds the same values."""

import json
from fractions import Fraction
from pathlib import Path

import pytest
from hypothesis import given

from superlevel import save, solve
from superlevel.strategies import mdps
from support.places import ROOT

stormpy = pytest.importorskip("stormpy")  # it has no wheel for Windows

EXAMPLES = ROOT / "examples" / "models"


def opened(path):
    options = stormpy.io.DirectEncodingParserOptions()
    options.build_choice_labeling = True
    return stormpy.build_model_from_drn[stormpy.Rational](str(path), options=options)


def values(model, formula):
    found = stormpy.model_checking(model, stormpy.parse_property(formula))
    return [Fraction(str(found.get_value(s))) for s in range(model.nr_states)]


@given(mdp=mdps(kind="any", min_reward=-2, allow_unavailable=True))
def test_drawn_models_have_the_same_gain(tmp_path_factory, mdp):
    model = opened(save(mdp, tmp_path_factory.mktemp("storm") / "m.drn"))
    assert values(model, "Rmax=? [LRA]") == solve(mdp).value


@pytest.mark.parametrize("name", ["m.drn", "m.drn.gz"])
@pytest.mark.parametrize(
    ("initial", "starts"), [(None, [0, 1, 2]), ("b", [1]), (["1/4", 0, "3/4"], [0, 2])]
)
def test_starts_and_labels(command, name, initial, starts):
    document = {
        "transitions": {
            "a": {"go": {"a": 0.75, "b": 0.25}, "jump": {"c": 1}},
            "b": {"go": {"c": 1}},
            "c": {"go": {"c": 1}},
        },
        "rewards": [1, 2, 0],
        "initial": initial,
        "labels": {"goal": ["c"], "x = [2]": ["a"], 'a "b': ["a"], "never": []},
    }
    Path("m.json").write_text(json.dumps(document))
    assert "cannot hold the label 'a \"b', 'never'" in command("convert", "m.json", name).err
    model = opened(name)
    assert list(model.initial_states) == starts
    assert model.labeling.get_labels() == {"init", "goal", "x = [2]"}
    assert model.choice_labeling.get_labels() == {"go", "jump"}
    assert values(model, 'Rmax=? [F "goal"]') == [6, 2, 0]


@pytest.mark.parametrize(
    ("source", "formula", "value"),
    [
        ([EXAMPLES / "machine.csv"], "Rmax=? [LRA]", "195/22"),
        ([EXAMPLES / "queue.drn", "--reward", "waiting"], "Rmin=? [LRA]", "26/49"),
        (["gym:CliffWalking-v1"], "Rmax=? [C<=1]", -1),
        (["gym:FrozenLake-v1"], 'Pmax=? [F "end"]', 1),
    ],
)
def test_other_sources(command, source, formula, value):
    assert command("convert", *source, "m.drn.gz").status == 0
    assert values(opened("m.drn.gz"), formula)[0] == Fraction(value)
