import random
import runpy
from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.errors import InvalidArgument

from superlevel import InputError, robust, strategies
from superlevel.exact.effort import reporting_to
from superlevel.exact.numbers import dot
from superlevel.robust import (
    Ball,
    Box,
    Inequalities,
    Inequality,
    Refusal,
    Vertices,
)
from superlevel.robust.exact import attack, euclidean
from superlevel.strategies import REWARD_SET_KINDS, reward_sets
from superlevel.tabular import MDP, evaluate, gain
from support import robust_oracle as oracle
from support.places import ROOT
from support.robust_oracle import FORCED, REPEAT, SEGMENT

HALF, TENTH = Fraction(1, 2), Fraction(1, 10)
ZEROS, ONES = [[0, 0], [0, 0]], [[1, 1], [1, 1]]


@st.composite
def settings_of_minimax(draw):
    """A model and a discount, under which every policy is irreducible."""
    kind = draw(st.sampled_from(["ergodic", "tied", "slow", "periodic", "sparse", "any"]))
    mdp = draw(strategies.mdps(kind=kind, max_states=3, allow_unavailable=kind == "sparse"))
    if kind != "any":
        return mdp, None
    start = draw(strategies.distributions(mdp.states, positive=True))
    return mdp.with_initial(start), draw(strategies.discounts() | st.just(Fraction(0)))


def assert_saddle(kernel, rewards, found):
    reward = kernel.flatten(found.reward)
    assert oracle.is_saddle(kernel, rewards, found.policy, found.lower, reward, found.upper)
    assert kernel.flatten(found.occupancy) == oracle.visits(kernel, found.policy)


def test_the_repeat_example():
    saddle = robust.minimax(REPEAT, SEGMENT)
    assert saddle.lower == saddle.upper == HALF
    assert saddle.occupancy == saddle.reward == ((HALF, 0), (0, HALF))

    found = robust.attack(REPEAT, [1, 0], "1/10")
    low, high, y = Fraction(13, 30), Fraction(17, 30), Fraction(34, 45)
    assert found.reward == ((low, high), (high, low))
    assert (found.cost, found.multipliers) == (Fraction(289, 225), ((y, 0), (0, y)))
    assert gain(REPEAT, [1, 0]) == 0

    for bounds in None, (0, 1):
        defence = robust.defend(REPEAT.with_rewards(found.reward), [1, 0], "1/10", bounds)
        assert (defence.lower, defence.upper, defence.policy) == (HALF, HALF, REPEAT.policy())
        assert defence.tight == ((0, 0), (1, 1))


@pytest.mark.parametrize("kind", REWARD_SET_KINDS)
@given(settings_of_minimax(), st.data())
@settings(max_examples=40)
def test_minimax_agrees_with_brute_force(kind, setting, data):
    mdp, discount = setting
    rewards = data.draw(reward_sets(mdp, kinds=[kind]))
    found = robust.minimax(mdp, rewards, discount, width="1e-40")
    assert_saddle(oracle.restarting(mdp, discount), rewards, found)
    assert found.upper - found.lower <= (Fraction(1, 10**40) if kind == "ball-2" else 0)


@given(settings_of_minimax(), st.data(), st.sampled_from([0, TENTH, 3]), st.booleans())
@settings(max_examples=120)
def test_attack_and_defence_agree_with_brute_force(setting, data, margin, boxed):
    mdp, discount = setting
    target = [data.draw(st.sampled_from(offered)) for offered in mdp.available]
    kernel, bounds = oracle.restarting(mdp, discount), (0, 1) if boxed else None
    found = robust.attack(mdp, target, margin, discount)
    assert mdp.flatten(found.reward) == oracle.attacked(kernel, target, margin)
    change = [x - y for x, y in zip(mdp.flatten(found.reward), mdp.reward_vector, strict=True)]
    assert found.cost == dot(change, change)

    cone = oracle.preimage(kernel.with_rewards(found.reward), target, margin, bounds)
    try:
        seen = mdp.with_rewards(found.reward)
        defence = robust.defend(seen, target, margin, bounds, discount, precision=0)
    except Refusal as refusal:
        assert_falls_for_everyone(kernel, cone, kernel.flatten(refusal.witness))
    else:
        assert_saddle(kernel, cone, defence)
        assert defence.lower == defence.upper <= gain(kernel, defence.policy)


def assert_falls_for_everyone(mdp, cone, ray):
    assert oracle.contains(mdp, cone, [x + 1000 * dx for x, dx in zip(cone.apex, ray, strict=True)])
    assert all(dot(ray, d) < 0 for d in oracle.corners(mdp).values())


