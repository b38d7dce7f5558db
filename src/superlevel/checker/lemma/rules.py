"""The rules of proof. Each makes one line from earlier lines; certificates/LEMMAS.md lists them."""

from typing import Any

from ..meter import spend
from ..reading import index, integer, items, rational
from ..refusal import need
from . import sorts
from .axioms import AXIOMS, bounds
from .polynomials import Kernel, Polynomial, polynomial, total
from .statement import Relation, Statement, arguments, read_term, some
from .theory import Line, Theory

# What each rule takes.
RULES = {
    "hypothesis": ("integer",),
    "fact": ("integer", "name"),
    "law": ("integer", "name", "polynomial"),
    "positive": ("polynomial",),
    "square": ("polynomial",),
    "jensen": ("kernel", "polynomial"),
    "apply": ("kernel", "line"),
    "times": ("polynomial", "line"),
    "product": ("line", "line"),
    "sum": ("lines",),
    "cancel": ("polynomial", "line", "line"),
    "antisymmetry": ("line", "line"),
    "suppose": ("polynomial", "name"),
    "cases": ("polynomial", "line", "line"),
    "cite": ("integer", "terms", "integer"),
}
MAX_NESTING = 100


def _line(left: Polynomial, sign: str, *premises: Line) -> Line:
    spend(sum(1 + len(premise.suppositions) for premise in premises))
    return Line(left, sign, frozenset().union(*(premise.suppositions for premise in premises)))


