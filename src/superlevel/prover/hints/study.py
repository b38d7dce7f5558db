"""Knowledge while hints are being added to it."""

from collections.abc import Generator
from dataclasses import replace
from typing import Any

from superlevel.checker.lemma.polynomials import Polynomial
from superlevel.prover.knowledge import Fact, Knowledge, Law, Unavailable
from superlevel.prover.ledger import Step
from superlevel.prover.searches import BRIEF, Search, finished, limited
from superlevel.prover.stories import Reason
from superlevel.prover.workshop import Workshop

Work = Generator[float, None, None]


class Study:
    def __init__(self, shop: Workshop, known: Knowledge) -> None:
        self.shop, self.known, self.derive = shop, known, shop.derive
        self.listed, self.meanings = shop.terms.listed, shop.theory.meanings

    def defined(self, *operations: str) -> list[int]:
        return [i for i in sorted(self.known.terms) if self.shop.terms.kind(i) in operations]

    def find(self, *term: Any) -> int | None:
        position = self.shop.terms.positions.get(term)
        return position if position in self.known.terms else None

    def define(self, *term: Any) -> int:
        position = self.shop.define(*term)
        self.known = self.shop.with_terms(self.known, position)
        return position

    def add(self, *more: Fact | Law | Step) -> None:
        self.known = self.known.plus(*more)

    def attempt(self, goal: Polynomial, work: float = BRIEF, *more: Step) -> Search:
        """That the goal is at least 0, by the plain tactics. A proof becomes a fact."""
        plain = replace(self.known.plus(*more), is_enriched=True, is_squared=True)
        step = yield from limited(self.shop.prove(goal, ">=", plain), work)
        self.add(*[step] if step else [])
        return step

    def later(self, goal: Polynomial, known: Knowledge) -> None:
        """A fact with a short proof, which is looked for only if the fact is used."""

        def make() -> Step:
            search = self.shop.prove(goal, ">=", replace(known, is_enriched=True))
            if step := finished(limited(search, 10 * BRIEF)):
                return step
            raise Unavailable(goal)

        if goal not in self.shop.unavailable:
            self.add(Fact(goal, ">=", make))

    def name(self, nonnegative: Step) -> Step:
        """Gives an atom to a quantity that is at least 0, so that it can multiply inequalities.

        Returns the atom's definition.
        """
        definition = self.derive(
            "fact", self.define("named", self.shop.term_for(nonnegative.left)), "definition"
        )
        self.add(self.shop.sum([nonnegative, definition]).told(Reason("by {}", (nonnegative,))))
        return definition
