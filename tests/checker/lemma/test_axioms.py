"""Every fact and law is true of the intended values, on drawn terms and drawn instances."""

import ast
import random
import sys
from functools import cache
from pathlib import Path

import pytest

from superlevel.checker.lemma import axioms, sorts, theory
from superlevel.checker.lemma.instance import entries
from superlevel.checker.lemma.polynomials import Kernel
from superlevel.checker.lemma.statement import Statement, Terms, arguments
from superlevel.checker.lemma.theory import Line, Theory, Unproved
from support.lemmas.drawing import OPERATIONS, Grower, Inputs
from support.lemmas.intended import POSSIBLY, Intended, Undefined, Unknown, is_rational, numbers

SOURCE = Path(axioms.__file__).read_text()
TRIVIAL = {"terms": [["number", 0]], "names": [], "hypotheses": [], "conclusions": [[0, "==", 0]]}
# Some axioms speak only of an argument that a certain operation made.
NESTED = [
    *[("probabilities", inner) for inner in ("mix", "occupancy", "compose", "softmax", "peak")],
    *[("probabilities", inner) for inner in ("stationary", "uniform_policy")],
    *[("log_probabilities", inner) for inner in ("softmax", "uniform_distribution")],
    ("log", "exp"),
    ("log", "probabilities"),
]


class Audit:
    """One theory beside one instance. A condition that is true there counts as proved."""

    def __init__(self, seed, table=axioms.AXIOMS):
        self.chance = random.Random(seed)
        self.theory = Theory(Statement(TRIVIAL), table)
        self.terms = self.theory.terms
        self.intended = Intended(self.theory, Inputs(self.chance))
        self.grower = Grower(self.terms, self.chance, OPERATIONS)
        self.confirmed = set()
        functions = [
            ("input", "x", "Real"),
            ("input", "f", "Values"),
            ("input", "q", "ActionValues"),
        ]
        self.functions = [self.theory.meanings[self.theory.define(*term)] for term in functions]

    def run(self, operation):
        """Three calls, so that terms meet: tv(K, L) and tv(L, K), or two projections."""
        for _ in range(3):
            position = self._grown(operation)
            if position is not None and self._define(position) and operation == "tv":
                self._define(self.terms.add("tv", *self.terms.listed[position][:0:-1]))
        for position in self.theory.meanings:
            self._confirm((position, "meaning"), self._is_meant, position)
        lines = dict(self.theory.facts)
        for key, law in self.theory.laws.items():
            lines[key] = Line(law.left(self._function(law.level)), "==")
        for (position, name), line in lines.items():
            described = f"{name} of {self.terms.listed[position]}"
            self._confirm((position, name), self.intended.confirm, line, described)
        return self

    def _grown(self, operation):
        if isinstance(operation, str):
            return self.grower.call(operation, self.chance.choice([1, 1, 2]))
        outer, inner = operation
        position = self.grower.call(inner, 1)
        sort = self.terms.sorts[position]
        return (
            self.terms.add(outer, position)
            if outer == "log" or sorts.has_probabilities(sort)
            else None
        )

    def _define(self, position):
        term = self.terms.listed[position]
        if not all(map(self._define, arguments(term))):
            return False
        if self.chance.random() < 0.5:
            try:
                self.intended[position]
                self.theory.known_defined.add(position)  # as if it stood in a hypothesis
            except (Undefined, Unknown):
                pass
        while position not in self.theory.meanings:
            try:
                self.theory.define(*term)
            except Unproved as missing:
                try:
                    if not self.intended.holds(*missing.condition):
                        return False
                except Unknown:
                    return False
                self.theory.establish(Line(*missing.condition))
        return True

    def _function(self, level):
        x, f = self.functions[0], self.functions[level]
        return f * f * x + f

    def _confirm(self, key, is_tested, *given):
        try:
            if is_tested(*given):
                self.confirmed.add(key)
        except Unknown:
            pass
        except Undefined as reason:
            raise AssertionError(f"a defined term has no meaning: {reason}") from None

    def _is_meant(self, position):
        """The normal form has the term's value, and that value is of the term's sort."""
        sort, meaning = self.terms.sorts[position], self.theory.meanings[position]
        term, value = self.terms.listed[position], self.intended[position]
        if sort == sorts.FEATURES:
            return True
        for s, a in self.intended.sizes.pairs:
            first = value[s if sort.level > 0 else 0][a if sort.level > 1 else 0]
            assert _may_be_equal(value[s][a], first), f"{term} is not of its sort"
        if isinstance(meaning, Kernel):
            for row in filter(is_rational, entries(value)):
                assert (min(row) >= 0, sum(row)) == (True, 1), f"{term} is not a kernel"
            x = self._function(sorts.outcomes(sort).level)
            meaning, value = meaning(x), self.intended.mean(position, self.intended.polynomial(x))
        assert _may_be_equal(self.intended.polynomial(meaning), value), f"{term} is misread"
        return True


def _may_be_equal(first, second):
    return all(POSSIBLY["=="](x - y) for x, y in zip(numbers(first), numbers(second), strict=True))


def places_of_axioms():
    """The lines of the source that state a fact or a law."""
    return {
        node.lineno
        for node in ast.walk(ast.parse(SOURCE))
        if isinstance(node, ast.Call) and getattr(node.func, "attr", "") in ("fact", "law", "needs")
    }


def test_every_operation_has_axioms():
    assert set(axioms.AXIOMS) == {*OPERATIONS, "input", "number"}


