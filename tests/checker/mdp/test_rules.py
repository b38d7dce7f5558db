"""Forgeries aimed at the shared rules: each equality is broken from both sides, and each list is
wrong in one entry only."""

import json
from fractions import Fraction

import pytest

from superlevel import checker
from superlevel.checker.mdp import flows
from superlevel.checker.mdp.cover import Family
from superlevel.checker.mdp.model import read_model
from superlevel.checker.mdp.policies import read_aliased, read_policy
from superlevel.checker.mdp.vectors import Vector, read_distribution, read_probabilities
from superlevel.tabular import MDP
from superlevel.tabular.connectedness.gaps import minimax_gap
from superlevel.tabular.connectedness.paths import connect
from superlevel.tabular.connectedness.walls import aliasing_wall, equiconnection_wall
from support.forging import changed, refusal, vector
from support.path_oracles import REPEAT, TWO_EXITS, refused

HALF = Fraction(1, 2)
TWO = {
    "first_choice": [0, 1, 2],
    "action": [0, 0],
    "first_entry": [0, 1, 3],
    "successor": [1, 0, 1],
    "weight": [1, 1, 1],
}
ONE_STATE = read_model(MDP([[[1], [1]]]).model_document())


@pytest.mark.parametrize(
    ("name", "listed", "complaint"),
    [
        ("action", [0, -1], "negative"),
        ("weight", [1, 0, 1], "positive"),
        ("weight", [1, 1], "wrong length"),
        ("weight", [1, 1, 1, 1], "wrong length"),
        ("successor", [1, 0, 2], "does not exist"),
        ("successor", [1, 0, -1], "does not exist"),
        ("first_entry", [0, 3], "wrong length"),
        ("first_entry", [0, 1, 2, 3], "wrong length"),
        *[("first_entry", x, "rise") for x in ([-1, 1, 3], [1, 2, 3], [0, 1, 2], [0, 1, 4])],
        ("first_choice", [0, 0, 2], "rise"),
    ],
)
def test_a_malformed_model(name, listed, complaint):
    assert complaint in refusal(read_model, TWO | {name: listed})


@pytest.mark.parametrize("shares", [(2, -1), (HALF, 0), (HALF, 1)])
def test_shares_that_are_no_distribution(shares):
    shares = list(map(Fraction, shares))
    assert "distribution" in refusal(read_policy, ONE_STATE, shares, "x")
    assert "distribution" in refusal(read_probabilities, shares, "x", 2)
    assert "distribution" in refusal(read_distribution, vector(*shares), "x", 2)


def test_a_path_has_no_negative_mass_and_names_its_start():
    refused(
        connect(REPEAT, [0, 0], [1, 1]).certificate, "negative", ("witness", "masses", 0, [3, -1])
    )
    started = connect(REPEAT.with_initial([1, 0]), [0, 0], [1, 1], HALF).certificate
    assert "value at discount 1/2 from the given start" in started.statement


@pytest.mark.parametrize(
    ("masses", "complaint"),
    [
        ([HALF, HALF], "not stationary"),
        ([0, 1], "not stationary"),
        ([0, 0], "from the start"),
        ([1, 2], "from the start"),
    ],
)
def test_a_long_run_distribution(masses, complaint):
    proof = {"stationary": masses, "deviation": [0, 0]}
    start, policy = Vector([1, 2], 3), Vector([1, 1])
    assert complaint in refusal(flows.long_run_occupancy, read_model(TWO), start, policy, proof)


@pytest.mark.parametrize("cuts", [[0, HALF], [0, 2], [HALF, 1], [-1, 1], [0, 0, 1], [0, 2, 1]])
def test_cuts_that_miss_the_span(cuts):
    cover, span = {"cuts": cuts, "pieces": []}, (Fraction(0), Fraction(1))
    assert "must rise" in refusal(
        Family(ONE_STATE, Vector([1]), [0]).check_cover, span, [], HALF, cover
    )


