"""Ways to prove one goal, which take turns: combine facts directly, or restate the goal first."""

from collections.abc import Iterator
from dataclasses import replace

from superlevel.checker.lemma.polynomials import Polynomial, total
from superlevel.checker.lemma.sorts import DISTRIBUTION
from superlevel.checker.lemma.theory import IMPLIED_BY
from superlevel.prover import hints
from superlevel.prover.hints import distances, products, support, values
from superlevel.prover.hints.study import Study
from superlevel.prover.knowledge import Knowledge
from superlevel.prover.ledger import factors_of, monomial, power, powers_of
from superlevel.prover.parameters import Parameters, factorised
from superlevel.prover.searches import BRIEF, Search, favoured, limited, race
from superlevel.prover.splitting import Splitting
from superlevel.prover.stories import Reason


class Tactics(Splitting):
    def prove(self, goal: Polynomial, sign: str, known: Knowledge) -> Search:
        """`goal sign 0`."""
        for fact in known.facts:
            if fact.sign in IMPLIED_BY[sign] and fact.left == goal:
                return fact.step
        parameters = self.parameters(known, goal)
        if sign != "==" and parameters.covers(goal) and (step := parameters.proof_of(goal, sign)):
            return step
        if step := (yield from self._clear_divisor(goal, sign, known, parameters)):
            return step
        return (yield from race(self._ways(goal, sign, known, parameters)))

    def _ways(
        self, goal: Polynomial, sign: str, known: Knowledge, parameters: Parameters
    ) -> Iterator[Search]:
        if sign == "==":
            yield self.combine(goal, sign, known)
            yield self._both_ways(goal, known)
            yield self._enriched(goal, sign, known)
            return
        if (atom := self.size_to_split(goal, known, parameters)) is not None:
            yield self.by_sides(atom, goal, sign, known)
            if self.symbol_of(atom) in products.inner_absolute_values(Study(self, known)):
                yield self._enriched(goal, sign, replace(known, split=known.split | {atom}))
            return
        study = Study(self, known)
        distances.events(study, goal)
        known = study.known
        yield self.combine(goal, sign, known)
        if goal.level:
            yield self._at_worst_point(goal, sign, known)
        elif pointwise := self.without_mean(goal):
            yield self._pointwise(*pointwise, sign, known)
        if sign == ">" and (mean := support.mean_with_full_support(study, goal)):
            yield self._positive_somewhere(*mean, goal, known)
        if not known.is_enriched:
            yield self._enriched(goal, sign, known)
            yield self._by_largest_gaps(goal, sign, known)
            if distances.nearby_resolvents(study) and self._is_second_order(goal):
                yield favoured(self._by_occupancies(goal, sign, known))
        if max(map(len, parameters.split(goal)), default=0) > 1:
            yield self._by_factors(goal, sign, known, parameters)
        if sign == ">=" and not known.is_squared:
            yield self._by_squaring(goal, known, parameters)
        for atom in [f for f in self.atoms(goal, "abs") if f not in known.split][:1]:
            yield self.by_sides(atom, goal, sign, known)

    def _is_second_order(self, goal: Polynomial) -> bool:
        small = ("maximum", "norm", "tv", "Share", "Real", "apply")
        return any(sum(self.operation_of(f) in small for f in m) > 1 for m in goal.terms)

    def _enriched(self, goal: Polynomial, sign: str, known: Knowledge) -> Search:
        if known.is_enriched:
            return None
        yield -BRIEF
        richer = yield from hints.enriched(self, known, goal)
        return None if richer is None else (yield from self.prove(goal, sign, richer))

    def _by_largest_gaps(self, goal: Polynomial, sign: str, known: Knowledge) -> Search:
        yield -3 * BRIEF
        study = Study(self, known)
        values.largest_gaps(study)
        return None if study.known == known else (yield from self.combine(goal, sign, study.known))

    def _by_occupancies(self, goal: Polynomial, sign: str, known: Knowledge) -> Search:
        yield -BRIEF
        if goal.level == 1:
            return (yield from self._at_worst_point(goal, sign, known, by_occupancies=True))
        study = Study(self, known)
        for start in sorted(self._means(goal, DISTRIBUTION)):
            yield from distances.nearby_occupancies(study, start)
        return None if study.known == known else (yield from self.combine(goal, sign, study.known))

    def _both_ways(self, goal: Polynomial, known: Knowledge) -> Search:
        yield -BRIEF / 4
        above = yield from self.prove(goal, ">=", known)
        below = above and (yield from self.prove(-goal, ">=", known.plus(above)))
        if not above or not below:
            return None
        story = Reason("by {} and {}", (above, below))
        return self.derive("antisymmetry", above, below).told(story)

    def _clear_divisor(
        self, goal: Polynomial, sign: str, known: Knowledge, parameters: Parameters
    ) -> Search:
        """Multiplies by a divisor that is more than parameters, once its sign is known."""
        inverses = [f for f in self.atoms(goal, "reciprocal") if f not in parameters.ratios]
        if not inverses:
            return None
        inverse = max(inverses, key=self.symbol_of)
        divisor, parts = self.arguments(self.symbol_of(inverse))[0], powers_of(inverse, goal)
        positive = yield from limited(self.either_sign(divisor, known), 8 * BRIEF)
        if positive is None:
            return None
        factor, top = self.product([positive] * (len(parts) - 1)), len(parts) - 1
        cleared = total([x * power(divisor, top - k) for k, x in enumerate(parts)])
        cleared = cleared if factor.left == power(divisor, top) else -cleared
        step = yield from self.prove(cleared, sign, known.plus(positive))
        if step is None:
            return None
        result = self.derive("cancel", goal, factor, self.restated(step, goal * factor.left))
        return result.told(Reason("{}, divided by what {} shows to be positive", (step, positive)))

    def either_sign(self, x: Polynomial, known: Knowledge, sign: str = ">") -> Search:
        return race(self.prove(way * x, sign, known) for way in (1, -1))

    def _at_worst_point(
        self, goal: Polynomial, sign: str, known: Knowledge, by_occupancies: bool = False
    ) -> Search:
        yield -BRIEF / 2
        study = Study(self, known)
        least = study.define("minimum", self.term_for(goal))
        distances.events(study, goal)
        if by_occupancies:
            start = study.define("peak", study.define("negative", study.listed[least][1]))
            yield from distances.nearby_occupancies(study, start)
        step = yield from self.combine(study.meanings[least], sign, study.known)
        if step is None:
            return None
        everywhere = self.sum([self.derive("fact", least, "bound"), step])
        return everywhere.told(Reason("by {}, at every point", (step,)))

    def _means(self, goal: Polynomial, *sorts: object) -> set[int]:
        """The outermost kernels of these sorts."""
        parts = [self.factors.parts[f] for f in factors_of(goal)]
        found = {kernel for kernel, inner in parts if inner and self.terms.sorts[kernel] in sorts}
        # A norm that has been split is the value at its peak.
        peaks = (i for f in self.atoms(goal, "norm") for i in self.uses[self.symbol_of(f)])
        return found or {
            i for i in peaks if self.terms.sorts[i] in sorts and self.terms.kind(i) == "peak"
        }

    def _pointwise(self, kernel: int, goal: Polynomial, sign: str, known: Knowledge) -> Search:
        yield -BRIEF
        atom = self.size_to_split(goal, known, self.parameters(known, goal))
        if atom is None:
            step = yield from self._at_worst_point(goal, sign, known)
        else:
            step = yield from self.by_sides(atom, goal, sign, known)
        if step is None:
            return None
        averaged = self.derive("apply", self.theory.symbols[kernel], step)
        return averaged.told(Reason("{}, averaged by {}", (step, kernel)))

    def _positive_somewhere(
        self, mu: int, x: Polynomial, goal: Polynomial, known: Knowledge
    ) -> Search:
        nonnegative = yield from self.prove(x, ">=", known)
        if nonnegative is None:
            return None
        study = Study(self, known.plus(nonnegative))
        largest = study.define("maximum", self.term_for(x))
        somewhere = yield from self.combine(study.meanings[largest], ">", study.known)
        if somewhere is None:
            return None
        _, positive, bound = support.bound_by_mean(study, mu, nonnegative)
        step = self.derive("cancel", goal, positive, self.sum([bound, somewhere]))
        return step.told(Reason("by {} and {}", (bound, somewhere)))

    def _by_factors(
        self, goal: Polynomial, sign: str, known: Knowledge, parameters: Parameters
    ) -> Search:
        """A product has the sign of its factors."""
        constant, factors = factorised(goal)
        if sum(count for x, count in factors if not parameters.covers(x)) < 2:
            return None
        steps = []
        for x, count in factors:
            if count % 2 == 0 and sign == ">=":
                steps += [self.derive("square", x)] * (count // 2)
                continue
            step = yield from self.either_sign(x, known, sign)
            if step is None:
                return None
            steps += [step] * count
            constant *= (1 if step.left == x else -1) ** count
        if constant < 0:
            return None
        signs = tuple(dict.fromkeys(steps))
        story = Reason("the product of " + " and ".join(["{}"] * len(signs)), signs)
        return self.scaled(constant, self.product(steps)).told(story)

    def _by_squaring(self, goal: Polynomial, known: Knowledge, parameters: Parameters) -> Search:
        """For a bound that is a multiple of a square root."""
        roots = set(self.atoms(goal, "sqrt"))
        split = parameters.split(goal).items()
        larger = total(
            [monomial(m) * c for m, c in split if roots & set(m) and parameters.seems_positive(c)]
        )
        if not larger.terms:
            return None
        study, smaller = Study(self, replace(known, is_squared=True)), larger - goal
        positive = yield from study.attempt(larger)
        if positive is None:
            return None
        products.squares(study, [smaller])
        squares = yield from self.prove(larger * larger - smaller * smaller, ">=", study.known)
        if squares is None:
            return None
        story = Reason("the square root of {}", (squares,))
        return self.from_squares(smaller, positive, squares).told(story)
