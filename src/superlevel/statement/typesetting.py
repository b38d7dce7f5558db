"""Terms and statements for people: as text, in the notation's own spelling, and as LaTeX."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from fractions import Fraction

from superlevel import wording
from superlevel.checker.lemma.sorts import INPUTS, WORDS
from superlevel.checker.lemma.statement import Term, arguments
from superlevel.exact.numbers import text
from superlevel.statement.data import Call, Relation, Statement

Shown = tuple[str, int]  # a formula, and how tightly it binds:
SUM, PRODUCT, POWER, ATOM = 1, 2, 3, 4
_LONGEST = 400  # characters, past which a part of a formula gets a name
_LETTERS = {
    name: f"\\{name}"
    for name in re.findall(
        r"\w+",
        "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau "
        "phi chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma Phi Psi Omega ell",
    )
}
_LETTERS |= {"eps": r"\varepsilon", "lam": r"\lambda", "lamda": r"\lambda", "Lamda": r"\Lambda"}
_DECORATIONS = {
    "hat": r"\hat{{{}}}",
    "bar": r"\bar{{{}}}",
    "tilde": r"\tilde{{{}}}",
    "star": "{{{}^{{*}}}}",
    "prime": "{{{}'}}",
}
_SIGNS = {"==": "=", "<=": r"\le", ">=": r"\ge", "<": "<", ">": ">"}
_SPELLED = {"states": "number_of_states", "actions": "number_of_actions"}
_INFIX = {"add": ("+", SUM), "subtract": ("-", SUM), "multiply": ("*", PRODUCT)}
_INFIX |= {"divide": ("/", PRODUCT), "compose": ("@", PRODUCT)}
_LATEX_CALLS = {
    "abs": r"\left|{}\right|",
    "norm": r"\left\|{}\right\|_\infty",
    "sqrt": r"\sqrt{{{}}}",
    "log": r"\log({})",
    "exp": r"\exp({})",
    "maximum": r"\max({})",
    "minimum": r"\min({})",
    "max_action": r"\max_a({})",
    "tv": r"\mathrm{{TV}}({})",
    "kl": r"\mathrm{{KL}}({})",
    "states": "|S|",
    "actions": "|A|",
}


def _spelled_in_latin(letter: str) -> str:
    if letter.isascii():
        return letter
    *kind, word = unicodedata.name(letter, "X").split()
    return word.title() if "CAPITAL" in kind else word.lower()


def latex_name(name: str) -> str:
    """`pi2` has a subscript, `V_hat` a hat, and `best` is one word in italics."""
    head, *tails = re.findall(r"[A-Za-z]+|\d+", "".join(map(_spelled_in_latin, name))) or ["x"]
    result = _LETTERS.get(head, head if len(head) == 1 else rf"\mathit{{{head}}}")
    below = []
    for tail in tails:
        if tail in _DECORATIONS:
            result = _DECORATIONS[tail].format(result)
        else:
            plain = tail.isdigit() or len(tail) == 1
            below.append(_LETTERS.get(tail, tail if plain else rf"\mathrm{{{tail}}}"))
    return f"{result}_{{{','.join(below)}}}" if below else result


def number(value: Fraction, latex: bool) -> Shown:
    size = abs(value)
    is_decimal = size.denominator > 4 and 10**12 % size.denominator == 0 and size < 1000
    if size.denominator == 1:
        shown, binding = text(size), ATOM
    elif is_decimal:
        whole, rest = divmod(int(size * 10**12), 10**12)
        shown, binding = f"{whole}.{rest:012d}".rstrip("0"), ATOM
    elif latex:
        shown, binding = rf"\tfrac{{{text(size.numerator)}}}{{{text(size.denominator)}}}", POWER
    else:
        shown, binding = text(size), PRODUCT
    return (f"-{shown}", SUM) if value < 0 else (shown, binding)


def bracketed(shown: Shown, least: int, latex: bool) -> str:
    if shown[1] >= least:
        return shown[0]
    return rf"\left({shown[0]}\right)" if latex and r"\frac" in shown[0] else f"({shown[0]})"


def joined(factors: Sequence[str], latex: bool) -> str:
    """A product. In LaTeX a dot stands only where a space could be misread."""
    result = factors[0]
    for factor in factors[1:]:
        unclear = re.match(r"[\d(]|\\left\(|\\t?frac", factor) and not re.search(r"[)\d]$", result)
        dot = unclear or re.match(r"\d|\\t?frac", factor)
        result += (r" \cdot " if dot else r"\, ") + factor if latex else f" * {factor}"
    return result


class Typesetter:
    def __init__(
        self,
        terms: Sequence[Term],
        names: Mapping[int, str],
        calls: Mapping[int, Call],
        latex: bool,
    ) -> None:
        self.terms, self.names, self.calls, self.latex = terms, dict(names), calls, latex
        self.definitions: dict[int, str] = {}  # of the names that have been shown
        self._shown: dict[int, Shown] = {}
        self._in_latex: dict[str, str] = {}
        for word in [*(term[1] for term in terms if term[0] == "input"), *names.values()]:
            self.name(word)  # in a fixed order, so that every display gives the same primes

    @classmethod
    def of(cls, statement: Statement, latex: bool = False) -> "Typesetter":
        return cls(statement.terms, statement.names, statement.calls, latex)

    def name(self, word: str) -> str:
        """`pi` and `pi_` would look alike in LaTeX, so the later one gets a prime."""
        if self.latex and word not in self._in_latex:
            shown = latex_name(word)
            while shown in self._in_latex.values():
                shown = f"{{{shown}'}}"
            self._in_latex[word] = shown
        return self._in_latex.get(word, word)

    def term(self, position: int, least: int = SUM) -> str:
        return bracketed(self.shown(position), least, self.latex)

    def shown(self, position: int) -> Shown:
        if position not in self._shown:
            term = self.terms[position]
            shown = (self.name(term[1]), ATOM) if term[0] == "input" else self.formula(position)
            if len(shown[0]) > _LONGEST:
                self.names.setdefault(position, f"term_{position}")
            if position in self.names:
                name = self.name(self.names[position])
                self.definitions[position], shown = f"{name} = {shown[0]}", (name, ATOM)
            self._shown[position] = shown
        return self._shown[position]

    def formula(self, position: int) -> Shown:
        term = self.terms[position]
        operation, used = self.calls.get(position, (term[0], arguments(term)))
        if operation == "number":
            return number(term[1], self.latex)
        if operation == "negative":
            return f"-{self.term(used[0], POWER)}", SUM
        if operation == "apply":
            return f"{self.term(used[0], ATOM)}({self.term(used[1])})", ATOM
        if operation == "power":
            base, exponent = self.term(used[0], ATOM), self.term(used[1])
            return f"{{{base}}}^{{{exponent}}}" if self.latex else f"{base}**{exponent}", POWER
        if operation in _INFIX:
            return self._infix(operation, *used)
        listed = ", ".join(map(self.term, used))
        if not self.latex:
            return f"{_SPELLED.get(operation, operation)}({listed})", ATOM
        if operation in _LATEX_CALLS:
            return _LATEX_CALLS[operation].format(listed), ATOM
        word = operation.replace("_", r"\_")
        return rf"\mathrm{{{word}}}" + (f"({listed})" if used else ""), ATOM

    def _infix(self, operation: str, left: int, right: int) -> Shown:
        sign, binding = _INFIX[operation]
        if self.latex and operation == "divide":
            return rf"\frac{{{self.term(left)}}}{{{self.term(right)}}}", POWER
        first, second = self.term(left, binding), self.term(right, binding + 1)
        if self.latex and operation == "multiply":
            return joined([first, second], True), binding
        if self.latex and operation == "compose":
            return rf"{first} \circ {second}", binding
        return f"{first} {sign} {second}", binding

    def sign(self, sign: str) -> str:
        return _SIGNS[sign] if self.latex else sign

    def relation(self, relation: Relation) -> str:
        return f"{self.term(relation.left)} {self.sign(relation.sign)} {self.term(relation.right)}"


def sentence(statement: Statement, latex: bool) -> str:
    """The whole statement, with LaTeX between dollar signs if that is asked for."""
    setter = Typesetter.of(statement, latex)

    def listed(formulas: Sequence[str]) -> str:
        return wording.listed([f"${formula}$" if latex else formula for formula in formulas])

    hypotheses = [setter.relation(each) for each in statement.hypotheses]
    conclusions = [setter.relation(each) for each in statement.conclusions]
    by_kind: dict[str, list[str]] = {}
    for position, (name, kind) in statement.inputs.items():
        if position != statement.constant:
            by_kind.setdefault(kind, []).append(setter.name(name))
    described = [
        f"{listed(names)} {'each ' * (len(names) > 1)}be {WORDS[INPUTS[kind][0]]}{INPUTS[kind][1]}"
        for kind, names in by_kind.items()
    ]
    parts = [f"On any finite states and actions, let {'; '.join(described)}."] if described else []
    if setter.definitions:
        parts.append(f"Write {listed([text for _, text in sorted(setter.definitions.items())])}.")
    if statement.constant is not None:
        parts.append(f"Let {listed([setter.term(statement.constant)])} be a constant to be found.")
    opening = f"If {listed(hypotheses)}, then" if hypotheses else "Then"
    return " ".join([*parts, f"{opening} {listed(conclusions)}."])
