"""The total reward, the reward until a goal, and the reward over a horizon."""

import json
import math
import random
import subprocess
import sys
from collections import Counter
from fractions import Fraction
from pathlib import Path

import pytest

from superlevel import MDP, InputError, evaluate, load, solve
from superlevel.tabular import Loop, NoTotal, OutOfReach
from superlevel.tabular.solvers import routes
from support.enumeration import (
    best_horizon_value,
    best_total,
    ending_at,
    episodic_model,
    horizon_value,
)

WIDTH = Fraction(1, 10**9)


def encloses(interval, values):
    bounds = zip(interval.lower, values, interval.upper, strict=True)
    return all(low <= v <= high and (low == high or high - low <= WIDTH) for low, v, high in bounds)


@pytest.fixture(params=["small", "large"])
def method(request, monkeypatch):
    monkeypatch.setattr(routes, "SMALL_MODEL", 100 if request.param == "small" else 0)


def test_totals_agree_with_every_policy_tried_in_turn(monkeypatch):
    seen = Counter()
    for seed in range(150):
        mdp = episodic_model(seed, 2 + seed % 3)
        goals = [mdp.states - 1] if seed % 2 else []
        asked = {"until": goals} if goals else {"total": True}
        ended, minimize = ending_at(mdp, goals), seed % 5 < 2
        expected = best_total(ended, minimize)
        for small in 100, 0:
            monkeypatch.setattr(routes, "SMALL_MODEL", small)
            if expected is None:
                with pytest.raises(NoTotal) as refused:
                    solve(mdp, None, minimize, **asked)
                seen[f"{len(refused.value.loops)} loops"] += 1
                continue
            found = solve(mdp, None, minimize, **asked)
            assert found.value == expected, seed
            assert encloses(solve(mdp, None, minimize, width=WIDTH, **asked), expected), seed
            seen.update({v if isinstance(v, float) else "finite" for v in expected})
            if not found.loops:
                assert best_total(ended, policies=[list(found.policy)]) == expected, seed
    assert seen.keys() == {"finite", math.inf, -math.inf, "1 loops", "2 loops"}


def test_a_mixed_policys_total_agrees_with_its_recurrent_classes(method):
    for seed in range(60):
        mdp = episodic_model(seed, 5, 2)
        expected = best_total(ending_at(mdp, [4]), policies=[None])
        if expected is None:
            with pytest.raises(NoTotal):
                evaluate(mdp, None, until=4)
        else:
            assert evaluate(mdp, None, until=4).value == expected, seed
            assert encloses(evaluate(mdp, None, until=4, width=WIDTH), expected), seed


@pytest.mark.parametrize("seed", range(12))
def test_horizon_values_agree_with_every_sequence_of_policies(seed):
    mdp, minimize = episodic_model(seed, 3), seed % 2 == 1
    discount, goals = Fraction(2, 3) if seed % 3 == 0 else None, [2] if seed % 4 == 1 else None
    ended, asked = ending_at(mdp, goals or []), {"horizon": 3, "until": goals}
    found = solve(mdp, discount, minimize, **asked)
    assert found.value == best_horizon_value(ended, 3, discount or 1, minimize)
    assert found.value == horizon_value(ended, found.policies, discount or 1)
    uniform = evaluate(mdp, None, discount, **asked)
    assert uniform.value == horizon_value(ended, [None] * 3, discount or 1)

    asked["horizon"] = 40
    interval = solve(mdp, discount, minimize, width=WIDTH, **asked)
    assert encloses(interval, solve(mdp, discount, minimize, **asked).value)
    assert encloses(interval, horizon_value(ended, interval.policies, discount or 1))


def test_the_best_action_changes_with_the_steps_left():
    invest = MDP([[{0: 1}, {1: 1}], [{1: 1}]], [[1, 0], [2]])
    found = solve(invest, horizon=4)
    assert found.value == [6, 8]
    assert [policy[0] for policy in found.policies] == [1, 1, 0, 0]


def test_a_free_loop_is_left_only_if_that_pays(method):
    loop = [[{1: 1}], [{0: 1}, {2: 1}], [{2: 1}]]
    assert solve(MDP(loop, [[0], [0, 5], [0]]), total=True).policy == (0, 1, 0)
    found = solve(MDP(loop, [[0], [0, -5], [0]]), until=2)
    assert (found.value, found.policy, found.misses_goal) == ([0, 0, 0], (0, 0, 0), 0)


