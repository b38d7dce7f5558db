"""Proofs that a sceptic would try. Most stand beside the honest proof that they imitate."""

import pytest

from superlevel.checker import Invalid
from support.lemmas.drafts import *


def refused(draft, words, *shape, **inputs):
    with pytest.raises(Invalid, match=words):
        draft.prove(*shape, **inputs)


def reflexive(term, *hypotheses):
    """Only definedness is at stake."""
    return Draft((term, "==", term), *hypotheses)


def blank(*terms):
    """A trivial statement about inputs of many kinds, with these terms defined too."""
    inputs = (P, Q, E, K, pi, mu, state, phi, r, q, f, x, y, w, g)
    return Draft((x, ">=", x), unused=inputs).define().define(*terms)


# Definedness

DISCOUNTED = [
    lambda d: ("value", P, r, pi, d),
    lambda d: ("optimal_value", P, r, d),
    lambda d: ("soft_optimal_value", P, r, d),
    lambda d: ("apply", ("occupancy", P, pi, mu, d), f),
    lambda d: ("td_fixed_point", phi, ("stationary", E, pi), E, r, pi, d),
]


@pytest.mark.parametrize("make", DISCOUNTED)
def test_a_discount_must_lie_strictly_between_0_and_1(make):
    for discount in (g, "1/2"):
        assert reflexive(make(discount)).define().prove()
    for discount in (1, 0, 2, w, x):
        refused(reflexive(make(discount)).define(), "not shown defined: discount")


def test_a_proof_cannot_bring_in_a_resolvent_at_discount_1():
    refused(blank(("resolvent", P, pi, 1)), "discount below 1")


@pytest.mark.parametrize(
    "term",
    [
        ("divide", 1, x),
        ("divide", 1, 0),
        ("divide", 0, w),
        ("divide", x, ("subtract", x, x)),
        ("log", w),
        ("log", 0),
        ("sqrt", x),
        ("sqrt", -1),
        ("kl", nu, mu),
        ("kl", P, Q),
        ("density_ratio", nu, mu),
        ("projection", phi, mu, f),
        ("td_fixed_point", phi, nu, P, r, pi, g),
        ("td_fixed_point", phi, ("stationary", F, pi), E, r, pi, g),
        ("apply", ("mix", P, Q, x), f),
        ("apply", ("mix", P, Q, 2), f),
        ("apply", ("mix", P, Q, -1), f),
        ("constrained_value", P, r, q, x, mu, g),
    ],
    ids=str,
)
def test_a_term_that_can_lack_a_meaning_is_not_defined(term):
    refused(reflexive(term).define(), "not shown defined")


def test_a_divisor_must_be_shown_nonzero():
    def dividing(divisor):
        draft = reflexive(("divide", 1, divisor)).define(divisor)
        draft.line("product", *[draft.fact(divisor, "lower bound")] * 2)
        return draft.define()

    assert dividing(g).prove()
    refused(dividing(w), "nonzero divisor")


def test_a_supposition_defines_nothing():
    draft = reflexive(("log", x)).define(x)
    draft.line("suppose", draft.sum_of((1, x)), ">")
    refused(draft.define(), "positive argument")


def test_a_hypothesis_defines_its_own_terms_and_no_others():
    assumed = (("log", x), "<=", 0)
    assert reflexive(("log", x), assumed).define().prove()
    refused(reflexive(("log", y), assumed).define(), "positive argument")


def test_a_finite_divergence_does_not_make_probabilities_positive():
    p = ("probabilities", mu)
    draft = Draft((p, ">", 0), (("kl", state, mu), ">=", 0)).define()
    refused(draft, "conclusion is not proved")


def test_an_undefined_term_has_no_facts_and_no_symbol():
    root = ("sqrt", x)
    draft = Draft((x, ">=", 0)).define()
    draft.fact(root, "definition")
    refused(draft, "no axiom")
    draft = Draft((x, ">=", 0)).define()
    draft.line("square", draft.sum_of((1, root)))
    refused(draft, "symbol that is not defined")


def test_terms_must_be_defined_in_order_and_in_full():
    draft = reflexive(("abs", ("divide", 1, x)))
    refused(draft, "side of a relation is not shown to be defined")
    draft.lines.append(["define", len(draft.terms) - 1])
    refused(draft, "used before it is defined")


# Hypotheses


def test_contradictory_hypotheses_have_no_example():
    draft = Draft((0, ">", 0), (x, ">", 0), (x, "<=", 0)).define()
    draft.line("sum", [draft.line("hypothesis", 0), draft.line("hypothesis", 1)])
    for value in (-1, 0, 1):
        refused(draft, "does not meet the hypothesis", x=value)


