import json
import random
from fractions import Fraction

import cvxpy
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from robust.test_robust import ring

from superlevel import InputError, robust, strategies
from superlevel.exact.effort import OutOfReach, reporting_to
from superlevel.exact.numbers import dot
from superlevel.formats import save
from superlevel.robust import (
    Ball,
    Box,
    Inequalities,
    Inequality,
    Refusal,
    Vertices,
    poisoning,
    programs,
)
from superlevel.robust.rounded import hull_iteration
from superlevel.robust.rounded.minimax import minimax_within
from superlevel.strategies import REWARD_SET_KINDS, reward_sets
from superlevel.tabular import MDP, gain
from support import robust_oracle as oracle
from support.robust_oracle import FORCED, REPEAT

HALF, TENTH, WIDTH = Fraction(1, 2), Fraction(1, 10), Fraction(1, 10**9)


def table(rng, states, actions=3):
    return [[Fraction(rng.randint(0, 100), 100) for _ in range(actions)] for _ in range(states)]


def drawn(states, seed=0, actions=3):
    """A ring with random shortcuts, and a target."""
    rng = random.Random(seed)
    weights = np.zeros((states, actions, states), dtype=int)
    for s, a in np.ndindex(states, actions):
        for t in (s + 1) % states, rng.randrange(states), rng.randrange(states):
            weights[s, a, t] = rng.randint(1, 9)
    target = [rng.randrange(actions) for _ in range(states)]
    return MDP.from_weights(weights.tolist(), table(rng, states, actions)), target


MODEL, TARGET = drawn(24)
MARGIN = Fraction(1, 200)


def sets_of_each_kind():
    rng, zeros, ones = random.Random(1), [[0] * 3] * 24, [[1] * 3] * 24
    cuts = [Inequality(table(rng, 24), 25), Inequality(table(rng, 24), 24, 24)]
    return {
        "vertices": Vertices([table(rng, 24) for _ in range(5)]),
        "box": Box(MODEL.rewards, ones),
        "inequalities": Inequalities([*cuts, Inequality(zeros, None, 1)], zeros, ones),
        "ball-1": Ball(MODEL.rewards, 2, 1),
        "ball-inf": Ball(MODEL.rewards, "1/7", "inf"),
    }


@pytest.mark.parametrize("discount", [None, "9/10"])
@pytest.mark.parametrize("kind", sets_of_each_kind())
def test_a_width_brackets_the_exact_minimax(kind, discount):
    rewards = sets_of_each_kind()[kind]
    near, exact = (robust.minimax(MODEL, rewards, discount, width) for width in (WIDTH, None))
    assert near.certificate.kind == "robust/minimax-bounds"
    assert near.lower < exact.lower == exact.upper < near.upper <= near.lower + WIDTH


@pytest.mark.parametrize("kind", REWARD_SET_KINDS)
@given(strategies.mdps(max_states=3), st.sampled_from([None, HALF]), st.data())
@settings(max_examples=8)
def test_bounds_agree_with_brute_force(kind, mdp, discount, data):
    rewards, width = data.draw(reward_sets(mdp, kinds=[kind])), Fraction(1, 10**6)
    found = minimax_within(mdp, rewards, discount, width)
    reward, kernel = mdp.flatten(found.reward), oracle.restarting(mdp, discount)
    assert oracle.is_saddle(kernel, rewards, found.policy, found.lower, reward, found.upper)
    assert found.upper - found.lower <= width


