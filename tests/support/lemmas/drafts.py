"""Certificates written out by hand, from terms as nested tuples."""

import json
from fractions import Fraction

from superlevel import checker
from superlevel.certificate import Certificate


def given(**kinds):
    return [("input", name, kind) for name, kind in kinds.items()]


P, Q, E, F = given(P="Transitions", Q="Transitions", E="ErgodicTransitions", F="ErgodicTransitions")
pi, mu, nu, K = given(pi="Policy", mu="Distribution", nu="PositiveDistribution", K="Chain")
r, q, f, h = given(r="Rewards", q="ActionValues", f="Values", h="Values")
x, y, w, g = given(x="Real", y="Real", w="Share", g="Discount")
state, phi = given(state="State", phi="Features")
# With one state and one action.
PLAINEST = {"P": [[[1]]], "Q": [[[1]]], "E": [[[1]]], "F": [[[1]]], "pi": [[1]], "K": [[1]]}
PLAINEST |= {"mu": [1], "nu": [1], "state": [1], "phi": [[1]], "r": [[1]], "q": [[1]]}
PLAINEST |= {"f": [1], "h": [1], "x": 1, "y": 1, "w": 1, "g": "1/2"}


def check(kind, problem, witness):
    return checker.check(json.loads(Certificate(f"lemma/{kind}", problem, witness).to_json()))


class Draft:
    """A statement, and a proof or a refutation of it. Relations are (left, sign, right), and
    `unused` holds inputs that only the proof speaks of.
    """

    def __init__(self, conclusion, *hypotheses, lemmas=(), unused=()):
        self.terms, self.lines, self.lemmas, self._count = list(map(list, unused)), [], lemmas, 0
        self.problem = {
            "hypotheses": [[self[a], sign, self[b]] for a, sign, b in hypotheses],
            "conclusions": [[self[conclusion[0]], conclusion[1], self[conclusion[2]]]],
            "terms": list(self.terms),
            "names": [],
        }
        self._defined = set()

    def __getitem__(self, term):
        if not isinstance(term, tuple):
            term = ["number", Fraction(term)]
        else:
            term = list(term) if term[0] == "input" else [term[0], *map(self.__getitem__, term[1:])]
        if term not in self.terms:
            self.terms.append(term)
        return self.terms.index(term)

    def define(self, *terms):
        """These terms and their parts, or else all of the statement's."""
        for position in (
            map(self.__getitem__, terms) if terms else range(len(self.problem["terms"]))
        ):
            self._define(position)
        return self

    def _define(self, position):
        operation, *used = self.terms[position]
        if position not in self._defined:
            for argument in () if operation in ("input", "number") else used:
                self._define(argument)
            self._defined.add(position)
            self.lines.append(["define", position])

    def line(self, rule, *rest):
        self.lines.append([rule, *rest])
        self._count += 1
        return self._count - 1

    def fact(self, term, name):
        return self.line("fact", self[term], name)

    def sum_of(self, *monomials):
        """A polynomial. Each monomial is a coefficient, then atoms or [kernel, *factors]."""

        def factor(each):
            if isinstance(each, list):
                return [self[each[0]], list(map(factor, each[1:]))]
            return self[each]

        return [[coefficient, list(map(factor, factors))] for coefficient, *factors in monomials]

    def case(self, states=1, actions=1, witnesses=None, **inputs):
        names = [term[1] for term in self.problem["terms"] if term[0] == "input"]
        return {
            "states": states,
            "actions": actions,
            "inputs": {name: (PLAINEST | inputs)[name] for name in names},
            "witnesses": {str(self[term]): each for term, each in (witnesses or {}).items()},
        }

    def _written(self):
        return {"terms": self.terms[len(self.problem["terms"]) :], "lines": self.lines}

    def witness(self, example):
        lemmas = [{"statement": each.problem, **each._written()} for each in self.lemmas]
        return {"lemmas": lemmas, **self._written(), "example": example}

    def prove(self, *shape, **inputs):
        return check("proof", self.problem, self.witness(self.case(*shape, **inputs)))

    def refute(self, *shape, at=(0, 0), **inputs):
        place = {"conclusion": 0, "state": at[0], "action": at[1]}
        return check("refutation", self.problem, {"case": self.case(*shape, **inputs), **place})
