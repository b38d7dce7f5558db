"""Cases as drawings and labelled tables."""

from fractions import Fraction
from xml.etree import ElementTree

import pytest

from superlevel import MDP, Claim
from superlevel.episodic import Episode, History, Layout
from superlevel.neural import Network, one_hot
from superlevel.report.diagrams import models
from superlevel.report.instances import Shape, instance
from support.report_runs import read, words, written


def panels(model):
    """The words in each panel of its diagram."""
    _, *drawn = ElementTree.fromstring(models.draw(model))
    return [[text.strip() for text in panel.itertext() if text.strip()] for panel in drawn]


def test_a_diagram_has_an_arrow_for_each_transition():
    tiny = Fraction(1, 10**6)
    mdp = MDP([[[tiny, 1 - tiny], [0, 1]], [["1/3", "2/3"], None]], [[1, "1/2"], [0, None]])
    first, second = panels(mdp)
    assert first == ["action 0", "0", "r=1", "1", "r=0", "≈1e-6", "≈1", "1/3", "2/3"]
    assert second == ["action 1", "0", "r=1/2", "1", "1"]


def test_episodes_that_are_alike_share_their_panels():
    shape = Layout((1, 2, 1), 1)
    left, split = (shape.kernel([[row], [[1]], [[1]]]) for row in ([1, 0], ["1/3", "2/3"]))
    losses = shape.losses([[0], [1], ["1/2"]])
    episodes = [Episode(kernel, losses, shape.policy()) for kernel in (left, split, left)]
    first, second = panels(History(shape, tuple(episodes)))
    nodes = ["0", "loss 0", "1", "loss 1", "2", "loss 1/2", "3"]
    assert first == ["episode 0, 2: action 0", *nodes]
    assert second == ["episode 1: action 0", *nodes, "1/3", "2/3"]


def test_a_large_model_gets_no_diagram():
    assert models.draw(MDP([[{0: 1}]] * 6)) is None


def test_a_network_is_drawn_with_its_weights_and_tabulated_by_state():
    network, pictures = Network(one_hot(2), [[[4], [-6]], [[7, 0]]], [[0], [2, 5]], "1/2"), {}
    (part,) = instance(network, Shape(), "name", pictures)
    drawn = " ".join(" ".join(ElementTree.fromstring(pictures["name"]).itertext()).split())
    assert drawn.startswith(
        "4 \N{MINUS SIGN}6 7 input feature 0 feature 1 layer 1 0 logits 2 action 0 5 action 1"
    )
    by_state, first, second = part["tables"]
    assert by_state["rows"] == [["0", "1, 0", "4", "30, 5"], ["1", "0, 1", "-3", "-19, 5"]]
    assert second["rows"] == [["neuron 0", "7", "0"], ["bias", "2", "5"]]
    assert (by_state["drawn"], first["drawn"], second["drawn"]) == (False, True, True)


@pytest.mark.parametrize("weights", [[["1/1001"]], [[1] * 9], [[1] * 13]])
def test_weights_that_the_drawing_rounds_or_omits_are_in_a_table(weights):
    network = Network([[1]], [weights], [[0] * len(weights[0])], "1/2")
    (part,) = instance(network, Shape(), "name", {})
    assert not any(table["drawn"] for table in part["tables"])


def test_a_table_is_labelled_by_state_and_action_only_if_it_is_surely_one():
    identity = ((1, 0), (0, 1))
    case = {"mdp": MDP([[[1, 0]] * 2] * 2), "policy": identity, "other": identity}
    _, policy, other = instance(case, Shape(), "name", {})
    assert policy["tables"][0]["header"] == ["state", "action 0", "action 1"]
    assert other["tables"][0]["header"] == []


def test_a_large_case_is_left_as_text():
    assert instance((((0,) * 40,) * 40, "x"), Shape(), "name", {}) == []


def test_every_given_witness_is_shown_with_its_own_sides(tmp_path):
    def check(n, evidence):
        evidence.conclude("n is small", n * n, "<", 2, sides=("the square", "two"))

    written(tmp_path, Claim(statement="S", check=check, given=(3, 4), expects="refuted"))
    for shown in map(words, read(tmp_path)[:2]):
        first, second = shown.partition("Instance 1 of 2")[2].split("Instance 2 of 2")
        assert "the square is 9. It should be less than two, which is 2." in first
        assert "the square is 16." in second


def test_given_cases_are_shown_unless_they_are_large_or_have_no_saved_form(tmp_path):
    given = MDP([[{0: 1}]] * 50), object(), MDP([[["1/3", "2/3"]]] * 2)
    written(tmp_path, Claim(statement="S", check=lambda _, e: e.conclude("so", True), given=given))
    (shown,) = read(tmp_path)[2]["claims"][0]["given"]
    assert shown["instance"][0]["words"] == "An MDP with 2 states and 1 action."