@pytest.mark.parametrize("discount", [None, "9/10"])
@pytest.mark.parametrize("margin", [0, MARGIN])
def test_a_width_brackets_the_exact_attack_and_defence(margin, discount):
    near, exact = (robust.attack(MODEL, TARGET, margin, discount, w) for w in (WIDTH, None))
    assert near.certificate.kind == "robust/attack-bounds"
    assert near.lower < exact.lower == exact.cost <= near.upper == near.cost <= near.lower + WIDTH
    for field in "reward", "multipliers":
        pairs = zip(*(MODEL.flatten(getattr(x, field)) for x in (near, exact)), strict=True)
        assert all(abs(x - y) < WIDTH * max(abs(y), 1) for x, y in pairs)

    goal = TARGET, margin, (0, 1), discount
    best = robust.defend(MODEL.with_rewards(exact.reward), *goal)
    for seen in near.reward, exact.reward:
        defence = robust.defend(MODEL.with_rewards(seen), *goal, WIDTH)
        assert defence.lower < best.lower < defence.upper <= defence.lower + WIDTH
        assert defence.tight == best.tight


def test_what_floats_cannot_reach_is_solved_exactly_or_explained():
    vertices = sets_of_each_kind()["vertices"]
    found = robust.minimax(MODEL, vertices, width="1e-30")
    assert found.lower == found.upper
    assert robust.attack(MODEL, TARGET, MARGIN, width="1e-40").certificate.kind.endswith("bounds")
    large = ring(2501, HALF)
    with pytest.raises(OutOfReach, match=r"at most 2,500 states.*--width"):
        robust.minimax(large, Ball(large.rewards, 1, "inf"))
    with pytest.raises(OutOfReach, match="finer than they resolve"):
        robust.minimax(large, Ball(large.rewards, 1, "inf"), width="1e-30")
    with pytest.raises(InputError, match="to a width takes at most 4,000 states"):
        robust.attack(ring(4001, HALF), [0] * 4001, 0, width=1)


def test_a_width_goes_past_the_exact_limits_and_reports_progress():
    mdp, told = ring(2600, HALF), []
    ball = Ball([[s % 3, s % 2] for s in range(2600)], 1)
    with reporting_to(told.append):
        found = robust.minimax(mdp, ball, "9/10", "1e-6")
    assert 0 < found.upper - found.lower <= Fraction(1, 10**6)
    assert any("interior-point step 3 " in message for message in told)


def test_policy_iteration_finds_the_value_of_the_whole_program(monkeypatch):
    mdp, rng, told = drawn(500)[0], random.Random(0), []
    hull = Vertices([table(rng, 500) for _ in range(4)])
    monkeypatch.setattr(hull_iteration, "_FIRST_SWITCHES", 10)
    with monkeypatch.context() as patch, reporting_to(told.append):
        patch.delattr("superlevel.robust.rounded.minimax.worst_case")
        quick = robust.minimax(mdp, hull, width=WIDTH)
    assert "policy iteration, round 1" in told[0]
    monkeypatch.setattr(hull_iteration, "_PATIENCE", 1)
    monkeypatch.setattr(hull_iteration, "_TIE", -1)
    whole = robust.minimax(mdp, hull, width=WIDTH)
    assert max(quick.lower, whole.lower) < min(quick.upper, whole.upper)


def test_a_policy_may_divide_its_time_between_regions_that_it_hardly_leaves():
    """Each vertex pays in one end of a queue, and the robust policy needs time in both."""
    states, up = 120, (Fraction(1, 10), Fraction(9, 10))
    rows = [[{max(s - 1, 0): 1 - p, min(s + 1, states - 1): p} for p in up] for s in range(states)]
    ends = [[[int(abs(s - end) < 40)] * 2 for s in range(states)] for end in (0, states - 1)]
    ends[1] = [[2 * x for x in row] for row in ends[1]]
    found = robust.minimax(MDP(rows), Vertices(ends), width=WIDTH)
    assert found.certificate.kind == "robust/minimax-bounds"
    assert found.lower <= min(gain(MDP(rows, end), found.policy) for end in ends)
    assert abs(found.lower - Fraction(2, 3)) < WIDTH


def test_long_exact_work_says_how_far_it_is():
    told = []
    with reporting_to(told.append):
        robust.attack(ring(150, HALF), [0] * 150, 0)
    assert all("--width" in message for message in told)
    assert "exact hitting times on 150 unknowns: 32% done" in told[3]
    assert any("the reward in lowest terms: 50% done" in message for message in told)


