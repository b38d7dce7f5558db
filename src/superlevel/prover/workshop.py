"""What tactics and hints share: the axioms as knowledge, and the parameters."""

from dataclasses import replace
from fractions import Fraction
from functools import partial, reduce
from typing import Any

from superlevel.checker.lemma.polynomials import Monomial, Polynomial
from superlevel.checker.lemma.sorts import DISTRIBUTION, PAIR_DISTRIBUTION
from superlevel.checker.lemma.statement import Statement
from superlevel.prover.knowledge import Fact, Knowledge, Law
from superlevel.prover.ledger import Ledger, factors_of
from superlevel.prover.parameters import Parameters
from superlevel.prover.searches import Search

# The pool needs no instance of these laws, or gets them in another form from the hints.
_NOT_SEARCHED = ("no variance", "Dynkin's formula", "coupling, first", "coupling, second")
# A resolvent opens many ways on, so these are tried a little later than the others.
_COSTS = {"discounted sum": 1.0, "first step": 0.7}


class Workshop(Ledger):
    def __init__(self, problem: dict[str, Any], lemmas: list[Statement]) -> None:
        super().__init__(problem, lemmas)
        self.unavailable: set[Polynomial] = set()  # standard facts that found no proof here
        self._axioms: dict[int, list[Fact | Law]] = {}
        self._parameters: dict[Any, Parameters] = {}

    def prove(self, goal: Polynomial, sign: str, known: Knowledge) -> Search:
        raise NotImplementedError

    def atoms(self, x: Polynomial, *operations: str) -> list[int]:
        """Those that stand outside every kernel."""
        return sorted(f for f in factors_of(x) if self.operation_of(f) in operations)

    def without_mean(self, goal: Polynomial) -> tuple[int, Polynomial] | None:
        """The distribution and the function, if the goal is the mean of one."""
        parts = self.factors.parts
        means = {parts[f][0] for f in factors_of(goal) if parts[f][1]}
        if len(means) != 1 or any(sum(bool(parts[f][1]) for f in m) > 1 for m in goal.terms):
            return None
        (kernel,) = means
        if self.terms.sorts[kernel] not in (DISTRIBUTION, PAIR_DISTRIBUTION):
            return None
        return kernel, Polynomial(
            (tuple(sorted(x for f in m for x in parts[f][1] or (f,))), c)
            for m, c in goal.terms.items()
        )

    def with_terms(self, known: Knowledge, *positions: int) -> Knowledge:
        """With these terms in view, and all that they use."""
        return replace(known, terms=known.terms.union(*(self.uses[i] for i in positions)))

    def _axioms_of(self, position: int) -> list[Fact | Law]:
        if position not in self._axioms:
            found: list[Fact | Law] = []
            for (term, name), line in self.theory.facts.items():
                if term == position and not line.suppositions:
                    found.append(Fact.of(self.derive("fact", term, name), _COSTS.get(name, 0)))
            for (term, name), law in self.theory.laws.items():
                if term == position and name not in _NOT_SEARCHED:
                    make = partial(self.derive, "law", term, name)
                    found.append(Law(law.level, make, None, cost=_COSTS.get(name, 0)))
            self._axioms[position] = found
        return self._axioms[position]

    def with_axioms(self, known: Knowledge) -> Knowledge:
        """Of the terms in view."""
        more = [each for position in sorted(known.terms) for each in self._axioms_of(position)]
        if known.is_bare:
            more = [x for x in more if isinstance(x, Fact) and len({*x.left.terms} - {()}) == 1]
        return known.plus(*more)

    def parameters(self, known: Knowledge, goal: Polynomial) -> Parameters:
        """A share or a real number that multiplies nothing is better left an unknown."""
        facts = self.with_axioms(known).facts
        inputs = set(map(self.atom_of, self.defined("Discount", "Share", "Real")))
        discounts = set(map(self.atom_of, self.defined("Discount")))
        divisors = {self.atom_of(i): self.arguments(i)[0] for i in self.defined("reciprocal")}
        free = discounts | (inputs & {f for x in divisors.values() for f in factors_of(x)})
        for m in {m for x in [goal, *(fact.left for fact in facts)] for m in x.terms if len(m) > 1}:
            if sum(f not in discounts and f not in divisors for f in m) > 1:
                free |= inputs & set(m)
        free -= known.fixed
        allowed = free | divisors.keys()
        about = tuple(fact for fact in facts if factors_of(fact.left) <= allowed)
        for fact in about:
            atoms = factors_of(fact.left)
            if fact.sign == "==" and not atoms & divisors.keys():
                free -= atoms
        key = frozenset(free), about, len(divisors)
        if key not in self._parameters:
            self._parameters[key] = Parameters(self, free, [fact.step for fact in about])
        return self._parameters[key]

    def term_for(self, x: Polynomial) -> int:
        """A term with this meaning."""
        for position, meaning in self.theory.meanings.items():
            if not self.terms.sorts[position].over and meaning.terms == x.terms:
                return position
        terms = [self._term_for(m, c) for m, c in (x.terms or {(): Fraction(0)}).items()]
        return reduce(partial(self.define, "add"), terms)

    def _term_for(self, m: Monomial, coefficient: Fraction) -> int:
        factors = [self.define("number", coefficient)] * (coefficient != 1 or not m)
        for symbol, inner in map(self.factors.parts.__getitem__, m):
            averaged = inner and self.define("apply", symbol, self._term_for(inner, Fraction(1)))
            factors.append(averaged or symbol)
        return reduce(partial(self.define, "multiply"), factors)
