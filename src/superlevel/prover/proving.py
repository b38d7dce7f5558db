"""A whole statement: its terms shown defined, then its steps, then its conclusions."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from superlevel.checker import Invalid
from superlevel.checker.lemma.statement import Relation as Sides
from superlevel.checker.lemma.statement import Statement as CheckedStatement
from superlevel.checker.lemma.statement import Term
from superlevel.checker.lemma.theory import Condition, Unproved
from superlevel.checker.meter import SHORT_BUDGET, TooLarge, metered
from superlevel.prover import hints
from superlevel.prover.hints import products
from superlevel.prover.hints.study import Study
from superlevel.prover.knowledge import Knowledge, Unavailable
from superlevel.prover.ledger import Step, factors_of
from superlevel.prover.searches import BRIEF, Search, finished, limited, race
from superlevel.prover.stories import Reason
from superlevel.prover.tactics import Tactics
from superlevel.statement import Citation, Relation, Statement
from superlevel.statement.data import below, moved_term
from superlevel.statement.typesetting import Typesetter

WORK = 8_000_000  # for each relation; about as many microseconds
_IN_FULL = 1.5  # times WORK, after which the other relations get only a small share of it
_BEFORE_ASKING = 600_000


class Obstacle(Exception):
    """Why no proof can go on, in words."""


@dataclass
class Library:
    """The proofs of cited lemmas, each after those that it cites."""

    statements: list[CheckedStatement] = field(default_factory=list)
    written: list[dict[str, Any]] = field(default_factory=list)

    def number_of(self, citation: Citation, work: float) -> int:
        problem = citation.statement.problem
        if problem not in [entry["statement"] for entry in self.written]:
            attempt = Attempt(citation.statement, work, self)
            if not attempt.run():
                raise Obstacle(f"the cited lemma {citation.name} is not proved")
            self.written.append({"statement": problem, **attempt.shop.written()})
            self.statements.append(CheckedStatement(problem))
        return [entry["statement"] for entry in self.written].index(problem)


class Attempt:
    def __init__(
        self,
        statement: Statement,
        work: float = WORK,
        library: Library | None = None,
        tactics: type[Tactics] = Tactics,
    ) -> None:
        self.statement, self.work, self.library = statement, work, library or Library()
        self.shop = tactics(statement.problem, self.library.statements)
        self.image: dict[int, int] = {}  # the position of each term in the proof
        self.known = Knowledge()
        self.proved: dict[Relation, Step] = {}
        self.conditions: list[tuple[int, Step]] = []  # why terms are defined
        self.obstacles: list[str] = []
        # Asked once, when a proof is slow to come. If it says so, the attempt ends.
        self.is_hopeless: Callable[[], bool] | None = None
        self._spent = 0.0

    def run(self) -> bool:
        statement = self.statement
        try:
            self._take_hypotheses()
        except Obstacle as obstacle:
            self.obstacles.append(str(obstacle))
            return False
        pending = list(statement.citations)
        for relation in (*statement.steps, *statement.conclusions):
            try:
                pending = [citation for citation in pending if not self._cited(citation)]
                self._relation(relation)
            except Obstacle as obstacle:
                self.obstacles.append(str(obstacle))
        self.obstacles += [f"the hypotheses of {each.name} were not shown" for each in pending]
        return all(conclusion in self.proved for conclusion in statement.conclusions)

    def witness(self, example: dict[str, Any]) -> dict[str, Any]:
        return {"lemmas": self.library.written, **self.shop.written(), "example": example}

    def _hinted(self, search: Callable[[Knowledge], Search]) -> Search:
        """With the standard hints; and again, without any that could not be proved."""
        while True:
            try:
                return (yield from search((yield from hints.standard(self.shop, self.known))))
            except Unavailable as fact:
                self.shop.unavailable.add(fact.left)
                yield 10 * BRIEF

    def _found(self, search: Callable[[Knowledge], Search], share: float) -> Step | None:
        is_late = self._spent > _IN_FULL * self.work
        turns = limited(self._hinted(search), share * self.work / (30 if is_late else 1))
        try:
            while self.work:
                with metered(SHORT_BUDGET):  # so that no single turn runs away
                    self._spent += next(turns)
                if self.is_hopeless and self._spent > _BEFORE_ASKING:
                    self.work, self.is_hopeless = 0 if self.is_hopeless() else self.work, None
        except StopIteration as stop:
            step: Step | None = stop.value
            return step
        return None

    def _keep(self, step: Step) -> None:
        self.shop.keep(step)
        self.known = self.known.plus(step)

    def _take_hypotheses(self) -> None:
        self._define(list(self.statement.inputs))
        for number, hypothesis in enumerate(self.statement.hypotheses):
            self._define([hypothesis.left, hypothesis.right])
            self._keep(self.shop.derive("hypothesis", number))

    def _define(self, positions: list[int]) -> None:
        for position in below(self.statement.terms, positions):
            moved = moved_term(self.statement.terms[position], self.image)
            while position not in self.image:
                try:
                    with metered(SHORT_BUDGET):
                        self.image[position] = self.shop.define(*moved)
                except Unproved as missing:
                    self._show_defined(missing, moved, position)
            self.known = self.shop.with_terms(self.known, self.image[position])

    def _show_defined(self, missing: Unproved, term: Term, position: int) -> None:
        shop, (left, sign) = self.shop, missing.condition
        divisor = shop.theory.meanings[term[2]] if term[0] == "divide" else None
        self.known = shop.with_terms(self.known, *map(shop.symbol_of, factors_of(left)))

        def search(known: Knowledge) -> Search:
            if divisor is None:
                return shop.prove(left, sign, known)
            return shop.either_sign(divisor, known)

        step = None
        if left.constant is None:
            step = finished(limited(search(self.known), BRIEF))
            step = step or self._found(search, 1 / 8)
        if step is None:
            shown = Typesetter.of(self.statement).formula(position)[0]
            raise Obstacle(
                f"{shown} was not shown to be defined ({str(missing).partition(': ')[2]})"
            )
        self._keep(step)
        self.conditions.append((position, step))
        if divisor is not None:
            shop.keep(shop.product([step, step]))

    def _condition(self, relation: Relation) -> Condition:
        self._define([relation.left, relation.right])
        sides = Sides(self.image[relation.left], relation.sign, self.image[relation.right])
        return self.shop.theory.condition(sides)

    def _relation(self, relation: Relation) -> None:
        goal, sign = self._condition(relation)

        def search(known: Knowledge) -> Search:
            ways = [self.shop.prove(goal, sign, known)]
            if self.proved or self.statement.citations:  # it may follow from those alone
                bare = Study(self.shop, replace(self.known, is_bare=True, is_enriched=True))
                products.squares(bare)
                ways.insert(0, self.shop.prove(goal, sign, bare.known))
            return race(ways)

        if step := self._found(search, 1 if relation in self.statement.conclusions else 1 / 2):
            self._keep(step)
            self.proved[relation] = step

    def _cited(self, citation: Citation) -> bool:
        """Whether the citation is dealt with. One whose hypotheses are not yet proved waits."""
        cited, shop = citation.statement, self.shop
        try:
            number = self.library.number_of(citation, self.work)
            self._define(list(citation.image.values()))
        except Obstacle as obstacle:
            self.obstacles.append(str(obstacle))
            return True
        values = [self.image[citation.image[position]] for position in cited.inputs]
        for value, (_, kind) in zip(values, cited.inputs.values(), strict=True):
            if kind.startswith("Positive"):
                self.known = shop.with_terms(self.known, shop.define("probabilities", value))
        premises: list[Step] = []
        pending = list(range(len(cited.conclusions)))
        while pending:
            try:
                step = shop.derive("cite", number, values, pending[0])
            except Unproved as missing:
                premise = self._found(partial(shop.prove, *missing.condition), 1 / 8)
                if premise is None:
                    return False
                shop.keep(premise)
                premises.append(premise)
            except TooLarge:
                raise
            except Invalid as reason:
                self.obstacles.append(f"{citation.name} is cited, but {reason}")
                return True
            else:
                given = ", given " * bool(premises) + " and ".join(["{}"] * len(premises))
                self._keep(step.told(Reason(f"the lemma {citation.name}{given}", tuple(premises))))
                del pending[0]
        return True