def test_an_attack_that_is_not_needed_changes_nothing():
    mdp = MODEL.with_rewards([[10**4 * (a == own) for a in range(3)] for own in TARGET])
    found = robust.attack(mdp, TARGET, 0, width=WIDTH)
    assert (found.reward, found.lower, found.cost) == (mdp.rewards, 0, 0)


def test_refinement_takes_a_linear_program_to_the_last_digits_of_floats():
    x = cvxpy.Variable(2)
    third = 3 * x[0] + x[1] <= 1
    problem = cvxpy.Problem(cvxpy.Maximize(x[0]), [third, x >= 0, x[0] + 7 * x[1] == 2])
    errors = []
    for refine in False, True:
        programs.run(problem, refine=refine, tolerance=1e-4)
        errors.append(max(abs(x.value[0] - 1 / 4), abs(third.dual_value - 7 / 20)))
    assert errors[1] < 1e-15 < 1e-10 < errors[0]


def test_a_large_rounded_reward_needs_no_exact_work(monkeypatch):
    mdp, target = drawn(50)
    exact = mdp.flatten(robust.attack(mdp, target, MARGIN, width=WIDTH).reward)
    monkeypatch.delattr(poisoning, "ExactGoal")
    seen = mdp.with_rewards(mdp.nest(round(x, 6) for x in exact))
    defence = robust.defend(seen, target, MARGIN, (0, 1))
    assert Fraction(1, 10**6) <= defence.precision < Fraction(1, 10**5)
    assert gain(mdp, defence.policy) >= defence.lower


def to_targets(amount):
    return lambda x, on_target: x + amount * on_target


DAMAGE = {
    "1e-12 on the targets": to_targets(Fraction(1, 10**12)),
    "1e-40 on the targets": to_targets(Fraction(1, 10**40)),
    "1e-4 on the targets": to_targets(Fraction(1, 10**4)),
    "1e-9 off the targets": to_targets(Fraction(-1, 10**9)),
    "a loose solver": lambda x, on_target: Fraction(float(x) + 3.14159e-5 * on_target),
    "doubles": lambda x, _: Fraction(float(x)),
    "singles": lambda x, _: Fraction(float(np.float32(x))),
    "4 digits": lambda x, _: Fraction(f"{float(x):.3e}"),
    "cut at 5 places": lambda x, _: Fraction(int(x * 10**5), 10**5),
    **{f"{k} places": lambda x, _, k=k: round(x, k) for k in (2, 3, 6, 12)},
}


@pytest.mark.parametrize("damage", DAMAGE)
@pytest.mark.parametrize(
    ("mdp", "target", "margin"),
    [(REPEAT, [1, 0], TENTH), (FORCED, [0, 0], TENTH), (*drawn(5, 1), TENTH), (*drawn(6, 2), 0)],
)
def test_the_defence_of_a_rounded_reward_is_sound(mdp, target, margin, damage):
    poisoned = mdp.with_rewards(robust.attack(mdp, target, margin).reward)
    best = robust.defend(poisoned, target, margin, (0, 1))
    pairs = zip(poisoned.reward_vector, mdp.pairs, strict=True)
    seen = mdp.with_rewards(mdp.nest(DAMAGE[damage](x, a == target[s]) for x, (s, a) in pairs))
    defence = robust.defend(seen, target, margin, (0, 1))
    errors = [x - y for x, y in zip(seen.reward_vector, poisoned.reward_vector, strict=True)]
    assert max(map(abs, errors)) <= defence.precision
    assert set(defence.tight) >= set(best.tight)
    assert gain(mdp, defence.policy) >= defence.lower
    assert defence.lower <= best.lower <= defence.lower + max(30 * defence.precision, 3 * WIDTH)