@given(strategies.mdps(max_states=4, min_actions=2), st.randoms(use_true_random=False))
def test_the_attack_recovers_from_any_guess_of_the_floats(mdp, rng):
    expected = robust.attack(mdp, [0] * mdp.states, TENTH)
    wrong = [c for c in range(mdp.choices) if rng.random() < 0.5]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(attack, "_tight_in_floats", lambda goal, _: goal.on_target.union(wrong))
        assert robust.attack(mdp, [0] * mdp.states, TENTH) == expected


def test_a_tie_that_floats_cannot_see_decides_the_defence_of_an_exact_reward():
    poisoned = REPEAT.with_rewards(robust.attack(REPEAT, [1, 0], TENTH).reward)
    assert robust.defend(poisoned, [1, 0], TENTH).policy == REPEAT.policy()
    slack = robust.defend(poisoned, [1, 0], TENTH - Fraction(1, 10**40), precision=0)
    assert (slack.tight, slack.policy) == ((), REPEAT.policy([1, 0]))


def test_the_discounted_sum_is_the_robust_policys_own():
    mdp = REPEAT.with_initial(["1/3", "2/3"])
    found = robust.minimax(mdp, SEGMENT, "9/10")
    worst = evaluate(mdp.with_rewards(found.reward), found.policy, "9/10").initial_value
    assert found.discounted_sum == (worst, worst) == (10 * found.lower, 10 * found.upper)


def test_a_euclidean_ball_with_a_rational_value_gets_it_exactly():
    bandit = MDP([[[1]] * 4])
    found = robust.minimax(bandit, Ball([[1, 1, 1, 1]], "1/3"))
    assert found.lower == found.upper == Fraction(5, 6)


def test_cvxpy_changes_only_the_time(monkeypatch):
    rng = random.Random(0)
    mdp = MDP.from_weights([[rng.choices(range(1, 9), k=6) for _ in range(3)] for _ in range(6)])
    ball = Ball([rng.choices(range(9), k=3) for _ in range(6)], 20)
    alone = robust.minimax(mdp, ball)
    monkeypatch.setattr(euclidean, "_CHOICES_WORTH_CVXPY", 0)
    assert robust.minimax(mdp, ball) == alone


@given(settings_of_minimax(), st.data(), st.sampled_from([(100,), (0, 100), ()]))
def test_rounded_euclidean_faces_give_true_bounds_or_give_way(setting, data, spare_bits):
    (mdp, discount), width = setting, Fraction(1, 10**20)
    ball = data.draw(reward_sets(mdp, kinds=["ball-2"]))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(euclidean, "_LONG_BITS", 0)
        patch.setattr(euclidean, "_SPARE_BITS", spare_bits)
        found = robust.minimax(mdp, ball, discount, width)
    assert_saddle(oracle.restarting(mdp, discount), ball, found)
    assert found.upper - found.lower <= width


def test_a_model_with_long_probabilities_needs_no_exact_faces_and_no_pivots(monkeypatch):
    rng, pivots = random.Random(0), []
    weights = [[[rng.getrandbits(52) for _ in range(14)] for _ in range(3)] for _ in range(14)]
    mdp = MDP.from_weights(weights).with_rewards([rng.choices(range(9), k=3) for _ in range(14)])
    monkeypatch.delattr(euclidean, "_exactly")
    with reporting_to(pivots.append):
        found = robust.minimax(mdp, Ball(mdp.rewards, 10))
        poisoned = mdp.with_rewards(robust.attack(mdp, [0] * 14, TENTH).reward)
        robust.defend(poisoned, [0] * 14, TENTH, (0, 9))
    assert 0 < found.upper - found.lower <= Fraction(1, 10**12)
    assert not pivots


def test_an_unbounded_set_may_have_a_finite_value():
    rewards = Inequalities([Inequality([[1, 0], [0, 1]], at_least=1)])
    assert robust.minimax(REPEAT, rewards).lower == HALF


@pytest.mark.parametrize(
    ("rewards", "cause"),
    [
        (Vertices([]), "lists no vertices"),
        (Vertices([ONES, [[1, 1]]]), "vertex 1 must have one row for each of the 2 states"),
        (Vertices([[[0.5, 0], [0, 0]]]), "vertex 0, state 0, action 0 is the float"),
        (Box(ONES, [[1, 1], [0, 1]]), "empty: at state 1, action 0"),
        (Ball(ONES, -1), "radius -1 is negative"),
        (Ball(ONES, 1, 3), "norm must be"),
        (Inequalities([Inequality(ONES)]), "needs at_least or at_most"),
        (Inequalities([Inequality(ONES, 2, 1)]), "empty: in inequality 0"),
        (Inequalities([Inequality(ONES, 5)], ZEROS, ONES), "no reward within the box"),
        ([ONES], "must be Vertices"),
    ],
)
def test_a_bad_reward_set_is_refused(rewards, cause):
    with pytest.raises(InputError, match=cause):
        robust.minimax(REPEAT, rewards)


