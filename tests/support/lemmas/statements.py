"""Random statements, and what every engine must agree on about them."""

import json
import random
from contextlib import suppress
from fractions import Fraction

import numpy as np
from flint import arb, ctx

from superlevel import checker
from superlevel.checker import Invalid
from superlevel.checker.intervals import Interval, high, low
from superlevel.checker.lemma import sorts
from superlevel.checker.lemma.evaluation import Evaluation as CheckedEvaluation
from superlevel.checker.lemma.statement import RELATIONS, Terms, arguments
from superlevel.claims import Verdict
from superlevel.prover.outcome import prove
from superlevel.refuter import exact_cases
from superlevel.refuter.hunting import Hunt
from superlevel.statement import Relation, Statement
from superlevel.statement.arithmetic import FLOATS, PRECISION, Undecided, Undefined
from superlevel.statement.evaluation import Evaluation, ExactCase, Meaningless, to_array
from superlevel.statement.primitives import Domain
from superlevel.statement.typesetting import sentence
from support.lemmas.drawing import GIVES, Grower, Inputs
from support.lemmas.intended import numbers
from support.lemmas.truths import TRUTHS

STATED = sorted(sorts.IN_STATEMENTS)


def wild(chance, operation=None):
    """Relations between unrelated terms. The first side uses the operation."""
    grower = Grower(Terms(), chance)
    terms = grower.terms

    def any_function():
        return grower.of_sort(sorts.Sort(chance.randrange(3)), 2)

    left = grower.call(operation or chance.choice(STATED), 2)
    if terms.sorts[left].over:
        left = terms.add("apply", left, grower.of_sort(sorts.outcomes(terms.sorts[left]), 1))
    right = chance.choice([any_function, lambda: grower.number(0), lambda: terms.add("norm", left)])
    conclusion = Relation(left, chance.choice(RELATIONS), right())
    hypotheses = tuple(
        Relation(any_function(), chance.choice(RELATIONS[1:]), any_function())
        for _ in range(chance.random() < 0.25)
    )
    return Statement(tuple(terms.listed), (conclusion,), hypotheses)


CHANGES = ("none", "none", "scale", "strict", "kind", "operation", "argument", "hypothesis")


def near_a_truth(chance):
    """A true lemma about drawn terms, with at most one small change, which may make it false."""
    while True:
        with suppress(Invalid):  # the change broke a sort
            return _changed(TRUTHS[chance.choice(sorted(TRUTHS))], chance.choice(CHANGES), chance)


def _changed(truth, change, chance):
    grower, image = Grower(Terms(), chance), {}
    terms = grower.terms
    calls = [i for i, term in enumerate(truth.terms) if arguments(term)]
    chosen = chance.choice(list(truth.inputs) if change == "kind" else calls)
    for position, term in enumerate(truth.terms):
        here, sort = change if position == chosen else "", truth.sorts[position]
        operation, used = term[0], [image[i] for i in arguments(term)]
        if here == "kind":
            image[position] = grower.of_sort(sort, 0)
        elif operation == "input":
            is_kept = chance.random() < 0.7
            image[position] = terms.add(*term) if is_kept else grower.of_kind(term[2], 1)
        elif operation == "number":
            image[position] = terms.add(*term)
        else:
            if here == "operation":
                given = tuple(truth.sorts[i] for i in arguments(term))
                alike = [name for name in STATED if given in GIVES[sort].get(name, ())]
                operation = chance.choice(alike)
            if here == "argument":
                place = chance.randrange(len(used))
                used[place] = grower.of_sort(terms.sorts[used[place]], 1)
            image[position] = terms.add(operation, *used)
    relation = chance.choice(truth.conclusions).moved(image)
    left, sign, right = relation.left, relation.sign, relation.right
    if change == "scale":
        right = terms.add("multiply", grower.number(chance.choice(["99/100", "101/100"])), right)
    if change == "strict":
        sign = {"<=": "<", ">=": ">", "==": "<", "<": "<=", ">": ">="}[sign]
    hypotheses = [each.moved(image) for each in truth.hypotheses]
    if change == "hypothesis":
        added = Relation(grower.of_sort(sorts.Sort(chance.randrange(3)), 1), ">=", grower.number(0))
        hypotheses = hypotheses[1:] if hypotheses else [added]
    return Statement(tuple(terms.listed), (Relation(left, sign, right),), tuple(hypotheses))


def drawn(seed):
    chance = random.Random(seed)
    return wild(chance) if chance.random() < 0.3 else near_a_truth(chance)


# The three readings


