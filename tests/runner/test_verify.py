"""Verdicts, quotas, mutants and evidence, on claims whose truth is plain."""

import json
from fractions import Fraction
from typing import NamedTuple

import pytest
from flint import arb
from hypothesis import strategies as st

import superlevel
from superlevel import Assumption, Certificate, Claim, strategies


def run(check, cases=None, *, quota=30, seed=1, **details):
    claim = Claim(statement="", check=check, cases=cases, **details)
    return superlevel.verify(claim, cases=quota, seed=seed, search=0).claims[0]


def gain_is_at_most_one(mdp, evidence):
    evidence.conclude("gain", superlevel.solve(mdp).value[0], "<=", 1)


def test_a_true_claim_holds_on_its_quota_of_distinct_cases():
    seen = set()

    def check(mdp, evidence):
        seen.add(repr(mdp))
        evidence.nontrivial(mdp.states > 1)
        gain_is_at_most_one(mdp, evidence)

    result = run(check, strategies.mdps())
    assert (result.verdict, result.evidence, result.nontrivial) == ("held", "exact", 30)
    assert result.cases == len(seen) > 30
    assert result.classes == {"ergodic": 30}


def test_too_few_cases_are_inconclusive():
    result = run(lambda n, evidence: evidence.conclude("", n, "<", 9), st.integers(0, 5))
    assert (result.verdict, result.cases) == ("inconclusive", 6)


def test_certificates_are_mentioned_only_if_every_case_has_one():
    def check(mdp, evidence, least_states):
        gain_is_at_most_one(mdp, evidence)
        if mdp.states >= least_states:
            evidence.certify(superlevel.solve(mdp).certificate)

    assert run(lambda m, e: check(m, e, 1), strategies.mdps()).methods == ["exact", "certificates"]
    assert run(lambda m, e: check(m, e, 2), strategies.mdps()).methods == ["exact"]


def forged(mdp):
    honest = superlevel.solve(mdp).certificate
    return Certificate(honest.kind, honest.problem, {})


