"""Forgeries aimed at faults that benchmarks/mutation.py can plant: each equality is broken from
both sides, and each list is wrong in one entry only."""

import json
from fractions import Fraction

import pytest
from checker import test_neural as neural
from checker import test_robust as robust
from checker.test_neural import matrix
from checker.test_robust import vector
from checker.test_value import APART, CYCLE, forged
from tabular.test_walls_and_gaps import gap_of

from superlevel import checker
from superlevel.checker import reading
from superlevel.checker.mdp import families, flows
from superlevel.checker.mdp.model import Model
from superlevel.checker.neural.networks import Network, two_networks
from superlevel.checker.robust import poisoning, reward_sets
from superlevel.tabular import MDP, stationary
from superlevel.tabular.connectedness.paths import connect
from superlevel.tabular.connectedness.walls import aliasing_wall, equiconnection_wall
from support.path_oracles import REPEAT, TWO_EXITS, refused

HALF = Fraction(1, 2)
TWO = {
    "first_choice": [0, 1, 2],
    "action": [0, 0],
    "first_entry": [0, 1, 3],
    "successor": [1, 0, 1],
    "weight": [1, 1, 1],
}
ONE_STATE = Model(MDP([[[1], [1]]]).model_document())


def refusal(rule, *arguments, **options):
    with pytest.raises(checker.Invalid) as caught:
        rule(*arguments, **options)
    return str(caught.value)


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
    assert complaint in refusal(Model, TWO | {name: listed})


@pytest.mark.parametrize("shares", [(2, -1), (HALF, 0), (HALF, 1)])
def test_shares_that_are_no_distribution(shares):
    shares = list(map(Fraction, shares))
    assert "distribution" in refusal(ONE_STATE.policy, shares, "x")
    assert "distribution" in refusal(flows.need_balance, ONE_STATE, shares, "x")
    assert "distribution" in refusal(reading.distribution, vector(*shares), "x", 2)


def classes(mdp, *listed):
    problem = {"model": mdp.model_document(), "policy": [1] * mdp.choices}
    witness = {"classes": [{"states": states, "masses": masses} for states, masses in listed]}
    return {
        "format": checker.FORMAT,
        "kind": "chain/stationary",
        "problem": problem,
        "witness": witness,
    }


def test_stationary_classes():
    assert "flow balance" in refusal(checker.check, classes(CYCLE, ([0, 1], [2, 1])))
    assert "does not exist" in refusal(checker.check, classes(APART, ([-1], [1])))
    assert "has 2 recurrent classes" in stationary(APART).certificate.statement


def test_a_rank_may_not_rise_at_any_successor():
    mdp = MDP([[{0: HALF, 1: HALF}], [{0: 1}]], [[0], [3]])
    witness = {"policy": [0, 1], "value": [0], "potential": [0], "rank": [0, 1]}
    assert "may rise" in refusal(checker.check, forged(mdp, witness))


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
    start, policy = [Fraction(1, 3), Fraction(2, 3)], [Fraction(1)] * 2
    assert complaint in refusal(families.need_occupancy, Model(TWO), start, policy, proof, "x")


@pytest.mark.parametrize("cuts", [[0, HALF], [0, 2], [HALF, 1], [-1, 1], [0, 0, 1], [0, 2, 1]])
def test_cuts_that_miss_the_span(cuts):
    cover, span = {"cuts": cuts, "pieces": []}, (Fraction(0), Fraction(1))
    assert "must rise" in refusal(families.need_cover, ONE_STATE, [0], span, [], HALF, cover)


def test_a_cover_has_no_negative_weight():
    cover = {"cuts": [0], "pieces": [[{"weights": [2, -1], "gain": [0], "bias": [0]}]]}
    rewards, span = [[1, 1], [2, 2]], (0, 0)
    assert "negative" in refusal(families.need_cover, ONE_STATE, [], span, rewards, 0, cover)


def test_walls():
    tie = equiconnection_wall(TWO_EXITS, [0, 1, 0], [1, 0, 0])
    refused(tie, "cover", ("witness", "cover", "pieces", []))
    wall = aliasing_wall(REPEAT, [0, 1], [0, 0], [1, 1]).certificate
    refused(wall, "repeats an action", ("problem", "model", "action", [0] * 4))
    refused(wall, "two or more different", ("problem", "aliased", [0, 1, 1]))
    document = json.loads(wall.to_json())
    document["witness"]["action"] = 1
    document["problem"]["model"]["action"] = [0, hex(10**5000), 0, hex(10**5000)]
    assert "gives action about 1.00000000000e5000 " in checker.check(document)


def test_every_deterministic_policy_is_listed_once():
    pure = gap_of("deterministic").certificate
    refused(pure, "every deterministic", ("witness", "policies", 1, None))


@pytest.mark.parametrize("off", [-1, 1])
def test_a_reward_beside_its_mixture(off):
    hull = reward_sets.Hull({"vertices": [vector(0, 0)]}, 2)
    assert "not that mixture" in refusal(hull.need_member, ([off, 0], 1), vector(1))


