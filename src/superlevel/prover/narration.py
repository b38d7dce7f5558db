"""A proof for people: numbered relations, each with its reason.

Each relation is a line that the checker derived, only written otherwise.
"""

import re
from collections import Counter
from dataclasses import replace
from typing import Any, NamedTuple

from superlevel.checker.lemma.polynomials import Kernel, Polynomial
from superlevel.claims.proof_lines import ProofLine
from superlevel.prover.formulas import Formulas
from superlevel.prover.ledger import Step
from superlevel.prover.parameters import Ratio
from superlevel.prover.proving import Attempt
from superlevel.prover.stories import Cases, Combination, Placed, Reason
from superlevel.prover.symbols import INTRODUCED, new_names
from superlevel.statement.typesetting import Shown

_AXIOMS = {
    "Bellman equation": "the Bellman equation of {}",
    "soft Bellman equation": "the soft Bellman equation of {}",
    "discounted sum": "{} as a discounted sum",
    "optimality": "the optimality of {}",
    "Poisson equation": "the Poisson equation of {}",
    "greedy": "{} is greedy",
    "first step": "{}, unrolled at its first step",
    "last step": "{}, unrolled at its last step",
    "balance": "{} is stationary",
    "mean 0": "{} has stationary mean 0",
    "attained": "{} is attained",
    "Gibbs' inequality": "Gibbs' inequality",
    "Pinsker's inequality": "Pinsker's inequality",
    "Dynkin's formula": "Dynkin's formula for {}",
    "change of measure": "a change of measure by {}",
    "tangent": "the tangent to {}",
    "reciprocal tangent": "the tangent to {}, at the reciprocal",
    "at most uniform": "the uniform distribution has the most entropy",
}
_PLAIN = {
    "square": "a square",
    "hypothesis": "a hypothesis",
    "suppose": "this case",
    "range": "the ranges of the parameters",
    "case": "this case",
    "sign": "its factors' signs",
}


def names_in(attempt: Attempt) -> dict[int, str]:
    """The user's names, and new ones for the symbols that a first telling uses."""
    stated = attempt.statement.names.items()
    given = {attempt.image[i]: name for i, name in stated if i in attempt.image}
    trial = _Narrator(attempt, given | new_names(attempt.shop, given, attempt.shop.theory.meanings))
    trial.tell()
    return given | new_names(attempt.shop, given, trial.write.definitions)


def narrated(attempt: Attempt) -> list[ProofLine]:
    names = names_in(attempt)
    tellings = [_Narrator(attempt, names, latex).tell() for latex in (False, True)]
    return [
        ProofLine(text.number, text.relation, latex.relation, text.reason, latex.reason, text.depth)
        for text, latex in zip(*tellings, strict=True)
    ]


class _Told(NamedTuple):
    number: int | None
    relation: str
    reason: str
    depth: int = 0


