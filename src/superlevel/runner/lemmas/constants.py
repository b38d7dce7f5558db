"""A lemma's least constant, from below by a certified case and from above by a proof."""

import itertools
from dataclasses import replace
from fractions import Fraction
from typing import Any

from superlevel.claims import Verdict
from superlevel.errors import InputError
from superlevel.notation import Lemma
from superlevel.prover import constants
from superlevel.prover.outcome import Outcome, prove
from superlevel.refuter.hunting import Hunt
from superlevel.refuter.judging import Finding, Judge
from superlevel.refuter.rounds import SECOND
from superlevel.refuter.thresholds import Bound, Thresholds, simplest_between
from superlevel.runner.checks.examiner import Examiner, issued
from superlevel.runner.results import Result, Tightened
from superlevel.statement import Statement
from superlevel.statement.typesetting import Typesetter

_SEARCH_SHARE, _PROOF_SHARE = 0.5, 0.2  # of the time; the second is for each try of the prover
_NEAR = Fraction(1, 500)  # how far above the lower end a first guess at the upper may be
_DISCOUNTS = (0.02, 0.1, 0.25, 0.4, 0.55, 0.7, 0.8, 0.9, 0.95, 0.99)


def proved(examiner: Examiner, outcome: Outcome, example: Any) -> Result:
    """The example shows that the hypotheses can be met."""
    result = examiner.result(Verdict.PROVED)
    result.methods, result.proof = ["certified"], outcome.lines()
    result.certificates = issued([outcome.certificate(example)])
    return result


class Bracketing:
    def __init__(self, examiner: Examiner, seconds: float) -> None:
        lemma = examiner.claim
        if not isinstance(lemma, Lemma) or lemma.formula.constant is None:
            raise InputError(
                f"{examiner.entry.id} has no constant to tighten; tighten takes a @lemma with a "
                "parameter such as `c: Constant`"
            )
        self.examiner, self.lemma, self.statement = examiner, lemma, lemma.formula
        self.seconds, self.work = seconds, _PROOF_SHARE * seconds * SECOND
        self.thresholds = Thresholds(self.statement, examiner.own_seed)
        self.found = Tightened(examiner.entry, examiner.seed, self.thresholds.name)
        self.candidate: constants.Candidate | None = None

    def _examiner(self, statement: Statement) -> Examiner:
        entry = replace(self.examiner.entry, value=self.lemma.restated(statement))
        return Examiner(entry, None, self.examiner.seed)

    def run(self, profile: bool = False) -> Tightened:
        discounts = [i for i, (_, kind) in self.statement.inputs.items() if kind == "Discount"]
        if profile and not discounts:
            raise InputError("the plot is against the discount, and this lemma has none")
        self.thresholds.run(_SEARCH_SHARE * self.seconds * SECOND)
        self.found.growth = self.thresholds.growth()
        self.settle_lower()
        self._find_upper()
        if profile:
            self._profile(discounts[0])
        return self.found

    def settle_lower(self) -> None:
        """Certifies the best case so far."""
        if (bound := self.thresholds.best) and self.found.lower is None:
            self.found.refutation = self._refutation(bound)
            self.found.lower = bound.value

    def _find_upper(self) -> None:
        """A failed proof uses all its work, so the nearest guess gets little of it at first."""
        found, guesses = self.found, []
        if found.lower is not None and not found.growth:
            room = _NEAR * abs(found.lower) + Fraction(1, 10**6)
            guesses = [simplest_between(found.lower + Fraction(1, 10**15), found.lower + room)]
            self._try(guesses[0], share=0.25)
            if found.lower > 0:
                guesses.append(
                    simplest_between(found.lower * Fraction(19, 10), found.lower * Fraction(21, 10))
                )
        self.candidate = constants.candidate(self.statement, self.work)
        if self.candidate and not self.candidate.is_number:
            self._try_formula(self.candidate)
        if self.candidate and found.upper is None and not found.growth:
            self._try_largest(self.candidate)
        for guess in guesses:
            if found.upper is None:
                self._try(guess)

    def _refutation(self, bound: Bound) -> Result | None:
        statement, name = self.statement.with_constant(bound.value), self.found.name
        relation = statement.conclusions[self.statement.conclusions.index(bound.relation)]
        case = {key: value for key, value in bound.case.items() if key != name}
        case = Judge(statement).shrinker(Finding(Verdict.REFUTED, relation, case)).run()
        examiner = self._examiner(statement)
        outcome = examiner.examine(case)
        if not outcome or outcome.verdict is not Verdict.REFUTED:
            raise InputError(f"the case for {name} = {bound.value} could not be certified")
        return examiner.finding(outcome, "found")

    def _proved(self, statement: Statement, share: float = 1) -> Result | None:
        outcome = prove(statement, share * self.work)
        hunt = Hunt(statement, self.examiner.own_seed)
        example = outcome.is_proved and (hunt.run(SECOND / 50).example or hunt.run(SECOND).example)
        return proved(self._examiner(statement), outcome, example) if example else None

    def _try(self, value: Fraction, share: float = 1) -> None:
        if proof := self._proved(self.statement.with_constant(value), share):
            self.found.upper, self.found.proof = value, proof

    def _try_formula(self, candidate: constants.Candidate) -> None:
        made = []

        def term(table: Any, image: dict[int, int]) -> int:
            made.append(candidate.term(table, image))
            return made[0]

        statement = self.statement.with_constant(term)
        if proof := self._proved(statement):
            self.found.formula = Typesetter(statement.terms, {}, {}, latex=False).term(made[0])
            self.found.formula_proof = proof

    def _try_largest(self, candidate: constants.Candidate) -> None:
        grid = [Fraction(n, 20) for n in range(1, 20)] + [
            Fraction(1, 10**9),
            1 - Fraction(1, 10**9),
        ]
        points = itertools.islice(itertools.product(grid, repeat=len(candidate.inputs)), 10_000)
        largest = max(value for point in points if (value := candidate.at(list(point))) is not None)
        if abs(largest) < 10**6:
            self._try(
                largest
                if candidate.is_number
                else simplest_between(largest, largest + _NEAR * abs(largest))
            )

    def _profile(self, position: int) -> None:
        for g in _DISCOUNTS:
            bound = Thresholds(self.statement, self.examiner.own_seed, {position: g}).run(
                self.seconds * SECOND / len(_DISCOUNTS)
            )
            discount, proved = Fraction(str(g)), self.found.upper
            if self.found.formula and self.candidate and self.candidate.inputs == [position]:
                proved = self.candidate.at([discount])
            if bound:
                self.found.profile.append((discount, bound.value, proved))


def verdict_with_constant(examiner: Examiner, seconds: float) -> Result:
    """Such a lemma says that some constant will do."""
    try:
        found = Bracketing(examiner, max(seconds, 1)).run()
    except InputError as error:
        return examiner.result(Verdict.ERROR, str(error))
    proof, name = found.proof or found.formula_proof, found.name
    if proof is None or (found.proof is None and found.growth):
        result = examiner.result(Verdict.INCONCLUSIVE, f"no number was proved for {name}")
    else:
        value = found.upper if found.proof else found.formula
        result = replace(proof, entry=examiner.entry, dropped=examiner.dropped)
        result.remarks.append(f"The proof is for {name} = {value}.")
    if found.lower is not None:
        result.remarks.append(
            f"With {name} = {float(found.lower):.6g} it is false; see `superlevel tighten`."
        )
    if found.growth:
        result.remarks.append(found.on_growth)
    return result
