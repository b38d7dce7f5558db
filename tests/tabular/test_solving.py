import copy
import pickle
import random
import re
import subprocess
import sys
from collections import Counter
from fractions import Fraction

import numpy as np
import pytest

from superlevel.errors import InputError
from superlevel.exact import effort
from superlevel.tabular import MDP, OutOfReach, evaluate, solve
from superlevel.tabular.solvers import routes, warm_start
from superlevel.tabular.solvers.float_iteration import Guess
from support.enumeration import (
    awkward_model,
    best_value,
    gain_and_bias,
    kernel_and_rewards,
    policy_value,
)

PUTERMAN = MDP([[["1/2", "1/2"], [0, 1]], [[0, 1], None]], [[5, 10], [-1, None]])
DISCOUNTS = [None, Fraction(0), Fraction(9, 10), 1 - Fraction(1, 10**20)]


@pytest.fixture(params=["small", "large"])
def method(request, monkeypatch):
    """Send the same tiny models down the path for small models, and that for large ones."""
    monkeypatch.setattr(routes, "SMALL_MODEL", 100 if request.param == "small" else 0)


def drawn(states, near=None, seed=0, largest=9):
    """Three actions with three successors each, anywhere or within `near` states."""
    draw = random.Random(seed)

    def row(s):
        pool = range(states) if near is None else range(max(0, s - near), min(states, s + near + 1))
        weights = {t: draw.randint(1, largest) for t in draw.sample(pool, min(3, len(pool)))}
        return {t: Fraction(w, sum(weights.values())) for t, w in weights.items()}

    rewards = [[draw.randint(0, 99) for _ in range(3)] for _ in range(states)]
    return MDP([[row(s) for _ in range(3)] for s in range(states)], rewards)


def encloses(interval, values, width):
    bounds = zip(interval.lower, values, interval.upper, strict=True)
    return all(low <= value <= high <= low + width for low, value, high in bounds)


def test_putermans_example(method):
    found = solve(PUTERMAN, "19/20")
    assert (found.value, found.policy, found.bias) == ([Fraction(-60, 7), -20], (0, 0), None)
    assert "-60/7 in state 0" in repr(found)
    assert solve(PUTERMAN, "19/20", minimize=True).value == [-9, -20]
    assert (solve(PUTERMAN).value, solve(PUTERMAN).bias) == ([-1, -1], [12, 0])


@pytest.mark.parametrize("seed", range(24))
def test_optimal_values_agree_with_every_policy_tried_in_turn(method, seed):
    mdp, discount, minimize = (
        awkward_model(seed),
        DISCOUNTS[seed % 4 * (seed % 3 == 0)],
        seed % 5 < 2,
    )
    found = solve(mdp, discount, minimize)
    assert found.value == best_value(mdp, discount, minimize)
    assert found.value == policy_value(mdp, found.policy, discount)
    assert found.initial_value == sum(p * found.value[s] for s, p in mdp.initial.items())


@pytest.mark.parametrize("seed", range(16))
def test_a_mixed_policy_is_evaluated(method, seed):
    mdp, discount = awkward_model(seed, 5, 3), DISCOUNTS[seed % 4]
    assert evaluate(mdp, None, discount).value == policy_value(mdp, None, discount)
    found = evaluate(mdp, None)
    assert (found.value, found.bias) == gain_and_bias(*kernel_and_rewards(mdp, None))
    assert found.policy == mdp.policy()


@pytest.mark.parametrize("seed", range(16))
def test_the_bias_solves_the_optimality_equations(method, seed):
    mdp, best = awkward_model(seed, 6, 3), min if seed % 2 else max
    found = solve(mdp, minimize=best is min)
    gain, bias = found.value, found.bias
    assert (gain, bias) == gain_and_bias(*kernel_and_rewards(mdp, found.bias_policy))
    assert "bias" in found.bias_certificate.statement
    for s, rows in enumerate(mdp.transitions):
        keeping = [a for a in mdp.available[s] if np.dot(rows[a], list(gain)) == gain[s]]
        steps = [mdp.rewards[s][a] + np.dot(rows[a], list(bias)) for a in keeping]
        assert gain[s] + bias[s] == best(steps)


def test_a_greedy_self_loop_is_not_taken_for_an_optimal_policy(method):
    found = solve(MDP([[{0: 1}, {1: 1}], [{1: 1}]], [[0, -5], [1]]))
    assert (found.value, found.policy) == ([1, 1], (1, 0))


def test_a_chance_of_1e_minus_20_decides_the_gain(method):
    rare = Fraction(1, 10**20)
    mdp = MDP([[{0: 1}, {0: 1 - rare, 1: rare}], [{1: 1}]], [[1, 0], [1 + rare]])
    assert solve(mdp).value == [1 + rare] * 2


