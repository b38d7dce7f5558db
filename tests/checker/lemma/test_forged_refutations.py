"""Cases that break a promise or hide an error in a witness, and the wording of statements."""

import ast
import random
from fractions import Fraction

import pytest

from superlevel.checker import Invalid, meter
from superlevel.checker.lemma.polynomials import Kernel
from superlevel.checker.lemma.statement import Statement, arguments
from superlevel.statement.typesetting import Typesetter
from support.lemmas import statements
from support.lemmas.drafts import *

HALVES = ["1/2", "1/2"]
# Two states. Action 0 mostly stays and action 1 mostly moves; only state 1 is rewarded.
STICKY = [[["3/4", "1/4"], ["1/4", "3/4"]], [["1/4", "3/4"], ["3/4", "1/4"]]]
MODEL = {"P": STICKY, "E": STICKY, "r": [[0, 0], [1, 1]], "q": [[0, 1], [0, 0]], "mu": [1, 0]}
MODEL |= {"pi": [[1, 0], [1, 0]], "state": [0, 1], "nu": HALVES, "f": [0, 1], "phi": [[1, 2]]}
BEST, WORST, STAY = [[0, 1], [1, 0]], [[1, 0], [0, 1]], [[1, 0], [1, 0]]


def refused(draft, words, *shape, **inputs):
    with pytest.raises(Invalid, match=words):
        draft.refute(*shape, **inputs)


@pytest.mark.parametrize("sign", ["==", "<=", "<", ">=", ">"])
@pytest.mark.parametrize("value", [-1, 0, 1])
def test_a_relation_fails_exactly_when_it_does_not_hold(sign, value):
    holds = {"==": [0], "<=": [-1, 0], "<": [-1], ">=": [0, 1], ">": [1]}[sign]
    as_conclusion, as_hypothesis = Draft((x, sign, 0)), Draft((0, ">", 0), (x, sign, 0))
    accepted, other = (as_hypothesis, as_conclusion)[:: 1 if value in holds else -1]
    assert accepted.refute(x=value).startswith("This is false")
    refused(other, "does not fail|does not meet", x=value)


@pytest.mark.parametrize("sign", ["==", "<=", "<", ">=", ">"])
def test_overlapping_enclosures_decide_nothing(sign):
    relation = (("log", ("exp", x)), sign, x)
    refused(Draft(relation), "does not fail")
    refused(Draft((0, ">", 0), relation), "does not meet")


def test_a_hypothesis_must_hold_at_every_point():
    draft = Draft((0, ">", 0), (q, ">=", 0))
    assert draft.refute(2, 2, q=[[0, 0], [0, 0]])
    refused(draft, "does not meet", 2, 2, q=[[0, 0], [0, -1]])


@pytest.mark.parametrize(
    ("kind", "good", "bad"),
    [
        ("Discount", "1/2", 1),
        ("Discount", "1/2", 0),
        ("Share", 0, -1),
        ("Share", 1, 2),
        ("Rewards", [[0, 1], [1, 0]], [[0, 1], [1, 2]]),
        ("Distribution", [0, 1], [-1, 2]),
        ("Distribution", [0, 1], [1, 1]),
        ("Distribution", [0, 1], [0, 0]),
        ("Distribution", [0, 1], [1]),
        ("PositiveDistribution", HALVES, [0, 1]),
        ("PositivePolicy", [HALVES, HALVES], [HALVES, [0, 1]]),
        ("PositivePairDistribution", ["1/4"] * 4, [*HALVES, 0, 0]),
        ("State", [0, 1], HALVES),
        ("DeterministicPolicy", STAY, [[0, 1], HALVES]),
        ("DeterministicTransitions", [STAY, STAY], [STAY, [[0, 1], HALVES]]),
        ("Aggregation", [[0, 1], [0, 1]], [[0, 1], [1, 0]]),
        ("Aggregation", [[1, 0], [0, 1]], [[1, 0], HALVES]),
        ("Features", [[1, 2], [0, 1]], [[1, 2], [2, 4]]),
        ("Features", [[0, 1]], [[0, 0]]),
        ("Features", [[0, 1]], [[0, 1], [1, 0], [1, 1]]),
        ("ErgodicTransitions", [[HALVES] * 2, [[1, 0]] * 2], [[HALVES, [0, 1]], [[1, 0]] * 2]),
        ("ErgodicTransitions", [[[0, 1]] * 2, [HALVES] * 2], [[[0, 1], [1, 0]], [HALVES] * 2]),
    ],
)
def test_an_input_must_keep_its_promise(kind, good, bad):
    draft = Draft((0, ">", 0), unused=given(x=kind))
    assert draft.refute(2, 2, x=good)
    refused(draft, "x ", 2, 2, x=bad)