def test_an_empty_set_comes_with_multipliers():
    rows = [Inequality(ONES, 1), Inequality([[1, 0], [0, 0]], 0), Inequality([[2, 2]] * 2, None, 1)]
    with pytest.raises(Refusal, match=r"inequality 0 \(at_least\).*2 \(at_most\)") as refused:
        robust.minimax(REPEAT, Inequalities(rows))
    first, unused, last = refused.value.witness
    assert (first, unused) == (-2 * last, 0)
    assert last > 0


def test_minus_infinity_comes_with_a_ray():
    poisoned = FORCED.with_rewards(robust.attack(FORCED, [0, 0], TENTH).reward)
    with pytest.raises(Refusal, match="minus infinity") as refused:
        robust.defend(poisoned, [0, 0], TENTH)
    cone = oracle.preimage(poisoned, [0, 0], TENTH, None)
    assert_falls_for_everyone(FORCED, cone, FORCED.flatten(refused.value.witness))
    assert robust.defend(poisoned, [0, 0], TENTH, (0, 1)).lower == Fraction(2, 7)


@given(strategies.mdps(max_states=3, min_actions=2), strategies.rationals(), strategies.rationals())
def test_bounds_that_miss_the_preimage_come_with_a_separating_sum(mdp, one, other):
    target, (low, high) = [0] * mdp.states, sorted([one, other])
    poisoned = mdp.with_rewards(robust.attack(mdp, target, TENTH).reward)
    cone = oracle.preimage(poisoned, target, TENTH, (low, high))
    try:
        defence = robust.defend(poisoned, target, TENTH, (low, high))
    except Refusal as refusal:
        weights = mdp.flatten(refusal.witness)
        assert all(dot(weights, way) <= 0 for way in cone.directions)
        assert sum(min(w * low, w * high) for w in weights) > dot(weights, cone.apex)
    else:
        assert_saddle(mdp, cone, defence)


def test_a_reward_that_no_attack_produces_names_the_rival():
    with pytest.raises(Refusal, match=r"state 0, action 0 by -3/4 .* margin 0") as refused:
        robust.defend(REPEAT, [1, 0], 0)
    assert refused.value.witness == (0, 0)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (([0], 0), "each of the 2 states, not 1"),
        (([0, 1], 0), "action 1 in state 1, which offers only 0"),
        (("00", 0), "must list one action"),
        (([0, 0], -1), "must not be negative"),
        (([0, 0], 0.1), "is the float"),
        (([0, 0], 0, (1, 0)), "above the upper bound"),
        (([0, 0], 0, "01"), "two numbers"),
        (([0, 0], 0, None, 1), "discount must be below 1"),
    ],
)
def test_a_bad_goal_is_refused(arguments, cause):
    with pytest.raises(InputError, match=cause):
        robust.defend(FORCED, *arguments)


def test_a_reducible_model_is_refused_unless_restarts_reach_every_state():
    trap = MDP([[[1, 0], [0, 1]], [[1, 0], [0, 1]]])
    for refused_call in (
        lambda: robust.minimax(trap, SEGMENT),
        lambda: robust.attack(trap, [0, 0], 0),
        lambda: robust.minimax(trap.with_initial([1, 0]), SEGMENT, HALF),
    ):
        with pytest.raises(Refusal, match="Assumption 1") as refused:
            refused_call()
        assert refused.value.witness in ({0: 0}, {1: 1})
    assert robust.minimax(trap, SEGMENT, HALF).lower == HALF


def ring(states, stay):
    return MDP([[{s: stay, (s + 1) % states: 1 - stay}] * 2 for s in range(states)])


def test_sizes_past_the_limits_are_refused():
    with pytest.raises(InputError, match="at most 2,500 states"):
        robust.minimax(ring(2501, HALF), SEGMENT)
    with pytest.raises(InputError, match="counting restarts"):
        robust.minimax(ring(1001, HALF), SEGMENT, HALF)
    with pytest.raises(InputError, match="digits in the exact answer"):
        robust.attack(ring(200, Fraction(1, 10**30)), [0] * 200, 1)
    with pytest.raises(InputError, match="width must be at least"):
        robust.minimax(REPEAT, SEGMENT, width=0)


def test_unknown_kinds_of_set_are_an_error():
    with pytest.raises(InvalidArgument, match="ball-2"):
        reward_sets(REPEAT, kinds=["sphere"])


def test_the_example_shows_the_defence_recovering_part_of_the_loss(capsys):
    example = runpy.run_path(str(ROOT / "examples" / "poisoning.py"))
    assert example["fooled"] < example["defence"].lower <= example["defended"] < example["best"]
    assert "defended" in capsys.readouterr().out
