"""The statement: a table of terms, in the checker's own form, and relations between them."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property
from typing import Any

from superlevel.checker.lemma.sorts import Sort
from superlevel.checker.lemma.statement import Term, Terms, arguments

Call = tuple[str, tuple[int, ...]]


@dataclass(frozen=True)
class Relation:
    """`left` and `right` are positions of terms. Only a hypothesis has a `name`."""

    left: int
    sign: str
    right: int
    name: str = ""

    def moved(self, image: Mapping[int, int]) -> "Relation":
        return replace(self, left=image[self.left], right=image[self.right])

    @property
    def ordered(self) -> tuple[int, int]:
        """The side that is claimed to be smaller, then the other."""
        return (self.right, self.left) if ">" in self.sign else (self.left, self.right)

    @property
    def is_strict(self) -> bool:
        return self.sign in ("<", ">")


@dataclass(frozen=True)
class Citation:
    """Another lemma, and the position here of each of its terms."""

    name: str
    statement: "Statement"
    image: Mapping[int, int]


@dataclass(frozen=True)
class Statement:
    """Steps and citations only help a proof. `calls` says which terms to show as the call of a
    derived quantity, and `constant` is the input that `tighten` solves for.
    """

    terms: tuple[Term, ...]
    conclusions: tuple[Relation, ...]
    hypotheses: tuple[Relation, ...] = ()
    steps: tuple[Relation, ...] = ()
    citations: tuple[Citation, ...] = ()
    names: Mapping[int, str] = field(default_factory=dict)
    calls: Mapping[int, Call] = field(default_factory=dict)
    constant: int | None = None

    @cached_property
    def sorts(self) -> list[Sort]:
        table = Terms()
        for term in self.terms:
            table.add(*term)
        return table.sorts

    @cached_property
    def inputs(self) -> dict[int, tuple[str, str]]:
        """The name and the kind of each."""
        return {i: term[1:] for i, term in enumerate(self.terms) if term[0] == "input"}

    @cached_property
    def ties(self) -> dict[int, str]:
        """The greedy policies, by the names under which a case says how they break ties."""
        greedy = [i for i in self.under(self.relations) if self.terms[i][0] == "greedy"]
        return {position: f"greedy {count}" for count, position in enumerate(greedy, 1)}

    @property
    def relations(self) -> tuple[Relation, ...]:
        return self.hypotheses + self.conclusions + self.steps

    def under(self, relations: Iterable[Relation]) -> list[int]:
        """The terms in these relations, each after its arguments."""
        return below(self.terms, [side for each in relations for side in (each.left, each.right)])

    def without(self, hypothesis: str) -> "Statement":
        """Steps and citations may lean on the hypothesis, so they go too."""
        kept = tuple(each for each in self.hypotheses if each.name != hypothesis)
        return replace(self, hypotheses=kept, steps=(), citations=())

    def with_constant(
        self, value: Fraction | Callable[[Terms, dict[int, int]], int]
    ) -> "Statement":
        """`value` is a number, or builds a term from the other inputs, wherever they now stand."""
        table = Terms()
        image = {i: table.add(*self.terms[i]) for i in self.inputs if i != self.constant}
        if self.constant is not None:
            image[self.constant] = (
                table.add("number", value) if isinstance(value, Fraction) else value(table, image)
            )
        copy_terms(self.terms, range(len(self.terms)), table.add, image)
        plain = {i for i, term in enumerate(table.listed) if term[0] in ("input", "number")}
        return Statement(
            tuple(table.listed),
            tuple(relation.moved(image) for relation in self.conclusions),
            tuple(relation.moved(image) for relation in self.hypotheses),
            tuple(relation.moved(image) for relation in self.steps),
            tuple(
                replace(cited, image={k: image[i] for k, i in cited.image.items()})
                for cited in self.citations
            ),
            {image[i]: name for i, name in self.names.items() if image[i] not in plain},
            {image[i]: (f, tuple(map(image.__getitem__, xs))) for i, (f, xs) in self.calls.items()},
        )

    @cached_property
    def numbering(self) -> dict[int, int]:
        """Where each term stands in a certificate, which leaves out the steps."""
        kept = sorted({*self.inputs, *self.under(self.hypotheses + self.conclusions)})
        return {position: number for number, position in enumerate(kept)}

    @cached_property
    def problem(self) -> dict[str, Any]:
        """The statement as a certificate holds it."""
        image = self.numbering
        return {
            "terms": [list(moved_term(self.terms[position], image)) for position in image],
            "names": [[image[i], name] for i, name in sorted(self.names.items()) if i in image],
            "hypotheses": [[image[h.left], h.sign, image[h.right]] for h in self.hypotheses],
            "conclusions": [[image[c.left], c.sign, image[c.right]] for c in self.conclusions],
        }


def below(terms: Any, tops: Iterable[int]) -> list[int]:
    found, pending = set(), list(tops)
    while pending:
        if (position := pending.pop()) not in found:
            found.add(position)
            pending += arguments(terms[position])
    return sorted(found)


def moved_term(term: Term, image: Mapping[int, int]) -> Term:
    return (term[0], *(image[i] for i in term[1:])) if arguments(term) else term


def copy_terms(
    terms: tuple[Term, ...],
    positions: Iterable[int],
    add: Callable[..., int],
    image: dict[int, int],
) -> None:
    """Add terms to another table, and record in `image` where they went."""
    for position in positions:
        if position not in image:
            image[position] = add(*moved_term(terms[position], image))
