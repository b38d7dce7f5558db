"""A case on which a lemma's hypotheses hold, and a conclusion fails."""

from collections.abc import Callable
from typing import Any

from ..intervals import Real, high, low, shown
from ..meter import pay_for_reading
from ..reading import counted, fields, index
from ..refusal import need
from .evaluation import WITNESSED, Evaluation
from .instance import Sizes, Table, charge
from .statement import Relation, Statement, arguments, spelled

# When a relation is certainly true of a difference, and when it is certainly false.
_HOLDS: dict[str, Callable[[Real], bool]] = {
    "==": lambda x: low(x) == high(x) == 0,
    "<=": lambda x: high(x) <= 0,
    "<": lambda x: high(x) < 0,
    ">=": lambda x: low(x) >= 0,
    ">": lambda x: low(x) > 0,
}
_FAILS = {"==": ("<", ">"), "<=": (">",), "<": (">=",), ">=": ("<",), ">": ("<=",)}


class Case:
    """An instance on which the hypotheses hold, and the values of the terms of `relations`."""

    def __init__(self, statement: Statement, written: Any, relations: list[Relation]) -> None:
        states, actions, inputs, witnesses = fields(
            written, "the case", "states", "actions", "inputs", "witnesses"
        )
        self.sizes, terms = Sizes(states, actions), statement.terms
        self.values: dict[int, Table] = {}
        given = fields(inputs, "the inputs", *statement.inputs.values())
        for (position, name), value in zip(statement.inputs.items(), given, strict=True):
            kind = terms.kind(position)
            self.values[position] = self.sizes.read_input(value, kind, spelled(name))
        needed = sorted(terms.under(statement.hypotheses + relations) - set(statement.inputs))
        witnessed = [str(position) for position in needed if terms.kind(position) in WITNESSED]
        fields(witnesses, "the witnesses", *witnessed)
        evaluation = Evaluation(self.sizes)
        for position in needed:
            term = terms.listed[position]
            if term[0] == "number":
                self.values[position] = evaluation.constant(term[1])
            else:
                sorts = [terms.sorts[i] for i in arguments(term)]
                values = [self.values[i] for i in arguments(term)]
                witness = witnesses.get(str(position))
                self.values[position] = evaluation.of(term[0], sorts, values, witness)
        for hypothesis in statement.hypotheses:
            holds = all(self.is_so(hypothesis, hypothesis.sign, *at) for at in self.sizes.pairs)
            need(holds, f"the case does not meet the hypothesis {statement.worded(hypothesis)}")

    def sides(self, relation: Relation, s: int, a: int) -> tuple[Real, Real]:
        return self.values[relation.left][s][a], self.values[relation.right][s][a]

    def is_so(self, relation: Relation, sign: str, s: int, a: int) -> bool:
        left, right = self.sides(relation, s, a)
        charge(1, left, right)
        return _HOLDS[sign](left - right)

    def __str__(self) -> str:
        states, actions = len(self.sizes.states), len(self.sizes.actions)
        return f"a case with {counted(states, 'state')} and {counted(actions, 'action')}"


def refutation(problem: Any, witness: Any) -> str:
    pay_for_reading(problem, witness)
    statement = Statement(problem)
    written, which, state, action = fields(
        witness, "the witness", "case", "conclusion", "state", "action"
    )
    failed = statement.conclusions[index(which, "conclusion", len(statement.conclusions))]
    case = Case(statement, written, [failed])
    s = index(state, "state", len(case.sizes.states))
    a = index(action, "action", len(case.sizes.actions))
    fails = any(case.is_so(failed, sign, s, a) for sign in _FAILS[failed.sign])
    need(fails, "the conclusion does not fail where the witness says")
    level = max(statement.terms.sorts[side].level for side in (failed.left, failed.right))
    place = ["", f" at state {s}", f" at state {s} and action {a}"][level]
    left, right = map(shown, case.sides(failed, s, a))
    met = " that meets every hypothesis" if statement.hypotheses else ""
    return (
        f'This is false: "{statement}" On {case}{met}, {statement.worded(failed)} fails{place}: '
        f"the left side is {left}, and the right side is {right}."
    )