def test_ties_that_a_solver_leaves_open_by_very_different_amounts_all_count():
    mdp, target = drawn(6, 2)
    poisoned = mdp.with_rewards(robust.attack(mdp, target, 0).reward)
    tight = robust.defend(poisoned, target, 0, (0, 1)).tight
    reward = [[Fraction(float(x)) for x in row] for row in poisoned.rewards]
    for k, (s, a) in enumerate(tight):
        reward[s][a] -= Fraction(3.3e-8 * 20 ** min(k, 3))
    assert len(tight) > 3
    assert set(robust.defend(mdp.with_rewards(reward), target, 0, (0, 1)).tight) >= set(tight)


def test_one_broken_tie_beside_an_exact_one_is_seen():
    mdp = MDP([[["1/3", "2/3"]] * 2] * 2, [[1, 0], [1, 0]])
    reward = [list(row) for row in robust.attack(mdp, [1, 1], TENTH).reward]
    reward[0][1] += Fraction(1, 10**10)
    assert len(robust.defend(mdp.with_rewards(reward), [1, 1], TENTH, (0, 1)).tight) == 2


def test_a_stated_precision_or_width_covers_what_the_digits_do_not_show():
    tenths = REPEAT.with_rewards([["0.4", "0.6"], ["0.6", "0.4"]])
    assert robust.defend(tenths, [1, 0], TENTH).tight == ()
    defence = robust.defend(tenths, [1, 0], TENTH, precision="0.05")
    assert gain(REPEAT, defence.policy) >= defence.lower > Fraction(44, 100)
    noisy = REPEAT.with_rewards([["3/7", "4/7"], ["4/7", "3/7"]])
    assert robust.defend(noisy, [1, 0], TENTH, precision="0.005").lower < HALF
    noisy = REPEAT.with_rewards([["33/77", "45/79"], ["4/7", "3/7"]])
    assert len(robust.defend(noisy, [1, 0], TENTH, width="0.01").tight) == 2


def test_a_rounded_reward_without_a_guarantee_is_refused():
    exact = robust.attack(FORCED, [0, 0], TENTH).reward
    seen = FORCED.with_rewards(FORCED.nest(round(x, 6) for x in FORCED.flatten(exact)))
    with pytest.raises(InputError, match=r"may be rounded.*minus infinity.*bounds on the true"):
        robust.defend(seen, [0, 0], TENTH)
    with pytest.raises(InputError, match="no reward in the set"):
        robust.defend(seen, [0, 0], TENTH, (5, 6))
    with pytest.raises(Refusal, match="no reward within the bounds") as refused:
        robust.defend(seen, [0, 0], TENTH, (-6, -5))
    assert dot(FORCED.flatten(refused.value.witness), seen.reward_vector) < 5
    with pytest.raises(Refusal, match="no attack with this target") as refused:
        robust.defend(seen, [0, 0], "0.101", precision="1e-6")
    assert refused.value.witness == (0, 1)
    with pytest.raises(InputError, match="precision must not be negative"):
        robust.defend(seen, [0, 0], TENTH, precision=-1)


def test_the_commands_attack_and_defend_to_a_width(command):
    save(MODEL, "model.json")
    goal = "--target", ",".join(map(str, TARGET)), "--margin", MARGIN, "--certificate", "c.json"
    attacked = command("attack", "model.json", *goal, "--width", "0.01", "--save", "seen.json")
    assert "Least cost, as squared distance: between" in attacked.out
    assert command("check", "c.json", "--model", "model.json").status == 0
    exact = MODEL.with_rewards(robust.attack(MODEL, TARGET, MARGIN).reward)
    best = robust.defend(exact, TARGET, MARGIN, (0, 1))
    for width in [], ["--width", "1e-9"]:
        defend = "defend", "seen.json", *goal, "--bounds", "0,1", *width
        answer = json.loads(command(*defend, "--json").out)
        assert Fraction(answer["lower"]) < best.lower < Fraction(answer["upper"])
        assert 0 < Fraction(answer["precision"]) < WIDTH
        assert command("check", "c.json", "--model", "seen.json").status == 0
    assert "allows for an error of up to" in command(*defend).out