def test_the_slowest_ergodic_chain_is_recognised():
    """Wielandt's, whose first positive power is (n - 1)^2 + 1."""
    for n in range(2, 8):
        rows = [[int(t == s + 1) for t in range(n)] for s in range(n - 1)]
        kernel = [[row] for row in [*rows, HALVES + [0] * (n - 2)]]
        assert Draft((0, ">", 0), unused=[E]).refute(n, 1, E=kernel)


@pytest.mark.parametrize("shape", [(0, 1), (1, 0), (33, 1), (1, 17)])
def test_a_case_has_states_and_actions_within_the_limits(shape):
    assert Draft((0, ">", 0)).refute(32, 16)
    refused(Draft((0, ">", 0)), "states must|actions must|a state and an action", *shape)


@pytest.mark.parametrize(
    ("term", "inputs"),
    [
        (("divide", 0, x), {"x": 0}),
        (("divide", 1, ("subtract", ("exp", x), ("exp", x))), {}),
        (("log", x), {"x": 0}),
        (("sqrt", x), {"x": -1}),
        (("kl", nu, mu), {}),
        (("density_ratio", nu, mu), {}),
        (("value", P, r, pi, x), {"x": 0}),
        (("value", P, r, pi, x), {"x": 2}),
        (("apply", ("occupancy", P, pi, mu, x), f), {"x": 1}),
        (("apply", ("mix", mu, nu, x), f), {"x": -1}),
        (("apply", ("mix", mu, nu, x), f), {"x": 2}),
        (("projection", phi, mu, f), {"phi": [[0, 1]]}),
        (("exp", x), {"x": 10**5}),
        (("log", x), {"x": "1/1" + "0" * 20000}),
    ],
    ids=lambda each: str(each)[:40],
)
def test_a_term_without_a_meaning_refutes_nothing(term, inputs):
    words = "divisor|logarithm|square root|discount|weight|singular|enclose"
    refused(Draft((("multiply", 0, term), ">", 0)), words, 2, 2, **MODEL | inputs)


def test_a_greedy_policy_may_break_a_tie_but_take_no_worse_action():
    greedy = ("greedy", q)
    draft = Draft((("entropy", greedy), "==", 0))
    assert draft.refute(1, 2, {greedy: [HALVES]}, q=[[1, 1]])
    refused(draft, "not greedy", 1, 2, {greedy: [HALVES]}, q=[[1, 0]])
    refused(draft, "lacks the field", 1, 2, q=[[1, 1]])


def test_an_action_that_only_may_be_greedy_is_refused():
    greedy = ("greedy", ("add", ("exp", x), q))
    draft = Draft((("entropy", greedy), "==", 0))
    refused(draft, "not greedy", 1, 2, {greedy: [HALVES]}, q=[[0, Fraction(1, 10**100)]])


def constrained(policy, multiplier, lagrangian):
    return {"policy": policy, "multiplier": multiplier, "lagrangian_policy": lagrangian}


@pytest.mark.parametrize(
    ("term", "true", "honest", "forged"),
    [
        (("optimal_value", P, r, g), "3/4", BEST, [WORST, STAY, [HALVES] * 2]),
        (("optimal_gain", E, r), "3/4", BEST, [WORST, STAY]),
        (("maximum", ("optimal_bias", E, r)), 1, BEST, [WORST, STAY]),
        (("diameter", E), "4/3", [WORST, BEST], [[STAY, STAY], [BEST, WORST], [WORST, STAY]]),
        (
            ("constrained_value", P, r, q, 0, mu, g),
            "1/3",
            constrained(STAY, 1, STAY),
            [
                constrained(BEST, 0, BEST),
                constrained(WORST, 0, WORST),
                constrained(STAY, -1, BEST),
                constrained(STAY, -100, BEST),
                constrained(STAY, 0, WORST),
            ],
        ),
    ],
    ids=lambda each: str(each)[:20],
)
def test_a_wrong_witness_cannot_move_a_value(term, true, honest, forged):
    witnessed = term[1] if term[0] == "maximum" else term
    for sign in ("<", ">"):
        assert Draft((term, sign, true)).refute(2, 2, {witnessed: honest}, **MODEL)
    for witness in forged:
        refused(Draft((term, "==", true)), None, 2, 2, {witnessed: witness}, **MODEL)