@pytest.mark.parametrize(
    ("check", "verdict", "words"),
    [
        (lambda m, e: e.conclude("few", m.states, "<", 3), "refuted", "false: few"),
        (lambda m, e: e.step("few", m.states < 3) and e.conclude("", True), "proof-gap", "few"),
        (
            lambda m, e: e.undefined("why") if m.states > 2 else e.conclude("", True),
            "undefined",
            "",
        ),
        (lambda m, e: e.conclude("", 1 / 3 if m.states > 2 else 0, "<", 1), "error", "a float"),
        (lambda m, e: e.conclude("", [[0.5]] if m.states > 2 else 0, "!=", 1), "error", "a float"),
        (lambda m, e: e.conclude("", 1 // (m.states < 3) == 1), "error", "ZeroDivisionError"),
        (lambda m, e: m.states > 2 or e.conclude("", True), "error", "concluded nothing"),
        (lambda m, e: e.certify(forged(m)) if m.states > 2 else e.conclude("", True), "error", ""),
    ],
)
def test_each_finding_comes_with_its_smallest_case(check, verdict, words):
    result = run(check, strategies.mdps())
    assert result.verdict == verdict
    assert words in result.reason
    assert (result.counterexample.states, result.counterexample.actions) == (3, 1)
    assert not result.as_expected


@pytest.mark.parametrize("relation", ["==", "!="])
@pytest.mark.parametrize("other", [[0], "0", {0}, superlevel.solve(superlevel.MDP([[[1]]])).value])
def test_sides_of_different_kinds_decide_nothing(other, relation):
    result = run(lambda _, e: e.conclude("", [0, 0], relation, [0, other]), given=[0])
    assert result.verdict == "error"
    assert "compares a number with" in result.reason


def test_overlapping_balls_decide_nothing():
    third = arb(1) / 3
    assert run(lambda _, e: e.conclude("", third, "<", 1), given=[0]).evidence == "enclosed"
    assert run(lambda _, e: e.conclude("", third, ">", 1), given=[0]).verdict == "refuted"
    for relation in ("==", "<", ">="):
        result = run(lambda _, e, r=relation: e.conclude("", third, r, Fraction(1, 3)), given=[0])
        assert result.verdict == "inconclusive"


def test_a_mutant_that_survives_or_only_crashes_is_not_caught():
    mutants = {
        "wrong": lambda mdp, evidence: evidence.conclude("", mdp.states, "==", 1),
        "forging": lambda mdp, evidence: evidence.certify(forged(mdp)),
        "crashing": lambda mdp, evidence: 1 / 0,
        "harmless": gain_is_at_most_one,
    }
    result = run(gain_is_at_most_one, strategies.mdps(max_states=2), quota=5, mutants=mutants)
    assert result.mutants == {"wrong": True, "forging": True, "crashing": False, "harmless": False}
    assert result.verdict == "inconclusive"


def test_a_statistical_claim_is_at_best_consistent():
    def check(passed, evidence):
        evidence.test("", passed, observed="", false_alarm=Fraction(1, 1000), derived=True)

    assert (run(check, given=[True]).verdict, run(check, given=[True]).evidence) == (
        "consistent",
        "statistical",
    )
    assert run(check, given=[False]).verdict == "inconsistent"


def test_every_given_witness_must_refute():
    def check(n, evidence):
        evidence.conclude("", n, "<", 1)

    result = run(check, given=[1, 2], expects="refuted")
    assert (result.as_expected, result.counterexample.origin) == (True, "given")
    assert run(check, given=[1, 0], expects="refuted").verdict == "error"


def everywhere_visited(case, evidence):
    least = min(map(sum, superlevel.occupancy(*case)))
    evidence.conclude("every state is visited", least, ">", 0)


def irreducible(without):
    return Assumption(
        name="irreducible",
        holds=lambda case: superlevel.tabular.is_irreducible(case[0]),
        without=strategies.with_policies(strategies.mdps(kind=without)),
    )


def test_only_cases_that_break_a_dropped_assumption_count():
    cases = strategies.with_policies(strategies.mdps())
    result = run(everywhere_visited, cases, assumes=[irreducible("unichain")])
    assert (result.verdict, result.without[0].verdict) == ("held", "refuted")
    never_broken = run(everywhere_visited, cases, quota=3, assumes=[irreducible("ergodic")])
    assert (never_broken.without[0].verdict, never_broken.without[0].cases) == ("inconclusive", 0)


def test_a_generator_that_breaks_a_kept_assumption_is_an_error():
    cases = strategies.with_policies(strategies.mdps(kind="unichain"))
    result = run(everywhere_visited, cases, assumes=[irreducible("unichain")])
    assert result.verdict == "error"
    assert "'irreducible'" in result.reason


def test_a_generator_that_crashes_is_an_error():
    result = run(gain_is_at_most_one, st.integers().map(lambda n: n // 0))
    assert result.verdict == "error"
    assert "drawing a case raised ZeroDivisionError" in result.reason


class Point(NamedTuple):
    name: str
    anything: object


@pytest.mark.parametrize(
    "value",
    [
        Fraction(-(7**9000), 3),
        10**5000,
        [1, (2, Fraction(2)), {"a": None}, {3}, "1/2", True, 0.1],
        superlevel.MDP(
            [[["1/2", "1/2"], None], [[0, 1], [1, 0]]], [[1, None], [2, 3]], initial=[0, 1]
        ),
    ],
    ids=["long fraction", "long integer", "collections", "model"],
)
def test_a_saved_case_comes_back_whole(value, tmp_path):
    claim = Claim(statement="", given=[Point("p", value)], check=lambda _, e: e.conclude("", False))
    saved = superlevel.verify(claim, out=tmp_path).claims[0].counterexample.path
    assert json.loads(saved.read_text())["format"] == 1
    again = superlevel.replay(saved, claim)
    assert again.verdict == "refuted"
    assert again.case == Point("p", value)
    assert type(again.case.anything) is type(value)