def preimage(target, bounds=None, gain=0):
    """Both actions tie, so a true reward may move from the target's action to the other."""
    tight = {"bias": vector(0), "gain": gain, "hitting": []}
    return poisoning.Preimage(ONE_STATE, ([0, 0], 1), [target], 0, bounds, tight)


@pytest.mark.parametrize("sign", [-1, 1])
def test_the_preimage(sign):
    target = int(sign > 0)
    preimage(target).need_member(([sign, -sign], 1), [])
    assert "outside" in refusal(preimage(target).need_member, ([-sign, sign], 1), [])
    assert "sum to 0" in refusal(preimage(target).need_member, ([sign, 0], 1), [])
    assert "not the target's" in refusal(preimage, 0, gain=sign)
    for bounds in ([-1, 3], [-3, 1]):
        boxed = preimage(target, bounds)
        assert "outside" in refusal(boxed.need_member, ([2 * sign, -2 * sign], 1), [])


@pytest.mark.parametrize("sign", [-1, 1])
def test_a_box_does_not_free_a_slack_choice(sign):
    tight = {"bias": vector(0), "gain": 1, "hitting": []}
    boxed = poisoning.Preimage(ONE_STATE, ([1, 0], 1), [0], 0, [-9, 9], tight)
    assert "outside" in refusal(boxed.need_member, ([1 + sign, -sign], 1), [])


@pytest.mark.parametrize("steps", [0, 100])
def test_hitting_times(steps):
    attack = robust.EXAMPLES["attack"]()
    refused(attack, "wrong at state 1", ("witness", "tight", "hitting", 0, vector(0, steps)))


def bent(slope):
    """Two networks whose one hidden neuron is not affine in the feature."""
    ends = [[matrix([1], [0]), matrix([w, 0], [-2, 0])] for w in (5, -5)]
    return {"problem.networks": ends, "problem.slope": slope, "witness.layer": 1, **LOW}


LOW = {"witness.level": -1, "witness.bound": -2, "witness.biases": [[0] * 3] * 2}
THREE_ACTIONS = [matrix([0, 0], [0, 0]), matrix([1, 0, 0], [0, 1, 0], [0, 0, 0])]


@pytest.mark.parametrize(
    ("name", "changes", "complaint"),
    [
        ("affine", bent("1/2"), "cannot tie"),
        ("affine", bent(2), "cannot tie"),
        ("affine", {"witness.layer": None, "witness.probability": "1/2"}, "different features"),
        (
            "narrow",
            {"witness.layer": None, "witness.probability": "1/2", "witness.states": [1, 0]},
            "different features",
        ),
        ("narrow", {"witness.states": [0, 0]}, "opposite sides"),
        ("unreachable", {"problem.network": [matrix([1, 0], [0, 0])]}, "another shape"),
        ("unreachable", {"problem.network": THREE_ACTIONS}, "another shape"),
        ("unreachable", {"problem.features": matrix([0], [0], [1])}, "must rise"),
        ("unreachable", {"problem.features": matrix([0], [1], [1])}, "must rise"),
    ],
)
def test_a_neural_forgery(name, changes, complaint):
    assert complaint in refusal(checker.check, neural.forged(name, changes))


def test_networks_must_fit_each_other_and_the_model():
    narrow, wide = [matrix([0], [0])], [matrix([0, 0], [0, 0])]
    for ends in ([narrow, wide], [wide, narrow]):
        assert "same widths" in refusal(two_networks, matrix([0]), 1, ends)
    for features in (matrix([0]), matrix([0], [0], [0])):
        assert "features" in refusal(Network(features, 1, narrow).model, TWO)
    assert "last layer" in refusal(Network(matrix([0], [0]), 1, wide).model, TWO)
    assert "last layer" in refusal(Network(matrix([0]), 1, narrow).model, vars_of(ONE_STATE))


def vars_of(model):
    return {name: getattr(model, name) for name in TWO}


def test_a_segment_may_not_change_one_state_or_one_neuron():
    features, zero = matrix([0], [1]), matrix([0, 0], [0, 0])
    move = {"move": 0, "to": matrix([1, 0], [0, 0])}
    assert "policy" in refusal(Network(features, 1, [zero]).follow, move)
    reading_one = matrix([1, 0], [0, 0], [0, 0])
    assert "in use" in refusal(Network(features, 1, [zero, reading_one]).follow, move)


def test_flow_balance_is_needed_in_every_state():
    ring = Model(MDP([[{1: 1}], [{2: 1}], [{0: 1}]]).model_document())
    assert "flow balance" in refusal(flows.need_circulation, ring, [1, 1, 2], "x")


def test_the_start_is_matched_in_every_state():
    apart, proof = Model(APART.model_document()), {"stationary": [HALF, 0], "deviation": [0, 0]}
    assert "start" in refusal(
        families.need_occupancy, apart, [HALF] * 2, [Fraction(1)] * 2, proof, "x"
    )
