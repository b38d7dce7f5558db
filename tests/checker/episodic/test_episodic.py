"""The episodic kinds of certificate: sound under corruption, and firm against forgeries."""

import json
from fractions import Fraction
from functools import cache

import pytest

from superlevel import checker
from superlevel.checker import meter
from superlevel.checker.episodic import bound, model, replay
from superlevel.checker.episodic.regret import regret
from superlevel.episodic import (
    Adversary,
    Episode,
    History,
    Layout,
    Reconstruction,
    best_policy,
    certify_bound,
    corruption,
    fork,
    ladder,
    play,
)
from support.episodic_oracle import ORACLES, still_true
from support.forging import changed, edited, numerators
from support.soundness import assert_sound

FORK = Layout((1, 2, 1), 2)


def needs_branching():
    one = [[[1, 0], [0, 1]]], [[0, 0], [0, 1], ["1/4", "1/4"]]
    other = [[["3/4", "1/4"], [0, 1]]], [[0, 0], [1, 0], ["1/4", "1/4"]]
    return Adversary.of(FORK, [one, other])


def three_ways():
    layout = Layout((1, 3, 1), 1)
    rows = [1, 0, 0], [0, 1, 0], [0, "1/3", "2/3"]
    return Adversary.of(layout, [([[row]], layout.zeros) for row in rows])


def two_episodes():
    """Neither the uniform policy nor any other is best in both."""
    episodes = (Episode(*needs_branching().episode(t), FORK.policy()) for t in range(2))
    return History(FORK, tuple(episodes))


MAKERS = {
    "corruption": lambda: corruption(three_ways()).certificate,
    "comparator": lambda: best_policy(needs_branching()).certificate,
    "regret": lambda: two_episodes().certificate(),
    "learner-bound": lambda: certify_bound(fork(6, swapped=1)).certificate,
}


@cache
def example(kind):
    return MAKERS[kind]()


def forged(kind, changes):
    return changed(example(kind), changes)


def test_every_kind_has_an_example_and_an_oracle():
    kinds = {kind.partition("/")[2] for kind in checker.KINDS if kind.startswith("episodic/")}
    assert kinds - MAKERS.keys() == {"statement"}  # which tests/certificate covers
    assert MAKERS.keys() <= ORACLES.keys()


@pytest.mark.parametrize("kind", MAKERS)
def test_soundness(kind):
    assert example(kind).kind == f"episodic/{kind}"
    assert_sound(example(kind), still_true)


