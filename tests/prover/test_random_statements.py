"""A quick share of benchmarks/random_statements.py."""

import random
from collections import Counter

import pytest

from superlevel.checker.lemma import axioms
from superlevel.checker.lemma.polynomials import polynomial
from superlevel.statement import primitives
from support.lemmas import statements


def test_the_exact_batched_and_checkers_readings_agree_on_every_operation():
    agreed = set()
    for operation in statements.STATED:
        for seed in range(5):
            chance = random.Random(f"{operation} {seed}")
            agreed |= statements.compare_readings(statements.wild(chance, operation), chance)
    assert set(statements.STATED) - agreed == set()


def test_a_planted_misreading_is_caught(monkeypatch):
    monkeypatch.setitem(primitives.PRIMITIVES, "norm", primitives.maximum)
    chance = random.Random(0)
    drawn = (statements.wild(chance, "norm") for _ in range(100))
    with pytest.raises(AssertionError, match="reads"):
        all(statements.compare_readings(each, chance) is not None for each in drawn)


def verdicts(count):
    return Counter(
        statements.verdict(statements.drawn(seed), seed, 30_000, 10_000) for seed in range(count)
    )


def test_no_statement_is_both_proved_and_refuted():
    counts = verdicts(40)
    assert min(counts["proved"], counts["refuted"]) >= 8


def test_a_planted_wrong_axiom_proves_a_statement_that_is_refuted(monkeypatch):
    """It takes 99/100 for 1."""
    monkeypatch.setitem(axioms.AXIOMS, "number", lambda _, x: polynomial(1 if 0.9 < x < 1.1 else x))
    with pytest.raises(AssertionError, match="proved, and yet"):
        verdicts(400)
