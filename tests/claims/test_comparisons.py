"""Sides are compared by value if they are known to be exact, and are an error otherwise."""

from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction

import mpmath
import numpy as np
import pytest
import sympy
from flint import arb_mat, fmpq, fmpq_mat

import superlevel
from superlevel import MDP, Evidence
from superlevel.claims.sides import BadComparison

HALF, ROOT, X = Fraction(1, 2), sympy.sqrt(2), sympy.Symbol("x")
SOLVED = superlevel.solve(MDP([[[1]]], [[1]]), HALF)


@dataclass
class Box:
    content: object


@pytest.mark.parametrize(
    ("left", "relation", "right", "verdict"),
    [
        ((n for n in (1, 2)), "==", map(Fraction, (1, 2)), "held"),
        ((n for n in (1, 2)), "==", [1, 3], "refuted"),
        ({"a": 1}.values(), "==", {"b": 1}.values(), "held"),
        ({"a": 1}.keys(), "==", {"a"}, "held"),
        ({"a": 1}, "==", {"a": 1, "b": 1}, "refuted"),
        (Box([fmpq(1, 2)]), "==", Box((HALF,)), "held"),
        (fmpq_mat([[1, 2]]), "==", np.array([[1, 2]]), "held"),
        (arb_mat([[1, 2]]), "<", [[2, 3]], "held"),
        (arb_mat([[1]]) / 3, "==", arb_mat([[1]]) / 3, "inconclusive"),
        ([[1, None]], "==", [[1, None]], "held"),
        ([[1, None]], "==", [[1, 0]], "refuted"),
        ([[1, None]], "<=", 1, "held"),
        ([1, 2], "==", [1], "refuted"),
        ([1, 2], "!=", [1, 3], "held"),
        ([1, 2], "!=", (1, 2), "refuted"),
        ([0, 5], "<=", [1, 2], "refuted"),
        ([0, 2], "<", [1, 2], "refuted"),
        (SOLVED.value, "<=", [2], "held"),
        (1, ">=", SOLVED.value, "refuted"),
        ((HALF + ROOT) ** 2, "==", ROOT + Fraction(9, 4), "held"),
        (ROOT, "==", Fraction(99, 70), "refuted"),
        (ROOT, "!=", 1, "held"),
        (sympy.log(2), "<", Fraction(7, 10), "held"),
        (sympy.log(4), "<", 2 * sympy.log(2), "refuted"),
        (1 / (1 - X), "==", 1 + X / (1 - X), "held"),
        (X**2, "==", X, "refuted"),
        (sympy.Matrix([[HALF]]), "==", [[HALF]], "held"),
    ],
)
def test_exact_sides_compare_by_value(left, relation, right, verdict):
    evidence = Evidence()
    evidence.conclude("it", left, relation, right)
    assert evidence.verdict == verdict


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ((None, "==", None), "None"),
        (([None], "==", [None]), "None"),
        ((1, "!="), "None"),
        ((1, 2), "not one of"),
        ((1,), "True or False"),
        ((mpmath.mpf(1), "==", 1), "a float"),
        ((Decimal(1), "==", 1), "a float"),
        ((np.ones(2, dtype=np.longdouble), "==", [1, 1]), "a float"),
        ((Box(0.5), "==", Box(0.5)), "a float"),
        ((ROOT * 0.5, "<", 1), "a float"),
        ((X, "<=", X + 1), "symbols"),
        ((SOLVED, "==", SOLVED), ".value"),
        ((object(), "!=", object()), "no exact value"),
        ((iter([]), "==", [1]), "used up"),
        (([1], "<=", [1, 2]), "different lengths"),
        (({1}, "<=", {1, 2}), "not on numbers"),
    ],
)
def test_anything_else_names_the_slip(arguments, words):
    with pytest.raises(BadComparison, match=words):
        Evidence().conclude("it", *arguments)


def methods(*steps):
    evidence = Evidence()
    for step in steps:
        step(evidence)
    return evidence.verdict, evidence.methods, evidence.shapes


def test_a_label_says_no_more_than_was_checked():
    def unrelated(evidence):
        evidence.certify(SOLVED.certificate)

    def identity(residual):
        return lambda evidence: evidence.identity("it", [residual], shape="5x3")

    def bare(evidence):
        evidence.conclude("it", True)

    def false(evidence):
        evidence.conclude("it", 2, "<=", 1)

    assert methods(unrelated, bare, false) == ("refuted", {"exact", "certificates"}, [])
    assert methods(unrelated, bare) == ("held", {"asserted", "certificates"}, [])
    assert methods(identity(sympy.Integer(0))) == ("held", {"asserted"}, [])
    assert methods(identity(1 / (1 - X) - 1 - X / (1 - X))) == ("held", {"symbolic"}, ["5x3"])
    assert methods(identity(X - 1))[:2] == ("refuted", {"symbolic"})