A = "problem.adversary"
THREE = {f"{A}.repeats": [1] * 3}
FORGERIES = [
    ("comparator", {f"{A}.layers": [1]}, "horizon must be"),
    ("comparator", {f"{A}.layers": [1] * 102}, "horizon must be"),
    ("comparator", {f"{A}.layers": [2, 2, 1]}, "must have one state"),
    ("comparator", {f"{A}.layers": [1, 2, 2]}, "must have one state"),
    ("comparator", {f"{A}.layers": [1, 0, 1]}, "must be positive"),
    ("comparator", {f"{A}.actions": 0}, "must be positive"),
    ("comparator", {f"{A}.layers": [1, 10**30, 1]}, "must hold a multiple"),
    ("comparator", {f"{A}.repeats.0": 0}, "repeats must be positive"),
    ("comparator", {f"{A}.kernel_of.0": -1}, "kernel_of must use"),
    ("comparator", {f"{A}.loss_of.1": 0}, "loss_of must use"),
    ("comparator", {f"{A}.losses.denominator": hex(2**20_000)}, "losses is too long"),
    ("comparator", {f"{A}.kernels.numerators.0": 3}, "not a probability distribution"),
    ("comparator", {f"{A}.kernels.numerators.0": 5, f"{A}.kernels.numerators.1": -1}, "not a prob"),
    ("comparator", {"witness.policy.0": -1}, "unknown action"),
    ("comparator", {"witness.policy.0": 2}, "unknown action"),
    ("comparator", {"witness.tree": "102"}, "0s and 1s"),
    ("comparator", {"witness.tree": "0"}, "not as claimed"),
    ("comparator", {"witness.tree": "10"}, "stops before"),
    ("comparator", {"witness.tree": ""}, "stops before"),
    ("comparator", {"witness.tree": "1000"}, "after its last leaf"),
    ("comparator", {"witness.tree": "11000"}, "branches in the last layer"),
    ("corruption", {"witness.reference": numerators(1, 1, 0, 1, 1, 1)}, "not a probability"),
    ("corruption", {"witness.dual": numerators(2, -2, *[0] * 16)}, "dual vectors are too long"),
    ("corruption", {"witness.bounds.0": "4"}, "other bounds"),
    ("regret", {f"{A}.repeats": [1, 2]}, "one by one"),
    ("regret", {"problem.policies.denominator": 3}, "policies has a row"),
    ("regret", {f"{A}.losses.numerators.0": 5}, "outside"),
    ("regret", {f"{A}.losses.numerators.0": -1}, "outside"),
    ("regret", {"witness.loss": "0"}, "total loss is not as claimed"),
    ("learner-bound", {f"{A}.losses.numerators.0": 5}, "loss is outside"),
    ("learner-bound", {f"{A}.losses.numerators.0": -1}, "loss is outside"),
    ("learner-bound", {f"{A}.kernels.numerators.0": 8}, "kernels has a row"),
    ("learner-bound", {f"{A}.phases.1.episodes": 10**30}, "at most 1048576 episodes"),
    ("learner-bound", {f"{A}.phases.1.episodes": 2**20}, "episodes of this model"),
    ("learner-bound", {f"{A}.phases.1.episodes": 3}, "round its cycle"),
    ("learner-bound", {f"{A}.phases.1.kernel_of.0": 2}, "kernel_of must use"),
    ("learner-bound", {"problem.reference.numerators.0": 8}, "reference has a row"),
    ("learner-bound", {"problem.guess": "149/100"}, "more than the guess"),
    ("learner-bound", {"problem.guess": 2**41}, "guess must be"),
    ("learner-bound", {"problem.guess": f"{hex(2**20_002 + 1)}/{hex(2**20_001)}"}, "too long"),
    ("learner-bound", {"problem.delta": 1}, "delta must be"),
    ("learner-bound", {"problem.delta": 0}, "delta must be"),
    ("learner-bound", {"problem.seed": -1}, "seed must be"),
    ("learner-bound", {"problem.seed": 2**64}, "seed must be"),
    ("learner-bound", {"problem.settings.eta": "1/1000"}, "eta must be a positive multiple"),
    ("learner-bound", {"problem.settings.gamma": 0}, "gamma must be a positive multiple"),
    ("learner-bound", {"problem.settings.gamma": "1/1024"}, "at most 2 gamma"),
    ("learner-bound", {"problem.settings.theta": 2}, "theta must be at most 1"),
    ("learner-bound", {"problem.settings.theta": "1/1024"}, "STEP"),
    ("learner-bound", {"problem.settings.rho": "3/4"}, "power of two"),
    ("learner-bound", {"problem.settings.rho": 2}, "power of two"),
    *[("learner-bound", {"witness.bound": x}, "U is not as claimed") for x in (0, 10**6)],
    *[("comparator", {"witness.bounds.1": x}, "not as claimed") for x in (-9, 9)],
    *[("corruption", {"witness.bounds.1": x}, "other bounds") for x in (-9, 9)],
    *[("regret", {"witness.loss": x}, "not as claimed") for x in (-9, 99)],
    *[("corruption", {f"{A}.kernels.numerators.0": x}, "distribution") for x in (0, 9)],
    *[("comparator", {f"{A}.kernel_of": [0, x]}, "kernel_of") for x in (0, 2)],
    *[("comparator", {f"{A}.loss_of": [0, x]}, "loss_of") for x in (0, 2)],
    ("comparator", {**THREE, f"{A}.kernel_of": [0, 1, -1], f"{A}.loss_of": [0, 1, 1]}, "kernel_of"),
    ("comparator", {**THREE, f"{A}.kernel_of": [0, 1, 1], f"{A}.loss_of": [0, 1, -1]}, "loss_of"),
    *[("comparator", {f"{A}.layers": x}, "one state") for x in ([0, 1], [0, 0], [2, 2])],
    *[("comparator", {"witness.policy": [0, x, 0]}, "unknown action") for x in (-1, 2)],
    ("comparator", {f"{A}.repeats.0": hex(2**20_000)}, "repeats is too long"),
    *[
        ("comparator", {f"{A}.losses.numerators.0": hex(sign * 2**20_000)}, "losses is too long")
        for sign in (1, -1)
    ],
]


@pytest.mark.parametrize(("kind", "changes", "complaint"), FORGERIES)
def test_forgery_is_refused(kind, changes, complaint):
    with pytest.raises(checker.Invalid, match=complaint):
        checker.check(forged(kind, changes))


def test_an_open_comparator_gives_an_interval_for_the_regret():
    changes = {"witness.comparator.tree": "0", "witness.comparator.bounds.0": "1/16"}
    document = forged("regret", changes)
    loss = Fraction(document["witness"]["loss"])
    interval = f"between {loss - Fraction(1, 2)} and {loss - Fraction(1, 16)},"
    assert f"R_T = {interval}" in checker.check(document)


