from fractions import Fraction
from itertools import pairwise

import pytest
from hypothesis import given, settings

from superlevel import MDP, strategies
from superlevel.tabular import mix
from superlevel.tabular.connectedness.ascents import connect_by_ascent
from support.path_oracles import TWO_EXITS, model_of, refused, table, value, vector
from support.soundness import assert_sound

# Each of two states pays for staying, until it exits. One that stays is worth 1/2, or 1/4.
STAYING_PAYS = TWO_EXITS.with_rewards([[1, 0], ["1/2", 0], [0, None]])
PATH = connect_by_ascent(STAYING_PAYS, [0, 1, 0], [1, 0, 0])


def never_dips(document):
    problem = document["problem"]
    mdp = model_of(problem)
    rewards = mdp.nest(vector(problem["rewards"]))
    ends = [table(mdp, policy) for policy in problem["policies"]]
    corners = [ends[0], *(table(mdp, policy) for policy in document["witness"]["corners"]), ends[1]]
    points = (mix(*edge, x) for edge in pairwise(corners) for x in ("1/3", 1))
    worse = min(value(mdp, end, rewards) for end in ends)
    return all(value(mdp, point, rewards) >= worse for point in points)


def test_corruptions_are_refused_or_still_true():
    assert PATH.certificate.statement.endswith("never falls below the worse end's, 1/4")
    assert_sound(PATH.certificate, never_dips)


FIRST, SECOND = [1, 0, 0, 1, 1], [0, 1, 1, 0, 1]


@pytest.mark.parametrize(
    ("gain", "complaint"),
    [([1, 0, 0], "Bellman"), ([0, 1, 0], "Bellman"), ([1, 1, 1], "Bellman"), ([0] * 3, "below")],
)
def test_the_straight_line_is_refused(gain, complaint):
    edges = "witness", "edges", [{"gain": gain, "bias": [0, 0, 0]}]
    refused(PATH.certificate, complaint, ("witness", "corners", [FIRST, SECOND]), edges)


@pytest.mark.parametrize("end", [FIRST, SECOND])
def test_the_corners_must_join_both_policies(end):
    changes = ("witness", "corners", [end]), ("witness", "edges", [])
    refused(PATH.certificate, "do not join", *changes)


def test_the_climb_goes_on_past_optimal_gains():
    """Both ends gain 1, by the exit of one state. Between the two exits lies a cycle worth 0."""
    mdp = MDP([[{2: 1}, {1: 1}], [{2: 1}, {0: 1}], [{2: 1}, None]], [[0, 0], [0, 0], [1, None]])
    path = connect_by_ascent(mdp, [0, 1, 0], [1, 0, 0])
    assert mdp.policy([0, 0, 0]) in path.corners


@settings(max_examples=40)
@given(strategies.with_policies(strategies.mdps(kind="multichain", allow_unavailable=True), 2))
def test_no_point_is_worse_than_both_ends(case):
    mdp, first, second = case
    path = connect_by_ascent(mdp, first, second)
    assert (path.at(0), path.at(1)) == (first, second)
    worse = min(value(mdp, end, mdp.rewards) for end in (first, second))
    assert all(value(mdp, path.at(Fraction(k, 5)), mdp.rewards) >= worse for k in range(1, 5))
