"""One round of evolution: a relation, at one shape, on islands of different styles."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import partial

import numpy as np

from superlevel.checker.lemma.sorts import FEATURES
from superlevel.refuter.evolution import MEMBERS, Population
from superlevel.refuter.genes import Genome, Shape, Styles
from superlevel.refuter.rounding import DENOMINATORS, flaw, rounded_case
from superlevel.refuter.scores import Scorer
from superlevel.statement import Relation, Statement
from superlevel.statement.arithmetic import Array
from superlevel.statement.evaluation import Case

SECOND = 1e6  # of work
# Most counterexamples are small, so small shapes come first and most often.
SHAPES = [(2, 2), (3, 2), (2, 1), (1, 2), (3, 1), (2, 2), (1, 3), (4, 2), (2, 3), (4, 1), (3, 2)]
SHAPES += [(1, 1), (5, 1), (2, 2), (3, 3), (1, 5), (5, 2), (2, 1), (8, 1), (2, 2), (3, 2), (6, 2)]
SHAPES += [(2, 4), (3, 1), (4, 3), (6, 1), (1, 8), (2, 2), (8, 4)]
ISLANDS, _LATTICES, _PATIENCE = 6, 2, 20
_PRECISION = 3e-4  # the least gain in score that counts as progress
_INSISTING = (4,)  # the islands that start from a false conclusion


@dataclass(frozen=True)
class Member:
    """One case in floats."""

    score: float
    shape: Shape
    floats: Mapping[int, Array]

    def rounded(self, statement: Statement) -> Iterator[Case]:
        """Ever closer exact cases."""
        before = None
        if not all(np.isfinite(array).all() for array in self.floats.values()):
            return
        for denominator in DENOMINATORS:
            case = rounded_case(statement, self.shape, self.floats, denominator)
            if case != before and not flaw(statement, case):
                yield case
            before = case


def _far(statement: Statement) -> float:
    """A statement with a large or a small number may fail only beyond it, or beyond its square."""
    numbers = (abs(term[1]) for term in statement.terms if term[0] == "number" and term[1])
    sizes = (abs(math.log(x.numerator) - math.log(x.denominator)) for x in numbers)
    return min(12 + 2 * max(sizes, default=0), 60)


class Round:
    """One relation at one shape, on islands of different styles."""

    def __init__(
        self,
        statement: Statement,
        target: Relation,
        shape: Shape,
        random: np.random.Generator,
        fixed: Mapping[int, Array] | None = None,
    ) -> None:
        self.statement, self.target, self.shape = statement, target, shape
        self.scorer = Scorer(Genome(statement, shape), target)
        self.scorer.fixed = dict(fixed or {})
        lattices = _LATTICES + 2 * target.is_strict
        islands = np.repeat(np.arange(ISLANDS), MEMBERS)
        self.styles = Styles.drawn(random, ISLANDS, lattices, _far(statement)).take(islands)
        against_zero = ("number", 0) in (statement.terms[side] for side in target.ordered)
        softened = (islands % 2 == 1) if against_zero else (islands == ISLANDS - 1)
        self.softening = softened * random.choice([0.01, 1.0])
        insists = np.isin(islands, _INSISTING) if statement.hypotheses and not fixed else None
        score = partial(self.scorer, styles=self.styles, softening=self.softening, insists=insists)
        self.population = Population(random, self.scorer.genome.size, ISLANDS, score)
        self.generations = 0

    def evolve(self, work: float, precision: float = _PRECISION) -> Iterator[None]:
        """Generations, until every island is stale or the work is done."""
        longest = 60 + 6 * self.scorer.genome.size if precision > 1e-5 else 600
        while self.population.stale.min() < _PATIENCE and self.generations < longest:
            yield
            if self.work >= work:
                return
            self.population.advance(precision)
            self.generations += 1

    def run(self, work: float, precision: float = _PRECISION) -> None:
        for _ in self.evolve(work, precision):
            pass

    @property
    def tried(self) -> int:
        return (1 + self.generations) * self.population.count

    @property
    def work(self) -> float:
        return (1 + self.generations) * self.scorer.work(self.population.count)

    def member(self, index: int, genes: Array | None = None) -> Member:
        """With its greedy policies as they came out, so that rounding keeps them at a tie."""
        genes = (self.population.genes if genes is None else genes)[:, [index]]
        styles = self.styles.take(np.array([index]))
        with np.errstate(all="ignore"):
            evaluation = self.scorer.evaluate(genes, styles)
        floats = {i: evaluation.values.get(i, x) for i, x in evaluation.given.items()}
        floats |= {i: evaluation.given[i] for i in floats if np.isnan(floats[i]).any()}
        score = float(self.scorer(genes, styles)[0])
        return Member(score, self.shape, {i: array[..., 0] for i, array in floats.items()})


def shape_for(statement: Statement, number: int, random: np.random.Generator) -> Shape:
    has_actions = any(
        sort.level == 2 or sort.over in ("actions", "pairs") for sort in statement.sorts
    )
    has_actions |= ("actions",) in statement.terms
    states, actions = SHAPES[number % len(SHAPES)]
    if not has_actions:
        states, actions = max(states, actions), 1
    return with_features(statement, states, actions, random)


def with_features(
    statement: Statement, states: int, actions: int, random: np.random.Generator
) -> Shape:
    many = FEATURES in statement.sorts and states > 2
    return Shape(states, actions, int(random.integers(1, states)) if many else 1)
