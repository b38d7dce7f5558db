"""Hints about a distribution that gives every state some probability.

A function that is at least 0 is then at most a multiple of its mean: the multiple is the largest
density, against that distribution, of the state at which the function is largest.
"""

from superlevel.checker.lemma.polynomials import Polynomial
from superlevel.prover.hints.study import Study, Work
from superlevel.prover.ledger import ONE, Step
from superlevel.prover.searches import BRIEF
from superlevel.prover.stories import Reason


def mean_with_full_support(study: Study, x: Polynomial) -> tuple[int, Polynomial] | None:
    """The distribution and the function of states, if x is such a mean."""
    found = study.shop.without_mean(x)
    is_full = found and found[0] in study.defined("PositiveDistribution", "stationary")
    return found if found and is_full and found[1].level == 1 else None


def bound_by_mean(study: Study, mu: int, nonnegative: Step) -> tuple[int, Step, Step]:
    """The function's maximum; that a number is positive; and that it times the mean is no less."""
    shop, derive, x = study.shop, study.derive, nonnegative.left
    function, kernel = shop.term_for(x), shop.theory.symbols[mu]
    top, density = (
        study.define("maximum", function),
        study.define("density_ratio", study.define("peak", function), mu),
    )
    slack = derive("fact", study.define("maximum", density), "bound")

    def at_peak(f: Polynomial, bound: Step) -> list[Step]:
        change = derive("law", density, "change of measure", f)
        return [derive("apply", kernel, bound), shop.scaled(-1, change)]

    positive = shop.sum([*at_peak(ONE, slack), derive("positive", ONE)])
    attained = shop.scaled(-1, derive("fact", top, "attained"))
    bound = shop.sum([*at_peak(x, shop.product([slack, nonnegative])), attained])
    return (
        top,
        positive,
        bound.told(Reason("{}, and a change of measure by {}", (nonnegative, density))),
    )


def vanishing_means(study: Study) -> Work:
    """A function that is at least 0, and whose mean is at most 0, is 0."""
    shop = study.shop
    stated = [fact.step for fact in study.known.facts if not fact.left.level]
    for step in stated + [shop.scaled(-1, each) for each in stated if each.sign == "=="]:
        found = mean_with_full_support(study, -step.left)
        if found and (nonnegative := (yield from study.attempt(found[1], 5 * BRIEF))):
            top, positive, bound = bound_by_mean(study, found[0], nonnegative)
            at_most = shop.sum(
                [bound, shop.product([positive, step]), study.derive("fact", top, "bound")]
            )
            zero = study.derive("antisymmetry", nonnegative, at_most)
            study.add(zero.told(Reason("by {} and {}", (bound, step))))
