"""The episodic kinds of certificate: sound under corruption, and firm against forgeries."""

import json
import math
from fractions import Fraction
from functools import cache
from importlib import import_module

import pytest

from superlevel import checker
from superlevel.certificate import Certificate
from superlevel.checker.episodic import model as episodic_model
from superlevel.checker.episodic import run as episodic_run
from superlevel.claims import Evidence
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
from support.places import ROOT
from support.soundness import assert_sound

FORK = Layout((1, 2, 1), 2)
TO_X = FORK.kernel([[[1, 0], [1, 0]]])


def theorem(name):
    return import_module(f"superlevel.theorems.nguyen2025.{name}")


def refutation(name, case, without=None):
    claim = getattr(theorem(name), name)
    (claim.assumption(without) if without else claim).check(case, evidence := Evidence())
    assert evidence.verdict == "refuted"
    return evidence.certificates[0]


def needs_branching():
    one = [[[1, 0], [0, 1]]], [[0, 0], [0, 1], ["1/4", "1/4"]]
    other = [[["3/4", "1/4"], [0, 1]]], [[0, 0], [1, 0], ["1/4", "1/4"]]
    return Adversary.of(FORK, [one, other])


def realised_terms():
    """Nothing writes this kind any more. Local bonuses of 0 satisfy the lemma's premise."""
    logged = play(needs_branching(), Reconstruction(1), log=True).certificate
    more = {"local_bonuses": vector(*[0] * 6), "eta": Fraction(1, 2)}
    return Certificate("episodic/regret-bound", logged.problem | more, logged.witness)


def three_ways():
    layout = Layout((1, 3, 1), 1)
    rows = [1, 0, 0], [0, 1, 0], [0, "1/3", "2/3"]
    return Adversary.of(layout, [([[row]], layout.zeros) for row in rows])


def with_memory():
    layout = Layout((1, 2, 1, 1), 2)
    episodes = tuple(
        Episode(
            layout.kernel([[way, way], [[1], [1]], [[1], [1]]]),
            layout.losses([[0, 0], [0, 0], [0, 0], way]),
            layout.policy(),
        )
        for way in ([1, 0], [0, 1])
    )
    return History(layout, episodes)


def undilated():
    layout = Layout((1, 1, 1), 2)
    dilated = layout.table([[1, 1], [1, 1]])
    kernel, local = layout.kernel([[[1], [1]]]), (Fraction(), Fraction(1))
    return layout, kernel, layout.policy(), (0, 0), local, dilated


def mean_error():
    history = theorem("_instances").ONE_DETOUR
    one_action = FORK.kernel([[[0, 1], [1, 0]]])
    episodes = *history.episodes[:2], history.episodes[2]._replace(kernel=one_action)
    return History(FORK, episodes), TO_X, "mean"


def unshifted():
    estimates, bonuses = ((0, 1),) * 12 + ((0, 0),), ((0, 0),) * 12 + ((0, 24),)
    return Fraction(2), estimates, bonuses, False


def short_guess():
    one = Fraction(1)
    return one / 2, (one / 2,) * 3, (one,) * 3, 2 * one


MAKERS = {
    "corruption": lambda: corruption(three_ways()).certificate,
    "comparator": lambda: best_policy(needs_branching()).certificate,
    "regret": lambda: theorem("_instances").two_chains(2)["history"].certificate(),
    "decomposition": lambda: theorem("_instances").ONE_BONUS.certificate(),
    "regret-bound": realised_terms,
    "learner-bound": lambda: certify_bound(fork(6, swapped=1)).certificate,
    "error-sum": lambda: refutation("lemma_5_1_sharp", mean_error()),
    "undilated": lambda: refutation("dilated_bonus", undilated()),
    "memory": lambda: refutation("comparator", with_memory(), "markov"),
    "unshifted-weights": lambda: refutation("exponential_weights", unshifted()),
    "uncovered-bias": lambda: refutation("corruption_bonus", short_guess()),
}


@cache
def example(kind):
    return MAKERS[kind]()


def forged(kind, changes):
    document = json.loads(example(kind).to_json())
    for path, value in changes.items():
        *parents, last = (int(key) if key.isdigit() else key for key in path.split("."))
        parent = document
        for key in parents:
            parent = parent[key]
        parent[last] = value
    return document


def vector(*numerators, over=1):
    return {"numerators": list(numerators), "denominator": over}


def test_every_kind_has_an_example_and_an_oracle():
    assert MAKERS.keys() == ORACLES.keys() == {k[9:] for k in checker.KINDS if "episodic" in k}


@pytest.mark.parametrize("kind", MAKERS)
def test_soundness(kind):
    assert example(kind).kind == f"episodic/{kind}"
    assert_sound(example(kind), still_true)


def test_a_longer_run_agrees_with_the_oracle():
    run = play(ladder(6, swapped=2), Reconstruction(2), seed=3, log=True)
    assert still_true(json.loads(run.certificate.to_json()))


