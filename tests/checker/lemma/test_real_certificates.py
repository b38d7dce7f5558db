"""What the prover and the search write: true line by line, and sound when any field is changed."""

import json
import random
import re
from contextlib import suppress
from fractions import Fraction
from functools import cache
from pathlib import Path

import numpy as np
import pytest

from superlevel import checker
from superlevel.checker import meter
from superlevel.checker.lemma import axioms, rules, sorts
from superlevel.checker.lemma.statement import Statement as CheckedStatement
from superlevel.notation import *
from superlevel.prover.outcome import prove
from superlevel.refuter import exact_cases
from superlevel.refuter.hunting import Hunt
from superlevel.statement import Relation, Statement
from superlevel.statement.evaluation import ExactCase
from support import soundness
from support.lemmas import statements
from support.lemmas.drawing import OPERATIONS, Inputs
from support.lemmas.intended import Intended
from support.lemmas.truths import TRUTHS
from support.places import ROOT


@cache
def proof_of(name):
    statement = TRUTHS[name]
    outcome = prove(statement)
    assert outcome.is_proved
    cases = statements.degenerate_cases(statement, random.Random(0), 200)
    return outcome.certificate(next(c for c in cases if ExactCase(statement, c).meets_hypotheses()))


@pytest.mark.parametrize("name", TRUTHS)
def test_every_line_of_a_real_proof_is_true(name):
    certificate, lemmas = proof_of(name), []
    for entry in [*certificate.witness["lemmas"], certificate.witness]:
        statement = CheckedStatement(entry.get("statement", certificate.problem))
        proof = rules.Proof(statement, lemmas)
        proof.check(entry["terms"], entry["lines"])
        lemmas.append(statement)
    hypotheses = list(map(proof.theory.condition, statement.hypotheses))
    chance, confirmed = random.Random(name), 0
    while confirmed < 5:
        intended = Intended(proof.theory, Inputs(chance))
        if all(intended.holds(*each) for each in hypotheses):
            for number, line in enumerate(proof.lines):
                intended.confirm(line, f"line {number}")
            confirmed += 1


