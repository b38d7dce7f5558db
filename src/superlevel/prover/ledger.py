"""A proof under construction. The checker's own rules make each line, so a slip shows at once."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import partial, reduce
from typing import Any

from superlevel.checker.lemma.axioms import AXIOMS
from superlevel.checker.lemma.polynomials import Kernel, Monomial, Polynomial, polynomial, total
from superlevel.checker.lemma.rules import Proof
from superlevel.checker.lemma.sorts import POLICY
from superlevel.checker.lemma.statement import Statement, arguments
from superlevel.checker.lemma.theory import Line, Theory

ONE, ZERO = polynomial(1), polynomial(0)


def monomial(factors: Monomial) -> Polynomial:
    return Polynomial([(factors, Fraction(1))])


def factors_of(x: Polynomial) -> set[int]:
    """Those that stand outside every kernel."""
    return {f for m in x.terms for f in m}


@dataclass(eq=False)
class Step:
    """A line, and how it was made. `story` is how to tell it to a person."""

    line: Line
    rule: str
    given: tuple[Any, ...]
    story: Any = None

    @property
    def left(self) -> Polynomial:
        return self.line.left

    @property
    def sign(self) -> str:
        return self.line.sign

    @property
    def premises(self) -> Iterator["Step"]:
        for each in self.given:
            yield from (
                x for x in (each if isinstance(each, list) else [each]) if isinstance(x, Step)
            )

    def told(self, story: Any) -> "Step":
        return Step(self.line, self.rule, self.given, story)


def _lines(given: Any) -> Any:
    if isinstance(given, list):
        return list(map(_lines, given))
    return given.line if isinstance(given, Step) else given


class _Theory(Theory):
    """Also notes all the terms that each term's arguments and axioms bring in."""

    def __init__(self, statement: Statement) -> None:
        super().__init__(statement, AXIOMS)
        self.uses: dict[int, frozenset[int]] = {}
        self._open: list[set[int]] = []

    def define(self, *term: Any) -> int:
        self._open.append(set())
        try:
            position = super().define(*term)
        finally:
            inner = self._open.pop()
        direct = [self.uses.get(i, [i]) for i in (*inner, *arguments(term))]
        self.uses[position] = self.uses.get(position, frozenset([position])).union(*direct)
        for outer in self._open[-1:]:
            outer.add(position)
        return position


