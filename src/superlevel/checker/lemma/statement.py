"""A lemma's statement: a table of terms, hypotheses and conclusions; and its wording."""

import unicodedata
from collections.abc import Iterable
from typing import Any, NamedTuple

from ..meter import TooLarge, spend
from ..reading import fields, index, items, rational
from ..refusal import need
from . import sorts
from .sorts import Sort

MAX_TERMS, MAX_DEPTH, MAX_RELATIONS, MAX_POWER, MAX_LITERAL_BITS = 5000, 200, 200, 1000, 1024
RELATIONS = ("==", "<=", "<", ">=", ">")
_GREEK = {
    code: "\\" + unicodedata.name(chr(code)).removeprefix("GREEK SMALL LETTER ").lower()
    for code in range(0x3B1, 0x3CA)
    if code != 0x3C2  # the final sigma
}

# ("input", name, kind), ("number", Fraction), or an operation and the positions of its arguments.
Term = tuple[Any, ...]


class Relation(NamedTuple):
    left: int
    sign: str
    right: int


class Terms:
    """Each term is well sorted, stands once, and uses only earlier ones."""

    def __init__(self) -> None:
        self.listed: list[Term] = []
        self.sorts: list[Sort] = []
        self.positions: dict[Term, int] = {}
        self.depths: list[int] = []
        self.ergodic: set[int] = set()
        self._numbers = 0

    def add(self, *term: Any) -> int:
        if term[0] == "number":
            spend(20 * self._numbers)  # numbers can be chosen to share one hash
        if term in self.positions:
            return self.positions[term]
        position, used = len(self.listed), arguments(term)
        spend(300)
        depth = 1 + max((self.depths[i] for i in used), default=0)
        if position >= MAX_TERMS or depth > MAX_DEPTH:
            raise TooLarge(f"a statement may have {MAX_TERMS} terms, nested {MAX_DEPTH} deep")
        self.sorts.append(self._sort(term))
        self.listed.append(term)
        self.depths.append(depth)
        self.positions[term] = position
        self._numbers += term[0] == "number"
        if self._is_ergodic(position):
            self.ergodic.add(position)
        return position

    def _is_ergodic(self, position: int) -> bool:
        """A mixture by one number has all the moves of one part. A weight that varies could take
        some rows from each part, and those need not connect.
        """
        if self.kind(position) != "mix":
            return self.kind(position) == "ErgodicTransitions"
        first, second, weight = arguments(self.listed[position])
        return {first, second} <= self.ergodic and self.sorts[weight] == sorts.NUMBER

    def _sort(self, term: Term) -> Sort:
        operation, used = term[0], arguments(term)
        if operation == "input":
            return sorts.INPUTS[term[2]][0]
        if operation == "number":
            bits = max(term[1].numerator.bit_length(), term[1].denominator.bit_length())
            need(bits <= MAX_LITERAL_BITS, f"a literal may have at most {MAX_LITERAL_BITS} bits")
            return sorts.NUMBER
        sort = sorts.result_sort(operation, [self.sorts[i] for i in used])
        if operation in sorts.NEED_ERGODIC:
            wanted = "ErgodicTransitions, or a mix of them by a number"
            need(used[0] in self.ergodic, f"{operation} needs {wanted}")
        if operation in sorts.NEED_STATE:
            need(self.is_state(used[sorts.NEED_STATE[operation]]), f"{operation} needs a State")
        if operation == "power":
            exponent = self.listed[used[1]]
            whole = exponent[0] == "number" and exponent[1].denominator == 1
            need(whole and 0 <= exponent[1] <= MAX_POWER, f"a power must be 0 to {MAX_POWER}")
        return sort

    def kind(self, position: int) -> str:
        """An input's kind, or any other term's operation."""
        term = self.listed[position]
        return str(term[2] if term[0] == "input" else term[0])

    def is_state(self, position: int) -> bool:
        return self.kind(position) in ("State", "peak")

    def under(self, relations: Iterable[Relation]) -> set[int]:
        """The positions of all terms in these relations."""
        found = {side for relation in relations for side in (relation.left, relation.right)}
        for position in reversed(range(len(self.listed))):
            if position in found:
                found.update(arguments(self.listed[position]))
        return found


def arguments(term: Term) -> tuple[int, ...]:
    return () if term[0] in ("input", "number") else term[1:]


def read_term(written: Any, earlier: int) -> Term:
    operation, *rest = items(written, "a term")
    need(type(operation) is str, "a term must start with its operation")
    if operation == "input":
        name, kind = items(rest, "an input", 2)
        need(type(kind) is str and kind in sorts.INPUTS, "an input has an unknown kind")
        return operation, _name(name), kind
    if operation == "number":
        return operation, rational(items(rest, "a number", 1)[0], "a number")
    return operation, *(index(item, "an argument", earlier) for item in rest)


def _name(name: Any) -> str:
    need(type(name) is str and name.isidentifier() and len(name) <= 80, "a name is not a word")
    need(name not in sorts.IN_STATEMENTS, f"{name} is the name of an operation")
    return str(name)


def spelled(name: str) -> str:
    """In ASCII, since other letters can look alike or be invisible."""
    return name.translate(_GREEK).encode("ascii", "backslashreplace").decode()


