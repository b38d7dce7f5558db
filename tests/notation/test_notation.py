"""Writing a lemma: what is understood, and what gets one clear error."""

from __future__ import annotations

import math
import re
from fractions import Fraction

import numpy as np
import pytest

import superlevel
from superlevel import notation
from superlevel.notation import *
from support.places import ROOT

SLIPS = {
    "chained": (lambda V, **_: 0 <= V <= 1, "return a <= b, b <= c"),
    "if": (lambda V, x, **_: (1 if x > 0 else 2) >= V, "Write assume"),
    "and": (lambda V, x, **_: V <= 1 and x <= 1, "two conclusions"),
    "max": (lambda x, **_: max(x, 1) <= 2, "larger(a, b)"),
    "index": (lambda V, **_: V[0] <= 1, "s: State"),
    "loop": (lambda V, **_: sum(V) <= 1, "total(f)"),
    "sort": (lambda mu, r, **_: mu(r) <= 1, "as in pi(Q)"),
    "inexact": (lambda x, **_: math.sqrt(2) * x <= 1, "neither a short decimal"),
    "rounded": (lambda x, **_: (1 - 0.9) * x <= 1, "neither a short decimal"),
    "math": (lambda x, **_: math.log(x) <= 1, "not math's"),
    "numpy": (lambda V, **_: np.max(V) <= 1, "not an array"),
    "method": (lambda V, **_: V.max() <= 1, "not an array"),
    "kernel product": (lambda P, V, **_: P * V <= 1, "call a kernel"),
    "matrix product": (lambda P, V, **_: P @ V <= 1, "as in P(V)"),
    "entry of a kernel": (lambda P, V, **_: P(V, V) <= 1, "on one function"),
    "floor": (lambda x, **_: x // 2 <= 1, "no rounding"),
    "indicator": (lambda V, **_: (V <= 1) * 2 <= 1, "used as a number"),
    "not ergodic": (lambda P, r, **_: optimal_gain(P, r) <= 1, "ErgodicTransitions"),
    "empty hypothesis": (lambda **_: assume(), "must be a relation"),
    "ambiguous": (lambda V, **_: V != 0, "somewhere or everywhere"),
    "high power": (lambda x, **_: x**5000 <= 1, "at most"),
}


@pytest.mark.parametrize("slip", SLIPS)
def test_a_slip_names_the_line_and_says_what_to_write(slip):
    body, advice = SLIPS[slip]

    def draft(P: Transitions, r: Rewards, mu: Distribution, V: Values, x: Real):
        return body(P=P, r=r, mu=mu, V=V, x=x)

    with pytest.raises(superlevel.InputError, match=re.escape(advice)) as raised:
        lemma(draft)
    assert f"test_notation.py, line {body.__code__.co_firstlineno})" in str(raised.value)


def test_a_lemma_needs_a_function_annotations_and_a_conclusion():
    def unconcluded(V: Values):
        assume(V <= 1)

    for wrong, words in [
        (3, "above a function"),
        (lambda V: V <= 1, "needs an annotation"),
        (unconcluded, "it is nothing"),
    ]:
        with pytest.raises(superlevel.InputError, match=words):
            lemma(wrong)


def test_a_literal_is_the_fraction_that_was_written():
    @lemma
    def written(x: Real):
        return 1.9 * x + 1 / 3 <= 1e-3

    numbers = {term[1] for term in written.formula.terms if term[0] == "number"}
    assert numbers == {Fraction(19, 10), Fraction(1, 3), Fraction(1, 1000)}


def test_the_statement_keeps_the_users_names():
    @lemma
    def named(P: Transitions, r: Rewards, gamma: Discount):
        V_star = optimal_value(P, r, gamma)
        return V_star <= (1 - gamma) ** -1

    assert named.text.endswith("Then V_star <= 1 / (1 - gamma).")
    assert r"{V^{*}} \le \frac{1}{1 - \gamma}" in named.statement


def test_the_reference_page_names_every_export():
    page = (ROOT / "docs" / "notation.md").read_text()
    code = " ".join(re.findall(r"`([^`\n]+)`", page))
    assert [name for name in notation.__all__ if not re.search(rf"\b{name}\b", code)] == []


MODEL = superlevel.MDP(
    [[["1/2", "1/2"], ["1/4", "3/4"]], [["1/3", "2/3"], ["1/2", "1/2"]]], [[1, 0], [0, "1/2"]]
)


def test_the_vocabulary_agrees_with_the_solvers_inside_a_claim():
    @superlevel.claim(superlevel.strategies.with_policies(superlevel.strategies.mdps()))
    def agrees(case, evidence):
        """The notation and the solvers compute alike."""
        mdp, pi = case
        best = superlevel.solve(mdp, discount="9/10")
        evidence.conclude("optimum", optimal_value(mdp, mdp, 0.9), "==", best.value)
        evidence.conclude("its policy", value(mdp, mdp, best.policy, 0.9), "==", best.value)
        evidence.conclude("gain", gain(mdp, mdp, pi), "==", superlevel.gain(mdp, pi))
        evidence.conclude("best gain", optimal_gain(mdp, mdp), "==", superlevel.solve(mdp).value[0])
        evidence.conclude("entropy", entropy(pi), "<=", Fraction(1, 2) + log(mdp.actions))

    (result,) = superlevel.verify(agrees, cases=25, search=0, seed=0).claims
    assert result.verdict == "held", result.reason


def test_concrete_tables_become_functions_and_kernels():
    Q = Rewards(MODEL) + Transitions(MODEL)([1, 2]) / 2
    assert list(max_action(Q)) == [Fraction(7, 4), Fraction(5, 4)]
    assert list(greedy(Q)) == [(1, 0), (0, 1)]
    assert list(larger([1, 2], [2, 1])) == [2, 2]
    assert (diameter(MODEL), mixing_time(MODEL, [0, 1])) == (2, 1)


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: norm([]), "some entries"),
        (lambda: value(MODEL, MODEL, [[1, 0], [1]], 0.5), "an action for each"),
        (lambda: value(MODEL, MODEL, [0, 2], 0.5), "an action for each"),
        (lambda: value(MODEL, MODEL, [0, 1], 1), "not in"),
        (lambda: Discount(2), "Discount"),
        (lambda: PositivePolicy([[1, 0]]), "PositivePolicy"),
        (lambda: gain([[[1, 0]], [[0, 1]]], [[1], [0]], [0, 0]), "for ergodic models"),
    ],
)
def test_a_bad_table_is_refused(call, words):
    with pytest.raises(superlevel.InputError, match=words):
        call()
