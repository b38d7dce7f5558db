"""What an exact case says about a relation."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from superlevel.claims import Verdict
from superlevel.refuter.rounding import is_equation, mended
from superlevel.refuter.shrinking import Shrinker
from superlevel.statement import Relation, Statement
from superlevel.statement.arithmetic import Undecided
from superlevel.statement.evaluation import Case, ExactCase, Meaningless


@dataclass(frozen=True)
class Finding:
    """An exact case that meets the hypotheses, on which the relation fails or has no meaning."""

    verdict: Verdict
    relation: Relation
    case: Case


class Judge:
    """Decides exact cases."""

    def __init__(self, statement: Statement) -> None:
        self.statement, self.evaluations = statement, 0
        self.mends_until = math.inf  # a number of evaluations
        has_equations = any(is_equation(statement, each) for each in statement.hypotheses)
        by_ease = sorted(statement.inputs, key=lambda i: (bool(statement.sorts[i].over), -i))
        self._menders = [
            statement.inputs[i][0] for i in by_ease if has_equations and i != statement.constant
        ]

    def admitted(self, case: Case) -> ExactCase | None:
        """The case if it meets the hypotheses, after mending one input if they are equations."""
        for name in [None, *self._menders * (self.evaluations < self.mends_until)]:
            candidate = case if name is None else mended(self.statement, case, name)
            self.evaluations += 1 if name is None else 1 + np.size(np.array(case[name], object))
            try:
                if candidate and (exact := ExactCase(self.statement, candidate)).meets_hypotheses():
                    self._menders.sort(key=lambda other: other != name)
                    return exact
            except Undecided:
                continue
        return None

    def first_admitted(self, cases: Iterable[Case]) -> Case | None:
        return next((exact.case for exact in map(self.admitted, cases) if exact), None)

    def finding(self, relation: Relation, case: Case) -> Finding | None:
        try:
            exact = self.admitted(case)
            if exact is None or exact.failure(relation) is None:
                return None
        except Meaningless:
            return Finding(Verdict.UNDEFINED, relation, exact.case) if exact else None
        except Undecided:
            return None
        is_step = relation not in self.statement.conclusions
        return Finding(Verdict.PROOF_GAP if is_step else Verdict.REFUTED, relation, exact.case)

    def shrinker(self, found: Finding) -> Shrinker:
        def keeps(case: Case) -> Case | None:
            other = self.finding(found.relation, case)
            return other.case if other and other.verdict is found.verdict else None

        return Shrinker(self.statement, found.case, keeps)