def some(value: Any, where: str) -> list[Any]:
    """A list, which may be empty."""
    need(type(value) in (list, tuple), f"{where} must be a list")
    return list(value)


class Statement:
    def __init__(self, problem: Any) -> None:
        terms, names, hypotheses, conclusions = fields(
            problem, "the statement", "terms", "names", "hypotheses", "conclusions"
        )
        self.terms = Terms()
        self.inputs: dict[int, str] = {}
        for position, written in enumerate(items(terms, "terms")):
            term = read_term(written, position)
            allowed = term[0] in ("input", "number") or term[0] in sorts.IN_STATEMENTS
            need(allowed, "a term has an unknown operation")
            need(self.terms.add(*term) == position, "a term is listed twice")
            if term[0] == "input":
                self.inputs[position] = term[1]
        self.hypotheses = self._relations(some(hypotheses, "hypotheses"))
        self.conclusions = self._relations(items(conclusions, "conclusions"))
        self.count = len(self.terms.listed)
        used = self.terms.under(self.hypotheses + self.conclusions) | set(self.inputs)
        need(len(used) == self.count, "a term is not used")
        self.names = dict(self.inputs)
        for entry in some(names, "names"):
            where, name = items(entry, "a name", 2)
            position = index(where, "a named term", self.count)
            need(position not in self.names, "a term has two names")
            self.names[position] = _name(name)
        need(len(set(self.names.values())) == len(self.names), "two terms have one name")
        self.definitions: list[str] = []
        self._texts: list[str] = []
        for position in range(self.count):
            self._texts.append(self._text(position))

    def _relations(self, listed: list[Any]) -> list[Relation]:
        need(len(listed) <= MAX_RELATIONS, f"there are more than {MAX_RELATIONS} relations")
        relations = []
        for written in listed:
            left, sign, right = items(written, "a relation", 3)
            need(type(sign) is str and sign in RELATIONS, "a relation has an unknown sign")
            sides = [index(side, "a side", len(self.terms.listed)) for side in (left, right)]
            need(not any(self.terms.sorts[side].over for side in sides), "a side is a kernel")
            relations.append(Relation(sides[0], sign, sides[1]))
        return relations

    def _text(self, position: int) -> str:
        """A term's name or its formula. Long formulas get names, so that sharing stays short."""
        if position in self.inputs:
            return spelled(self.inputs[position])
        formula = self._formula(self.terms.listed[position])
        if len(formula) > 300:
            self.names.setdefault(position, f"#{position}")
        if position not in self.names:
            return formula
        name = spelled(self.names[position])
        self.definitions.append(f"{name} = {formula}")
        return name

    def _formula(self, term: Term) -> str:
        operation, used = term[0], arguments(term)
        if operation == "number":
            return str(term[1])
        if operation == "negative":
            operand = self._operand(used[0], 3)
            return f"-({operand})" if operand.isdigit() else f"-{operand}"  # -1 is a literal
        if operation == "apply":
            return f"{self._operand(used[0], 4)}({self._texts[used[1]]})"
        if operation in _INFIX:
            sign, _, left, right = _INFIX[operation]
            return f"{self._operand(used[0], left)} {sign} {self._operand(used[1], right)}"
        return f"{operation}({', '.join(self._texts[i] for i in used)})" if used else operation

    def _operand(self, position: int, least: int) -> str:
        """In brackets, unless it binds at least so tightly."""
        operation, text = self.terms.listed[position][0], self._texts[position]
        binding = _INFIX[operation][1] if operation in _INFIX else 4
        if operation == "negative" or (operation == "number" and not text.isdigit()):
            binding = 1
        return text if binding >= least or position in self.names else f"({text})"

    def worded(self, relation: Relation) -> str:
        return f"{self._texts[relation.left]} {relation.sign} {self._texts[relation.right]}"

    def _quantified(self, relation: Relation) -> str:
        """So that nobody reads "if f <= 0, then g <= 0" one state at a time."""
        varies = any(self.terms.sorts[side].level for side in (relation.left, relation.right))
        return self.worded(relation) + (" everywhere" if varies else "")

    def __str__(self) -> str:
        described = []
        for position, name in self.inputs.items():
            sort, promise = sorts.INPUTS[self.terms.kind(position)]
            described.append(f"{spelled(name)}, {sorts.WORDS[sort]}{promise}")
        text = "For any finite, nonempty sets of states and actions"
        text += f", and any {'; '.join(described)}" if described else ""
        text += f"; with {'; '.join(self.definitions)}" if self.definitions else ""
        if any(term[0] == "greedy" for term in self.terms.listed[: self.count]):
            text += "; however each greedy policy breaks ties"
        hypotheses = " and ".join(map(self._quantified, self.hypotheses))
        conclusions = " and ".join(map(self._quantified, self.conclusions))
        condition = f"if {hypotheses}, then " if hypotheses else ""
        return f"{text}: {condition}{conclusions}."


# The sign, how tightly it binds, and how tightly its left and right operands must.
_INFIX = {
    "add": ("+", 1, 1, 2),
    "subtract": ("-", 1, 1, 2),
    "multiply": ("*", 2, 2, 3),
    "divide": ("/", 2, 2, 3),
    "compose": ("@", 2, 2, 3),
    "power": ("**", 3, 4, 4),
}
