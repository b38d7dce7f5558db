"""The compiled reconstruction, learners in Python, and their exact regret."""

import runpy
from fractions import Fraction
from functools import partial

import numpy as np
import pytest
from hypothesis import given, settings

from superlevel.episodic import (
    Reconstruction,
    UnknownCorruption,
    best_policy,
    corruption,
    ladder,
    leak,
    lock,
    occupancy,
    play,
)
from superlevel.errors import InputError
from superlevel.strategies import adversaries
from support.episodic_numpy_learner import NumpyLearner
from support.places import ROOT

EXAMPLE = ROOT / "examples" / "own_learner.py"


def always(policy):
    class Constant:
        def __init__(self, setting):
            pass

        def policy(self):
            return policy

        def observe(self, path):
            pass

    return Constant


@pytest.mark.parametrize(
    ("adversary", "preset"),
    [
        (ladder(700, swapped=20), "practical"),
        (ladder(120, swapped=6, large=True), "practical"),
        (ladder(3000, swapped=10), "certified"),
        (leak(900, probability="1/50"), "tight"),
        (lock(200, locked=2, length=3, actions=2), "theory"),
    ],
    ids=str,
)
def test_a_plain_numpy_learner_plays_the_same_policies(adversary, preset):
    ours = play(adversary, Reconstruction(corruption(adversary).value, preset=preset), log=True)
    theirs = play(adversary, partial(NumpyLearner, preset=preset), log=True)
    assert np.array_equal(ours.log.paths, theirs.log.paths)
    # Sums in another order can move a probability across one multiple of 2^-24.
    assert abs(ours.log.policies - theirs.log.policies).max() <= 2 * adversary.layout.actions
    assert abs(ours.regret - theirs.regret) < 1e-4


@settings(max_examples=25)
@given(adversaries())
def test_the_compiled_total_is_the_exact_one(adversary):
    run = play(adversary, Reconstruction(1), log=True)
    assert run.loss == run.history().loss
    assert run.certificate.kind == "episodic/statement"  # so the checker agrees on the total


def test_the_total_stays_exact_over_several_batches_and_a_log_changes_nothing():
    adversary = lock(4500, locked=300, length=6)
    run = play(adversary, UnknownCorruption(), seed=5, log=True)
    assert run.certificate.kind == "episodic/regret"
    assert run.loss == play(adversary, UnknownCorruption(), seed=5).loss
    assert run.loss != play(adversary, UnknownCorruption(), seed=6).loss


def test_episodes_are_sampled_from_the_policy_and_the_kernel():
    adversary = ladder(4000)
    layout = adversary.layout
    policy = layout.policy([["1/4", "3/4"]] * 7)
    paths = play(adversary, always(policy), log=True).log.paths.reshape(-1, 2)
    counts = np.zeros((7, 2))
    np.add.at(counts, tuple(paths.T), 1)
    expected = np.array(occupancy(layout, adversary.kernels[0], policy), dtype=float)
    assert abs(counts / 4000 - expected).max() < 0.04


def test_a_policy_in_any_form_has_its_exact_regret():
    adversary = ladder(10)
    for uniform in ([[0.5, 0.5]] * 7, np.full((7, 2), 0.5, np.float32), adversary.layout.policy()):
        assert play(adversary, always(uniform)).regret == Fraction(310, 64)
    assert play(adversary, always([0] * 7)).regret == 0
    thirds = play(adversary, always([[1 / 3, 2 / 3]] * 7), log=True).log
    assert thirds.policies[0, 0].tolist() == [2**24 // 3, 2**24 - 2**24 // 3]


@pytest.mark.parametrize(
    ("policy", "complaint"),
    [
        ([[0.5, 0.6]] * 7, r"episode 0, state 0 is \[0.5, 0.6\], not a distribution"),
        ([[0.5, 0.5]] * 6 + [[-1, 2]], "state 6 .* not a distribution"),
        ([[0.5, float("nan")]] * 7, "not a distribution"),
        ([[0.5, 0.5]] * 8, "must be 7 rows of 2"),
        ([2] * 7, "actions from 0 to 1"),
        (None, "must be 7 rows"),
        ("left", "must be 7 rows"),
    ],
)
def test_a_bad_policy_is_refused(policy, complaint):
    with pytest.raises(InputError, match=complaint):
        play(ladder(3), always(policy))


def test_a_learner_that_raises_is_reported_with_its_line():
    class Broken(always([0] * 7)):
        def observe(self, path):
            return path[7]

    with pytest.raises(InputError, match=r"observe\(\) raised IndexError in episode 0 \(test_"):
        play(ladder(3), Broken)


@pytest.mark.parametrize(
    ("call", "complaint"),
    [
        (lambda: Reconstruction(-1), "guess is -1"),
        (lambda: Reconstruction(preset="fast"), "no preset 'fast'"),
        (lambda: Reconstruction(changes={"gamma": 0}), "gamma must be"),
        (lambda: Reconstruction(changes={"eta": float("nan")}), "eta must be"),
        (lambda: Reconstruction(changes={"rho": 0.5}), "only the certified preset"),
        (lambda: Reconstruction(changes={"theta": 2}), "theta must be at most 1"),
        (lambda: Reconstruction(changes={"rate": 1}), "no setting 'rate'"),
        (lambda: play(ladder(3), always([0] * 7)(None)), "pass the learner's class"),
        (lambda: play(ladder(3), lambda setting: 3), "no method policy"),
        (lambda: play(ladder(3), Reconstruction(), guess=2), "write Reconstruction"),
        (lambda: play(ladder(3), Reconstruction()).certificate, "log=True"),
        (lambda: play(ladder(10**8), Reconstruction(), log=True), "can hold"),
        (lambda: play(ladder(3), Reconstruction(), best=best_policy(ladder(4))), "another"),
    ],
)
def test_misuse_is_refused(call, complaint):
    with pytest.raises(InputError, match=complaint):
        call()


def test_the_guesses_of_the_reduction():
    assert UnknownCorruption().arms(256) == [0, 256, 64, 16]


def test_the_master_weighs_arms_by_their_scores_and_rewards_a_new_low():
    from superlevel.episodic.compiled import _weigh_arms

    master = np.array([[0.0, 30, 400], [3, 3, 3], [0, 0, 0]])
    _weigh_arms(master, 1600.0)
    score, record, weight = master
    assert weight.sum() == pytest.approx(1)
    assert 1 / weight - 1 / weight[0] == pytest.approx([0, 3, 40])
    assert record == pytest.approx([3, *1 / weight[1:]])
    assert [0, 30, 400] - score == pytest.approx(2.5 * (np.sqrt(record) - np.sqrt(3)))


@pytest.mark.parametrize("writable", [True, False])
def test_compiled_code_is_never_cached_beside_its_source(monkeypatch, tmp_path, writable):
    from numba import config

    from superlevel.episodic.caching import cached_njit

    (package := tmp_path / "package").mkdir()
    (package / "code.py").write_text("def next_of(x):\n    return x + 1\n")
    if not writable:
        (tmp_path / "cache").touch()
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setattr(config, "CACHE_DIR", "")
    assert cached_njit(runpy.run_path(str(package / "code.py"))["next_of"])(1) == 2
    assert config.CACHE_DIR == ""
    assert [path.name for path in package.iterdir()] == ["code.py"]
    assert any(tmp_path.glob("cache/superlevel/numba/*/*.nbi")) == writable


def test_the_example_runs(capsys):
    runpy.run_path(str(EXAMPLE), run_name="__main__")
    assert "C^P = 200" in capsys.readouterr().out
