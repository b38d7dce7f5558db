"""Counterexamples to episodic lemmas from which an assumption has been dropped."""

from collections import Counter
from fractions import Fraction
from operator import mul
from typing import Any

from ..reading import counted, fields, integer, integers, items, rational, rationals, show
from ..refusal import need
from .model import Model, between, short
from .run import Log, Run, logarithm
from .series import Series, across, dot, weigh

MAX_SEQUENCE = 100  # for the kinds that list plain numbers: their count, and their size
MAX_EXPONENT = 500


def error_sum(problem: Any, witness: Any) -> str:
    names = ("adversary", "policies", "reference", "measure", "constant")
    adversary, policies, reference, measure, constant = fields(problem, "problem", *names)
    log, constant = Log(adversary, policies), rational(constant, "constant")
    model = log.model
    reference = model.kernel(reference, "reference", 1)
    lower, upper, _ = model.corruption(witness)
    need(lower == upper, "C^P is not pinned down")
    steady = log.throughout(reference)
    errors = list(map(Series.__sub__, log.actual[1], model.values(steady, log.losses, log.mix)[1]))
    visits = model.visits(log.kernel, log.mix)
    sums = weigh(visits, errors), weigh(model.visits(steady, log.mix), errors)
    distances = model.by_layer(model.distances(log.kernel, reference))
    reached = [[Series([min(n, 1) for n in (chance * p).tops]) for p in row]
               for chance, row in zip(visits, log.policy, strict=True)]  # fmt: skip
    seen = [list(map(mul, *rows)) for rows in zip(distances, model.by_layer(reached), strict=True)]
    measures = {
        "maximum": upper,
        "mean": sum((across(sum, row).total() / len(row) for row in distances), Fraction()),
        "visited": sum((across(max, row).total() for row in seen), Fraction()),
    }
    need(type(measure) is str and measure in measures, "measure is not one that is known")
    need(max(sums) > constant * measures[measure], "the error sum is within the bound")
    cost = sum((across(max, row).total() for row in distances), Fraction())
    return (
        f"over {model.summary}, losses {between(*model.loss_range())}, C^P = {short(upper)} and a "
        f"reference P of cost {short(cost)}, the sum of <pi_t, Q_t - Q_t^P> is {short(sums[0])} "
        f"with states drawn under P_t and {short(sums[1])} under P; the larger exceeds "
        f"{short(constant)} times {short(measures[measure])}, the corruption by measure '{measure}'"
    )


def undilated(problem: Any, witness: Any) -> str:
    names = ("adversary", "policies", "bonuses", "local_bonuses")
    adversary, policies, bonuses, local = fields(problem, "problem", *names)
    run = Run(adversary, policies, witness)
    need(run.unproved == 0, "the comparator is not shown to be the best")
    need(run.least_cost == run.cost, "the reference is not shown to attain C^P")
    b, w = run.mixed(bonuses, "bonuses")
    dil, broken = run.dilated(b, w, local, Fraction(1))
    need(broken is None, f"B is below b + P W at {broken}")
    bonus = run.under_reference([w[s] - run.follow(s, row) for s, row in enumerate(b)])
    need(bonus > dil, "BONUS is within DIL")
    return (
        f"over {run.model.summary}, the bonuses satisfy B >= b + P W with no dilation, "
        f"and BONUS = {short(bonus)} exceeds DIL = {short(dil)}"
    )


def memory(problem: Any, witness: Any) -> str:
    model = Model(*fields(problem, "problem", "adversary"))
    comparator, rival = fields(witness, "witness", "comparator", "rival")
    least, losses = model.comparator(comparator)[0], model.pooled_losses()
    rival = items(rival, "rival", model.states)
    ahead: dict[int, list[Series]] = {}  # by previous state, the value of each state after it
    for h in reversed(range(model.horizon)):
        before = model.layers[h - 1] if h else [-1]
        for s in model.layers[h]:
            chosen = integers(rival[s], f"rival[{s}]", len(before))
            need(min(chosen) >= 0 and max(chosen) < model.actions, "rival names an unknown action")
            for previous, a in zip(before, chosen, strict=True):
                future = [dot(model.kernels[s][a], ahead[s])] if s in ahead else []
                ahead.setdefault(previous, []).append(across(sum, [losses[s][a], *future]))
    total = ahead[-1][0].total()
    need(total < least, "the rival does not beat every Markov policy")
    return (
        f"over {model.summary}, a fixed policy that remembers the previous state loses "
        f"{short(total)} in all, and every fixed Markov policy at least {short(least)}"
    )


def unshifted_weights(problem: Any, witness: Any) -> str:
    base, listed = fields(problem, "problem", "base", "losses")
    fields(witness, "witness")
    base, actions = rational(base, "base"), len(items(items(listed, "losses")[0], "losses[0]"))
    losses = [integers(row, "a row of losses", actions) for row in listed]
    sizes = (len(losses), actions, base.numerator, *(abs(g) for row in losses for g in row))
    need(base > 1 and max(sizes) <= MAX_SEQUENCE, "base must exceed 1, and all numbers be small")
    exponent = sum(max(map(abs, row)) for row in losses)
    need(exponent <= MAX_EXPONENT, f"the rounds' largest losses add up to over {MAX_EXPONENT}")
    totals, paid, squares = [0] * actions, Fraction(), Fraction()
    for row in losses:
        weights = [base**-total for total in totals]
        shares, whole = list(map(mul, weights, row)), sum(weights, Fraction())
        paid, squares = paid + sum(shares) / whole, squares + sum(map(mul, shares, row)) / whole
        totals = [total + g for total, g in zip(totals, row, strict=True)]
    low, high = logarithm(base)
    regret, bound = paid - min(totals), logarithm(Fraction(actions))[1] / low + high * squares / 2
    need(regret > bound, "the regret is not shown to exceed the bound")
    return (
        f"on {counted(len(losses), 'round')} of losses g, exponential weights with eta = ln "
        f"{show(base)} have regret {short(regret)}, while ln(A)/eta + (eta/2) sum <pi, g^2> is "
        f"below {short(bound)}"
    )


def uncovered_bias(problem: Any, witness: Any) -> str:
    names = ("denominators", "shifts", "guess", "ratio")
    denominators, shifts, guess, ratio = fields(problem, "problem", *names)
    fields(witness, "witness")
    xs, guess = rationals(denominators, "denominators"), rational(guess, "guess")
    shifts, ratio = rationals(shifts, "shifts", len(xs)), integer(ratio, "ratio")
    need(2 <= ratio <= MAX_SEQUENCE and len(xs) <= MAX_SEQUENCE, "ratio or length is out of range")
    need(Fraction(1, 2**40) <= min(xs) <= max(xs) <= 2, "a denominator is outside [2^-40, 2]")
    need(min(shifts) >= 0 and max(shifts) <= 1, "a shift is outside [0, 1]")
    spent, bonus = Counter[int](), Fraction()
    for x in xs:
        place = next(n for n in range(1, -41, -1) if Fraction(ratio) ** n <= x)
        spent[place] += 1
        bonus += 2 / x if spent[place] - 1 < guess / 2 else 0
    bias = sum((d / x for d, x in zip(shifts, xs, strict=True)), Fraction())
    need(bonus < bias, "the bonus covers the bias")
    return (
        f"with bins of ratio {ratio}, a guess of {short(guess)} and shifts that add up to "
        f"{short(sum(shifts, Fraction()))}, the corruption bonus totals {short(bonus)}, "
        f"less than the bias {short(bias)}"
    )