def test_a_hypothesis_that_never_has_a_meaning_has_no_example():
    refused(Draft((0, ">", 0), (("divide", 1, 0), ">", 0)).define(), "not shown defined|divisor")
    refused(reflexive(x, (("log", ("negative", g)), ">", 0)).define(), "logarithm")


@pytest.mark.parametrize("sign", ["<=", "<", ">=", ">", "=="])
def test_a_hypothesis_gives_only_what_it_implies(sign):
    implied = {"<": ("<", "<="), ">": (">", ">="), "==": ("==", ">=")}.get(sign, (sign,))
    for claimed in ("<=", "<", ">=", ">", "=="):
        draft = Draft((x, claimed, y), (x, sign, y)).define()
        draft.line("hypothesis", 0)
        example = {"x": 1 + (sign == ">") - (sign == "<")}
        if claimed in implied:
            assert draft.prove(**example)
        else:
            refused(draft, "conclusion is not proved", **example)


def test_every_conclusion_needs_a_proof():
    draft = Draft((w, ">=", 0)).define()
    draft.problem["conclusions"].append([draft[w], "<=", draft[0]])
    refused(draft, "conclusion is not proved")


# Strictness


def test_a_share_can_be_0_or_1():
    assert Draft((g, ">", 0)).define().prove()
    refused(Draft((w, ">", 0)).define(), "conclusion is not proved")
    refused(Draft((w, "<", 1)).define(), "conclusion is not proved")


def test_a_share_cannot_be_cancelled():
    def cancelling(factor):
        draft = Draft((x, ">=", 0), (("multiply", factor, x), ">=", 0)).define()
        premises = draft.fact(factor, "lower bound"), draft.line("hypothesis", 0)
        draft.line("cancel", draft.sum_of((1, x)), *premises)
        return draft

    assert cancelling(g).prove()
    refused(cancelling(w), "cancelled factor is not positive")


def test_only_a_true_factor_is_cancelled():
    draft = Draft((x, ">=", 0), unused=[g]).define()
    bound = draft.fact(g, "lower bound")
    draft.line("cancel", draft.sum_of((1, x)), bound, bound)
    refused(draft, "not the stated multiple")


@pytest.mark.parametrize(
    ("rule", "first", "second", "strongest"),
    [
        ("sum", ">", ">=", ">"),
        ("sum", ">", "==", ">"),
        ("sum", ">=", ">=", ">="),
        ("sum", "==", ">=", ">="),
        ("sum", "==", "==", "=="),
        ("product", ">", ">", ">"),
        ("product", ">", ">=", ">="),
        ("product", ">=", ">=", ">="),
        ("product", ">", "==", "=="),
    ],
)
def test_a_sum_or_a_product_is_no_stronger_than_its_parts(rule, first, second, strongest):
    for claimed in (">", "==", ">="):
        term = ("add" if rule == "sum" else "multiply", x, y)
        draft = Draft((term, claimed, 0), (x, first, 0), (y, second, 0)).define()
        lines = [draft.line("hypothesis", 0), draft.line("hypothesis", 1)]
        draft.line(rule, *([lines] if rule == "sum" else lines))
        example = {"x": int(first == ">"), "y": int(second == ">")}
        if claimed in (strongest, ">="):
            assert draft.prove(**example)
        else:
            refused(draft, "conclusion is not proved", **example)


def test_a_square_and_a_variance_can_be_0():
    variance = ("subtract", ("apply", mu, ("power", f, 2)), ("power", ("apply", mu, f), 2))
    for term, rule in ((("power", f, 2), "square"), (variance, "jensen")):
        weak, strict = (Draft((term, sign, 0)).define() for sign in (">=", ">"))
        for draft in (weak, strict):
            kernel = [draft[mu]] if rule == "jensen" else []
            draft.line(rule, *kernel, draft.sum_of((1, f)))
        assert weak.prove()
        refused(strict, "conclusion is not proved")


@pytest.mark.parametrize("claimed", [[], [(-1,)], [(1, x)], [(1,), (1, x)]], ids=str)
def test_only_a_positive_number_is_positive(claimed):
    draft = reflexive(x).define()
    draft.line("positive", draft.sum_of(*claimed))
    refused(draft, "not positive")


@pytest.mark.parametrize("false", [(0, ">", 0), (0, ">=", 1), (1, "==", 0), (0, "==", 1)], ids=str)
def test_a_false_relation_between_numbers_is_not_proved(false):
    refused(Draft(false).define(), "conclusion is not proved")


def test_an_inequality_cannot_be_multiplied_by_anything():
    draft = Draft((w, "<=", 0)).define()
    draft.line("times", draft.sum_of((-1,)), draft.fact(w, "lower bound"))
    refused(draft, "only an equation")


