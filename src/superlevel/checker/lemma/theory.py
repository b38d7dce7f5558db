"""What a proof may use: the terms that are shown to be defined, with their axioms."""

from collections.abc import Callable
from copy import copy
from fractions import Fraction
from typing import Any, NamedTuple

from ..meter import spend
from ..refusal import Invalid, need
from .polynomials import Factors, Kernel, Polynomial, polynomial
from .statement import Relation, Statement, arguments

# A polynomial is ==, >= or > 0.
Condition = tuple[Polynomial, str]
IMPLIED_BY = {"==": ("==",), ">": (">",), ">=": (">=", ">", "==")}


class Line(NamedTuple):
    """At every state and action where the suppositions hold, `left sign 0` holds."""

    left: Polynomial
    sign: str
    suppositions: frozenset[Condition] = frozenset()


class Law(NamedTuple):
    """`left(x) == 0` for every function x of at most this level."""

    level: int
    left: Callable[[Polynomial], Polynomial]


class Unproved(Invalid):
    def __init__(self, complaint: str, condition: Condition) -> None:
        super().__init__(complaint)
        self.condition = condition


class Theory:
    def __init__(self, statement: Statement, axioms: dict[str, Callable[..., Any]]) -> None:
        self.statement, self.terms, self._axioms = statement, statement.terms, axioms
        self.factors = Factors()
        self.meanings: dict[int, Any] = {}
        self.symbols: dict[int, Any] = {}  # the meanings that are atoms or kernels of their own
        self.facts: dict[tuple[int, str], Line] = {}
        self.laws: dict[tuple[int, str], Law] = {}
        self.established: set[Condition] = set()
        self.spans: dict[int, list[Any]] = {}  # the known combinations of each set of features
        # A hypothesis holds only where it has a meaning.
        self.known_defined = self.terms.under(statement.hypotheses)

    def define(self, *term: Any) -> int:
        """Raises Unproved, and adds no axiom of the term, unless it is shown to be defined."""
        spend(100)
        used = arguments(term)
        need(all(i in self.meanings for i in used), "a term is used before it is defined")
        position = self.terms.add(*term)
        if position not in self.meanings:
            definition = Definition(self, position)
            given = term[1:] if term[0] in ("input", "number") else map(self.meanings.get, used)
            definition.means(self._axioms[term[0]](definition, *given))
            for name, line in definition.facts.items():
                self.facts[position, name] = line
                self.establish(line)
            self.laws |= {(position, name): law for name, law in definition.laws.items()}
        return position

    def establish(self, line: Line) -> None:
        if not line.suppositions:
            self.established.add((line.left, line.sign))

    def require(self, condition: Condition, complaint: str) -> None:
        left, sign = condition
        signs = IMPLIED_BY[sign]
        if left.constant is not None and _sign_of(left.constant) in signs:
            return
        if not any((left, stronger) in self.established for stronger in signs):
            raise Unproved(complaint, condition)

    def condition(self, relation: Relation) -> Condition:
        defined = relation.left in self.meanings and relation.right in self.meanings
        need(defined, "a side of a relation is not shown to be defined")
        left, right = self.meanings[relation.left], self.meanings[relation.right]
        if relation.sign in ("<=", "<"):
            return right - left, relation.sign.replace("<", ">")
        return left - right, relation.sign


def _sign_of(number: Fraction) -> str:
    return ">" if number > 0 else "==" if number == 0 else "<"


class Definition:
    """What the axioms of one term are written with."""

    def __init__(self, theory: Theory, position: int) -> None:
        self.theory, self.position = theory, position
        self.sort = theory.terms.sorts[position]
        self.is_known_defined = position in theory.known_defined
        self.facts: dict[str, Line] = {}
        self.laws: dict[str, Law] = {}

    def means(self, meaning: Any) -> Any:
        tagged = self.theory.meanings[self.position] = copy(meaning)
        tagged.position = self.position
        return tagged

    def atom(self) -> Polynomial:
        factor = self.theory.factors.factor(self.position, (), self.sort.level)
        atom = self.theory.symbols[self.position] = Polynomial([((factor,), Fraction(1))])
        return atom

    def kernel(self) -> Kernel:
        def average(x: Polynomial) -> Polynomial:
            averaged = self.theory.factors.averaged
            return Polynomial(
                (averaged(self.position, self.sort, m), c) for m, c in x.terms.items()
            )

        kernel = self.theory.symbols[self.position] = Kernel(self.sort, average)
        return kernel

    def uses(self, operation: str, *meanings: Any) -> Any:
        """The meaning of another term, which is defined here if it is not yet."""
        position = self.theory.define(operation, *(meaning.position for meaning in meanings))
        return self.theory.meanings[position]

    def made_by(self, meaning: Any) -> tuple[str, list[Any]]:
        """The kind or the operation of a term, and the meanings of its arguments."""
        used = arguments(self.theory.terms.listed[meaning.position])
        return self.theory.terms.kind(meaning.position), [self.theory.meanings[i] for i in used]

    def needs(self, name: str, left: Any, sign: str) -> None:
        """The term is defined only if `left sign 0` everywhere."""
        if self.is_known_defined:
            self.theory.establish(self.fact(name, left, sign, 0))
        self.theory.require((polynomial(left), sign), f"a term is not shown defined: {name}")

    def fact(self, name: str, left: Any, sign: str, right: Any, where: Any = None) -> Line:
        """`left sign right`, at the points where `where` is at least 0 if that is given."""
        suppositions = frozenset([] if where is None else [(where, ">=")])
        self.facts[name] = Line(polynomial(left) - right, sign, suppositions)
        return self.facts[name]

    def law(self, name: str, level: int, left: Callable[[Polynomial], Polynomial]) -> None:
        self.laws[name] = Law(level, left)
