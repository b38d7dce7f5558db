"""Hints about total variation."""

import itertools
from collections.abc import Iterable
from dataclasses import replace
from functools import partial

from superlevel.checker.lemma.polynomials import Polynomial, total
from superlevel.prover.hints import products
from superlevel.prover.hints.study import Study, Work
from superlevel.prover.knowledge import Law
from superlevel.prover.ledger import ONE, Ledger, Step
from superlevel.prover.searches import BRIEF
from superlevel.prover.stories import Reason

_SIDES = ("coupling, first", "coupling, second")


def couplings(study: Study) -> list[int]:
    """The distances that have one; `tv(L, K)` shares that of `tv(K, L)`."""
    return [i for i in study.defined("tv") if (i, _SIDES[0]) in study.shop.theory.laws]


def _law(study: Study, tv: int, make: partial[Step], cost: float = 0) -> Law:
    level = study.shop.theory.laws[tv, _SIDES[0]].level
    return Law(level, make, Reason("the coupling behind {}", (tv,)), cost=cost)


def _difference(ledger: Ledger, tv: int, x: Polynomial) -> Step:
    first, second = (ledger.derive("law", tv, side, x) for side in _SIDES)
    return ledger.sum([first, ledger.scaled(-1, second)])


def differences(study: Study, distances: Iterable[int], cost: float = 0) -> None:
    """K - L is the distance times the difference of the two excesses."""
    study.add(*(_law(study, tv, partial(_difference, study.shop, tv), cost) for tv in distances))


def _with_overlap(ledger: Ledger, tv: int, side: str, overlap: Step, x: Polynomial) -> Step:
    common = ledger.theory.meanings[
        ledger.terms.positions["common_part", *ledger.terms.listed[tv][1:]]
    ]
    return ledger.sum([ledger.derive("law", tv, side, x), ledger.scaled(-common(x), overlap)])


def overlaps(study: Study) -> None:
    """Whole couplings, with 1 - tv, and the slack under each bound on tv, as atoms."""
    for tv in couplings(study):
        t = study.meanings[tv]
        for fact in study.shop.with_axioms(study.known).facts if t.level else ():
            bound = fact.left + t
            if fact.sign != "==" and bound.level == 0 and bound != ONE and not fact.is_local:
                study.name(fact.step)
        overlap = study.name(study.derive("fact", tv, "at most 1"))
        for side in _SIDES:
            study.add(_law(study, tv, partial(_with_overlap, study.shop, tv, side, overlap)))


def events(study: Study, goal: Polynomial) -> None:
    """Where two transition kernels must be close, the event that attains their distance."""
    for tv in couplings(study):
        t, (_, K, L) = study.meanings[tv], study.listed[tv]
        largest = [
            study.meanings[i]
            for i in study.defined("maximum", "norm")
            if study.shop.arguments(i) == [t]
        ]
        is_small = any(goal.terms.get(m, 0) < 0 for size in [t, *largest] for m in size.terms)
        if is_small and len(goal.terms) < 6 and (tv, "attained") not in study.shop.theory.facts:
            for point in study.defined("pair_peak", *["peak"] * (t.level < 2)):
                study.define("exceeds_at", K, L, point)


def nearby_resolvents(study: Study) -> list[tuple[int, int, list[int]]]:
    """Pairs at one discount, with the distances between their kernels and policies."""
    found = []
    for first, second in itertools.combinations(study.defined("resolvent"), 2):
        (_, P, pi, g), (_, Q, rho, h) = study.listed[first], study.listed[second]
        apart = [(K, L) for K, L in ((P, Q), (pi, rho)) if K != L]
        distances = [study.find("tv", K, L) or study.find("tv", L, K) for K, L in apart]
        if g == h and all(distances):
            found.append((first, second, [tv for tv in distances if tv]))
    return found


def nearby_occupancies(study: Study, start: int) -> Work:
    """A coupling of two occupancies, for bounds that are of second order in the distances."""
    for first, second, distances in nearby_resolvents(study):
        g = study.listed[first][3]
        tv = study.define(
            "tv",
            *(study.define("occupancy", *study.listed[D][1:3], start, g) for D in (first, second)),
        )
        largest = [study.meanings[study.define("maximum", each)] for each in distances]
        for size in largest:
            yield from products.sign(study, size)
        goal = study.meanings[g] * total(largest) - (1 - study.meanings[g]) * study.meanings[tv]
        if tv in couplings(study) and (yield from study.attempt(goal, 10 * BRIEF)):
            differences(study, [tv])
    # The coupling takes the place of the resolvent identities.
    study.known = replace(study.known, laws=tuple(law for law in study.known.laws if not law.heads))
