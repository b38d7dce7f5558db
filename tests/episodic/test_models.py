"""Layered models, the best fixed policy, C^P, the errata's instances, and adversary files."""

import json
import subprocess
import sys
from fractions import Fraction
from importlib import import_module

import numpy as np
import pytest
from hypothesis import given, settings

from superlevel.claims import Evidence
from superlevel.episodic import (
    FAMILIES,
    Adversary,
    Episode,
    History,
    Layout,
    Phase,
    best_policy,
    corruption,
    evaluate,
    ladder,
    leak,
    lock,
    optimal_values,
)
from superlevel.errors import InputError
from superlevel.formats.episodes import load_adversary, read_adversary
from superlevel.strategies import adversaries, layouts
from support.episodic_oracle import World

FORK = Layout((1, 2, 1), 2)
TO_X, TO_Y = FORK.kernel([[[1, 0], [1, 0]]]), FORK.kernel([[[0, 1], [0, 1]]])
SMALL = layouts(min_horizon=2, max_horizon=3, max_width=2, min_actions=2, max_actions=2)


def theorem(name):
    return import_module(f"superlevel.theorems.nguyen2025.{name}")


def random_adversary(layout, count, seed=0):
    source, shape = np.random.default_rng(seed), (count, layout.states - 1, layout.actions)
    widths = [len(layout.successors(s)) for s in range(layout.states - 1)]
    kernels = [[source.dirichlet([0.5] * n, layout.actions) for n in widths] for _ in range(count)]
    sizes = {"layers": layout.layers, "actions": layout.actions}
    return read_adversary(sizes | {"kernels": kernels, "losses": source.random(shape)})


@settings(max_examples=30)
@given(adversaries(SMALL, min_episodes=2, max_episodes=4))
def test_the_best_policy_matches_enumeration(adversary):
    assert best_policy(adversary).value == World(adversary.document()).best()


@settings(max_examples=30)
@given(adversaries(layouts(min_horizon=2, max_horizon=3, max_actions=2), min_episodes=3))
def test_the_corruption_level_matches_another_program(adversary):
    assert corruption(adversary).value == pytest.approx(World(adversary.document()).corruption())


def test_a_search_that_branches_matches_enumeration():
    adversary = random_adversary(Layout((1, 2, 2, 1), 2), 3, seed=4)
    best = best_policy(adversary)
    assert best.nodes > 3
    assert best.value == World(adversary.document()).best()


def test_a_search_cut_short_gives_bounds_and_says_so():
    adversary = random_adversary(Layout((1, 3, 3, 3, 1), 3), 4)
    cut, whole = best_policy(adversary, nodes=3), best_policy(adversary)
    assert cut.lower < whole.value <= cut.upper
    assert "between" in cut.certificate.statement
    with pytest.raises(InputError, match="cut short; raise `nodes`"):
        _ = cut.value


def test_too_many_kernels_give_bounds_on_the_corruption(monkeypatch):
    adversary = random_adversary(Layout((1, 3, 1), 2), 5)
    exact = corruption(adversary).value
    monkeypatch.setattr(import_module("superlevel.episodic.corruption"), "MAX_PROGRAM", 10)
    bounds = corruption(adversary)
    assert 0 < bounds.lower <= exact < bounds.upper
    with pytest.raises(InputError, match="linear program"):
        _ = bounds.value


def test_averaging_the_models_would_pick_the_wrong_action():
    at_x = TO_X, [[0, 0], [0, "1/4"], [0, 0]]
    best = best_policy(Adversary.of(FORK, [at_x, at_x, (TO_Y, [[0, 0], [1, 0], [0, 0]])]))
    assert (best.value, best.policy[1]) == (0, 0)
    averaged = FORK.kernel([[["2/3", "1/3"]] * 2]), FORK.losses([[0, 0], ["1/3", "1/6"], [0, 0]])
    assert optimal_values(FORK, *averaged).q[1] == (Fraction(1, 3), Fraction(1, 6))


def test_five_terms_fall_short_by_the_bonus():
    history = theorem("_instances").ONE_BONUS
    terms = history.terms(FORK.policy(history.best.policy), history.corruption.reference)
    assert (history.regret, sum(terms[:5]), terms.bonus) == tuple(
        map(Fraction, ("1/2", "-1/4", "3/4"))
    )