@pytest.mark.parametrize(
    ("claimed", "words"),
    [
        ("14/16", "too far apart"),
        ("15/16", "regret is between 21/16 and 7/4;"),
        ("21/16", "7/4, so U is not shown"),
        ("7/4", "7/4, so this bound is vacuous"),
    ],
)
def test_a_bound_is_held_against_the_right_end_of_each_interval(claimed, words, monkeypatch):
    """The learner loses 1, the worst policies 1 + 13/16, and the best one from 1/16 to 1/2."""
    document = json.loads(certify_bound(needs_branching()).certificate.to_json())
    document["witness"]["comparator"] |= {"tree": "0", "bounds": ["1/16", "1/2"]}
    monkeypatch.setattr(replay, "play", lambda *_: (Fraction(1), Fraction(claimed)))
    try:
        said = checker.check(edited(document, {"witness.bound": claimed}))
    except checker.Invalid as reason:
        said = str(reason)
    assert words in said


def test_the_longest_run_is_the_one_on_the_page():
    """H = N = K = 20, and w = (20 * 149 + 100) // 512."""
    kernels, losses = numerators(*[2**100] * 20, over=2**100), numerators(*[0] * 20, over=2**99)
    adversary = {"layers": [1] * 21, "actions": 1, "kernels": kernels, "losses": losses}
    chain = model.Model(adversary | {"kernel_of": [0], "loss_of": [0]})
    assert bound.longest_run(chain) == 600_000_000 // (10 * 20 * 20 + 20 * (4 + 20 + 6**2))


def test_the_terminal_state_is_counted():
    assert "H = 2, S = 4 and A = 2" in example("comparator").statement


def test_the_dual_bound_on_the_corruption_by_hand():
    """Two episodes go to x and one to y, so C^P = 2. With the dual vectors (1/2, 0) for the first
    kernel and (0, 3/4) for the second, the bound is 1/2 + 3/4 - max(1/2, 3/4).
    """
    layout = Layout((1, 2, 1), 1)
    to_x, to_y = (([[row]], layout.zeros) for row in ([1, 0], [0, 1]))
    document = json.loads(
        corruption(Adversary.of(layout, [to_x, to_x, to_y])).certificate.to_json()
    )
    assert checker.check(document).endswith("C^P = 2")

    def with_dual(first, second, lower):
        dual = numerators(*first, 0, 0, *second, 0, 0, over=4)
        return checker.check(edited(document, {"witness.dual": dual, "witness.bounds.0": lower}))

    assert with_dual((2, 0), (0, 3), "1/2").endswith("between 1/2 and 2")
    assert with_dual((4, -4), (-4, 4), 2).endswith("C^P = 2")
    assert with_dual((8, -8), (-4, 4), 2).endswith("C^P = 2")
    for first, second in ((9, 0), (0, 0)), ((0, 0), (0, -5)):
        with pytest.raises(checker.Invalid, match="too long"):
            with_dual(first, second, 0)


@pytest.mark.parametrize("kind", MAKERS)
def test_work_is_metered(monkeypatch, kind):
    document = forged(kind, {})
    monkeypatch.setattr(meter, "LONG_BUDGET", 1000)
    monkeypatch.setattr(model, "EARNED_PER_NUMBER", 0)
    with pytest.raises(checker.Invalid, match="take too long"):
        checker.check(document)


def test_a_long_log_pays_for_itself(monkeypatch):
    document = play(ladder(2000), Reconstruction(2), log=True).certificate.document
    monkeypatch.setattr(meter, "LONG_BUDGET", meter.SECOND // 10)
    assert "T = 2000 episodes" in checker.check(document)


def test_a_small_file_with_a_long_horizon_and_long_numbers_is_refused(monkeypatch):
    """Values lengthen by 20,000 bits a layer, in each of 2,000 episodes."""
    long, blocks = 2**19_999 + 1, 2000
    adversary = {
        "layers": [1] * 101,
        "actions": 1,
        "kernels": numerators(*[long] * 100, over=long),
        "losses": numerators(*[0] * 100, *[1] * 100),
        "kernel_of": [0] * blocks,
        "loss_of": [0, 1] * (blocks // 2),
    }
    policies = numerators(*[long] * (100 * blocks), over=long)
    problem = {"adversary": adversary, "policies": policies}
    witness = {"loss": 0, "comparator": {}, "corruption": {}}
    monkeypatch.setattr(model, "EARNED_PER_NUMBER", 0)
    with meter.metered(meter.SECOND), pytest.raises(meter.TooLarge):
        regret(problem, witness)
