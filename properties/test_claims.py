"""Every shipped claim, mutant and dropped assumption, found by discovery."""

from functools import cache

import pytest

from superlevel.cli.findings import describe
from superlevel.notation import Lemma
from superlevel.runner import find
from superlevel.runner.verification import QUOTA, ClaimTask, run_task

ENTRIES = find([])


def each(names):
    """One test per claim and name. A claim's tests share a worker, and so share its run."""
    return [
        pytest.param(entry, name, id=f"{entry.id} {name}", marks=pytest.mark.xdist_group(entry.id))
        for entry in ENTRIES
        for name in names(entry.claim)
    ]


@pytest.fixture(scope="session")
def run(pytestconfig):
    seed = pytestconfig.getoption("--claim-seed") or 0
    return cache(lambda entry, dropped=None: run_task(ClaimTask(entry, dropped, seed, QUOTA)))


@pytest.mark.parametrize(("entry", "expected"), each(lambda claim: [claim.expects]))
def test_claim(run, entry, expected):
    result = run(entry)
    assert result.verdict == expected, describe(result)
    # A mutant shows that a Python check can fail. A lemma has no check of its own to mutate.
    assert entry.claim.mutants or isinstance(entry.claim, Lemma)
    if expected == "proved":
        assert [each.kind for each in result.certificates] == ["lemma/proof"]
    if expected == "held" and entry.claim.cases is not None:
        assert result.nontrivial >= QUOTA
        assert all(2 * count >= result.nontrivial for count in result.hard.values())
    if expected == "refuted":
        assert result.certificates or result.arguments


@pytest.mark.parametrize(("entry", "mutant"), each(lambda claim: claim.mutants))
def test_mutant_is_caught(run, entry, mutant):
    assert run(entry).mutants[mutant]


@pytest.mark.parametrize(("entry", "name"), each(lambda claim: [a.name for a in claim.assumes]))
def test_without_an_assumption(run, entry, name):
    result = run(entry, name)
    assert result.verdict == entry.claim.assumption(name).expects, describe(result)
    if result.verdict == "refuted" and not (result.certificates or result.arguments):
        # The checker has no rules for plain functions, so there the two exact sides must show it.
        assert result.counterexample.states is None
        assert result.counterexample.failure.relation