def test_a_trap_is_infinite_and_the_start_avoids_it(method):
    mdp = MDP([[{1: "1/9", 2: "8/9"}, {2: 1}], [{1: 1}], [{2: 1}]], [[1, 7], [1], [0]])
    found = solve(mdp.with_initial([1, 0, 0]), minimize=True, total=True)
    assert (found.value, found.initial_value) == ([7, math.inf, 0], 7)
    assert found.loops == (Loop(start=1, states=(1,), actions=(0,), sign=1),)
    assert "7 in state 0, +infinity in state 1" in found.certificate.statement
    assert repr(found.value) == "[7, inf, 0]"


def test_a_start_between_both_infinities_has_no_value():
    apart = MDP([[{0: 1}], [{1: 1}]], [[1], [-1]], initial=["1/2", "1/2"])
    found = solve(apart, total=True)
    assert math.isnan(found.initial_value)
    assert "it is undefined" in found.certificate.statement


@pytest.mark.parametrize(
    ("rewards", "expected"),
    [
        ([2, -1, 0], [math.inf, math.inf, 0]),
        ([1, -2, 5], [5, 3, 0]),
        ([1, -1, 5], [5, 4, 0]),
        ([1, -1, 0], None),
    ],
)
def test_a_loop_of_mixed_rewards_is_judged_by_its_average(method, rewards, expected):
    out, back, leave = rewards
    mdp = MDP([[{1: 1}, {2: 1}], [{0: 1}], [{2: 1}]], [[out, leave], [back], [0]])
    if expected:
        assert solve(mdp, total=True).value == expected
        assert encloses(solve(mdp, total=True, width=WIDTH), expected)
    else:
        with pytest.raises(NoTotal, match=r"no meaning in state 1.*never settles"):
            solve(mdp, total=True)


def lake(side, step):
    """A slippery grid with a few holes, which pays 1 for entering the far corner."""
    end, moves = side * side - 1, [(0, 1), (1, 0), (0, -1), (-1, 0)]

    def row(s, a):
        ends = Counter()
        for dx, dy in moves[a - 1], moves[a], moves[(a + 1) % 4]:
            x, y = (min(max(z, 0), side - 1) for z in (s // side + dx, s % side + dy))
            ends[x * side + y] += Fraction(1, 3)
        return ends

    rows = [
        [{s: 1}] if s == end or s % 7 == 5 else [row(s, a) for a in range(4)]
        for s in range(end + 1)
    ]
    rewards = [[(r.get(end, 0) - step) * (len(own) > 1) for r in own] for own in rows]
    return MDP(rows, rewards)


@pytest.mark.parametrize("step", [0, Fraction(1, 100)])
def test_floats_alone_bound_the_total_of_a_lake(step):
    mdp = lake(9, step)
    exact, interval = solve(mdp, total=True), solve(mdp, total=True, width=WIDTH)
    assert "lower" in interval.certificate.witness
    assert encloses(interval, exact.value)
    assert evaluate(mdp, exact.policy, total=True).value == exact.value
    assert encloses(interval, evaluate(mdp, interval.policy, total=True).value)


@pytest.mark.parametrize(
    ("name", "expected"),
    [("FrozenLake-v1", "14/17"), ("CliffWalking-v1", "-13")],
)
def test_textbook_tasks(command, name, expected):
    assert (
        json.loads(command("solve", f"gym:{name}", "--total", "--json").out)["initial_value"]
        == expected
    )
    assert "use --total" in command("solve", f"gym:{name}").out


NAMED = """state,action,next_state,probability,reward
home,go,road,1,1
road,go,work,1,2
work,go,home,1,4
"""


@pytest.fixture
def named(command):
    Path("day.csv").write_text(NAMED)
    return lambda *options: command("solve", "day.csv", *options)


def test_a_goal_is_a_label_a_name_or_a_number(named):
    mdp = load("day.csv").with_labels({"away": [1, 2], "road": [0]})
    assert solve(mdp, until="work").value == solve(mdp, until=2).value == [3, 2, 0]
    assert solve(mdp, until="away").value == solve(mdp, until=[1, "work"]).value == [1, 0, 0]
    with pytest.raises(InputError, match="both a label and the name"):
        solve(mdp, until="road")
    assert json.loads(named("--until", "work", "--json").out)["value"] == ["3", "2", "0"]


def test_the_command_shows_an_infinite_total_with_its_loop(named, command):
    shown = named("--total", "--certificate", "c.json")
    assert "+infinity" in shown.out
    assert "stay for ever in states home, road, work" in shown.out
    assert command("check", "c.json", "--model", "day.csv").status == 0
    document = json.loads(named("--total", "--width", "1", "--json").out)
    assert (document["lower"], document["loops"][0]["states"]) == (["Infinity"] * 3, [0, 1, 2])
    assert "--total" not in named().out


def test_the_command_saves_the_witness_of_a_total_with_no_meaning(named, command):
    Path("day.csv").write_text(NAMED.replace("1,4", "1,-3"))
    refused = named("--total", "--certificate", "c.json")
    assert (refused.status, "no meaning" in refused.err) == (2, True)
    assert "has no total reward" in command("check", "c.json", "--model", "day.csv").out


def test_the_command_lists_the_policy_of_every_step(command):
    Path("m.json").write_text(
        '{"transitions": [[[1, 0], [0, 1]], [[0, 1], null]], "rewards": [[1, 0], [2, null]]}'
    )
    document = json.loads(command("solve", "m.json", "--horizon", 4, "--json").out)
    assert document["policies"] == [{"steps": 2, "policy": [1, 0]}, {"steps": 2, "policy": [0, 0]}]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--total", "--discount", "1/2"], "cannot take a discount"),
        (["--total", "--horizon", "2"], "cannot take a horizon"),
        (["--until", "work", "--discount", "1/2"], "only with a horizon"),
        (["--until", "wrok"], "did you mean 'work'"),
        (["--until", ""], "its states are 'home', 'road', 'work'"),
        (["--horizon", "0"], "from 1 up"),
        (["--horizon", str(10**12)], "can be at most"),
        (["--total", "--bias"], "exact gain"),
        (["--discount", "1"], "--total"),
    ],
)
def test_options_that_do_not_fit_are_refused(named, options, cause):
    refused = named(*options)
    assert refused.status == 2
    assert cause in refused.err


