import runpy
from fractions import Fraction
from random import Random

import pytest

from superlevel.notation import *
from superlevel.prover.outcome import prove
from superlevel.runner import find
from superlevel.runner.catalogue import find_by_words
from superlevel.runner.verification import QUOTA, ClaimTask, run_task
from support.places import ROOT

TIGHTNESS = runpy.run_path(str(ROOT / "benchmarks" / "tightness.py"))
LOWER_ENDS = TIGHTNESS["saved_ends"]()
CLASSICS = find(["classics"])
BELIEFS = [entry for entry in CLASSICS if entry.claim.expects == "refuted"]
WORK = 400_000


@pytest.mark.parametrize("name", Random(0).sample(sorted(LOWER_ENDS), 10))
def test_a_bound_cut_below_its_lower_end_is_not_proved(name):
    assert not prove(TIGHTNESS["cut_below"](name, LOWER_ENDS[name]), WORK).is_proved


def test_the_same_work_proves_a_bound_that_is_not_cut():
    (entry,) = find(["classics/singh-yee"])
    whole = TIGHTNESS["with_factor"](entry.claim.formula, 1).with_constant(Fraction(1))
    assert prove(whole, WORK).is_proved


def test_every_bound_has_a_lower_end_unless_it_can_be_negative():
    named = {f"{entry.id}#{number}" for entry, number in TIGHTNESS["bounds"](["classics"])}
    assert named == {*LOWER_ENDS, "classics/bellman-optimality#2", "classics/macqueen-bounds#2"}


@pytest.mark.parametrize("entry", BELIEFS, ids=lambda entry: entry.id)
def test_the_search_refutes_a_belief_by_itself(entry):
    result = run_task(ClaimTask(entry, None, 1, QUOTA))
    assert (result.verdict, result.counterexample.origin) == ("refuted", "found")


def test_the_manual_lists_every_classic():
    manual = (ROOT / "docs" / "classics.md").read_text("utf-8")
    assert [e.id for e in CLASSICS if f"`{e.id.partition('/')[2]}`" not in manual] == []


def test_a_keyword_finds_a_lemma():
    assert "classics/dagger" in [entry.id for entry in find_by_words(["imitation"])]


def test_a_lemma_is_cited_by_its_id():
    @lemma
    def twice(P: Transitions, r: Rewards, U: Values, gamma: Discount):
        TU = max_action(r + gamma * P(U))
        return cite("classics/singh-yee", P, r, TU, gamma)

    assert prove(twice.formula).is_proved
