"""The pool of consequences that a linear program combines into a proof.

It grows backwards from the goal. A monomial that must be cancelled, with a given sign, is a need.
Expanding a need adds each fact or law that can meet it, averaged and multiplied to fit, and the
other monomials of those become needs in turn, smallest first.
"""

import heapq
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from superlevel.checker.lemma.polynomials import Monomial, Polynomial, level
from superlevel.checker.lemma.sorts import outcomes
from superlevel.prover.knowledge import Fact, Knowledge, Law
from superlevel.prover.ledger import ONE, Ledger, Step, monomial
from superlevel.prover.parameters import Parameters
from superlevel.prover.stories import Placed

# Kernels to apply, innermost first, each with the monomial that multiplies the result.
Context = tuple[tuple[int, Monomial], ...]
Need = tuple[Monomial, int]
NEGATIVE_OR_UNKNOWN, NONNEGATIVE, POSITIVE = 0, 1, 2
_MOST_NEW_KERNELS = 12  # in a need, beyond the goal's
DEPTH_COST, DEGREE_COST = 0.7, 1.0


@dataclass(eq=False)
class Source:
    """A fact, or a law at one argument, as monomials with coefficients in the parameters."""

    origin: Fact | Law | None  # None stands for 1 > 0
    argument: Monomial
    monomials: list[Monomial]
    coefficients: list[Polynomial]
    values: list[float]  # at the first point
    sign: str
    level: int


class Item(NamedTuple):
    source: Source
    cofactor: Monomial
    context: Context
    monomials: list[Monomial]  # the source's, in their place
    column: dict[Monomial, float]
    sign: str


def times(a: Monomial, b: Monomial) -> Monomial:
    return tuple(sorted(a + b)) if a and b else a or b


def over(m: Monomial, divisor: Monomial) -> Monomial | None:
    if len(divisor) == len(m):
        return () if m == divisor else None
    rest = list(m)
    for factor in divisor:
        if factor not in rest:
            return None
        rest.remove(factor)
    return tuple(rest)


def _averagers(ledger: Ledger, in_view: frozenset[int]) -> list[tuple[tuple[int, int], Context]]:
    """Every policy, and every stationary distribution, with the levels that it goes from and to."""
    terms = ledger.terms
    found: list[tuple[tuple[int, int], Context]] = []
    for position in sorted(in_view & ledger.theory.symbols.keys()):
        if ledger.is_policy(position):
            found.append(((2, 1), ((position, ()),)))
        if terms.kind(position) == "stationary":
            found.append(((1, 0), ((position, ()),)))
            if (policy := terms.listed[position][2]) in ledger.theory.symbols:
                found.append(((2, 0), ((policy, ()), (position, ()))))
    return found