def test_weights_under_the_reference_miss_a_detour():
    history = theorem("_instances").ONE_DETOUR
    best, level = FORK.policy(history.best.policy), history.corruption
    assert (level.value, history.regret) == (2, 1)
    assert sum(history.terms(best, level.reference)) == 1
    assert sum(history.terms(best, level.reference, under=level.reference)) == 0


def test_two_chains_attain_the_sharp_bound():
    witnesses = theorem("lemma_5_1_sharp").WITNESSES
    sums = [theorem("_errors").error_sum(Evidence(), **case) for case in witnesses]
    assert sums == [1, 2, 4, 6, 9, 12, 16]
    assert {case["history"].corruption.value for case in witnesses} == {2}


def test_cycling_kernels_reach_the_cap():
    layout, kernels, _ = theorem("corruption_level").CYCLES[0]
    assert corruption(Adversary.of(layout, [(P, layout.zeros) for P in kernels])).value == 16


def test_the_least_regret_on_a_lock_of_eight_codes():
    solver = theorem("lower_bound").solver(3, 2)
    assert [8 * solver.least_loss(t) for t in range(1, 8)] == [7, 13, 18, 22, 25, 27, 28]


def test_the_uniform_policy_on_the_small_ladder():
    adversary = ladder(1)
    episode = Episode(*adversary.episode(0), adversary.layout.policy())
    assert History(adversary.layout, (episode,)).regret == Fraction(31, 64)


def test_the_corruption_of_the_families():
    assert corruption(ladder(1000, swapped=37)).value == 37
    assert corruption(leak(1000, probability="1/5")).value == 2 * Fraction(1, 5) * 225
    assert corruption(FAMILIES["leak"](1003, Fraction(50))).value == 50
    assert corruption(FAMILIES["large-ladder"](100, Fraction(50))).value == 50
    assert abs(corruption(FAMILIES["lock"](256, Fraction(230))).value - 230) < 50


def test_a_lock_is_free_only_for_its_code():
    adversary = lock(40, length=3, actions=2)
    layout = adversary.layout
    assert best_policy(adversary).value == 0
    assert evaluate(layout, *adversary.episode(5), layout.policy()).v[0] == Fraction(7, 8)


def test_phases_go_round_their_cycles_and_unused_tables_are_dropped():
    tables = [[[0, 0], [0, 0], [0, Fraction(n, 4)]] for n in range(4)]
    schedule = [Phase(0, [(0, 0)]), Phase(2, [(1, 3)]), Phase(5, [(1, 1), (1, 2)])]
    adversary = Adversary(FORK, [TO_X, TO_Y], tables, schedule)
    assert [4 * adversary.episode(t)[1][2][1] for t in range(7)] == [3, 3, 1, 2, 1, 2, 1]
    assert adversary.kernels == (TO_Y,)
    assert sorted(adversary.counts.values()) == [2, 2, 3]


def test_claims_and_the_package_import_without_numba():
    program = (
        "import sys, superlevel.episodic, superlevel.runner as runner;"
        "[entry.claim for entry in runner.find(['nguyen2025'])];"
        "sys.exit(bool({'numba', 'sympy', 'matplotlib'} & set(sys.modules)))"
    )
    subprocess.run([sys.executable, "-c", program], check=True)


FILE = {
    "layers": [1, 2, 1],
    "actions": 2,
    "kernels": {"true": [[[1, 0], ["1/3", "2/3"]]], "swapped": [[["1/3", "2/3"], [1, 0]]]},
    "losses": {"usual": [[0, 0], [0.1, 0.5], [1, 1]]},
    "schedule": [
        {"episodes": 2, "kernel": "swapped", "losses": "usual"},
        {"episodes": 5, "cycle": [["true", "usual"], ["true", "usual"], ["swapped", "usual"]]},
    ],
}


def test_a_file_with_names_and_cycles(tmp_path):
    (path := tmp_path / "roads.json").write_text("\ufeff" + json.dumps(FILE), newline="\r\n")
    adversary = load_adversary(path)
    assert (adversary.episodes, corruption(adversary).value) == (7, 4)
    assert adversary.losses[0][1][0] == Fraction(1, 10)


