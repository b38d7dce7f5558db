"""Hints about products: the signs of their factors, squares, and Jensen's inequality."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import replace

from superlevel.checker.lemma import sorts
from superlevel.checker.lemma.polynomials import Polynomial
from superlevel.prover.hints.study import Study, Work
from superlevel.prover.knowledge import Fact
from superlevel.prover.ledger import ZERO, Step, monomial
from superlevel.prover.stories import Reason
from superlevel.statement.data import below

_MOST = 6  # functions to square, or sums to find the sign of


def _products(study: Study) -> Iterator[tuple[int, int]]:
    """The two factors of each product in which neither is made of discounts alone."""
    others = frozenset(map(study.shop.atom_of, study.defined("Real", "Share")))
    discounts = study.shop.parameters(replace(study.known, fixed=others), ZERO)
    for position in study.defined("multiply", "power"):
        operation, x, y = study.listed[position]
        pair = (x, y if operation == "multiply" else x)
        if not any(discounts.covers(study.meanings[i]) for i in pair):
            yield pair


def sign(study: Study, x: Polynomial) -> Work:
    """Lets x multiply inequalities, if it is easily shown to be at least 0."""
    step = yield from study.attempt(x)
    if step and any(len(m) != 1 or len(x.terms) > 1 for m in x.terms):
        study.name(step)


def signs_of_numbers(study: Study) -> Work:
    shop = study.shop
    factors = [study.meanings[i] for pair in _products(study) for i in pair]
    factors += [shop.arguments(i)[0] for i in study.defined("reciprocal", "sqrt")]
    candidates = [
        monomial((f,)) for x in factors for f in shop.atoms(x, "maximum", "minimum", "Real", "gain")
    ]
    for position in study.defined("subtract") if factors else ():
        top, bottom = (study.listed[i] for i in study.listed[position][1:])
        if top[0] == "maximum" and bottom == ("minimum", top[1]):  # a span
            ends = shop.arguments(position)
            candidates = [x for x in candidates if x not in ends] + [study.meanings[position]]
    for x in dict.fromkeys(candidates):
        yield from sign(study, x)


def signs_of_weights(study: Study) -> Work:
    """Of mixtures whose weight varies from row to row."""
    for weight in dict.fromkeys(study.shop.arguments(i)[2] for i in study.defined("mix")):
        for x in (weight, 1 - weight) if weight.level else ():
            yield from sign(study, x)


def signs_of_sums(study: Study) -> Work:
    """Of those that stand in a product, or under its kernels."""
    pending, found = [i for pair in _products(study) for i in pair], []
    while pending:
        position = pending.pop()
        operation, *used = study.listed[position]
        if operation in ("multiply", "divide", "apply"):
            pending += used[operation == "apply" :]
        elif len(study.meanings[position].terms) > 1 or study.meanings[position].level:
            found.append(study.meanings[position])
    named = [study.shop.arguments(i)[0] for i in study.defined("named")]
    parameters = study.shop.parameters(study.known, ZERO)
    unsigned = [x for x in dict.fromkeys(found) if x not in named and not parameters.covers(x)]
    for x in unsigned[:_MOST]:
        yield from sign(study, x)


def inner_absolute_values(study: Study) -> list[int]:
    """Those that stand under a kernel or an extreme."""
    outer = study.defined("apply", "maximum", "minimum", "norm", "greedy", "value", "gain")
    inner = below(study.listed, [i for position in outer for i in study.listed[position][1:]])
    return [position for position in inner if study.listed[position][0] == "abs"]


def indicators_of_sign(study: Study) -> None:
    """An absolute value that cannot be split in the goal is split by the indicator of its sign."""
    for position in inner_absolute_values(study):
        event = study.define("is_positive", study.listed[position][1])
        shop = study.shop
        x, other = shop.arguments(event)[0], study.name(study.derive("fact", event, "upper bound"))
        both = shop.sum([study.derive("fact", event, "sign"), shop.scaled(x, other)])
        study.add(both.told(Reason("by the sign of {}", (x,))))


def squares(study: Study, more: Sequence[Polynomial] = ()) -> None:
    """Of what the statement multiplies, and of their sums and differences."""
    pairs = [[study.meanings[i] for i in pair] for pair in _products(study)]
    factors = [
        x for pair in pairs if all(y.level for y in pair) or pair[0] == pair[1] for x in pair
    ]
    factors = list(dict.fromkeys([*factors, *more]))[:_MOST]
    factors = list(dict.fromkeys([*factors, *(y for x in factors for y in _averaged_in(study, x))]))
    alike = [(x, y) for x, y in itertools.combinations(factors, 2) if x.level == y.level]
    squared = factors + [x - y for x, y in alike]
    of_states = [x for x in squared if x.level == 1]
    chains = dict.fromkeys(study.listed[i][1:3] for i in study.defined("resolvent", "stationary"))
    for chain, discount in itertools.product(chains, study.defined("Discount")):
        P, pi, g = (study.meanings[i] for i in (*chain, discount))
        squared += [
            y - g * pi(P(x)) for x in factors if x.level == 1 for d in of_states for y in (d, -d)
        ]
    squared += [x + y for x, y in alike]
    squared += [x for pair in pairs for x in pair] * study.known.is_bare
    steps = [study.derive("square", x) for x in dict.fromkeys(squared) if len(x.terms) > 1]
    steps += [step for x in factors if x.level for step in _spread(study, x)]
    study.add(*(Fact.of(step, cost=0.5) for step in steps))


def _averaged_in(study: Study, x: Polynomial) -> Iterator[Polynomial]:
    """The function of which x is a multiple of a mean."""
    for position in study.defined("apply", "value"):
        if study.meanings[position].terms.keys() == x.terms.keys():
            operation, given = study.listed[position][0], study.shop.arguments(position)
            yield given[1] if operation == "apply" else given[2](given[1])


def _spread(study: Study, x: Polynomial) -> Iterator[Step]:
    """Its variance under each kernel is at least 0, or is 0; and it lies between its extremes."""
    theory, derive = study.shop.theory, study.derive
    kernels = {
        i: K
        for i, K in theory.symbols.items()
        if i in study.known.terms and theory.terms.sorts[i].over
    }
    for position, K in kernels.items():
        if sorts.outcomes(K.sort).level == x.level:
            yield derive("jensen", K, x)
            if (position, "no variance") in theory.laws:
                yield derive("law", position, "no variance", x)
            for pi in kernels.values() if K.sort == sorts.TRANSITIONS else ():
                yield from [derive("jensen", pi, K(x))] if pi.sort == sorts.POLICY else []
    for position in study.defined("norm"):
        if study.shop.arguments(position) == [x]:
            yield study.shop.product(
                [derive("fact", position, side) for side in ("above", "below")]
            )
    top, bottom = (
        [i for i in study.defined(end) if study.shop.arguments(i) == [x]]
        for end in ("maximum", "minimum")
    )
    for ends in zip(top, bottom, strict=False):
        yield study.shop.product([derive("fact", end, "bound") for end in ends])
        middle = study.meanings[ends[0]] + study.meanings[ends[1]]
        yield derive("square", middle - 2 * x)
        yield from (
            derive("square", middle - 2 * K(x))
            for K in kernels.values()
            if sorts.outcomes(K.sort).level == x.level
        )