class Pool:
    def __init__(self, parameters: Parameters, knowledge: Knowledge, only_equations: bool) -> None:
        self.parameters, self.ledger = parameters, parameters.ledger
        self.parts, self.sorts = self.ledger.factors.parts, self.ledger.terms.sorts
        self.only_equations = only_equations
        self.items: list[Item] = []
        self.costs: dict[Need, float] = {}  # of reaching each need
        self.expanded: set[Need] = set()
        self.room, self.size, self.degree = 0, 0, 1  # the goal's level, kernels and atoms
        self.work = 0
        self._heap: list[tuple[float, int, Need]] = []
        self._made: dict[tuple[Source, Monomial, Context], Item | None] = {}
        self._matches: dict[Monomial, list[tuple[Source, float, Monomial, Context]]] = {}
        self._averages: dict[tuple[int, Monomial], Monomial] = {}
        self._measures: dict[Monomial, tuple[int, int]] = {(): (0, 0)}
        self._positivity: dict[Monomial, int] = {(): POSITIVE}
        self._instances: dict[tuple[Law, Monomial], Source] = {}
        self._facts: dict[int, list[tuple[Monomial, float, Source]]] = {}  # by a factor
        self._signs: dict[int, Fact] = {}
        self._templates: dict[Law, list[tuple[Monomial, Context, Polynomial, float]]] = {}
        self._heads: dict[tuple[int, ...], dict[tuple[Law, Monomial], None]] = {}
        self._averagers = _averagers(self.ledger, knowledge.terms)
        self._one = Source(None, (), [()], [ONE], [1.0], ">", 0)
        for fact in knowledge.facts:
            if fact.sign == "==" or not only_equations:
                self._index_fact(fact)
        for law in knowledge.laws:
            self._index_law(law)

    def _index_fact(self, fact: Fact) -> None:
        split = self.parameters.split(fact.left)
        values = [self.parameters.at(c, self.parameters.points[0]) for c in split.values()]
        source = Source(fact, (), [*split], [*split.values()], values, fact.sign, fact.left.level)
        self.work += 10 + 10 * len(fact.left.terms)
        if fact.sign != "==" and len(split) == 1 and not fact.is_local:
            ((m, coefficient),) = split.items()
            if len(m) == 1 and coefficient == ONE:
                if m[0] not in self._signs or fact.sign == ">":
                    self._signs[m[0]] = fact
                return
        for m, value in zip(split, values, strict=True):
            if m:
                self._facts.setdefault(max(m, key=lambda f: f % 3), []).append((m, value, source))

    def _index_law(self, law: Law) -> None:
        hole = self.ledger.factors.factor(-law.level, (), law.level)  # no term has that position
        self._templates[law] = []
        self.work += 200
        for m, coefficient in self.parameters.split(law.make(monomial((hole,))).left).items():
            context, inner = next((c, n) for c, n, own in self._sites(m, (), m) if hole in own)
            beside = over(inner, (hole,)) or ()
            value = self.parameters.at(coefficient, self.parameters.points[0])
            self._templates[law].append((beside, context, coefficient, value))
            head = tuple(kernel for kernel, _ in reversed(context))
            inside = tuple(f for f in beside if f % 3 == law.level)
            if (head or inside) and (law.heads is None or head in law.heads):
                self._heads.setdefault(head, {})[law, inside] = None

    # Monomials

    def placed(self, m: Monomial, cofactor: Monomial, context: Context) -> Monomial:
        m = times(m, cofactor)
        for kernel, beside in context:
            averaged = self._averages.get((kernel, m))
            if averaged is None:
                averaged = self.ledger.factors.averaged(kernel, self.sorts[kernel], m)
                self._averages[kernel, m] = averaged
            m = times(averaged, beside) if beside else averaged
        return m

    def measure(self, m: Monomial) -> tuple[int, int]:
        """How many kernels it applies, and how many atoms it has."""
        if m not in self._measures:
            inners = [self.parts[f][1] for f in m]
            self._measures[m] = (
                sum(1 + self.measure(inner)[0] for inner in inners if inner),
                sum(self.measure(inner)[1] if inner else 1 for inner in inners),
            )
        return self._measures[m]

    def _sign_parts(self, m: Monomial) -> Iterator[tuple[int, int, int]]:
        """Each factor, whether it is taken once or squared, and how positive that is."""
        for factor in dict.fromkeys(m):
            inner, fact = self.parts[factor][1], self._signs.get(factor)
            known = (NONNEGATIVE + (fact.sign == ">")) if fact else inner and self.positivity(inner)
            if known:
                yield from [(factor, 1, known)] * m.count(factor)
            else:
                yield from [(factor, 2, NONNEGATIVE)] * (m.count(factor) // 2)
                yield from [(factor, 1, NEGATIVE_OR_UNKNOWN)] * (m.count(factor) % 2)

    def positivity(self, m: Monomial) -> int:
        if m not in self._positivity:
            self._positivity[m] = min(known for _, _, known in self._sign_parts(m))
        return self._positivity[m]

    def _sites(
        self, m: Monomial, context: Context, own: Monomial
    ) -> Iterator[tuple[Context, Monomial, Monomial]]:
        """Each place in a monomial: its context, all that stands there or could be moved in, and
        the factors that stand there.
        """
        yield context, m, own
        for factor in dict.fromkeys(own):
            kernel, inner = self.parts[factor]
            if inner:
                rest = over(m, (factor,)) or ()
                moves = 1 if self.sorts[kernel].over == "actions" else 0
                stays = tuple(f for f in rest if f % 3 > moves)
                within = times(inner, tuple(f for f in rest if f % 3 <= moves))
                yield from self._sites(within, ((kernel, stays), *context), inner)

    # Growth

    def _instance(self, law: Law, argument: Monomial) -> Source:
        if (law, argument) not in self._instances:
            besides, contexts, coefficients, values = zip(*self._templates[law], strict=True)
            placed = [self.placed(argument, b, c) for b, c in zip(besides, contexts, strict=True)]
            self._instances[law, argument] = Source(
                law, argument, placed, [*coefficients], [*values], "==", max(map(level, placed))
            )
            self.work += 20
        return self._instances[law, argument]

    def _laws_for(self, factor: int, head: tuple[int, ...] = ()) -> Iterator[Source]:
        kernel, inner = self.parts[factor]
        if inner and len(head) < 4:
            for law, inside in self._heads.get((*head, kernel), ()):
                if (argument := over(inner, inside)) and level(argument) <= law.level:
                    yield self._instance(law, argument)
            for deeper in dict.fromkeys(inner):
                yield from self._laws_for(deeper, (*head, kernel))

    def _matching(self, m: Monomial) -> Iterator[tuple[Source, float, Monomial, Context]]:
        """Each source with a monomial that can be made m, and that monomial's coefficient."""
        for context, here, own in self._sites(m, (), m):
            room = outcomes(self.sorts[context[0][0]]).level if context else 2
            found = [
                entry for factor in dict.fromkeys(own) for entry in self._facts.get(factor, ())
            ]
            instances = [(f, source) for f in dict.fromkeys(own) for source in self._laws_for(f)]
            for law, inside in self._heads.get((), ()):
                argument = over(tuple(f for f in own if f % 3), inside)
                if argument and level(argument) <= law.level:
                    instances.append((inside[0], self._instance(law, argument)))
            for factor, source in instances:
                pairs = zip(source.monomials, source.values, strict=True)
                found += [(part, value, source) for part, value in pairs if factor in part]
            self.work += 8 + 2 * len(found)
            for part, value, source in found:
                is_local = isinstance(source.origin, Fact) and source.origin.is_local
                if (is_local and context) or (cofactor := over(here, part)) is None:
                    continue
                if source.level <= room:
                    yield source, value, cofactor, context
                if source.level > max(level(here), 0 if context else self.room) and not is_local:
                    for means in self._means(source.level, level(here)):
                        *inner, (last, _) = means
                        yield source, value, (), (*inner, (last, cofactor), *context)

    def _means(self, high: int, low: int) -> list[Context]:
        """Ways to average a fact down to the level of the monomial that called for it."""
        return [means for sorts, means in self._averagers if sorts == (high, low)]

    def _item(self, source: Source, cofactor: Monomial, context: Context) -> Item | None:
        key = source, cofactor, context
        if key in self._made:
            return self._made[key]
        self._made[key], sign = None, source.sign
        if sign != "==":
            known = min(map(self.positivity, [cofactor, *(beside for _, beside in context)]))
            if not known:
                return None
            sign = sign if known == POSITIVE else ">="
        monomials = [self.placed(m, cofactor, context) for m in source.monomials]
        self.work += 8 + len(monomials) * (3 + len(context))
        column = self.column(monomials, source.values)
        if not column or max(self.measure(m)[1] for m in column) > 3 * self.degree + 1:
            return None
        item = self._made[key] = Item(source, cofactor, context, monomials, column, sign)
        self.items.append(item)
        return item

    @staticmethod
    def column(monomials: list[Monomial], values: list[float]) -> dict[Monomial, float]:
        column = dict(zip(monomials, values, strict=True))
        if len(column) < len(monomials):
            column = dict.fromkeys(monomials, 0.0)
            for m, value in zip(monomials, values, strict=True):
                column[m] += value
        return {m: value for m, value in column.items() if abs(value) > 1e-11}

    def weight(self, need: Need) -> float:
        size, degree = self.measure(need[0])
        return self.costs[need] + size + DEGREE_COST * max(degree - self.degree, 0) ** 2

    def want(self, m: Monomial, sign: int, cost: float = 0) -> None:
        need = m, sign
        if self.measure(m)[0] > self.size + _MOST_NEW_KERNELS:
            return
        if need not in self.expanded and cost < self.costs.get(need, cost + 1):
            self.costs[need] = cost
            heapq.heappush(self._heap, (self.weight(need), len(self.costs), need))
            if sign > 0 and not self.only_equations:
                self._item(self._one, m, ())

    def expand(self, need: Need) -> None:
        m, sign = need
        self.expanded.add(need)
        if m not in self._matches:
            self._matches[m] = list(self._matching(m))
        for source, value, cofactor, context in self._matches[m]:
            way = 1 if value * sign > 0 else -1
            if (way > 0 or source.sign == "==") and (item := self._item(source, cofactor, context)):
                cost = self.costs[need] + DEPTH_COST + (source.origin.cost if source.origin else 0)
                cost += 1.5 * (not context and source.level > max(self.room, level(m)))
                for other, x in item.column.items():
                    if other != m:
                        self.want(other, -1 if x * way > 0 else 1, cost)
                self.work += 4 * len(item.column)

    def grow(self, count: int) -> bool:
        """Until there are so many items. False once no need is left."""
        while self._heap and len(self.items) < count:
            need = heapq.heappop(self._heap)[2]
            if need not in self.expanded:
                self.expand(need)
        return bool(self._heap)

    # Proofs of items

    def sign_proof(self, m: Monomial) -> Step:
        ledger, steps = self.ledger, []
        for factor, count, _ in self._sign_parts(m):
            kernel, inner = self.parts[factor]
            if count == 2:
                steps.append(ledger.derive("square", monomial((factor,))))
            elif factor in self._signs:
                steps.append(self._signs[factor].step)
            else:
                steps.append(
                    ledger.derive("apply", ledger.theory.symbols[kernel], self.sign_proof(inner))
                )
        return ledger.product(steps)

    def in_place(self, step: Step, cofactor: Monomial, context: Context) -> Step:
        ledger = self.ledger

        def multiplied(step: Step, m: Monomial) -> Step:
            if not m or step.sign == "==":
                return ledger.scaled(monomial(m), step)
            return ledger.product([self.sign_proof(m), step])

        story, step = Placed(step, cofactor, context), multiplied(step, cofactor)
        for kernel, beside in context:
            step = multiplied(ledger.derive("apply", ledger.theory.symbols[kernel], step), beside)
        return step.told(story)