@cache
def audited(operation):
    """The lines of the source whose axioms were confirmed, and the kinds of their terms."""
    stated_at, places, kinds = {}, set(), set()

    def recording(method):
        def record(definition, name, *rest, **options):
            frame = sys._getframe()
            while frame.f_code.co_filename != axioms.__file__:
                frame = frame.f_back
            stated_at[definition.position, name] = frame.f_lineno
            return method(definition, name, *rest, **options)

        return record

    with pytest.MonkeyPatch.context() as patch:
        for name in ("fact", "law"):
            patch.setattr(theory.Definition, name, recording(getattr(theory.Definition, name)))
        for seed in range(10):
            stated_at.clear()
            audit = Audit(f"{operation} {seed}").run(operation)
            places |= {stated_at.get(key) for key in audit.confirmed}
            kinds |= {audit.terms.kind(position) for position, _ in audit.confirmed}
    return places, kinds


@pytest.mark.parametrize("operation", [*OPERATIONS, *NESTED], ids=str)
def test_the_axioms_of_an_operation_are_true(operation):
    _, kinds = audited(operation)
    assert kinds >= ({operation} if isinstance(operation, str) else set(operation))


def test_every_fact_law_and_kind_of_input_is_exercised():
    places, kinds = zip(*map(audited, [*OPERATIONS, *NESTED]), strict=True)
    assert places_of_axioms().difference(*places) == set()
    assert set(sorts.INPUTS).difference(*kinds) == set()


PLANTED = [
    ("mix", '"Share": ">=", "Discount"', '"Share": ">", "Discount"'),
    ("apply", "if kind in sorts.DETERMINISTIC:", "if True:"),
    ("apply", 'if kind == "Aggregation":', 'if kind in ("Aggregation", "Chain"):'),
    ("diameter", 'steps, ">=", 0)', 'steps, ">", 0)'),
    ("reciprocal", 'x * x, ">")', 'x * x, ">=")'),
    ("abs", '"==", x, where=x)', '"==", x)'),
    ("sqrt", 'root, ">=", 0)', 'root, ">", 0)'),
    ("log", '"positive argument", x, ">"', '"positive argument", x, ">="'),
    ("exp", 'y, ">=", 1 + x)', 'y, ">", 1 + x)'),
    ("minimum", '_peak(term, term.uses("negative", f))(f)', "_peak(term, f)(f)"),
    ("norm", "_peak(term, absolute)(f)", "_peak(term, f)(f)"),
    (
        "greedy",
        'fact("greedy", pi(Q), ">=", Q)',
        'law("no ties", 2, lambda x: pi(x * x) - pi(x) * pi(x))',
    ),
    ("resolvent", "g * D(pi(P(x))))", "g * D(x))"),
    ("value", '"discounted sum", (1 - g) * V', '"discounted sum", V'),
    ("optimal_value", '"optimality", V, ">="', '"optimality", V, "=="'),
    ("soft_optimal_value", 'term.uses("log_sum_exp", Q))', 'term.uses("maximum", r) + g * V)'),
    ("constrained_value", '    term.needs("feasible budget", budget - least_cost, ">=")\n', ""),
    ("occupancy", "lambda x: mu(D(x))", "lambda x: mu(pi(P(D(x))))"),
    ("bias", '"mean 0", term.uses("stationary", P, pi)(h)', '"mean 0", h'),
    ("hitting_time", "away * (1 + pi(P(T)))", "1 + pi(P(T))"),
    ("mix", "(1 - weight) * K(x) + weight * L(x)", "weight * K(x) + (1 - weight) * L(x)"),
    ("tv", '"at most 1", 1, ">=", t', '"at most 1", 1, ">", t'),
    ("tv", "(1 - t) * C(x) - t * B(x)", "(1 - t) * C(x) - t * A(x)"),
    (("probabilities", "occupancy"), '"softmax", "stationary",', '"softmax", "occupancy",'),
    ("density_ratio", "_needs_positive(term, L)\n    w", "w"),
    ("kl", "Fraction(2) * t * t", "Fraction(3) * t * t"),
    ("entropy", 'term.uses(K.sort.over)), ">=", H', 'term.uses("actions")), ">=", H'),
    ("projection", "nu(other_error * u)", "mu(other_error * u)"),
    ("td_fixed_point", "polynomial(int(on_policy))", "polynomial(1)"),
]


def audit_until_a_fault(operation, table):
    for seed in range(400):
        Audit(f"{operation} {seed}", table).run(operation)


@pytest.mark.parametrize(("operation", "right", "wrong"), PLANTED, ids=[str(p[0]) for p in PLANTED])
def test_a_planted_wrong_axiom_is_caught(operation, right, wrong):
    assert SOURCE.count(right) == 1
    module = {"__package__": axioms.__package__}
    exec(SOURCE.replace(right, wrong), module)
    with pytest.raises(AssertionError, match=r"is false|has no meaning|is misread"):
        audit_until_a_fault(operation, module["AXIOMS"])


def test_taking_every_mixture_for_ergodic_is_caught(monkeypatch):
    monkeypatch.setattr(Terms, "_is_ergodic", lambda terms, i: terms.sorts[i] == sorts.TRANSITIONS)
    monkeypatch.setattr(
        Grower,
        "_weight",
        lambda grower, _: grower.terms.add("probabilities", grower.input("State")),
    )
    with pytest.raises(AssertionError, match=r"is false|has no meaning"):
        audit_until_a_fault(("probabilities", "stationary"), axioms.AXIOMS)