def test_a_cover_has_no_negative_weight():
    cover = {"cuts": [0], "pieces": [[{"weights": [2, -1], "gain": [0], "bias": [0]}]]}
    rewards, span = [Vector([1, 1]), Vector([2, 2])], (0, 0)
    assert "negative" in refusal(
        Family(ONE_STATE, Vector([1]), []).check_cover, span, rewards, 0, cover
    )


def test_walls():
    tie = equiconnection_wall(TWO_EXITS, [0, 1, 0], [1, 0, 0])
    refused(tie, "cover", ("witness", "cover", "pieces", []))
    wall = aliasing_wall(REPEAT, [0, 1], [0, 0], [1, 1]).certificate
    refused(wall, "repeats an action", ("problem", "model", "action", [0] * 4))
    for actions in ([0, 2, 0, 1], [0, 1, 0, 2]):
        refused(wall, "same actions", ("problem", "model", "action", actions))
    refused(wall, "two or more different", ("problem", "aliased", [0, 1, 1]))
    document = json.loads(wall.to_json())
    document["witness"]["action"] = 1
    document["problem"]["model"]["action"] = [0, hex(10**5000), 0, hex(10**5000)]
    assert "gives action about 1.00000000000e5000 " in checker.check(document)


def test_every_deterministic_policy_is_listed_once():
    pure = minimax_gap(MDP([[[1], [1]]]), ([[1, 0]], [[0, 1]]), deterministic=True).certificate
    refused(pure, "every deterministic", ("witness", "policies", 1, None))


def test_flow_balance_is_needed_in_every_state():
    ring = read_model(MDP([[{1: 1}], [{2: 1}], [{0: 1}]]).model_document())
    assert "flow balance" in refusal(flows.check_balance, ring, Vector([1, 1, 2]), "x")


def test_the_start_is_matched_in_every_state():
    apart, proof = (
        read_model(MDP([[{0: 1}], [{1: 1}]]).model_document()),
        {"stationary": [HALF, 0], "deviation": [0, 0]},
    )
    assert "start" in refusal(
        flows.long_run_occupancy, apart, Vector([1, 1], 2), Vector([1, 1]), proof
    )


@pytest.mark.parametrize("middle", [[1, 0], [0, 1]])
def test_a_piece_holds_at_both_ends_of_its_interval(middle):
    """The returns are p and 1 - p, so each is at most 1/2 at one end only."""
    pieces = [[{"weights": w, "gain": [0], "bias": [0]}] for w in ([1, 0], middle, [0, 1])]
    family, rewards = Family(ONE_STATE, Vector([1]), [0]), [Vector([1, 0]), Vector([0, 1])]
    cover = {"cuts": [0, 1], "pieces": pieces}
    assert "Bellman" in refusal(family.check_cover, (0, 1), rewards, HALF, cover)


@pytest.mark.parametrize("end", [0, 1])
def test_both_ends_of_a_wall_act_alike(end):
    wall = aliasing_wall(REPEAT, [0, 1], [0, 0], [1, 1]).certificate
    seeing = {"stationary": ["1/2", "1/2"], "deviation": [0, 0]}
    changes = {f"problem.policies.{end}": [1, 0, 0, 1], f"witness.occupancies.{end}": seeing}
    assert "apart" in refusal(checker.check, changed(wall, changes))


@pytest.mark.parametrize("end", [0, 1])
def test_a_wall_does_not_part_a_policy_from_itself(end):
    tie = equiconnection_wall(TWO_EXITS, [0, 1, 0], [1, 0, 0])
    written = changed(tie, {})
    twice = {
        "problem.policies": [written["problem"]["policies"][end]] * 2,
        "witness.occupancies": [written["witness"]["occupancies"][end]] * 2,
    }
    assert "opposite sides" in refusal(checker.check, changed(tie, twice))


def test_every_aliased_state_offers_the_same_actions():
    model = read_model(MDP([[{0: 1}] * count for count in (2, 2, 1)]).model_document())
    assert "same actions" in refusal(read_aliased, model, [0, 1, 2])