def test_these_proofs_use_every_rule_and_a_small_part_of_the_budget(monkeypatch):
    certificates = list(map(proof_of, TRUTHS))
    used = {line[0] for each in certificates for line in each.witness["lines"]}
    assert used == {"define", *rules.RULES}
    monkeypatch.setattr(meter, "SHORT_BUDGET", meter.SHORT_BUDGET // 20)
    assert all(checker.check(json.loads(each.to_json())) for each in certificates)


# Field by field


def exact(written):
    return tuple(map(exact, written)) if isinstance(written, list) else Fraction(written)


def read(problem):
    terms = [
        (
            operation,
            *(rest if operation == "input" else map(exact if operation == "number" else int, rest)),
        )
        for operation, *rest in problem["terms"]
    ]
    conclusions, hypotheses = (
        tuple(Relation(int(left), sign, int(right)) for left, sign, right in problem[part])
        for part in ("conclusions", "hypotheses")
    )
    return Statement(tuple(terms), conclusions, hypotheses)


def case_of(statement, written):
    """The witnesses only say how ties are broken."""
    case = {"states": int(written["states"]), "actions": int(written["actions"])}
    case |= {name: exact(value) for name, value in written["inputs"].items()}
    ties = {name: written["witnesses"].get(str(i)) for i, name in statement.ties.items()}
    return case | {name: exact(policy) for name, policy in ties.items() if policy}


def keeps_its_promises(statement, case):
    tests = {
        "Discount": lambda x: 0 < x < 1,
        "Rewards": lambda table: all(0 <= x <= 1 for row in table for x in row),
        "Policy": lambda table: all(min(row) >= 0 and sum(row) == 1 for row in table),
        "Transitions": lambda table: all(map(tests["Policy"], table)),
        "Values": lambda values: len(values) == case["states"],
        "ActionValues": lambda table: len(table) == case["states"],
    }
    return all(tests[kind](case[name]) for name, kind in statement.inputs.values())


def is_refuted(document):
    statement, witness = read(document["problem"]), document["witness"]
    case = ExactCase(statement, case_of(statement, witness["case"]))
    relation = statement.conclusions[int(witness["conclusion"])]
    point = int(witness["state"]), int(witness["action"])
    shape = case.case["states"], case.case["actions"]
    smaller, larger = (np.broadcast_to(side, shape)[point] for side in case.sides(relation))
    fails = {"<": smaller >= larger, "<=": smaller > larger}[relation.sign]
    return fails and case.meets_hypotheses() and keeps_its_promises(statement, case.case)


@cache
def withstands_a_search(problem):
    statement = read(json.loads(problem))
    cases = statements.degenerate_cases(statement, random.Random(0), 20)
    return not statements.failure(statement, cases) and not Hunt(statement, 0).run(2e4).finding


def is_not_refuted(document):
    """A search, where the other kinds have a recomputation: a theorem has none."""
    statement = read(document["problem"])
    case = case_of(statement, document["witness"]["example"])
    has_example = (
        keeps_its_promises(statement, case) and ExactCase(statement, case).meets_hypotheses()
    )
    return has_example and withstands_a_search(json.dumps(document["problem"]))


def strict_singh_yee(P: Transitions, r: Rewards, U: Values, g: Discount):
    best, pi = optimal_value(P, r, g), greedy(r + g * P(U))
    assume(norm(U - best) > 0)
    return best - value(P, r, pi, g) < 2 * g / (1 - g) * norm(U - best)


def tighter_pinsker(pi: Policy, other: Policy):
    return 2.5 * tv(pi, other) ** 2 <= kl(pi, other)


@cache
def refutation_of(name):
    statement = lemma(globals()[name]).formula
    hunt = Hunt(statement, 0)
    found = hunt.run(5e6).finding
    case = ExactCase(statement, found.case)
    case.meets_hypotheses()
    return exact_cases.refutation(case, found.relation, case.failure(found.relation))


@pytest.mark.parametrize("name", ["strict_singh_yee", "tighter_pinsker"])
def test_a_changed_refutation_is_refused_or_still_true(name):
    soundness.assert_sound(refutation_of(name), is_refuted)


@pytest.mark.parametrize("name", ["strictly_positive", "squares"])
def test_a_changed_proof_is_refused_or_still_true(name):
    soundness.assert_sound(proof_of(name), is_not_refuted)


WORDS = [*OPERATIONS, *sorts.INPUTS, *rules.RULES, "input", "number", "==", "<", "<=", ">", ">="]


def fuzzed(certificate, chance):
    """Words and positions are swapped for others, which gets deeper than a wrong type does."""
    document = json.loads(certificate.to_json())
    places = [(path, value) for path, value in soundness.places(document) if len(path) > 1]
    for path, value in chance.sample(places, chance.choice([1, 1, 2, 3])):
        alike = [other for _, other in places if type(other) is type(value)]
        options = [WORDS if value in WORDS else alike, [*soundness.replacements(value), 10**30]]
        with suppress(LookupError, TypeError):
            parent = document
            for key in path[:-1]:
                parent = parent[key]
            parent[path[-1]] = json.loads(
                json.dumps(chance.choice(chance.choices(options, [4, 1])[0]))
            )
    return document


@pytest.mark.parametrize("name", [*TRUTHS, "strict_singh_yee", "tighter_pinsker"])
def test_a_fuzzed_certificate_raises_only_invalid_and_proves_nothing_false(name):
    certificate = proof_of(name) if name in TRUTHS else refutation_of(name)
    chance, refusals = random.Random(name), 0
    for _ in range(25):
        document = fuzzed(certificate, chance)
        try:
            said = checker.check(document)
        except checker.Invalid:
            refusals += 1
        else:
            is_new_theorem = name in TRUTHS and said != certificate.statement
            assert not is_new_theorem or withstands_a_search(json.dumps(document["problem"]))
    assert refusals


def test_the_page_names_every_kind_operation_rule_fact_and_law():
    page = (ROOT / "certificates" / "LEMMAS.md").read_text()
    source = Path(axioms.__file__).read_text()
    stated = re.findall(r'\.(?:fact|law|needs)\("([^"]+)"', source)
    named = {*re.findall(r"`([^`\n]+)`", page), *re.findall(r"\*([^*\n]+)\*", page)}
    assert {*sorts.INPUTS, *OPERATIONS, *rules.RULES, *stated} - named == set()
    for example in re.findall(r"```json\n(.*?)```", page, re.DOTALL):
        assert checker.check(json.loads(example))
