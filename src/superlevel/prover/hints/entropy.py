"""Hints about divergences, entropy and softmax."""

import itertools
import math
from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction

from superlevel.checker.lemma.polynomials import Polynomial
from superlevel.checker.lemma.theory import Unproved
from superlevel.prover.hints import distances, products
from superlevel.prover.hints.study import Study, Work
from superlevel.prover.ledger import Step, monomial
from superlevel.prover.searches import BRIEF
from superlevel.prover.stories import Reason


def _distance(study: Study, kl: int) -> int:
    return study.shop.terms.positions["tv", *study.listed[kl][1:]]


def pinsker(study: Study) -> Work:
    """For the largest and the mean total variation, and under square roots."""
    for kl in study.defined("kl"):
        tv = _distance(study, kl)
        t, divergence = study.meanings[tv], study.meanings[kl]
        sizes = [t]
        if t.level:
            largest = study.meanings[study.define("maximum", tv)]
            yield from products.sign(study, largest)
            peak = study.define("pair_peak" if t.level == 2 else "peak", tv)
            means = [study.listed[i][1] for i in study.defined("apply") if study.listed[i][2] == kl]
            for kernel in [peak, *means]:
                K = study.meanings[kernel]
                x = largest if kernel == peak else K(t)
                goal = K(divergence) - 2 * x * x
                if (yield from study.attempt(goal, 2 * BRIEF, *_jensen_through(study, K(t)))):
                    sizes.append(x)
        for root in study.defined("sqrt"):
            yield from _under_root(study, root, sizes)


def _jensen_through(study: Study, x: Polynomial) -> Iterator[Step]:
    """For each kernel on the way down to the atom."""
    parts = study.shop.factors.parts
    for m in x.terms:
        while len(m) == 1 and parts[m[0]][1]:
            kernel, m = parts[m[0]]
            yield study.derive("jensen", study.shop.theory.symbols[kernel], monomial(m))


def _under_root(study: Study, root: int, sizes: list[Polynomial]) -> Work:
    """x <= c sqrt(y), for the least c that Pinsker's inequality gives, rounded up."""
    radicand = study.shop.arguments(root)[0]
    if len(radicand.terms) != 1 or min(radicand.terms.values()) <= 0 or radicand.constant:
        return
    square = 1 / (2 * min(radicand.terms.values()))
    whole = square.numerator * square.denominator * 10**8
    c = Fraction(math.isqrt(whole - 1) + 1, square.denominator * 10**4)
    larger = study.shop.scaled(c, study.derive("fact", root, "nonnegative"))
    for x in sizes:
        if step := (yield from study.attempt(larger.left * larger.left - x * x)):
            story = Reason("the square root of {}", (step,))
            study.add(study.shop.from_squares(x, larger, step).told(story))


def gibbs(study: Study) -> None:
    """The divergences between each softmax and each other policy. Their axioms do the rest."""
    before = distances.couplings(study)
    for position in study.defined("log_sum_exp"):
        study.define("entropy", study.define("softmax", study.listed[position][1]))
    policies = list(filter(study.shop.is_policy, sorted(study.known.terms)))
    for soft, other in itertools.product(study.defined("softmax"), policies):
        for pair in ((other, soft), (soft, other)) if soft != other else ():
            with suppress(Unproved):
                study.define("kl", *pair)
    for position in study.defined("kl"):
        study.define("entropy", study.listed[position][1])
    distances.differences(study, [tv for tv in distances.couplings(study) if tv not in before], 1)


def equal_kernels(study: Study) -> Work:
    """Where a divergence is 0, so is the total variation."""
    shop = study.shop
    bounded = {_distance(study, kl) for kl in study.defined("kl")}
    for tv in sorted(bounded.intersection(distances.couplings(study))):
        t = study.meanings[tv]
        if step := (yield from study.attempt(-t * t, 10 * BRIEF)):
            at_most = shop.from_squares(t, shop.sum([]), step)
            zero = study.derive("antisymmetry", study.derive("fact", tv, "nonnegative"), at_most)
            study.add(zero.told(Reason("by {}", (step,))))
            distances.differences(study, [tv], -1)
