"""Each tactic finds its kind of proof, and the proof that is printed is true as printed."""

import random
import re
from contextlib import suppress
from fractions import Fraction
from functools import cache

import pytest

from superlevel import notation
from superlevel.checker.lemma import sorts
from superlevel.notation import *
from superlevel.notation.concrete import quantity
from superlevel.prover.narration import names_in
from superlevel.prover.outcome import prove
from superlevel.refuter.hunting import Hunt
from superlevel.report.markup.mathml import mathml
from superlevel.runner import find
from support.lemmas.drawing import Inputs
from support.lemmas.intended import Intended, Undefined, is_rational


@lemma
def by_equations(P: Transitions, r: Rewards, F: Values, pi: Policy, g: Discount):
    shaped = r + g * P(F) - F
    return advantage(P, shaped, pi, g) == advantage(P, r, pi, g)


@lemma
def both_ways(P: Transitions, r: Rewards, g: Discount):
    V = optimal_value(P, r, g)
    return value(P, r, greedy(r + g * P(V)), g) == V


@lemma
def with_slack(P: Transitions, r: Rewards, pi: Policy, pj: Policy, mu: Distribution, g: Discount):
    gap = mu(value(P, r, pi, g) - value(P, r, pj, g))
    return abs(gap) <= 1.98 * occupancy(P, pi, mu, g)(tv(pi, pj)) / (1 - g) ** 2


@lemma
def strictly(P: Transitions, r: Rewards, s: Rewards, pi: Policy, g: Discount):
    assume(r < s)
    return value(P, r, pi, g) < value(P, s, pi, g)


@lemma
def two_discounts(P: Transitions, r: Rewards, pi: Policy, g: Discount, h: Discount):
    assume(h <= g)
    return value(P, r, pi, g) - value(P, r, pi, h) <= (g - h) / ((1 - g) * (1 - h))


@lemma
def at_the_end_of_a_range(P: Transitions, r: Rewards, a: Real, g: Discount):
    assume(a >= 0)
    return optimal_value(P, a * r, g) == a * optimal_value(P, r, g)


@lemma
def computed_divisor(P: Transitions, pi: Policy, pj: Policy, mu: Distribution, g: Discount):
    e = maximum(tv(pi, pj))
    return tv(occupancy(P, pi, mu, g), occupancy(P, pj, mu, g)) <= g * e / (1 - g + g * e)


@lemma
def by_factors(P: Transitions, r: Rewards, pi: Policy, g: Discount):
    V = value(P, r, pi, g)
    return (optimal_value(P, r, g) - V) * (1 / (1 - g) - V) >= 0


@lemma
def by_squaring(mu: Distribution, V: Values):
    return mu(V) <= sqrt(mu(V**2))


@lemma
def mean_absolute_value(P: ErgodicTransitions, pi: Policy, V: Values):
    mu = stationary(P, pi)
    return mu(abs(pi(P(V)))) <= mu(abs(V))


@lemma
def bias_is_unique(P: ErgodicTransitions, r: Rewards, pi: Policy, c: Real):
    return bias(P, r + c, pi) == bias(P, r, pi)


@lemma
def triangle(P: Transitions, Q: Transitions, R: Transitions):
    return tv(P, R) <= tv(P, Q) + tv(Q, R)


@lemma
def optimal_on_average(
    P: Transitions, r: Rewards, pi: Policy, mu: PositiveDistribution, g: Discount
):
    assume(mu(value(P, r, pi, g)) == mu(optimal_value(P, r, g)))
    return value(P, r, pi, g) == optimal_value(P, r, g)


@lemma
def better_on_average(
    P: Transitions, r: Rewards, pi: Policy, mu: PositiveDistribution, g: Discount
):
    A = advantage(P, r, pi, g)
    assume(maximum(A) > 0)
    return mu(value(P, r, greedy(A), g)) > mu(value(P, r, pi, g))


@lemma
def weights_that_vary(
    P: Transitions, r: Rewards, a: Policy, b: Policy, mu: Distribution, g: Discount
):
    return value(P, r, mix(a, b, probabilities(mu)), g) <= optimal_value(P, r, g)


@lemma
def cited(P: Transitions, r: Rewards, pi: Policy, g: Discount):
    cite(strictly, P, r / 3, (r + 1) / 2, pi, g)
    return value(P, r / 3, pi, g) < value(P, (r + 1) / 2, pi, g)