def test_numbers_beyond_the_range_of_floats(method):
    huge = 10**400
    leak = {0: 1 - Fraction(1, huge), 1: Fraction(1, huge)}
    mdp = MDP([[leak, {1: 1}], [{0: "1/2", 1: "1/2"}, {1: 1}]], [[huge, 1], [Fraction(1, huge), 3]])
    for discount in None, Fraction(1, 2):
        assert solve(mdp, discount).value == best_value(mdp, discount)
        assert encloses(
            solve(mdp, discount, width="1e-9"), best_value(mdp, discount), Fraction(1, 10**9)
        )


@pytest.mark.parametrize("seed", range(12))
def test_the_two_methods_agree_on_larger_multichain_models(seed, monkeypatch):
    mdp, discount, width = (
        awkward_model(seed, 50, 3),
        DISCOUNTS[2 * (seed % 4 == 0)],
        Fraction(1, 10**12),
    )
    large, interval = solve(mdp, discount), solve(mdp, discount, width=width)
    monkeypatch.setattr(routes, "SMALL_MODEL", 100)
    assert large.value == solve(mdp, discount).value == evaluate(mdp, large.policy, discount).value
    assert encloses(interval, large.value, width)


@pytest.mark.parametrize("discount", [None, Fraction(9, 10)])
def test_a_wrong_guess_is_put_right(discount, monkeypatch):
    mdp = drawn(40)
    expected = solve(mdp, discount).value

    def worst(model, reward, *_):
        return Guess(model.best(-reward), None)

    monkeypatch.setattr(warm_start, "guess", worst)
    assert solve(mdp, discount).value == expected


@pytest.mark.parametrize("near", [None, 1, 2])
@pytest.mark.parametrize(("discount", "minimize"), [(None, False), (None, True), ("0.99", True)])
@pytest.mark.parametrize("width", [Fraction(1, 100), Fraction(1, 10**40)])
def test_floats_alone_reach_any_width(near, discount, minimize, width):
    mdp = drawn(60, near)
    interval = solve(mdp, discount, minimize, width=width)
    assert "lower" in interval.certificate.witness
    assert encloses(interval, solve(mdp, discount, minimize).value, width)
    assert encloses(interval, evaluate(mdp, interval.policy, discount).value, width)
    assert encloses(
        evaluate(mdp, None, discount, width=width), evaluate(mdp, None, discount).value, width
    )


def test_floats_alone_bound_gains_that_differ_by_state():
    n, width = 80, Fraction(1, 10**15)
    bets = [[{s - k: "3/5", s + k: "2/5"} for k in (1, min(s, n - s))] for s in range(1, n)]
    mdp = MDP([[{0: 1}], *bets, [{n: 1}]], [[0, 0]] * n + [[1, 1]], initial={n // 2: 1})
    interval = solve(mdp, width=width)
    assert "lower" in interval.certificate.witness
    assert encloses(interval, solve(mdp).value, width)
    assert interval.initial_lower <= Fraction(2, 5) <= interval.initial_upper


@pytest.mark.parametrize("near", [None, 2, 30])
def test_hundreds_of_states_are_solved_and_bounded_alike(near):
    mdp = drawn(600, near, largest=2)
    assert encloses(solve(mdp, width="1e-9"), solve(mdp).value, Fraction(1, 10**9))


@pytest.mark.parametrize("discount", [None, "0.999"])
def test_a_model_too_wide_to_factorise_is_bounded_and_solved(discount, monkeypatch):
    monkeypatch.setattr("superlevel.exact.linear.routes.WIDEST_FRONT", 10)
    mdp, width = drawn(250, near=40, largest=2), Fraction(1, 10**20)
    interval = solve(mdp, discount, width=width)
    assert "lower" in interval.certificate.witness
    assert encloses(interval, solve(mdp, discount).value, width)


def test_values_that_differ_only_in_far_digits_need_no_exact_improvement():
    n, messages = 600, []
    steps = [[{max(s - 1, 0): 1}, {s + 1: 1}] for s in range(n)]
    corridor = MDP([*steps, [{n: 1}]], [[-1, -1]] * n + [[0]])
    found = solve(corridor, "1/2", progress=messages.append)
    assert found.value[0] == Fraction(2, 2**n) - 2
    assert not [message for message in messages if "exact policy iteration" in message]


@pytest.mark.parametrize("hopeless", [10**4, 10**12])
def test_an_answer_out_of_reach_names_the_width(hopeless, monkeypatch):
    monkeypatch.setattr(effort, "MAX_ANSWER_BITS", 10**4)
    monkeypatch.setattr(warm_start, "_HOPELESS", hopeless)
    mdp, messages = drawn(200), []
    with pytest.raises(OutOfReach, match=r"out of reach.*--width"):
        solve(mdp)
    assert solve(mdp, width="1e-6", progress=messages.append).lower[0] > 0
    assert messages[-1] == "checking the certificate"


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"discount": 1}, "must be below 1.*never terminates"),
        ({"discount": "1.5"}, "below 1, not 3/2"),
        ({"discount": -1}, "at least 0"),
        ({"discount": 0.9}, "float"),
        ({"discount": "abc"}, "the discount"),
        ({"width": 0}, "width must be positive"),
    ],
)
def test_bad_options_are_refused_with_their_cause(options, cause):
    with pytest.raises(InputError, match=cause):
        solve(PUTERMAN, **options)