def test_an_exact_value_over_a_long_horizon_is_refused_at_once():
    with pytest.raises(OutOfReach, match="--width"):
        solve(lake(9, 0), horizon=10**5)


def test_small_models_do_not_import_scipy():
    script = (
        "import sys; from superlevel import MDP, solve\n"
        "m = MDP([[{0: 1}, {1: 1}], [{1: 1}]], [[-1, 1], [0]]);"
        "solve(m, total=True), solve(m, horizon=2), solve(m, None, True, until=1).loops;"
        "sys.exit('scipy' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0


@pytest.mark.parametrize("seed", range(6))
def test_models_of_mostly_certain_moves_are_solved_alike_by_both_methods(seed, monkeypatch):
    draw, n = random.Random(seed), 250

    def row(s):
        weights = {
            min(s + draw.randint(-2, 6), n) % (n + 1): draw.randint(1, 1 + seed) for _ in "ab"
        }
        kept = dict(list(weights.items())[: draw.choice([1, 1, 2])])
        return {t: Fraction(w, sum(kept.values())) for t, w in kept.items()}

    rows = [[row(s), row(s), {s + 1: "1/2", s // 2: "1/2"}] for s in range(n)]
    mdp = MDP([*rows, [{n: 1}]], [[draw.randint(0, 9) for _ in "abc"] for _ in range(n + 1)])
    quick = solve(mdp, minimize=True, until=n)
    monkeypatch.setattr(routes, "SMALL_MODEL", 1000)
    assert quick.value == solve(mdp, minimize=True, until=n).value


def test_a_region_in_which_a_policy_can_linger_for_ages_is_bounded_by_floats():
    """A policy that drifts away from the exit takes some 9^60 steps to find it."""
    n = 60
    moves = [
        [{max(s - 1, 0): p, s + 1: 1 - p} for p in (Fraction(9, 10), Fraction(1, 10))]
        for s in range(n)
    ]
    moves.append([{n - 1: "1/2", n + 1: "1/2"}])
    rows = [*moves, [{n + 2: "1/2", n + 3: "1/2"}], [{n + 3: 1}], [{n + 3: 1}]]
    mdp = MDP(rows, [[int(s == n + 2)] * 2 for s in range(n + 4)])
    interval = solve(mdp, total=True, width=WIDTH)
    assert "lower" in interval.certificate.witness
    assert encloses(interval, [Fraction(1, 2)] * (n + 2) + [1, 0])


@pytest.mark.parametrize("scale", [2**62, 10**400])
def test_numbers_beyond_machine_words_and_floats(method, scale):
    near_half = [
        {0: Fraction(scale + k, 2 * scale + 1), 1: Fraction(scale + 1 - k, 2 * scale + 1)}
        for k in (0, 1)
    ]
    mdp = MDP([[*near_half, {0: 1}], [{1: 1}]], [[scale, scale, -1], [0]])
    for policy in [1, 0], [["1/2", "1/2", 0], [1, 0, 0]]:
        assert evaluate(mdp, policy, total=True).value == best_total(mdp, policies=[policy])
    assert solve(mdp, total=True).value == best_total(mdp)
    assert encloses(solve(mdp, total=True, width=WIDTH), best_total(mdp))
    assert encloses(solve(mdp, horizon=3, width=WIDTH), best_horizon_value(mdp, 3))
