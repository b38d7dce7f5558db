"""The search finds, shrinks, and never leaves the generator's class."""

import time
from fractions import Fraction

import pytest
from hypothesis import strategies as st

import superlevel
from superlevel import claim, gain, strategies
from superlevel.runner.cases import sources
from superlevel.runner.checks import examiner
from superlevel.runner.tapes import rounds, shrinking
from superlevel.runner.tapes.hypothesis_run import HypothesisRun
from superlevel.strategies.choices import builder
from superlevel.tabular import ergodicity

GENEROUS = 120  # these searches end as soon as they have found and shrunk their case


def midpoint(case, evidence):
    mdp, one, other = case
    middle = [
        [(p + q) / 2 for p, q in zip(*rows, strict=True)] for rows in zip(one, other, strict=True)
    ]
    evidence.conclude("no worse", gain(mdp, middle), ">=", min(gain(mdp, one), gain(mdp, other)))


@pytest.mark.parametrize("seed", range(3))
def test_the_midpoint_conjecture_falls_at_two_states_and_two_actions(seed):
    conjecture = claim(strategies.with_policies(strategies.mdps(), 2))(midpoint)
    result = superlevel.search(conjecture, seed=seed, seconds=GENEROUS)
    assert result.verdict == "refuted"
    assert (result.counterexample.states, result.counterexample.actions) == (2, 2)


def test_shrinking_keeps_to_what_the_generator_promises():
    models = strategies.mdps(min_states=3, max_states=7, min_reward=2, max_reward=3)

    @claim(strategies.with_policies(models.filter(lambda m: m.actions != 2), 2, kind="positive"))
    def conjecture(case, evidence):
        mdp, *policies = case
        promised = (
            mdp.states >= 3
            and mdp.actions != 2
            and ergodicity(mdp).holds
            and min(mdp.reward_vector) >= 2
            and min(p for policy in policies for row in policy for p in row) > 0
        )
        if not promised:
            raise AssertionError(case)
        midpoint(case, evidence)

    result = superlevel.search(conjecture, seed=0, seconds=GENEROUS)
    assert result.verdict == "refuted"
    assert (result.counterexample.states, result.counterexample.actions) == (3, 3)


def test_climbing_reaches_what_sampling_would_not():
    @claim(strategies.matrices(3, 3, low=0, high=1))
    def conjecture(matrix, evidence):
        distance = sum(abs(x - Fraction(1, 3)) for row in matrix for x in row)
        evidence.conclude("far from a third", distance, ">", Fraction(1, 5))

    assert superlevel.search(conjecture, seed=0, seconds=GENEROUS).verdict == "refuted"


def test_other_strategies_are_searched_and_shrunk_too():
    @claim(st.tuples(strategies.mdps(), st.lists(st.integers())))
    def conjecture(case, evidence):
        evidence.conclude("small", case[0].states < 2 or sum(case[1]) < 1000)

    mdp, numbers = superlevel.search(conjecture, seed=0, seconds=GENEROUS).case
    assert (mdp.states, numbers) == (2, [1000])


@st.composite
def with_count(draw):
    return draw(strategies.mdps()), draw(st.integers(0, 10**6))


WRAPPED = {
    "composite": with_count(),
    "tuples": st.tuples(strategies.mdps(), st.integers(0, 10**6)),
    "map": st.tuples(st.integers(0, 10**6), strategies.mdps()).map(lambda pair: pair[::-1]),
    "flatmap": strategies.mdps().flatmap(lambda m: st.tuples(st.just(m), st.integers(0, 10**6))),
    "filter": with_count().filter(lambda case: case[0].states != 2),
}