def test_a_negative_multiplier_bounds_nothing():
    """With room in the budget, it would bring the upper bound down to a poor policy's value."""
    term = ("constrained_value", P, q, 0, 2, mu, g)  # 2
    witness = constrained([[1, 0]], -1, [[0, 1]])
    inputs = {"P": [[[1], [1]]], "q": [[0, 1]]}
    refused(Draft((term, ">", 0)), "multiplier is negative", 1, 2, {term: witness}, **inputs)


def test_a_wrong_soft_value_only_widens_its_enclosure():
    term = ("soft_optimal_value", P, r, g)  # 2, with one action
    assert Draft((term, "<", 2)).refute(1, 1, {term: [2]})
    for guess in (-5, 0, "199/100", 3):
        refused(Draft((term, "==", 2)), "does not fail", 1, 1, {term: [guess]})


def test_the_refutation_names_the_place_and_both_sides():
    said = Draft((q, "<=", f), (x, ">", 0)).refute(2, 2, at=(0, 1), **MODEL)
    assert said == (
        'This is false: "For any finite, nonempty sets of states and actions, and any x, a number; '
        "q, a function of state-action pairs; f, a function of states: if x > 0, then q <= f "
        'everywhere." On a case with 2 states and 2 actions that meets every hypothesis, q <= f '
        "fails at state 0 and action 1: the left side is 1, and the right side is 0."
    )


# Statements


def problem(terms, names=(), sign="=="):
    relation = [len(terms) - 1, sign, len(terms) - 1]
    return {"terms": terms, "names": names, "hypotheses": [], "conclusions": [relation]}


