"""What `verify` says of lemmas, with its default search unless a lemma is true."""

import json
from fractions import Fraction

import pytest

import superlevel
from superlevel.cli.findings import describe
from superlevel.notation import *


def verified(claim, **options):
    (result,) = superlevel.verify(claim, seed=0, **options).claims
    return result


def singh_yee(P, r, U, g):
    best = optimal_value(P, r, g)
    return best - value(P, r, greedy(r + g * P(U)), g), g / (1 - g) * norm(U - best)


def smaller_constant(P: Transitions, r: Rewards, U: Values, g: Discount):
    loss, bound = singh_yee(P, r, U, g)
    return loss <= 1.98 * bound


def strict_at_a_tie(P: Transitions, r: Rewards, U: Values, g: Discount):
    assume(norm(U - optimal_value(P, r, g)) > 0)
    loss, bound = singh_yee(P, r, U, g)
    return loss < 2 * bound


def simulation(P: Transitions, Q: Transitions, r: Rewards, pi: Policy, g: Discount):
    gap = norm(value(P, r, pi, g) - value(Q, r, pi, g))
    return gap <= 0.99 * g * maximum(tv(P, Q)) / (1 - g) ** 2


def midpoint(P: ErgodicTransitions, r: Rewards, pi: Policy, pj: Policy):
    assume(gain(P, r, pi) <= gain(P, r, pj))
    return gain(P, r, mix(pi, pj, 1 / 2)) >= gain(P, r, pi)


def strict_at_a_high_discount(P: Transitions, r: Rewards, U: Values, g: Discount):
    best = optimal_value(P, r, g)
    assume((span(U - best) > 0, g > 0.8))
    return span(max_action(r + g * P(U)) - best) < g * span(U - best)


def equation(V: Values, mu: PositiveDistribution):
    assume((mu(V * V) == 1, mu(V) == 0))
    return mu(V**3) <= 2


def large_values(V: Values, mu: Distribution):
    assume(V >= 50_000)
    return variance(mu, V) <= minimum(V)


def long_horizon(P: Transitions, r: Rewards, pi: Policy, g: Discount):
    return value(P, r, pi, g) <= 100_000


def seven_states(mu: Distribution):
    return entropy(mu) <= log(6.5)


def near_zero_over_zero(pi: PositivePolicy, pj: PositivePolicy):
    assume(tv(pi, pj) < 0.0001)
    return kl(pi, pj) >= 2.02 * tv(pi, pj) ** 2


@pytest.mark.parametrize(
    ("function", "shape"),
    [
        (smaller_constant, (2, 2)),
        (strict_at_a_tie, (2, 2)),
        (simulation, (2, 1)),
        (midpoint, (2, 2)),
        (strict_at_a_high_discount, (2, 1)),
        (equation, (3, 1)),
        (large_values, (2, 1)),
        (long_horizon, (1, 1)),
        (seven_states, (7, 1)),
        (near_zero_over_zero, (1, 2)),
    ],
)
def test_a_false_lemma_is_refuted_shrunk_and_certified(function, shape):
    result = verified(lemma(function))
    assert (result.verdict, result.evidence) == ("refuted", "certified")
    assert result.counterexample.states * result.counterexample.actions <= shape[0] * shape[1]
    assert json.loads(result.certificates[0].json)["kind"] == "lemma/refutation"
    assert result.certificates[0].statement.startswith("This is false")


def test_noise_near_an_equality_refutes_nothing_and_is_counted_apart():
    @lemma
    def hoeffding(mu: Distribution, V: Values):
        return log(mu(exp(V))) - mu(V) <= span(V) ** 2 / 8

    result = superlevel.search(hoeffding, seconds=0.5, seed=0, jobs=1)
    assert result.verdict == "held"
    assert f"held on {result.cases} exact cases" in describe(result)
    assert f"A search in floats tried {result.searched:,} more" in describe(result)


def test_a_proved_lemma_shows_a_plain_tightest_case():
    @lemma
    def true(P: Transitions, r: Rewards, U: Values, g: Discount):
        loss, bound = singh_yee(P, r, U, g)
        return loss <= 2 * bound

    result = verified(true)
    assert (result.verdict, result.as_expected) == ("proved", True)
    assert float(result.tightest[0].ratio) > 0.99
    assert len(result.tightest[0].text) < 400