def test_floats_and_arrays_mean_the_same_as_fractions():
    third = np.array([[[1, 0], [1 - 2 / 3, 2 / 3]]])
    for kind in (np.float64, np.float32):
        kernels = {"true": third.astype(kind), "swapped": third[:, ::-1].astype(kind)}
        assert read_adversary(FILE | {"kernels": kernels, "actions": 2.0}) == read_adversary(FILE)


def test_a_row_that_misses_one_by_rounding_is_mended_and_reported():
    kernels = FILE["kernels"] | {"true": [[[1, 0], [0.3333333333, 0.6666666666]]]}
    adversary = read_adversary(FILE | {"kernels": kernels})
    assert adversary.kernels[0][0][1] == (Fraction("0.3333333333"), Fraction("0.6666666667"))
    assert "kernel 'true', state 0, action 1 missed 1 by 1e-10" in adversary.repairs[0]


def test_without_a_schedule_tables_are_in_order_and_one_serves_for_all():
    document = {**FILE, "kernels": list(FILE["kernels"].values())}
    del document["schedule"]
    assert read_adversary(document).positions(0, 2).tolist() == [[0, 0], [1, 0]]
    with pytest.raises(InputError, match="need a schedule"):
        read_adversary(document | {"kernels": FILE["kernels"]})
    with pytest.raises(InputError, match="2 kernels and 3 loss tables"):
        read_adversary(document | {"losses": [FILE["losses"]["usual"]] * 3})


@pytest.mark.parametrize(
    ("change", "complaint"),
    [
        ({"layers": [2, 2, 1]}, "must each hold 1 state"),
        ({"layers": [1, 2]}, "must each hold 1 state"),
        ({"layers": [1]}, "from 2 to 101 sizes"),
        ({"layers": [1, 0, 1]}, "size of layer 1 must be from 1"),
        ({"layers": [1, 2.5, 1]}, "size of layer 1 must be a whole number"),
        ({"layers": 3}, "layers must be a list"),
        ({"layers": [1, 3, 1]}, "state 0, action 0 lists 2 items; it needs 3"),
        ({"actions": True}, "actions must be a whole number"),
        ({"losses": {"usual": [[0, 0], [0, 1.5], [0, 0]]}}, r"state 1, action 1 is 3/2.*\[0, 1\]"),
        ({"losses": {"usual": [[0, -1], [0, 0], [0, 0]]}}, r"state 0, action 1 is -1.*\[0, 1\]"),
        ({"losses": {"usual": [[0, float("nan")], [0, 0], [0, 0]]}}, "not a finite number"),
        ({"losses": {"usual": [[0, None], [0, 0], [0, 0]]}}, "is missing"),
        ({"losses": {"usual": [[0, 0]] * 4}}, "each state but the terminal one"),
        ({"losses": []}, "losses must be a list of loss tables"),
        ({"kernels": {"true": [[[1, 0], [0.3, 0.6]]]}}, "action 1 sums to 9/10"),
        ({"kernels": {"true": [[[1, 0], [-1, 2]]]}}, "negative probability"),
        ({"schedule": []}, "number of episodes must be from 1"),
        ({"schedule": [{"episodes": 10**12, "cycle": [[0, 0]]}]}, "episodes of phase 0 must be"),
        ({"schedule": [{"episodes": 1, "cycle": []}]}, "cycle of phase 0 is empty"),
        ({"schedule": [{"episodes": 1, "cycle": [["tru", "usual"]]}]}, "names kernel 'tru'"),
        ({"schedule": [{"episodes": 1, "kernel": "true"}]}, "phase 0 must give"),
        ({"schedule": [{"episodes": 1, "cycle": [[0, 0]], "repeat": 3}]}, "unknown field 'repeat'"),
        ({"schedule": [[1, 0, 0]]}, "must be an object"),
    ],
)
def test_a_bad_file_is_refused_with_its_place(tmp_path, change, complaint):
    (path := tmp_path / "bad.json").write_text(json.dumps(FILE | change))
    with pytest.raises(InputError, match=f"bad.json: .*{complaint}"):
        load_adversary(path)


def test_denominators_that_would_explode_are_refused():
    tables = [[[0, 0], [0, 0], [0, Fraction(1, 2**60 + n)]] for n in range(200)]
    with pytest.raises(InputError, match="common denominator"):
        best_policy(Adversary.of(FORK, [(TO_X, table) for table in tables]))
