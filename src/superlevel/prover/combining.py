"""One attempt at a goal: grow a pool, solve a linear program, and lift its solution to a proof."""

from collections.abc import Iterator
from functools import reduce
from typing import Any

import numpy as np

from superlevel.checker.lemma.polynomials import Monomial, Polynomial, total
from superlevel.prover.knowledge import Fact, Knowledge, Law
from superlevel.prover.ledger import ONE, Step, monomial
from superlevel.prover.parameters import Parameters, Point, Ratio, gcd
from superlevel.prover.pool import Context, Item, Pool
from superlevel.prover.programs import Program, exact_weights
from superlevel.prover.searches import Search
from superlevel.prover.stories import Combination

_STRICT: Any = "strict"  # a row in which the weights of strict inequalities add up to 1
_FIRST_POOL, _GROWTH, _LARGEST_POOL = 24, 1.6, 60_000
_TURN = 500  # items, after which other searches may go


class Combiner:
    def __init__(self, parameters: Parameters, knowledge: Knowledge, goal: Polynomial, sign: str):
        self.parameters, self.ledger = parameters, parameters.ledger
        self.goal, self.sign = goal, sign
        self.pool = Pool(parameters, knowledge, only_equations=sign == "==")
        self.point = parameters.points[0]  # the hardest one so far
        self.pool.room = goal.level
        sizes, degrees = zip((0, 1), *map(self.pool.measure, parameters.split(goal)), strict=True)
        self.pool.size, self.pool.degree = max(sizes), max(degrees)
        self.seed(goal)
        self.pool.want((), 1)
        for fact in knowledge.facts if sign == ">" else ():  # one of these must be used
            if fact.sign == ">" and not parameters.covers(fact.left):
                self.seed(-fact.left)
                self.seed(fact.left)
        self.cut: Polynomial | None = None  # a proof was found for where this is above 0
        self._failed: set[frozenset[int]] = set()

    def seed(self, x: Polynomial) -> None:
        for m, value in self._floats(x, self.point).items():
            self.pool.want(m, 1 if value > 0 else -1)

    def _floats(self, x: Polynomial, point: Point) -> dict[Monomial, float]:
        split = self.parameters.split(x)
        return Pool.column([*split], [self.parameters.at(c, point) for c in split.values()])

    def _spent(self) -> float:
        work = self.pool.work + self.parameters.work
        self.pool.work = self.parameters.work = 0
        return work

    def search(self, until_cut: bool) -> Search:
        """With `until_cut`, it stops once it has a proof for a part of the parameters' range."""
        more = True
        while more and len(self.pool.items) < _LARGEST_POOL:
            wanted = max(_FIRST_POOL, int(_GROWTH * len(self.pool.items)))
            while more := self.pool.grow(min(wanted, len(self.pool.items) + _TURN)):
                if len(self.pool.items) >= wanted:
                    break
                yield self._spent()
            step = self._attempt()
            yield self._spent()
            if step or (until_cut and self.cut):
                return step
        return None

    def columns(self, point: Point) -> list[dict[Monomial, float]]:
        items = self.pool.items
        if point is self.parameters.points[0]:
            return [item.column for item in items]
        distinct = {id(c): c for item in items for c in item.source.coefficients}
        values = {key: self.parameters.at(c, point) for key, c in distinct.items()}
        self.pool.work += 6 * len(items)
        return [
            Pool.column(item.monomials, [values[id(c)] for c in item.source.coefficients])
            for item in items
        ]

    def costs(self) -> Any:
        return np.array([1 + 0.1 * len(item.context) for item in self.pool.items])

    def _supports(self, point: Point) -> Iterator[list[int]]:
        """A short proof at this point; then the one that leaves the most slack in the goal."""
        items, columns, goal = self.pool.items, self.columns(point), self._floats(self.goal, point)
        free, costs = [item.sign == "==" for item in items], self.costs()
        if self.sign == ">":
            marked = [
                c | {_STRICT: 1.0} if i.sign == ">" else c
                for c, i in zip(columns, items, strict=True)
            ]
            negated = {m: -x for m, x in goal.items()}
            program = Program.of([*marked, negated], [*free, False], {_STRICT: 1.0})
            costs = np.append(costs, 0)
        else:
            program = Program.of(columns, free, goal)
        slack = [
            j for j, item in enumerate(items) if not item.source.origin and item.cofactor in goal
        ]
        self.pool.work += len(program.rows) // 2
        for _ in range(1 + (bool(slack) and self.sign == ">=")):
            weights = program.solve(costs)
            self.pool.work += program.work
            if weights is None:
                return
            yield sorted(j for j in weights if j < len(items))
            costs = costs / 1e4
            costs[slack] = -1

    def _attempt(self) -> Step | None:
        """Each failure names a point at which to try again. If all are solved, a cut is offered."""
        cuts: list[Polynomial] = []
        for _ in range(3):
            elsewhere = None
            for support in self._supports(self.point):
                elsewhere = self.point
                if frozenset(support) not in self._failed:
                    step, elsewhere = self._lift([self.pool.items[j] for j in support], cuts)
                    if step:
                        return step
                    self._failed.add(frozenset(support))
            if elsewhere is None:
                return None
            if elsewhere is self.point:
                break
            self.point = elsewhere
        self.cut = min(cuts, key=lambda x: len(x.terms), default=None)
        return None

    def exact_column(self, item: Item) -> dict[Monomial, Ratio]:
        column: dict[Monomial, Ratio] = {}
        for m, coefficient in zip(item.monomials, item.source.coefficients, strict=True):
            ratio = self.parameters.ratio(coefficient)
            column[m] = column[m] + ratio if m in column else ratio
        return column

    def _weights(self, items: list[Item]) -> dict[int, Ratio] | None:
        self.pool.work += 150 * len(items)
        columns = list(map(self.exact_column, items))
        return exact_weights(columns, self.parameters.coefficients(self.goal))

    def _lift(self, items: list[Item], cuts: list[Polynomial]) -> tuple[Step | None, Point]:
        """The proof, or else a point at which these items give none. A factor of a weight whose
        sign is in the way goes into `cuts`.
        """
        parameters, weights = self.parameters, self._weights(items)
        if weights is None:
            return None, self.point
        bottoms = (weight.bottom for weight in weights.values())
        scale = reduce(lambda a, b: a * b / a.gcd(b), bottoms, parameters.one)
        here = parameters.points.index(self.point)
        scale = scale * parameters.orientation(scale, here)
        tops = {j: w.top * (scale / w.bottom) for j, w in sorted(weights.items())}
        signed = {j: top for j, top in tops.items() if items[j].sign != "=="}
        signs = {
            j: (self.sign == items[j].sign == ">" and parameters.sign(top, strict=True))
            or parameters.sign(top, strict=False)
            for j, top in signed.items()
        }
        positive = parameters.sign(scale, strict=True)
        if positive and all(signs.values()):
            weighted = [(items[j], parameters.polynomial(x), signs.get(j)) for j, x in tops.items()]
            step = self._step(weighted, positive)
            return (step if self.sign != ">" or step.sign == ">" else None), self.point
        unsigned = [signed[j] for j, sign in signs.items() if not sign] + [scale] * (not positive)
        for factor, _ in (each for x in unsigned for each in x.factor()[1]):
            factor = factor * parameters.orientation(factor, here)
            is_cut = min(parameters.values(factor)) < 0 or parameters.sign(factor, strict=False)
            if is_cut and not parameters.sign(factor, strict=True):
                cuts.append(parameters.polynomial(factor))
        worst = np.min([parameters.values(x) for x in unsigned], axis=0)
        return None, parameters.points[int(worst.argmin())] if worst.min() < 0 else self.point

    def _step(self, weighted: list[tuple[Item, Polynomial, Step | None]], scale: Step) -> Step:
        """Uses of one law in one place become one use, on the weighted sum of their arguments."""
        ledger, pool = self.ledger, self.pool
        told: list[tuple[Polynomial, Step]] = []
        terms: list[Step] = []
        arguments: dict[tuple[Law, Monomial, Context], list[Polynomial]] = {}
        for item, weight, sign in weighted:
            origin, place = item.source.origin, (item.cofactor, item.context)
            if isinstance(origin, Law):
                arguments.setdefault((origin, *place), []).append(
                    weight * monomial(item.source.argument)
                )
                continue
            if isinstance(origin, Fact):
                step = pool.in_place(origin.step, *place)
            else:
                step = pool.sign_proof(item.cofactor).told("sign")
            told.append((weight, step))
            terms.append(ledger.product([sign, step]) if sign else ledger.scaled(weight, step))
        for (law, cofactor, context), parts in arguments.items():
            weight, argument = self._common_factor(total(parts))
            step = pool.in_place(law.make(argument).told(law.story), cofactor, context)
            told.append((weight, step))
            terms.append(ledger.scaled(weight, step))
        pool.work += 400 * len(terms)
        step = ledger.restated(ledger.sum(terms), scale.left * self.goal)
        if scale.left != ONE:
            step = ledger.derive("cancel", self.goal, scale, step)
        return step.told(Combination(tuple(told), scale.left))

    def _common_factor(self, x: Polynomial) -> tuple[Polynomial, Polynomial]:
        parameters = self.parameters
        parts = {m: ratio.top for m, ratio in parameters.coefficients(x).items()}
        common = gcd(parts.values())
        first = next(iter(parts.values())) / common
        common *= first.leading_coefficient() if first.is_constant() else 1
        rest = [parameters.polynomial(c / common) * monomial(m) for m, c in parts.items()]
        return parameters.polynomial(common), total(rest)
