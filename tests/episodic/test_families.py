"""What each built-in adversary costs, and whom it traps."""

from fractions import Fraction

import pytest

from superlevel.episodic import (
    FAMILIES,
    Episode,
    History,
    Reconstruction,
    Robust,
    UnknownCorruption,
    best_policy,
    corruption,
    evaluate,
    fork,
    ladder,
    late_leak,
    leak,
    lock,
    play,
    sweep,
    tide,
    trials,
    vault,
)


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


@pytest.mark.parametrize(
    ("adversary", "level", "least_loss"),
    [
        (fork(1024), 96, 291),
        (vault(10), 0, 0),
        (tide(1024, horizon=2, width=2), 8, Fraction(4241, 4)),
        (late_leak(2**24), 4096, None),
    ],
    ids=str,
)
def test_the_corruption_and_best_total_of_each_family(adversary, level, least_loss):
    assert corruption(adversary).value == level
    assert least_loss in (None, best_policy(adversary).value)


def test_the_leak_traps_only_the_plain_learner():
    learners = {"plain": Reconstruction(), "robust": Robust(), "unknown": UnknownCorruption()}
    rows = sweep(trials(FAMILIES["leak"], learners, episodes=[2**17], seeds=[0]))
    plain, robust, unknown = (row.regret.value / 2**17 for row in rows)
    assert plain > Fraction(3, 20)
    assert max(robust, unknown) < Fraction(1, 20)


def test_regret_on_the_lock_is_about_the_number_of_locked_episodes():
    assert 99 < play(lock(400, locked=100, length=6), Reconstruction(100)).regret < 100
