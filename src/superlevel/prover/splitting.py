"""Proofs by cases: on the side of a norm, and on a part of the parameters' range."""

from dataclasses import replace

from superlevel.checker.lemma.polynomials import Polynomial, total
from superlevel.prover.combining import Combiner
from superlevel.prover.hints import entropy
from superlevel.prover.hints.study import Study
from superlevel.prover.knowledge import Knowledge
from superlevel.prover.ledger import Step, factors_of, monomial, power, powers_of
from superlevel.prover.parameters import Parameters
from superlevel.prover.searches import Search, race
from superlevel.prover.stories import Cases, Reason
from superlevel.prover.workshop import Workshop

_MOST_CUTS = 3  # of the parameters' range, one within another


class Splitting(Workshop):
    def combine(self, goal: Polynomial, sign: str, known: Knowledge) -> Search:
        parameters = self.parameters(known, goal)
        if not parameters.points:  # the facts leave the parameters no room to vary
            fixed = replace(known, fixed=known.fixed | set(parameters.free))
            return (yield from self.combine(goal, sign, fixed)) if parameters.free else None
        combiner = Combiner(parameters, self.with_axioms(known), goal, sign)
        step = yield from combiner.search(until_cut=known.cuts < _MOST_CUTS)
        if step or combiner.cut is None:
            return step
        by_cases = self._by_range(combiner.cut, goal, sign, replace(known, cuts=known.cuts + 1))
        return (yield from race([by_cases, combiner.search(until_cut=False)]))

    def _by_range(self, x: Polynomial, goal: Polynomial, sign: str, known: Knowledge) -> Search:
        """The proof that was found holds where x > 0."""
        inside, outside = self.derive("suppose", x, ">"), self.derive("suppose", -x, ">=")
        above = yield from self.combine(goal, sign, known.plus(inside))
        if above is None:
            return None
        study = Study(self, known.plus(outside))
        if nonnegative := self.parameters(known, goal).proof_of(x, ">="):
            # At the end of its range, a parameter becomes an unknown with an equation.
            outside = self.derive("antisymmetry", nonnegative, outside).told("case")
            atoms = factors_of(x)
            fixed = {f for f in atoms if self.operation_of(f) != "Discount"} or atoms
            study.known = replace(known.plus(outside), fixed=known.fixed | fixed)
            yield from entropy.equal_kernels(study)
        below = yield from self.prove(goal, sign, study.known)
        if below is None:
            return None
        return self.derive("cases", x, above, below).told(
            Cases(((inside, above), (outside, below)))
        )

    def size_to_split(
        self, goal: Polynomial, known: Knowledge, parameters: Parameters
    ) -> int | None:
        """An absolute value or a norm that the goal needs to be small."""
        split = parameters.split(goal).items()
        for atom in self.atoms(goal, "abs") + self.atoms(goal, "norm"):
            if atom not in known.split and any(
                atom in m and not parameters.seems_positive(c) for m, c in split
            ):
                return atom
        return None

    def by_sides(self, atom: int, goal: Polynomial, sign: str, known: Knowledge) -> Search:
        known, cases = replace(known, split=known.split | {atom}), []
        for name in ("attained above", "attained below"):
            equation = self.derive("fact", self.symbol_of(atom), name).told("case")
            ((side, _),) = equation.line.suppositions
            supposed = self.derive("suppose", side, ">=")
            if self.operation_of(atom) == "norm":
                step = yield from self.prove(goal, sign, known.plus(equation))
            else:
                step = yield from self._substituted(
                    atom, equation, goal, sign, known.plus(supposed)
                )
            if step is None or (side, ">=") not in step.line.suppositions:
                return step
            cases.append((equation, step, side))
        (_, above, side), (_, below, _) = cases
        return self.derive("cases", side, above, below).told(Cases(tuple(c[:2] for c in cases)))

    def _substituted(
        self, atom: int, equation: Step, goal: Polynomial, sign: str, known: Knowledge
    ) -> Search:
        """The equation holds only at some points, so it is used where no kernel averages it."""
        size, parts = monomial((atom,)), list(enumerate(powers_of(atom, goal)))
        side = size - equation.left
        step = yield from self.prove(total([x * power(side, k) for k, x in parts]), sign, known)
        if step is None:
            return None
        quotient = [x * power(size, n) * power(side, k - 1 - n) for k, x in parts for n in range(k)]
        return self.sum([step, self.scaled(total(quotient), equation)]).told(
            Reason("by {}", (step,))
        )