def compare_readings(statement, chance):
    """On two cases of one shape. Returns the operations on whose values all three agreed."""
    inputs, agreed = Inputs(chance), set()
    cases = [inputs.case(statement) for _ in range(2)]
    batch = _batched(statement, cases)
    for member, case in enumerate(cases):
        exact, checked = ExactCase(statement, case), {}
        for position in statement.under(statement.relations):
            term = statement.terms[position]
            try:
                with ctx.workprec(PRECISION):
                    exact.compute([position])
            except Undecided:
                break
            except Undefined:
                with suppress(Invalid):
                    checked_value(exact, position, checked, inputs.sizes)
                    raise AssertionError(f"only the checker gives {term} a meaning") from None
                break
            if term[0] == "input" and term[2] == "Features":
                checked[position] = inputs.sizes.read_input(case[term[1]], term[2], term[1])
                continue
            values = _full(exact.values[position], exact.domain, 0)
            if any(abs(float(x)) > 1e6 for x in values):
                break  # exp of this is beyond floats, and beyond the checker
            checked[position] = checked_value(exact, position, checked, inputs.sizes)
            floats = _full(batch.values[position], batch.domain, member)
            for x, y, z in zip(values, numbers(checked[position]), floats, strict=True):
                assert _overlap(x, y), f"the checker reads {term} differently"
                assert abs(float(x) - z) <= 1e-6 * (1 + abs(z)), f"floats read {term} differently"
            agreed.add(term[0])
    return agreed


def _batched(statement, cases):
    names = {position: name for position, (name, _) in statement.inputs.items()} | statement.ties
    given = {
        i: np.concatenate(
            [to_array(case[name], statement.sorts[i]).astype(float) for case in cases], -1
        )
        for i, name in names.items()
    }
    batch = Evaluation(statement, Domain(FLOATS, cases[0]["states"], cases[0]["actions"]), given)
    with np.errstate(all="ignore"):
        batch.compute(statement.under(statement.relations))
    return batch


def _full(array, domain, member):
    return list(domain.spread(array, 2)[..., member % array.shape[-1]].flat)


def checked_value(exact, position, checked, sizes):
    term, on = exact.statement.terms[position], CheckedEvaluation(sizes)
    if term[0] == "input":
        return sizes.read_input(exact.case[term[1]], term[2], term[1])
    if term[0] == "number":
        return on.constant(term[1])
    given = [exact.statement.sorts[i] for i in arguments(term)]
    return on.of(term[0], given, [checked[i] for i in arguments(term)], witness_of(exact, position))


def witness_of(exact, position):
    return exact._written(exact.witnesses[position]) if position in exact.witnesses else None


def _overlap(exact, checked):
    if not isinstance(exact, arb):
        value = Fraction(int(exact.p), int(exact.q))
        return low(checked) <= value <= high(checked) and high(checked) - low(checked) < 1e-9
    with ctx.workprec(2 * PRECISION):
        ends = [arb(x.numerator) / x.denominator for x in (low(checked), high(checked))]
        is_narrow = not isinstance(checked, Interval) or ends[1] - ends[0] < 1e-9
        return exact.overlaps(ends[0].union(ends[1])) and is_narrow


# Proof against refutation


def failure(statement, cases):
    """A case that meets the hypotheses, on which a conclusion fails or has no meaning."""
    for case in cases:
        exact = ExactCase(statement, case)
        try:
            if exact.meets_hypotheses() and any(map(exact.failure, statement.conclusions)):
                return case
        except Meaningless:
            return case
        except Undecided:
            continue
    return None


def degenerate_cases(statement, chance, count):
    return (Inputs(chance).case(statement) for _ in range(count))


def verdict(statement, seed, proof_work, search_work):
    """Runs the prover and the search in full, whatever the other says, and checks certificates."""
    for latex in (False, True):
        assert sentence(statement, latex)
    outcome, progress = prove(statement, proof_work), Hunt(statement, seed).run(search_work)
    found = progress.finding
    outcome.remarks()
    if outcome.is_proved:
        assert not found, f"proved, and yet {found}"
        case = failure(statement, degenerate_cases(statement, random.Random(seed), 8))
        assert case is None, f"proved, and yet it fails on {case}"
        outcome.lines()
        if progress.example is None:
            return "proved, with no example"
        checker.check(json.loads(outcome.certificate(progress.example).to_json()))
        return "proved"
    if found and found.verdict is Verdict.REFUTED:
        exact = ExactCase(statement, found.case)
        exact.meets_hypotheses()
        certificate = exact_cases.refutation(exact, found.relation, exact.failure(found.relation))
        checker.check(json.loads(certificate.to_json()))
        return "refuted"
    return "undefined" if found else "open"
