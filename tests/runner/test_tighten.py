"""The least constant, wherever it stands."""

import json
from fractions import Fraction
from pathlib import Path

import pytest

import superlevel
from superlevel.notation import *


def tightened(function, seconds=1):
    return superlevel.tighten(lemma(function), seed=0, seconds=seconds)


def additive(P: Transitions, r: Rewards, pi: Policy, g: Discount, c: Constant):
    return (1 - g) * value(P, r, pi, g) <= 0.3 + c


def negative(x: Share, c: Constant):
    return x <= 4 + c


def in_a_hypothesis(x: Share, c: Constant):
    assume(c * x <= 1)
    return x <= 1 / 3


def cubed(x: Share, c: Constant):
    return 8 * x <= c**3


@pytest.mark.parametrize(
    ("function", "least"),
    [(additive, Fraction(7, 10)), (negative, -3), (in_a_hypothesis, 3), (cubed, 2)],
)
def test_the_constant_is_bracketed(function, least):
    found = tightened(function, seconds=2)
    assert least - abs(least) / 1000 < found.lower < least == found.upper
    assert [each.kind for each in found.certificates][:2] == ["lemma/refutation", "lemma/proof"]


def test_a_constant_that_is_a_function_of_the_discount():
    def singh_yee(P: Transitions, r: Rewards, U: Values, g: Discount, c: Constant):
        best = optimal_value(P, r, g)
        return best - value(P, r, greedy(r + g * P(U)), g) <= c * norm(U - best) / (1 - g)

    found = tightened(singh_yee, seconds=5)
    assert (found.upper, found.formula, found.growth) == (2, "2 * g", None)
    assert found.lower > 1.998


def test_growth_names_its_parameter():
    def horizon(P: Transitions, r: Rewards, pi: Policy, g: Discount, c: Constant):
        return value(P, r, pi, g) <= c

    def size(V: Values, c: Constant):
        return total(V) <= c * norm(V)

    def hopeless(V: Values, x: Share, c: Constant):
        return c * x >= V

    found = tightened(horizon)
    assert (found.upper, found.formula, found.growth) == (None, "1 / (1 - g)", "as g tends to 1")
    assert tightened(size, seconds=2).growth == "with the number of states"
    assert "a single case" in tightened(hopeless).growth


def test_raising_the_constant_must_weaken_the_lemma():
    def backwards(pi: Policy, pj: PositivePolicy, c: Constant):
        return kl(pi, pj) >= c * tv(pi, pj) ** 2

    def equation(V: Values, c: Constant):
        return c * V == 2 * V

    for function in (backwards, equation):
        with pytest.raises(superlevel.InputError, match="must weaken"):
            tightened(function)


DRAFT = """
from superlevel.notation import *

@lemma
def short(g: Discount, x: Share, c: Constant):
    return x * (1 - g) <= c
"""


def test_the_command_writes_certificates_and_a_plot(command):
    Path("draft.py").write_text(DRAFT)
    finished = command("tighten", "draft.py::short", "--time", 1, "--json", "--plot", "c.svg")
    found = json.loads(finished.out)
    assert (finished.status, found["upper"]) == (0, "1")
    assert 0.99 < Fraction(found["lower"]) < 1
    for point in found["profile"]:
        assert float(Fraction(point["lower"])) == pytest.approx(
            1 - Fraction(point["discount"]), 1e-3
        )
    assert "<svg" in Path("c.svg").read_text()
    assert command("check", *found["certificates"]).status == 0


def test_ctrl_c_keeps_the_certified_case(command, monkeypatch):
    def interrupted(*_):
        raise KeyboardInterrupt

    Path("draft.py").write_text(DRAFT)
    monkeypatch.setattr("superlevel.prover.proving.Attempt.run", interrupted)
    finished = command("tighten", "draft.py::short", "--time", 0.5, "--json")
    found = json.loads(finished.out)
    assert (finished.status, found["interrupted"], found["upper"]) == (130, True, None)
    assert command("check", *found["certificates"]).status == 0