class _Narrator:
    def __init__(self, attempt: Attempt, names: dict[int, str], latex: bool = False) -> None:
        self.attempt, self.shop, self.latex = attempt, attempt.shop, latex
        statement, image = attempt.statement, attempt.image
        calls = {
            image[i]: (function, tuple(image[x] for x in used))
            for i, (function, used) in statement.calls.items()
            if image.keys() >= {i, *used}
        }
        self.names = names
        self.explained = {
            image[i] for i in statement.numbering if i in statement.names and i in image
        }
        self.write = Formulas(self.shop, self.names, calls, set(image.values()), latex)
        self.lines: list[_Told] = []
        self._numbers: dict[tuple[Polynomial, str], int] = {}  # of the lines in the open cases
        self._count = self._depth = 0
        self._stated = {step.left: relation for relation, step in attempt.proved.items()}

    def tell(self) -> list[_Told]:
        for position, step in self.attempt.conditions:
            if not self.write.parameters.covers(step.left):
                self._say(self._worded("By {}, {} is defined.", step, self.attempt.image[position]))
        for step in self.attempt.proved.values():
            self._cite(step)
        said: dict[int, str] = {}
        while (
            new := (self.write.definitions.keys() & self.names.keys())
            - said.keys()
            - self.explained
        ):
            said |= {position: self._introduction(position) for position in new}
        in_order = sorted(said, key=lambda i: (self.shop.terms.depths[i], i))
        return [*(_Told(None, "", said[position]) for position in in_order), *self.lines]

    def _introduction(self, position: int) -> str:
        listed = self.shop.terms.listed
        operation, *used = listed[position]
        if operation not in INTRODUCED:
            return f"Write {self._marked(self.write.definitions[position])}."
        meaning = INTRODUCED[operation][1]
        if operation.endswith("peak") and listed[used[0]][0] == "negative":
            meaning, used = meaning.replace("largest", "smallest"), [*listed[used[0]][1:]]
        words = f"Let {self._shown(position)} be {meaning.format(*map(self._shown, used))}."
        if operation.endswith("peak"):
            applied = self._marked(f"{self.write.term(position)}(f)")
            words += f" Then {applied} is a function's value there."
        return words

    def _say(self, words: str) -> None:
        self.lines.append(_Told(None, "", words, self._depth))

    def _marked(self, formula: str) -> str:
        return f"${formula}$" if self.latex else formula

    def _shown(self, thing: Any) -> str:
        if isinstance(thing, Step):
            return f"({self._cite(thing)})"
        if isinstance(thing, Polynomial):
            return self._marked(self.write.polynomial(thing)[0])
        position = self.shop.position_of(thing) if isinstance(thing, Kernel) else thing
        return self._marked(self.write.term(position))

    def _worded(self, words: str, *things: Any) -> str:
        return words.format(*map(self._shown, things))

    def _cite(self, step: Step, flipped: bool = False) -> int:
        """The number of the step's line, which is told first if it is new."""
        key = -step.left if flipped else step.left, step.sign
        if key not in self._numbers:
            reason = self._reason(step)
            if key not in self._numbers:
                self._count += 1
                self._numbers[key] = self._count
                self.lines.append(
                    _Told(self._count, self._relation(step, flipped), reason, self._depth)
                )
        return self._numbers[key]

    def _relation(self, step: Step, flipped: bool = False) -> str:
        stated = self._stated.get(step.left)
        if stated and step.sign == stated.sign.replace("<", ">") and not flipped:
            return self.write.relation(stated.moved(self.attempt.image))
        larger, smaller = self._sides(step)
        left, right = (smaller, larger) if step.sign != "==" or not flipped else (larger, smaller)
        return f"{left[0]} {self.write.sign(step.sign.replace('>', '<'))} {right[0]}"

    def _sides(self, step: Step) -> tuple[Shown, Shown]:
        write, story = self.write, step.story
        if isinstance(story, Placed):
            larger, smaller = self._sides(story.step)
            place = story.cofactor, story.context
            return write.placed(larger, *place), write.placed(smaller, *place)
        if step.rule == "square":
            return write.power(write.polynomial(step.given[0]), 2), write.polynomial(Polynomial())
        if step.rule == "jensen":
            x, mean = write.polynomial(step.given[1]), [(self.shop.position_of(step.given[0]), ())]
            return write.placed(write.power(x, 2), (), mean), write.power(
                write.placed(x, (), mean), 2
            )
        return write.sides(step.left)

    def _reason(self, step: Step) -> str:
        story = step.story
        if isinstance(story, Reason):
            return self._worded(story.words, *story.shown)
        if isinstance(story, Placed):
            return self._placed(story.step)
        if isinstance(story, Combination):
            return self._combination(story)
        if isinstance(story, Cases):
            return self._cases(story)
        if (story or step.rule) in _PLAIN:
            return _PLAIN[story or step.rule]
        if step.rule in ("fact", "law"):
            position, name = step.given[:2]
            operation = self.shop.terms.listed[position][0]
            usual = "what is assumed of {}" if operation == "input" else "the definition of {}"
            if operation in ("projection", "td_fixed_point"):
                usual = "the error of a projection is orthogonal to the features"
            return self._worded(_AXIOMS.get(name, usual), position)
        if step.rule == "jensen":
            return "Jensen's inequality"
        premises = [each for each in step.premises if each.left.constant is None]
        return "by " + (" and ".join(dict.fromkeys(map(self._shown, premises))) or "arithmetic")

    def _placed(self, step: Step) -> str:
        story = step.story
        cites = isinstance(story, Reason) and any(isinstance(x, Step) for x in story.shown)
        if cites or isinstance(story, Combination | Cases):
            return f"by {self._shown(step)}"
        return self._reason(step)

    def _combination(self, story: Combination) -> str:
        """Each line is turned so that its weight is positive. A last average that the lines share
        is taken once, at the end.
        """
        write = self.write
        ratio = write.parameters.ratio
        terms = [(ratio(w), step) for w, step in story.terms if step.left.constant is None]
        placed = [step.story for _, step in terms if isinstance(step.story, Placed)]
        lasts = {each.context[-1] for each in placed if each.context}
        shared = lasts.pop() if len(lasts) == 1 and len(terms) > 2 else None
        if shared and (shared[1] or self.shop.terms.sorts[shared[0]].level):
            shared = None
        groups: dict[str, list[int]] = {}
        sizes = [w if write.is_positive(w) else -w for w, _ in terms]
        shown = list(map(self._weight, sizes))
        unit = sizes[shown.index(Counter(shown).most_common(1)[0][0])] if terms else write.one
        unit = write.one if "1" in shown or not write.parameters.covers(story.scale) else unit
        for size, (weight, step) in zip(sizes, terms, strict=True):
            if shared and isinstance(step.story, Placed) and step.story.context:
                step = step.given[1].told(replace(step.story, context=step.story.context[:-1]))
            number = self._cite(step, flipped=size is not weight)
            groups.setdefault(self._weight(size / unit), []).append(number)
        parts = [
            f"{self._marked(_grouped(weight))} times " * (weight != "1")
            + ", ".join(f"({n})" for n in sorted(numbers))
            for weight, numbers in sorted(groups.items(), key=lambda group: group[0] != "1")
        ]
        words = ("add " if len(terms) > 1 else "by ") + "; ".join(parts) if terms else "arithmetic"
        if shared:
            is_point = self.shop.terms.kind(shared[0]) in ("State", "peak", "pair_peak")
            words += (
                f"; {'take the value at' if is_point else 'average by'} {self._shown(shared[0])}"
            )
        if (divisor := self._weight(ratio(story.scale) / unit)) != "1":
            words += f"; divide by {self._marked(divisor)}"
        return words + "; this leaves room to spare" * (0 < len(terms) < len(story.terms))

    def _weight(self, ratio: Ratio) -> str:
        return self.write.product(ratio, [])[1][0]

    def _cases(self, story: Cases) -> str:
        ends = []
        for supposed, step in story.cases:
            outside = dict(self._numbers)
            self._say(f"Case {self._marked(self._relation(supposed))}:")
            self._depth += 1
            ends.append(self._cite(step))
            self._depth -= 1
            self._numbers = outside
        return f"by ({ends[0]}) and ({ends[1]}), which cover every case"


def _grouped(weight: str) -> str:
    """In brackets if it is a sum."""
    outside = re.sub(r"\(.*\)|\{.*\}", "", weight)
    return f"({weight})" if " + " in outside or " - " in outside else weight