class Ledger:
    def __init__(self, problem: dict[str, Any], lemmas: list[Statement]) -> None:
        self.proof = Proof(Statement(problem), lemmas)
        self.theory = self.proof.theory = _Theory(self.proof.theory.statement)
        self.uses = self.theory.uses
        self.terms, self.factors = self.theory.terms, self.theory.factors
        self._kept: list[int | Step] = []  # definitions, and the steps that are established

    def derive(self, rule: str, *given: Any) -> Step:
        return Step(getattr(self.proof, rule)(*map(_lines, given)), rule, given)

    def keep(self, step: Step) -> None:
        self.theory.establish(step.line)
        self._kept.append(step)

    def define(self, *term: Any) -> int:
        """Raises the checker's Unproved with the condition that is missing."""
        meanings = self.theory.meanings
        before = len(meanings)
        try:
            position = self.theory.define(*term)
        except Exception:
            self._kept += list(meanings)[before:]
            raise
        self._kept += [position] * (len(meanings) > before)
        return position

    def defined(self, *operations: str) -> list[int]:
        return [i for i in self.theory.meanings if self.terms.kind(i) in operations]

    def atom_of(self, position: int) -> int:
        return self.factors.factor(position, (), self.terms.sorts[position].level)

    def symbol_of(self, factor: int) -> int:
        return self.factors.parts[factor][0]

    def position_of(self, kernel: Kernel) -> int:
        return next(i for i, symbol in self.theory.symbols.items() if symbol is kernel)

    def is_policy(self, position: int) -> bool:
        """The parts of a coupling of two policies do not count."""
        is_part = self.terms.kind(position) in ("excess", "common_part")
        return self.terms.sorts[position] == POLICY and not is_part

    def operation_of(self, factor: int) -> str:
        """The kind or the operation of an atom. Any other factor is an average."""
        symbol, inner = self.factors.parts[factor]
        return "apply" if inner or symbol < 0 else self.terms.kind(symbol)

    def arguments(self, position: int) -> list[Any]:
        return [self.theory.meanings[i] for i in self.terms.listed[position][1:]]

    # Derived rules

    def scaled(self, factor: Polynomial | Fraction | int, step: Step) -> Step:
        """An equation times anything, or an inequality times a positive number."""
        if polynomial(factor) == ONE:
            return step
        if step.sign == "==":
            return self.derive("times", polynomial(factor), step)
        return self.derive("product", self.derive("positive", polynomial(factor)), step)

    def product(self, steps: Sequence[Step]) -> Step:
        return reduce(partial(self.derive, "product"), steps or [self.derive("positive", ONE)])

    def sum(self, steps: Sequence[Step]) -> Step:
        return steps[0] if len(steps) == 1 else self.derive("sum", list(steps))

    def absurd(self, goal: Polynomial, sign: str, impossible: Step) -> Step:
        """Anything, from 0 > 0."""
        return self.derive("cancel", goal, impossible, self.sum([]) if sign == "==" else impossible)

    def from_squares(self, smaller: Polynomial, larger: Step, squares: Step) -> Step:
        """a <= b, from b >= 0 and a^2 <= b^2."""
        goal = larger.left - smaller
        reverse = self.derive("suppose", -goal, ">")
        both = self.sum([reverse, self.scaled(2, larger)])
        impossible = self.sum([self.product([reverse, both]), squares])
        otherwise = self.derive("suppose", goal, ">=")
        return self.derive("cases", -goal, self.absurd(goal, ">=", impossible), otherwise)

    def restated(self, step: Step, left: Polynomial) -> Step:
        """The same line, written otherwise by cancelling divisors against their reciprocals."""
        steps, rest, outside = [step], left - step.left, ONE
        while inverses := [f for f in factors_of(rest) if self.operation_of(f) == "reciprocal"]:
            inverse = max(inverses, key=self.symbol_of)
            definition = self.derive("fact", self.symbol_of(inverse), "definition")
            one, divisor = definition.left + 1, self.arguments(self.symbol_of(inverse))[0]
            parts = powers_of(inverse, rest)
            top = len(parts) - 1
            # As 1 - one^n = -(one - 1)(1 + ... + one^(n-1)), each part rises to the top power.
            multiple = total(
                [
                    -part * power(monomial((inverse,)), k) * power(one, n)
                    for k, part in enumerate(parts)
                    for n in range(top - k)
                ]
            )
            steps.append(self.scaled(outside * multiple, definition))
            rest = total([part * power(divisor, top - k) for k, part in enumerate(parts)])
            outside *= power(monomial((inverse,)), top)
        if rest.terms:
            raise ArithmeticError("a line is restated as another")
        return self.sum(steps)

    # The certificate

    def written(self) -> dict[str, Any]:
        lines: list[Any] = []
        numbers: dict[int, int] = {}  # of the steps, by identity
        repeats: dict[str, int] = {}

        def written(given: Any) -> Any:
            if isinstance(given, list):
                return list(map(written, given))
            if isinstance(given, Polynomial):
                return [[c, self._written(m)] for m, c in given.terms.items()]
            if isinstance(given, Kernel):
                return self.position_of(given)
            return numbers[id(given)] if isinstance(given, Step) else given

        for kept in self._kept:
            pending = [kept] if isinstance(kept, Step) else []
            lines += [] if pending else [["define", kept]]
            while pending:
                if missing := [each for each in pending[-1].premises if id(each) not in numbers]:
                    pending += missing
                    continue
                step = pending.pop()
                line = [step.rule, *map(written, step.given)]
                lines += [line] * (repr(line) not in repeats)
                numbers[id(step)] = repeats.setdefault(repr(line), len(repeats))
        more = self.terms.listed[self.theory.statement.count :]
        return {"terms": [list(term) for term in more], "lines": lines}

    def _written(self, factors: Monomial) -> list[Any]:
        parts = map(self.factors.parts.__getitem__, factors)
        return [[symbol, self._written(inner)] if inner else symbol for symbol, inner in parts]


def power(x: Polynomial, exponent: int) -> Polynomial:
    return math.prod([x] * exponent, start=ONE)


def powers_of(factor: int, x: Polynomial) -> list[Polynomial]:
    """The coefficient of each power of a factor, where it stands outside every kernel."""
    top = max((m.count(factor) for m in x.terms), default=0)
    return [
        Polynomial(
            (tuple(f for f in m if f != factor), c)
            for m, c in x.terms.items()
            if m.count(factor) == k
        )
        for k in range(top + 1)
    ]
