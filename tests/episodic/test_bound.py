"""The certified learner's regret bound: its run, its four events, and who gets none."""

import json
import math
import subprocess
import sys
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from superlevel import checker
from superlevel.checker.episodic import bound as episodic_bound
from superlevel.checker.episodic import learner as episodic_learner
from superlevel.checker.episodic import replay as episodic_replay
from superlevel.checker.episodic.learner import ONE, Settings
from superlevel.episodic import (
    Adversary,
    Layout,
    Phase,
    Reconstruction,
    certified_settings,
    certify_bound,
    fork,
    ladder,
    play,
    tide,
    vault,
)
from superlevel.errors import InputError, Rejected
from superlevel.strategies import adversaries, layouts
from support.episodic_oracle import replayed, still_true


@pytest.fixture(autouse=True)
def no_remembered_run():
    episodic_replay.play.cache_clear()
    yield
    episodic_replay.play.cache_clear()


@pytest.fixture
def sums(monkeypatch):
    """The checker's sums, from each run that it finishes."""
    kept, original = [], episodic_replay.Sums.need_events

    def keeping(self, *arguments):
        kept.append(self)
        original(self, *arguments)

    monkeypatch.setattr(episodic_replay.Sums, "need_events", keeping)
    return kept


def test_the_run_is_part_of_the_format_to_the_last_unit(sums):
    run = certify_bound(fork(2**14))
    assert sums[0].mean_bonus[0] == 1946440987996993926
    assert (round(run.regret), round(run.bound), run.largest.value) == (546, 11_042, 24_045)
    assert (
        "largest possible regret is 24045; the uniform policy's is 12389"
        in run.certificate.statement
    )
    assert "vacuous" not in run.certificate.statement


def test_the_checker_alone_accepts_a_file_and_says_when_it_is_vacuous(tmp_path):
    run = certify_bound(fork(2**12))
    finished = subprocess.run(
        [sys.executable, "-E", "-S", "-m", "checker", run.certificate.save(tmp_path / "run.json")],
        cwd=Path(checker.__file__).parents[1],
        capture_output=True,
        text=True,
        check=True,
    )
    assert run.certificate.statement in finished.stdout
    assert "largest possible regret is 5997, so this bound is vacuous" in finished.stdout


@pytest.mark.parametrize(
    "adversary", [fork(400, swapped=2), tide(250, horizon=3, width=2, swapped=1)], ids=str
)
def test_a_numpy_learner_agrees_with_the_checkers(adversary, sums):
    """delta is large, so that the boxes narrow within a short run."""
    run = certify_bound(adversary, seed=1, delta="9/10")
    loss, bound, *expected = replayed(json.loads(run.certificate.to_json())["problem"])
    assert (run.loss, run.bound) == pytest.approx((loss, bound), rel=1e-5)
    found = sums[0].targets, sums[0].weighted_targets, sums[0].second_order
    for ours, theirs in zip(found, expected, strict=True):
        assert np.array(ours, float) / ONE == pytest.approx(theirs, rel=1e-4)


@settings(max_examples=20)
@given(adversaries(layouts(max_horizon=3, max_width=2, max_actions=2)), st.integers(0, 2**32))
def test_any_short_adversary_gets_a_true_certificate(adversary, seed):
    assert still_true(json.loads(certify_bound(adversary, seed=seed).certificate.to_json()))