# Taken out of the module, or pytest would also verify each.
LEMMAS = {k: globals().pop(k) for k, each in list(globals().items()) if isinstance(each, Lemma)}
for name in (
    "singh_yee",
    "kakade_langford",
    "trpo",
    "td_error",
    "gain_simulation",
    "macqueen_bounds",
):
    LEMMAS[name] = find([f"classics/{name.replace('_', '-')}"])[0].claim


@cache
def outcome_of(name):
    return prove(LEMMAS[name].formula)


@pytest.mark.parametrize("name", LEMMAS)
def test_the_checker_accepts_the_proof(name):
    assert outcome_of(name).is_complete, outcome_of(name).remarks()
    example = Hunt(LEMMAS[name].formula, 0).run(2e4).example
    assert outcome_of(name).certificate(example).statement.startswith("This is true")


def concrete(table, sort):
    if sort == sorts.PAIR_DISTRIBUTION:
        flat, actions = table[0][0], len(table[0])
        return quantity([flat[i : i + actions] for i in range(0, len(flat), actions)], sort)
    if sort == sorts.NUMBER:
        return table[0][0]
    shaped = (
        table
        if sort == sorts.FEATURES
        else [table[0][0], [row[0] for row in table], table][sort.level]
    )
    return quantity(shaped, sort)


def is_true(text, namespace):
    exact = re.sub(r"(?<![\w.])\d+(\.\d+)?", lambda number: f"Fraction('{number[0]}')", text)
    return bool(eval(exact, {"Fraction": Fraction, **vars(notation), **namespace}))


@pytest.mark.parametrize("name", [name for name in LEMMAS if name != "by_squaring"])
def test_each_printed_line_is_true(name):
    attempt, lines = outcome_of(name).attempt, outcome_of(name).lines()
    theory, chance, confirmed = attempt.shop.theory, random.Random(name), set()
    names = names_in(attempt) | theory.statement.inputs
    shown = " ".join(line.text + line.reason for line in lines)
    names = {i: each for i, each in names.items() if re.search(rf"\b{each}\b", shown)}
    for _ in range(60):
        intended = Intended(theory, Inputs(chance))
        with suppress(Undefined):
            if not all(intended.holds(*theory.condition(h)) for h in theory.statement.hypotheses):
                continue
            assert all(is_rational(intended[i]) for i in names)
            namespace = {
                each: concrete(intended[i], theory.terms.sorts[i]) for i, each in names.items()
            }
            applies = [True]  # whether each open case is the one at hand
            for line in lines:
                del applies[line.depth + 1 :]
                if line.reason.startswith("Case "):
                    applies.append(is_true(line.reason[5:-1], namespace))
                elif line.number and all(applies):
                    assert is_true(line.text, namespace), line
                    confirmed.add(line.number)
        if len(confirmed) == sum(line.number is not None for line in lines):
            return
    pytest.fail(f"only the lines {sorted(confirmed)} were reached")


@pytest.mark.parametrize("name", LEMMAS)
def test_a_proof_is_typeset_and_cites_only_earlier_lines(name):
    for line in outcome_of(name).lines():
        formulas = [line.latex, *line.reason_latex.split("$")[1::2]]
        assert all(mathml(formula) for formula in formulas if formula), line
        earlier = map(int, re.findall(r"(?<![\w)])\((\d+)\)", line.reason))
        assert line.number is None or all(number < line.number for number in earlier)


def test_it_says_which_steps_have_a_proof():
    @lemma
    def mixing(P: ErgodicTransitions, r: Rewards, pi: Policy):
        step(gain(P, r, pi) <= 1)
        return span(bias(P, r, pi)) <= 4 * mixing_time(P, pi)

    said = " ".join(prove(mixing.formula, 1e5).remarks())
    assert "Step 1, gain(P, r, pi) <= 1, has a proof" in said
    assert "was not proved" in said
    assert "mixing_time" in said


def test_a_term_that_may_be_undefined_stops_the_proof():
    @lemma
    def ratio(V: Values):
        return norm(V) / norm(V) <= 1

    outcome = prove(ratio.formula, 1e5)
    assert not outcome.is_proved
    assert "norm(V) / norm(V) was not shown to be defined" in " ".join(outcome.remarks())


def test_a_slow_attempt_can_be_called_off():
    @lemma
    def false(P: Transitions, Q: Transitions, r: Rewards, pi: Policy, g: Discount):
        return value(P, r, pi, g) - value(Q, r, pi, g) <= maximum(tv(P, Q))

    asked = []
    assert not prove(false.formula, 1e12, lambda: asked.append(1) or True).is_proved
    assert asked == [1]
