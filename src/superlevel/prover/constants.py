"""The least constant that the pool proves, as a rational function of the parameters."""

from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction
from functools import partial, reduce
from typing import Any, cast

import numpy as np

from superlevel.checker.lemma.polynomials import Polynomial
from superlevel.checker.lemma.statement import Terms
from superlevel.checker.lemma.theory import Line
from superlevel.checker.meter import TooLarge
from superlevel.exact.numbers import from_flint, to_flint
from superlevel.prover.combining import Combiner
from superlevel.prover.knowledge import Knowledge
from superlevel.prover.ledger import Step, powers_of
from superlevel.prover.parameters import Parameters, Ratio, positive_factors
from superlevel.prover.programs import Program, exact_weights
from superlevel.prover.proving import Attempt
from superlevel.prover.searches import Search
from superlevel.prover.tactics import Tactics
from superlevel.statement import Statement


class Candidate:
    """A formula for the constant, which still has to be proved."""

    def __init__(self, parameters: Parameters, ratio: Ratio, statement: Statement) -> None:
        self.ratio, self.parameters = ratio, parameters
        numbered = {number: position for position, number in statement.numbering.items()}
        self.inputs = [numbered[parameters.ledger.symbol_of(f)] for f in parameters.free]
        self.is_number = ratio.top.is_constant() and ratio.bottom.is_constant()

    def at(self, values: list[Fraction]) -> Fraction | None:
        point = list(map(to_flint, values or [Fraction(0)]))
        bottom = self.ratio.bottom(*point)
        return from_flint(self.ratio.top(*point) / bottom) if bottom else None

    def term(self, table: Terms, image: dict[int, int]) -> int:
        """Factored, as a person would write it."""
        above, top = self._factors(self.ratio.top, table, image)
        below, bottom = self._factors(self.ratio.bottom, table, image)
        product = _product(table, above / below, top)
        if not bottom:
            return product
        return table.add("divide", product, _product(table, Fraction(1), bottom))

    def _factors(self, x: Any, table: Terms, image: dict[int, int]) -> tuple[Fraction, list[int]]:
        inputs = [image[i] for i in self.inputs]
        constant, factors = positive_factors(x, lambda each: self.parameters.orientation(each) > 0)
        return constant, [_power(table, _sum(table, each, inputs), n) for each, n in factors]


def _sum(table: Terms, x: Any, inputs: list[int]) -> int:
    """A polynomial as a term, with what it adds before what it subtracts."""

    def term(powers: tuple[int, ...], coefficient: Any) -> int:
        atoms = [_power(table, i, n) for i, n in zip(inputs, powers, strict=True) if n]
        return _product(table, from_flint(coefficient), atoms)

    first, *others = sorted(x.terms(), key=lambda each: (each[1] < 0, sum(each[0])))
    total = term(*first)
    for powers, c in others:
        total = table.add("add" if c > 0 else "subtract", total, term(powers, abs(c)))
    return total


def _power(table: Terms, base: int, exponent: int) -> int:
    if exponent == 1:
        return base
    return table.add("power", base, table.add("number", Fraction(int(exponent))))


def _product(table: Terms, constant: Fraction, factors: list[int]) -> int:
    factors = [table.add("number", constant)] * (constant != 1 or not factors) + factors
    return reduce(partial(table.add, "multiply"), factors)


class _Minimiser(Combiner):
    """Where the goal is a + c b, finds the least c, and lets the other goals go on. No
    certificate is ever written of such an attempt.
    """

    def least(self, constant: int, found: Callable[[Ratio], None]) -> Search:
        fixed, scaled = powers_of(constant, self.goal)
        self.seed(fixed)
        self.seed(scaled)
        count, patience, best = 24, 3, None
        while patience:
            more = self.pool.grow(count)
            ratio = self._least_here(fixed, scaled)
            best, count = ratio or best, 2 * max(count, len(self.pool.items))
            patience = (patience - (best is not None)) * more
            yield self._spent()
        if best is None:
            return None
        found(best)
        return Step(Line(self.goal, ">="), "unproved", ())

    def _least_here(self, fixed: Polynomial, scaled: Polynomial) -> Ratio | None:
        items, coefficients = self.pool.items, self.parameters.coefficients
        columns = [*self.columns(self.point), self._floats(-scaled, self.point)]
        program = Program.of(
            columns, [*(i.sign == "==" for i in items), False], self._floats(fixed, self.point)
        )
        support = sorted(program.solve(np.append(self.costs() / 1e5, 1)) or ())
        self.pool.work += program.work
        if len(items) not in support:
            return None
        exact = [*(self.exact_column(items[j]) for j in support[:-1]), coefficients(-scaled)]
        weights = exact_weights(exact, coefficients(fixed))
        return (weights or {}).get(len(support) - 1)


class _Survey(Tactics):
    """The tactics, with each goal that holds the constant minimised instead of proved."""

    constant = -1
    found: list[tuple[Parameters, Ratio]]

    def combine(self, goal: Polynomial, sign: str, known: Knowledge) -> Search:
        parts = powers_of(self.constant, goal)
        if len(parts) != 2:
            return (yield from super().combine(goal, sign, known))
        parameters = self.parameters(known, goal)
        if not parameters.points:
            return None
        minimiser = _Minimiser(parameters, self.with_axioms(known), parts[0], ">=")
        minimiser.goal = goal
        return (
            yield from minimiser.least(self.constant, lambda x: self.found.append((parameters, x)))
        )


def candidate(statement: Statement, work: float) -> Candidate | None:
    attempt = Attempt(statement, work, tactics=_Survey)
    survey = cast(_Survey, attempt.shop)
    survey.constant = survey.atom_of(statement.numbering[cast(int, statement.constant)])
    survey.found = []
    attempt.known = replace(attempt.known, fixed=frozenset([survey.constant]))
    try:
        if not attempt.run() or not survey.found:
            return None
    except (TooLarge, RecursionError):
        return None

    def size(found: tuple[Parameters, Ratio]) -> float:
        parameters, ratio = found
        return parameters.values(ratio.top)[0] / parameters.values(ratio.bottom)[0]

    return Candidate(*max(survey.found, key=size), statement)
