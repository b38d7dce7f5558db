"""The polynomials of a proof in the user's notation: factored, and gathered under their kernels."""

from collections import Counter
from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import Any

from superlevel.checker.lemma.polynomials import Monomial, Polynomial
from superlevel.prover.ledger import ONE, Ledger
from superlevel.prover.parameters import Parameters, Ratio, gcd, positive_factors
from superlevel.prover.symbols import aliases
from superlevel.statement.data import Call
from superlevel.statement.typesetting import (
    ATOM,
    POWER,
    PRODUCT,
    SUM,
    Shown,
    Typesetter,
    bracketed,
    joined,
    number,
)

Coefficients = dict[Monomial, Ratio]
_ARITHMETIC = ("add", "multiply", "negative", "apply")


class Formulas(Typesetter):
    """`stated` are the positions of the user's own terms, which are shown as they were written."""

    def __init__(
        self,
        ledger: Ledger,
        names: Mapping[int, str],
        calls: Mapping[int, Call],
        stated: set[int],
        latex: bool,
    ) -> None:
        super().__init__(ledger.terms.listed, names, calls, latex)
        self.ledger, self.meanings, self.stated = ledger, ledger.theory.meanings, stated
        self.parameters = Parameters(
            ledger, map(ledger.atom_of, ledger.defined("Discount", "Share", "Real"))
        )
        self.one = self.parameters.ratio(ONE)
        self._typical = {f: 0.5 + 0.01 * k for k, f in enumerate(self.parameters.free)}
        self._aliases = aliases(ledger)
        sums = [i for i in (*sorted(names, reverse=True), *calls) if i in stated]
        self._sums = {
            i: self._split(self.meanings[i]) for i in sums if not ledger.terms.sorts[i].over
        }
        self._occupancies = {
            (mu, ledger.terms.positions["resolvent", P, pi, g]): i
            for i in ledger.defined("occupancy")
            for _, P, pi, mu, g in [self.terms[i]]
        }

    def shown(self, position: int) -> Shown:
        return super().shown(self._aliases.get(position, position))

    def formula(self, position: int) -> Shown:
        if position not in self.stated and self.terms[position][0] in _ARITHMETIC:
            return self.polynomial(self.meanings[position])
        return super().formula(position)

    def is_positive(self, ratio: Ratio) -> bool:
        """At typical values of the parameters. It decides only how a formula is arranged."""
        product = self.parameters.polynomial(ratio.top * ratio.bottom)
        return self.parameters.at(product, self._typical) > 0

    def _split(self, x: Polynomial) -> Coefficients:
        return {m: ratio for m, ratio in self.parameters.coefficients(x).items() if ratio}

    def polynomial(self, x: Polynomial) -> Shown:
        return self._sum(self._parts(self._split(x)))

    def sides(self, x: Polynomial) -> tuple[Shown, Shown]:
        """Two formulas whose difference is x."""
        split = self._split(x)
        parts = self._parts(split)
        if len({self.is_positive(c) for c, _ in parts}) < 2 and not self._named_parts(dict(split)):
            by_sign = (
                {m: c for m, c in split.items() if self.is_positive(c) == way}
                for way in (True, False)
            )
            parts = [part for side in by_sign for part in self._parts(side)]
        left = [(c, factors) for c, factors in parts if self.is_positive(c)]
        right = [(-c, factors) for c, factors in parts if not self.is_positive(c)]
        return self._sum(left), self._sum(right)

    def _sum(self, parts: list[tuple[Ratio, list[Shown]]]) -> Shown:
        return _added([self.product(c, factors) for c, factors in parts], self.latex)

    def _named_parts(self, split: Coefficients) -> list[tuple[Ratio, list[Shown]]]:
        """Takes out the multiples of sums that the user has named."""
        parts = []
        for position, named in self._sums.items():
            if len(named) > 1 and named.keys() <= split.keys():
                first, *others = (split[m] / c for m, c in named.items())
                if not any(other - first for other in others):
                    parts.append((first, [self.shown(position)]))
                    for m in named:
                        del split[m]
        return parts

    def _parts(self, split: Coefficients) -> list[tuple[Ratio, list[Shown]]]:
        """Coefficients and factors. Monomials that differ only under one kernel are gathered."""
        split = dict(split)
        parts, factors = self._named_parts(split), self.ledger.factors.parts
        groups: dict[tuple[Monomial, int], Coefficients] = {}
        for m, c in split.items():
            averages = [f for f in m if factors[f][1]]
            kernel, inner = factors[averages[0]] if len(averages) == 1 else (-1, ())
            beside = tuple(f for f in m if not inner or f != averages[0])
            groups.setdefault((beside, kernel), {})[inner] = c
        for (beside, kernel), inside in groups.items():
            common = self._common(list(inside.values()))
            under = {m: c / common for m, c in inside.items()}
            named = self._named_parts(rest := dict(under))
            if named and not rest and not self.is_positive(named[0][0]):
                common, under = -common, {m: -c for m, c in under.items()}
            averaged = [self._average(kernel, under)] if kernel >= 0 else []
            parts.append((common, self.factors(beside) + averaged))
        return parts

    def _common(self, ratios: list[Ratio]) -> Ratio:
        if len(ratios) == 1:
            return ratios[0]
        top, bottom = gcd(r.top for r in ratios), gcd(r.bottom for r in ratios)
        common = Ratio(top * abs((ratios[0].top / top).factor()[0]), bottom)
        return common if self.is_positive(common) == any(map(self.is_positive, ratios)) else -common

    def _average(self, kernel: int, inner: Coefficients) -> Shown:
        factors = self.ledger.factors.parts
        under = {factors[m[0]][0] if len(m) == 1 else -1 for m in inner}
        if len(under) == 1 and (occupancy := self._occupancies.get((kernel, under.pop()))):
            kernel, inner = occupancy, {factors[m[0]][1]: c for m, c in inner.items()}
        return f"{self.term(kernel)}({self._sum(self._parts(inner))[0]})", ATOM

    def placed(
        self, shown: Shown, cofactor: Monomial, context: Sequence[tuple[int, Monomial]]
    ) -> Shown:
        """Multiplied by the cofactor, and then averaged by each kernel and multiplied."""
        if shown[0] == "0":
            return shown
        shown, before = self.times(self.factors(cofactor) + [shown] * (shown[0] != "1")), None
        for kernel, beside in context:
            if before and (occupancy := self._occupancies.get((kernel, before[0]))):
                kernel, shown = occupancy, before[1]
            before = None if beside else (kernel, shown)
            averaged = [(f"{self.term(kernel)}({shown[0]})", ATOM)] * (shown[0] != "1")
            shown = self.times(self.factors(beside) + averaged)
        return shown

    def factors(self, m: Monomial) -> list[Shown]:
        shown = []
        for factor, count in Counter(m).items():
            symbol, inner = self.ledger.factors.parts[factor]
            if self.terms[symbol][0] == "reciprocal":
                symbol, count = self.terms[symbol][1], -count
            base = self._average(symbol, {inner: self.one}) if inner else self.shown(symbol)
            shown.append(self.power(base, count))
        return shown

    def product(self, ratio: Ratio, factors: list[Shown]) -> tuple[bool, Shown]:
        """Whether it has a minus sign, and the rest, with the coefficient in factors."""
        (above, top), (below, bottom) = self._factored(ratio.top), self._factored(ratio.bottom)
        top = [number(abs(above / below), self.latex)] * (abs(above / below) != 1) + top
        if bottom and self.latex:
            fraction = rf"\frac{{{self.times(top)[0]}}}{{{self.times(bottom)[0]}}}"
            top, bottom = [(fraction, POWER)], []
        shown = self.times(top + factors)
        if bottom:
            divisor = bracketed(self.times(bottom), POWER, False)
            shown = f"{bracketed(shown, PRODUCT, False)} / {divisor}", PRODUCT
        return above / below < 0, shown

    def _factored(self, x: Any) -> tuple[Fraction, list[Shown]]:
        one, shown = self.parameters.one, []
        constant, factors = positive_factors(x, lambda factor: self.is_positive(Ratio(factor, one)))
        for factor, count in factors:
            terms = sorted(
                self.parameters.polynomial(factor).terms.items(), key=lambda t: len(t[0])
            )
            products = [
                (c < 0, self.times([number(abs(c), self.latex)] * (abs(c) != 1) + self.factors(m)))
                for m, c in terms
            ]
            shown.append(self.power(_added(products, self.latex), count))
        return constant, shown

    def power(self, shown: Shown, count: int) -> Shown:
        if count == 1:
            return shown
        base = bracketed(shown, ATOM, self.latex)
        return f"{{{base}}}^{{{count}}}" if self.latex else f"{base}**{count}", POWER

    def times(self, factors: list[Shown]) -> Shown:
        if len(factors) < 2:
            return factors[0] if factors else ("1", ATOM)
        return joined([bracketed(f, PRODUCT, self.latex) for f in factors], self.latex), PRODUCT


def _added(terms: list[tuple[bool, Shown]], latex: bool) -> Shown:
    """Each term has whether it is subtracted. A positive one goes first."""
    if not terms or (len(terms) == 1 and not terms[0][0]):
        return terms[0][1] if terms else ("0", ATOM)
    first = min(terms, key=lambda term: term[0])
    terms = [first, *(term for term in terms if term is not first)]
    text = "".join(f" {'-' if minus else '+'} {bracketed(t, PRODUCT, latex)}" for minus, t in terms)
    return text[3:] if text[1] == "+" else f"-{text[3:]}", SUM
