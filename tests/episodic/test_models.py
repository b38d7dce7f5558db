"""Adversaries, the best fixed policy in hindsight, and the corruption level."""

from fractions import Fraction
from importlib import import_module

import numpy as np
import pytest
from hypothesis import given, settings

from superlevel.episodic import Adversary, Layout, Phase, best_policy, corruption, optimal_values
from superlevel.errors import InputError
from superlevel.formats.episodes import read_adversary
from superlevel.strategies import adversaries, layouts
from support.episodic_oracle import World

FORK = Layout((1, 2, 1), 2)
TO_X, TO_Y = FORK.kernel([[[1, 0], [1, 0]]]), FORK.kernel([[[0, 1], [0, 1]]])
SMALL = layouts(min_horizon=2, max_horizon=3, max_width=2, min_actions=2, max_actions=2)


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


def test_phases_go_round_their_cycles_and_unused_tables_are_dropped():
    tables = [[[0, 0], [0, 0], [0, Fraction(n, 4)]] for n in range(4)]
    schedule = [Phase(0, [(0, 0)]), Phase(2, [(1, 3)]), Phase(5, [(1, 1), (1, 2)])]
    adversary = Adversary(FORK, [TO_X, TO_Y], tables, schedule)
    assert [4 * adversary.episode(t)[1][2][1] for t in range(7)] == [3, 3, 1, 2, 1, 2, 1]
    assert adversary.kernels == (TO_Y,)
    assert sorted(adversary.counts.values()) == [2, 2, 3]


def test_denominators_that_would_explode_are_refused():
    tables = [[[0, 0], [0, 0], [0, Fraction(1, 2**60 + n)]] for n in range(200)]
    with pytest.raises(InputError, match="common denominator"):
        best_policy(Adversary.of(FORK, [(TO_X, table) for table in tables]))
