"""Parameters: the discount, and other inputs that are numbers and multiply something.

They go into the coefficients, so that one linear program at a generic value finds a proof, and
its weights are then worked out as rational functions and shown to have the right signs.
"""

import itertools
import math
import random
from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from functools import reduce
from typing import Any

import numpy as np
from flint import fmpq_mpoly_ctx

from superlevel.checker.lemma.polynomials import Monomial, Polynomial
from superlevel.exact.numbers import from_flint, to_flint
from superlevel.prover.ledger import Ledger, Step, factors_of
from superlevel.prover.programs import Program, exact_weights

Point = dict[int, float]
_SAMPLES, _MOST_PRODUCTS = 40, 3000


class Ratio:
    """A rational function in lowest terms."""

    def __init__(self, top: Any, bottom: Any) -> None:
        common = top.gcd(bottom) if not bottom.is_constant() else 1
        common *= (bottom / common).leading_coefficient()
        self.top, self.bottom = top / common, bottom / common

    def __bool__(self) -> bool:
        return not self.top.is_zero()

    def __neg__(self) -> "Ratio":
        return Ratio(-self.top, self.bottom)

    def __add__(self, other: "Ratio") -> "Ratio":
        return Ratio(self.top * other.bottom + other.top * self.bottom, self.bottom * other.bottom)

    def __sub__(self, other: "Ratio") -> "Ratio":
        return Ratio(self.top * other.bottom - other.top * self.bottom, self.bottom * other.bottom)

    def __mul__(self, other: "Ratio") -> "Ratio":
        return Ratio(self.top * other.top, self.bottom * other.bottom)

    def __truediv__(self, other: "Ratio") -> "Ratio":
        return Ratio(self.top * other.bottom, self.bottom * other.top)