class Proof:
    """`lemmas` are statements that are already proved."""

    def __init__(self, statement: Statement, lemmas: list[Statement]) -> None:
        self.theory, self.lemmas = Theory(statement, AXIOMS), lemmas
        self.lines: list[Line] = []

    def check(self, more_terms: Any, lines: Any) -> None:
        """A proof may add terms to the statement's. Any term is of use only once it is defined."""
        terms = self.theory.terms
        for written in some(more_terms, "a proof's terms"):
            term, position = read_term(written, len(terms.listed)), len(terms.listed)
            need(term[0] != "input", "a proof cannot add an input")
            need(terms.add(*term) == position, "a term is listed twice")
        for entry in some(lines, "a proof's lines"):
            spend(100)
            rule, *rest = items(entry, "a line of a proof")
            if rule == "define":
                (written,) = items(rest, "a definition", 1)
                self.theory.define(*terms.listed[index(written, "a term", len(terms.listed))])
                continue
            need(type(rule) is str and rule in RULES, "a line uses an unknown rule")
            need(len(rest) == len(RULES[rule]), f"the rule {rule} has other arguments")
            self.lines.append(getattr(self, rule)(*map(self._read, RULES[rule], rest)))
            self.theory.establish(self.lines[-1])
        for conclusion in self.theory.statement.conclusions:
            self.theory.require(self.theory.condition(conclusion), "a conclusion is not proved")

    def hypothesis(self, number: int) -> Line:
        listed = self.theory.statement.hypotheses
        return Line(*self.theory.condition(listed[index(number, "a hypothesis", len(listed))]))

    def fact(self, position: int, name: str) -> Line:
        need((position, name) in self.theory.facts, "a line uses a fact that is no axiom")
        return self.theory.facts[position, name]

    def law(self, position: int, name: str, x: Polynomial) -> Line:
        need((position, name) in self.theory.laws, "a line uses a law that is no axiom")
        law = self.theory.laws[position, name]
        need(x.level <= law.level, "a law is used on the wrong sort")
        return Line(law.left(x), "==")

    def positive(self, x: Polynomial) -> Line:
        need(x.constant is not None and x.constant > 0, "a number is not positive")
        return Line(x, ">")

    def square(self, x: Polynomial) -> Line:
        return Line(x * x, ">=")

    def jensen(self, K: Kernel, x: Polynomial) -> Line:
        return Line(K(x * x) - K(x) * K(x), ">=")

    def apply(self, K: Kernel, line: Line) -> Line:
        everywhere = all(left.level == 0 for left, _ in line.suppositions)
        need(everywhere, "a line is averaged that holds only at some points")
        return _line(K(line.left), line.sign, line)

    def times(self, x: Polynomial, line: Line) -> Line:
        need(line.sign == "==", "only an equation may be multiplied by anything")
        return _line(x * line.left, "==", line)

    def product(self, first: Line, second: Line) -> Line:
        signs = {first.sign, second.sign}
        sign = "==" if "==" in signs else ">=" if ">=" in signs else ">"
        return _line(first.left * second.left, sign, first, second)

    def sum(self, lines: list[Line]) -> Line:
        signs = {line.sign for line in lines}
        sign = ">" if ">" in signs else ">=" if ">=" in signs else "=="
        return _line(total([line.left for line in lines]), sign, *lines)

    def cancel(self, x: Polynomial, factor: Line, line: Line) -> Line:
        need(factor.sign == ">", "a cancelled factor is not positive")
        need(x * factor.left == line.left, "a line is not the stated multiple")
        return _line(x, line.sign, factor, line)

    def antisymmetry(self, first: Line, second: Line) -> Line:
        need(first.left == -second.left, "two lines are not opposite")
        return _line(first.left, "==", first, second)

    def suppose(self, x: Polynomial, sign: str) -> Line:
        need(sign in (">", ">="), "a supposition has an unknown sign")
        return Line(x, sign, frozenset([(x, sign)]))

    def cases(self, x: Polynomial, above: Line, below: Line) -> Line:
        """At each point, x > 0 or -x >= 0."""
        need(above.left == below.left, "two cases have different conclusions")
        sign = above.sign if above.sign == below.sign else ">="
        rest_above = above._replace(suppositions=above.suppositions - {(x, ">"), (x, ">=")})
        rest_below = below._replace(suppositions=below.suppositions - {(-x, ">=")})
        return _line(above.left, sign, rest_above, rest_below)

    def cite(self, number: int, values: list[int], which: int) -> Line:
        """A conclusion of a proved lemma, with defined terms for its inputs."""
        lemma, theory = self.lemmas[index(number, "a lemma", len(self.lemmas))], self.theory
        need(len(values) == len(lemma.inputs), "a lemma has other inputs")
        image = dict(zip(lemma.inputs, values, strict=True))
        for position in range(lemma.count):
            term = lemma.terms.listed[position]
            if position in lemma.inputs:
                self._need_kind(image[position], term[2])
            elif term[0] == "number":
                image[position] = theory.define(*term)
            else:
                image[position] = theory.define(term[0], *(image[i] for i in arguments(term)))

        def instance(relation: Relation) -> Any:
            left, sign, right = relation
            return theory.condition(Relation(image[left], sign, image[right]))

        for hypothesis in lemma.hypotheses:
            theory.require(instance(hypothesis), "a hypothesis of a cited lemma is not proved")
        conclusion = lemma.conclusions[index(which, "a conclusion", len(lemma.conclusions))]
        return Line(*instance(conclusion))

    def _need_kind(self, position: int, kind: str) -> None:
        theory, (sort, promise) = self.theory, sorts.INPUTS[kind]
        complaint = f"an input of a cited lemma is not shown to be of the kind {kind}"
        need(position in theory.meanings, "a term is used before it is defined")
        need(sorts.fits(theory.terms.sorts[position], sort), complaint)
        if not sort.over:
            for condition in bounds(kind, theory.meanings[position]).values():
                theory.require(condition, complaint)
        elif kind in sorts.POSITIVE:
            p = theory.meanings[theory.define("probabilities", position)]
            theory.require((p, ">"), complaint)
        elif kind == "ErgodicTransitions":
            need(position in theory.terms.ergodic, complaint)
        elif promise:
            need(theory.terms.kind(position) == kind, complaint)

    def _read(self, what: str, written: Any) -> Any:
        if what == "integer":
            return integer(written, "a position")
        if what == "name":
            need(type(written) is str, "a name must be text")
            return written
        if what == "line":
            return self.lines[index(written, "a line", len(self.lines))]
        if what == "lines":
            return [self._read("line", each) for each in some(written, "the lines of a sum")]
        if what == "terms":
            return [integer(each, "a term") for each in some(written, "a lemma's inputs")]
        if what == "kernel":
            return self._symbol(written, Kernel)
        terms = [items(term, "a term of a polynomial", 2) for term in some(written, "a polynomial")]
        return total([self._monomial(m, 0) * rational(c, "a coefficient") for c, m in terms])

    def _monomial(self, written: Any, depth: int) -> Polynomial:
        need(depth < MAX_NESTING, "a monomial is nested too deeply")
        result = polynomial(1)
        for factor in some(written, "a monomial"):
            if type(factor) is int:
                result *= self._symbol(factor, Polynomial)
            else:
                symbol, inner = items(factor, "a factor", 2)
                result *= self._symbol(symbol, Kernel)(self._monomial(inner, depth + 1))
        return result

    def _symbol(self, written: Any, wanted: type) -> Any:
        position = integer(written, "a symbol")
        symbol = self.theory.symbols.get(position) if position in self.theory.meanings else None
        need(isinstance(symbol, wanted), "a line uses a symbol that is not defined")
        return symbol
