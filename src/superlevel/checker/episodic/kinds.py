"""Episodic MDPs whose losses and kernels change: C^P, the best fixed policy, and regret."""

from fractions import Fraction
from typing import Any

from ..reading import fields, rational
from ..refusal import need
from .model import Model, between, short
from .run import Run


def corruption(problem: Any, witness: Any) -> str:
    model = Model(*fields(problem, "problem", "adversary"))
    return f"over {model.summary}, C^P = {between(*model.corruption(witness)[:2])}"


def comparator(problem: Any, witness: Any) -> str:
    model = Model(*fields(problem, "problem", "adversary"))
    least = between(*model.comparator(witness)[:2])
    return f"over {model.summary}, the least total loss of a fixed Markov policy is {least}"


def regret(problem: Any, witness: Any) -> str:
    adversary, policies = fields(problem, "problem", "adversary", "policies")
    return Run(adversary, policies, witness).summary


def decomposition(problem: Any, witness: Any) -> str:
    names = ("adversary", "policies", "estimates", "bonuses")
    adversary, policies, estimates, bonuses = fields(problem, "problem", *names)
    run = Run(adversary, policies, witness)
    need(run.unproved == 0, "the comparator is not shown to be the best")
    readings = run.terms(run.mixed(estimates, "estimates"), run.mixed(bonuses, "bonuses"))

    def worded(total: Fraction) -> str:
        return f"{short(total)}, which {'is' if total == run.regret else 'is not'} R_T"

    return f"{run.summary}{run.caveats}" + "".join(
        f"; with states drawn under {kernel}, {_listed(terms)}, so the first five terms (the "
        f"sum of <pi_t - pi*, Q_t - B_t>) add up to "
        f"{worded(sum(terms.values(), -terms['BONUS']))}, "
        f"and all six to {worded(sum(terms.values(), Fraction()))}"
        for kernel, terms in zip(("P_t", "P"), readings, strict=True)
    )


def realised_terms(problem: Any, witness: Any) -> str:
    """The kind `regret-bound`. Its sum contains the run's own regret, so it promises nothing."""
    names = ("adversary", "policies", "estimates", "bonuses", "local_bonuses", "eta")
    adversary, policies, estimates, bonuses, local, eta = fields(problem, "problem", *names)
    run, eta = Run(adversary, policies, witness), rational(eta, "eta")
    need(eta > 0, "eta must be positive")
    q_hat, b = run.mixed(estimates, "estimates"), run.mixed(bonuses, "bonuses")
    actual, terms = run.terms(q_hat, b)
    del terms["ERROR1"], terms["ERROR2"]
    horizon = run.model.horizon
    dil, broken = run.dilated(*b, local, 1 + Fraction(1, horizon))
    corruption = "C^P" if run.cost == run.least_cost else "times the cost of P"
    parts = {
        f"(H-1) {corruption}": (horizon - 1) * run.cost,
        "BIAS1": terms["BIAS1"],
        "BIAS2": terms["BIAS2"],
        "EW": run.exponential_weights(q_hat[0], b[0], eta),
        **({"BONUS": terms["BONUS"]} if broken else {"DIL": dil}),
        **({"the comparator's open gap": run.unproved} if run.unproved else {}),
    }
    total, shift = sum(parts.values(), Fraction()), run.regret - sum(terms.values())
    return (
        f"{run.summary}{run.caveats}; with states drawn under P_t, {_listed(actual)}; under P, "
        f"{_listed({'SHIFT': shift, **terms})}; the premise of the dilated-bonus lemma "
        f"{f'fails at {broken}' if broken else 'holds'}; "
        f"{_listed(parts)} add up to {short(total)}, which guarantees nothing, as the BIAS terms "
        "contain the regret itself; this is about one run, whatever algorithm made it"
    )


def _listed(terms: dict[str, Fraction]) -> str:
    return ", ".join(f"{name} = {short(value)}" for name, value in terms.items())