@pytest.mark.parametrize(
    ("written", "words"),
    [
        (problem([x, ("input", "x", "Share"), ["add", 0, 1]]), "one name"),
        (problem([x, ["abs", 0]], [[1, "x"]]), "one name"),
        (problem([x, ["abs", 0]], [[1, "a"], [1, "b"]]), "two names"),
        (problem([x, ["abs", 0]], [[0, "a"]]), "two names"),
        (problem([x, ["abs", 0]], [[1, "states"]]), "name of an operation"),
        (problem([("input", "x >= 0 and x", "Real")]), "not a word"),
        (problem([("input", "x" * 81, "Real")]), "not a word"),
        (problem([("input", "x", "Constant")]), "unknown kind"),
        (problem([q, ["greedy", 0], ["greedy", 0], ["tv", 1, 2]]), "listed twice"),
        (problem([x, ["log", 0], ["abs", 0]]), "not used"),
        (problem([x, ["abs", 1]]), "must be from"),
        (problem([x, ["reciprocal", 0]]), "unknown operation"),
        (problem([x, [["abs"], 0]]), "start with its operation"),
        (problem([mu]), "a side is a kernel"),
        (problem([x], sign="!="), "unknown sign"),
        (problem([["number", 2**1024]]), "1024 bits"),
        (problem([["number", Fraction(1, 2**1024)]]), "1024 bits"),
        (problem([x, *(["add", 0, i] for i in range(200))]), "nested 200 deep"),
        (problem([("input", f"x{i}", "Real") for i in range(5001)]), "5000 terms"),
        (problem([x]) | {"hypotheses": [[0, "==", 0]] * 201}, "200 relations"),
        (problem([x]) | {"hypotheses": {}}, "must be a list"),
        (problem([x]) | {"conclusions": []}, "is empty"),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_a_statement_that_could_mislead_is_refused(written, words):
    with pytest.raises(Invalid, match=words):
        Statement(written)


def test_letters_that_look_alike_are_printed_apart():
    names = ["o", "\u03bf", "\u043e", "o\ufe00", "\u03b3"]
    text = str(Statement(problem([("input", name, "Real") for name in names])))
    assert text.isascii()
    assert r"o, a number; \omicron, a number; \u043e, a number; o\ufe00, a number; \gamma," in text


def test_names_that_latex_would_merge_are_typeset_apart():
    terms = tuple(("input", name, "Real") for name in ("pi", "pi_", "\u03c0", "pi2", "pi_2"))
    setter = Typesetter(terms, {}, {}, latex=True)
    assert len({setter.term(position) for position in range(len(terms))}) == len(terms)


def test_a_negated_number_is_printed_apart_from_a_negative_one():
    """They would be the arguments of two greedy policies."""
    assert "-(1) == -1" in str(Statement(Draft((("negative", 1), "==", -1)).problem))


SIGNS = {ast.Add: "add", ast.Sub: "subtract", ast.Mult: "multiply", ast.Div: "divide"}
SIGNS |= {ast.MatMult: "compose", ast.Pow: "power"}


def parsed(node, text, inputs):
    """A printed formula as a tree, by Python's own grammar."""
    source = ast.get_source_segment(text, node)
    if not source.strip("-/0123456789"):
        return "number", Fraction(source)
    if isinstance(node, ast.Name):
        return inputs.get(node.id, (node.id,))
    if isinstance(node, ast.UnaryOp):
        operation, parts = "negative", [node.operand]
    elif isinstance(node, ast.BinOp):
        operation, parts = SIGNS[type(node.op)], [node.left, node.right]
    elif getattr(node.func, "id", "uniform").startswith(("uniform", *inputs)):
        operation, parts = "apply", [node.func, *node.args]
    else:
        operation, parts = node.func.id, node.args
    return operation, *(parsed(part, text, inputs) for part in parts)


def tree(terms, position):
    term = terms[position]
    return (term[0], *(tree(terms, i) for i in arguments(term))) if arguments(term) else term


def test_the_printed_formula_determines_the_term():
    chance = random.Random(0)
    for operation in [*statements.STATED, *[*SIGNS.values(), "negative", "apply"] * 40]:
        statement = Statement(statements.wild(chance, operation).problem)
        terms, relation = statement.terms.listed, statement.conclusions[0]
        if not statement.definitions:
            text = statement.worded(relation)
            inputs = {name: terms[position] for position, name in statement.inputs.items()}
            left = ast.parse(text, mode="eval").body.left
            assert parsed(left, text, inputs) == tree(terms, relation.left), text


def test_shared_terms_are_printed_once():
    text = str(Statement(problem([x, *(["multiply", i, i] for i in range(190))])))
    assert len(text) < 20_000


# The meter


def doubling(first, operation, *rest, times=60):
    draft = Draft((x, "==", x), unused=[K, f]).define()
    position = draft[first]
    for _ in range(times):
        draft.terms.append([operation, position, position, *map(draft.__getitem__, rest)])
        position = len(draft.terms) - 1
    if operation != "multiply":
        draft.terms.append(["apply", position, draft[f]])
    draft.lines += [["define", i] for i in range(len(draft.terms))]
    return draft


def long_sum():
    draft = Draft((x, "==", x)).define()
    draft.line("positive", [[Fraction(1, 10**200 + i), []] for i in range(600)])
    return draft


def slow_chain():
    kernel = [[["999999/1000000", "1/1000000"]], [["1/1000000", "999999/1000000"]]]
    return Draft((("mixing_time", E, pi), "<", 0)).refute(2, 1, E=kernel, pi=[[1], [1]])


def many_policies():
    def row(missing):
        return [Fraction(t != missing % 12, 11) for t in range(12)]

    kernel = [[row(s + a) for a in range(3)] for s in range(12)]
    return Draft((0, ">", 0), unused=[E]).refute(12, 3, E=kernel)


@pytest.mark.parametrize(
    "attempt",
    [
        lambda: doubling(("add", x, f), "multiply").prove(),
        lambda: doubling(K, "compose").prove(),
        lambda: doubling(K, "mix", 0).prove(),
        lambda: long_sum().prove(),
        lambda: Draft((x, "<", 0)).refute(x="1" * 100_000),
        lambda: Draft((x, "<", 0)).refute(at=("0" * 100_000, 0)),
        lambda: Draft((x, "<", 0)).refute(x=[[0] * 1000] * 100),
        lambda: Draft((("power", ("power", x, 1000), 1000), "<", 0)).refute(x="7/3"),
        lambda: Draft((("log", q), "<", 0)).refute(32, 16, q=[[2] * 16] * 32),
        slow_chain,
        many_policies,
    ],
)
def test_a_short_file_cannot_cause_long_work(attempt, monkeypatch):
    monkeypatch.setattr(meter, "SHORT_BUDGET", meter.SHORT_BUDGET // 60)
    with pytest.raises(meter.TooLarge, match="too long"):
        attempt()


def test_pythons_own_limit_of_nesting_is_a_refusal(monkeypatch):
    monkeypatch.setattr(Kernel, "__call__", lambda kernel, x: kernel(x))
    with pytest.raises(Invalid, match="nested too deeply"):
        Draft((("apply", K, f), "==", f)).define().prove()


def test_deep_nesting_is_refused():
    draft = Draft((x, "==", x), unused=[K, f]).define()
    monomial = [draft[f]]
    for _ in range(100):
        monomial = [[draft[K], monomial]]
    draft.line("square", [[1, monomial]])
    with pytest.raises(Invalid, match="nested too deeply"):
        draft.prove()