@pytest.mark.parametrize("policy", [[0, ONE], [ONE // 2, ONE // 2]], ids=["worst", "uniform"])
def test_a_policy_that_does_not_learn_gets_no_bound(monkeypatch, policy):
    monkeypatch.setattr(episodic_learner, "exponential_weights", lambda *_: policy)
    with pytest.raises(Rejected, match="seed 0 has no regret bound, since WEIGHTS fails"):
        certify_bound(fork(2**13))


def bandit(episodes):
    layout = Layout((1, 1), 2)
    return Adversary(layout, [[]], [[[1, "1/2"]]], [Phase(episodes, [(0, 0)])])


@pytest.mark.parametrize(
    ("adversary", "event"),
    [
        (fork(2000, swapped=0), "COVER fails in state 0, action 0"),
        (bandit(2000), "OVER fails in state 0, action 0"),
    ],
)
def test_draws_that_are_not_random_are_refused_by_name(monkeypatch, adversary, event):
    monkeypatch.setattr(episodic_replay, "draw", lambda *_: 0)
    with pytest.raises(Rejected, match=event):
        certify_bound(adversary)


@pytest.mark.parametrize(
    ("event", "state", "allowed"),
    [("OVER", 0, 24), ("OVER", 2, 12), ("UNDER", 1, 48), ("WEIGHTS", 2, 17 + 3 + 5)],
)
def test_each_event_holds_up_to_its_limit_and_no_further(sums, event, state, allowed):
    """Lam = 6, ln A = 2, eta = 1/8, gamma = 1/4 and theta = 1/2. W totals 2, and min Z = 5."""
    certify_bound(fork(4, swapped=0))
    chosen = Settings(Fraction(1, 8), Fraction(1, 4), Fraction(1, 2), Fraction(1))
    logs = episodic_replay.Logarithms(Fraction(6), Fraction(1), Fraction(2))

    def examine(value):
        made = episodic_replay.Sums(sums[0].game, 0)
        made.mean_bonus[state] = 2 * ONE
        if event == "OVER":
            made.estimates[state][1], made.targets[state][1] = value + ONE, ONE
        elif event == "UNDER":
            made.weighted_targets[state], made.second_order[state] = value + ONE, ONE
        else:
            made.second_order[state] = value
        made.need_events(chosen, logs, [[9 * ONE, 5 * ONE]] * 3)

    examine(allowed * ONE)
    with pytest.raises(checker.Invalid, match=f"{event} fails in state {state}"):
        examine(allowed * ONE + 1)


def test_a_regret_above_the_bound_is_refused_whatever_the_events_say(monkeypatch):
    monkeypatch.setattr(episodic_replay, "regret_bound", lambda *_: Fraction(1))
    with pytest.raises(Rejected, match="show R_T <= U"):
        certify_bound(fork(200))


def test_an_open_comparator_gives_intervals():
    layout = Layout((1, 2, 1), 2)
    one = [[[1, 0], [0, 1]]], [[0, 0], [0, 1], ["1/4", "1/4"]]
    other = [[["3/4", "1/4"], [0, 1]]], [[0, 0], [1, 0], ["1/4", "1/4"]]
    document = json.loads(certify_bound(Adversary.of(layout, [one, other])).certificate.to_json())
    document["witness"]["comparator"] |= {"tree": "0", "bounds": ["1/16", "1/2"]}
    assert checker.check(document).count("between") == 3
    assert still_true(document)


@pytest.mark.parametrize("x", [1, 2, 540, Fraction(10**30, 7)])
def test_logarithms_are_rounded_up_to_sixty_fourths(x):
    assert episodic_learner.log_above(Fraction(x)) * 64 == math.ceil(64 * math.log(x))


def test_the_weights_decay_like_the_exponential():
    for y in 0, 1e-4, 0.5, 3, 20, 40:
        assert episodic_learner.decay(int(y * ONE)) / ONE == pytest.approx(math.exp(-y), abs=1e-10)


@pytest.mark.parametrize("layout", [Layout((1, 1), 1), Layout((1, *[3] * 99, 1), 5)], ids=str)
@pytest.mark.parametrize("episodes", [1, 2**32])
def test_the_preset_has_valid_settings_at_the_extremes(layout, episodes):
    chosen = certified_settings(layout, episodes, Fraction(1))
    assert episodic_bound.checked_settings(chosen._asdict(), layout.horizon, Fraction(1)) == chosen


def test_a_sweep_has_the_bound_only_where_it_is_proved():
    adversary = fork(2**12)
    run = play(adversary, Reconstruction(96, preset="certified"))
    assert run.bound == pytest.approx(certify_bound(adversary).bound, rel=0.05)
    for other in (
        Reconstruction(96),
        Reconstruction(95, preset="certified"),
        Reconstruction(96, preset="certified", changes={"beta": 0}),
    ):
        assert play(adversary, other).bound is None


@pytest.mark.parametrize(
    ("adversary", "options", "complaint"),
    [
        (fork(200), {"guess": 95}, "covers the corruption, 96"),
        (fork(200), {"delta": 1}, "delta is 1"),
        (fork(200), {"settings": (1, 1, 1, 1)}, "STEP"),
        (ladder(2**20 + 1), {}, "at most 1048576 episodes"),
        (vault(2**20), {}, "episodes of this model"),
        ("fork", {}, "must be an Adversary"),
    ],
)
def test_misuse_is_refused_before_the_run(adversary, options, complaint):
    with pytest.raises(InputError, match=complaint):
        certify_bound(adversary, **options)