def test_added_states_are_not_listed():
    mdp = copy.copy(PUTERMAN)
    mdp.added_states = 1
    found = solve(mdp)
    assert (found.value, found.policy, found.bias) == ([-1], (0,), [12])
    assert len(solve(mdp, width=1).upper) == len(evaluate(mdp, None).policy) == 1


@pytest.mark.parametrize(
    ("transitions", "told"),
    [
        ([[{1: 1}], [{0: 1}]], "2 states, 2 transitions; irreducible"),
        ([[{1: 1}], [{1: 1}]], "unichain, with 1 transient state"),
        ([[{0: 1}], [{1: 1}]], "multichain, with 2 recurrent classes"),
        ([[{0: 1}, {1: 1}], [{0: 1}]], "2 states, 3 choices, 3 transitions; communicating"),
        ([[{0: 1}, {1: 1}], [{1: 1}]], "multichain, with 2 end components"),
        ([[{1: 1}, {1: 1}], [{1: 1}]], "weakly communicating, with 1 transient state"),
    ],
)
def test_the_structure_is_described(method, transitions, told):
    assert str(solve(MDP(transitions)).structure).endswith(told)


def test_a_solution_can_cross_processes():
    assert pickle.loads(pickle.dumps(solve(drawn(40)))).value == solve(drawn(40)).value


def test_small_models_import_neither_numpy_nor_scipy():
    script = (
        "import sys; from superlevel import MDP, solve, stationary;"
        "m = MDP([[[0, 1]], [[1, 0]]], [[1], [0]]);"
        "solve(m).bias, solve(m).structure, stationary(m).certificate;"
        "sys.exit('numpy' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0


def test_an_exact_gain_is_certified_as_exact(method):
    assert "attains it" in solve(drawn(8)).certificate.statement


@pytest.mark.parametrize("rare", [Fraction(1, 10**6), Fraction(1, 10**12)])
def test_nearly_deterministic_moves_are_bounded_without_factors(rare, monkeypatch):
    monkeypatch.setattr("superlevel.exact.linear.routes.WIDEST_FRONT", 10)
    draw, n = random.Random(0), 1000
    rows = [
        [{(s + 1) % n: rare, (s + draw.randrange(2, n)) % n: 1 - rare} for _ in range(3)]
        for s in range(n)
    ]
    mdp = MDP(rows, [[draw.randint(0, 9) for _ in range(3)] for _ in range(n)])
    monkeypatch.setattr(effort, "MAX_ANSWER_BITS", 10**4)
    interval = solve(mdp, width="1e-6")
    assert 0 < interval.upper[0] - interval.lower[0] <= Fraction(1, 10**6)


def test_choices_that_floats_cannot_tell_apart_need_no_exact_improvement(monkeypatch):
    side, messages = 44, []

    def row(s, a):
        x, y = divmod(s, side)
        near = [min(x + 1, side - 1) * side + y, max(x - 1, 0) * side + y]
        near += [x * side + min(y + 1, side - 1), x * side + max(y - 1, 0)]
        return Counter([near[a]] * 8 + (near[2:] if a < 2 else near[:2]))

    states = range(side**2)
    rows = [[{t: Fraction(k, 10) for t, k in row(s, a).items()} for a in range(4)] for s in states]
    grid = MDP(rows, [[int(s == states[-1])] * 4 for s in states])
    solve(grid, progress=messages.append)
    assert not [m for m in messages if "exact policy iteration" in m or re.search(r"-\d", m)]
    monkeypatch.setattr(warm_start, "_MANY_BRANCHES", 10**9)
    solve(grid, progress=messages.append)
    assert [m for m in messages if "exact policy iteration" in m]


def test_a_policy_may_list_the_many_actions_that_a_state_lacks():
    n = 12
    ring = MDP([[{t: 1} if t == (s + 1) % n else None for t in range(n)] for s in range(n)])
    for blank in 0, None, Fraction(0), "0":
        table = [[1 if t == (s + 1) % n else blank for t in range(n)] for s in range(n)]
        assert evaluate(ring, table).policy == ring.policy()
        table[3][7] = "1/2"
        with pytest.raises(InputError, match="state 3"):
            evaluate(ring, table)
