from fractions import Fraction
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from superlevel.certificate import Certificate
from superlevel.errors import InputError
from superlevel.strategies import mdps, with_policies
from superlevel.tabular import MDP, gain, occupancy, restart
from superlevel.tabular.connectedness.paths import connect, policy_of
from support.enumeration import awkward_model
from support.path_oracles import REPEAT, TWO_EXITS, model_of, numbers, refused, value, visits
from support.soundness import as_number, assert_sound

F = Fraction
# From state 0, action 0 leads to state 1 and action 1 to state 2. Both lead back.
FORK = MDP(
    [[[0, 1, 0], [0, 0, 1]], [[1, 0, 0], [1, 0, 0]], [[1, 0, 0], [1, 0, 0]]],
    [[0, 0], [2, 0], [0, 4]],
)


def test_the_path_keeps_the_return_that_the_straight_line_loses():
    path = connect(REPEAT, [0, 0], [1, 1])
    assert path.at("1/2") == ((F(3, 4), F(1, 4)), (F(1, 4), F(3, 4)))
    assert (path.gain("1/2"), path.straight_gain("1/2")) == (F(3, 4), F(1, 2))
    assert path.certificate.statement.startswith("the path of Theorem 1 joins")
    assert path.unvisited == ()


@given(
    st.sampled_from(["ergodic", "periodic", "unichain", "slow"]).flatmap(
        lambda kind: with_policies(mdps(kind=kind, min_actions=2, allow_unavailable=True), 2)
    )
)
def test_every_point_has_the_stated_occupancy_and_return(drawn):
    mdp, first, second = drawn
    path = connect(mdp, first, second)
    assert (path.at(0), path.at(1)) == (first, second)
    for position in (F(k, 6) for k in range(7)):
        assert occupancy(mdp, path.at(position)) == path.occupancy(position)
        assert gain(mdp, path.at(position)) == path.gain(position)


@pytest.mark.parametrize("seed", range(12))
@pytest.mark.parametrize("discount", [F(0), F(9, 10)])
def test_with_a_discount_any_model_will_do(seed, discount):
    mdp = awkward_model(seed)
    first, second = ([own[k] for own in mdp.available] for k in (0, -1))
    path = connect(mdp, first, second, discount)
    for position in (F(1, 7), F(1, 2), F(5, 6)):
        assert value(mdp, path.at(position), mdp.rewards, discount) == path.gain(position)
        assert occupancy(restart(mdp, discount), path.at(position)) == path.occupancy(position)
    assert path.certificate.problem["model"] == mdp.model_document()


def test_unvisited_states_get_legs_of_their_own_and_the_path_stays_continuous():
    path = connect(FORK, [0, 0, 0], [1, 1, 1])
    assert path.unvisited == (1, 2)
    assert "never visits (2 of 3)" in path.certificate.statement
    assert [path.gain(F(k, 6)) for k in range(7)] == [1, 1, 1, F(3, 2), 2, 2, 2]
    points = [FORK.flatten(path.at(F(k, 60))) for k in range(61)]
    steps = pairwise(points)
    assert max(abs(p - q) for one, two in steps for p, q in zip(one, two, strict=True)) == F(1, 20)


@pytest.mark.parametrize(
    ("second_reward", "floor", "position"),
    [
        ([[1, 0], [0, 0], [0, 0]], None, 0),
        ([[0, 1], [0, 0], [0, 0]], None, 1),
        ([[1, 1], [0, 0], [0, 0]], None, 1),  # a tie goes to the model's own reward
        ([[1, 0], [0, 0], [0, 0]], "1/2", 0),
        ([[1, 0], [0, 0], [0, 0]], "5/4", F(5, 12)),
        ([[1, 0], [0, 0], [0, 0]], 2, 1),
    ],
)
def test_the_best_point_for_a_second_reward(second_reward, floor, position):
    assert connect(FORK, [0, 0, 0], [1, 1, 1]).best(second_reward, floor=floor) == position
    assert connect(FORK, [1, 1, 1], [0, 0, 0]).best(second_reward, floor=floor) == 1 - position


def test_a_tie_in_both_rewards_goes_to_the_first_policy():
    assert connect(REPEAT, [0, 0], [1, 1]).best([[1, 1], [1, 1]], floor="3/4") == 0


@pytest.mark.parametrize(
    ("attempt", "complaint"),
    [
        (lambda: connect(TWO_EXITS, [0, 1, 0], [1, 1, 0]), r"first policy has 2.*\{0\} and \{2\}"),
        (lambda: connect(MDP([[[1, 0], [0, 1]]] * 2), [0, 0], [1, 1]), "do not overlap"),
        (lambda: connect(REPEAT, [0, 0], [1, 1], 1), "discount must be below 1"),
        (lambda: connect(REPEAT, [0, 0], [1, 2]), "not available"),
        (lambda: connect(REPEAT, [0, 0], [1, 1]).at("3/2"), "from 0 to 1"),
        (lambda: connect(REPEAT, [0, 0], [1, 1]).best(REPEAT.rewards, floor=1), "the most is 3/4"),
    ],
)
def test_bad_input_names_its_cause(attempt, complaint):
    with pytest.raises(InputError, match=complaint):
        attempt()


def still_true(document):
    problem = document["problem"]
    mdp, discount = model_of(problem), as_number(problem.get("discount"))
    ends = [policy_of(mdp.nest(numbers(weights)), mdp.policy()) for weights in problem["policies"]]
    one, other = (visits(mdp, end, discount) for end in ends)
    for stated, true in zip(document["witness"]["masses"], (one, other), strict=True):
        masses = numbers(stated)
        if [mass / sum(masses) for mass in masses] != list(map(sum, mdp.nest(true))):
            return False
    mixed = [(2 * p + q) / 3 for p, q in zip(one, other, strict=True)]
    return visits(mdp, policy_of(mdp.nest(mixed), ends[1]), discount) == mixed


@pytest.mark.parametrize(
    "arguments",
    [
        (REPEAT, [["1/3", "2/3"], [1, 0]], [1, 1]),
        (FORK, [0, 0, 0], [1, 1, 1]),
        (TWO_EXITS, [0, 1, 0], [1, 0, 0], "1/2"),
    ],
)
def test_the_certificate_is_sound(arguments):
    assert_sound(connect(*arguments).certificate, still_true)


def test_forgeries_are_refused():
    plain = connect(REPEAT, [0, 0], [1, 1]).certificate
    refused(plain, "flow balance", ("witness", "masses", 0, [1, 1]))
    refused(plain, "negative", ("witness", "masses", 0, [-3, -1]))
    refused(plain, "no state has mass", ("witness", "masses", 0, [0, 0]))
    refused(plain, "no meaning", ("problem", "initial", {"numerators": [1, 0], "denominator": 1}))
    discounted = connect(REPEAT.with_initial(["1/2", "1/2"]), [0, 0], [1, 1], "1/2").certificate
    refused(discounted, "below 1", ("problem", "discount", 1))
    refused(discounted, "at least 0", ("problem", "discount", "-1/2"))
    refused(discounted, "distribution", ("problem", "initial", "numerators", [3, -1]))
    refused(discounted, "distribution", ("problem", "initial", "numerators", [1, 2]))
    # Both distributions are stationary, but neither policy has only one.
    problem = {"model": TWO_EXITS.model_document(), "policies": [[1, 0, 0, 1, 1], [0, 1, 1, 0, 1]]}
    refused(Certificate("path/segment", problem, {"masses": [[0, 0, 1]] * 2}), "does not reach")