def test_antisymmetry_needs_opposite_lines():
    draft = Draft((w, "==", 0)).define()
    draft.line("antisymmetry", draft.fact(w, "lower bound"), draft.fact(w, "upper bound"))
    refused(draft, "not opposite")


# Suppositions


def test_a_supposition_is_not_a_proof():
    for rule in ("sum", "product", "times", "cancel", "antisymmetry", "apply"):
        draft = Draft((x, ">=", 0), unused=[mu]).define()
        supposed = draft.line("suppose", draft.sum_of((1, x)), ">=")
        opposite = draft.line("suppose", draft.sum_of((-1, x)), ">=")
        one, equation = draft.sum_of((1,)), draft.line("antisymmetry", supposed, opposite)
        positive = draft.line("positive", one)
        rest = {
            "sum": [[supposed]],
            "product": [positive, supposed],
            "times": [one, equation],
            "cancel": [draft.sum_of((1, x)), positive, supposed],
            "antisymmetry": [supposed, opposite],
            "apply": [draft[mu], supposed],
        }
        draft.line(rule, *rest[rule])
        refused(draft, "conclusion is not proved")


def test_a_factor_that_is_only_supposed_positive_is_not_cancelled_for_good():
    draft = Draft((x, ">=", 0)).define()
    supposed, same = draft.line("suppose", draft.sum_of((1, x)), ">"), draft.sum_of((1, x))
    draft.line("cancel", same, supposed, draft.line("square", same))
    refused(draft, "conclusion is not proved")


def test_a_supposition_is_an_inequality():
    draft = reflexive(x).define()
    draft.line("suppose", draft.sum_of((1, x)), "<")
    refused(draft, "unknown sign")


def squares_by_cases(claimed, sign_above, sign_below, split=1):
    draft = Draft((("multiply", f, f), claimed, 0)).define()
    above = draft.line("suppose", draft.sum_of((1, f)), sign_above)
    below = draft.line("suppose", draft.sum_of((-1, f)), sign_below)
    both = draft.line("product", above, above), draft.line("product", below, below)
    draft.line("cases", draft.sum_of((split, f)), *both)
    return draft


def test_cases_must_cover_every_point():
    assert squares_by_cases(">=", ">", ">=").prove()
    assert squares_by_cases(">=", ">=", ">=").prove()
    refused(squares_by_cases(">", ">", ">"), "conclusion is not proved")  # 0 is missing
    refused(squares_by_cases(">", ">", ">="), "conclusion is not proved")
    refused(squares_by_cases(">=", ">", ">=", split=-1), "conclusion is not proved")


def test_one_case_cannot_stand_for_both():
    draft = Draft((x, ">=", 0)).define()
    above = draft.line("suppose", draft.sum_of((1, x)), ">=")
    draft.line("cases", draft.sum_of((1, x)), above, above)
    refused(draft, "conclusion is not proved")
    draft.line("cases", draft.sum_of((1, x)), above, draft.line("sum", []))
    refused(draft, "different conclusions")


def test_a_fact_about_one_sign_holds_only_there():
    draft = Draft((("abs", x), "==", x)).define()
    draft.fact(("abs", x), "attained above")
    refused(draft, "conclusion is not proved")


@pytest.mark.parametrize("kernel", [mu, K, pi])
def test_a_line_that_holds_at_some_points_cannot_be_averaged(kernel):
    draft = blank()
    supposed = draft.line("suppose", draft.sum_of((1, q if kernel == pi else f)), ">")
    draft.line("apply", draft[kernel], supposed)
    refused(draft, "only at some points")


@pytest.mark.parametrize("monomials", [[(1, x, f)], [(1, x), (1, f)], [(1, x, [K, f])]], ids=str)
def test_a_supposition_is_pointwise_if_any_part_of_it_is(monomials):
    draft = blank()
    draft.line("apply", draft[mu], draft.line("suppose", draft.sum_of(*monomials), ">"))
    refused(draft, "only at some points")


def test_one_pointwise_supposition_among_others_stops_averaging():
    draft = blank()
    lines = [draft.line("suppose", draft.sum_of((1, each)), ">") for each in (x, f)]
    draft.line("apply", draft[mu], lines[0])
    assert draft.prove()
    draft.line("apply", draft[mu], draft.line("sum", lines))
    refused(draft, "only at some points")


# Kernels and symbols


def test_only_what_a_kernel_does_not_average_is_pulled_out():
    def pulling(kernel, inner, outer):
        inside = ("apply", kernel, ("multiply", outer, inner))
        return Draft((inside, "==", ("multiply", outer, ("apply", kernel, inner)))).define()

    assert pulling(pi, q, f).prove()
    assert pulling(P, f, x).prove()
    for terms in ((P, f, h), (K, f, h), (mu, f, h), (pi, q, r)):
        refused(pulling(*terms), "conclusion is not proved")