@pytest.mark.parametrize("looks_inside", [True, False])
@pytest.mark.parametrize("wrapper", WRAPPED)
def test_what_a_climb_finds_is_shrunk_in_our_part_and_in_hypothesis_s(
    wrapper, looks_inside, monkeypatch
):
    monkeypatch.setattr(HypothesisRun, "run", lambda *_: None)  # so that the find is the tape's
    if not looks_inside:
        monkeypatch.setattr(sources, "opened", builder)

    @claim(WRAPPED[wrapper])
    def conjecture(case, evidence):
        mdp, count = case
        evidence.conclude("small", mdp.states < 3 or count < 1234)

    monkeypatch.setattr(shrinking, "_TRIES_PER_DELETION", 3)
    mdp, count = superlevel.search(conjecture, seed=0, seconds=GENEROUS).case
    assert (mdp.states, mdp.actions, set(mdp.reward_vector), count) == (3, 1, {0}, 1234)


@pytest.mark.parametrize("wrapper", ["composite", "tuples", "map"])
def test_the_shortcut_past_hypothesis_fits_the_installed_version(wrapper):
    assert sources.opened(WRAPPED[wrapper])


def test_a_result_says_whether_shrinking_ran_out(monkeypatch):
    @claim(strategies.mdps(min_states=2))
    def conjecture(mdp, evidence):
        evidence.conclude("few states", mdp.states, "<", 3)

    assert superlevel.search(conjecture, seed=0, seconds=GENEROUS).remarks == []
    monkeypatch.setattr(rounds, "_shrinking_deadline", lambda _: 0)
    result = superlevel.search(conjecture, seed=0, seconds=GENEROUS)
    assert result.verdict == "refuted"
    assert result.remarks == ["Shrinking ran out of time, so a smaller case may exist."]


def test_hypothesis_wrappers_keep_their_bounds_and_are_climbed_too():
    numbers = st.lists(st.fractions(-1, 1, max_denominator=700), min_size=2, max_size=3)
    odd = st.fractions(0, 1).filter(lambda x: x.denominator % 2)

    @claim(st.tuples(numbers.map(tuple), odd))
    def conjecture(case, evidence):
        xs, y = case
        assert 2 <= len(xs) <= 3
        assert y.denominator % 2
        assert all(abs(x) <= 1 and x.denominator <= 700 for x in xs)
        distance = abs(xs[0] - Fraction(37, 100)) + abs(xs[1] + Fraction(71, 100))
        evidence.conclude("far", distance, ">", Fraction(1, 50))

    assert superlevel.search(conjecture, seed=0, seconds=GENEROUS).verdict == "refuted"


def test_a_proof_gap_does_not_end_the_search_for_a_refutation():
    @claim(strategies.mdps())
    def conjecture(mdp, evidence):
        evidence.step("one state", mdp.states, "==", 1)
        evidence.conclude("few states", mdp.states, "<", 5)

    result = superlevel.search(conjecture, seed=0, seconds=GENEROUS)
    assert (result.verdict, result.counterexample.states) == ("refuted", 5)


def test_a_true_conjecture_is_not_refuted():
    @claim(strategies.with_policies(strategies.mdps()))
    def conjecture(case, evidence):
        evidence.conclude("optimal", gain(*case), "<=", superlevel.solve(case[0]).value[0])

    result = superlevel.search(conjecture, seed=0, seconds=1)
    assert not result.verdict.is_finding
    assert result.counterexample is None


def test_a_check_that_hangs_is_cut_off_with_its_case(monkeypatch):
    monkeypatch.setattr(examiner, "_GRACE", 0.1)
    result = superlevel.search(claim(strategies.mdps())(lambda *_: time.sleep(999)), seconds=1)
    assert result.verdict == "error"
    assert "still running" in result.reason
    assert result.counterexample.states == 1


def test_an_interruption_keeps_what_was_found(tmp_path):
    gaps = []

    @claim(strategies.mdps())
    def conjecture(mdp, evidence):
        if len(gaps) == 5:
            gaps.append(None)
            raise KeyboardInterrupt
        if not evidence.step("one state", mdp.states, "==", 1):
            gaps.append(mdp)
        evidence.conclude("anything", True)

    result = superlevel.search(conjecture, seed=0, seconds=GENEROUS, out=tmp_path)
    assert (result.interrupted, result.verdict) == (True, "proof-gap")
    assert superlevel.replay(result.counterexample.path, conjecture).verdict == "proof-gap"
