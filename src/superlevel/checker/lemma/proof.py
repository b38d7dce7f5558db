"""A proof of a lemma, for every finite MDP."""

from typing import Any

from ..meter import pay_for_reading
from ..reading import fields
from .refutation import Case
from .rules import Proof
from .statement import Statement, some


def proof(problem: Any, witness: Any) -> str:
    pay_for_reading(problem, witness)
    cited, terms, lines, example = fields(
        witness, "the witness", "lemmas", "terms", "lines", "example"
    )
    lemmas: list[Statement] = []
    for entry in [*some(cited, "lemmas"), {"statement": problem, "terms": terms, "lines": lines}]:
        stated, *written = fields(entry, "a lemma", "statement", "terms", "lines")
        statement = Statement(stated)
        Proof(statement, lemmas).check(*written)
        lemmas.append(statement)
    case = Case(statement, example, [])  # contradictory hypotheses would prove anything
    met = f" The hypotheses hold on {case}." if statement.hypotheses else ""
    return f'This is true, and every term of its conclusion is defined: "{statement}"{met}'