def test_kernels_and_laws_take_only_their_own_sort():
    draft = blank()
    draft.line("apply", draft[mu], draft.fact(r, "lower bound"))
    refused(draft, "wrong sort")
    here = ("probabilities", state)
    draft = blank(here)
    draft.line("law", draft[here], "at the state", draft.sum_of((1, q)))
    refused(draft, "law is used on the wrong sort")


def test_a_kernel_is_not_an_atom_and_an_atom_is_not_a_kernel():
    for monomial in ((1, mu), (1, [x, f]), (1, phi), (1, ("add", x, x))):
        draft = blank(("add", x, x))
        draft.line("square", draft.sum_of(monomial))
        refused(draft, "symbol that is not defined")


def test_ties_stay_arbitrary():
    first, second = ("greedy", q), ("greedy", ("add", q, 0))
    refused(Draft((("apply", first, r), "==", ("apply", second, r))).define(), "not proved")
    draft = blank(first)
    draft.line("law", draft[first], "no variance", draft.sum_of((1, r)))
    refused(draft, "law that is no axiom")


def test_the_optimal_policy_is_not_the_statements_greedy_one():
    best = ("optimal_value", P, r, g)
    greedy = ("greedy", ("add", r, ("multiply", g, ("apply", P, best))))
    draft = Draft((("value", P, q, greedy, g), "==", ("optimal_value", P, q, g))).define()
    refused(draft, "conclusion is not proved")


def test_a_mixture_whose_weight_varies_is_not_ergodic():
    """Rows of two ergodic kernels can be put together so that a state is never reached."""

    def positive(weight):
        return Draft((("probabilities", ("stationary", ("mix", E, F, weight), pi)), ">", 0))

    assert positive(w).define().prove()
    for weight in (r, ("probabilities", state)):
        refused(positive(weight).define(), "needs ErgodicTransitions")


@pytest.mark.parametrize(
    ("term", "words"),
    [
        (("stationary", P, pi), "needs ErgodicTransitions"),
        (("gain", ("mix", E, P, w), r, pi), "needs ErgodicTransitions"),
        (("gain", ("mix", P, E, w), r, pi), "needs ErgodicTransitions"),
        (("gain", ("compose", E, K), r, pi), "needs ErgodicTransitions"),
        (("hitting_time", E, pi, mu), "needs a State"),
        (("fastest_policy", E, mu), "needs a State"),
        (("exceeds_at", P, Q, mu), "needs a point"),
        (("exceeds_at", P, Q, state), "wrong sort"),
        (("exceeds_at", pi, pi, state), "kernels over states"),
        (("power", x, -1), "a power must be"),
        (("power", x, "1/2"), "a power must be"),
        (("power", x, y), "a power must be"),
        (("power", x, 1001), "a power must be"),
        (("value", P, r, pi, f), "must be a number"),
        (("value", K, r, pi, g), "must be a transition kernel"),
        (("mix", pi, pi, r), "the weight of mix"),
        (("mix", pi, mu, w), "cannot pair"),
        (("apply", mu, q), "what a distribution over states averages"),
        (("apply", phi, f), "needs a kernel"),
        (("apply", f, f), "needs a kernel"),
        (("compose", P, P), "cannot be followed"),
        (("probabilities", P), "needs a policy or a distribution"),
        (("add", f, mu), "needs numbers or functions"),
        (("add", f), "takes 2 arguments"),
        (("oracle", f), "unknown operation"),
    ],
    ids=str,
)
def test_a_proofs_own_terms_are_well_sorted(term, words):
    refused(blank(term), words)


def test_a_proof_cannot_add_an_input_or_repeat_a_term():
    draft = Draft((1, ">", 0)).define()
    draft.terms.append(list(w))
    refused(draft, "cannot add an input")
    draft.terms[-1] = draft.terms[0]
    refused(draft, "listed twice")


@pytest.mark.parametrize(
    "line",
    [
        ["check", [], []],
        ["_read", "integer", 0],
        ["sum", [0]],
        ["sum", [-1]],
        ["sum"],
        ["sum", [], []],
        ["hypothesis", 0],
        ["hypothesis", -1],
        ["fact", 0, ["lower bound"]],
        ["define", -1],
        ["cite", 0, [], 0],
    ],
    ids=str,
)
def test_a_line_uses_a_rule_and_only_what_came_before(line):
    draft = reflexive(w).define()
    draft.lines.append(line)
    refused(draft, None)