def test_a_case_is_shown_by_state_and_action():
    @lemma
    def too_small(P: Transitions, r: Rewards, pi: Policy, g: Discount):
        V = value(P, r, pi, g)
        return V < 2

    assert verified(too_small).counterexample.text.split("\n") == [
        "state  action  P to 0  r  pi",
        "0      0       1       1  1",
        "",
        "state  V",
        "0      2",
        "",
        "g = 1/2",
    ]


def test_a_term_without_a_meaning_ends_the_search_early():
    @lemma
    def divides(P: Transitions, Q: Transitions, V: Values):
        return norm(P(V) - Q(V)) / maximum(tv(P, Q)) <= span(V)

    result = verified(divides, search=500)
    assert (result.verdict, result.evidence, result.remarks) == ("undefined", "exact", [])
    assert "a divisor is 0" in result.reason
    assert result.searched < 10**6


def test_an_infinite_divergence_is_undefined():
    @lemma
    def gibbs(mu: Distribution, nu: Distribution):
        return kl(mu, nu) >= 0

    assert verified(gibbs).verdict == "undefined"


def test_hypotheses_that_nothing_meets_prove_nothing():
    @lemma
    def vacuous(V: Values):
        assume(norm(V) < 0)
        return V <= 1

    result = verified(vacuous, search=0.1, cases=5)
    assert (result.verdict, result.certificates) == ("inconclusive", [])
    assert "norm(V) < 0 (test_lemma_verdicts.py, line " in result.reason
    assert "mutant" not in describe(result)


def test_a_named_hypothesis_is_dropped():
    @lemma
    def monotone(P: Transitions, U: Values, V: Values):
        assume(U <= V, "ordered", without="refuted")
        return P(U) <= P(V)

    result = verified(monotone)
    assert [(x.verdict, x.as_expected) for x in (result, *result.without)] == [
        ("proved", True),
        ("refuted", True),
    ]


@pytest.mark.parametrize(("share", "verdict"), [(1, "proof-gap"), (Fraction(1, 2), "refuted")])
def test_a_false_step_is_a_gap_unless_the_conclusion_is_false_too(share, verdict):
    @lemma
    def bounded(P: Transitions, r: Rewards, pi: Policy, g: Discount):
        V = value(P, r, pi, g)
        step(V <= 1)
        return (1 - g) * V <= share

    assert verified(bounded).verdict == verdict


def test_a_cited_lemma_is_used_and_a_false_one_proves_nothing():
    @lemma
    def bounded(P: Transitions, r: Rewards, pi: Policy, g: Discount):
        return value(P, r, pi, g) <= 1 / (1 - g)

    @lemma
    def false(P: Transitions, r: Rewards, pi: Policy, g: Discount):
        return value(P, r, pi, g) <= 1

    def citing(cited):
        @lemma
        def at_a_square(P: Transitions, r: Rewards, pi: Policy, g: Discount):
            return cite(cited, P, r, pi, g * g)

        return verified(at_a_square).verdict

    assert (citing(bounded), citing(false)) == ("proved", "refuted")


def test_ctrl_c_in_the_prover_leaves_the_lemma_unfinished(monkeypatch):
    def interrupted(*_):
        raise KeyboardInterrupt

    @lemma
    def true(V: Values):
        return span(V) >= 0

    monkeypatch.setattr("superlevel.prover.proving.Attempt.run", interrupted)
    run = superlevel.verify(true, seed=0)
    assert (run.claims, len(run.unfinished)) == ([], 1)


@pytest.mark.parametrize("seed", range(3))
def test_a_conclusion_that_is_an_equality_almost_wherever_its_hypotheses_hold(seed):
    def interval(P: Transitions, r: Rewards, pi: Policy):
        assume([advantage(P, r, pi, g) <= 0 for g in (0.2, 0.9)])
        return advantage(P, r, pi, 0.6) <= 0

    assert superlevel.search(lemma(interval), seed=seed, jobs=1).verdict == "refuted"