A = "problem.adversary"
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
    ("corruption", {"witness.reference": vector(1, 1, 0, 1, 1, 1)}, "not a probability"),
    ("corruption", {"witness.dual": vector(2, -2, *[0] * 16)}, "dual vectors are too long"),
    ("corruption", {"witness.bounds.0": "4"}, "other bounds"),
    ("regret", {f"{A}.repeats": [1, 1, 2]}, "one by one"),
    ("regret", {"problem.policies.denominator": 2}, "policies has a row"),
    ("regret", {f"{A}.losses.numerators.0": 2}, "outside"),
    ("regret", {f"{A}.losses.numerators.0": -1}, "outside"),
    ("regret", {"witness.loss": "0"}, "total loss is not as claimed"),
    (
        "decomposition",
        {"witness.comparator.policy.0": 1, "witness.comparator.bounds.1": "1"},
        "not shown to be the best",
    ),
    ("regret-bound", {"problem.eta": "0"}, "eta must be positive"),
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
    ("learner-bound", {"witness.bound": 10**6}, "U is not as claimed"),
    ("error-sum", {"problem.measure": "maximum"}, "within the bound"),
    ("error-sum", {"problem.measure": []}, "not one that is known"),
    ("error-sum", {"witness.dual": vector(*[0] * 24), "witness.bounds.0": "0"}, "not pinned down"),
    ("undilated", {"problem.local_bonuses": vector(1, 1)}, "B is below"),
    ("undilated", {"problem.bonuses": vector(2, 2, 1, 1)}, "within DIL"),
    (
        "undilated",
        {f"{A}.losses.numerators.0": 1, "witness.loss": "1/2", "witness.comparator.bounds.1": "1"},
        "not shown to be the best",
    ),
    ("memory", {"witness.rival.3": [0, 0]}, "does not beat"),
    ("memory", {"witness.rival.3": [-1, 0]}, "unknown action"),
    ("unshifted-weights", {"problem.base": "1"}, "base must exceed 1"),
    ("unshifted-weights", {"problem.losses.0.0": 101}, "be small"),
    ("unshifted-weights", {"problem.losses": [[0, 1]]}, "not shown to exceed"),
    ("uncovered-bias", {"problem.ratio": 1}, "out of range"),
    ("uncovered-bias", {"problem.denominators.0": "0"}, "denominator is outside"),
    ("uncovered-bias", {"problem.shifts.0": "2"}, "shift is outside"),
    ("uncovered-bias", {"problem.guess": "6"}, "covers the bias"),
]


@pytest.mark.parametrize(("kind", "changes", "complaint"), FORGERIES)
def test_forgery_is_refused(kind, changes, complaint):
    with pytest.raises(checker.Invalid, match=complaint):
        checker.check(forged(kind, changes))


def test_a_premise_that_holds_only_under_a_wrong_reference_is_refused():
    """The one episode goes to x, where W = 100. The witness's reference goes to y, where W = 1."""
    layout = Layout((1, 2, 1), 1)
    episode = Episode(layout.kernel([[[1, 0]]]), layout.zeros, layout.policy())
    document = History(layout, (episode,)).certificate().document | {"kind": "episodic/undilated"}
    document["problem"] |= {"bonuses": vector(1, 100, 1), "local_bonuses": vector(0, 0, 1)}
    document["witness"]["corruption"] |= {"reference": vector(0, 1, 1, 1), "bounds": [0, 2]}
    with pytest.raises(checker.Invalid, match="reference is not shown to attain"):
        checker.check(document)


def test_terms_under_a_reference_that_may_not_attain_the_corruption_say_so():
    changes = {"reference": vector(0, 1, 0, 1, 1, 1, 1, 1), "bounds": ["0", "2"]}
    document = forged("decomposition", {f"witness.corruption.{k}": v for k, v in changes.items()})
    assert "P is a kernel of cost 2, which is not shown to attain C^P" in checker.check(document)
    assert still_true(document)


def test_the_released_regret_bound_keeps_its_numbers_and_promises_nothing():
    path = ROOT / "tests/released/certificates-1/episodic-regret-bound.json"
    statement = checker.check(json.loads(path.read_text()))
    for number in "56.093210", "109.796217", "-2.454901", "58.514322", "4.445999", "112.341024":
        assert f"about {number}" in statement
    assert "bound" not in statement
    assert "<=" not in statement


def test_a_learner_that_ignores_its_estimates_fails_the_test_of_exponential_weights():
    layout = Layout((1, 1), 2)
    stubborn = Episode(layout.kernel([]), layout.zeros, layout.policy([1]), ((0, 1),), layout.zeros)
    document = History(layout, (stubborn,) * 8).certificate().document
    document["problem"] |= {"local_bonuses": vector(*[0] * 8), "eta": Fraction(1, 2)}
    with pytest.raises(checker.Invalid, match="exponential weights fails in state 0"):
        checker.check(document | {"kind": "episodic/regret-bound"})


def test_enormous_numbers_are_worded_without_a_crash():
    statement = checker.check(forged("regret-bound", {"problem.eta": f"1/{hex(7**400)}"}))
    assert "e338" in statement


def test_a_broken_premise_is_reported_and_bonus_stands_in_for_dil():
    statement = checker.check(forged("regret-bound", {"problem.local_bonuses.numerators.4": 2**40}))
    assert "fails at episode 1, state 1, action 0" in statement
    assert "DIL" not in statement


def test_an_open_comparator_gives_an_interval_and_adds_its_gap():
    changes = {"witness.comparator.tree": "0", "witness.comparator.bounds.0": "1/16"}
    document = forged("regret-bound", changes)
    assert "R_T = between" in checker.check(document)
    assert "open gap = 7/16" in checker.check(document)
    assert still_true(document)


@pytest.mark.parametrize(
    ("module", "kind", "complaint"),
    [(episodic_model, "comparator", "tree is too large"), (episodic_run, "regret", "too long")],
)
def test_work_is_limited(monkeypatch, module, kind, complaint):
    document = forged(kind, {})
    monkeypatch.setattr(module, "MAX_CELLS", 10)
    with pytest.raises(checker.Invalid, match=complaint):
        checker.check(document)


@pytest.mark.parametrize("x", [1, Fraction(11, 10), 2, 4, 1000])
def test_logarithms_are_enclosed(x):
    lower, upper = episodic_run.logarithm(Fraction(x))
    assert lower - 1e-15 <= math.log(x) <= upper + 1e-15
    assert 0 <= upper - lower < 1e-18