class Parameters:
    """`free` are atoms of inputs, and `known` are facts, of which those about them alone count."""

    def __init__(self, ledger: Ledger, free: Iterable[int], known: Sequence[Step] = ()) -> None:
        self.ledger, self.free = ledger, sorted(free)
        self.ring = fmpq_mpoly_ctx.get([f"x{i}" for i in range(len(self.free) or 1)])
        self.one = self.ring.constant(1)
        self.ratios = {
            f: Ratio(x, self.one) for f, x in zip(self.free, self.ring.gens(), strict=False)
        }
        self._divisors: dict[int, Polynomial] = {}
        for position in ledger.defined("reciprocal"):
            factor, divisor = ledger.atom_of(position), ledger.arguments(position)[0]
            if self.covers(divisor) and (ratio := self.ratio(divisor)):
                self.ratios[factor] = Ratio(ratio.bottom, ratio.top)
                self._divisors[factor] = divisor
        self._known = [s for s in known if s.sign != "==" and s.left.terms and self.covers(s.left)]
        self.work = 0
        self.points = self._points()
        self._signs: dict[tuple[str, bool], Step | None] = {}
        self._generators = [(self.ratio(s.left), s) for s in self._known]

    def covers(self, x: Polynomial) -> bool:
        return all(f in self.ratios for m in x.terms for f in m)

    def split(self, x: Polynomial) -> dict[Monomial, Polynomial]:
        """The coefficient of each monomial without parameters."""
        parts: dict[Monomial, list[tuple[Monomial, Fraction]]] = {}
        for m, c in x.terms.items():
            rest = tuple(f for f in m if f not in self.ratios)
            parts.setdefault(rest, []).append((tuple(f for f in m if f in self.ratios), c))
        return {rest: Polynomial(terms) for rest, terms in parts.items()}

    def coefficients(self, x: Polynomial) -> dict[Monomial, Ratio]:
        return {m: self.ratio(c) for m, c in self.split(x).items()}

    def ratio(self, x: Polynomial) -> Ratio:
        result = Ratio(0 * self.one, self.one)
        for m, c in x.terms.items():
            top = math.prod((self.ratios[f].top for f in m), start=self.one * to_flint(c))
            result += Ratio(top, math.prod((self.ratios[f].bottom for f in m), start=self.one))
        return result

    def polynomial(self, x: Any) -> Polynomial:
        return _polynomial(x, self.free)

    @staticmethod
    def at(x: Polynomial, point: Point) -> float:
        return sum(float(c) * math.prod(point[f] for f in m) for m, c in x.terms.items())

    def _points(self) -> list[Point]:
        """Generic values that meet the known facts. The first has every error small."""
        drawn = random.Random(0)
        points: list[Point] = []
        for attempt in range(3000):
            point: Point = {}
            self.work += 3 + 2 * len(self.free)
            for f in self.free:
                x, kind = drawn.random(), self.ledger.operation_of(f)
                if not points and attempt < 200:
                    point[f] = 0.45 + 0.3 * x if kind == "Discount" else 0.1 + 0.15 * x
                else:
                    x = drawn.choice([x, x, 0.02 + x / 10, 0.98 - x / 10])
                    point[f] = x * drawn.choice([1, 1, 10, -1, -10]) if kind == "Real" else x
            for f, divisor in self._divisors.items():
                point[f] = 1 / (self.at(divisor, point) or math.nan)
            if all(self.at(step.left, point) > 0 for step in self._known):
                points.append(point)
            if len(points) == _SAMPLES or (points and not self.free):
                break
        return points

    def values(self, x: Any) -> list[float]:
        written = self.polynomial(x)
        self.work += len(self.points) * (2 + len(x))
        return [self.at(written, point) for point in self.points]

    def orientation(self, x: Any, point: int = 0) -> int:
        """-1 if the polynomial is negative at this one of the points, and otherwise 1."""
        return -1 if self.values(x)[point] < 0 else 1

    def seems_positive(self, x: Polynomial) -> bool:
        return bool(self.points) and self.at(x, self.points[0]) > 0

    def proof_of(self, goal: Polynomial, sign: str) -> Step | None:
        """For an inequality about the parameters alone."""
        ratio = self.ratio(goal)
        if not ratio or not self.points:
            return None
        flip = self.orientation(ratio.bottom)
        top = self.sign(flip * ratio.top, strict=sign == ">")
        bottom = top and self.sign(flip * ratio.bottom, strict=True)
        if not top or not bottom:
            return None
        scaled = self.ledger.restated(top, goal * bottom.left)
        return self.ledger.derive("cancel", goal, bottom, scaled).told("range")

    def sign(self, x: Any, strict: bool) -> Step | None:
        """A proof that a polynomial is at least 0, or above it, factor by factor."""
        if min(self.values(x)) < -1e-9:
            return None
        content, factors = x.factor()
        steps = []
        for factor, count in factors:
            if count % 2 == 0 and not strict:
                steps += [self.ledger.derive("square", self.polynomial(factor))] * (count // 2)
                continue
            flip = self.orientation(factor)
            key = str(flip * factor), strict
            if key not in self._signs:
                self._signs[key] = self._irreducible_sign(flip * factor, strict)
            if (step := self._signs[key]) is None:
                return None
            steps, content = steps + [step] * count, content * flip**count
        if content <= 0:
            return None
        return self.ledger.scaled(from_flint(content), self.ledger.product(steps))

    def _cleared(self) -> list[tuple[Any, Step]]:
        """The known facts as polynomials. Each divisor's sign comes from the facts without one."""
        pending = [(ratio, step) for ratio, step in self._generators if not ratio.bottom.is_one()]
        self._generators = [pair for pair in self._generators if pair[0].bottom.is_one()]
        for ratio, step in pending:
            flip = self.orientation(ratio.bottom)
            if bottom := self.sign(flip * ratio.bottom, strict=True):
                product = self.ledger.product([bottom, step])
                self._generators.append((Ratio(flip * ratio.top, self.one), product))
        return [
            (ratio.top, step) for ratio, step in self._generators if not ratio.top.is_constant()
        ]

    def _irreducible_sign(self, x: Any, strict: bool) -> Step | None:
        """Handelman's form: a positive combination of products of the known facts."""
        if min(self.values(x)) <= 0:
            return None
        known = self._cleared()
        involved = _variables(x)
        for _ in known:
            involved = involved.union(*(v for g, _ in known if (v := _variables(g)) & involved))
        known = [(g, step) for g, step in known if _variables(g) <= involved]
        for degree in (x.total_degree() + extra for extra in (0, 1, 2, 4, 8)):
            if math.comb(len(known) + degree, degree) > _MOST_PRODUCTS:
                break
            choices = [
                chosen
                for count in range(degree + 1)
                for chosen in itertools.combinations_with_replacement(known, count)
            ]
            if step := self._combination(x, choices, strict):
                return step
        return None

    def _combination(self, x: Any, choices: list[Any], strict: bool) -> Step | None:
        columns = [math.prod((g for g, _ in c), start=self.one).to_dict() for c in choices]
        target = x.to_dict()
        if strict:  # x is a column too, and the strict products have weights that add up to 1
            for column, chosen in zip(columns, choices, strict=True):
                column |= {"strict": to_flint(1)} if all(s.sign == ">" for _, s in chosen) else {}
            columns, target = [*columns, (-x).to_dict()], {"strict": to_flint(1)}
        floats = [{row: float(c) for row, c in column.items()} for column in [*columns, target]]
        program = Program.of(floats[:-1], [False] * len(columns), floats[-1])
        support = sorted(program.solve(np.ones(len(columns))) or ())
        self.work += program.work + 4 * sum(map(len, columns)) + 10 * len(columns)
        exact = exact_weights([columns[j] for j in support], target) or {}
        weights = {support[j]: from_flint(weight) for j, weight in exact.items()}
        scale = weights.pop(len(choices), 0) if strict else 1
        if not weights or min(scale, *weights.values()) <= 0:
            return None
        ledger = self.ledger
        terms = [
            ledger.scaled(weight / scale, ledger.product([step for _, step in choices[j]]))
            for j, weight in weights.items()
        ]
        return ledger.restated(ledger.sum(terms), self.polynomial(x))


def gcd(polynomials: Iterable[Any]) -> Any:
    return reduce(lambda a, b: a.gcd(b), polynomials)


def positive_factors(
    x: Any, is_positive: Callable[[Any], bool]
) -> tuple[Fraction, list[tuple[Any, int]]]:
    """A number, and factors with their powers, as a person would write them: shortest first."""
    content, factors = x.factor()
    constant, turned = from_flint(content), []
    for factor, count in sorted(factors, key=lambda each: len(each[0])):
        flip = 1 if is_positive(factor) else -1
        constant *= flip**count
        turned.append((flip * factor, count))
    return constant, turned


def factorised(x: Polynomial) -> tuple[Fraction, list[tuple[Polynomial, int]]]:
    """A number, and irreducible polynomials with their powers. An average counts as a variable."""
    atoms = sorted(factors_of(x))
    ring = fmpq_mpoly_ctx.get([f"x{i}" for i in range(len(atoms))])
    terms = {tuple(map(m.count, atoms)): to_flint(c) for m, c in x.terms.items()}
    content, factors = ring.from_dict(terms).factor()
    return from_flint(content), [(_polynomial(each, atoms), count) for each, count in factors]


def _polynomial(x: Any, atoms: Sequence[int]) -> Polynomial:
    return Polynomial(
        (tuple(f for f, n in zip(atoms, powers, strict=False) for _ in range(n)), from_flint(c))
        for powers, c in x.terms()
    )


def _variables(x: Any) -> set[int]:
    return {i for i, degree in enumerate(x.degrees()) if degree > 0}
