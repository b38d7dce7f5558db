"""The certificates of the solver's answers, each accepted by the checker."""

from typing import Any

from superlevel.certificate import Certificate
from superlevel.exact.effort import report
from superlevel.exact.numbers import scaled
from superlevel.tabular.solvers.iteration import Witness
from superlevel.tabular.solvers.question import Question


def stated_problem(question: Question) -> dict[str, Any]:
    mdp = question.mdp
    stated = {"model": mdp.model_document(), "rewards": mdp.rewards_document(), **question.subject}
    options = {"discount": question.discount, "horizon": question.horizon, "until": question.until}
    return stated | {name: value for name, value in options.items() if value is not None}


def signed_bounds(found: Witness, sign: int) -> tuple[list[int], list[int]]:
    """Lower and upper numerators, for the model's own rewards."""
    low = scaled(found.lower, sign)
    high = low if found.upper is found.lower else scaled(found.upper, sign)
    return (low, high) if sign > 0 else (high, low)


def value_certificate(question: Question, found: Witness) -> Certificate:
    mdp, sign = question.mdp, question.sign
    problem = stated_problem(question) | mdp.start_document()
    low, high = signed_bounds(found, sign)
    vectors = {"value": low} if low is high else {"lower": low, "upper": high}
    for name, listed in ("potential", found.potential), ("offset", found.offset):
        if listed is not None:
            vectors[name] = scaled(listed, sign)
    witness: dict[str, Any] = {"denominator": found.denominator * mdp.reward_denominator}
    witness |= {name: v[:1] if v.count(v[0]) == len(v) else v for name, v in vectors.items()}
    others = {
        "policy": None if question.chain else found.policy,
        "changes": [{"step": step, "choices": new} for step, new in found.changes or ()],
        "infinity": found.infinity and scaled(found.infinity, sign),
        "rank": found.rank,
        "policy_rank": found.policy_rank,
    }
    witness |= {name: listed for name, listed in others.items() if listed}
    report("checking the certificate")
    return Certificate(f"value/{question.kind}", problem, witness).checked()
